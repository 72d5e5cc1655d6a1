#pragma once
// The surface that a map lies on: a horizontal plane, or the terrain raised by the map's height.

#include "geometry/kernel/traversal.hpp"

namespace rfsim {

enum class Neighbourhood { none, some, all };

/// Distances along a ray.
struct KernelStretch {
  float begin, end;
  float crossing, weight;  ///< Of its line with the surface.
  float weight_per_m;
};

struct MapSurface {
  float corner_x = 0, corner_y = 0, cell_m = 1, cells_per_m = 1;
  uint32_t columns = 0, rows = 0;
  /// The share of a cell's side that is sampled. A hair is left out at each end, where rounding could put a point on
  /// the wrong side of a wall that runs along the cell's border.
  float core = 1;
  float z = 0;  ///< Of the plane.
  /// Rays from a source at the plane's own height never cross it, so for them it is twice this thick.
  float half_thickness = 0;
  BvhView terrain;  ///< Null nodes for a plane.
  /// Guided rays count while they are this near to the surface, in the cells that `uses_kernel` marks.
  float kernel_radius_m = 0;
  const uint8_t* uses_kernel = nullptr;

  [[nodiscard]] RF_HD uint32_t cells() const { return columns * rows; }
  [[nodiscard]] RF_HD double sampled_area_m2() const { return square(double{cell_m} * core); }
  [[nodiscard]] RF_HD bool is_plane() const { return terrain.nodes == nullptr; }

  /// The point at fractions (u, v) of a cell.
  [[nodiscard]] RF_HD Vec3f point_in(uint32_t cell, float u, float v) const {
    const uint32_t row = cell / columns;
    return point_at(corner_x + (static_cast<float>(cell - row * columns) + 0.5F + (u - 0.5F) * core) * cell_m,
                    corner_y + (static_cast<float>(row) + 0.5F + (v - 0.5F) * core) * cell_m);
  }

  /// A cell's centre, with z = 0.
  [[nodiscard]] RF_HD Vec3f plan_center(uint32_t cell) const {
    const uint32_t row = cell / columns;
    return {corner_x + (static_cast<float>(cell - row * columns) + 0.5F) * cell_m,
            corner_y + (static_cast<float>(row) + 0.5F) * cell_m, 0};
  }

  [[nodiscard]] RF_HD Vec3f point_at(float x, float y) const {
    Vec3f point{x, y, z};
    // Over terrain, z is above its highest point.
    if (!is_plane()) point.z -= BvhTracer{terrain}.closest({point, {0, 0, -1}, kFar}).distance;
    return point;
  }

  /// The cell above or below a point, or kNone.
  [[nodiscard]] RF_HD uint32_t cell_at(Vec3f point) const {
    const float u = (point.x - corner_x) * cells_per_m;
    const float v = (point.y - corner_y) * cells_per_m;
    if (!(u >= 0 && v >= 0 && u < static_cast<float>(columns) && v < static_cast<float>(rows))) return kNone;
    const auto column = static_cast<uint32_t>(u), row = static_cast<uint32_t>(v);
    const float off_center =
        max_of(std::abs(u - static_cast<float>(column) - 0.5F), std::abs(v - static_cast<float>(row) - 0.5F));
    return 2 * off_center <= core ? row * columns + column : kNone;
  }

  /// How much of a cell and the eight round it a mask covers.
  [[nodiscard]] RF_HD Neighbourhood around(const uint8_t* mask, uint32_t cell) const {
    const uint32_t row = cell / columns, column = cell - row * columns;
    for (uint32_t y = max_of(row, 1U) - 1; y < min_of(row + 2, rows); ++y) {
      for (uint32_t x = max_of(column, 1U) - 1; x < min_of(column + 2, columns); ++x) {
        if (mask[y * columns + x] != mask[cell]) return Neighbourhood::some;
      }
    }
    return mask[cell] != 0 ? Neighbourhood::all : Neighbourhood::none;
  }

  /// False if a ray certainly never meets the plane.
  [[nodiscard]] RF_HD bool lies_ahead(Vec3f from, Vec3f direction) const {
    return (z - from.z) * direction.z > 0 || std::abs(z - from.z) <= max_of(half_thickness, kernel_radius_m);
  }

  /// Whether a ray that spreads from `focus_m` behind its origin counts along the plane's thickness. This is decided
  /// by the height of the source's image, so that all rays of one image are counted one way and none twice.
  [[nodiscard]] RF_HD bool is_skimmed_by(const Ray& ray, float focus_m) const {
    return std::abs(ray.origin.z - ray.direction.z * focus_m - z) < 2 * half_thickness;
  }

  /// Along a ray's line, of either sign.
  [[nodiscard]] RF_HD float distance_to_plane(const Ray& ray) const { return (z - ray.origin.z) / ray.direction.z; }

  /// How far a ray must be followed to be sure of all that it deposits on the plane.
  [[nodiscard]] RF_HD float reach_to_plane(const Ray& ray, float focus_m) const {
    constexpr float kPastRounding = 1.0001F;
    if (is_skimmed_by(ray, focus_m)) return kFar;
    return clamp_to(
        (z + std::copysign(kernel_radius_m, ray.direction.z) - ray.origin.z) / ray.direction.z * kPastRounding, 0.F,
        kFar);
  }

