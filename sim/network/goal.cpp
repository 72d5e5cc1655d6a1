#include "sim/network/goal.hpp"

#include <algorithm>
#include <cmath>

#include "geometry/parallel.hpp"
#include "sim/scene/defaults.hpp"

namespace rfsim {
namespace {

/// Calls `visit(post, length)` for the posts whose stretches of an axis a cell overlaps.
template <class Visit>
void for_posts_under(double low, double size, double first_post, double step, uint32_t posts, const Visit& visit) {
  const double begin = (low - first_post) / step + 0.5, end = std::min<double>(begin + size / step, posts);
  for (auto post = static_cast<uint32_t>(std::clamp<double>(begin, 0, posts)); post < end; ++post)
    visit(post, (std::min<double>(post + 1, end) - std::max<double>(post, begin)) * step);
}

}  // namespace

bool is_wifi_job(const Scene& scene) {
  const auto in_wifi_band = [](const Transmitter& transmitter) {
    // The 2.4, 5 and 6, and 60 GHz bands of IEEE 802.11.
    const double ghz = transmitter.frequency_hz / 1e9;
    return (ghz >= 2.4 && ghz <= 2.495) || (ghz >= 5 && ghz <= 7.125) || (ghz >= 57 && ghz <= 71);
  };
  return is_indoor(scene) && std::ranges::all_of(scene.transmitters, in_wifi_band);
}

double usable_level_dbm(const Scene& scene) {
  const bool wifi = is_wifi_job(scene);
  const auto given = scene.map_options.classes.find(wifi ? "power_dbm" : "rsrp_dbm");
  if (given != scene.map_options.classes.end()) return given->second.front();
  return wifi ? -70 : -110;
}

const std::vector<float>& main_level_dbm(const Scene& scene, const NetworkMaps& network) {
  return is_wifi_job(scene) ? network.power_dbm : network.rsrp_dbm;
}

std::vector<float> people_in_cells(const Scene& scene, const MapGrid& grid) {
  if (!scene.population) return {};
  const Terrain& density = *scene.population;
  std::vector<float> people(grid.cells());
  parallel_each(people.size(), [&](size_t cell) {
    const double x = grid.center_x(cell % grid.columns) - grid.cell_m / 2,
                 y = grid.center_y(cell / grid.columns) - grid.cell_m / 2;
    for_posts_under(y, grid.cell_m, density.y0, density.dy, density.rows, [&](size_t row, double depth) {
      for_posts_under(x, grid.cell_m, density.x0, density.dx, density.columns, [&](size_t column, double width) {
        people[cell] += static_cast<float>(density.heights[row * density.columns + column] * width * depth);
      });
    });
  });
  return people;
}

std::vector<float> goal_weights(const Scene& scene, const OptimizeSettings& settings,
                                const std::vector<uint8_t>& indoor) {
  std::vector<float> weights = people_in_cells(scene, *scene.map);
  weights.resize(indoor.size(), 1);
  for (size_t cell = 0; cell < weights.size() && settings.cells != GoalCells::all; ++cell) {
    if ((indoor[cell] != 0) != (settings.cells == GoalCells::indoor)) weights[cell] = 0;
  }
  return weights;
}

double goal_score(const Scene& scene, const OptimizeSettings& settings, const NetworkMaps& network,
                  const std::vector<float>& weights) {
  const std::vector<float>& levels = settings.goal == Goal::sinr ? network.sinr_db : main_level_dbm(scene, network);
  double sum = 0, total = 0;
  for (size_t cell = 0; cell < weights.size(); ++cell) {
    total += weights[cell];
    if (network.best_server[cell] < 0) continue;
    const double reached = network.assured(levels, cell) >= settings.threshold ? 100 : 0;
    sum += weights[cell] * (settings.goal == Goal::throughput ? network.throughput_mbps[cell] : reached);
  }
  return total > 0 ? sum / total : 0;
}

}  // namespace rfsim
