#pragma once

#include <variant>

#include "sim/map/kernel/antenna_pass.hpp"
#include "sim/map/kernel/departure_pass.hpp"
#include "sim/map/kernel/edge_pass.hpp"
#include "sim/map/kernel/edge_search.hpp"
#include "sim/map/kernel/edge_weights.hpp"
#include "sim/map/kernel/error_pass.hpp"
#include "sim/map/kernel/expect_pass.hpp"
#include "sim/map/kernel/guide_pass.hpp"
#include "sim/map/kernel/horizon_pass.hpp"
#include "sim/map/kernel/roof_pass.hpp"
#include "sim/map/kernel/scatter_pass.hpp"
#include "sim/map/kernel/serve_pass.hpp"
#include "sim/map/kernel/smooth_pass.hpp"
#include "sim/map/kernel/street_pass.hpp"

namespace rfsim {

/// Every pass of the map solver. Each back end compiles them all.
struct MapPass {
  std::variant<SourceRayPass<false>, SourceRayPass<true>, EdgeRayPass<false>, EdgeRayPass<true>, EdgeScoutPass<false>,
               EdgeScoutPass<true>, EdgeWeightPass, IndoorPass, DirectPass, RoofListPass, RoofPass, RoofTallyPass,
               FanCrossingPass, FanProfilePass, FoldPass, FinishPass, AccuracyPass, ImportancePass, RoomPass, BoxPass,
               SightPass, HorizonPass, SampledPass, ErrorPass, JoinCellsPass, SmoothPass, ListEndsPass, MassPass,
               StreetPass, ScatteredRayPass, GuidedSourcePass, FoldStagePass, ExpectPass, CoverPass, FoldDeparturesPass,
               CellDeparturesPass, AntennaPass, HearPass, RankPass, ServePass, RelayedRayPass>
      kind;
};

}  // namespace rfsim
