#include "sim/paths/depth_loss.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "geometry/kernel/traversal.hpp"
#include "sim/kernel/complex.hpp"
#include "sim/scene/defaults.hpp"

namespace rfsim {
namespace {

/// Whether some rays from a point still meet a wall when they have used up the depth.
bool has_walls_beyond_depth(World& world, Vec3d from, const SolverSettings& solver) {
  constexpr uint32_t kRays = 256;
  const BvhTracer tracer{world.host_bvh().view()};
  const PreparedGeometry& geometry = world.geometry();
  for (uint32_t i = 0; i < kRays; ++i) {
    const float z = 1 - (2 * static_cast<float>(i) + 1) / kRays;
    const Complex<float> around = phasor(2 * kPi<float> * unit_float(i * kGoldenStep)) * std::sqrt(1 - z * z);
    Ray ray{from.as<float>(), {around.re, around.im, z}, kFar};
    for (uint32_t met = 0;; ++met) {
      const Hit hit = tracer.closest(ray);
      if (!hit.found()) break;
      if (met == solver.depth()) return true;
      const bool through = !solver.reflection || (solver.transmission && subkey(i, met) % 4 == 0);
      const Incidence<float> at = incidence_of(ray.direction, geometry.faces[hit.triangle].normal);
      ray = {departure_point(ray.origin, hit.distance, at, geometry.tolerance(), through),
             through ? ray.direction : at.mirror, kFar};
    }
  }
  return false;
}

}  // namespace

double share_beyond_depth(const Link& link, const SolverSettings& solver) {
  constexpr double kSlowestFall = 0.8;
  double total = 0, last = 0, before_last = 0;
  for (const Path& path : link.paths) {
    total += path.gain;
    if (path.interaction_count > solver.depth() || path.interaction_count + 1 < solver.depth()) continue;
    const auto vertices = std::span(link.interactions).subspan(path.first_interaction, path.interaction_count);
    const auto count = [&](InteractionKind kind) { return std::ranges::count(vertices, kind, &Interaction::kind); };
    const auto reflections = count(InteractionKind::reflection);
    const bool goes_on =
        (mirrors_are_free(solver) && reflections == std::ssize(vertices)) ||
        (walls_are_free(solver) && reflections + count(InteractionKind::transmission) == std::ssize(vertices));
    if (!goes_on && count(InteractionKind::over_roof) == 0)
      (vertices.size() == solver.depth() ? last : before_last) += path.gain;
  }
  if (!(last > 0) || solver.depth() == 0) return 0;
  // Without the order before it, the last one tells nothing of how fast they fall.
  const double fall = before_last > 0 ? std::min(last / before_last, kSlowestFall) : 0;
  return last / total * fall / (1 - fall);
}

void warn_of_depth(const Scene& scene, World& world, const std::vector<double>& shares, Warnings& warnings) {
  std::vector<double> notable;
  for (size_t sender = 0; sender < scene.transmitters.size(); ++sender) {
    const auto own = std::span(shares).subspan(sender * scene.receivers.size(), scene.receivers.size());
    const auto is_notable = [](double share) { return share > kNotableBeyondDepth; };
    if (std::ranges::any_of(own, is_notable) &&
        has_walls_beyond_depth(world, world.to_local(scene.transmitters[sender].position), scene.solver))
      std::ranges::copy_if(own, std::back_inserter(notable), is_notable);
  }
  if (notable.empty() || 10 * notable.size() < shares.size()) return;
  warnings.add(Warning::counting(
      "depth_too_low",
      {fmt::format("{{0}} link(s) lack over 1 dB, and up to about {{1:.0f}} dB, in paths of more than {} interactions; "
                   "raise solver.max_depth",
                   scene.solver.depth()),
       notable.size(), 10 * std::log10(1 + std::ranges::max(notable))}));
}

}  // namespace rfsim
