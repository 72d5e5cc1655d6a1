#include "sim/paths/neighbours.hpp"

#include <algorithm>

namespace rfsim {
namespace {

uint32_t interleaved_bits(uint32_t x, uint32_t y) {
  uint32_t code = 0;
  for (int bit = 0; bit < 16; ++bit) code |= (x >> bit & 1) << (2 * bit) | (y >> bit & 1) << (2 * bit + 1);
  return code;
}

/// The boxes of runs of `run` items, grown by the rounding of their coordinates.
std::vector<CenteredBox> run_boxes(const std::vector<Box<double>>& items, size_t run) {
  std::vector<CenteredBox> boxes;
  for (size_t first = 0; first < items.size(); first += run) {
    Box<double> box;
    for (size_t i = first; i < std::min(first + run, items.size()); ++i) {
      box.add(items[i].min);
      box.add(items[i].max);
    }
    // A larger box gets a larger margin, so that it never rules out an item that its own box would let in.
    const double margin = (run == 1 ? 5e-7 : 4e-6) * (length(box.min) + length(box.max)) + (run == 1 ? 0 : 1);
    boxes.push_back({box.center().as<float>(), (box.size() / 2.0 + Vec3d{margin, margin, margin}).as<float>()});
  }
  return boxes;
}

}  // namespace

std::vector<uint32_t> spatial_order(const std::vector<Vec3d>& points) {
  Box<double> bounds;
  for (const Vec3d& point : points) bounds.add(point);
  const double scale = 65535 / std::max({bounds.size().x, bounds.size().y, 1.0});
  std::vector<uint64_t> keys(points.size());
  for (size_t i = 0; i < keys.size(); ++i) {
    const Vec3d cell = (points[i] - bounds.min) * scale;
    keys[i] = uint64_t{interleaved_bits(static_cast<uint32_t>(cell.x), static_cast<uint32_t>(cell.y))} << 32 | i;
  }
  std::sort(keys.begin(), keys.end());
  return {keys.begin(), keys.end()};
}

HostBoxRuns::HostBoxRuns(const std::vector<Box<double>>& boxes)
    : items_(run_boxes(boxes, 1)),
      runs_(run_boxes(boxes, BoxRuns::kFanOut)),
      groups_(run_boxes(boxes, size_t{BoxRuns::kFanOut} * BoxRuns::kFanOut)) {}

BoxRuns HostBoxRuns::upload(Uploads& uploads) const {
  return {uploads.copy(items_), uploads.copy(runs_), uploads.copy(groups_)};
}

}  // namespace rfsim
