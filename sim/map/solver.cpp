#include "sim/map/solver.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/stopwatch.hpp"
#include "sim/map/kernel/passes.hpp"
#include "sim/map/round_tracer.hpp"
#include "sim/map/sources.hpp"

namespace rfsim {
namespace {

/// A group's finished layers on the back end, [source, cell].
struct GroupLayers {
  Buffer<DirectGain> direct;
  Buffer<float> path_gain, error_db, delay_spread_ns;
  Buffer<uint8_t> line_of_sight;
};

class MapSolver {
 public:
  MapSolver(const Scene& scene, World& world, const SolveControl& control, Results& results)
      : scene_(scene),
        world_(world),
        backend_(world.backend()),
        results_(results),
        plan_(scene),
        uploads_(backend_),
        surface_(scene, world, uploads_),
        cells_(surface_.view().cells()),
        indoor_(backend_, cells_),
        sources_(scene, world, surface_, uploads_),
        tracer_(scene, world, surface_.view(), indoor_.data(), control) {
    world_.run(MapPass{IndoorPass{surface_.view(), world_.geometry().tolerance(), indoor_.data()}}, {cells_});
  }

  Work solve() {
    MapResults& map = results_.map.emplace();
    map.grid = *scene_.map;
    map.transmitters = scene_.transmitters.size();

    const size_t size = tracer_.group_size();
    for (size_t first = 0; first < map.transmitters; first += size) {
      solve_group(first, std::min(size, map.transmitters - first), map);
    }
    download(indoor_, 1, map.indoor);
    return tracer_.work();
  }

  std::vector<uint32_t> first_guide() {
    std::vector<LitEdges> lit_edges;
    SourceGroup group = make_group(0, 1, lit_edges);
    const Buffer<DirectGain> direct(backend_, cells_);
    evaluate_direct_paths(group, plan_.rays, direct);
    tracer_.learn_guides(group, direct);
    return group.knots[kSourceRays].to_vector(group.knots[kSourceRays].size());
  }

 private:
  SourceGroup make_group(size_t first, size_t count, std::vector<LitEdges>& lit_edges) {
    SourceGroup group;
    group.first_transmitter = first;
    for (size_t i = 0; i < count; ++i) {
      Source& source = group.sources.emplace_back(sources_.make(first + i));
      if (!needs_rays(scene_, world_.geometry()) || !scene_.solver.diffraction) continue;
      lit_edges.push_back(find_lit_edges(world_, world_.walls(scene_.solver), surface_.view(), plan_.rays, source));
    }
    group.on_device = {backend_, group.sources};
    return group;
  }

  void solve_group(size_t first, size_t count, MapResults& map) {
    const bool launches_rays = needs_rays(scene_, world_.geometry());
    const size_t items = count * cells_;
    const size_t delay_items = scene_.map_delay_spread ? items : 0;
    std::vector<LitEdges> lit_edges;
    SourceGroup group = make_group(first, count, lit_edges);
    group.statistics = {backend_, launches_rays ? items : 0};
    for (const RayKind kind : group.kinds()) {
      group.delays[kind] = {backend_, launches_rays ? delay_items : 0};
      group.delays[kind].fill_bytes(0);
    }
    group.slices = {backend_, group.kinds().size() > 1 ? items : 0};
    group.slices.fill_bytes(0);
    const GroupLayers layers{
        {backend_, items}, {backend_, items}, {backend_, items}, {backend_, delay_items}, {backend_, items}};

    if (launches_rays && scene_.solver.target_error_db) {
      trace_until_accurate(group, layers);
    } else {
      evaluate_direct_paths(group, plan_.rays, layers.direct);
      if (launches_rays) {
        tracer_.learn_guides(group, layers.direct);
        tracer_.trace(group, plan_.rounds);
      }
      finish(group, layers);
    }

    results_.rays += count * (launches_rays ? plan_.rays_before(group.rounds_done) : plan_.rays);
    map.rounds.insert(map.rounds.end(), count, group.rounds_done);
    download(layers.path_gain, map.transmitters, map.path_gain);
    download(layers.error_db, map.transmitters, map.error_db);
    download(layers.delay_spread_ns, map.transmitters, map.delay_spread_ns);
    download(layers.line_of_sight, map.transmitters, map.line_of_sight);
  }

  void evaluate_direct_paths(const SourceGroup& group, uint64_t rays, const Buffer<DirectGain>& gains) {
    const PointPlan points(rays, cells_);
    const Phase phase(backend_, "direct paths");
    const Buffer<uint8_t> in_sight(backend_, gains.size());
    world_.run(MapPass{SightPass{surface_.view(), group.on_device.data(), in_sight.data()}}, {gains.size()});
    tracer_.run_interruptibly(MapPass{DirectPass{surface_.view(), group.on_device.data(), points.direct,
                                                 points.direct_in_shadow, in_sight.data(), gains.data()}},
                              gains.size());
    const auto over_roof = [](const Source& source) { return source.over_roof; };
    if (world_.geometry().triangles.empty() || std::none_of(group.sources.begin(), group.sources.end(), over_roof))
      return;

    const Buffer<uint32_t> list(backend_, gains.size());
    Buffer<uint64_t> list_size(backend_, 1);
    list_size.fill_bytes(0);
    RoofPass pass{surface_.view(),    group.on_device.data(), world_.ridges(), world_.geometry().tolerance(),
                  points.smooth_roof, indoor_.data(),         gains.data(),    list.data(),
                  list_size.data()};
    tracer_.run_interruptibly(MapPass{pass}, gains.size());
    pass.sampling = points.rough_roof;
    pass.listed = true;
    tracer_.run_interruptibly(MapPass{pass}, list_size.at(0));
  }

