#include "io/geo/surface_model.hpp"

#include <algorithm>
#include <utility>

#include "io/geo/gdal.hpp"

namespace rfsim {
namespace {

using Posts = std::vector<uint32_t>;
using Mask = std::vector<uint8_t>;

class SurfaceReader {
 public:
  SurfaceReader(const Terrain& surface, const GroundHeight& ground, const SurfaceSettings& settings,
                const Location& where)
      : surface_(surface), settings_(settings), where_(where), above_(surface.heights.size()) {
    for (size_t post = 0; post < above_.size(); ++post) {
      const size_t row = post / surface.columns, column = post % surface.columns;
      above_[post] =
          static_cast<float>(surface.heights[post] - ground.at(surface.x0 + static_cast<double>(column) * surface.dx,
                                                               surface.y0 + static_cast<double>(row) * surface.dy));
    }
  }

  FeatureSet read() {
    const Mask roofs = settings_.all_woods ? Mask(above_.size()) : find_roofs();
    if (settings_.buildings) add_buildings(roofs);
    if (settings_.woods) add_woods(roofs);
    return std::move(result_);
  }

 private:
  [[nodiscard]] bool stands(size_t post) const { return above_[post] >= settings_.lowest_m; }

  /// Calls `visit` with each post that has neighbours all round.
  template <class Visit>
  void for_each_inner(const Visit& visit) const {
    for (size_t row = 1; row + 1 < surface_.rows; ++row) {
      for (size_t column = 1; column + 1 < surface_.columns; ++column) visit(row * surface_.columns + column);
    }
  }

  [[nodiscard]] std::array<size_t, 9> window(size_t post) const {
    const size_t down = post - surface_.columns, up = post + surface_.columns;
    return {down - 1, down, down + 1, post - 1, post, post + 1, up - 1, up, up + 1};
  }

  /// How many of the nine posts round each are set.
  [[nodiscard]] Mask counts_of(const Mask& mask) const {
    Mask counts(mask.size());
    for_each_inner([&](size_t post) {
      for (const size_t other : window(post)) counts[post] += mask[other];
    });
    return counts;
  }

  /// The root mean square of nine posts about their best plane.
  [[nodiscard]] double roughness_m(size_t post) const {
    double sum = 0, squares = 0, across = 0, along = 0;
    int place = 0;
    for (const size_t other : window(post)) {
      const double z = surface_.heights[other] - surface_.heights[post];
      const int x = place % 3 - 1, y = place / 3 - 1;
      sum += z;
      squares += z * z;
      across += x * z;
      along += y * z;
      ++place;
    }
    return std::sqrt(std::max(0.0, squares - sum * sum / 9 - (across * across + along * along) / 6) / 9);
  }

  /// Wide patches of plane, with the ridges, dormers and eaves that lie between and round them.
  [[nodiscard]] Mask find_roofs() const {
    const double smooth_m = 0.1 + 0.2 * std::max(surface_.dx, surface_.dy);
    Mask plane(above_.size()), roofs(above_.size());
    for_each_inner([&](size_t post) {
      const bool all_stand = std::ranges::all_of(window(post), [&](size_t other) { return stands(other); });
      plane[post] = all_stand && roughness_m(post) < smooth_m ? 1 : 0;
    });
    constexpr double kSmallestPlaneM2 = 8;
    for (const Posts& patch : regions_of(plane, kSmallestPlaneM2)) {
      for (const uint32_t post : patch) roofs[post] = 1;
    }
    constexpr double kRimM = 3;
    for (int step = 0; step < std::max(2.0, kRimM / surface_.dx); ++step) {
      const Mask near = counts_of(roofs);
      for_each_inner([&](size_t post) { roofs[post] = near[post] > 0 && stands(post) ? 1 : 0; });
    }
    // What is rough and mostly surrounded by roof is roof.
    Mask rest(above_.size());
    for_each_inner([&](size_t post) { rest[post] = stands(post) && roofs[post] == 0 ? 1 : 0; });
    const Mask by_roof = counts_of(roofs), by_rest = counts_of(rest);
    for (const Posts& region : regions_of(rest, 0)) {
      size_t roof_sides = 0, sides = 0;
      for (const uint32_t post : region) {
        roof_sides += by_roof[post];
        sides += 9 - by_rest[post];
      }
      for (const uint32_t post : region) roofs[post] = 3 * roof_sides > sides ? 1 : 0;
    }
    return roofs;
  }

