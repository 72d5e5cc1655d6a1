#pragma once
// Clutter: the trees, hedges, vehicles and furniture that the geometry lacks, as a medium on a grid. It takes power
// from a coherent wave for each metre. A diffuse wave outdoors loses nothing on its way, since what clutter turns aside
// stays in the diffuse field; but leaves absorb a part of what scatters amid them. docs/validation.md says where the
// constants come from.

#include "geometry/kernel/ray.hpp"
#include "sim/kernel/slab.hpp"

namespace rfsim {

enum class ClutterKind : uint8_t {
  unknown,  ///< The data is silent, and nothing is assumed.
  open,     ///< The data says that it is clear.
  town,
  street,   ///< Between close walls, where a line stays clear however long it is.
  foliage,  ///< Parks, gardens, and the forest of a land cover.
  trees,    ///< Crowns that a map shows one by one.
  wood,     ///< A volume of Scene::vegetation, which has the loss. Here it only scatters.
  room
};

struct alignas(8) ClutterCell {
  static constexpr float kStepM = 0.25F, kFullShare = 255;

  float base_z = 0;  ///< The ground; for a room, its highest ceiling.
  /// Above that, in steps: the clutter is dense up to one height, and thins out to nothing at the other.
  uint8_t dense_steps = 0, top_steps = 0;
  uint8_t share_steps = 0;
  ClutterKind kind = ClutterKind::unknown;

  [[nodiscard]] RF_HD float top_z() const { return base_z + kStepM * static_cast<float>(top_steps); }
  /// Of the usual density of its kind.
  [[nodiscard]] RF_HD float share() const { return static_cast<float>(share_steps) / kFullShare; }
  [[nodiscard]] RF_HD bool has_leaves() const {
    return kind == ClutterKind::foliage || kind == ClutterKind::trees || kind == ClutterKind::wood;
  }
  [[nodiscard]] RF_HD bool attenuates() const { return share_steps > 0 && kind != ClutterKind::wood; }
};

/// A path that scatters anywhere is diffuse along all its legs, which keeps it reciprocal.
enum class Wave : uint8_t { coherent, diffuse };

/// Losses in proportion to length.
struct ClutterDepth {
  float street_db = 0, other_db = 0;
};

/// The grid in the local frame, and what it does at one frequency. See sim/physics/clutter_grid.hpp.
struct ClutterView {
  static constexpr uint32_t kBlockBits = 4;
  static constexpr float kAboveTopM = 5;  ///< How far its tallest things stand out of it.
  /// What one leg can lose in a street. A street's paths then add up to 3GPP TR 38.901's level in sight, for UMi.
  static constexpr float kMostStreetDb = 5;

  const ClutterCell* cells = nullptr;  ///< [row, column]; null if there is no clutter.
  const float* block_tops = nullptr;   ///< Of what attenuates in each square of 2^kBlockBits cells.
  float x0 = 0, y0 = 0, cells_per_m = 1;
  uint32_t columns = 0, rows = 0;
  float top_z = -kFar;  ///< The highest of the blocks'.

  float db_per_m = 0, foliage_db_per_m = 0, trees_db_per_m = 0;
  float most_db = 0;            ///< What one leg can lose.
  float amid_leaves = 1;        ///< The share of its amplitude that a wave keeps where it scatters in foliage.
  bool is_furniture = false;    ///< Which absorbs, and so takes from diffuse waves too.
  float scattering = 0;         ///< The power that it scatters to a point, over that of the waves at its scatterers.
  float ground_scattering = 0;  ///< The same for the scatterers that are amid it, outdoors.

  [[nodiscard]] RF_HD uint32_t block_columns() const { return (columns >> kBlockBits) + 1; }

  [[nodiscard]] RF_HD ClutterCell cell_at(Vec3f point) const {
    const float u = (point.x - x0) * cells_per_m, v = (point.y - y0) * cells_per_m;
    if (!(u >= 0 && v >= 0 && u < static_cast<float>(columns) && v < static_cast<float>(rows))) return {};
    return cells[static_cast<uint32_t>(v) * columns + static_cast<uint32_t>(u)];
  }

  [[nodiscard]] RF_HD bool is_amid(Vec3f point) const {
    const ClutterCell cell = cell_at(point);
    return cell.attenuates() && point.z < cell.top_z();
  }

  [[nodiscard]] RF_HD float loss_db(const ClutterDepth& depth) const {
    const float whole_db = depth.other_db + depth.street_db;
    if (!(whole_db > 0)) return 0;
    // A line that runs mostly along a street keeps to it across a square, and past the last houses.
    constexpr float kPartly = 0.5F, kMostly = 0.75F;
    const float off_street_db =
        depth.other_db * clamp_to((kMostly - depth.street_db / whole_db) / (kMostly - kPartly), 0.F, 1.F);
    return min_of(off_street_db + min_of(whole_db - off_street_db, kMostStreetDb), most_db);
  }

  [[nodiscard]] RF_HD bool takes_from(Wave wave) const {
    return cells != nullptr && (wave == Wave::coherent || is_furniture);
  }
  [[nodiscard]] RF_HD float amplitude(const ClutterDepth& depth) const {
    return std::exp(-kNepersPerDb * loss_db(depth));
  }

