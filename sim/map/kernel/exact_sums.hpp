#pragma once
// Sums that do not depend on the order of their terms. A term goes, as an integer of 12 to 32 bits, into one of four
// 64-bit bins that lie 20 binary exponents apart: one atomic add covers 240 dB at a precision of 0.001 dB.

#include "geometry/kernel/portable.hpp"
#include "sim/plan/kernel/slices.hpp"

namespace rfsim {

struct ExactSums {
  static constexpr int kBins = kBinsPerSum;
  static constexpr int kBinBits = 20;
  /// A term of 1, which is a ray at the antenna's peak gain, is 2^14 in the first bin.
  static constexpr int kFirstScaleBits = 14;

  uint64_t* bins = nullptr;  ///< [moment of the delay][bin][cell], with room for the other rounds of a bundle.
  uint32_t cells = 0;
  uint32_t bundle_bits = 0;

  RF_HD static int bin_of(float term) {
    return (term < 0x1p-2F ? 1 : 0) + (term < 0x1p-22F ? 1 : 0) + (term < 0x1p-42F ? 1 : 0);
  }

  RF_HD void add(uint32_t moment, uint32_t cell, float term) const {
    if (!(term > 0)) return;
    term = min_of(term, 0x1p30F);
    const int bin = bin_of(term);
    const auto scale = bits_as<float>((127 + kFirstScaleBits + kBinBits * bin) << 23);
    atomic_add(find(moment, bin, cell), static_cast<uint64_t>(std::llrint(term * scale)));
  }

  /// No thread may be adding.
  [[nodiscard]] RF_HD double read(uint32_t moment, uint32_t cell) const {
    double sum = 0;
    for (int bin = kBins - 1; bin >= 0; --bin)
      sum = sum / (1 << kBinBits) + static_cast<double>(*find(moment, bin, cell));
    return sum / (1 << kFirstScaleBits);
  }

  /// The same, and clears it.
  [[nodiscard]] RF_HD double take(uint32_t moment, uint32_t cell) const {
    const double sum = read(moment, cell);
    for (int bin = 0; bin < kBins && sum > 0; ++bin) *find(moment, bin, cell) = 0;
    return sum;
  }

  [[nodiscard]] RF_HD uint64_t* find(uint32_t moment, uint32_t bin, uint32_t cell) const {
    return bins + ((size_t{moment * kBins + bin} * cells + cell) << bundle_bits);
  }
};

}  // namespace rfsim
