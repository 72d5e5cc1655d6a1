#include "bench/record/reuse.hpp"

#include <algorithm>
#include <cmath>

namespace rfsim::bench {
namespace {

/// Where a size lies among those of a miss curve.
double size_index(double bytes) {
  return 2 * std::log2(std::max(bytes, 1024.0) / 1024);
}

}  // namespace

void ReuseTracker::add(size_t time, int32_t change) {
  for (; time < tree_.size(); time += time & -time) tree_[time] += change;
}

// Closes the gaps that earlier uses left in time, so that memory follows the distinct sectors and not the stream.
void ReuseTracker::renumber() {
  std::vector<uint32_t> rank(now_ + 1);
  for (const auto& entry : last_use_) rank[entry.second] = 1;
  now_ = 0;
  for (uint32_t& used : rank) used = used ? ++now_ : 0;
  tree_.assign(std::max<size_t>(4096, size_t{4} * now_), 0);
  for (auto& entry : last_use_) {
    entry.second = rank[entry.second];
    add(entry.second, 1);
  }
}

uint64_t ReuseTracker::access(uint64_t sector) {
  if (now_ + 1 >= tree_.size()) renumber();
  uint32_t& last = last_use_[sector];
  uint64_t distance = kFirstUse;
  if (last != 0) {
    distance = last_use_.size();
    for (size_t time = last; time > 0; time -= time & -time) distance -= tree_[time];
    add(last, -1);
  }
  last = ++now_;
  add(last, 1);
  return distance;
}

double MissCurve::at(double cache_bytes) const {
  const double index = std::min<double>(size_index(cache_bytes), kSizes - 1);
  const auto below = static_cast<size_t>(index);
  return std::lerp(misses[below], misses[std::min(below + 1, kSizes - 1)], index - std::floor(index));
}

void ReuseHistogram::add(double needed_bytes) {
  weights_[static_cast<size_t>(std::min<double>(std::ceil(size_index(needed_bytes)), MissCurve::kSizes))] += 1;
}

ReuseHistogram& ReuseHistogram::operator+=(const ReuseHistogram& other) {
  for (size_t size = 0; size < weights_.size(); ++size) weights_[size] += other.weights_[size];
  return *this;
}

MissCurve ReuseHistogram::curve(double scale) const {
  MissCurve result;
  double beyond = 0;
  for (size_t size = MissCurve::kSizes; size-- > 0;) {
    beyond += weights_[size + 1];
    result.misses[size] = beyond * scale;
  }
  return result;
}

}  // namespace rfsim::bench
