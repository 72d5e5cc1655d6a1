#pragma once
// Where a scene's clutter stands: what its data says, and the usual for such a place where that is silent.

#include "sim/physics/town.hpp"

namespace rfsim {

/// What a ClutterView points to. It has no cells if nothing stands anywhere.
struct ClutterGrid {
  ClutterView view;  ///< Without its pointers, and without what depends on the frequency.
  std::vector<ClutterCell> cells;
  std::vector<float> block_tops;
};

/// `ground` and `town` are in the input's coordinates.
ClutterGrid lay_out_clutter(const Scene& scene, const PreparedGeometry& geometry, const Terrain& ground,
                            const TownGrids& town);

/// Furniture, under every ceiling.
ClutterGrid lay_out_rooms(const PreparedGeometry& geometry);

/// Fills in what depends on the frequency and on the scene's ClutterModel.
void tune_clutter(const Scene& scene, double frequency_hz, ClutterView& view);

}  // namespace rfsim
