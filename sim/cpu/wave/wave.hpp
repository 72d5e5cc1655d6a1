#pragma once
// The CPU's fast way to run SourceRayPass<false>: thousands of rays at a time, in vector registers.

#include "geometry/overlaps.hpp"
#include "sim/cpu/wave/packet_tree.hpp"
#include "sim/map/kernel/ray_pass.hpp"

namespace rfsim {

/// Rays that are taken through their lives side by side.
inline constexpr uint32_t kWaveRays = 16 * kRayGranule;

struct WaveScene {
  const PacketTree& tree;
  const Overlaps& overlaps;
};

/// Does the items [begin, end), which are whole granules, and returns their segments. What a ray adds to the map does
/// not depend on the other rays in the call.
using WaveTracer = uint64_t (*)(const RoundBatch& batch, const WaveScene& scene, uint64_t begin, uint64_t end);

WaveTracer avx2_wave_tracer();
WaveTracer avx512_wave_tracer();

/// The widest that this processor can run, of at most so many lanes; null if there is none.
WaveTracer widest_wave_tracer(unsigned most_lanes);

}  // namespace rfsim
