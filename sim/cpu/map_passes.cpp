#include "sim/cpu/run_pass.hpp"
#include "sim/cpu/wave/wave.hpp"
#include "sim/map/kernel/passes.hpp"

namespace rfsim {

bool CpuBackend::traces_waves() const {
  return widest_wave_tracer(most_lanes_) != nullptr;
}

void CpuBackend::run(const MapPass& pass, const Tracers& tracers, const Launch& launch) {
  if (tracers.beams != nullptr) {
    const RoundBatch& batch = std::get<SourceRayPass<false>>(pass.kind).batch;
    const WaveScene scene{*tracers.beams, tracers.embree->overlaps()};
    const WaveTracer trace = widest_wave_tracer(most_lanes_);
    run_pieces(launch, kWaveRays, [&](uint64_t begin, uint64_t end) { return trace(batch, scene, begin, end); });
    return;
  }
  std::visit([&](const auto& chosen) { run_on_cpu(*this, chosen, tracers, launch); }, pass.kind);
}

}  // namespace rfsim
