#include "bench/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <ostream>
#include <set>
#include <utility>

#include "app/estimate.hpp"
#include "app/solve_outcome.hpp"
#include "base/stopwatch.hpp"
#include "bench/measure/job_sweep.hpp"
#include "bench/measure/machine.hpp"
#include "bench/measure/plan.hpp"
#include "bench/report/report.hpp"
#include "bench/report/table.hpp"
#include "io/format/output_file.hpp"
#include "io/results/result_folder.hpp"
#include "rfsim/scene_file.hpp"
#include "sim/plan/plan.hpp"

namespace rfsim::bench {
namespace {

constexpr double kHostBytesPerTriangle = 600;

SweepSettings settings_for(const SweepRequest& request) {
  SweepSettings defaults = request.quick ? quick_settings() : SweepSettings();
  if (!request.settings_file) return defaults;
  return read_settings(*request.settings_file, defaults, request.scene_file.has_value());
}

/// What a job loses when the driver has to compile its PTX. That takes one core for a long time and leaves the GPU
/// alone, so it runs beside work that needs only the GPU.
class CompileTimer {
 public:
  /// With `has_only_ptx`, a second run finds the driver's cache. Otherwise the driver is forced to compile, and then
  /// does not use its cache.
  CompileTimer(const std::filesystem::path& program, bool has_only_ptx, unsigned threads, const std::string& scene_yaml,
               const Work& work)
      : children_(program, threads, [this] {
          if (is_abandoned_) throw Cancelled();
        }) {
    children_.set_scene(scene_yaml);
    runs_ = std::async(std::launch::async, [this, has_only_ptx, work] {
      constexpr double kBudgetMs = 5000;
      std::vector<ColdRun> runs = {children_.cold_run(work, "jit", 1, kBudgetMs, !has_only_ptx)};
      if (has_only_ptx && runs.front().skipped.empty())
        runs.push_back(children_.cold_run(work, "cached", 5, kBudgetMs));
      return runs;
    });
  }

  CompileTimer(const CompileTimer&) = delete;
  CompileTimer& operator=(const CompileTimer&) = delete;
  ~CompileTimer() { is_abandoned_ = true; }

  /// Waits for them. `poll` may throw.
  std::vector<ColdRun> take_runs(const std::function<void()>& poll) {
    while (runs_.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready) poll();
    return runs_.get();
  }

 private:
  std::atomic<bool> is_abandoned_ = false;
  ChildRunner children_;
  std::future<std::vector<ColdRun>> runs_;
};

class Sweep {
 public:
  Sweep(const SweepRequest& request, std::ostream& log)
      : request_(request), log_(log), settings_(settings_for(request)), folder_(request.out, "sweep") {
    folder_.check_free({"sweep.json", "sweep.csv", "report.html"});
    record_.cards = settings_.cards;
    record_.machine = this_machine(request.backend.threads);
    if (request.scene_file) {
      adopt_own_scene();
    } else {
      plans_ = plan_scenes(settings_);
      record_.reference = {plans_.front().name, settings_.reference_rays, settings_.reference_depth};
    }
  }

  void run(std::ostream& results) {
    try {
      // A process that holds the GPU keeps its driver warm, so cold starts are timed before this one touches it.
      for (const ScenePlan& plan : plans_) time_cold_starts(plan);
      time_cold_jobs();
      // The run with the driver's cache is a cold start like those, and the user's job may need every core.
      if (!settings_.ptx_program.empty() || own_job_) start_compiling();
      finish_compiling();
      open_device();
      start_compiling();
      sweep_jobs();
      finish_compiling();
      for (const ScenePlan& plan : plans_) sweep_scene(plan);
    } catch (...) {
      if (!record_.points.empty() || !record_.cold_runs.empty() || !record_.jobs.empty()) {
        save();
        log_ << "sweep: the finished points are in " << (request_.out / "sweep.json").string() << '\n';
      }
      throw;
    }
    record_.complete = true;
    results << terminal_text(record_, save());
    results << fmt::format("\nWrote sweep.json, sweep.csv and report.html to {} in {}\n", request_.out.string(),
                           time_text(clock_.elapsed_ms()));
  }