  /// What is left of a wave that scatters at a point.
  [[nodiscard]] RF_HD float amplitude_of_scattering(Vec3f point) const {
    const ClutterCell cell = cell_at(point);
    return cell.has_leaves() && point.z < cell.top_z() + kAboveTopM + ClutterCell::kStepM
               ? 1 + (amid_leaves - 1) * cell.share()
               : 1;
  }
};

namespace clutter_detail {

/// A ray's course along one axis of the grid, in cells.
struct GridAxis {
  float start, slope, inverse;

  RF_HD GridAxis(float from, float direction)
      : start(from), slope(direction), inverse(1 / (std::abs(direction) > 1e-12F ? direction : 1e-12F)) {}

  /// Narrows [begin, end] to where it lies between two values.
  RF_HD void clip(float low, float high, float& begin, float& end) const {
    const float a = (low - start) * inverse, b = (high - start) * inverse;
    begin = max_of(begin, min_of(a, b));
    end = min_of(end, max_of(a, b));
  }
  [[nodiscard]] RF_HD float at(float distance) const { return start + slope * distance; }
  [[nodiscard]] RF_HD uint32_t index_at(float distance, uint32_t count) const {
    return min_of(static_cast<uint32_t>(max_of(at(distance), 0.F)), count - 1);
  }
  /// The distance at which it leaves the run of 2^bits cells that holds one of them.
  [[nodiscard]] RF_HD float exit_of(uint32_t index, uint32_t bits) const {
    return (static_cast<float>(((index >> bits) + (inverse > 0 ? 1 : 0)) << bits) - start) * inverse;
  }
  /// On to the next cell. Rounding may ask for one beyond the last, for a stretch of no length.
  RF_HD void step(uint32_t& index, uint32_t count, float& exit) const {
    index = min_of(inverse > 0 ? index + 1 : index - 1, count - 1);
    exit += std::abs(inverse);
  }
};

RF_HD void cross_cell(const ClutterView& clutter, ClutterCell cell, const GridAxis& z, float begin, float end,
                      ClutterDepth& depth) {
  constexpr float kClearStemM = 2.5F, kFarBelowM = 1e4F;
  const bool is_tree = cell.kind == ClutterKind::trees;
  z.clip(cell.base_z + (is_tree ? kClearStemM : -kFarBelowM), cell.top_z(), begin, end);
  if (end <= begin) return;
  const float thinning_m = ClutterCell::kStepM * static_cast<float>(cell.top_steps - cell.dense_steps);
  const float under_top_m = cell.top_z() - z.at((begin + end) / 2);
  const float metres = (end - begin) * cell.share() * (under_top_m < thinning_m ? under_top_m / thinning_m : 1);
  const float db = max_of(metres, 0.F) * (is_tree             ? clutter.trees_db_per_m
                                          : cell.has_leaves() ? clutter.foliage_db_per_m
                                                              : clutter.db_per_m);
  (cell.kind == ClutterKind::street ? depth.street_db : depth.other_db) += db;
}

}  // namespace clutter_detail

/// Adds what lies along a ray to `depth`, cell by cell, and passes over the blocks that are lower than the ray.
inline RF_HD_OUTLINED ClutterDepth clutter_depth(const ClutterView& clutter, Ray ray, ClutterDepth depth = {}) {
  using clutter_detail::GridAxis;
  const GridAxis u((ray.origin.x - clutter.x0) * clutter.cells_per_m, ray.direction.x * clutter.cells_per_m);
  const GridAxis v((ray.origin.y - clutter.y0) * clutter.cells_per_m, ray.direction.y * clutter.cells_per_m);
  const GridAxis z(ray.origin.z, ray.direction.z);
  float at = 0, end = ray.reach;
  u.clip(0, static_cast<float>(clutter.columns), at, end);
  v.clip(0, static_cast<float>(clutter.rows), at, end);
  z.clip(-1e6F, clutter.top_z, at, end);
  while (at < end) {
    constexpr uint32_t kBits = ClutterView::kBlockBits;
    // Far enough on that rounding cannot leave it in the block before.
    const float within = at + 2e-3F + at * 1e-6F;
    uint32_t column = u.index_at(within, clutter.columns), row = v.index_at(within, clutter.rows);
    const float block_end = min_of(max_of(min_of(u.exit_of(column, kBits), v.exit_of(row, kBits)), within), end);
    const float block_top = clutter.block_tops[(row >> kBits) * clutter.block_columns() + (column >> kBits)];
    float next_column = u.exit_of(column, 0), next_row = v.exit_of(row, 0);
    while (at < block_end && min_of(z.at(at), z.at(block_end)) < block_top) {
      const float next = min_of(min_of(next_column, next_row), block_end);
      const ClutterCell cell = clutter.cells[row * clutter.columns + column];
      if (cell.attenuates()) clutter_detail::cross_cell(clutter, cell, z, at, next, depth);
      at = max_of(at, next);
      if (next_column < next_row) {
        u.step(column, clutter.columns, next_column);
      } else {
        v.step(row, clutter.rows, next_row);
      }
    }
    at = block_end;
  }
  return depth;
}

/// The share of its amplitude that clutter leaves to a wave along one leg.
RF_HD float clutter_amplitude(const ClutterView& clutter, const Ray& leg, Wave wave) {
  return clutter.takes_from(wave) ? clutter.amplitude(clutter_depth(clutter, leg)) : 1;
}

}  // namespace rfsim
