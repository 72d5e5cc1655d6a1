#include "sim/map/solver.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/map/kernel/passes.hpp"
#include "sim/map/lit_edges.hpp"
#include "sim/map/round_tracer.hpp"
#include "sim/physics/buildings.hpp"
#include "sim/physics/town.hpp"

namespace rfsim {
namespace {

class MapSolver {
 public:
  MapSolver(const Scene& scene, World& world, const SolveControl& control)
      : scene_(scene),
        world_(world),
        backend_(world.backend()),
        plan_(scene),
        uploads_(backend_),
        surface_(scene, world, uploads_),
        cells_(surface_.view().cells()),
        indoor_(backend_, cells_),
        placer_(scene, world, surface_, uploads_),
        tracer_(scene, world, surface_.view(), indoor_.data(), control) {
    world_.run(MapPass{IndoorPass{surface_.view(), world_.geometry().tolerance(), indoor_.data()}}, {cells_});
  }

  MapReport solve(const std::vector<Site>& sites, MapSink& sink) {
    sink.take_indoor(indoor_);
    SourceGroup group;
    for (const Site& site : sites) group.sources_in_all += site.transmitters.size();
    for (const Site& site : sites) {
      const SiteView placed = placer_.place(site);
      for (const uint32_t transmitter : site.transmitters) {
        join(group, placed, transmitter);
        const size_t done = group.sources_before + group.sources.size();
        if (group.sources.size() < tracer_.group_size() && done < group.sources_in_all) continue;
        sink.take(solve_group(group));
        SourceGroup next;
        next.sources_before = done;
        next.sources_in_all = group.sources_in_all;
        group = std::move(next);
      }
    }
    report_.work = tracer_.work();
    return report_;
  }

  std::vector<uint32_t> first_guide() {
    SourceGroup group;
    join(group, placer_.place(sites_of(scene_).front()), 0);
    group.on_device = {backend_, group.sources};
    const Buffer<DirectGain> direct(backend_, cells_);
    evaluate_direct_paths(group, plan_.rays, direct);
    tracer_.learn_guides(group, direct);
    return group.knots[kSourceRays].to_vector(group.knots[kSourceRays].size());
  }

 private:
  void join(SourceGroup& group, const SiteView& site, uint32_t transmitter) {
    group.transmitters.push_back(transmitter);
    Source& source = group.sources.emplace_back(placer_.mount(site, transmitter));
    if (!needs_rays(scene_, world_.geometry()) || !scene_.solver.diffraction) return;
    group.lit_edges.push_back(find_lit_edges(world_, world_.walls(scene_.solver), surface_.view(), plan_.rays, source));
  }

  MapWindow solve_group(SourceGroup& group) {
    const bool launches_rays = needs_rays(scene_, world_.geometry());
    const size_t items = group.sources.size() * cells_;
    const size_t delay_items = scene_.map_delay_spread ? items : 0;
    group.on_device = {backend_, group.sources};
    group.statistics = {backend_, launches_rays ? items : 0};
    for (const RayKind kind : group.kinds()) {
      group.delays[kind] = {backend_, launches_rays ? delay_items : 0};
      group.delays[kind].fill_bytes(0);
    }
    group.slices = {backend_, group.kinds().size() > 1 ? items : 0};
    group.slices.fill_bytes(0);
    const Buffer<DirectGain> direct(backend_, items);
    MapWindow window{.cells = {.columns = scene_.map->columns, .rows = scene_.map->rows},
                     .transmitters = group.transmitters,
                     .path_gain = {backend_, items},
                     .error_db = {backend_, items},
                     .delay_spread_ns = {backend_, delay_items},
                     .line_of_sight = {backend_, items}};

    if (launches_rays && scene_.solver.target_error_db) {
      trace_until_accurate(group, direct, window);
    } else {
      evaluate_direct_paths(group, plan_.rays, direct);
      if (launches_rays) {
        tracer_.learn_guides(group, direct);
        tracer_.trace(group, plan_.rounds);
      }
      finish(group, direct, window);
    }
    if (scene_.prediction == Prediction::expected) expect(group, window);
    report_.rays += group.sources.size() * (launches_rays ? plan_.rays_before(group.rounds_done) : plan_.rays);
    window.rounds = group.rounds_done;
    return window;
  }

