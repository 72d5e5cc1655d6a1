#include "sim/map/guided_estimator.hpp"

#include <algorithm>

#include "sim/map/kernel/passes.hpp"
#include "sim/physics/buildings.hpp"

namespace rfsim {
namespace {

/// The share by which the density kernel typically moves a cell's power. Small cells show more of the detail that it
/// blurs.
float blur_of(const MapSurface& surface) {
  constexpr float kInLargeCells = 0.08F, kMoreInSmallOnes = 0.1F;
  return std::sqrt(surface.kernel_radius_m) * (kInLargeCells + kMoreInSmallOnes * std::min(surface.cells_per_m, 1.F));
}

/// Its time over that of a ray from one edge, and its part of the edges' rays at first.
constexpr double kCostOfRelay = 8, kShareOfRelays = 0.25;

// A curve's first halvings make its boxes about as long as they are wide in the scene.

/// All lit edges lie end to end along one axis, which is thus far the longer.
Curve edge_curve() {
  return Curve().halve({kAlongAxis}, 11).then_in_turn({kAlongAxis, kAroundAxis});
}

/// A wall is small as the transmitter sees it, so the direction to it comes long before that of the scattered ray.
Curve scatter_curve() {
  return Curve()
      .halve({kRouletteAxis}, 2)
      .halve({kAroundAxis, kAlongAxis}, 3)
      .halve({kAroundAxis}, 3)
      .halve({kAlongAxis, kAroundAxis}, 2)
      .then_in_turn({kLobeTurnAxis, kAlongAxis, kAroundAxis, kLobeRiseAxis});
}

}  // namespace

float kernel_radius_of(const TracePlan& plan, double smoothing_m, uint64_t rays_done) {
  // A thicker one blurs more than it gains, and the balance moves as the noise falls.
  constexpr double kThickestM = 0.8;
  constexpr double kRaysWhileThickest = 3e7;
  if (plan.sampling != Sampling::learned) return 0;
  const double thinning = std::cbrt(std::max(static_cast<double>(rays_done) / kRaysWhileThickest, 1.0));
  return static_cast<float>(std::min(smoothing_m / 2, kThickestM / thinning));
}

uint32_t importance_block_side(double cells, double rays) {
  constexpr double kRaysPerBlock = 32;
  return static_cast<uint32_t>(std::ceil(std::sqrt(kRaysPerBlock * cells / rays)));
}

GuidedEstimator::GuidedEstimator(const Scene& scene, World& world, Launcher& launcher, const uint8_t* indoor,
                                 SourceGroup& group, size_t source)
    : scene_(scene),
      world_(world),
      launcher_(launcher),
      indoor_(indoor),
      group_(group),
      source_(source),
      first_item_(source * launcher.batch().surface.cells()),
      schedule_(launcher.plan().schedule),
      is_guided_(launcher.plan().sampling != Sampling::uniform && schedule_.stages.size() > 1),
      batch_(launcher.batch()) {
  const uint32_t largest = std::ranges::max(schedule_.stages);
  const auto add = [&](Kind kind, const Curve& curve, double weight) {
    families_.push_back({kind, Learner(world, curve, largest), weight});
  };
  if (schedule_.guides_specular && (scene.solver.reflection || scene.solver.transmission))
    add(Kind::specular, sphere_curve(), 1);
  const double of_relays = group.sources[source].relayed_count > 0 ? kShareOfRelays : 0;
  if (group.sources[source].lit_edge_count > 0) add(Kind::diffracted, edge_curve(), 1 - of_relays);
  if (of_relays > 0) add(Kind::relayed, edge_curve(), of_relays);
  if (has_diffuse_rays(scene)) add(Kind::scattered, scatter_curve(), 1);
  if (group.is_shared) {
    picks_ = {world.backend(), size_t{batch_.surface.cells()} * DepartureSlots::kPerCell};
    slot_bins_ = {world.backend(), picks_.size() * ExactSums::kBins};
    picks_.fill_bytes(0);
    slot_bins_.fill_bytes(0);
    batch_.departures = {picks_.data(), slot_bins_.data()};
  }
  if (!is_guided_ || families_.empty()) return;

  Processor& backend = world.backend();
  const uint32_t cells = batch_.surface.cells();
  importances_ = {backend, largest};
  importance_map_ = {backend, cells};
  batch_.importance_map = importance_map_.data();
  batch_.surface.kernel_radius_m = kernel_radius_of(launcher.plan(), scene.solver.smoothing_m, 0);
  if (batch_.surface.kernel_radius_m == 0) return;
  roomy_ = {backend, cells};
  uses_kernel_ = {backend, cells};
  batch_.surface.uses_kernel = uses_kernel_.data();
  world.run(MapPass{RoomPass{batch_.surface, roomy_.data()}}, {cells});
}

void GuidedEstimator::trace(uint32_t end) {
  const Phase phase(world_.backend(), "guided rays");
  for (; stage_ < end; rays_done_ += schedule_.stages[stage_++]) {
    const double weight = stage_weight();
    if (!families_.empty()) {
      const bool learns = is_guided_ && stage_ + 1 < schedule_.stages.size();
      if (uses_kernel_.size() > 0)
        batch_.surface.kernel_radius_m = kernel_radius_of(launcher_.plan(), scene_.solver.smoothing_m, rays_done_);
      if (is_guided_) map_importance(schedule_.stages[stage_]);
      deal_out_rays(schedule_.stages[stage_], learns);
      trace_stage(weight);
      if (learns) learn();
    }
    weights_ += weight;
  }
  group_.stage_weights = weights_;
}

double GuidedEstimator::probe_beyond_depth() {
  constexpr uint32_t kMoreDepth = 3, kRaysPerProbe = 64;
  if (importances_.size() == 0 || batch_.walls.max_depth + kMoreDepth > kMaxDepth) return 0;
  Processor& backend = world_.backend();
  const Phase phase(backend, "guided rays");
  const uint32_t rays = kSlices * std::clamp<uint64_t>(rays_done_ / kRaysPerProbe / kSlices, families_.size(),
                                                       importances_.size() / kSlices);
  Buffer<uint64_t> whole_map(backend, 1);
  whole_map.fill_bytes(0);
  map_importance(rays, whole_map.data());
  deal_out_rays(rays, true);
  batch_.probed_depth = batch_.walls.max_depth;
  batch_.walls.max_depth += kMoreDepth;
  for (uint32_t first = 0; first < kSlices; first += schedule_.bundle()) launch_bundle(first);
  launcher_.share(importances_, rays);
  backend.accumulate(importances_.data(), rays);
  return static_cast<double>(importances_.at(rays - 1)) / (static_cast<double>(whole_map.at(0)) + kUnitImportance);
}

/// Early stages have poor guides, and count for little. The weights never depend on what a stage found, which would
/// be a bias.
double GuidedEstimator::stage_weight() const {
  constexpr double kStagesToLearn = 12;
  const double rays = schedule_.stages[stage_], first = schedule_.stages.front();
  if (!is_guided_) return rays / first;
  const double learned = std::min(static_cast<double>(rays_done_) + rays,
                                  std::max(kStagesToLearn * rays, static_cast<double>(schedule_.guided_rays()) / 4));
  return rays / first * std::pow(learned / (kStagesToLearn * first), 2);
}

void GuidedEstimator::map_importance(uint32_t rays, uint64_t* whole_map) {
  constexpr double kBelowFloorDb = 5;
  // An outdoor mast is planned for the streets, and indoor cells would draw most rays: they are the noisiest.
  constexpr float kIndoorImportance = 0.3F;
  Tallies tallies = group_.tallies(batch_.surface);
  tallies.stage_weights = weights_;
  const ImportancePass pass{
      .tallies = tallies,
      .first_item = first_item_,
      .surface = batch_.surface,
      .side = importance_block_side(batch_.surface.cells(), rays),
      .indoor = indoor_,
      .floor = static_cast<float>(std::pow(10, (scene_.solver.target_floor_db - kBelowFloorDb) / 10)),
      .rays = static_cast<float>(rays),
      .indoor_importance = group_.sources[source_].site.indoors ? 1 : kIndoorImportance,
      .roomy = roomy_.data(),
      .importance_map = importance_map_.data(),
      .uses_kernel = uses_kernel_.data(),
      .whole_map = whole_map};
  world_.run(MapPass{pass}, {.count = pass.blocks(), .steps_per_item = pass.side * pass.side});
}

/// Each kind gets rays by the importance of its last ones, and a few to find what it has missed so far.
void GuidedEstimator::deal_out_rays(uint32_t stage_rays, bool learns) {
  constexpr double kEvenShare = 0.08;
  double total = 0, weights = 0;
  for (const Family& family : families_) {
    total += family.importance;
    weights += family.even_weight;
  }
  const SiteView& site = group_.sources[source_].site;
  const uint32_t rays_per_round = stage_rays / kSlices;
  const auto kinds = static_cast<uint32_t>(families_.size());
  if (learns) world_.backend().fill(importances_.data(), 0, stage_rays * sizeof(uint64_t));
  uint32_t dealt = 0;
  for (Family& family : families_) {
    const double share = kEvenShare * family.even_weight / weights + (1 - kEvenShare) * family.importance / total;
    const uint32_t rays = &family == &families_.back() ? rays_per_round - dealt
                                                       : 1 + static_cast<uint32_t>(share * (rays_per_round - kinds));
    family.rays_per_round = rays;
    family.first_importance = size_t{dealt} * kSlices;
    dealt += rays;
    const uint32_t key = subkey(~site.key ^ kGoldenStep, static_cast<uint32_t>(family.kind));
    std::vector<Round> rounds;
    for (uint32_t slice = 0; slice < kSlices; ++slice) {
      rounds.push_back({.lattice = {rays, 1, subkey(key, stage_ * kSlices + slice)},
                        .source = group_.on_device.data() + source_,
                        .slabs = site.slabs,
                        .sums = launcher_.sums(slice % schedule_.bundle()),
                        .guide = family.learner.guide(),
                        .weight = static_cast<float>(rays_per_round) / static_cast<float>(rays),
                        .importances = learns ? importances_.data() + family.first_importance + slice : nullptr,
                        .taken = group_.taken_sums(source_)});
    }
    family.rounds = {world_.backend(), rounds};
  }
}

MapPass GuidedEstimator::ray_pass(Kind kind) const {
  if (kind == Kind::specular) return {GuidedSourcePass{batch_}};
  if (kind == Kind::scattered) return {ScatteredRayPass{batch_, street_mechanisms(scene_).scatters_twice}};
  const EdgeScene edges{world_.edges(), world_.exact().surface_of};
  if (kind == Kind::relayed) return {RelayedRayPass{{batch_, edges, indoor_}}};
  return launcher_.plan().has_general_edge_rays ? MapPass{EdgeRayPass<true>{{batch_, edges, indoor_}}}
                                                : MapPass{EdgeRayPass<false>{{batch_, edges, indoor_}}};
}

void GuidedEstimator::launch_bundle(uint32_t first_slice) {
  constexpr uint32_t kCostOfGuidedRay = 4;
  for (const Family& family : families_) {
    batch_.set_rounds(family.rounds.data() + first_slice, schedule_.bundle(), family.rays_per_round);
    batch_.wave = family.kind == Kind::scattered ? Wave::diffuse : Wave::coherent;
    launcher_.trace(ray_pass(family.kind), batch_.items(), kCostOfGuidedRay);
  }
}

void GuidedEstimator::trace_stage(double weight) {
  const double weight_per_ray = weight * kSlices / schedule_.stages[stage_];
  batch_.departures.key = scramble(stage_ + 1);
  for (uint32_t first = 0; first < kSlices; first += schedule_.bundle()) {
    launch_bundle(first);
    launcher_.share_sums(schedule_.bundle());
    launcher_.share(group_.taken_bins, group_.taken_bins.size());
    const FoldStagePass fold{
        .sums = launcher_.sums(0),
        .first_slice = first,
        .weight_per_ray = weight_per_ray,
        .slices = group_.slices.data() + first_item_,
        .delays = scene_.map_delay_spread ? group_.guided_delays.data() + first_item_ : nullptr,
        .uses_kernel = uses_kernel_.data(),
        .kernel_weights = uses_kernel_.size() > 0 ? group_.kernel_weights.data() + first_item_ : nullptr,
        .blur_weight = static_cast<float>(weight) * blur_of(batch_.surface),
        .taken_sums = group_.taken_sums(source_),
        .taken = group_.taken.size() > 0 ? group_.taken.data() + first_item_ : nullptr};
    world_.run(MapPass{fold}, {uint64_t{batch_.surface.cells()} * schedule_.bundle()});
  }
  if (!group_.is_shared) return;
  world_.run(MapPass{FoldDeparturesPass{batch_.departures, weight_per_ray, group_.ray_departures.data()}},
             {batch_.surface.cells()});
}

void GuidedEstimator::learn() {
  const Phase phase(world_.backend(), "learn");
  launcher_.share(importances_, schedule_.stages[stage_]);
  const uint32_t key = subkey(scramble(group_.sources[source_].site.key), stage_);
  for (Family& family : families_) {
    const uint32_t rays = family.rays_per_round * kSlices;
    uint64_t* importances = importances_.data() + family.first_importance;
    world_.backend().accumulate(importances, rays);
    family.importance = 1 + static_cast<double>(importances_.at(family.first_importance + rays - 1));
    // For the least noise in a given time, a kind's rays go as one over the root of their cost.
    if (family.kind == Kind::relayed) family.importance /= std::sqrt(kCostOfRelay);
    family.learner.learn(family.rounds.data(), importances, rays, subkey(key, static_cast<uint32_t>(family.kind)));
  }
}

}  // namespace rfsim
