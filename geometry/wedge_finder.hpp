#pragma once

#include <vector>

#include "geometry/kernel/bvh_view.hpp"
#include "geometry/kernel/ray.hpp"
#include "geometry/prepared.hpp"

namespace rfsim {

struct WedgePiece {
  Edge edge;
  uint32_t patch[2];
  uint32_t face;  ///< The triangle of face 0.
};

/// Works out where along a line segment the faces that touch it leave an opening of more than half a turn.
class WedgeFinder {
 public:
  WedgeFinder(const PreparedGeometry& geometry, BvhView bvh) : geometry_(geometry), bvh_(bvh) {}

  /// Appends the wedges along one segment.
  void find(Vec3d from, Vec3d to, std::vector<WedgePiece>& pieces);

 private:
  /// A face that extends from a stretch of the segment in one direction.
  struct Leaf {
    double begin, end;
    double angle;  ///< Round the segment.
    Vec3d outward;
    uint32_t triangle;
  };

  void collect_nearby_triangles();
  void add_leaves(uint32_t triangle);
  void add_wedge(double begin, double end, std::vector<WedgePiece>& pieces);

  const PreparedGeometry& geometry_;
  BvhView bvh_;
  Vec3d start_{}, direction_{};
  double length_ = 0;
  std::vector<uint32_t> nearby_;
  std::vector<Leaf> leaves_;
  std::vector<const Leaf*> fan_;
  std::vector<double> cuts_;
};

}  // namespace rfsim
