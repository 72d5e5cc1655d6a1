#pragma once
// What the host and the device each do in their own way. Kernel headers are C++17.

#include <cmath>
#include <cstdint>
#include <cstring>

#include "rfsim/kernel/vec.hpp"

#ifdef __CUDACC__
#define RF_HD_OUTLINED __host__ __device__ __noinline__
#elif defined(RFSIM_PLAIN_INLINE)
// Under names of their own, or the linker could give these slower copies to a solve.
#define RF_HD_OUTLINED __attribute__((noinline, abi_tag("plain")))
#else
#define RF_HD_OUTLINED __attribute__((noinline))
#endif

namespace rfsim {

// Physics calls these without their namespace, so that other kinds of number can bring their own.
using std::abs;
using std::atan2;
using std::exp;
using std::log;
using std::rint;
using std::sin;
using std::sqrt;
using std::tan;

template <class To, class From>
RF_HD To bits_as(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

/// Adding this rounds a float below 2^22 to a whole number, which is then in the sum's low bits.
inline constexpr float kRoundingShift = 0x1.8p23F;

/// For powers from -80 to 80.
RF_HD double exponential(double power) {
  return std::exp(power);
}

RF_HD float exponential(float power) {
#ifdef __CUDA_ARCH__
  return std::exp(power);
#else
  // A power of two times a Taylor series, whose bits depend on no maths library. ln 2 is taken off in two parts.
  const float rounded = kRoundingShift + power * 1.44269504F, doublings = rounded - kRoundingShift;
  const float x = (power - doublings * 0.693359375F) + doublings * 2.12194440e-4F;
  const float series = 1 + x * (1 + x * (1.F / 2 + x * (1.F / 6 + x * (1.F / 24 + x * (1.F / 120 + x * (1.F / 720))))));
  return series * bits_as<float>((bits_as<uint32_t>(rounded) + 127) << 23);
#endif
}

/// Adds to a counter shared by all threads of a pass, and returns its previous value.
RF_HD uint64_t atomic_add(uint64_t* counter, uint64_t amount) {
#ifdef __CUDA_ARCH__
  return atomicAdd(reinterpret_cast<unsigned long long*>(counter), static_cast<unsigned long long>(amount));
#else
  return __atomic_fetch_add(counter, amount, __ATOMIC_RELAXED);
#endif
}

/// The same for an amount below 32. The lanes of a warp make one addition, since a GPU serves one counter slowly.
RF_HD uint64_t atomic_add_few(uint64_t* counter, uint32_t amount) {
#ifdef __CUDA_ARCH__
  const uint32_t lanes = __activemask(), earlier = lanes & ((1U << threadIdx.x % 32) - 1);
  uint32_t before = 0, total = 0;
  for (int bit = 0; bit < 5; ++bit) {
    const uint32_t votes = __ballot_sync(lanes, amount >> bit & 1);
    before += __popc(votes & earlier) << bit;
    total += __popc(votes) << bit;
  }
  const unsigned long long first = earlier == 0 && total > 0 ? atomic_add(counter, total) : 0;
  return __shfl_sync(lanes, first, __ffs(lanes) - 1) + before;
#else
  return amount > 0 ? atomic_add(counter, amount) : 0;
#endif
}

/// Raises a shared number to at least `value`.
RF_HD void atomic_raise(uint64_t* number, uint64_t value) {
#ifdef __CUDA_ARCH__
  atomicMax(reinterpret_cast<unsigned long long*>(number), static_cast<unsigned long long>(value));
#else
  uint64_t seen = __atomic_load_n(number, __ATOMIC_RELAXED);
  while (seen < value && !__atomic_compare_exchange_n(number, &seen, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
#endif
}

/// Raises a shared, non-negative number to at least `value`. Such floats sort as their bits do.
RF_HD void atomic_raise(float* number, float value) {
  auto* bits = reinterpret_cast<uint32_t*>(number);
#ifdef __CUDA_ARCH__
  atomicMax(bits, bits_as<uint32_t>(value));
#else
  uint32_t seen = __atomic_load_n(bits, __ATOMIC_RELAXED);
  while (seen < bits_as<uint32_t>(value) && !__atomic_compare_exchange_n(bits, &seen, bits_as<uint32_t>(value), true,
                                                                         __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
#endif
}

}  // namespace rfsim