  void evaluate_direct_paths(SourceGroup& group, uint64_t rays, const Buffer<DirectGain>& gains) {
    const PointPlan points(rays, cells_);
    const Phase phase(backend_, "direct paths");
    const Buffer<uint8_t> in_sight(backend_, gains.size());
    world_.run(MapPass{SightPass{surface_.view(), group.on_device.data(), in_sight.data()}}, {gains.size()});
    const DirectPass direct{.surface = surface_.view(),
                            .sources = group.on_device.data(),
                            .sampling = points.direct,
                            .in_shadow = points.direct_in_shadow,
                            .in_sight = in_sight.data(),
                            .gains = gains.data()};
    tracer_.run_interruptibly(MapPass{direct}, gains.size());
    if (world_.geometry().triangles.empty()) return;
    const bool over_roof =
        std::ranges::any_of(group.sources, [](const Source& source) { return source.site.over_roof; });
    const bool streets = over_roof && street_mechanisms(scene_).over_roofs(), gathers = gathers_scattering(scene_);
    group.streets = {backend_, streets || gathers ? gains.size() : 0};
    group.streets.fill_bytes(0);
    if (over_roof) evaluate_roofs(group, points, gains);
    if (streets) evaluate_streets(group, points.street_points, gains);
    if (gathers) gather(group, points.gathering_rays_per_slice, gains);
  }

  void evaluate_roofs(const SourceGroup& group, const PointPlan& points, const Buffer<DirectGain>& gains) {
    const Buffer<uint32_t> list(backend_, gains.size());
    Buffer<uint64_t> list_size(backend_, 1);
    list_size.fill_bytes(0);
    RoofPass pass{.surface = surface_.view(),
                  .sources = group.on_device.data(),
                  .ridges = world_.ridges(scene_),
                  .tolerance = world_.geometry().tolerance(),
                  .sampling = points.smooth_roof,
                  .indoor = indoor_.data(),
                  .gains = gains.data(),
                  .list = list.data(),
                  .list_size = list_size.data()};
    tracer_.run_interruptibly(MapPass{pass}, gains.size());
    pass.sampling = points.rough_roof;
    pass.listed = true;
    tracer_.run_interruptibly(MapPass{pass}, list_size.at(0));
  }

  void evaluate_streets(SourceGroup& group, uint32_t points, const Buffer<DirectGain>& direct) {
    const Phase phase(backend_, "last streets");
    const StreetPass pass{.surface = surface_.view(),
                          .sources = group.on_device.data(),
                          .facades = world_.facades(nullptr),
                          .ridges = world_.ridges(scene_),
                          .lobes = tracer_.walls().lobes,
                          .mechanisms = street_mechanisms(scene_),
                          .points = points,
                          .indoor = indoor_.data(),
                          .direct = direct.data(),
                          .gains = group.streets.data()};
    tracer_.run_interruptibly(MapPass{pass}, direct.size(), 16 * points);
  }

  void gather(SourceGroup& group, uint32_t rays_per_slice, const Buffer<DirectGain>& direct) {
    const Phase phase(backend_, "rays from cells");
    const GatherPass pass{.surface = surface_.view(),
                          .sources = group.on_device.data(),
                          .walls = tracer_.walls(),
                          .facades = world_.facades(nullptr),
                          .ground = world_.ground(scene_),
                          .scatters_twice = street_mechanisms(scene_).scatters_twice,
                          .rays_per_slice = rays_per_slice,
                          .indoor = indoor_.data(),
                          .direct = direct.data(),
                          .gains = group.streets.data()};
    tracer_.run_interruptibly(MapPass{pass}, direct.size(), kSlices * rays_per_slice);
  }

  /// The checks fall at round numbers fixed by the scene, so every run stops at the same one.
  void trace_until_accurate(SourceGroup& group, const Buffer<DirectGain>& direct, const MapWindow& window) {
    constexpr double kRequiredShare = 0.95;
    const Transmitter& transmitter = scene_.transmitters[group.transmitters.front()];
    const double target_db = *scene_.solver.target_error_db;

    Buffer<uint64_t> counts(backend_, 2);
    const AccuracyPass count_cells{.columns = scene_.map->columns,
                                   .path_gain = window.path_gain.data(),
                                   .error_db = window.error_db.data(),
                                   .indoor = group.sources.front().site.indoors ? nullptr : indoor_.data(),
                                   .floor = static_cast<float>(std::pow(10, scene_.solver.target_floor_db / 10)),
                                   .target_db = static_cast<float>(target_db),
                                   .counts = counts.data()};
    double share = 0;
    uint64_t direct_rays = 0;
    while (share < kRequiredShare && group.rounds_done < plan_.rounds) {
      const uint32_t more = std::max(group.rounds_done / 4 / kLeastRounds, 1U) * kLeastRounds;
      const uint32_t end = std::min(group.rounds_done + more, plan_.rounds);
      if (const uint64_t rays = plan_.rays_before(end); rays > direct_rays) {
        // Ahead of the rays, so that the direct paths need not be evaluated again at every check.
        direct_rays = std::min(3 * rays, plan_.rays);
        evaluate_direct_paths(group, direct_rays, direct);
      }
      if (group.rounds_done == 0) tracer_.learn_guides(group, direct);
      tracer_.trace(group, end);
      finish(group, direct, window);
      counts.fill_bytes(0);
      world_.run(MapPass{count_cells}, {scene_.map->rows});
      const std::vector<uint64_t> cells = counts.to_vector(2);
      share = cells[0] == 0 ? 1 : static_cast<double>(cells[1]) / static_cast<double>(cells[0]);
    }
    if (share >= kRequiredShare) return;
    report_.warnings.add(
        "target_error_missed", {},
        fmt::format("transmitter '{}': after all {} rays, {:.1f}% of the cells above {:g} dB are within the target "
                    "error of {:g} "
                    "dB, not 95%; allow more rays",
                    transmitter.name, plan_.rays, 100 * share, scene_.solver.target_floor_db, target_db));
  }

