#pragma once
// Runs any pass on the CPU. Included only where CpuRunner::run is defined for a family of passes.

#include "sim/cpu/cpu_runner.hpp"
#include "sim/kernel/lattice.hpp"
#include "sim/kernel/pass.hpp"

namespace rfsim {

/// Takes up to a granule of rays through their lives side by side, so that Embree can trace them as packets.
/// Granules are fixed by the scene, so the packets, and with them the ties, are the same on every run.
template <class Pass>
uint64_t trace_granule(const Pass& pass, const EmbreeTracer& tracer, uint64_t begin, uint64_t end) {
  typename Pass::State states[kRayGranule];
  uint16_t living[kRayGranule];
  Ray rays[kRayGranule];
  Hit hits[kRayGranule];
  uint32_t segments = 0;
  uint16_t alive = 0;
  for (uint64_t index = begin; index < end; ++index) {
    living[alive] = alive;
    if (pass.start(tracer, index, states[alive], segments)) ++alive;
  }
  while (alive > 0) {
    for (uint16_t i = 0; i < alive; ++i) rays[i] = pass.next_ray(states[living[i]]);
    tracer.closest(rays, alive, hits);
    segments += alive;
    uint16_t kept = 0;
    for (uint16_t i = 0; i < alive; ++i) {
      if (pass.advance(states[living[i]], hits[i])) living[kept++] = living[i];
    }
    alive = kept;
  }
  return segments;
}

template <class Pass>
void run_on_cpu(CpuBackend& backend, const Pass& pass, const EmbreeTracer& tracer, const Launch& launch) {
  backend.run_pieces(launch, kIsRayPass<Pass> ? kRayGranule : 16, [&](uint64_t begin, uint64_t end) {
    const Pass local = pass;
    uint64_t segments = 0;
    if constexpr (kIsRayPass<Pass>) {
      for (; begin < end; begin += kRayGranule) {
        segments += trace_granule(local, tracer, begin, min_of<uint64_t>(begin + kRayGranule, end));
      }
    } else if constexpr (kIsShadowPass<Pass>) {
      segments = end - begin;
      const uint64_t first = begin;
      tracer.test_each(
          segments, [&](uint32_t i) { return local.ray_of(first + i); },
          [&](const Ray& /*ray*/, bool blocked) { local.record(begin++, blocked); });
    } else {
      for (; begin < end; ++begin) segments += run_item(local, tracer, begin);
    }
    return segments;
  });
}

}  // namespace rfsim
