#include "sim/map/tracer.hpp"

#include <algorithm>
#include <utility>

#include "sim/map/cell_paths.hpp"
#include "sim/map/even_estimator.hpp"
#include "sim/map/kernel/passes.hpp"
#include "sim/map/lit_edges.hpp"
#include "sim/physics/buildings.hpp"
#include "sim/physics/town.hpp"

namespace rfsim {
namespace {

template <class T>
Buffer<T> zeros(Processor& backend, size_t size) {
  Buffer<T> buffer(backend, size);
  buffer.fill_bytes(0);
  return buffer;
}

/// A map that nothing has reached yet is not.
bool is_accurate(const MapAccuracy& accuracy) {
  return accuracy.cells > 0 && accuracy.share_on_target() >= Finisher::kRequiredShare;
}

}  // namespace

SiteTracer::SiteTracer(const Scene& scene, const MapPlan& map, std::span<const SitePlan> sites,
                       const PlacedSurface& surface, World& world, SolveControl control)
    : scene_(scene),
      world_(world),
      backend_(world.backend()),
      control_(std::move(control)),
      plan_(plan_trace(scene, map, sites, world.host_bodies(scene).count > 0)),
      cells_(sites.front().window),
      sites_(sites),
      uploads_(backend_),
      surface_(surface.part(cells_)),
      indoor_(backend_, cells_.cells()),
      placer_(scene, plan_, world, surface_, uploads_),
      launcher_(scene, plan_, world, surface_.view(), control_),
      finisher_(scene, world, launcher_, indoor_.data()),
      launches_rays_(launches_rays(scene) && !world.geometry().triangles.empty()) {
  const Phase phase(backend_, "map");
  world_.run(MapPass{IndoorPass{surface_.view(), world_.geometry().tolerance(), indoor_.data()}}, {indoor_.size()});
}

/// Small jobs are merged into launches that fill the device.
size_t SiteTracer::group_size() const {
  if (schedule_.has_target || schedule_.guides_specular) return 1;
  // Each source's lit edges take memory in proportion to its rays.
  constexpr uint64_t kMostRays = 200'000'000;
  const size_t most = kMostRays / std::max<uint64_t>(schedule_.rays, scene_.solver.diffraction ? 1'000'000 : 50'000);
  return std::max<size_t>(std::min(launcher_.rounds_at_once() / schedule_.rounds, most), 1);
}

void SiteTracer::join(const Site& site) {
  const uint32_t transmitter = site.transmitters.front();
  if (std::exchange(placed_key_, site.key) != site.key) placed_ = placer_.place(site);
  group_.is_shared = site.shared.has_value();
  group_.transmitters.push_back(transmitter);
  Source& source = group_.sources.emplace_back(
      placer_.mount(placed_, site.shared ? site.shared->antenna() : scene_.transmitters[transmitter].antenna));
  if (!launches_rays_ || !scene_.solver.diffraction) return;
  // A run that may stop early seldom needs the scouts of its cap.
  const uint64_t rays = schedule_.has_target ? schedule_.rays / 2 : schedule_.rays;
  group_.lit_edges.push_back(find_lit_edges(world_, launcher_, rays, source));
}

void SiteTracer::begin_group() {
  const size_t count = std::min(group_size(), sites_.size() - sources_done_);
  for (size_t i = 0; i < count; ++i) join(sites_[sources_done_ + i].site);
  const auto has_edges = [](const Source& source) { return source.lit_edge_count > 0; };
  has_stages_ = launches_rays_ && (schedule_.guides_specular || has_diffuse_rays(scene_) ||
                                   std::ranges::any_of(group_.sources, has_edges));
  steps_ = launches_rays_ && count == 1 ? schedule_.steps(has_stages_) : std::vector{schedule_.whole()};

  const size_t items = count * cells_.cells(), delay_items = scene_.map_delay_spread ? items : 0;
  group_.on_device = {backend_, group_.sources};
  group_.direct = {backend_, items};
  if (group_.is_shared) group_.direct_departures = {backend_, items};
  if (has_rounds()) {
    group_.statistics = {backend_, items};
    group_.delays = zeros<DelaySums>(backend_, delay_items);
  }
  if (has_stages_) {
    group_.slices = zeros<Slices>(backend_, items);
    group_.ray_departures = zeros<Departures>(backend_, group_.is_shared ? items : 0);
    group_.kernel_weights =
        zeros<float>(backend_, kernel_radius_of(plan_, scene_.solver.smoothing_m, 0) > 0 ? items : 0);
    group_.guided_delays = zeros<DelaySums>(backend_, delay_items);
  }
  const bool has_clutter = launcher_.batch().has_clutter;
  if (has_clutter) {
    group_.taken_bins = zeros<uint64_t>(backend_, items * ExactSums::kBins);
    group_.taken = zeros<TakenSums>(backend_, items);
  }
  window_.cells = cells_;
  window_.transmitters = group_.transmitters;
  window_.add_layers(backend_, {.delay_spread = scene_.map_delay_spread, .clutter = has_clutter});
  for (size_t i = 0; i < count; ++i)
    window_.search_cut_short.push_back(i < group_.lit_edges.size() && group_.lit_edges[i].is_cut_short);

  const uint64_t rays = (has_rounds() ? schedule_.rays : 0) + (has_stages_ ? schedule_.guided_rays() : 0);
  launcher_.expect(count * rays, static_cast<double>(sources_done_ + count) / static_cast<double>(sites_.size()));
}

void SiteTracer::take_step(const Step& step) {
  window_is_current_ = false;
  if (step.cell_rays > 0) evaluate_cell_paths(scene_, world_, launcher_, indoor_.data(), step.cell_rays, group_);
  if (has_rounds()) trace_even_rounds(world_, launcher_, group_, step.rounds);
  for (size_t source = 0; source < group_.sources.size() && has_stages_; ++source) {
    if (!guided_) guided_.emplace(scene_, world_, launcher_, indoor_.data(), group_, source);
    guided_->trace(step.stages);
    if (&step == &steps_.back()) end_guided_rays();
  }
}

void SiteTracer::end_guided_rays() {
  if (guided_) group_.shares_beyond_depth.push_back(guided_->probe_beyond_depth());
  guided_.reset();  // Its guides take much memory.
}

void SiteTracer::finish_layers() {
  if (std::exchange(window_is_current_, true)) return;
  const Step& step = steps_[steps_taken_ - 1];
  finisher_.finish(group_, step.rays, window_);
  window_.rounds = launches_rays_ && schedule_.guides_specular ? kSlices * step.stages : group_.rounds_done;
}

MapWindow SiteTracer::whole_window() {
  finish_layers();
  MapWindow window = window_;
  if (group_.is_shared) finisher_.gather_departures(group_, window);
  if (scene_.prediction == Prediction::expected) expect(window);
  return window;
}

std::optional<MapWindow> SiteTracer::advance() {
  const Phase phase(backend_, "map");
  if (steps_taken_ == 0) begin_group();
  const Step& step = steps_[steps_taken_++];
  take_step(step);
  if (!step.is_checked) return std::nullopt;
  finish_layers();
  if (steps_taken_ < steps_.size() && !is_accurate(window_.accuracy.front())) return std::nullopt;
  end_guided_rays();
  MapWindow window = whole_window();
  for (size_t i = 0; i < group_.shares_beyond_depth.size(); ++i)
    window.accuracy[i].share_beyond_depth = group_.shares_beyond_depth[i];
  sources_done_ += group_.sources.size();
  launcher_.report(static_cast<double>(sources_done_) / static_cast<double>(sites_.size()));
  group_ = {};
  window_ = {};
  steps_taken_ = 0;
  return window;
}

std::optional<MapWindow> SiteTracer::so_far() {
  return steps_taken_ == 0 ? std::nullopt : std::optional(whole_window());
}

std::vector<MapAccuracy> SiteTracer::accuracy() {
  if (steps_taken_ > 0) finish_layers();
  return window_.accuracy;
}

void SiteTracer::expect(MapWindow& window) {
  const Phase phase(backend_, "expected level");
  if (group_.is_shared) {
    window.expectations = {backend_, window.path_gain.size()};
  } else {
    window.add_layers(backend_, {.expected = true});
  }
  const ExpectPass pass{.surface = surface_.view(),
                        .sources = group_.on_device.data(),
                        .land = world_.surroundings(scene_),
                        .blend = level_blend(scene_),
                        .path_gain = window.path_gain.data(),
                        .expected_gain = window.expected_gain.data(),
                        .error_db = window.prediction_error_db.data(),
                        .expectations = window.expectations.data()};
  launcher_.run_interruptibly(MapPass{pass}, window.path_gain.size());
}

}  // namespace rfsim
