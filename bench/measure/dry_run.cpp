#include "bench/measure/dry_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <mutex>
#include <utility>

#include "bench/measure/profile.hpp"
#include "bench/measure/scale_up.hpp"
#include "bench/report/table.hpp"
#include "sim/backend/emulation.hpp"
#include "sim/cpu/cpu_backend.hpp"
#include "sim/insides.hpp"
#include "sim/kernel/lattice.hpp"
#include "sim/kernel/random.hpp"
#include "sim/map/site_placer.hpp"
#include "sim/network/reach.hpp"
#include "sim/plan/memory.hpp"
#include "sim/scene/ranges.hpp"

namespace rfsim::bench {
namespace {

/// Eight warps that follow each other in a launch.
struct WarpGroup {
  uint64_t lot = 0;  ///< Random.
  uint64_t items = 0, segments = 0;
  std::vector<WarpSteps> warps;
};

/// An even sample of all that a pass has done.
struct PassSample {
  uint64_t launches = 0, items = 0;
  uint64_t one_in = 1;
  std::map<std::pair<uint64_t, uint64_t>, WarpGroup> groups;  ///< By launch and first item.
};

/// By pass.
using PassSamples = std::map<std::string, PassSample>;

/// Runs passes as a GPU would, and watches a sample of their warps.
class WatchingRunner final : public PassRunner {
 public:
  WatchingRunner(CpuBackend& backend, World& world, PassSamples& samples)
      : backend_(backend), world_(world), samples_(samples) {}

  void run(const MapPass& pass, const Launch& launch) override { run_any(pass, launch); }
  void run(const PathPass& pass, const Launch& launch) override { run_any(pass, launch); }

 private:
  /// Halves the sample until it stays small with this launch in it.
  static void make_room(PassSample& sample, uint64_t items) {
    constexpr uint64_t kMostGroups = 96;
    ++sample.launches;
    sample.items += items;
    while (sample.items / kRayGranule / sample.one_in > kMostGroups) sample.one_in *= 2;
    std::erase_if(sample.groups, [&](const auto& entry) { return entry.second.lot % sample.one_in != 0; });
  }

  template <class Family>
  static WarpGroup watch(const Family& pass, BvhView bvh, uint64_t begin, uint64_t end, uint64_t lot) {
    WarpGroup group{lot, end - begin, 0, {}};
    for (; begin < end; begin += 32) {
      WarpAccesses lanes;
      group.segments += record_warp(pass, bvh, begin, std::min(begin + 32, end), lanes);
      group.warps.push_back(run_in_lockstep(lanes, bytes_of_records()));
    }
    return group;
  }

  template <class Family>
  void run_any(const Family& pass, const Launch& launch) {
    const BvhView bvh = world_.bvh();
    PassSample& sample = samples_[std::string(launch.pass)];
    make_room(sample, launch.count);
    // Threads would list the cells as they come, and so decide which of them the next pass's sampled warps get.
    const uint64_t granule = launch.pass == "RoofListPass" ? launch.count : kRayGranule;
    std::mutex guard;
    backend_.run_pieces(launch, granule, [&](uint64_t begin, uint64_t end) {
      uint64_t segments = 0;
      for (; begin < end; begin += kRayGranule) {
        const uint64_t next = std::min(begin + kRayGranule, end);
        const uint64_t lot = scramble64(scramble64(sample.launches) + begin);
        if (lot % sample.one_in != 0) {
          segments += run_as_on_gpu(pass, bvh, begin, next);
          continue;
        }
        WarpGroup group = watch(pass, bvh, begin, next, lot);
        segments += group.segments;
        const std::lock_guard lock(guard);
        sample.groups[{sample.launches, begin}] = std::move(group);
      }
      return segments;
    });
  }

