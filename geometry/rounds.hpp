#pragma once

#include "geometry/bodies.hpp"
#include "geometry/face_groups.hpp"

namespace rfsim {

/// Faces that stand for a whole cylinder or sphere.
struct RoundFaces {
  Body body;
  FaceGroup faces;
  std::vector<FaceGroup> ends;  ///< The flat faces that close a cylinder.
};

std::vector<RoundFaces> find_rounds(const PreparedGeometry& geometry, const Bvh& bvh,
                                    std::span<const uint32_t> triangles, FaceGrouper& grouper);

}  // namespace rfsim
