#pragma once
// Load, solve, write: what the command line and Python both do.

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "calibration.hpp"
#include "simulator.hpp"
#include "version.hpp"

namespace rfsim {

/// One of the GPUs or processes that shared a map. Times are in milliseconds.
struct WorkerReport {
  std::string host, device;
  double device_init = 0, build = 0, upload = 0;
  double trace = 0;  ///< Without `wait`.
  double wait = 0;   ///< For other workers, and to add up their sums.
};

/// What an optimisation started from, and how each network meets its goal: in Mbit/s, or in percent.
struct Optimization {
  OptimizeSettings settings;
  std::vector<Transmitter> transmitters_before;
  NetworkMaps network_before;
  // On a trace that the search did not see.
  double score_before = 0, score_after = 0;
  std::optional<double> score_with_common_tilt;  ///< The best one, if tilts were chosen.
  double common_tilt_deg = 0;
  // On the search's own trace and sample of the cells.
  double search_score = 0;
  uint64_t search_seed = 0;
};

/// Everything that a run has to tell.
struct Outcome {
  std::string title;  ///< Names the run in its report.
  Scene scene;        ///< As solved.
  /// What made the receivers of `scene`, if they are random. The summary gives this instead of listing them.
  std::optional<RandomDrop> drop;
  Results results;
  std::string backend_reason;            ///< Why this back end, if it was not asked for by name.
  std::vector<WorkerReport> workers;     ///< Empty unless the run had `--gpus` or mpirun.
  std::optional<NetworkMaps> network;    ///< Set if there is a map.
  std::optional<Comparison> comparison;  ///< Set if there are measurements.
  std::optional<Optimization> optimization{};
  /// If the scene has time steps: one for each after the first, which is this outcome itself. None if they went to
  /// `SolveControl::take_step`, or to the files of `run_job`.
  std::vector<Outcome> later_steps{};
};

/// This process's place in the job, which mpirun tells it without any call to MPI.
struct MpiPlace {
  uint32_t rank = 0, size = 1;
  uint32_t local_rank = 0, local_size = 1;  ///< Among the ranks on this host.
};

/// Nothing unless the launcher of Open MPI, MPICH or Intel MPI started this process.
std::optional<MpiPlace> mpi_place();

/// What the command line would say.
struct JobRequest {
  std::filesystem::path scene_file;
  std::vector<std::string> overrides;  ///< As `load_scene` takes them.
  std::filesystem::path out = "out";
  BackendOptions backend{};
  std::string gpus{};  ///< As `--gpus` takes them; empty for one worker.
  std::optional<MpiPlace> mpi{};
  std::optional<CalibrationOptions> calibration;
  /// As SolveControl::progress.
  std::function<void(double)> progress;
  /// Called now and then once the job has something to tidy up, from any thread. Throw from it to stop.
  std::function<void()> poll;
  /// Gets the warnings so far as soon as the scene is loaded, and again before tracing. The outcome has them too.
  std::function<void(const Warnings&)> warn{};
  bool optimize = false;
};

/// Runs a scene file and puts the results in `request.out`, whole or not at all. Under mpirun, the first rank does
/// that, and the others return an empty outcome.
Outcome run_job(const JobRequest& request);

/// Solves the simulator's scene, and derives all that the scene asks for. The total time is that of this call.
Outcome solve_outcome(Simulator& simulator, const SolveControl& control = {});

/// Derives the network's layers for the results of a solve or a trace. Measurements and time steps are left out.
Outcome outcome_of(Scene scene, Results results);

/// Fits the simulator's scene to its measurements. The outcome's scene, map and paths are those of the fitted scene;
/// the simulator keeps its own.
Outcome calibrate_outcome(Simulator& simulator, const CalibrationOptions& options, const SolveControl& control = {});

/// Chooses tilts, azimuths or sites for the scene's `optimize` goal. The outcome is that of the new scene, which has
/// the next seed; the simulator keeps its own.
Outcome optimize_outcome(Simulator& simulator, const SolveControl& control = {});

/// How one layer changes from one run to another. The statistics are of the outdoor pixels with a signal in both.
struct LayerChange {
  std::string layer;
  double mean_db = 0, median_db = 0;
  double percent_higher = 0, percent_lower = 0;  ///< By more than two standard errors.
  /// Of all pixels, those with a signal only before, and only after.
  uint64_t pixels_lost = 0, pixels_gained = 0;
};

/// A setting in which two runs differ. The values are JSON, or empty where a run has none.
struct SettingChange {
  std::string key, before, after;
};

/// What to know before trusting a difference.
struct DifferenceNotes {
  std::vector<SettingChange> settings;
  Warnings warnings;
};

/// Puts what the results in `after` have more than those in `before` in a folder, whole or not at all.
std::vector<LayerChange> write_difference(const std::filesystem::path& before, const std::filesystem::path& after,
                                          const std::filesystem::path& out, DifferenceNotes* notes = nullptr);

/// Writes the scene's geometry to a .glb file, whole or not at all. Throws InputError if that would replace anything
/// but an untouched export which the scene does not read.
void export_geometry(const Scene& scene, const std::filesystem::path& file);

/// Throws InputError if the scene has no measurements.
void check_can_calibrate(const Scene& scene);

/// Puts the files of a run in a folder, whole or not at all, and returns their names.
std::vector<std::string> save_outcome(const Outcome& outcome, const std::filesystem::path& out,
                                      const std::function<void()>& poll = {});

}  // namespace rfsim
