#pragma once
// Closed forms for maps, written apart from the solver's own physics, and ways to compare maps with them.

#include <complex>
#include <functional>

#include "tests/support/backends.hpp"
#include "tests/support/scenes.hpp"

namespace rfsim::test {

class Map : public OnEveryBackend {
 protected:
  [[nodiscard]] MapResults solve_map(const Scene& scene) const { return *solve(scene).map; }
};

using GainAt = std::function<double(Vec3d)>;

/// The mean of a function over each cell, from steps x steps points.
std::vector<double> cell_means(const MapGrid& grid, const GainAt& gain_at, int steps = 4);

size_t cell_at(const MapGrid& grid, double x, double y);

struct WallPowers {
  double reflected_te, reflected_tm, transmitted_te, transmitted_tm;
};

/// A slab by its characteristic matrix (Born and Wolf, section 1.6), or a half-space by Fresnel's formulas.
WallPowers wall_powers(const Material& material, double frequency_hz, double cosine);

/// How a map differs from what is expected, over the chosen cells.
struct Deviation {
  size_t cells = 0;
  double mean_db = 0;  ///< Of the mean ratio, which noise does not bias as it does a mean of decibels.
  double rms_db = 0, worst_db = 0;
  /// The share of cells within four standard errors, and 0.01 dB.
  double within_errors = 0;
};

using CellFilter = std::function<bool(double x, double y)>;

Deviation compare(const MapResults& map, const std::vector<double>& expected, const CellFilter& chosen = {});
/// Takes the errors of both maps.
Deviation compare(const MapResults& map, const MapResults& other, const CellFilter& chosen = {});

/// All five mechanisms.
void switch_everything_on(Scene& scene);

/// A rough block with those, and a map of 3 m cells with delay spread.
Scene busy_block();

}  // namespace rfsim::test