  CpuBackend& backend_;
  World& world_;
  PassSamples& samples_;
};

/// Plays a GPU on the host, to count what a solve would launch.
class DryRunBackend final : public CpuBackend {
 public:
  explicit DryRunBackend(unsigned threads) : CpuBackend(threads) {
    watcher = note_access;
    open_ledger();
  }

  [[nodiscard]] bool is_host() const override { return false; }
  [[nodiscard]] uint64_t rays_per_launch() const override { return uint64_t{1} << 30; }
  size_t batch_memory() override { return size_t{512} << 20; }

  std::unique_ptr<PassRunner> runner_for(World& world) override {
    return std::make_unique<WatchingRunner>(*this, world, samples);
  }

  void wait() override { ++ledger->waits; }

  void copy_in(void* device, const void* host, size_t bytes) override {
    ledger->bytes_written += bytes;
    CpuBackend::copy_in(device, host, bytes);
  }

  void copy_out(void* host, const void* device, size_t bytes) override {
    ledger->bytes_read += bytes;
    wait();
    CpuBackend::copy_in(host, device, bytes);
  }

  void fill(void* device, uint8_t byte, size_t bytes) override {
    ledger->bytes_filled += bytes;
    CpuBackend::fill(device, byte, bytes);
  }

  size_t sort_unique(uint64_t* keys, uint64_t* values, size_t count) override {
    book_call("sort_unique", count);
    return CpuBackend::sort_unique(keys, values, count);
  }

  void sort(uint64_t* numbers, size_t count) override {
    book_call("sort", count);
    CpuBackend::sort(numbers, count);
  }

  void accumulate(uint64_t* numbers, size_t count) override {
    book_call("accumulate", count);
    CpuBackend::accumulate(numbers, count);
  }

  void begin_phase(const char* name) override {
    phases_.emplace_back(name);
    open_ledger();
  }

  void end_phase() override {
    phases_.pop_back();
    open_ledger();
  }

  /// What was booked since the last call, apart from building and uploading geometry.
  PhaseLedgers take_ledgers() {
    PhaseLedgers taken = std::exchange(ledgers_, {});
    open_ledger();
    taken.erase("build");
    taken.erase("upload");
    return taken;
  }

  PassSamples samples;

 private:
  void book_call(const char* name, size_t items) {
    if (items > 0) ledger->book(Launch{.count = items, .pass = name}.tally());
  }

  void open_ledger() {
    const bool for_receivers = phases_.back() == "discover" && std::ranges::count(phases_, kReceiverPhase) > 0;
    ledger = &ledgers_[for_receivers ? kReceiverPhase : phases_.back()];
  }