  /// The checks fall at round numbers fixed by the scene, so every run stops at the same one.
  void trace_until_accurate(SourceGroup& group, const GroupLayers& layers) {
    constexpr double kRequiredShare = 0.95;
    const Transmitter& transmitter = scene_.transmitters[group.first_transmitter];
    const double target_db = *scene_.solver.target_error_db;

    Buffer<uint64_t> counts(backend_, 2);
    const AccuracyPass count_cells{scene_.map->columns,
                                   layers.path_gain.data(),
                                   layers.error_db.data(),
                                   group.sources.front().indoors ? nullptr : indoor_.data(),
                                   static_cast<float>(std::pow(10, scene_.solver.target_floor_db / 10)),
                                   static_cast<float>(target_db),
                                   counts.data()};
    double share = 0;
    uint64_t direct_rays = 0;
    while (share < kRequiredShare && group.rounds_done < plan_.rounds) {
      const uint32_t more = std::max(group.rounds_done / 4 / kLeastRounds, 1U) * kLeastRounds;
      const uint32_t end = std::min(group.rounds_done + more, plan_.rounds);
      if (const uint64_t rays = plan_.rays_before(end); rays > direct_rays) {
        // Ahead of the rays, so that the direct paths need not be evaluated again at every check.
        direct_rays = std::min(3 * rays, plan_.rays);
        evaluate_direct_paths(group, direct_rays, layers.direct);
      }
      if (group.rounds_done == 0) tracer_.learn_guides(group, layers.direct);
      tracer_.trace(group, end);
      finish(group, layers);
      counts.fill_bytes(0);
      world_.run(MapPass{count_cells}, {scene_.map->rows});
      const std::vector<uint64_t> cells = counts.to_vector(2);
      share = cells[0] == 0 ? 1 : static_cast<double>(cells[1]) / static_cast<double>(cells[0]);
    }
    if (share >= kRequiredShare) return;
    results_.warnings.add(
        "target_error_missed", {},
        fmt::format("transmitter '{}': after all {} rays, {:.1f}% of the cells above {:g} dB are within the target "
                    "error of {:g} "
                    "dB, not 95%; allow more rays",
                    transmitter.name, plan_.rays, 100 * share, scene_.solver.target_floor_db, target_db));
  }

  void finish(const SourceGroup& group, const GroupLayers& layers) {
    const Tallies tallies{group.on_device.data(),
                          cells_,
                          surface_.view().sampled_area_m2(),
                          group.rounds_done,
                          layers.direct.data(),
                          group.statistics.data(),
                          group.slices.data(),
                          {group.delays[kSourceRays].data(), group.delays[kEdgeRays].data()}};
    const Buffer<DiffractedCell> smoothed = smooth(tallies, group.slices.size());
    world_.run(MapPass{FinishPass{tallies, smoothed.data(), layers.path_gain.data(), layers.error_db.data(),
                                  layers.delay_spread_ns.data(), layers.line_of_sight.data()}},
               {layers.direct.size()});
  }

  /// Empty if there is nothing to smooth, or the cells are too large for it.
  Buffer<DiffractedCell> smooth(const Tallies& tallies, size_t items) {
    constexpr double kMostSteps = 64;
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

  /// Appends to an array that will hold `maps` maps in the end.
  template <class T>
  void download(const Buffer<T>& layer, size_t maps, std::vector<T>& host) {
    if (layer.size() == 0) return;
    backend_.wait();
    const Phase phase(backend_, "download");
    const Stopwatch clock;
    host.reserve(maps * cells_);
    host.resize(host.size() + layer.size());
    layer.read(host.data() + host.size() - layer.size(), layer.size());
    results_.timing_ms.download += clock.elapsed_ms();
  }

  const Scene& scene_;
  World& world_;
  Processor& backend_;
  Results& results_;
  SamplingPlan plan_;
  Uploads uploads_;
  PlacedSurface surface_;
  uint32_t cells_;
  Buffer<uint8_t> indoor_, joins_;
  SourceMaker sources_;
  RoundTracer tracer_;
};

}  // namespace

Work solve_map(const Scene& scene, World& world, const SolveControl& control, Results& results) {
  const Phase phase(world.backend(), "map");
  return MapSolver(scene, world, control, results).solve();
}

std::vector<uint32_t> learn_first_guide(const Scene& scene, World& world) {
  const SolveControl control;
  Results unused;
  return MapSolver(scene, world, control, unused).first_guide();
}

}  // namespace rfsim