 private:
  [[nodiscard]] bool may_use_gpu() const { return request_.backend.choice != BackendChoice::cpu; }

  void adopt_own_scene() {
    const Stopwatch clock;
    own_scene_ = with_defaults(load_scene(*request_.scene_file, request_.overrides));
    own_load_ms_ = clock.elapsed_ms();
    own_job_ = own_scene_;
    // The other axes vary the transmitter's rays over a map, in a given number and without a guide.
    if (!own_scene_->map) own_scene_->map = map_over(*own_scene_->mesh, settings_.map_side);
    remove_links(*own_scene_);
    SolverSettings& solver = own_scene_->solver;
    solver.rays = plan_paths(solver).rays;
    if (solver.sampling == Sampling::learned) solver.sampling = Sampling::aimed;
    for (const std::string& warning : own_scene_->warnings) log_ << "warning: " << warning << '\n';
    plans_ = {{"scene", "user", own_scene_->mesh->triangles.size()}};
    record_.reference = {"scene", *solver.rays, solver.depth()};
    if (!settings_.rays_given)
      std::erase_if(settings_.rays, [&](uint64_t rays) { return rays > record_.reference.rays; });
  }

  [[nodiscard]] Scene make_scene(const ScenePlan& plan) const {
    return own_scene_ ? *own_scene_ : make_city_scene(plan, settings_);
  }

  void announce(const std::string& step) {
    request_.poll();
    log_ << fmt::format("sweep: {:5.1f} s  {}\n", clock_.elapsed_ms() / 1e3, step) << std::flush;
  }

  SweepContext context() {
    return {settings_, record_, backends_, children_, request_.poll, [this](const auto& step) { announce(step); }};
  }

  void time_cold_jobs() {
    if (!settings_.has_axis("cold")) return;
    if (own_job_) return time_cold_job(context(), kOwnJob, *own_job_, try_gpu_);
    if (!try_gpu_ || !settings_.has_axis("jobs")) return;
    for (const JobPlan& plan : plan_jobs()) {
      if (plan.is_timed_cold) time_cold_job(context(), plan.name, parse_scene(plan.scene, plan.name, {}), true);
    }
  }

  void start_compiling() {
    if (!compiled_work_) return;
    const bool has_only_ptx = !settings_.ptx_program.empty();
    compiling_.emplace(has_only_ptx ? settings_.ptx_program : request_.program, has_only_ptx, record_.machine.threads,
                       scene_to_yaml(make_scene(plans_.front())), *std::exchange(compiled_work_, std::nullopt));
  }

  void finish_compiling() {
    if (!compiling_) return;
    announce("compiling PTX");
    for (const ColdRun& run : compiling_->take_runs(request_.poll)) record_.cold_runs.push_back(run);
    compiling_.reset();
  }

  /// Without a GPU, the recorded sweep has all that the generated jobs could tell.
  void sweep_jobs() {
    if (own_job_) {
      sweep_job(context(), {.name = kOwnJob, .scene = "", .held_out = true}, *own_job_, own_load_ms_);
    } else if (record_.machine.gpu && settings_.has_axis("jobs")) {
      for (const JobPlan& plan : plan_jobs()) {
        const Stopwatch clock;
        const Scene scene = parse_scene(plan.scene, plan.name, {});
        const double load_ms = clock.elapsed_ms();
        // Receivers keep every core busy.
        if (!scene.map) finish_compiling();
        sweep_job(context(), plan, scene, load_ms);
      }
    }
    if (!record_.jobs.empty()) save();
  }

  void open_device() {
    const GpuCount gpus = may_use_gpu() ? count_gpus() : GpuCount{0, "--backend cpu"};
    if (gpus.count == 0) {
      if (request_.backend.choice == BackendChoice::gpu)
        throw std::runtime_error("--backend gpu was asked for, but there is no GPU: " + gpus.why_none);
      std::erase_if(record_.cold_runs, [](const ColdRun& run) { return run.mode != "cpu"; });
      record_.left_out.push_back(fmt::format(
          "No GPU ({}): SM partitions, launch policies and counts, the flushed cache and JIT compilation were not "
          "measured, and the model uses its stored coefficients.",
          gpus.why_none));
      return;
    }
    add_gpu(record_.machine, *backends_.gpu());
    if (!settings_.has_axis("sms")) return;
    std::erase_if(settings_.sms, [&](uint64_t sms) {
      try {
        if (sms >= record_.machine.gpu->sms) throw std::runtime_error("the GPU has no more than that");
        backends_.gpu(sms)->start_up();
        return false;
      } catch (const std::runtime_error& error) {
        record_.left_out.push_back(fmt::format("A partition of {} SMs: {}.", sms, error.what()));
        return true;
      }
    });
  }

