#include <algorithm>

#include "sim/cpu/run_pass.hpp"
#include "sim/cpu/wave/wave.hpp"
#include "sim/map/kernel/passes.hpp"
#include "sim/map/launcher.hpp"
#include "sim/scene/objects.hpp"

namespace rfsim {
namespace {

/// With fewer than three rays side by side to a triangle, neighbours seldom hit the same one.
bool is_dense_enough_for_waves(uint64_t rays_per_bundle, uint64_t triangles) {
  return rays_per_bundle >= 3 * triangles;
}

}  // namespace

bool CpuBackend::would_use_waves(const Scene& scene, const TracePlan& plan) const {
  const RaySchedule& schedule = plan.schedule;
  return widest_wave_tracer(most_lanes_) != nullptr && !plan.has_general_source_rays && !schedule.guides_specular &&
         std::ranges::none_of(scene.objects, is_loose) &&
         is_dense_enough_for_waves(uint64_t{schedule.rays_in(0)} * schedule.bundle(), scene.mesh->triangles.size());
}

std::unique_ptr<PassRunner> CpuBackend::runner_for(World& world) {
  return std::make_unique<CpuRunner>(*this, world);
}

bool CpuRunner::run_in_waves(const MapPass& pass, const Launch& launch) {
  const auto* rays = std::get_if<SourceRayPass<false>>(&pass.kind);
  const WaveTracer trace = widest_wave_tracer(backend_.most_lanes_);
  if (rays == nullptr || trace == nullptr || world_.loose_tree().nodes != nullptr ||
      !is_dense_enough_for_waves(uint64_t{rays->batch.granules_per_bundle} * kRayGranule,
                                 world_.geometry().triangles.size())) {
    return false;
  }
  if (!packet_tree_) world_.build([&] { packet_tree_ = std::make_unique<PacketTree>(world_.fixed_geometry()); });
  const WaveScene scene{*packet_tree_, embree().overlaps()};
  backend_.run_pieces(launch, kWaveRays,
                      [&](uint64_t begin, uint64_t end) { return trace(rays->batch, scene, begin, end); });
  ++backend_.launches_in_waves_;
  return true;
}

void CpuRunner::run(const MapPass& pass, const Launch& launch) {
  if (run_in_waves(pass, launch)) return;
  std::visit([&](const auto& chosen) { run_on_cpu(backend_, chosen, embree(), launch); }, pass.kind);
}

}  // namespace rfsim
