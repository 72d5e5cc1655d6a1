#pragma once
// Everything a sweep measured, as sweep.json stores it. All analysis starts from here and needs no device.

#include <compare>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "bench/record/cards.hpp"
#include "bench/record/reuse.hpp"
#include "rfsim/results.hpp"
#include "rfsim/scene.hpp"
#include "sim/device/ledger.hpp"

namespace rfsim::bench {

/// What is computed. On one back end, equal work must give equal results.
struct Work {
  std::string scene;
  uint64_t rays = 0;  ///< Per transmitter. 0 for a job as it stands.
  uint32_t depth = 0;

  friend auto operator<=>(const Work&, const Work&) = default;
};

enum class Policy { adaptive, fixed_grid, thread_per_ray, searched };

/// How it is computed.
struct Setup {
  bool gpu = false;
  uint32_t threads = 0;  ///< On the CPU.
  uint32_t sms = 0;      ///< The partition asked for; 0 is the whole GPU.
  Policy policy = Policy::adaptive;
  uint32_t launches = 0;  ///< 0 leaves the number to the planner.
  bool flushed = false;   ///< L2 is emptied before each run.
  uint32_t l1_kb = 0;     ///< What a carve-out for shared memory leaves of L1; 0 is all of it.

  friend auto operator<=>(const Setup&, const Setup&) = default;
};

struct Point {
  Work work;
  Setup setup;
  std::vector<std::string> axes{};  ///< Those it lies on.
  std::string skipped{};            ///< Why it has no samples.
  uint64_t rays = 0;                ///< Launched, from all transmitters.
  uint64_t segments = 0;
  uint64_t kernel_segments = 0;  ///< Those traced within `kernel_ms`.
  std::string checksum{};
  LaunchReport launch{};
  // One sample per repetition.
  std::vector<double> ray_kernel_ms{}, cell_passes_ms{}, trace_ms{}, download_ms{};

  [[nodiscard]] bool measured() const { return !trace_ms.empty(); }
  /// The median time of the ray kernel, or of the whole solver in a job without a map.
  [[nodiscard]] double kernel_ms() const;
  [[nodiscard]] double noise() const;
  [[nodiscard]] double segments_per_s() const { return static_cast<double>(kernel_segments) / kernel_ms() * 1e3; }
  [[nodiscard]] bool on_axis(const std::string& axis) const;
};

/// One trial of the exhaustive search for the best launch.
struct Trial {
  Work work;
  uint32_t block = 0, grid = 0;
  double ray_kernel_ms = 0;
};

struct SceneFacts {
  std::string name;
  std::string family;       ///< `city` (growing extent), `detail` (fixed extent) or `user`.
  std::string fingerprint;  ///< Of all that decides the work, apart from rays and depth.
  bool held_out = false;    ///< Never used to fit the model.
  uint64_t triangles = 0, bvh_bytes = 0, cells = 0, transmitters = 0;
  double load_ms = 0, build_ms = 0, upload_ms = 0;
  /// Only fingerprints of one method compare. Raise it whenever scene_fingerprint() gives other values.
  uint32_t fingerprint_method = 3;
};

/// What warps do, from the production traversal run on the host. Counts are means per warp of 32 rays.
struct Profile {
  Work work;
  uint64_t sampled_warps = 0;
  double warps = 0;  ///< In the whole job.
  double spans = 0;  ///< The job over the part of it that the sample is spread across: a round, or several small ones.
  double segments = 0;
  // Steps that the lanes take together.
  double node_steps = 0, triangle_steps = 0, segment_steps = 0;
  double active_lanes = 0;   ///< Of 32, in a step of the traversal.
  double slowest_warp = 0;   ///< Its steps over the mean's.
  double sectors = 0;        ///< Of 32 bytes, asked of L1.
  double touched_bytes = 0;  ///< Distinct bytes of geometry that the whole job reads.
  MissCurve l1_sectors;      ///< Sectors per warp that miss an L1 of each size.
  MissCurve l1_steps;        ///< Steps per warp in which any sector does.
  MissCurve l2_sectors;      ///< Sectors per span that miss an L2 of each size, once it is warm.
};

/// A whole job in a new process.
struct ColdRun {
  Work work;
  /// `cpu`; `gpu`; `jit` for the GPU with PTX compiled at start-up; `cached` for the run after that.
  std::string mode;
  std::string skipped{};
  bool chosen_by_auto = false;
  std::vector<double> wall_ms{};
  Timings timing_ms{};       ///< Of the run with the median wall time.
  uint64_t cache_bytes = 0;  ///< That the driver kept of what it compiled.
};

/// Hardware counters of the ray kernel, read by ncu with the caches emptied first.
struct Counters {
  Work work;
  double l1_hit_rate = 0, l2_hit_rate = 0, active_lanes = 0;
  double l1_sectors = 0, l2_sectors = 0, instructions = 0, dram_bytes = 0;
};

/// What the warps of a pass do in the trees, from a dry run on the host.
struct PassProfile {
  std::string pass;
  double segments_per_item = 0;  ///< Of the sample.
  double dry_run_warps = 0;      ///< In a launch of the dry run, whose neighbouring rays lie further apart.
  Profile warps;
};

/// A whole solve on the GPU, warm.
struct JobRun {
  uint32_t sms = 0;  ///< Of the partition; 0 is the whole GPU.
  std::vector<double> solver_ms;
  Ledger ledger;  ///< Of the run with the median time.
};

/// The best way found to launch one pass of a job, timed again beside the planner's.
struct PassSearch {
  std::string pass;
  double share = 0;  ///< Of the solver's time.
  double adaptive_ms = 0, best_ms = 0;
  uint32_t block = 0, most_waves = 0;  ///< 0 is the planner's.
};

/// A pass as ncu counts it, with the caches emptied first. Instructions are those of warps.
struct PassCounters {
  std::string pass;
  double instructions = 0, fp64_instructions = 0, dram_bytes = 0;
};

/// The name of the job of `--scene`.
inline constexpr const char* kOwnJob = "job";

/// A job with every mechanism that its scene asks for.
struct Job {
  std::string name;
  std::string summary;     ///< Such as `map of 4e4 cells`.
  bool held_out = false;   ///< Never used to fit the model.
  std::string unmodelled;  ///< Work in it that the model does not know. Nothing is then predicted.
  uint64_t rays = 0;       ///< For each transmitter, if the scene fixes them.
  uint64_t device_bytes = 0;
  double prepare_ms = 0;  ///< Loading and building, on this machine.
  Ledger expected;        ///< From the dry run alone, without times.
  std::vector<PassProfile> profiles;
  std::vector<JobRun> runs;
  std::vector<PassSearch> searches;
  std::vector<PassCounters> counters;