  void finish(const SourceGroup& group, const Buffer<DirectGain>& direct, const MapWindow& window) {
    const Tallies tallies{.sources = group.on_device.data(),
                          .cells = cells_,
                          .cell_area_m2 = surface_.view().sampled_area_m2(),
                          .rounds = group.rounds_done,
                          .direct = direct.data(),
                          .statistics = group.statistics.data(),
                          .slices = group.slices.data(),
                          .delays = {group.delays[kSourceRays].data(), group.delays[kEdgeRays].data()},
                          .streets = group.streets.data()};
    const Buffer<DiffractedCell> smoothed = smooth(tallies, std::max(group.slices.size(), group.streets.size()));
    const FinishPass pass{.tallies = tallies,
                          .smoothed = smoothed.data(),
                          .path_gain = window.path_gain.data(),
                          .error_db = window.error_db.data(),
                          .delay_spread_ns = window.delay_spread_ns.data(),
                          .line_of_sight = window.line_of_sight.data()};
    world_.run(MapPass{pass}, {direct.size()});
  }

  void expect(const SourceGroup& group, MapWindow& window) {
    const Phase phase(backend_, "expected level");
    window.expected_gain = {backend_, window.path_gain.size()};
    window.prediction_error_db = {backend_, window.path_gain.size()};
    const ExpectPass pass{.surface = surface_.view(),
                          .sources = group.on_device.data(),
                          .land = world_.surroundings(scene_),
                          .blend = level_blend(scene_),
                          .path_gain = window.path_gain.data(),
                          .expected_gain = window.expected_gain.data(),
                          .error_db = window.prediction_error_db.data()};
    tracer_.run_interruptibly(MapPass{pass}, window.path_gain.size());
  }

  /// Empty if there is nothing to smooth, or the cells are too large for it.
  Buffer<DiffractedCell> smooth(const Tallies& tallies, size_t items) {
    constexpr double kMostSteps = 64;  // Each is a pass over all cells; this many spread power over five.
    const double cells_squared = square(scene_.solver.smoothing_m / scene_.map->cell_m);
    const auto steps = static_cast<int>(std::min(cells_squared / SmoothPass::kSpreadPerStep, kMostSteps));
    if (steps == 0 || items == 0) return {};
    const Phase phase(backend_, "smooth diffracted power");
    if (joins_.size() == 0) {
      joins_ = {backend_, cells_};
      world_.run(MapPass{JoinCellsPass{surface_.view(), indoor_.data(), joins_.data()}}, {cells_});
    }
    Buffer<DiffractedCell> current(backend_, items), next(backend_, items);
    world_.run(MapPass{DiffractedPass{tallies, current.data()}}, {items});
    for (int step = 0; step < steps; ++step) {
      world_.run(MapPass{SmoothPass{scene_.map->columns, cells_, joins_.data(), current.data(), next.data()}}, {items});
      std::swap(current, next);
    }
    return current;
  }

  const Scene& scene_;
  World& world_;
  Processor& backend_;
  MapReport report_;
  SamplingPlan plan_;
  Uploads uploads_;
  PlacedSurface surface_;
  uint32_t cells_;
  Buffer<uint8_t> indoor_, joins_;
  SitePlacer placer_;
  RoundTracer tracer_;
};

}  // namespace

MapReport solve_map(const Scene& scene, const std::vector<Site>& sites, World& world, const SolveControl& control,
                    MapSink& sink) {
  const Phase phase(world.backend(), "map");
  return MapSolver(scene, world, control).solve(sites, sink);
}

std::vector<uint32_t> learn_first_guide(const Scene& scene, World& world) {
  const SolveControl control;
  return MapSolver(scene, world, control).first_guide();
}

}  // namespace rfsim
