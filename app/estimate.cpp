#include "app/estimate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "cuda/gpu.hpp"
#include "io/scene/settings.hpp"
#include "io/scene/yaml.hpp"
#include "sim/cpu/cpu_backend.hpp"
#include "sim/map/layout.hpp"
#include "sim/physics/buildings.hpp"

namespace rfsim {
namespace {

// Nanoseconds on one thread of a server CPU of about 2023.
constexpr double kRayNsPerDecade = 330;    ///< An aimed ray of depth 5, for each power of ten of the triangles.
constexpr double kCellNs = 700;            ///< The direct path, and folding the rounds.
constexpr double kRoofCellNs = 5000;       ///< More for paths over roofs.
constexpr double kStreetCellNs = 10000;    ///< More for the fewest draws of the last street.
constexpr double kLinkNs = 2e6;            ///< Solving the candidate paths of one link.
constexpr double kDiffractedLinkNs = 5e7;  ///< The same with edges.
constexpr double kGuidedRayFactor = 1.5;   ///< Guided rays take the long ways.
constexpr double kUniformRayFactor = 0.4;  ///< Most uniform rays end at once.
constexpr double kWaveFactor = 0.3;        ///< For a map's rays from transmitters, if they go in waves.

double ray_ns(double triangles, const SolverSettings& solver) {
  const double by_size = kRayNsPerDecade * (std::log10(std::max(triangles, 30.0)) - 0.5);
  return by_size * (solver.sampling == Sampling::uniform ? kUniformRayFactor : 1) *
         (1 + std::min(solver.max_depth, 12U)) / 6;
}

double cpu_ns_per_transmitter(const Scene& scene, const CpuBackend& cpu) {
  const SolverSettings& solver = scene.solver;
  const auto triangles = static_cast<double>(scene.mesh->triangles.size());
  const bool bounces = triangles > 0 && solver.max_depth > 0;
  double ns = 0;
  const double rays_ns = bounces ? static_cast<double>(solver.rays) * ray_ns(triangles, solver) : 0;
  if (scene.map) {
    const SamplingPlan plan(with_rays_chosen(scene, true));
    const double unguided =
        plan.learns_specular ? 0 : static_cast<double>(plan.rays) * (cpu.would_use_waves(scene) ? kWaveFactor : 1);
    const bool has_stages = plan.learns_specular || solver.diffraction || has_diffuse_rays(scene);
    const double guided = has_stages ? static_cast<double>(plan.guided_rays) * kGuidedRayFactor : 0;
    if (bounces) ns += (unguided + guided) * ray_ns(triangles, solver);
    ns += static_cast<double>(scene.map->cells()) * (kCellNs + (bounces && solver.over_roof ? kRoofCellNs : 0) +
                                                     (street_mechanisms(scene).over_roofs() ? kStreetCellNs : 0));
  }
  const size_t receivers = scene.receivers.size() + (scene.random_receivers ? scene.random_receivers->count : 0) +
                           (scene.measurements ? scene.measurements->points.size() / scene.transmitters.size() : 0);
  if (receivers > 0 && bounces)
    ns += rays_ns + static_cast<double>(receivers) * (solver.diffraction ? kDiffractedLinkNs : kLinkNs);
  return ns;
}

}  // namespace

bool gpu_may_be_present() {
  std::error_code unknown;
  const auto present = [&](const char* node) { return std::filesystem::exists(node, unknown); };
  // The second is WSL's, and the third a Jetson's.
  return !built_architectures().empty() && (present("/dev/nvidiactl") || present("/dev/dxg") || present("/dev/nvmap"));
}

BackendEstimate estimate_backend(const Scene& scene, unsigned threads) {
  const CpuBackend cpu(threads);
  BackendEstimate estimate;
  estimate.cpu_ms =
      cpu_ns_per_transmitter(scene, cpu) * static_cast<double>(scene.transmitters.size()) / cpu.threads() / 1e6;
  estimate.prefers_gpu = estimate.cpu_ms > kGpuStartMs;
  estimate.reason = fmt::format("auto: the CPU is estimated to need {:.2f} s, and a GPU {:.2f} s just to start",
                                estimate.cpu_ms / 1e3, kGpuStartMs / 1e3);
  return estimate;
}

bool surely_prefers_gpu(const std::filesystem::path& scene_file, const std::vector<std::string>& overrides,
                        unsigned threads) {
  // A pipe can be read only once.
  if (!std::filesystem::is_regular_file(scene_file)) return false;
  try {
    Node root = load_yaml(scene_file);
    for (const std::string& assignment : overrides) apply_override(root, assignment, scene_file.parent_path());
    SolverSettings solver;
    if (const Node* node = root.find("solver")) read_solver(*node, solver);
    const bool bounces = root.has("geometry") && !root.at("geometry").children().empty() && solver.max_depth > 0;
    const double least_ns = static_cast<double>(solver.rays) * ray_ns(0, solver) * kWaveFactor;
    return bounces && least_ns / CpuBackend(threads).threads() / 1e6 > kGpuStartMs;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace rfsim
