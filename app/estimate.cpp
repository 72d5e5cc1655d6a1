#include "app/estimate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/memory.hpp"
#include "cuda/device_node.hpp"
#include "cuda/gpu.hpp"
#include "io/document/yaml.hpp"
#include "io/scene/override.hpp"
#include "io/sections/settings.hpp"
#include "sim/cpu/cpu_backend.hpp"
#include "sim/insides.hpp"
#include "sim/network/reach_forecast.hpp"
#include "sim/paths/link_memory.hpp"
#include "sim/physics/buildings.hpp"
#include "sim/scene/objects.hpp"

namespace rfsim {
namespace {

// Nanoseconds on one thread of a server CPU of about 2023.
constexpr double kRayNsPerDecade = 330;    ///< An aimed ray of depth 5, for each power of ten of the triangles.
constexpr double kCellNs = 700;            ///< The direct path, and folding the rounds.
constexpr double kRoofCellNs = 18000;      ///< More for paths over roofs.
constexpr double kStreetCellNs = 20000;    ///< More for the fewest draws of the last street.
constexpr double kLinkNs = 2e6;            ///< Solving the candidate paths of one link.
constexpr double kDiffractedLinkNs = 5e7;  ///< The same with edges.
constexpr double kGuidedRayFactor = 1.5;   ///< Guided rays take the long ways.
constexpr double kUniformRayFactor = 0.4;  ///< Most uniform rays end at once.
constexpr double kWaveFactor = 0.3;        ///< For a map's rays from transmitters, if they go in waves.

/// Its code, its libraries, and the pictures that it draws.
constexpr double kProgramBytes = 60e6;

/// Waves gain less as the tree outgrows the caches.
double wave_factor(double triangles) {
  return std::min(1.0, kWaveFactor * (1 + std::sqrt(triangles / 5e5)));
}

double ray_ns(double triangles, const SolverSettings& solver) {
  const double by_size = kRayNsPerDecade * (std::log10(std::max(triangles, 30.0)) - 0.5);
  return by_size * (solver.sampling == Sampling::uniform ? kUniformRayFactor : 1) *
         (1 + std::min(solver.depth(), 12U)) / 6;
}

/// What the parts of a job cost on one processor, in nanoseconds.
struct PartCosts {
  double ray, wave_factor, cell, trace, link;
};

PartCosts costs_on_cpu(const Plan& plan, const CpuBackend& cpu) {
  const Scene& scene = plan.scene;
  const SolverSettings& solver = scene.solver;
  const bool bounces = has_triangles(scene) && solver.depth() > 0;
  const bool has_waves =
      plan.map && cpu.would_use_waves(scene, plan_trace(scene, *plan.map, {plan.map->sites.data(), 1}));
  const double threads = cpu.threads(), triangles = static_cast<double>(scene.mesh->triangles.size());
  return {.ray = bounces ? ray_ns(triangles, solver) / threads : 0,
          .wave_factor = has_waves ? wave_factor(triangles) : 1,
          .cell = (kCellNs + (bounces && solver.over_roof ? kRoofCellNs : 0) +
                   (street_mechanisms(scene).over_roofs() ? kStreetCellNs : 0)) /
                  threads,
          .trace = 0,
          .link = bounces ? (solver.diffraction ? kDiffractedLinkNs : kLinkNs) / threads : 0};
}

PartCosts costs_on_gpu(const Plan& plan) {
  // In threads of that CPU. Each guided trace also waits for some hundred short launches.
  constexpr double kForRays = 1500, kForCells = 180, kForLinks = 600, kTraceNs = 2e7;
  const PartCosts one = costs_on_cpu(plan, CpuBackend(1));
  return {one.ray / kForRays, 1, one.cell / kForCells, plan.scene.solver.sampling == Sampling::learned ? kTraceNs : 0,
          one.link / kForLinks};
}

double solver_ns(const Plan& plan, const PartCosts& costs) {
  const Scene& scene = plan.scene;
  double ns = 0;
  if (plan.map) {
    const RaySchedule schedule = plan_trace(scene, *plan.map, {plan.map->sites.data(), 1}).schedule;
    const double even = schedule.guides_specular ? 0 : static_cast<double>(schedule.rays) * costs.wave_factor;
    const bool has_stages = schedule.guides_specular || scene.solver.diffraction || has_diffuse_rays(scene);
    const double guided = has_stages ? static_cast<double>(schedule.guided_rays()) * kGuidedRayFactor : 0;
    for (const SitePlan& site : plan.map->sites)
      ns += (even + guided) * costs.ray + static_cast<double>(site.window.cells()) * costs.cell + costs.trace;
    ns *= static_cast<double>(plan.heights_m.size());
  }
  const size_t receivers = scene.receivers.size() + (scene.random_receivers ? scene.random_receivers->count : 0) +
                           (scene.measurements ? scene.measurements->points.size() / scene.transmitters.size() : 0);
  if (receivers > 0) {
    ns += static_cast<double>(scene.transmitters.size()) *
          (static_cast<double>(plan.paths.rays) * costs.ray + static_cast<double>(receivers) * costs.link);
  }
  return ns * scene.time.value_or(TimeSteps{}).count;
}

}  // namespace

bool gpu_may_be_present() {
  return !built_architectures().empty() && has_gpu_device_node();
}

BackendEstimate estimate_backend(const Scene& scene, unsigned threads) {
  const CpuBackend cpu(threads);
  const Plan plan = make_plan(scene, {.is_cpu = true});
  BackendEstimate estimate;
  // The CPU builds a tree of its own, and a GPU starts while its tree is built.
  constexpr double kMoreBuildingNs = 350;
  estimate.cpu_ms =
      (solver_ns(plan, costs_on_cpu(plan, cpu)) + kMoreBuildingNs * static_cast<double>(scene.mesh->triangles.size())) /
      1e6;
  estimate.prefers_gpu = estimate.cpu_ms > kGpuStartMs;
  estimate.reason = fmt::format("auto: the CPU is estimated to need {:.2f} s, and a GPU {:.2f} s just to start",
                                estimate.cpu_ms / 1e3, kGpuStartMs / 1e3);
  return estimate;
}

double estimate_gpu_ms(const Scene& scene) {
  const Plan plan = make_plan(scene, {.is_cpu = false});
  return solver_ns(plan, costs_on_gpu(plan)) / 1e6;
}

JobEstimate estimate_job(const Simulator& simulator, unsigned threads) {
  const Scene& scene = simulator.scene();
  CpuBackend cpu(threads);
  JobEstimate estimate;
  Plan plan = make_plan(scene, {.is_cpu = true}), on_gpu = make_plan(scene, {.is_cpu = false});
  if (plan.map) {
    estimate.warnings = plan_warnings(scene, *plan.map);
    foresee_windows(scene, SimulatorInsides::world(simulator), *plan.map);
    on_gpu.map->sites = plan.map->sites;
    estimate.traces = plan.map->sites.size();
    estimate.traced_share = plan.map->traced_share();
  }
  estimate.memory = memory_needs(scene, plan.map ? plan.map->sites : std::vector<SitePlan>());
  estimate.memory.working = std::max(estimate.memory.working, likely_search_bytes(scene, cpu.batch_memory()));
  // Of time steps, the first stays while each later one is solved and written.
  const double steps_held = std::min(scene.time.value_or(TimeSteps{}).count, 2U);
  estimate.memory.results = kProgramBytes + steps_held * (estimate.memory.results + likely_link_bytes(scene));
  estimate.threads = cpu.threads();
  estimate.cpu_s = solver_ns(plan, costs_on_cpu(plan, cpu)) / 1e9;
  estimate.gpu_s = solver_ns(on_gpu, costs_on_gpu(on_gpu)) / 1e9;
  return estimate;
}

void check_results_fit(const Scene& scene) {
  check_links_fit(scene, least_link_bytes(scene));
  if (scene.map) check_fits(scene, {.results = memory_needs(scene, {}).results + least_link_bytes(scene)});
}

void check_steps_fit(const Scene& scene, const PathResults* paths) {
  double links = 0;
  if (paths != nullptr) {
    for (const Link& link : paths->links) links += bytes_held(link);
  }
  const uint32_t steps = scene.time.value().count;
  const double needed = steps * (memory_needs(scene, {}).results + std::max(links, least_link_bytes(scene)));
  check_host_memory(
      needed, fmt::format("{} time steps need over", steps),
      "solve one moment at a time, or run the scene with the rfsim program, which writes each step to disk");
}

bool surely_prefers_gpu(const std::filesystem::path& scene_file, const std::vector<std::string>& overrides,
                        unsigned threads) {
  // A pipe can be read only once.
  if (!std::filesystem::is_regular_file(scene_file)) return false;
  try {
    Node root = load_yaml(scene_file);
    for (const std::string& assignment : overrides) apply_override(root, assignment, scene_file.parent_path());
    Scene settings;
    read_settings(root, settings);
    const SolverSettings& solver = settings.solver;
    const bool bounces = root.has("geometry") && !root.at("geometry").children().empty() && solver.depth() > 0;
    const double least_ns = static_cast<double>(plan_paths(solver).rays) * ray_ns(0, solver) * kWaveFactor;
    return bounces && least_ns / CpuBackend(threads).threads() / 1e6 > kGpuStartMs;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace rfsim
