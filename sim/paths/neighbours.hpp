#pragma once
// Lists in which neighbours follow each other, so that a frustum can pass over whole runs of them.

#include "sim/device/processor.hpp"
#include "sim/paths/kernel/frustum.hpp"

namespace rfsim {

/// Indices in an order that keeps neighbours together.
std::vector<uint32_t> spatial_order(const std::vector<Vec3d>& points);

class HostBoxRuns {
 public:
  explicit HostBoxRuns(const std::vector<Box<double>>& boxes = {});
  /// The view points into `uploads`.
  BoxRuns upload(Uploads& uploads) const;

 private:
  std::vector<CenteredBox> items_, runs_, groups_;
};

}  // namespace rfsim