  // Null if there is none.
  [[nodiscard]] const JobRun* run(uint32_t sms = 0) const;
  [[nodiscard]] const PassProfile* profile(const std::string& pass) const;
  /// The key of its cold runs.
  [[nodiscard]] Work as_it_stands() const { return {name}; }
};

struct Machine {
  std::string cpu;
  uint32_t threads = 0;
  std::optional<Card> gpu;
  std::string driver, runtime;
  bool native_code = true;
  double context_ms = 0, module_ms = 0;
  std::string version, build_flags;

  [[nodiscard]] std::string name() const { return gpu ? gpu->name : cpu; }
};

struct Record {
  bool complete = false;
  double elapsed_s = 0;
  Machine machine;
  Work reference;  ///< What an axis holds fixed while it varies its own quantity.
  std::vector<std::string> left_out;
  std::vector<Card> cards;
  std::vector<SceneFacts> scenes;
  std::vector<Point> points;
  std::vector<Trial> trials;
  std::vector<Profile> profiles;
  std::vector<ColdRun> cold_runs;
  std::vector<Counters> counters;
  std::vector<Job> jobs;

  // Null if absent or skipped.
  [[nodiscard]] const SceneFacts* scene(const std::string& name) const;
  [[nodiscard]] const Point* point(const Work& work, const Setup& setup) const;
  [[nodiscard]] const Profile* profile(const Work& work) const;
  [[nodiscard]] const Job* job(const std::string& name) const;
  [[nodiscard]] const ColdRun* cold_run(const Work& work, const std::string& mode) const;

  [[nodiscard]] Work reference_on(const std::string& scene) const { return {scene, reference.rays, reference.depth}; }
  [[nodiscard]] Setup all_threads() const { return {.threads = machine.threads}; }
  /// The whole GPU if there is one, else all threads.
  [[nodiscard]] Setup main_setup() const { return machine.gpu ? Setup{.gpu = true} : all_threads(); }
  /// The measured points of a setup that differ from the reference in rays alone, fewest first.
  [[nodiscard]] std::vector<const Point*> along_rays(const Setup& setup) const;
  /// The same for the scenes of a family, smallest first.
  [[nodiscard]] std::vector<const Point*> along_scenes(const std::string& family, const Setup& setup) const;
  /// Every setup that has a measured point.
  [[nodiscard]] std::vector<Setup> setups() const;
  [[nodiscard]] bool is_own_job() const { return job(kOwnJob) || (!scenes.empty() && scenes.front().family == "user"); }
};

/// What a setup asks of the planner, for a job of that many rays in all.
LaunchOverrides launch_overrides(const Setup& setup, uint64_t rays);

std::string policy_name(Policy policy);
/// Such as `GPU, 16 SMs, fixed grid`.
std::string describe(const Setup& setup);
std::string describe(const Work& work);

/// Throws if `point` has other segments or another checksum than a point of the same work and back end.
void check_same_work(const Record& record, const Point& point);

Record read_record(const std::filesystem::path& file);
/// The sweep that ships with the program, which stands in where a machine has no GPU to measure.
const Record& recorded_sweep();

}  // namespace rfsim::bench
