#pragma once

#include <variant>

#include "sim/map/kernel/edge_pass.hpp"
#include "sim/map/kernel/edge_search.hpp"
#include "sim/map/kernel/expect_pass.hpp"
#include "sim/map/kernel/fold_pass.hpp"
#include "sim/map/kernel/gather_pass.hpp"
#include "sim/map/kernel/guide_pass.hpp"
#include "sim/map/kernel/horizon_pass.hpp"
#include "sim/map/kernel/smooth_pass.hpp"
#include "sim/map/kernel/street_pass.hpp"

namespace rfsim {

/// Every pass of the map solver. Each back end compiles them all.
struct MapPass {
  std::variant<SourceRayPass<false>, SourceRayPass<true>, EdgeRayPass<false>, EdgeRayPass<true>, EdgeScoutPass<false>,
               EdgeScoutPass<true>, EdgeWeightPass, IndoorPass, DirectPass, RoofPass, FoldPass, FinishPass,
               AccuracyPass, TrialStartPass, TrialSumPass, SightPass, HorizonPass, DiffractedPass, JoinCellsPass,
               SmoothPass, TileWeightPass, KnotPass, StreetPass, GatherPass, ExpectPass>
      kind;
};

}  // namespace rfsim
