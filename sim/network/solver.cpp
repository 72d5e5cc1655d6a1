#include "sim/network/solver.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/memory.hpp"
#include "geometry/parallel.hpp"
#include "sim/analysis/building_heights.hpp"
#include "sim/backend/progress.hpp"
#include "sim/map/dense_sink.hpp"
#include "sim/map/kernel/passes.hpp"
#include "sim/map/solver.hpp"
#include "sim/network/fold.hpp"
#include "sim/network/notes.hpp"
#include "sim/network/reach.hpp"
#include "sim/network/strips.hpp"

namespace rfsim {
namespace {

std::vector<uint32_t> buildings_of_cells(const PlacedSurface& surface, World& world) {
  const Buffer<uint32_t> triangles(world.backend(), surface.view().cells());
  world.run(MapPass{CoverPass{surface.view(), world.geometry().tolerance(), triangles.data()}}, {triangles.size()});
  std::vector<uint32_t> found = triangles.to_vector(triangles.size());
  parallel_each(found.size(), [&](size_t cell) {
    if (found[cell] != kNone) found[cell] = world.geometry().object_of[found[cell]];
  });
  return found;
}

/// The map at one height.
class LevelSolver final : public MapSink {
 public:
  LevelSolver(const Scene& scene, size_t height, std::vector<SitePlan> plans, World& world, const SolveControl& control,
              TraceCache& cache, TraceNotes& notes)
      : scene_(scene),
        height_(height),
        plans_(std::move(plans)),
        world_(world),
        backend_(world.backend()),
        control_(control),
        cache_(cache),
        notes_(notes),
        uploads_(backend_),
        surface_(scene, world, uploads_),
        layers_(scene, backend_, keeps_layers(scene)),
        is_cut_off_(traced_share(plans_, *scene.map) < 1),
        any_shared_(std::ranges::any_of(plans_, [](const SitePlan& plan) { return plan.site.shared.has_value(); })) {
    if (scene.transmitters.size() > 1 || !keeps_layers(scene) || is_cut_off_)
      fold_.emplace(scene, *scene.map, backend_, &world, is_cut_off_);
  }

  MapResults solve(Results& results, Work& work) {
    // Sites without a guide may be small enough to share their launches.
    if (scene_.solver.sampling != Sampling::learned && keeps_layers(scene_) && !any_shared_ && !is_cut_off_) {
      work_ = solve_map(scene_, surface_, sites_of(scene_), world_, control_, *this);
      counts_.traced = static_cast<uint32_t>(plans_.size());
    } else if (control_.team != nullptr && control_.team->size() > 1 &&
               (any_shared_ || plans_.size() >= control_.team->size())) {
      solve_as_team();
    } else {
      solve_in_turn();
    }
    if (control_.progress) control_.progress(1);
    work += work_;
    // First, as the room for the layers may still be in the making.
    std::optional<NetworkMaps> network;
    if (fold_) results.timing_ms.download += fold_->finish(network.emplace(), scene_.map->cells());
    MapResults map = layers_.finish();
    map.network = std::move(network);
    for (size_t i = 0; i < plans_.size(); ++i) {
      if (!was_known_[i]) results.rays += map.accuracy[plans_[i].site.transmitters.front()].rays;
    }
    map.sites = counts_;
    map.indoor = indoor_cells(surface_, world_);
    if (scene_.map_options.by_building) map.building = buildings_of_cells(surface_, world_);
    results.timing_ms.download += layers_.download_ms();
    if (is_cut_off_) map.left_out = judge_left_out(scene_, plans_, map, fold_->rim_mw());
    return map;
  }

  void take(const MapWindow& window) override { take(window, {}); }

 private:
  void take(const MapWindow& window, const Rim& rim) {
    notes_.take(window);
    if (fold_) fold_->add(window, rim);
    layers_.take(window);
  }

  [[nodiscard]] size_t number_of(size_t site) const { return height_ * plans_.size() + site; }
  /// One trace alone is not worth storing, and workers that split its rays cannot skip it.
  [[nodiscard]] SiteStore* store() const { return plans_.size() > 1 ? control_.store : nullptr; }

  MapWindow layers_of(size_t site, const SolveControl& control) {
    const SitePlan& plan = plans_[site];
    const MapWindow* known = control_.team == nullptr ? cache_.find(height_, plan) : nullptr;
    const MapWindow trace = known != nullptr ? *known : trace_site(scene_, surface_, plan, world_, control, work_);
    was_known_[site] = known != nullptr;
    cache_.keep(height_, plan, trace);
    return apply_antennas(scene_, plan.site, trace, world_);
  }

