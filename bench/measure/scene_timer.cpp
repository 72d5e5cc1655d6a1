#include "bench/measure/scene_timer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "app/fingerprint.hpp"
#include "base/stopwatch.hpp"
#include "bench/measure/profile.hpp"
#include "io/format/checksum.hpp"
#include "io/format/output_file.hpp"
#include "rfsim/paths.hpp"
#include "sim/cpu/cpu_backend.hpp"
#include "sim/device/world.hpp"
#include "sim/insides.hpp"

namespace rfsim::bench {

std::string result_checksum(const Results& results) {
  Checksum sum;
  if (results.map) {
    sum.add(bytes_of(results.map->path_gain));
    sum.add(bytes_of(results.map->error_db));
    if (results.map->network) sum.add(bytes_of(results.map->network->power_dbm));
  }
  if (results.paths) {
    for (const Link& link : results.paths->links) {
      for (const Path& path : link.paths) sum.add(bytes_of(path.ports));
    }
  }
  return fmt::format("{:08x}", sum.value());
}

std::shared_ptr<Gpu> BackendSet::gpu(uint32_t sms) {
  std::shared_ptr<Gpu>& gpu = gpus_[sms];
  if (!gpu) gpu = open_gpu(0, sms);
  return gpu;
}

std::shared_ptr<Backend> BackendSet::of(const Setup& setup) {
  if (setup.gpu) return gpu(setup.sms);
  std::shared_ptr<Backend>& cpu = cpus_[setup.threads];
  if (!cpu) cpu = std::make_shared<CpuBackend>(setup.threads);
  return cpu;
}

SceneTimer::SceneTimer(Scene scene, const Setup& main, BackendSet& backends, std::function<void()> poll)
    : scene_(std::move(scene)), backends_(backends), poll_(std::move(poll)), main_(scene_, backends.of(main)) {}

Scene SceneTimer::scene_for(const Work& work, const LaunchOverrides& launch) const {
  Scene scene = scene_;
  scene.solver.rays = work.rays;
  scene.solver.max_depth = work.depth;
  scene.launch = launch;
  return scene;
}

Simulator& SceneTimer::simulator_for(const Setup& setup) {
  std::shared_ptr<Backend> backend = backends_.of(setup);
  if (backend.get() == &main_.backend()) return main_;
  if (!other_ || backend.get() != &other_->backend()) other_.emplace(scene_, std::move(backend));
  return *other_;
}

void SceneTimer::describe(SceneFacts& facts) {
  World& world = SimulatorInsides::world(main_);
  // A back end builds its tree when it is first needed.
  if (world.backend().is_host()) {
    world.is_covered({});
  } else {
    world.bvh();
  }
  facts.build_ms = world.build_ms();
  facts.upload_ms = world.upload_ms();
  facts.fingerprint = fmt::format("{:08x}", scene_fingerprint(scene_));
  facts.triangles = world.geometry().triangles.size();
  facts.bvh_bytes = world.host_bvh().bytes();
  facts.cells = scene_.map ? scene_.map->cells() : 0;
  facts.transmitters = scene_.transmitters.size();
}

void SceneTimer::measure(Point& point, const LaunchOverrides& launch, const StoppingRule& rule, double expected_ms) {
  Simulator& simulator = simulator_for(point.setup);
  if (point.setup.gpu) {
    Gpu& gpu = *backends_.gpu(point.setup.sms);
    const double whole_kb = card_of_architecture(gpu.facts().major + gpu.facts().minor / 10.0).l1_kb;
    gpu.set_experiment({.flushes_l2 = point.setup.flushed,
                        .shared_kb = point.setup.l1_kb == 0 ? 0 : static_cast<uint32_t>(whole_kb) - point.setup.l1_kb});
  }
  // A progress callback waits for each launch, so only runs that are too long to sit through get one.
  SolveControl control{.progress = {}, .keeps_traces = false};
  if (expected_ms > 1000) control.progress = [&](double) { poll_(); };

  Work warm_up = point.work;
  if (expected_ms > rule.budget_ms) warm_up.rays = std::max<uint64_t>(1, warm_up.rays / 100);
  simulator.set_scene(scene_for(warm_up, launch));
  simulator.solve(control);
  simulator.set_scene(scene_for(point.work, launch));

  Point timed = point;
  const Stopwatch clock;
  for (std::vector<double> samples; !rule.done(samples, clock.elapsed_ms());) {
    poll_();
    const Results results = simulator.solve(control);
    const std::string checksum = result_checksum(results);
    if (timed.measured() && (timed.checksum != checksum || timed.segments != results.segments)) {
      throw std::runtime_error(fmt::format("{} on {}: two runs of the same job gave different results",
                                           bench::describe(point.work), bench::describe(point.setup)));
    }
    const Timings& ms = results.timing_ms;
    timed.checksum = checksum;
    timed.rays = results.rays;
    timed.segments = results.segments;
    timed.kernel_segments = ms.ray_kernel > 0 ? results.ray_segments : results.segments;
    timed.launch = results.launch;
    timed.ray_kernel_ms.push_back(ms.ray_kernel);
    timed.cell_passes_ms.push_back(ms.cell_passes);
    timed.trace_ms.push_back(ms.trace);
    timed.download_ms.push_back(ms.download);
    samples.push_back(ms.ray_kernel > 0 ? ms.ray_kernel : ms.trace);
  }
  point = std::move(timed);
}

std::vector<Trial> SceneTimer::search(const Point& adaptive) {
  const LaunchReport& chosen = adaptive.launch;
  const double resident_threads = static_cast<double>(chosen.sms) * chosen.blocks_per_sm * chosen.block;
  const double rays_per_launch = chosen.rays_per_thread * chosen.grid * chosen.block;
  const StoppingRule brief{.noise = 0, .budget_ms = 5, .min_samples = 3};
  std::vector<Trial> trials;
  for (const uint32_t block : {32, 64, 128, 256, 512}) {
    std::set<uint32_t> grids;
    for (const double waves : {0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 64.0, 256.0, 1e9}) {
      grids.insert(static_cast<uint32_t>(std::ceil(std::min(waves * resident_threads, rays_per_launch) / block)));
    }
    for (const uint32_t grid : grids) {
      Point trial{.work = adaptive.work, .setup = {.gpu = true, .policy = Policy::searched}};
      measure(trial, {block, grid}, brief, adaptive.kernel_ms());
      Record pair;
      pair.points = {adaptive};
      check_same_work(pair, trial);
      trials.push_back({trial.work, trial.launch.block, trial.launch.grid, trial.kernel_ms()});
    }
  }
  return trials;
}

Profile SceneTimer::profile(const Work& work, uint32_t budget) {
  const Scene scene = scene_for(work);
  main_.set_scene(scene);
  const RayProbe probe(main_.scene(), SimulatorInsides::world(main_));
  WarpSource source;
  source.warps = probe.warps() * scene.transmitters.size();
  source.warps_per_round = probe.warps_per_round();
  source.record_bytes = bytes_of_records();
  source.geometry_bytes = traced_bytes(SimulatorInsides::world(main_));
  source.trace = [&](uint64_t warp) { return probe.record(warp % probe.warps()); };
  Profile profile = profile_warps(source, budget);
  profile.work = work;
  return profile;
}

}  // namespace rfsim::bench
