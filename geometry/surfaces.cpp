#include <tbb/parallel_sort.h>

#include <algorithm>
#include <numeric>
#include <tuple>

#include "geometry/face_groups.hpp"
#include "geometry/large_array.hpp"
#include "geometry/parallel.hpp"
#include "geometry/prepared.hpp"

namespace rfsim {
namespace {

/// Above the rounding of single-precision input at city scale, and below the thinnest sheet metal.
constexpr double kCoplanarM = 2.5e-4;

/// The plane of a triangle, with a sign that does not depend on its winding.
Surface plane_of(const PreparedGeometry& geometry, uint32_t triangle) {
  Vec3d normal = normalized(area_normal(geometry, triangle));
  if (dot(normal, Vec3d{0.2113, 0.5477, 0.8095}) < 0) normal = -normal;
  return {normal, dot(normal, geometry.corner(triangle, 0))};
}

bool lies_in(const PreparedGeometry& geometry, uint32_t triangle, const Surface& plane) {
  for (int corner = 0; corner < 3; ++corner) {
    if (std::abs(dot(plane.normal, geometry.corner(triangle, corner)) - plane.offset) > kCoplanarM) return false;
  }
  return true;
}

/// Triangles by powers of four of their area, largest first, since large ones give the best planes.
std::vector<uint32_t> largest_first(const PreparedGeometry& geometry) {
  constexpr int kClasses = 32;
  std::vector<uint8_t> size_class(geometry.triangles.size());
  parallel_each(size_class.size(), [&](size_t triangle) {
    const int exponent = std::ilogb(length(area_normal(geometry, triangle)));
    size_class[triangle] = static_cast<uint8_t>(std::clamp((32 - exponent) / 2, 0, kClasses - 1));
  });
  std::array<uint32_t, kClasses + 1> next{};
  for (const uint8_t size : size_class) ++next[size + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  auto order = large_array<uint32_t>(size_class.size());
  for (uint32_t triangle = 0; triangle < order.size(); ++triangle) order[next[size_class[triangle]]++] = triangle;
  return order;
}

/// Grows patches across shared sides, and returns the triangle each began from.
std::vector<uint32_t> grow_patches(PreparedGeometry& geometry) {
  geometry.patch_of = large_array(geometry.triangles.size(), kNone);
  std::vector<uint32_t> seeds;
  std::vector<uint32_t> open;
  for (const uint32_t seed : largest_first(geometry)) {
    if (geometry.patch_of[seed] != kNone) continue;
    const Surface plane = plane_of(geometry, seed);
    const auto patch = static_cast<uint32_t>(seeds.size());
    seeds.push_back(seed);
    geometry.patch_of[seed] = patch;
    open.push_back(seed);
    while (!open.empty()) {
      const uint32_t triangle = open.back();
      open.pop_back();
      for (const uint32_t next : geometry.neighbours[triangle]) {
        if (next == kNone || geometry.patch_of[next] != kNone || !lies_in(geometry, next, plane)) continue;
        geometry.patch_of[next] = patch;
        open.push_back(next);
      }
    }
  }
  return seeds;
}

/// A patch's plane on a coarse grid, to bring likely partners together.
struct PlaneKey {
  int32_t x, y, z, offset;
  uint32_t patch;
  auto operator<=>(const PlaneKey&) const = default;
};

/// Joins patches that lie in one plane without sharing a side: T-junctions, and facades of neighbouring buildings.
std::vector<uint32_t> merge_patches(PreparedGeometry& geometry, const std::vector<uint32_t>& seeds) {
  auto keys = large_array<PlaneKey>(seeds.size());
  parallel_each(keys.size(), [&](size_t patch) {
    const Surface plane = plane_of(geometry, seeds[patch]);
    const auto cell = [](double value, double step) {
      return static_cast<int32_t>(std::llround(value / step + 0.123));
    };
    keys[patch] = {cell(plane.normal.x, 1e-5), cell(plane.normal.y, 1e-5), cell(plane.normal.z, 1e-5),
                   cell(plane.offset, 2 * kCoplanarM), static_cast<uint32_t>(patch)};
  });
  tbb::parallel_sort(keys.begin(), keys.end());

  // Each run of equal keys is gone through by one thread, which marks the patches that open a new surface.
  const auto place = [&](size_t i) { return std::tie(keys[i].x, keys[i].y, keys[i].z, keys[i].offset); };
  auto opened = large_array<uint32_t>(keys.size());
  parallel_each(keys.size(), [&](size_t first) {
    if (first > 0 && place(first) == place(first - 1)) return;
    Surface plane{};
    for (size_t i = first; i < keys.size() && place(i) == place(first); ++i) {
      if (i > first && lies_in(geometry, seeds[keys[i].patch], plane)) continue;
      plane = plane_of(geometry, seeds[keys[i].patch]);
      opened[i] = 1;
    }
  });
  std::partial_sum(opened.begin(), opened.end(), opened.begin());

  geometry.surfaces = large_array<Surface>(opened.empty() ? 0 : opened.back());
  auto surface_of_patch = large_array<uint32_t>(seeds.size());
  parallel_each(keys.size(), [&](size_t i) {
    surface_of_patch[keys[i].patch] = opened[i] - 1;
    if (i == 0 || opened[i] != opened[i - 1])
      geometry.surfaces[opened[i] - 1] = plane_of(geometry, seeds[keys[i].patch]);
  });
  return surface_of_patch;
}

}  // namespace

void find_surfaces(PreparedGeometry& geometry) {
  const std::vector<uint32_t> seeds = grow_patches(geometry);
  const std::vector<uint32_t> surface_of_patch = merge_patches(geometry, seeds);
  geometry.patches = static_cast<uint32_t>(seeds.size());
  geometry.surface_of = large_array<uint32_t>(geometry.triangles.size());
  parallel_each(geometry.triangles.size(), [&](size_t triangle) {
    const uint32_t surface = surface_of_patch[geometry.patch_of[triangle]];
    geometry.surface_of[triangle] = surface;
    const Vec3d normal = geometry.surfaces[surface].normal;
    geometry.faces[triangle].normal = (dot(normal, area_normal(geometry, triangle)) < 0 ? -normal : normal).as<float>();
  });
}

}  // namespace rfsim
