#pragma once
// What the geometry says of each neighbourhood, for the clutter and the expected level.

#include "geometry/prepared.hpp"
#include "rfsim/scene.hpp"
#include "sim/kernel/expectation.hpp"

namespace rfsim {

/// Where there is no terrain: the height of the lowest of the level surfaces that lie under a good part of the
/// scene, in the local frame. Nothing if there is none.
std::optional<double> flat_ground_level(const PreparedGeometry& geometry);

/// Of the middle of a triangle above the ground, which is in the input's coordinates. 0 unless it is a roof.
double roof_height_m(const PreparedGeometry& geometry, uint32_t triangle, const Terrain& ground);

/// Grids in the input's coordinates. Each post of the first two stands for a square of 250 m.
struct TownGrids {
  static constexpr double kReachM = 300;  ///< Of a building's influence.

  Terrain built_share;    ///< Of the ground, what lies under roofs.
  Terrain built_volume;   ///< Per area: that share times the roofs' mean height above the ground.
  Terrain settled_share;  ///< Of the 50 m squares in a square of 550 m, those that have a roof.
};

/// `ground` is in the input's coordinates.
TownGrids survey_town(const PreparedGeometry& geometry, const Terrain& ground);

inline LevelBlend level_blend(const Scene& scene) {
  return {scene.blend.median_weight, std::pow(10, -scene.blend.pattern_depth_db / 10), scene.blend.in_sight};
}

}  // namespace rfsim
