#include "sim/map/gas.hpp"

#include <algorithm>
#include <cmath>

#include "sim/physics/medium.hpp"

namespace rfsim {
namespace {

double farthest_corner_m(const MapGrid& grid, Vec3d from) {
  const auto farther = [&](double low, uint32_t cells, double own) {
    return std::max(own - low, low + cells * grid.cell_m - own);
  };
  return std::hypot(farther(grid.corner_x, grid.columns, from.x), farther(grid.corner_y, grid.rows, from.y),
                    grid.height_m - from.z);
}

}  // namespace

Scene without_faint_gas(Scene scene, const std::vector<Site>& sites) {
  constexpr double kFaintDb = 0.05;
  const auto shows = [&](const Site& site) {
    return gas_db_per_km(scene.atmosphere, site.frequency_hz) * farthest_corner_m(*scene.map, site.position) / 1e3 >
           kFaintDb;
  };
  scene.atmosphere.gas = scene.atmosphere.gas && std::ranges::any_of(sites, shows);
  return scene;
}

}  // namespace rfsim
