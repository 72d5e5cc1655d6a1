#include "rfsim/job.hpp"

#include <fmt/core.h>

#include "app/backends.hpp"
#include "app/estimate.hpp"
#include "app/fingerprint.hpp"
#include "app/launchers.hpp"
#include "app/mpi.hpp"
#include "app/optimization/search.hpp"
#include "app/site_files.hpp"
#include "app/team_solve.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "cuda/gpu.hpp"
#include "io/geo/gdal.hpp"
#include "io/results/planned_files.hpp"
#include "io/results/result_folder.hpp"
#include "io/results/steps_writer.hpp"
#include "io/results_writer.hpp"
#include "io/scene/input_files.hpp"
#include "io/sections/optimize_section.hpp"
#include "rfsim/scene_file.hpp"

namespace rfsim {
namespace {

constexpr const char* kSceneResults = "scene";
constexpr const char* kGpuGivenUp = "auto: the GPU could not be used";

// Before the work, so that a long run does not fail at its end for what was plain at its start.
// Returns the bytes that the results need.
double check_room(const ResultFolder& folder, const Scene& scene, JobKind kind) {
  std::vector<std::string> names;
  double bytes = 0;
  for (const PlannedFile& file : planned_files(scene, kind)) {
    names.push_back(file.name);
    bytes += file.bytes;
  }
  folder.check_free(names);
  std::error_code unknown;
  const std::filesystem::space_info space = std::filesystem::space(folder.staging(), unknown);
  if (!unknown && space.capacity > 0 && bytes > static_cast<double>(space.available)) {
    throw std::system_error(std::make_error_code(std::errc::no_space_on_device),
                            fmt::format("the results need {:.0f} MB, and the output folder has room for {:.0f} MB",
                                        bytes / 1e6, static_cast<double>(space.available) / 1e6));
  }
  return bytes;
}

bool needs_estimate(const JobRequest& request) {
  return request.backend.choice == BackendChoice::automatic && gpu_may_be_present();
}

/// Opens the back end that is estimated to finish first, unless one is open already, and says why it is that one.
std::string open_by_estimate(const Scene& scene, BackendOptions options, std::vector<std::shared_ptr<Backend>>& open) {
  const BackendEstimate estimate = estimate_backend(scene, options.threads);
  if (!estimate.prefers_gpu) options.choice = BackendChoice::cpu;
  if (open.empty()) open = {open_backend(options)};
  return estimate.prefers_gpu && open.front()->is_host() ? kGpuGivenUp : estimate.reason;
}

}  // namespace

BackendChoice backend_choice_named(const std::string& name) {
  if (name == "auto") return BackendChoice::automatic;
  if (name == "cpu") return BackendChoice::cpu;
  if (name == "gpu") return BackendChoice::gpu;
  throw InputError("the back end is auto, cpu or gpu, not " + in_quotes(name));
}

std::vector<std::string> save_outcome(const Outcome& outcome, const std::filesystem::path& out,
                                      const std::function<void()>& poll) {
  ResultFolder folder(out, kSceneResults, input_files(outcome.scene));
  check_room(folder, outcome.scene, kind_of(outcome));
  if (const auto& time = outcome.scene.time; time && outcome.later_steps.size() + 1 == time->count) {
    StepsWriter steps(folder.staging(), *time);
    steps.add(outcome);
    for (const Outcome& later : outcome.later_steps) {
      if (poll) poll();
      steps.add(later);
    }
    steps.close();
  }
  write_outcome(outcome, folder.staging(), poll);
  if (poll) poll();
  return folder.commit();
}

Outcome run_job(const JobRequest& request) {
  const Stopwatch watch;
  const bool as_team = request.mpi || !request.gpus.empty();
  if (request.optimize && request.calibration)
    throw InputError("run --calibrate first, and --optimize on its calibrated.yaml");
  const JobKind kind =
      request.optimize ? JobKind::optimization : (request.calibration ? JobKind::calibration : JobKind::plain);
  if (as_team && kind != JobKind::plain)
    throw InputError(
        fmt::format("--{} runs on one device, without --gpus or mpirun", request.optimize ? "optimize" : "calibrate"));
  if (!request.mpi) claim_for_slurm_task(request.out);
  // First, so that a GPU starts while the scene loads; unless it takes the scene to tell whether one is worth it.
  std::vector<std::shared_ptr<Backend>> backends;
  if (as_team) {
    backends = open_workers(request.backend, request.gpus, request.mpi.value_or(MpiPlace{}));
  } else if (!needs_estimate(request) ||
             surely_prefers_gpu(request.scene_file, request.overrides, request.backend.threads)) {
    backends = {open_backend(request.backend)};
  }
  std::optional<MpiTeam> processes;
  if (request.mpi) processes.emplace(*request.mpi);
  const Stopwatch load_watch;
  Scene scene = with_defaults(load_scene(request.scene_file, request.overrides));
  const double load_ms = load_watch.elapsed_ms();
  if (request.warn) request.warn(scene.warnings);
  if (as_team && scene.time) throw InputError("time steps run on one device, without --gpus or mpirun");
  if (request.optimize) check_can_optimize(scene, optimize_settings(scene));
  check_results_fit(scene);
  std::string reason = !as_team && needs_estimate(request) ? open_by_estimate(scene, request.backend, backends) : "";

  if (request.poll) request.poll();
  std::optional<ResultFolder> folder;
  double result_bytes = 0;
  if (!request.mpi || request.mpi->rank == 0) {
    folder.emplace(request.out, kSceneResults, input_files(scene));
    result_bytes = check_room(*folder, scene, kind);
  }
  if (scene.origin && scene.map && !gdal_is_available()) {
    scene.warnings.add("no_gdal", {}, "this installation has no GDAL module, so no GeoTIFFs are written");
  }

  std::unique_ptr<SiteStore> finished_sites;
  std::optional<StepsWriter> steps;
  const auto solve = [&](Simulator& simulator, Team* team) {
    if (request.warn && !as_team) request.warn(simulator.warnings());
    SolveControl control{.progress = request.progress, .team = team, .keeps_traces = false};
    if (kind == JobKind::plain && scene.map && scene.transmitters.size() > 1) {
      constexpr double kSpareBytes = 1e9;
      const std::string fingerprint = run_fingerprint(scene, simulator.backend().start_up().device);
      finished_sites.reset();  // That of a GPU which was given up may still be saving.
      finished_sites = open_site_files(request.out, fingerprint, 2 * result_bytes + kSpareBytes);
      control.store = finished_sites.get();
    }
    if (scene.time) {
      steps.emplace(folder->staging(), *scene.time);
      control.take_step = [&](const Outcome& step) { steps->add(step); };
    }
    if (request.optimize) return optimize_outcome(simulator, control);
    return request.calibration ? calibrate_outcome(simulator, *request.calibration, control)
                               : solve_outcome(simulator, control);
  };
  std::optional<Simulator> alone;
  const auto solve_alone = [&] {
    std::string complaint;
    try {
      return solve(alone.emplace(scene, backends.front()), nullptr);
    } catch (const GpuUnusable& error) {
      if (request.backend.choice != BackendChoice::automatic) throw;
      complaint = error.what();
    } catch (const OutOfDeviceMemory& error) {
      if (request.backend.choice != BackendChoice::automatic) throw;
      complaint = error.what();
    }
    reason = kGpuGivenUp;
    backends = {open_cpu_instead(request.backend.threads, "gpu_unusable", complaint)};
    if (request.warn) request.warn(backends.front()->start_up().warnings);
    return solve(alone.emplace(scene, backends.front()), nullptr);
  };
  Outcome outcome = as_team ? solve_as_team(scene, backends, processes ? &*processes : nullptr, solve) : solve_alone();
  if (processes) processes->finish();
  if (!folder) return outcome;
  outcome.drop = scene.random_receivers;
  outcome.title = request.scene_file.filename().string();
  outcome.backend_reason = reason;
  Timings& timings = outcome.results.timing_ms;
  timings.load = load_ms;
  timings.total = watch.elapsed_ms();

  if (steps) steps->close();
  timings = write_outcome(outcome, folder->staging(), request.poll);
  if (request.poll) request.poll();
  folder->commit();
  finished_sites.reset();
  remove_site_files(request.out);
  return outcome;
}

}  // namespace rfsim
