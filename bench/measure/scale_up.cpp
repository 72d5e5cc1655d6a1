#include "bench/measure/scale_up.hpp"

#include <algorithm>
#include <cmath>

#include "sim/map/finisher.hpp"
#include "sim/map/guided_estimator.hpp"
#include "sim/map/kernel/roof_fan.hpp"
#include "sim/map/layout.hpp"
#include "sim/paths/explorer.hpp"

namespace rfsim::bench {
namespace {

struct Factors {
  double launches = 1, items = 1, work = 1;
};

uint64_t times(uint64_t count, double factor) {
  return static_cast<uint64_t>(std::llround(static_cast<double>(count) * factor));
}

void book_scaled(const PassTally& tally, const Factors& by, Ledger& job) {
  const uint64_t launches = std::max<uint64_t>(times(tally.launches, by.launches), 1);
  job.book({.pass = tally.pass,
            .launches = launches,
            .items = std::max(times(tally.items, by.items), launches),
            .segments = times(tally.segments, by.work),
            .steps = std::max(times(tally.steps, by.work), launches)});
}

void add_transfers(const Ledger& ledger, const Factors& by, Ledger& job) {
  job.waits += times(ledger.waits, by.launches);
  job.bytes_read += times(ledger.bytes_read, by.items);
  job.bytes_written += times(ledger.bytes_written, by.items);
  job.bytes_filled += times(ledger.bytes_filled, by.items);
}

/// What a pass's launches, items and work follow.
struct Growth {
  double TraceShape::*launches, TraceShape::*items, TraceShape::*work = items;
};

/// A pass that has no entry of its own grows as its phase does, and failing that with the cells.
Growth growth_of(const std::string& phase, const std::string& pass) {
  using S = TraceShape;
  const Growth guided{&S::stages, &S::guided_rays}, checked{&S::checks, &S::cells_by_checks};
  const Growth evaluated{&S::evaluations, &S::cells_by_evaluations}, per_antenna{&S::antennas, &S::cells_by_antennas};
  static const std::map<std::string, Growth> rules = {
      {"rays from transmitters", checked},
      {"SourceRayPass", {&S::checks, &S::round_rays}},
      {"guided rays", {&S::stages, &S::cells_by_stages}},
      {"GuidedSourcePass", guided},
      {"EdgeRayPass", guided},
      {"RelayedRayPass", guided},
      {"ScatteredRayPass", guided},
      {"ImportancePass", {&S::stages, &S::importance_blocks, &S::cells_by_stages}},
      {"RoomPass", {&S::once, &S::cells}},
      {"learn", {&S::stages, &S::box_ends}},
      {"BoxPass", {&S::stages, &S::boxes}},
      {"find lit edges", {&S::once, &S::scouts}},
      {"EdgeScoutPass<true>", {&S::once, &S::lit_edges}},
      {"EdgeWeightPass", {&S::once, &S::lit_edges}},
      {"direct paths", evaluated},
      {"DirectPass", {&S::evaluations, &S::cells_by_evaluations, &S::direct_points}},
      {"over roofs", {&S::evaluations, &S::radials}},
      {"RoofListPass", evaluated},
      {"RoofTallyPass", evaluated},
      {"RoofPass", {&S::evaluations, &S::cells_by_evaluations, &S::roof_points}},
      {"last streets", {&S::evaluations, &S::cells_by_evaluations, &S::street_points}},
      {"HorizonPass", {&S::once, &S::once}},
      {"smooth", checked},
      {"JoinCellsPass", {&S::once, &S::cells}},
      {"FinishPass", checked},
      {"ErrorPass", checked},
      {"AccuracyPass", checked},
      {"antennas", per_antenna},
      {"download", per_antenna},
      {"HearPass", per_antenna},
      {"RankPass", per_antenna}};
  for (const std::string& key : {pass, pass.substr(0, pass.find('<')), phase}) {
    if (const auto rule = rules.find(key); rule != rules.end()) return rule->second;
  }
  return {&S::once, &S::cells};
}

void add_stages(const RaySchedule& plan, uint32_t count, TraceShape& shape) {
  // As GuidedEstimator has them.
  constexpr uint32_t kKindsOfRay = 4;
  for (uint32_t stage = 0; stage < count; ++stage) {
    const double rays = plan.stages[stage], boxes = Learner::boxes_for(plan.stages[stage] / kKindsOfRay);
    shape.guided_rays += rays;
    shape.importance_blocks += shape.cells / square<double>(importance_block_side(shape.cells, rays));
    shape.boxes += boxes;
    shape.box_ends += boxes * std::min(count - stage, Learner::kStagesRemembered);
  }
  shape.stages = count;
  shape.cells_by_stages = shape.cells * count;
}

void add_evaluation(uint64_t rays, double cells_in_focus, TraceShape& shape) {
  constexpr double kRadialsPerSide = 9;
  const PointPlan points(rays, static_cast<uint64_t>(shape.cells));
  const PointPlan in_focus(rays, static_cast<uint64_t>(cells_in_focus));
  ++shape.evaluations;
  shape.cells_by_evaluations += shape.cells;
  shape.radials += std::max<double>(RoofFan::kFewestRadials, kRadialsPerSide * std::sqrt(shape.cells));
  shape.direct_points += shape.cells * (points.direct.points() + 3 * points.direct_in_shadow.points());
  shape.roof_points += shape.cells * (points.smooth_roof.points() + points.rough_roof.points());
  shape.street_points +=
      cells_in_focus * in_focus.street_points + (shape.cells - cells_in_focus) * points.street_points;
}

}  // namespace

TraceShape shape_of(const Scene& scene, const MapPlan& map, const SitePlan& plan, double enough_rays) {
  const RaySchedule schedule = plan_trace(scene, map, {&plan, 1}).schedule;
  TraceShape shape;
  shape.antennas = static_cast<double>(plan.site.transmitters.size());
  shape.cells = static_cast<double>(plan.window.cells());
  shape.cells_by_antennas = shape.cells * shape.antennas;
  const double focus = kPi<double> * square(plan.site.focus_m / map.grid.cell_m);
  Step last;
  for (const Step& step : schedule.steps(true)) {
    last = step;
    if (step.is_checked) ++shape.checks;
    if (step.cell_rays > 0)
      add_evaluation(step.cell_rays, focus < 1 ? shape.cells : std::min(focus, shape.cells), shape);
    if (step.is_checked && static_cast<double>(step.rays) >= enough_rays) break;
  }
  shape.cells_by_checks = shape.cells * shape.checks;
  shape.round_rays = static_cast<double>(last.rays);
  add_stages(schedule, last.stages, shape);
  shape.scouts = static_cast<double>(schedule.rays);
  // More scouts find ever fewer new ways to an edge.
  shape.lit_edges = std::sqrt(shape.scouts);
  return shape;
}

double rays_per_cell_for_target(const MapAccuracy& accuracy, double cells) {
  // The log odds that a cell misses the target fall by this much when the rays grow e-fold.
  constexpr double kSlope = 0.68;
  const auto log_odds = [](double on_target) { return std::log(1 / std::clamp(on_target, 1e-3, 1 - 1e-3) - 1); };
  const double share = accuracy.cells == 0 ? 0 : accuracy.share_on_target();
  return static_cast<double>(accuracy.rays) / cells *
         std::exp((log_odds(share) - log_odds(Finisher::kRequiredShare)) / kSlope);
}

void scale_up_trace(const PhaseLedgers& phases, const TraceShape& from, const TraceShape& to, Ledger& job) {
  const auto factors = [&](const Growth& growth) {
    const auto ratio = [&](double TraceShape::*size) { return from.*size > 0 ? to.*size / from.*size : 1; };
    return Factors{ratio(growth.launches), ratio(growth.items), ratio(growth.work)};
  };
  for (const auto& [phase, ledger] : phases) {
    add_transfers(ledger, factors(growth_of(phase, "")), job);
    for (const PassTally& tally : ledger.tallies) book_scaled(tally, factors(growth_of(phase, tally.pass)), job);
  }
}

void scale_up_paths(const PhaseLedgers& fewer, const PhaseLedgers& more, const PathGrowth& growth, Ledger& job) {
  // A first small batch is followed by batches of about this size.
  constexpr double kBatch = 700;
  const double batches = 1 + std::ceil((growth.receivers - growth.dry_run_receivers) / kBatch);
  const auto grown = [&](uint64_t before, uint64_t after) {
    const double step =
        before == 0 ? 1 : std::clamp(static_cast<double>(after) / static_cast<double>(before), 1.0, 4.0);
    return std::pow(growth.rays, std::log2(step) / 2);
  };
  for (const auto& [phase, ledger] : more) {
    const Ledger before = fewer.contains(phase) ? fewer.at(phase) : Ledger();
    const bool for_receivers = phase == kReceiverPhase;
    const double calls = growth.transmitters * (for_receivers ? batches : 1);
    const double size = growth.transmitters * (for_receivers ? growth.receivers / growth.dry_run_receivers : 1);
    add_transfers(ledger, {calls, size}, job);
    for (const PassTally& tally : ledger.tallies) {
      const PassTally small = before.total(tally.pass), large = ledger.total(tally.pass);
      // The transmitter's rays go in rounds of one size, several to a launch.
      const double launches = tally.pass == "DiscoverPass" ? std::ceil(growth.rays / Explorer::kMostRoundsTogether) : 1;
      const double items = size * grown(small.items, large.items);
      book_scaled(tally,
                  {calls * launches, items, large.segments > 0 ? size * grown(small.segments, large.segments) : items},
                  job);
    }
  }
}

void add_ledgers(const PhaseLedgers& ledgers, Ledger& job) {
  for (const auto& [phase, ledger] : ledgers) {
    add_transfers(ledger, {}, job);
    for (const PassTally& tally : ledger.tallies) book_scaled(tally, {}, job);
  }
}

}  // namespace rfsim::bench
