#pragma once
// Carries the launches of a dry run over to the job that it stands for.

#include <map>
#include <string>

#include "rfsim/results.hpp"
#include "sim/device/ledger.hpp"
#include "sim/plan/plan.hpp"

namespace rfsim::bench {

/// By the solver's phase.
using PhaseLedgers = std::map<std::string, Ledger>;

/// All that is done for each batch of receivers is booked under this phase. A search that is repeated because its list
/// was too short is not: later batches know better.
inline constexpr const char* kReceiverPhase = "solve paths";

/// The quantities that the passes of a map's trace grow with. Each is summed over the trace.
struct TraceShape {
  double once = 1, antennas = 0, cells = 0, cells_by_antennas = 0;
  double checks = 0, cells_by_checks = 0;
  double round_rays = 0;
  double stages = 0, guided_rays = 0, cells_by_stages = 0, importance_blocks = 0, boxes = 0, box_ends = 0;
  double scouts = 0, lit_edges = 0;
  double evaluations = 0, cells_by_evaluations = 0, radials = 0, direct_points = 0, roof_points = 0, street_points = 0;
};

/// Of one of a map's traces. If it has a target, it ends at the first check after `enough_rays`.
TraceShape shape_of(const Scene& scene, const MapPlan& map, const SitePlan& plan, double enough_rays);

/// The rays per cell at which a map will meet its target, given how a trace over `cells` cells came out.
double rays_per_cell_for_target(const MapAccuracy& accuracy, double cells);

/// Each books into `job`.
void scale_up_trace(const PhaseLedgers& phases, const TraceShape& from, const TraceShape& to, Ledger& job);

struct PathGrowth {
  double rays = 1;  ///< Of the transmitter: the job's over the larger dry run's.
  double dry_run_receivers = 1, receivers = 1, transmitters = 1;
};

/// `fewer` is the same dry run as `more` with a quarter of the transmitter's rays, which tells how each pass grows.
void scale_up_paths(const PhaseLedgers& fewer, const PhaseLedgers& more, const PathGrowth& growth, Ledger& job);

/// As they are.
void add_ledgers(const PhaseLedgers& ledgers, Ledger& job);

}  // namespace rfsim::bench
