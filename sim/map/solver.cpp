#include "sim/map/solver.hpp"

#include <algorithm>

#include "sim/map/cell_paths.hpp"
#include "sim/map/finisher.hpp"
#include "sim/map/gas.hpp"
#include "sim/map/kernel/passes.hpp"
#include "sim/map/lit_edges.hpp"
#include "sim/map/round_tracer.hpp"
#include "sim/map/stage_tracer.hpp"
#include "sim/physics/buildings.hpp"
#include "sim/physics/town.hpp"

namespace rfsim {
namespace {

class MapSolver {
 public:
  MapSolver(const Scene& scene, const PlacedSurface& surface, World& world, const SolveControl& control)
      : scene_(scene),
        world_(world),
        backend_(world.backend()),
        plan_(scene_),
        uploads_(backend_),
        surface_(surface),
        cells_(surface_.view().cells()),
        indoor_(backend_, cells_),
        placer_(scene_, world, surface_, uploads_),
        launcher_(scene_, plan_, world, surface_.view(), control),
        finisher_(scene_, world, launcher_, indoor_.data()),
        launches_rays_(needs_rays(scene, world.geometry())) {
    world_.run(MapPass{IndoorPass{surface_.view(), world_.geometry().tolerance(), indoor_.data()}}, {cells_});
  }

  Work solve(const std::vector<Site>& sites, MapSink& sink) {
    for (const Site& site : sites) sources_in_all_ += site.transmitters.size();
    SourceGroup group;
    for (const Site& site : sites) {
      const SiteView placed = placer_.place(site);
      for (const uint32_t transmitter : site.transmitters) {
        group.is_shared = site.shared.has_value();
        join(group, placed, transmitter, site.shared);
        const size_t done = sources_done_ + group.sources.size();
        if (group.sources.size() < group_size() && done < sources_in_all_) continue;
        sink.take(solve_group(group));
        sources_done_ = done;
        group = {};
      }
    }
    return launcher_.work();
  }

