#pragma once
// Found paths in host memory.

#include <span>
#include <vector>

#include "rfsim/simulator.hpp"
#include "sim/device/placement.hpp"
#include "sim/paths/kernel/found.hpp"

namespace rfsim {

struct PathList {
  std::vector<FoundPath> paths;
  std::vector<Interaction> vertices;

  /// Copies a path whose vertices are in another list.
  FoundPath& add(const FoundPath& path, std::span<const Interaction> its_vertices) {
    FoundPath& copy = paths.emplace_back(path);
    copy.first_vertex = static_cast<uint32_t>(vertices.size());
    const auto first = its_vertices.begin() + path.first_vertex;
    vertices.insert(vertices.end(), first, first + path.vertex_count);
    return copy;
  }
};

/// A receiver, as one transmitter's paths were found to it.
struct FoundTarget {
  uint32_t receiver;  ///< An index into the scene's.
  Vec3d position;     ///< Where the solver placed it.
  float floor = 0;    ///< The highest Target::floor that edges were skipped by.
};

/// The paths from one transmitter to some receivers, in no particular order.
struct FoundBatch {
  uint32_t transmitter = 0;
  Vec3d position{};  ///< Where the solver placed it.
  std::vector<FoundTarget> targets;
  PathList list;
};

struct FoundPaths::Data {
  Scene scene;                        ///< That they were found in.
  std::vector<Placement> placements;  ///< By receiver.
  std::vector<FoundBatch> batches;
  Warnings warnings;
};

}  // namespace rfsim