  void solve_in_turn() {
    SiteStore* const kept = control_.team == nullptr || control_.team->size() == 1 ? store() : nullptr;
    for (size_t site = 0; site < plans_.size(); ++site) {
      if (kept != nullptr && kept->has(number_of(site))) {
        take(unpack_window(kept->load(number_of(site)), plans_[site].site, backend_), plans_[site].rim);
        was_known_[site] = true;
        ++counts_.resumed;
        continue;
      }
      const MapWindow window = layers_of(site, part_of(control_, site, plans_.size()));
      ++(was_known_[site] ? counts_.reused : counts_.traced);
      take(window, plans_[site].rim);
      if (kept != nullptr) kept->save(number_of(site), pack_window(window));
    }
  }

  /// Each worker traces one site of a round. Then all fold them in the plan's order, as one worker would.
  void solve_as_team() {
    Team& team = *control_.team;
    SiteStore* const kept = team.rank() == 0 ? store() : nullptr;
    std::vector<uint64_t> is_stored(plans_.size());
    for (size_t site = 0; site < plans_.size() && kept != nullptr; ++site)
      is_stored[site] = kept->has(number_of(site)) ? 1 : 0;
    team.sum(is_stored.data(), is_stored.size());
    work_ += backend_.take_work();
    const Work before = std::exchange(work_, {});
    for (size_t first = 0, end = 0; first < plans_.size(); first = end) {
      std::vector<uint64_t> own;
      size_t own_site = plans_.size();
      for (uint32_t dealt = 0; end < plans_.size() && dealt < team.size(); ++end) {
        if (is_stored[end] == 0 && dealt++ == team.rank()) own_site = end;
      }
      if (own_site < end)
        own = pack_window(layers_of(own_site, {.progress = part_of(control_, own_site, plans_.size()).progress}));
      for (size_t site = first; site < end; ++site) {
        was_known_[site] = is_stored[site] != 0;
        ++(was_known_[site] ? counts_.resumed : counts_.traced);
        std::vector<uint64_t> words;
        if (site == own_site) words.swap(own);
        if (was_known_[site] && kept != nullptr) words = kept->load(number_of(site));
        send_to_all(words);
        take(unpack_window(words, plans_[site].site, backend_), plans_[site].rim);
        if (!was_known_[site] && kept != nullptr) kept->save(number_of(site), std::move(words));
      }
    }
    work_ += backend_.take_work();
    team.sum(&work_.segments, 1);
    team.sum(&work_.ray_segments, 1);
    work_ += before;
  }

  /// From the one worker that has any.
  void send_to_all(std::vector<uint64_t>& words) const {
    uint64_t size = words.size();
    control_.team->sum(&size, 1);
    words.resize(size);
    control_.team->sum(words.data(), size);
  }

  const Scene& scene_;
  size_t height_;
  std::vector<SitePlan> plans_;
  World& world_;
  Processor& backend_;
  const SolveControl& control_;
  TraceCache& cache_;
  TraceNotes& notes_;
  Uploads uploads_;
  PlacedSurface surface_;
  DenseSink layers_;
  bool is_cut_off_, any_shared_;
  std::optional<NetworkFold> fold_;
  std::vector<bool> was_known_ = std::vector<bool>(plans_.size());
  SiteCounts counts_;
  Work work_;
};

size_t room_for_traces(Processor& backend) {
  constexpr size_t kMostOnDevice = size_t{16} << 30, kMostOnHost = size_t{2} << 30;
  return backend.own_memory() > 0 ? std::min(backend.own_memory() / 4, kMostOnDevice)
                                  : std::min<size_t>(host_memory_bytes() / 8, kMostOnHost);
}

/// Workers must split a map alike, so the smallest of them decides.
size_t least_memory(Processor& backend, Team* team) {
  if (team == nullptr || team->size() == 1) return backend.own_memory();
  std::vector<uint64_t> sizes(team->size());
  sizes[team->rank()] = backend.own_memory();
  team->sum(sizes.data(), sizes.size());
  return std::ranges::min(sizes);
}

/// The map at one height, in as many strips as the back end's memory takes.
class StripSolver {
 public:
  StripSolver(const Scene& scene, size_t height, World& world, SolveControl control, TraceCache& cache,
              TraceNotes& notes)
      : scene_(scene), height_(height), world_(world), control_(std::move(control)), cache_(cache), notes_(notes) {}

