#pragma once

#include <vector>

#include "geometry/bodies.hpp"

namespace rfsim {

/// See EdgeView for the meaning of the members.
struct EdgeSet {
  std::vector<Edge> edges;
  std::vector<uint32_t> face_of;
  std::vector<uint32_t> patch_start;
  std::vector<uint32_t> patch_edges;
  BodySet bodies;  ///< That the edges were found with.
};

/// Finds the wedges that stand in open air, from every face that touches them whether or not it shares their
/// vertices. Collinear pieces become one edge, so that tessellation changes nothing. The creases of a `rounded`
/// terrain are no wedges, nor are those of a round body.
EdgeSet find_edges(const PreparedGeometry& geometry, const Bvh& bvh, const Terrain* rounded = nullptr,
                   BodySet bodies = {});

struct Segment {
  Vec3d from, to;
};

inline Segment segment_of(const Edge& edge) {
  return {edge.start, edge.start + edge.direction * edge.length};
}

/// Whether this triangle answers for one of its sides: the side is a crease or a border, and the triangle is the
/// one that closes the ring of those sharing it.
bool owns_crease(const PreparedGeometry& geometry, uint32_t triangle, int side);

/// Drops some edges, given by rising indices, and adds those that lie along them and along `more` as the geometry is
/// now.
void find_edges_again(const PreparedGeometry& geometry, const Bvh& bvh, const Terrain* rounded,
                      const std::vector<uint32_t>& dropped, std::vector<Segment> more, EdgeSet& set);

/// Whether a segment of the local frame is part of a terrain, which may be null.
bool lies_on_terrain(const Terrain* terrain, const PreparedGeometry& geometry, Vec3d from, Vec3d to);

}  // namespace rfsim
