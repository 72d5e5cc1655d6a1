#pragma once

#include <variant>

#include "sim/paths/kernel/element_pairs.hpp"
#include "sim/paths/kernel/expect.hpp"
#include "sim/paths/kernel/patch_samples.hpp"
#include "sim/paths/kernel/response.hpp"
#include "sim/paths/kernel/slopes.hpp"
#include "sim/paths/kernel/solve_echoes.hpp"
#include "sim/paths/kernel/solve_edges.hpp"
#include "sim/paths/kernel/solve_streets.hpp"

namespace rfsim {

/// Every pass of the path solver; each back end compiles them all.
struct PathPass {
  std::variant<DiscoverPass, CountChainsPass, BuildChainsPass, BuildSightingsPass, GatherSightingsPass,
               CopySightingsPass, FrustumCandidatesPass, DirectEdgeCandidatesPass, MirroredRunsPass,
               MirroredEdgeCandidatesPass, ScreenDiffractedPass, JoinEdgesPass, JoinPatchesPass, MissedPatchesPass,
               SolveSpecularPass, SolveOverRoofPass, SolveDiffractedPass, SolveScatteredPass, SolveStreetsPass,
               EchoCandidatesPass, SolveEchoPass, PropagatePass, ApplyAntennasPass, SumGainsPass, ExpectLinksPass,
               MaterialSlopePass, TurnSlopePass, ElementPairPass, ResponsePass>
      kind;
};

}  // namespace rfsim
