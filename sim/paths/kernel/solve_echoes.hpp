#pragma once
// Lists and solves the paths that turn at a body, where no flat face would reflect them.

#include "sim/kernel/physical_optics.hpp"
#include "sim/kernel/rounds.hpp"
#include "sim/kernel/sensing_targets.hpp"
#include "sim/paths/kernel/solve.hpp"

namespace rfsim {

/// Echoes are weak, and pairs of mirrors are many. So an echo meets one, or the same one before and after its body.
inline constexpr uint32_t kMostMirrorsOfEcho = 1;

/// The transmitter's chains that reach each body.
struct LitBodies {
  BoxRuns boxes{};
  const uint32_t* first_chain = nullptr;  ///< By body, and one more.
  const uint32_t* chains = nullptr;
  const uint64_t* mirrors = nullptr;  ///< Of each, rising for a body. The transmitter itself has kNone, and so is last.
};

/// The first items are (body, receiver). The others are the receivers' chains with mirrors.
struct EchoCandidatesPass : SolveContext {
  LitBodies lit;
  uint32_t target_count;
  AppendList<Candidate> found;

  [[nodiscard]] RF_HD uint64_t straight_items() const { return uint64_t{target_count} * scene.bodies.count; }

  template <class Tracer>
  RF_HD void operator()(const Tracer& /*tracer*/, uint64_t item) const {
    if (item < straight_items()) {
      const auto target = static_cast<uint32_t>(item % target_count);
      Chain receiver;
      receiver.frustum = Frustum::everywhere();
      receiver.image = targets[target].position;
      receiver.source = target;
      return pair_up(receiver, kNone, static_cast<uint32_t>(item / target_count));
    }
    const auto index = static_cast<uint32_t>(item - straight_items()) + target_count;
    const Chain& own = receiver_chains[index];
    if (own.reflections > kMostMirrorsOfEcho) return;
    const Frustum frustum = own.frustum;
    lit.boxes.for_touched(frustum, scene.bodies.count, [&](uint32_t body) { pair_up(own, index, body); });
  }

 private:
  /// As for two edges: such paths are many, and their bound leaves out what the mirrors take.
  static constexpr float kMirroredDiscount = 0.01F;

  RF_HD void pair_up(const Chain& own, uint32_t own_index, uint32_t which) const {
    const Body& body = scene.bodies.bodies[which];
    const uint32_t first = lit.first_chain[which], end = lit.first_chain[which + 1];
    const bool is_mirrored = own.surface != kNone;
    for (uint32_t i = first + (is_mirrored ? first_not_below(lit.mirrors + first, end - first, own.surface) : 0);
         i < end; ++i) {
      if (is_mirrored && lit.mirrors[i] != own.surface) i = end - 1;
      const Chain& other = transmitter_chains[lit.chains[i]];
      if (other.reflections + own.interactions >= scene.max_depth) continue;
      const bool is_straight = other.reflections + own.reflections == 0;
      const bool is_asked_for = body.kind == BodyKind::target && is_straight;
      const float floor = targets[own.source].floor / (is_straight ? 1 : kMirroredDiscount * own.strength);
      if (is_asked_for ||
          (body.kind == BodyKind::cylinder ? cylinder_may_echo(body, other, own.frustum, own.image, floor)
                                           : may_echo(body, other.image, own.image, floor)))
        found.push({own.source, lit.chains[i], own_index, which});
    }
  }

  /// The power that a round body scatters, as a width across the ray: its mirror image, and the waves that graze it.
  [[nodiscard]] RF_HD double scattering_width_m(const Body& round, Vec3d incoming, Vec3d outgoing) const {
    const Vec3d turn = outgoing - incoming;
    return round.half.x + (3 + 1.5 / max_of(dot(turn, turn), 1e-12)) / scene.wavenumber;
  }

  /// By where on it the wave turns, and a bound on its power.
  [[nodiscard]] RF_HD bool cylinder_may_echo(const Body& body, const Chain& lighting, const Frustum& frustum, Vec3d to,
                                             float floor) const {
    const Vec3d axis = body.axes[2];
    const double along_m = keller_point(axis, lighting.image - body.center, to - body.center);
    const Vec3d point = body.center + axis * clamp_to(along_m, -body.half.z, body.half.z);
    const Vec3d before = point - lighting.image, after = to - point;
    const double before_m = length(before), after_m = length(after);
    const double from_m = length(cross(before, axis)), to_m = length(cross(after, axis)),
                 radius_m = body.radius_at(along_m);
    // Close to its side, the point on its surface is far from that on its axis.
    if (min_of(from_m, to_m) < 3 * radius_m) return true;
    const auto reach_m = static_cast<float>(radius_m * (1 + (before_m + after_m) / (from_m + to_m)));
    const CenteredBox box{point.as<float>(), {reach_m, reach_m, reach_m}};
    const double beyond =
        squared_fresnel_units(static_cast<float>(max_of(abs(along_m) - body.half.z - reach_m, 0.0)),
                              static_cast<float>(from_m), static_cast<float>(to_m),
                              static_cast<float>(dot(to - lighting.image, axis)), static_cast<float>(scene.wavenumber));
    return lighting.frustum.touches(box) && frustum.touches(box) &&
           2 * scattering_width_m(body, before / before_m, after / after_m) * (1 / from_m + 1 / to_m) >=
               floor * square(before_m + after_m) * (1 + beyond);
  }