  /// Calls `deposit(cell, distance, weight)` wherever a ray meets the plane. A ray that carries power P adds
  /// P * weight to the integral of the power density over that cell. `jitter` is uniform in [0, 1).
  template <class Deposit>
  RF_HD void cross_plane(const Ray& ray, float focus_m, float jitter, Deposit&& deposit) const {
    float distance = distance_to_plane(ray), weight = 1 / std::abs(ray.direction.z), step = 0;
    int points = distance > 0 && distance <= ray.reach ? 1 : 0;
    if (is_skimmed_by(ray, focus_m)) {
      float begin = 0, end = ray.reach;
      clip(ray.origin.z - z + half_thickness, ray.direction.z, 2 * half_thickness, begin, end);
      clip(ray.origin.x - corner_x, ray.direction.x, static_cast<float>(columns) * cell_m, begin, end);
      clip(ray.origin.y - corner_y, ray.direction.y, static_cast<float>(rows) * cell_m, begin, end);
      if (end <= begin) return;
      constexpr float kMostPoints = 32;  // Bounds the time that one ray can hold up its warp.
      points = static_cast<int>(min_of((end - begin) * cells_per_m + 1, kMostPoints));
      step = (end - begin) / static_cast<float>(points);
      distance = begin + jitter * step;
      weight = step / (2 * half_thickness);
    }
    for (; points > 0; --points, distance += step) {
      const uint32_t cell = cell_at(ray.origin + ray.direction * distance);
      if (cell != kNone) deposit(cell, distance, weight);
    }
  }

  /// The same over terrain, where a cell holds the mean over its horizontal area.
  template <class Deposit>
  RF_HD void cross_terrain(const Ray& ray, Deposit&& deposit) const {
    for_terrain_crossings(ray, [&](float distance, float weight) {
      const uint32_t cell = cell_at(ray.origin + ray.direction * distance);
      if (cell != kNone) deposit(cell, distance, weight);
    });
  }

  /// Calls `visit(stretch)` where a ray passes through the density kernel, of either surface.
  template <class Visit>
  RF_HD void for_stretches_in_kernel(const Ray& ray, Visit&& visit) const {
    const auto clip_to_ray = [&](float distance, float weight, float half_length) {
      const float begin = max_of(distance - half_length, 0.F), end = min_of(distance + half_length, ray.reach);
      if (end >= begin) visit(KernelStretch{begin, end, distance, weight, weight / (2 * half_length)});
    };
    if (is_plane()) {
      const float weight = 1 / std::abs(ray.direction.z);
      return clip_to_ray(distance_to_plane(ray), weight, kernel_radius_m * weight);
    }
    constexpr float kLongestM = 100;  // Beyond this the ground no longer follows its facet.
    for_terrain_crossings({ray.origin - ray.direction * kLongestM, ray.direction, ray.reach + 2 * kLongestM},
                          [&](float distance, float weight) {
                            clip_to_ray(distance - kLongestM, weight, min_of(kernel_radius_m * weight, kLongestM));
                          });
  }

  /// Like `cross_plane` for such a stretch. A flat ray then serves all the cells that it passes, not just one.
  template <class Deposit>
  RF_HD void cross_kernel(const Ray& ray, const KernelStretch& stretch, float jitter, Deposit&& deposit) const {
    const float points = std::floor(min_of((stretch.end - stretch.begin) * cells_per_m + 1, kMostKernelPoints));
    const float step = (stretch.end - stretch.begin) / points;
    // The first point is the crossing itself, for the cells that do not use the kernel.
    for (int i = stretch.crossing > 0 && stretch.crossing <= ray.reach ? -1 : 0; i < static_cast<int>(points); ++i) {
      const float at = i < 0 ? stretch.crossing : stretch.begin + (static_cast<float>(i) + jitter) * step;
      const uint32_t cell = cell_at(ray.origin + ray.direction * at);
      if (cell != kNone && (uses_kernel[cell] != 0) == (i >= 0))
        deposit(cell, at, i < 0 ? stretch.weight : stretch.weight_per_m * step);
    }
  }

 private:
  static constexpr float kMostKernelPoints = 24;  // Bounds the time that one ray can hold up its warp.

  template <class Visit>
  RF_HD void for_terrain_crossings(const Ray& ray, Visit&& visit) const {
    const RayTriangleTest test(ray);
    visit_along(terrain, ray, [&](const BvhTriangle& facet, float& /*reach*/) {
      const float distance = test.distance(facet);
      if (!(distance > 0 && distance <= ray.reach)) return false;
      constexpr float kFlattest = 1e-4F;  // Keeps the weight of a grazing ray finite.
      const Vec3f normal = normalized(cross(facet.b - facet.a, facet.c - facet.a));
      visit(distance, std::abs(normal.z) / max_of(std::abs(dot(normal, ray.direction)), kFlattest));
      return false;
    });
  }

  /// Narrows [begin, end] to where start + slope * t lies between 0 and `size`.
  RF_HD static void clip(float start, float slope, float size, float& begin, float& end) {
    const float inverse = 1 / (std::abs(slope) > 1e-12F ? slope : 1e-12F);
    const float a = -start * inverse, b = (size - start) * inverse;
    begin = max_of(begin, min_of(a, b));
    end = min_of(end, max_of(a, b));
  }
};

}  // namespace rfsim