  MapResults solve(Results& results, Work& work) {
    constexpr uint32_t kMostRetries = 4;
    const std::vector<SitePlan> plans = plans_for(scene_, control_);
    const MemoryNeeds needs = memory_needs(scene_, plans);
    const size_t device_bytes = least_memory(world_.backend(), control_.team);
    check_fits(scene_, needs, device_bytes > 0);
    const uint32_t rows = scene_.map->rows;
    uint32_t strips = std::min(strips_needed(needs, device_bytes), rows);
    for (uint32_t retries = 0;; ++retries, strips = std::min(2 * strips, rows)) {
      const uint64_t rays_before = results.rays;
      try {
        if (strips == 1) return solve_whole(scene_, plans, control_, cache_, results, work);
        MapResults map = solve_strips(strips, results, work);
        if (height_ == 0) warn_of_strips(strips, retries > 0, results.warnings);
        return map;
      } catch (const OutOfDeviceMemory&) {
        // Other programs may hold some of the memory. The workers of a team could not turn back together.
        if (retries == kMostRetries || strips == rows || (control_.team && control_.team->size() > 1)) throw;
        results.rays = rays_before;
        cache_.clear();
      }
    }
  }

 private:
  [[nodiscard]] std::vector<SitePlan> plans_for(const Scene& scene, const SolveControl& control) const {
    std::vector<SitePlan> plans = plan_traces(scene);
    narrow_windows(scene, world_, control, plans);
    return plans;
  }

  MapResults solve_whole(const Scene& scene, const std::vector<SitePlan>& plans, const SolveControl& control,
                         TraceCache& cache, Results& results, Work& work) {
    const Scene chosen = with_rays_for(scene, world_.backend().is_host(), plans);
    return LevelSolver(chosen, height_, plans, world_, control, cache, notes_).solve(results, work);
  }

  MapResults solve_strips(uint32_t count, Results& results, Work& work) {
    std::vector<MapResults> strips;
    for (uint32_t i = 0; i < count; ++i) {
      const Scene strip = strip_of(scene_, i, count);
      SolveControl part = part_of(control_, i, count);
      part.store = nullptr;
      TraceCache none;
      strips.push_back(solve_whole(strip, plans_for(strip, part), part, none, results, work));
    }
    return join_strips(std::move(strips), *scene_.map);
  }

  static void warn_of_strips(uint32_t count, bool ran_out, Warnings& warnings) {
    warnings.add(
        "map_split", {},
        fmt::format("{}, so the map was traced in {} strips, each with rays of its own; that takes up to {} "
                    "times as long, and its noise differs from that of a map traced whole",
                    ran_out ? "the GPU ran out of free memory" : "the GPU's memory is too small", count, count));
  }

  const Scene& scene_;
  size_t height_;
  World& world_;
  SolveControl control_;
  TraceCache& cache_;
  TraceNotes& notes_;
};

void warn_of_left_out(const LeftOut& left_out, Warnings& warnings) {
  constexpr double kMostMedianDb = 1.5;
  if (left_out.median_db <= kMostMedianDb) return;
  warnings.add(
      "interference_left_out", {},
      fmt::format(
          "sites beyond their reach may lower the SINR of half the cells by over {:.1f} dB; set a larger map.reach",
          left_out.median_db));
}

}  // namespace

std::vector<uint8_t> indoor_cells(const PlacedSurface& surface, World& world) {
  const Buffer<uint8_t> indoor(world.backend(), surface.view().cells());
  world.run(MapPass{IndoorPass{surface.view(), world.geometry().tolerance(), indoor.data()}}, {indoor.size()});
  return indoor.to_vector(indoor.size());
}

Work solve_network(const Scene& scene, World& world, const SolveControl& control, TraceCache& cache, Results& results) {
  Processor& backend = world.backend();
  const std::vector<SitePlan> whole = plan_traces(scene);
  // What no narrowing can lessen is checked before it.
  check_fits(scene, memory_needs(scene, {}), backend.own_memory() > 0);
  results.warnings.append(plan_warnings(scene, whole));
  cache.begin(scene, with_rays_for(scene, backend.is_host(), whole).solver.rays,
              control.keeps_traces ? room_for_traces(backend) : 0);
  TraceNotes notes(scene, scene.solver.target_error_db && needs_rays(scene, world.geometry()));
  const std::vector<Scene> levels = scenes_by_height(scene);
  Work work;
  for (size_t height = 0; height < levels.size(); ++height) {
    MapResults& map = height == 0 ? results.map.emplace() : results.more_heights.emplace_back();
    map = StripSolver(levels[height], height, world, part_of(control, height, levels.size()), cache, notes)
              .solve(results, work);
  }
  cache.end();
  if (scene.map_options.building_height) results.map->building_height_m = building_heights(scene, world);
  results.warnings.append(notes.warnings());
  warn_of_left_out(results.map->left_out, results.warnings);
  return work;
}

}  // namespace rfsim
