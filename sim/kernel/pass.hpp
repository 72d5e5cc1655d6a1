#pragma once
// The kinds of pass, and how an item of each is run. A ray pass is a struct with a `State` and three steps:
//   start(tracer, index, state, segments) -> whether there is a ray
//   next_ray(state)                       -> the segment to trace
//   advance(state, hit)                   -> whether it goes on; this is where the pass deposits or records
// The GPU runs them one ray to a thread (run_item); the CPU runs them for a packet of rays at a time.

#include <type_traits>

#include "geometry/kernel/ray.hpp"

namespace rfsim {

template <class Pass, class = void>
inline constexpr bool kIsRayPass = false;
template <class Pass>
inline constexpr bool kIsRayPass<Pass, std::void_t<typename Pass::State>> = true;

/// A pass whose items each ask whether `ray_of(index)` is blocked, and hand the answer to `record(index, blocked)`.
template <class Pass, class = void>
inline constexpr bool kIsShadowPass = false;
template <class Pass>
inline constexpr bool kIsShadowPass<Pass, std::void_t<decltype(&Pass::ray_of)>> = true;

/// A pass sets `kPartsWays` if its items are long and seldom take the same branches. A warp runs such items nearly one
/// after another, so a GPU with warps to spare gives each only a few.
template <class Pass, class = void>
inline constexpr bool kItemsPartWays = false;
template <class Pass>
inline constexpr bool kItemsPartWays<Pass, std::void_t<decltype(Pass::kPartsWays)>> = Pass::kPartsWays;

/// Does one item of any pass, and returns the number of segments it traced. Any other kind of pass has
/// `operator()(tracer, index)`, returning that number or nothing.
template <class Pass, class Tracer>
RF_HD uint32_t run_item(const Pass& pass, const Tracer& tracer, uint64_t index) {
  if constexpr (kIsRayPass<Pass>) {
    typename Pass::State state;
    uint32_t segments = 0;
    for (bool alive = pass.start(tracer, index, state, segments); alive; ++segments) {
      alive = pass.advance(state, tracer.closest(pass.next_ray(state)));
    }
    return segments;
  } else if constexpr (kIsShadowPass<Pass>) {
    pass.record(index, tracer.blocked(pass.ray_of(index)));
    return 1;
  } else if constexpr (std::is_void_v<decltype(pass(tracer, index))>) {
    pass(tracer, index);
    return 0;
  } else {
    return pass(tracer, index);
  }
}

}  // namespace rfsim
