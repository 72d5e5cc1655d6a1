#pragma once
// What the geometry says of each neighbourhood, for the expected level.

#include "geometry/prepared.hpp"
#include "rfsim/scene.hpp"
#include "sim/kernel/expectation.hpp"

namespace rfsim {

/// Where there is no terrain: the height of the lowest of the level surfaces that lie under a good part of the
/// scene, in the local frame. Nothing if there is none.
std::optional<double> flat_ground_level(const PreparedGeometry& geometry);

/// Grids in the input's coordinates, each post for about 250 m round it.
struct TownGrids {
  Terrain built_share;   ///< Of the ground, what lies under roofs.
  Terrain built_volume;  ///< Per area: that share times the roofs' mean height above the ground.
};

/// `ground` is in the input's coordinates.
TownGrids survey_town(const PreparedGeometry& geometry, const Terrain& ground);

inline LevelBlend level_blend(const Scene& scene) {
  return {scene.blend.median_weight, std::pow(10, -scene.blend.pattern_depth_db / 10)};
}

}  // namespace rfsim
