#include "tests/map/expectations.hpp"

namespace rfsim::test {
namespace {

Deviation deviation_from(const MapResults& map, const std::vector<double>& expected,
                         const std::vector<float>& expected_error_db, const CellFilter& chosen) {
  Deviation result;
  for (size_t cell = 0; cell < map.grid.cells(); ++cell) {
    if (chosen && !chosen(map.grid.center_x(cell % map.grid.columns), map.grid.center_y(cell / map.grid.columns)))
      continue;
    const double db = to_db(std::max<double>(map.path_gain[cell], 1e-40) / std::max(expected[cell], 1e-40));
    const double error_db = std::hypot(map.error_db[cell], expected_error_db.empty() ? 0 : expected_error_db[cell]);
    ++result.cells;
    result.mean_db += std::pow(10, db / 10);
    result.rms_db += db * db;
    result.worst_db = std::max(result.worst_db, std::abs(db));
    result.within_errors += std::abs(db) < 4 * error_db + 0.01 ? 1 : 0;
  }
  const auto count = static_cast<double>(result.cells);
  result.mean_db = to_db(result.mean_db / count);
  result.rms_db = std::sqrt(result.rms_db / count);
  result.within_errors /= count;
  return result;
}

}  // namespace

RUN_ON_EVERY_BACKEND(Map);

std::vector<double> cell_means(const MapGrid& grid, const GainAt& gain_at, int steps) {
  std::vector<double> means(grid.cells());
  for (size_t cell = 0; cell < means.size(); ++cell) {
    for (int i = 0; i < steps; ++i) {
      for (int j = 0; j < steps; ++j) {
        means[cell] +=
            gain_at({grid.center_x(cell % grid.columns) + ((i + 0.5) / steps - 0.5) * grid.cell_m,
                     grid.center_y(cell / grid.columns) + ((j + 0.5) / steps - 0.5) * grid.cell_m, grid.height_m}) /
            (steps * steps);
      }
    }
  }
  return means;
}

size_t cell_at(const MapGrid& grid, double x, double y) {
  return static_cast<size_t>((y - grid.corner_y) / grid.cell_m) * grid.columns +
         static_cast<size_t>((x - grid.corner_x) / grid.cell_m);
}

WallPowers wall_powers(const Material& material, double frequency_hz, double cosine) {
  const std::complex<double> permittivity = relative_permittivity(material, frequency_hz);
  const std::complex<double> inside = std::sqrt(permittivity - (1 - cosine * cosine));
  const auto powers = [&](std::complex<double> admittance) -> std::pair<double, double> {
    if (std::isinf(material.thickness_m)) return {std::norm((1.0 - admittance) / (1.0 + admittance)), 0};
    const std::complex<double> phase = 2 * kPi<double> * frequency_hz / kSpeedOfLight * material.thickness_m * inside;
    const std::complex<double> sine = std::complex<double>(0, 1) * std::sin(phase);
    const std::complex<double> denominator = 2.0 * std::cos(phase) + sine * (1.0 / admittance + admittance);
    return {std::norm(sine * (1.0 / admittance - admittance) / denominator), std::norm(2.0 / denominator)};
  };
  const auto te = powers(inside / cosine);
  const auto tm = powers(inside / (permittivity * cosine));
  return {te.first, tm.first, te.second, tm.second};
}

Deviation compare(const MapResults& map, const std::vector<double>& expected, const CellFilter& chosen) {
  return deviation_from(map, expected, {}, chosen);
}

Deviation compare(const MapResults& map, const MapResults& other, const CellFilter& chosen) {
  return deviation_from(map, {other.path_gain.begin(), other.path_gain.end()}, other.error_db, chosen);
}

void switch_everything_on(Scene& scene) {
  SolverSettings& solver = scene.solver;
  solver.reflection = solver.transmission = solver.scattering = solver.diffraction = solver.over_roof = true;
}

Scene busy_block() {
  Scene scene = block_scene();
  switch_everything_on(scene);
  scene.materials[1].scattering = 0.3;
  scene.map = centered_map(120, 120, 3);
  scene.map_delay_spread = true;
  scene.solver.rays = 100'003;
  return scene;
}

}  // namespace rfsim::test
