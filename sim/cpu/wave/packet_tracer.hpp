#pragma once
// Traces as many packets of rays as there are lanes, in one walk through the tree. At inner nodes a lane holds the
// bounds of a whole packet (interval arithmetic: Boulos, Wald and Shirley, 2006); at leaves it holds one ray.
//
// A ray's hit is the nearest of those in leaves that it enters itself, and among equals the lowest triangle id. The
// bounds only skip leaves that it does not enter in time, so the hit does not depend on the other rays.

#include "sim/cpu/wave/lanes.hpp"
#include "sim/cpu/wave/packet_tree.hpp"

namespace rfsim::RFSIM_WAVE {

/// Rays, and their hits so far. Spare lanes must repeat a ray.
struct PacketQuery {
  const Vectors *origin, *direction;
  Floats distance;  ///< At first the reach.
  Ints triangle;    ///< Negative if nothing was hit.
};

/// RayTriangleTest and RayBoxTest, for a packet.
class PacketTest {
 public:
  RF_HD void prepare(Vectors direction) { RFSIM_EACH_LANE prepare_lane(direction, lane); }

  /// Returns whether any ray has a new hit.
  RF_HD bool visit_leaf(const Box<float>& box, const BvhTriangle* triangle, PacketQuery& query) const {
    const Vectors& origin = *query.origin;
    Floats entry{}, exit = all(kFar);
#pragma GCC unroll 3
    for (int i = 0; i < 3; ++i) {
      const Floats a = (box.min[i] - origin.axis[i]) * inverse_.axis[i];
      const Floats b = (box.max[i] - origin.axis[i]) * inverse_.axis[i];
      entry = larger(entry, smaller(a, b));
      exit = smaller(exit, larger(a, b));
    }
    // Far from the origin, rounding outgrows the box's padding (Ize, JCGT 2(2), 2013).
    const Lanes inside = at_most(entry, smaller(exit * (1 + 0x1p-20F), query.distance));
    if (inside == 0) return false;
    Lanes changed = 0;
    do {
      changed |= visit_triangle(*triangle, inside, entry, query);
    } while (triangle++->ends_leaf == 0);
    return changed != 0;
  }

 private:
  RF_HD void prepare_lane(const Vectors& directions, int lane) {
    const Vec3f direction = directions.at(lane), right = perpendicular(direction);
    inverse_.set(lane, {RayBoxTest::reciprocal(direction.x), RayBoxTest::reciprocal(direction.y),
                        RayBoxTest::reciprocal(direction.z)});
    right_.set(lane, right);
    up_.set(lane, cross(direction, right));
  }

  RF_HD static Floats project(const Vectors& p, const Vectors& onto) {
    return fused(p.axis[0], onto.axis[0], fused(p.axis[1], onto.axis[1], p.axis[2] * onto.axis[2]));
  }

  RF_HD static Vectors relative(Vec3f corner, const Vectors& origin) {
    return {{corner.x - origin.axis[0], corner.y - origin.axis[1], corner.z - origin.axis[2]}};
  }

  RF_HD Lanes visit_triangle(const BvhTriangle& triangle, Lanes lanes, Floats entry, PacketQuery& query) const {
    const Vectors a = relative(triangle.a, *query.origin);
    const Vectors b = relative(triangle.b, *query.origin);
    const Vectors c = relative(triangle.c, *query.origin);
    const Floats ax = project(a, right_), ay = project(a, up_);
    const Floats bx = project(b, right_), by = project(b, up_);
    const Floats cx = project(c, right_), cy = project(c, up_);
    const Floats u = bx * cy - by * cx, v = cx * ay - cy * ax, w = ax * by - ay * bx;
    lanes &= ~(below(smaller(smaller(u, v), w), Floats{}) & below(Floats{}, larger(larger(u, v), w)));
    if (lanes == 0) return 0;
    const Vectors& along = *query.direction;
    // Without area this is not a number, and fails the comparison.
    const Floats rounded =
        fused(u, project(a, along), fused(v, project(b, along), w * project(c, along))) / (u + v + w);
    lanes &= at_most(Floats{}, rounded);
    // Never before the leaf, or a hit could depend on the order of the leaves.
    const Floats distance = larger(rounded, entry);
    const Ints id = all(static_cast<int32_t>(triangle.id));
    lanes &= at_most(distance, query.distance) & (below(distance, query.distance) | below(id, query.triangle));
    query.distance = select(lanes, distance, query.distance);
    query.triangle = select(lanes, id, query.triangle);
    return lanes;
  }