  void time_cold_starts(const ScenePlan& plan) {
    // Without its receivers, the user's scene would be no job of theirs.
    if (own_job_ && (!own_job_->receivers.empty() || own_job_->random_receivers || own_job_->measurements)) return;
    const std::vector<uint64_t> counts = plan_cold_rays(plan, settings_, record_);
    const bool jit = settings_.has_axis("jit") && plan.name == record_.reference.scene;
    if (counts.empty() && !jit) return;
    announce(plan.name + ": cold starts");
    Scene scene = make_scene(plan);
    children_.set_scene(scene_to_yaml(scene));
    const auto time = [&](uint64_t rays, const std::string& mode) {
      const Work work{plan.name, rays, record_.reference.depth};
      const bool has_gpu = try_gpu_;
      ColdRun run{.work = work, .mode = mode, .skipped = too_long()};
      if (expected_cold_ms(record_, work, mode) <= settings_.longest_run_ms) {
        run = children_.cold_run(work, mode, 3, 8 * settings_.stopping.budget_ms);
        if (mode == "gpu" && !run.skipped.empty()) try_gpu_ = false;
      }
      scene.solver.rays = rays;
      run.chosen_by_auto =
          has_gpu && mode == (estimate_backend(scene, record_.machine.threads).prefers_gpu ? "gpu" : "cpu");
      record_.cold_runs.push_back(run);
    };
    for (const uint64_t rays : counts) {
      if (try_gpu_) time(rays, "gpu");
      if (settings_.has_axis("cpu") || !try_gpu_) time(rays, "cpu");
    }
    if (!jit || !try_gpu_) return;
    const uint64_t fewest_rays = counts.empty() ? settings_.rays.front() : counts.front();
    if (counts.empty()) time(fewest_rays, "gpu");
    if (try_gpu_) compiled_work_ = Work{plan.name, fewest_rays, record_.reference.depth};
  }

  [[nodiscard]] std::string too_long() const {
    return fmt::format("one run would take too long (longest_run is {})", time_text(settings_.longest_run_ms));
  }

  void sweep_scene(const ScenePlan& plan) {
    announce(plan.name);
    std::vector<Point> points = plan_points(plan, settings_, record_);
    const double needed = own_scene_ ? 0 : static_cast<double>(plan.triangles) * kHostBytesPerTriangle;
    std::string reason = fmt::format("the scene needs about {} of host memory, and less is free", bytes_text(needed));
    size_t done = 0;
    if (needed < available_host_bytes()) {
      try {
        const Stopwatch clock;
        Scene scene = make_scene(plan);
        SceneFacts facts{.name = plan.name, .family = plan.family, .fingerprint = "", .held_out = plan.held_out};
        facts.load_ms = own_scene_ ? own_load_ms_ : clock.elapsed_ms();
        if (settings_.ncu) children_.set_scene(scene_to_yaml(scene));
        SceneTimer timer(std::move(scene), record_.main_setup(), backends_, request_.poll);
        timer.describe(facts);
        record_.scenes.push_back(facts);
        for (; done < points.size(); ++done) measure(timer, points[done]);
        if (record_.machine.gpu && settings_.has_axis("search")) search(timer, plan);
        add_profiles(timer, plan);
        if (record_.machine.gpu) read_counters(plan);
      } catch (const std::bad_alloc& error) {
        reason = memory_complaint(error);
        if (done == points.size()) record_.left_out.push_back(fmt::format("The model of {}: {}.", plan.name, reason));
      }
    }
    for (; done < points.size(); ++done) {
      points[done].skipped = reason;
      record_.points.push_back(points[done]);
    }
    save();
  }

