#pragma once
// How a ray writes down what it discovered, so that sorting drops the repeats.

#include "sim/kernel/random.hpp"
#include "sim/paths/kernel/records.hpp"

namespace rfsim {

/// A discovery's key is its kind and a 62-bit hash of the source, the mirrors and the feature. The last step of the
/// hash can be undone, which leads to the key of the chain before it. A chain's kind is 0, so chains sort first.
namespace discovery_key {

inline constexpr int kKindShift = 62;
inline constexpr uint64_t kHashMask = (uint64_t{1} << kKindShift) - 1;
inline constexpr uint64_t kMultiplier = 0xBF58476D1CE4E5B9ULL, kInverse = 0x96DE1B173F119089ULL;
static_assert(kMultiplier * kInverse == 1);

RF_HD uint64_t salt(FeatureKind kind, uint32_t index) {
  return subkey64(static_cast<uint64_t>(kind) + 1, index);
}
RF_HD uint64_t of_source(uint32_t source) {
  return subkey64(0, source) & kHashMask;
}
RF_HD uint64_t extended(uint64_t chain, FeatureKind kind, uint32_t index) {
  return static_cast<uint64_t>(kind) << kKindShift | ((chain * kMultiplier + salt(kind, index)) & kHashMask);
}
RF_HD FeatureKind kind_of(uint64_t key) {
  return static_cast<FeatureKind>(key >> kKindShift);
}
RF_HD uint64_t chain_before(uint64_t key, uint32_t index) {
  return (key - salt(kind_of(key), index)) * kInverse & kHashMask;
}

}  // namespace discovery_key

/// The value that goes with a key, as 64 bits whose most significant field is the last. Of equal keys the smallest
/// value is kept, which is thus the way there with the fewest interactions, and then with the most power.
struct Discovery {
  static constexpr uint32_t kMaxSources = 1U << 12;
  /// In the index of a chain's last step, marks an edge.
  static constexpr uint32_t kEdgeStep = 1U << 30;
  uint32_t index : 31;   ///< Of the surface, edge or patch.
  uint32_t is_late : 1;  ///< A quarter of the rays would not have found this chain.
  uint32_t source : 12;
  uint32_t reflections : 6;   ///< The steps of its chain before the feature.
  uint32_t halvings : 8;      ///< Of the power, rounded down.
  uint32_t interactions : 6;  ///< Before the feature.

  /// Lower is better.
  [[nodiscard]] RF_HD uint32_t rank() const { return interactions << 8 | halvings; }
  [[nodiscard]] RF_HD float strength() const { return power_of_two(-halvings); }
};

/// Remembers recent discoveries, so that few repeats reach the sort. It may forget, so races change no result.
struct RepeatFilter {
  static constexpr int kRankBits = 16;
  uint64_t* slots;  ///< Each holds a key, with the best rank that it has had in place of its lowest bits.
  uint64_t mask;

  [[nodiscard]] RF_HD bool is_new(uint64_t key, uint32_t rank) const {
    uint64_t* slot = slots + (key & mask);
    const uint64_t entry = key >> kRankBits << kRankBits | rank;
#ifdef __CUDA_ARCH__
    const uint64_t known = *static_cast<volatile uint64_t*>(slot);
#else
    const uint64_t known = __atomic_load_n(slot, __ATOMIC_RELAXED);
#endif
    if ((known ^ entry) >> kRankBits == 0 && known <= entry) return false;
#ifdef __CUDA_ARCH__
    *static_cast<volatile uint64_t*>(slot) = entry;
#else
    __atomic_store_n(slot, entry, __ATOMIC_RELAXED);
#endif
    return true;
  }
};

}  // namespace rfsim