  Vectors inverse_, right_, up_;
};

/// Where the rays of each packet can be. With origins and directions in intervals, a ray is below a box's upper side
/// only if low_origin + t * low_direction is, and likewise above the lower one. Each condition bounds t from below
/// or from above, by the sign of that direction.
class PacketBounds {
 public:
  RF_HD PacketBounds(const PacketQuery* queries, float padding) {
    for (int i = 0; i < 3; ++i) {
      const auto origin = [&](int packet) { return queries[packet].origin->axis[i]; };
      const auto direction = [&](int packet) { return queries[packet].direction->axis[i]; };
      const Floats low = extreme_of_each<false>(origin), high = extreme_of_each<true>(origin);
      // More than the rounding errors here and in PacketTest together.
      const Floats margin = 4 * (padding + larger(-low, high) * 0x1p-20F);
      const Floats least = extreme_of_each<false>(direction), most = extreme_of_each<true>(direction);
      const Lanes falls = below(least, Floats{}), rises = below(Floats{}, most);
      upper_[i] = Side(low - margin, finite_inverse(least, falls), falls);
      lower_[i] = Side(high + margin, finite_inverse(most, ~rises), rises);
    }
  }

  /// The packets that may be in a box before their `reach`, and how soon.
  RF_HD Lanes enter(const Box<float>& box, Floats reach, Floats& entry) const {
    Floats from[3], to[3];
#pragma GCC unroll 3
    for (int i = 0; i < 3; ++i) {
      const Floats high = all(box.max[i]), low = all(box.min[i]);
      from[i] = larger(upper_[i].from(high), lower_[i].from(low));
      to[i] = smaller(upper_[i].to(high), lower_[i].to(low));
    }
    entry = larger(larger(from[0], from[1]), larger(from[2], Floats{}));
    return at_most(entry, smaller(smaller(to[0], to[1]), smaller(to[2], reach)));
  }

 private:
  RF_HD static Floats finite_inverse(Floats value, Lanes negative) {
    return 1 / (value + select(negative, all(-1e-18F), all(1e-18F)));
  }

  /// The bound on t that is not in use is 0 or kFar.
  struct Side {
    Floats from_scale, from_offset, to_scale, to_offset;

    Side() = default;
    RF_HD Side(Floats origin, Floats scale, Lanes bounds_from_below) {
      from_scale = select(bounds_from_below, scale, Floats{});
      from_offset = -origin * from_scale;
      to_scale = select(bounds_from_below, Floats{}, scale);
      to_offset = select(bounds_from_below, all(kFar), -origin * scale);
    }
    [[nodiscard]] RF_HD Floats from(Floats side) const { return fused(side, from_scale, from_offset); }
    [[nodiscard]] RF_HD Floats to(Floats side) const { return fused(side, to_scale, to_offset); }
  };

  Side upper_[3], lower_[3];
};

/// Finds the hits of the first `count` queries. The others are overwritten.
inline void trace_packets(const PacketTree& tree, PacketQuery (&queries)[kLanes], int count) {
  PacketTest tests[kLanes];
  for (int packet = 0; packet < count; ++packet) tests[packet].prepare(*queries[packet].direction);
  for (int packet = count; packet < kLanes; ++packet) queries[packet] = queries[0];
  const PacketBounds bounds(queries, tree.padding);
  Floats reach = extreme_of_each<true>([&](int packet) { return queries[packet].distance; });
  reach = select(first_lanes(count), reach, all(-1.F));

  struct Waiting {
    Floats entry;
    const PacketTree::Node* parent;
    int which;
  };
  Waiting stack[kBvhMaxDepth];
  Waiting* top = stack;
  const PacketTree::Node* node = tree.nodes.data();
  while (true) {
    Floats entry[2];
    const Lanes entering[2] = {bounds.enter(node->box[0], reach, entry[0]),
                               bounds.enter(node->box[1], reach, entry[1])};
    int which = entering[0] == 0 ? 1 : 0;
    if (entering[0] != 0 && entering[1] != 0) {
      which = dot(node->apart, queries[first_of(entering[0])].direction->at(0)) < 0 ? 1 : 0;
      *top++ = {select(entering[1 - which], entry[1 - which], all(2 * kFar)), node, 1 - which};
    }
    Lanes packets = entering[which];
    while (packets == 0 || node->child[which] < 0) {
      for (; packets != 0; packets &= packets - 1) {
        const int packet = first_of(packets);
        if (tests[packet].visit_leaf(node->box[which], &tree.triangles[~node->child[which]], queries[packet])) {
          reach = select(1U << packet, largest(queries[packet].distance), reach);
        }
      }
      if (top == stack) return;
      --top;
      packets = at_most(top->entry, reach);
      node = top->parent;
      which = top->which;
    }
    node = tree.nodes.data() + node->child[which];
  }
}

}  // namespace rfsim::RFSIM_WAVE