  static std::string memory_complaint(const std::bad_alloc& error) {
    return dynamic_cast<const OutOfDeviceMemory*>(&error) ? error.what() : "out of host memory";
  }

  void measure(SceneTimer& timer, Point point, std::optional<LaunchOverrides> launch = {}) {
    const double expected_ms = expected_solve_ms(record_, point);
    const uint64_t rays = point.work.rays * record_.scene(point.work.scene)->transmitters;
    try {
      if (expected_ms > settings_.longest_run_ms) {
        point.skipped = too_long();
      } else {
        timer.measure(point, launch.value_or(launch_overrides(point.setup, rays)), settings_.stopping, expected_ms);
        check_same_work(record_, point);
      }
    } catch (const std::bad_alloc& error) {
      point.skipped = memory_complaint(error);
    }
    record_.points.push_back(std::move(point));
    if (since_save_.elapsed_ms() > 3000) save();
  }

  void search(SceneTimer& timer, const ScenePlan& plan) {
    const std::optional<Work> work = plan_search(plan, record_);
    if (!work) return;
    const auto ensure = [&](Policy policy, std::optional<LaunchOverrides> launch = {}) {
      const Point point{.work = *work, .setup = {.gpu = true, .policy = policy}, .axes = {"search"}};
      if (!record_.point(point.work, point.setup)) measure(timer, point, launch);
    };
    for (const Policy policy : {Policy::adaptive, Policy::fixed_grid, Policy::thread_per_ray}) ensure(policy);
    const Point* adaptive = record_.point(*work, {.gpu = true});
    if (!adaptive) return;
    const std::vector<Trial> trials = timer.search(*adaptive);
    record_.trials.insert(record_.trials.end(), trials.begin(), trials.end());
    const Trial best = std::ranges::min(trials, {}, &Trial::ray_kernel_ms);
    ensure(Policy::searched, LaunchOverrides{best.block, best.grid});
  }

  void add_profiles(SceneTimer& timer, const ScenePlan& plan) {
    std::set<Work> works;
    for (const Point& point : record_.points) {
      if (point.work.scene == plan.name) works.insert(point.work);
    }
    for (const Work& work : works) {
      request_.poll();
      Profile profile = timer.profile(work, settings_.sample_warps);
      // More rays touch no less, though a thinner sample of them may suggest so.
      for (const Profile& fewer : record_.profiles) {
        if (fewer.work.scene == work.scene && fewer.work.depth == work.depth)
          profile.touched_bytes = std::max(profile.touched_bytes, fewer.touched_bytes);
      }
      record_.profiles.push_back(std::move(profile));
    }
  }

  void read_counters(const ScenePlan& plan) {
    const Work work = record_.reference_on(plan.name);
    if (!record_.point(work, {.gpu = true})) return;
    try_ncu(context(), fmt::format("Hit rates from ncu, from {} on", plan.name),
            [&] { record_.counters.push_back(children_.read_counters(work)); });
  }

  Model save() {
    record_.elapsed_s = clock_.elapsed_ms() / 1e3;
    Model model = fit_model(record_);
    write_file(folder_.staging() / "sweep.json", record_json(record_, model));
    write_file(folder_.staging() / "sweep.csv", points_csv(record_, model));
    write_file(folder_.staging() / "report.html", report_html(record_, model));
    folder_.commit();
    since_save_.lap_ms();
    return model;
  }

  Stopwatch clock_, since_save_;
  SweepRequest request_;
  std::ostream& log_;
  SweepSettings settings_;
  ResultFolder folder_;
  bool try_gpu_ = may_use_gpu() && gpu_may_be_present();  ///< Until a cold start fails on it.
  std::optional<Scene> own_scene_, own_job_;
  double own_load_ms_ = 0;
  std::vector<ScenePlan> plans_;
  ChildRunner children_{request_.program, this_machine(request_.backend.threads).threads, request_.poll};
  std::optional<Work> compiled_work_;
  std::optional<CompileTimer> compiling_;
  BackendSet backends_;
  Record record_;
};

}  // namespace
}  // namespace rfsim::bench

void rfsim::run_sweep(const SweepRequest& request, std::ostream& results, std::ostream& log) {
  bench::Sweep(request, log).run(results);
}
