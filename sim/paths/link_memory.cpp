#include "sim/paths/link_memory.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/memory.hpp"
#include "sim/physics/buildings.hpp"
#include "sim/plan/plan.hpp"
#include "sim/scene/objects.hpp"

namespace rfsim {
namespace {

double receivers_asked(const Scene& scene) {
  return static_cast<double>(scene.receivers.size() + (scene.random_receivers ? scene.random_receivers->count : 0));
}

double link_bytes_with(const Scene& scene, double paths, double interactions_per_path) {
  // The job, its simulator, its outcome and the writer of its summary each hold the receivers.
  constexpr double kCopies = 4;
  const double link = sizeof(Link) + paths * (sizeof(Path) + interactions_per_path * sizeof(Interaction));
  return receivers_asked(scene) * (kCopies * sizeof(Receiver) + link * static_cast<double>(scene.transmitters.size()));
}

}  // namespace

double least_link_bytes(const Scene& scene) {
  return link_bytes_with(scene, 1, 0);
}

double likely_link_bytes(const Scene& scene) {
  constexpr double kMirroredPaths = 10, kInteractionsPerPath = 3;
  const SolverSettings& solver = scene.solver;
  if (!has_triangles(scene) || solver.depth() == 0) return least_link_bytes(scene);
  // Diffuse samples fill their allowance, and pruning leaves edges about half of theirs.
  const double allowances = (has_diffuse_rays(scene) ? 1 : 0) + (solver.diffraction ? 0.5 : 0);
  return link_bytes_with(scene, kMirroredPaths + allowances * solver.paths_per_link, kInteractionsPerPath);
}

double likely_search_bytes(const Scene& scene, size_t batch_bytes) {
  constexpr double kPerReceiverRay = 300;
  if (!has_triangles(scene)) return 0;
  return std::min(receivers_asked(scene) * plan_paths(scene.solver).receiver_rays * kPerReceiverRay,
                  static_cast<double>(batch_bytes));
}

double bytes_held(const Link& link) {
  return static_cast<double>(sizeof link + link.paths.size() * sizeof(Path) +
                             link.interactions.size() * sizeof(Interaction) +
                             link.element_paths.size() * sizeof(ElementPath));
}

void check_links_fit(const Scene& scene, double bytes) {
  check_host_memory(bytes,
                    fmt::format("the paths from {} transmitter(s) to {:.0f} receivers need over",
                                scene.transmitters.size(), receivers_asked(scene)),
                    "split the receivers among several runs, or lower solver.paths_per_link");
}

}  // namespace rfsim