 private:
  /// Small jobs are merged into launches that fill the device.
  [[nodiscard]] size_t group_size() const {
    if (scene_.solver.target_error_db || plan_.learns_specular) return 1;
    // Each source's lit edges take memory in proportion to its rays.
    constexpr uint64_t kMostRays = 200'000'000;
    const size_t most = kMostRays / std::max<uint64_t>(plan_.rays, scene_.solver.diffraction ? 1'000'000 : 50'000);
    return std::max<size_t>(std::min(launcher_.rounds_at_once() / plan_.rounds, most), 1);
  }

  void join(SourceGroup& group, const SiteView& site, uint32_t transmitter, std::optional<StandIn> shared) {
    group.transmitters.push_back(transmitter);
    Source& source = group.sources.emplace_back(
        placer_.mount(site, shared ? shared->antenna() : scene_.transmitters[transmitter].antenna));
    if (!launches_rays_ || !scene_.solver.diffraction) return;
    // A run that may stop early seldom needs the scouts of its cap.
    const uint64_t rays = scene_.solver.target_error_db ? plan_.rays / 2 : plan_.rays;
    group.lit_edges.push_back(find_lit_edges(world_, launcher_, rays, source));
  }

  [[nodiscard]] bool has_rounds() const { return launches_rays_ && !plan_.learns_specular; }

  [[nodiscard]] bool has_stages(const SourceGroup& group) const {
    const auto has_edges = [](const Source& source) { return source.lit_edge_count > 0; };
    return launches_rays_ &&
           (plan_.learns_specular || has_diffuse_rays(scene_) || std::ranges::any_of(group.sources, has_edges));
  }

  template <class T>
  Buffer<T> zeros(size_t size) {
    Buffer<T> buffer(backend_, size);
    buffer.fill_bytes(0);
    return buffer;
  }

  MapWindow solve_group(SourceGroup& group) {
    const size_t items = group.sources.size() * cells_;
    const size_t delay_items = scene_.map_delay_spread ? items : 0;
    group.on_device = {backend_, group.sources};
    group.direct = {backend_, items};
    if (group.is_shared) group.direct_departures = {backend_, items};
    if (has_rounds()) {
      group.statistics = {backend_, items};
      group.delays = zeros<DelaySums>(delay_items);
    }
    if (has_stages(group)) {
      group.slices = zeros<Slices>(items);
      group.ray_departures = zeros<Departures>(group.is_shared ? items : 0);
      group.layer_weights = zeros<float>(layer_of(scene_.solver, 0) > 0 ? items : 0);
      group.guided_delays = zeros<DelaySums>(delay_items);
    }
    MapWindow window{.cells = {.columns = scene_.map->columns, .rows = scene_.map->rows},
                     .transmitters = group.transmitters,
                     .path_gain = {backend_, items},
                     .error_db = {backend_, items},
                     .delay_spread_ns = {backend_, delay_items},
                     .line_of_sight = {backend_, items}};

    const double share =
        static_cast<double>(sources_done_ + group.sources.size()) / static_cast<double>(sources_in_all_);
    const uint64_t rays = (has_rounds() ? plan_.rays : 0) + (has_stages(group) ? plan_.guided_rays : 0);
    launcher_.expect(group.sources.size() * rays, share);
    if (launches_rays_ && scene_.solver.target_error_db) {
      trace_until_accurate(group, window);
    } else {
      trace_all(group, window);
    }
    if (group.is_shared) finisher_.gather_departures(group, window);
    if (scene_.prediction == Prediction::expected) expect(group, window);
    launcher_.report(share);
    for (size_t i = 0; i < group.sources.size(); ++i)
      window.search_cut_short.push_back(i < group.lit_edges.size() && group.lit_edges[i].is_cut_short);
    return window;
  }

  void trace_all(SourceGroup& group, MapWindow& window) {
    evaluate_cell_paths(scene_, world_, launcher_, indoor_.data(), plan_.rays, group);
    if (has_rounds()) trace_rounds(scene_, world_, launcher_, group, plan_.rounds);
    for (size_t i = 0; i < group.sources.size() && has_stages(group); ++i)
      StageTracer(scene_, world_, launcher_, indoor_.data(), group, i).trace(plan_.guided_rays);
    finisher_.finish(group, plan_.rays, window);
    window.rounds = launches_rays_ && plan_.learns_specular ? kSlices * plan_.stages.size() : group.rounds_done;
  }

  /// A map that nothing has reached yet is not.
  static bool is_accurate(const MapAccuracy& accuracy) {
    return accuracy.cells > 0 && accuracy.share_on_target() >= Finisher::kRequiredShare;
  }

  void trace_until_accurate(SourceGroup& group, MapWindow& window) {
    std::optional<StageTracer> stages;
    if (has_stages(group)) stages.emplace(scene_, world_, launcher_, indoor_.data(), group, 0);
    for (const Checkpoint& next : plan_.checkpoints(stages.has_value())) {
      if (next.cell_rays > 0) evaluate_cell_paths(scene_, world_, launcher_, indoor_.data(), next.cell_rays, group);
      if (has_rounds()) trace_rounds(scene_, world_, launcher_, group, next.rounds);
      if (stages) stages->trace(next.guided_rays);
      finisher_.finish(group, next.rays, window);
      window.rounds = has_rounds() ? next.rounds : kSlices * next.stages;
      if (is_accurate(window.accuracy.front())) return;
    }
  }

  void expect(const SourceGroup& group, MapWindow& window) {
    const Phase phase(backend_, "expected level");
    if (group.is_shared) {
      window.expectations = {backend_, window.path_gain.size()};
    } else {
      window.expected_gain = {backend_, window.path_gain.size()};
      window.prediction_error_db = {backend_, window.path_gain.size()};
    }
    const ExpectPass pass{.surface = surface_.view(),
                          .sources = group.on_device.data(),
                          .land = world_.surroundings(scene_),
                          .blend = level_blend(scene_),
                          .path_gain = window.path_gain.data(),
                          .expected_gain = window.expected_gain.data(),
                          .error_db = window.prediction_error_db.data(),
                          .expectations = window.expectations.data()};
    launcher_.run_interruptibly(MapPass{pass}, window.path_gain.size());
  }

  const Scene& scene_;
  World& world_;
  Processor& backend_;
  SamplingPlan plan_;
  Uploads uploads_;
  const PlacedSurface& surface_;
  uint32_t cells_;
  Buffer<uint8_t> indoor_;
  SitePlacer placer_;
  Launcher launcher_;
  Finisher finisher_;
  bool launches_rays_;
  size_t sources_done_ = 0, sources_in_all_ = 0;
};

}  // namespace

Work solve_map(Scene scene, const PlacedSurface& surface, const std::vector<Site>& sites, World& world,
               const SolveControl& control, MapSink& sink) {
  const Phase phase(world.backend(), "map");
  scene = without_faint_gas(std::move(scene), sites);
  return MapSolver(scene, surface, world, control).solve(sites, sink);
}

}  // namespace rfsim
