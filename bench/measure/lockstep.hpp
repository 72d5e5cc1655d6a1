#pragma once
// What a warp does when its 32 lanes run the traversal together.

#include <array>
#include <cstdint>
#include <vector>

#include "sim/backend/probe.hpp"

namespace rfsim::bench {

/// By kind of access.
using RecordBytes = std::array<size_t, 3>;

/// Those of the GPU's trees.
inline RecordBytes bytes_of_records() {
  return {record_bytes(AccessKind::node), record_bytes(AccessKind::triangle), record_bytes(AccessKind::face)};
}

struct WarpSteps {
  uint32_t node_steps = 0, triangle_steps = 0, segment_steps = 0;
  uint32_t lane_steps = 0;  ///< Nodes and triangles, summed over lanes.
  uint32_t segments = 0;
  uint32_t requests = 0;  ///< Sectors asked for: each 16-byte load asks once for each distinct record.
  /// The sectors that each step reads, one step after another. The top two bits tell the arrays apart.
  std::vector<uint32_t> sectors;
  std::vector<uint32_t> step_ends;
};

/// Lanes go through inner nodes until all have reached a leaf, then through triangles, and end a segment together.
WarpSteps run_in_lockstep(const WarpAccesses& lanes, const RecordBytes& record_bytes);

}  // namespace rfsim::bench