  /// By a bound on its cross-section.
  [[nodiscard]] RF_HD bool may_echo(const Body& body, Vec3d from, Vec3d to, float floor) const {
    const double before_m = length(body.center - from), after_m = length(to - body.center), size_m = length(body.half);
    const Vec3d incoming = (body.center - from) / before_m, outgoing = (to - body.center) / after_m;
    double most_m2 = square(body.area_m2 * scene.wavenumber) / kPi<double>;
    if (body.kind == BodyKind::target) {
      most_m2 =
          cross_section_m2(body.cross_section, body.to_own(-incoming).as<float>(), body.to_own(outgoing).as<float>());
    } else if (body.kind == BodyKind::plate) {
      if (dot(incoming, body.axes[2]) * dot(outgoing, body.axes[2]) >= 0) return false;
      // Off the specular direction, only its rim echoes.
      const double aside = length(cross(outgoing - incoming, body.axes[2])) - size_m / before_m - size_m / after_m;
      if (aside > 0) most_m2 = min_of(most_m2, square(2 * size_m / aside) / kPi<double>);
    } else if (body.kind == BodyKind::sphere) {
      most_m2 = 4 * kPi<double> * body.half.x * scattering_width_m(body, incoming, outgoing) /
                max_of(length(outgoing - incoming), 1e-6);
    }
    return most_m2 >= 4 * kPi<double> * floor * square(max_of(before_m - size_m, 0.0) * max_of(after_m - size_m, 0.0));
  }
};

struct SolveEchoPass : SolveContext {
  static constexpr int kMaxRegisters = 128;
  static constexpr bool kPartsWays = true;

  template <class Tracer>
  RF_HD uint32_t operator()(const Tracer& /*tracer*/, uint64_t item) const {
    const Candidate candidate = candidates[item];
    const Body& body = scene.bodies.bodies[candidate.feature];
    const Vec3d from = transmitter_chains[candidate.transmitter_chain].image,
                receiver = targets[candidate.target].position;
    const Vec3d to = candidate.receiver_chain == kNone ? receiver : receiver_chains[candidate.receiver_chain].image;
    if (body.holds(transmitter_chains[0].image) || body.holds(receiver)) return 0;
    Leg leg{body.center};
    leg.start_body = &body;
    if (body.is_round() && !RoundWay(body, from, to).echo_point(leg.start)) return 0;
    if (body.kind == BodyKind::plate && !start_on_rim(body, from, to, leg)) return 0;
    if (body.kind == BodyKind::shell) leg.start = brightest_point(body, from, to);
    if (!(small_share(body, length(from - leg.start), length(to - leg.start), scene.wavenumber) > 0)) return 0;

    Allowance allowance{crossings_left(candidate, 1), 0};
    ArmTrace before, after;
    if (!trace_arms(candidate, leg, before, after, allowance) || has_small_mirror(before) || has_small_mirror(after))
      return allowance.segments;
    const InteractionKind kind =
        body.kind == BodyKind::plate ? InteractionKind::diffraction : InteractionKind::reflection;
    FoundPath path = path_of(candidate, PathKind::echo);
    path.is_of_target = body.kind == BodyKind::target;
    store_arms(path, before, &after, Interaction::at(leg.start.as<float>(), kind, body.face));
    return allowance.segments;
  }

 private:
  /// It would be the echo of an echo, which costs as much as any and is far weaker.
  [[nodiscard]] RF_HD bool has_small_mirror(const ArmTrace& arm) const {
    for (uint32_t i = 0; i < arm.size(); ++i) {
      if (arm[i].kind() == InteractionKind::reflection && scene.bodies.at(arm[i].face) != nullptr) return true;
    }
    return false;
  }

  /// As near as can be to the point of specular reflection. If that lies on the plate, the echo is a specular path.
  RF_HD bool start_on_rim(const Body& plate, Vec3d from, Vec3d to, Leg& leg) const {
    constexpr double kInsideM = 1e-3;
    leg.start_surface = scene.exact.surface_of[plate.face];
    const Surface& plane = scene.exact.surfaces[leg.start_surface];
    const double from_m = dot(plane.normal, from) - plane.offset, to_m = dot(plane.normal, to) - plane.offset;
    if (!(from_m * to_m > 0)) return false;
    const Vec3d specular = (from * to_m + to * from_m - plane.normal * (2 * from_m * to_m)) / (from_m + to_m);
    const Vec3d own = plate.to_own(specular - plate.center);
    if (abs(own.x) < plate.half.x + kInsideM && abs(own.y) < plate.half.y + kInsideM) {
      const Vec3d normal = from_m > 0 ? plane.normal : -plane.normal;
      Leg onto_plate{specular + normal * kInsideM, -normal, kInsideM};
      onto_plate.end_surface = leg.start_surface;
      LegWalls probe;
      if (probe.trace(scene, onto_plate, 2) && scene.bodies.at(probe.landing()) == &plate) return false;
    }
    const auto inside = [](double place_m, double half_m) {
      return std::copysign(min_of(abs(place_m), half_m - kInsideM), place_m);
    };
    leg.start = plate.center + plate.from_own({inside(own.x, plate.half.x), inside(own.y, plate.half.y), 0});
    return true;
  }

  /// The nearest point of a convex shell. A corner returns its wave from all over.
  [[nodiscard]] RF_HD Vec3d brightest_point(const Body& shell, Vec3d from, Vec3d to) const {
    const Vec3d own_from = shell.to_own(from - shell.center), own_to = shell.to_own(to - shell.center);
    Vec3d best{};
    double shortest_m = kFar;
    for (uint32_t i = 0; i < shell.facet_count && shell.is_convex; ++i) {
      const Facet& facet = scene.bodies.facets[shell.first_facet + i];
      const Vec3d point = ((facet.corners[0] + facet.corners[1] + facet.corners[2]) / 3.F).as<double>();
      const double length_m = length(own_from - point) + length(own_to - point);
      if (length_m >= shortest_m) continue;
      shortest_m = length_m;
      best = point;
    }
    return shell.center + shell.from_own(best);
  }
};

}  // namespace rfsim
