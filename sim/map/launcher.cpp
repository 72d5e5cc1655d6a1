#include "sim/map/launcher.hpp"

#include <algorithm>
#include <utility>

#include "sim/map/kernel/passes.hpp"
#include "sim/physics/buildings.hpp"
#include "sim/physics/scattering.hpp"

namespace rfsim {

Walls walls_for_map(const Scene& scene, World& world, Uploads& uploads) {
  Walls walls = world.walls(scene.solver);
  walls.bodies = world.bodies(scene);
  if (has_diffuse_rays(scene)) walls.lobes = uploads.copy(make_lobes(scene.materials));
  return walls;
}

Launcher::Launcher(const Scene& scene, const TracePlan& plan, World& world, const MapSurface& surface,
                   const SolveControl& control)
    : scene_(scene),
      world_(world),
      control_(control),
      plan_(plan),
      schedule_(plan.schedule),
      uploads_(world.backend()) {
  batch_.walls = walls_for_map(scene, world, uploads_);
  batch_.surface = surface;
  batch_.bundle_bits = schedule_.bundle_bits;
  batch_.has_clutter = clutter_of(scene) != Clutter::none;
  batch_.delays = scene.map_delay_spread;
  if (control.team != nullptr) {
    batch_.worker = control.team->rank();
    batch_.workers = control.team->size();
  }

  // The workers of a team must form the same batches, whatever memory each has.
  constexpr size_t kTeamBatchBytes = size_t{256} << 20;
  const size_t bytes = batch_.workers > 1 ? kTeamBatchBytes : world.backend().batch_memory();
  const size_t by_memory = bytes / (schedule_.sums_per_round * sizeof(uint64_t));
  const size_t by_numbering = (size_t{1} << 30) / (schedule_.rays_in(0) / kRayGranule + 1);
  const size_t wanted = schedule_.guides_specular ? 1 : scene.transmitters.size() * schedule_.rounds;
  rounds_at_once_ =
      std::max<size_t>(std::min({by_memory, by_numbering, wanted}) / schedule_.bundle(), 1) * schedule_.bundle();
}

ExactSums Launcher::sums(size_t round) {
  if (sums_.size() == 0) sums_ = Buffer<uint64_t>(world_.backend(), rounds_at_once_ * schedule_.sums_per_round);
  if (!std::exchange(sums_are_clear_, true)) sums_.fill_bytes(0);
  const size_t member = round % schedule_.bundle();
  return {sums_.data() + (round - member) * schedule_.sums_per_round + member, batch_.surface.cells(),
          schedule_.bundle_bits};
}

void Launcher::trace(const MapPass& pass, uint64_t items, uint32_t cost) {
  Processor& backend = world_.backend();
  // Every worker has done all that came before; only the rays are shared.
  if (batch_.workers > 1) work_ += backend.take_work();
  const uint64_t wanted = scene_.launch.batch > 0 ? scene_.launch.batch : backend.rays_per_launch() / cost;
  const uint64_t step = (wanted + kRayGranule - 1) / kRayGranule * kRayGranule;
  for (uint64_t first = 0; first < items; first += step) {
    const uint64_t size = std::min(step, items - first);
    world_.run(
        pass,
        {.count = size, .first = first, .is_ray_kernel = true, .overrides = scene_.launch, .steps_per_item = cost});
    if (!control_.progress) continue;
    backend.wait();
    report(std::min(share_done_ + share_per_ray_ * static_cast<double>(size * batch_.workers), share_expected_));
  }
  if (batch_.workers == 1) return;
  Work shared = backend.take_work();
  control_.team->sum(&shared.segments, 1);
  shared.ray_segments = shared.segments;
  work_ += shared;
}

void Launcher::share(const Buffer<uint64_t>& numbers, size_t count) {
  if (batch_.workers == 1 || count == 0) return;
  if (world_.backend().is_host()) return control_.team->sum(numbers.data(), count);
  std::vector<uint64_t> host = numbers.to_vector(count);
  control_.team->sum(host.data(), count);
  world_.backend().copy_in(numbers.data(), host.data(), count * sizeof(uint64_t));
}

void Launcher::run_interruptibly(const MapPass& pass, uint64_t items, uint32_t rays_per_item) {
  const Processor& backend = world_.backend();
  if (!backend.is_host() || !control_.progress)
    return world_.run(pass, {.count = items, .steps_per_item = rays_per_item});
  const uint64_t step = std::max<uint64_t>(backend.rays_per_launch() / rays_per_item / kRayGranule, 1) * kRayGranule;
  for (uint64_t first = 0; first < items; first += step) {
    world_.run(pass, {std::min(step, items - first), first});
    report(share_done_);
  }
}

void Launcher::expect(uint64_t rays, double share) {
  share_expected_ = share;
  share_per_ray_ = (share - share_done_) / static_cast<double>(std::max<uint64_t>(rays, 1));
}

void Launcher::report(double share) {
  share_done_ = share;
  if (control_.progress) control_.progress(share);
}

}  // namespace rfsim