  /// The connected posts of a mask that is clear along its border.
  [[nodiscard]] std::vector<Posts> regions_of(Mask mask, double smallest_m2) const {
    std::vector<Posts> regions;
    for (uint32_t seed = 0; seed < mask.size(); ++seed) {
      if (std::exchange(mask[seed], 0) == 0) continue;
      Posts region{seed};
      for (size_t i = 0; i < region.size(); ++i) {
        const uint32_t post = region[i];
        for (const uint32_t other : {post - 1, post + 1, post - surface_.columns, post + surface_.columns}) {
          if (std::exchange(mask[other], 0) != 0) region.push_back(other);
        }
      }
      if (static_cast<double>(region.size()) * surface_.dx * surface_.dy >= smallest_m2)
        regions.push_back(std::move(region));
    }
    return regions;
  }

  /// Without what is narrower than three posts.
  [[nodiscard]] Mask opened(const Mask& mask) const {
    Mask core = counts_of(mask);
    for (uint8_t& count : core) count = count == 9 ? 1 : 0;
    core = counts_of(core);
    for (uint8_t& count : core) count = count > 0 ? 1 : 0;
    return core;
  }

  template <class Values>
  static double quantile(const Posts& region, const Values& values, double share) {
    std::vector<double> some;
    some.reserve(region.size());
    for (const uint32_t post : region) some.push_back(values[post]);
    const auto at = some.begin() + static_cast<ptrdiff_t>(share * static_cast<double>(some.size() - 1));
    std::nth_element(some.begin(), at, some.end());
    return *at;
  }

  /// Adds `features`, each with the outline of its region.
  void add_outlined(const std::vector<Posts>& regions, std::vector<Feature> features) {
    std::vector<int32_t> labels(above_.size());
    for (size_t i = 0; i < regions.size(); ++i) {
      for (const uint32_t post : regions[i]) labels[post] = static_cast<int32_t>(i + 1);
    }
    for (auto& [label, polygons] : gdal(where_).outline_regions(surface_, labels)) {
      features[label - 1].polygons = std::move(polygons);
      result_.features.push_back(std::move(features[label - 1]));
    }
  }

  /// Each step covers all of its region up to the lowest roof there, so that no crack opens between roofs.
  void add_buildings(Mask roofs) {
    constexpr double kStepM = 4, kSmallestM2 = 12;
    constexpr int kMostSteps = 24;
    std::vector<float> last_top(above_.size(), NAN);
    for (int step = 1; step <= kMostSteps; ++step) {
      const std::vector<Posts> regions = regions_of(opened(roofs), kSmallestM2);
      if (regions.empty()) return;
      roofs.assign(roofs.size(), 0);
      std::vector<Feature> features(regions.size());
      for (size_t i = 0; i < regions.size(); ++i) {
        const double limit = step == kMostSteps ? kFar : quantile(regions[i], surface_.heights, 0.1) + kStepM;
        Posts lowest = regions[i];
        std::erase_if(lowest, [&](uint32_t post) { return surface_.heights[post] > limit; });
        const auto top = static_cast<float>(quantile(lowest, surface_.heights, 0.5));
        features[i].top_z = top;
        if (step > 1) features[i].bottom_z = last_top[regions[i][0]] - 0.05;  // Clear of the roof below.
        if (step > 1 && top <= last_top[regions[i][0]]) features[i].top_z = last_top[regions[i][0]] + 0.1;
        for (const uint32_t post : regions[i]) {
          roofs[post] = surface_.heights[post] > limit ? 1 : 0;
          last_top[post] = top;
        }
      }
      add_outlined(regions, std::move(features));
    }
  }

  void add_woods(const Mask& roofs) {
    constexpr double kSmallestM2 = 9;
    Mask crowns(above_.size());
    for_each_inner([&](size_t post) { crowns[post] = stands(post) && roofs[post] == 0 ? 1 : 0; });
    // The majority closes the holes where a pulse reached the ground.
    const Mask counts = counts_of(crowns);
    for_each_inner([&](size_t post) {
      crowns[post] = counts[post] >= 5 && roofs[post] == 0 && !std::isnan(above_[post]) ? 1 : 0;
    });
    const std::vector<Posts> regions = regions_of(crowns, kSmallestM2);
    std::vector<Feature> features(regions.size());
    for (size_t i = 0; i < regions.size(); ++i) {
      features[i].tags["natural"] = "wood";
      features[i].height_m = std::max(quantile(regions[i], above_, 0.75), settings_.lowest_m);
    }
    add_outlined(regions, std::move(features));
  }

  const Terrain& surface_;
  const SurfaceSettings& settings_;
  const Location& where_;
  std::vector<float> above_;  ///< The ground.
  FeatureSet result_;
};

}  // namespace

FeatureSet features_of_surface(const Terrain& surface, const GroundHeight& ground, const SurfaceSettings& settings,
                               const Location& where) {
  return SurfaceReader(surface, ground, settings, where).read();
}

}  // namespace rfsim
