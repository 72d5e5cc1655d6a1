#pragma once
// Random numbers as pure functions of what they are for, so that no result depends on which thread drew them.

#include "geometry/kernel/portable.hpp"

namespace rfsim {

/// A bijection that scatters nearby integers, with the multipliers of Wellons' "lowbias32".
RF_HD uint32_t scramble(uint32_t x) {
  x = (x ^ (x >> 16)) * 0x7FEB352DU;
  x = (x ^ (x >> 15)) * 0x846CA68BU;
  return x ^ (x >> 16);
}

/// The same for 64 bits, with those of SplitMix64 (Steele, Lea and Flood, 2014).
RF_HD uint64_t scramble64(uint64_t x) {
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9ULL;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EBULL;
  return x ^ (x >> 31);
}

/// 2^32 over the golden ratio: its multiples fill a circle most evenly.
inline constexpr uint32_t kGoldenStep = 0x9E3779B9U;

/// An independent key for one of the things that `key` governs.
RF_HD uint32_t subkey(uint32_t key, uint32_t index) {
  return scramble(key + (index + 1) * kGoldenStep);
}

RF_HD uint64_t subkey64(uint64_t key, uint64_t index) {
  return scramble64(key + (index + 1) * 0x9E3779B97F4A7C15ULL);
}

/// The upper half of the product.
RF_HD uint32_t high_product(uint32_t a, uint32_t b) {
  return static_cast<uint32_t>(uint64_t{a} * b >> 32);
}

RF_HD uint32_t reversed_bits(uint32_t x) {
#ifdef __CUDA_ARCH__
  return __brev(x);
#else
  x = __builtin_bswap32(x);
  x = (x >> 4 & 0x0F0F0F0FU) | (x & 0x0F0F0F0FU) << 4;
  x = (x >> 2 & 0x33333333U) | (x & 0x33333333U) << 2;
  return (x >> 1 & 0x55555555U) | (x & 0x55555555U) << 1;
#endif
}

RF_HD uint32_t set_bits(uint64_t x) {
#ifdef __CUDA_ARCH__
  return __popcll(x);
#else
  return __builtin_popcountll(x);
#endif
}

RF_HD uint32_t lowest_bit(uint32_t nonzero) {
  return set_bits(~nonzero & (nonzero - 1));
}

/// Its generator matrix is Pascal's triangle modulo 2, which factors into five steps. The first is `reversed_bits`.
RF_HD uint32_t second_sobol_dimension(uint32_t index) {
  index ^= index >> 1 & 0x55555555U;
  index ^= index >> 2 & 0x33333333U;
  index ^= index >> 4 & 0x0F0F0F0FU;
  index ^= index >> 8 & 0x00FF00FFU;
  return reversed_bits(index ^ index >> 16);
}

/// For exponents from -126 to 127, written straight into a float's exponent bits.
RF_HD float power_of_two(int exponent) {
  return bits_as<float>(static_cast<uint32_t>(exponent + 127) << 23);
}

/// floor(log2(value)) of a positive number, from the same bits; -127 for 0.
RF_HD int binary_exponent(float value) {
  return static_cast<int>(bits_as<uint32_t>(value) >> 23) - 127;
}

/// In [0, 1), from the high bits.
RF_HD float unit_float(uint32_t bits) {
  return static_cast<float>(bits >> 8) * 0x1p-24F;
}

}  // namespace rfsim
