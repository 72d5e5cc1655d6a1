#pragma once
// The cache model. An access hits a fully associative LRU cache exactly when fewer distinct bytes than the cache
// holds were used since the last access to the same place (its reuse distance), so one replay serves every size.

#include <cstddef>
#include <cstdint>
#include <limits>
#include <unordered_map>
#include <vector>

namespace rfsim::bench {

/// The unit in which NVIDIA's caches are filled.
inline constexpr uint64_t kSectorBytes = 32;

/// Reuse distances of a stream of sectors, in O(log n) each.
class ReuseTracker {
 public:
  static constexpr uint64_t kFirstUse = std::numeric_limits<uint64_t>::max();

  /// Records an access, and returns how many other sectors were used since this one last was.
  uint64_t access(uint64_t sector);

 private:
  void add(size_t time, int32_t change);
  void renumber();

  std::unordered_map<uint64_t, uint32_t> last_use_;
  std::vector<int32_t> tree_;  ///< A Fenwick tree over time, with a 1 at each sector's latest use.
  uint32_t now_ = 0;
};

/// Misses as a function of cache size, at two sizes per doubling from 1 KiB to 4 GiB.
struct MissCurve {
  static constexpr size_t kSizes = 45;
  std::vector<double> misses = std::vector<double>(kSizes);

  /// Interpolated between the sizes held.
  [[nodiscard]] double at(double cache_bytes) const;
};

/// Collects reuse distances into a miss curve.
class ReuseHistogram {
 public:
  /// An access that hits only in a cache of at least `needed_bytes`, which may be infinite.
  void add(double needed_bytes);
  ReuseHistogram& operator+=(const ReuseHistogram& other);
  [[nodiscard]] MissCurve curve(double scale) const;

 private:
  std::vector<double> weights_ = std::vector<double>(MissCurve::kSizes + 1);
};

/// The smallest cache in which an access of this reuse distance hits.
inline double needed_bytes(uint64_t distance) {
  return distance == ReuseTracker::kFirstUse ? std::numeric_limits<double>::infinity()
                                             : static_cast<double>((distance + 1) * kSectorBytes);
}

}  // namespace rfsim::bench