  std::vector<std::string> phases_ = {""};
  PhaseLedgers ledgers_;
};

/// The middle one of each of at most `most` equal parts.
template <class T>
std::vector<T> evenly_picked(const std::vector<T>& all, size_t most) {
  const size_t count = std::min(most, all.size());
  std::vector<T> picked;
  for (size_t i = 0; i < count; ++i) picked.push_back(all[(2 * i + 1) * all.size() / (2 * count)]);
  return picked;
}

std::string summary_of(const Scene& scene) {
  std::vector<std::string> parts;
  if (scene.transmitters.size() > 1) parts.push_back(fmt::format("{} transmitters", scene.transmitters.size()));
  if (scene.map) parts.push_back(fmt::format("map of {} cells", count_text(static_cast<double>(scene.map->cells()))));
  if (!scene.receivers.empty()) parts.push_back(fmt::format("{} receivers", scene.receivers.size()));
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string unmodelled_work(const Scene& scene) {
  if (scene.measurements) return "the comparison with measurements";
  if (scene.link_profiles) return "the profiles of links";
  return scene.map || !scene.receivers.empty() ? "" : "a scene without a map or receivers";
}

class DryRun {
 public:
  DryRun(const Scene& scene, uint64_t rays, unsigned threads, const std::function<void()>& poll, Job& job)
      : rays_(rays),
        backend_(std::make_shared<DryRunBackend>(threads)),
        simulator_(scene, backend_),
        scene_(simulator_.scene()),
        world_(SimulatorInsides::world(simulator_)),
        job_(job) {
    control_.progress = [&poll](double) { poll(); };
    control_.keeps_traces = false;
  }

  void run() {
    job_.summary = summary_of(scene_);
    job_.unmodelled = unmodelled_work(scene_);
    job_.rays = scene_.solver.rays.value_or(0);
    // The context and a batch of receivers.
    job_.device_bytes = uint64_t{400} << 20;
    job_.device_bytes += static_cast<uint64_t>(memory_needs(scene_, {}).geometry);
    if (job_.unmodelled.empty()) {
      if (scene_.map) run_map();
      if (!scene_.receivers.empty()) run_paths();
      add_profiles();
    }
    job_.prepare_ms += world_.build_ms();
  }

 private:
  Results solve(Scene small) {
    simulator_.set_scene(std::move(small));
    backend_->take_ledgers();
    return simulator_.solve(control_);
  }

  /// One site over its own window, in cells that are few enough for the host.
  [[nodiscard]] Scene scaled_down(const MapPlan& map, const SitePlan& plan, uint64_t rays) const {
    // Fewer cells would get no fan over the roofs, and so do other work than the job.
    constexpr double kRaysPerCell = 60, kFewestCells = 10'000;
    Scene small = scene_;
    small.receivers.clear();
    small.channel.reset();
    small.optimize.reset();
    small.transmitters.clear();
    for (const uint32_t i : plan.site.transmitters) small.transmitters.push_back(scene_.transmitters[i]);
    small.solver.shared_trace = plan.site.shared.has_value();
    small.solver.rays = std::min(map.rays, rays);
    small.solver.target_error_db = plan_trace(scene_, map, {&plan, 1}).target_error_db;
    small.map_options = {.more_heights_m = {},
                         .per_transmitter = map.keeps_layers,
                         .reach_m = {},
                         .by_building = scene_.map_options.by_building,
                         .classes = {}};
    const double cells = std::max(kFewestCells, static_cast<double>(rays) / kRaysPerCell);
    const double coarser = std::max(1.0, std::sqrt(static_cast<double>(plan.window.cells()) / cells));
    MapGrid& grid = *small.map;
    grid.corner_x += plan.window.first_column * grid.cell_m;
    grid.corner_y += plan.window.first_row * grid.cell_m;
    grid.cell_m *= coarser;
    grid.columns = static_cast<uint32_t>(std::ceil(plan.window.columns / coarser));
    grid.rows = static_cast<uint32_t>(std::ceil(plan.window.rows / coarser));
    small.solver.smoothing_m = std::min(scene_.solver.smoothing_m * coarser, ranges::kSmoothing.max);
    return small;
  }

  void run_map() {
    constexpr size_t kMostSites = 3;
    MapPlan map = *make_plan(scene_, {.is_cpu = false}).map;
    const std::vector<SitePlan>& plans = map.sites;
    backend_->take_ledgers();
    narrow_windows(scene_, world_, control_, map);
    const PhaseLedgers narrowing = backend_->take_ledgers();
    job_.device_bytes += static_cast<uint64_t>(memory_needs(scene_, plans).working);
    const size_t heights = 1 + scene_.map_options.more_heights_m.size();
    for (size_t height = 0; height < heights; ++height) add_ledgers(narrowing, job_.expected);

    const std::vector<SitePlan> picked = evenly_picked(plans, kMostSites);
    for (size_t part = 0; part < picked.size(); ++part) {
      const Scene small = scaled_down(map, picked[part], rays_ / picked.size());
      const MapAccuracy accuracy = solve(small).map->accuracy.front();
      PhaseLedgers phases = backend_->take_ledgers();
      const size_t triangles = world_.geometry().triangles.size();
      if (is_horizon_worth_finding(map.rays, triangles) && !is_horizon_worth_finding(*small.solver.rays, triangles))
        phases["map"].book(Launch{.count = triangles, .pass = "HorizonPass"}.tally());
      const MapPlan small_map = *make_plan(small, {.is_cpu = false}).map;
      const TraceShape from = shape_of(small, small_map, small_map.sites.front(), static_cast<double>(accuracy.rays));
      const double rays_per_cell = rays_per_cell_for_target(accuracy, from.cells);
      for (size_t site = part * plans.size() / picked.size(); site < (part + 1) * plans.size() / picked.size();
           ++site) {
        const TraceShape to =
            shape_of(scene_, map, plans[site], rays_per_cell * static_cast<double>(plans[site].window.cells()));
        for (size_t height = 0; height < heights; ++height) scale_up_trace(phases, from, to, job_.expected);
      }
    }
  }

  void run_paths() {
    // The first batch of a GPU.
    constexpr size_t kMostReceivers = 32;
    Scene small = scene_;
    small.map.reset();
    small.map_options = {};
    small.optimize.reset();
    small.transmitters = evenly_picked(scene_.transmitters, 1);
    small.receivers = evenly_picked(scene_.receivers, kMostReceivers);
    const PathPlan whole = plan_paths(scene_.solver);
    small.solver.receiver_rays = whole.receiver_rays;
    const uint64_t rays = std::min(whole.rays, rays_);
    const auto with_rays = [&](uint64_t count) {
      small.solver.rays = count;
      solve(small);
      return backend_->take_ledgers();
    };
    const PhaseLedgers fewer = rays < whole.rays ? with_rays(rays / 4) : PhaseLedgers();
    scale_up_paths(
        fewer, with_rays(rays),
        {static_cast<double>(whole.rays) / static_cast<double>(rays), static_cast<double>(small.receivers.size()),
         static_cast<double>(scene_.receivers.size()), static_cast<double>(scene_.transmitters.size())},
        job_.expected);
  }

  void add_profiles() {
    // Replaying the caches takes about a second for this many.
    constexpr size_t kEnoughSectors = 1'500'000;
    for (auto& [pass, sample] : backend_->samples) {
      size_t all_sectors = 0;
      for (const auto& [place, group] : sample.groups) {
        for (const WarpSteps& warp : group.warps) all_sectors += warp.sectors.size();
      }
      const size_t stride = all_sectors / kEnoughSectors + 1;
      double items = 0, segments = 0;
      std::vector<WarpSteps> warps;
      for (size_t number = 0; auto& [place, group] : sample.groups) {
        if (number++ % stride != 0) continue;
        items += static_cast<double>(group.items);
        segments += static_cast<double>(group.segments);
        std::ranges::move(group.warps, std::back_inserter(warps));
      }
      const PassTally whole = job_.expected.total(pass);
      const auto reads_trees = [](const WarpSteps& warp) { return !warp.sectors.empty(); };
      if (segments == 0 || whole.launches == 0 || std::ranges::none_of(warps, reads_trees)) continue;
      control_.progress(0);
      const auto warps_of = [](uint64_t count, uint64_t launches) {
        return static_cast<double>(count) / static_cast<double>(32 * launches);
      };
      job_.profiles.push_back(
          {pass, segments / items, warps_of(sample.items, sample.launches),
           profile_sample(std::move(warps), warps_of(whole.items, whole.launches), traced_bytes(world_))});
    }
  }

  uint64_t rays_;
  std::shared_ptr<DryRunBackend> backend_;
  Simulator simulator_;
  Scene scene_;  ///< With its random receivers placed.
  World& world_;
  Job& job_;
  SolveControl control_;
};

}  // namespace

void dry_run(const Scene& scene, uint64_t rays, unsigned threads, const std::function<void()>& poll, Job& job) {
  DryRun(scene, rays, threads, poll, job).run();
}

}  // namespace rfsim::bench
