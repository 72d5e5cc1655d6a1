#pragma once
// Lists and solves the paths that turn at a body, where no flat face would reflect them.

#include "sim/kernel/physical_optics.hpp"
#include "sim/kernel/rounds.hpp"
#include "sim/kernel/sensing_targets.hpp"
#include "sim/paths/kernel/solve.hpp"

namespace rfsim {

/// Before and after a body together. Echoes are weak, and the pairs of chains grow with the square.
inline constexpr uint32_t kMostMirrorsOfEcho = 2;

/// The transmitter's chains that reach each body.
struct LitBodies {
  BoxRuns boxes{};
  const uint32_t* first_chain = nullptr;  ///< By body, and one more.
  const uint32_t* chains = nullptr;
};

/// The items are the receivers, and then their chains that have mirrors.
struct EchoCandidatesPass : SolveContext {
  LitBodies lit;
  uint32_t target_count;
  AppendList<Candidate> found;

  template <class Tracer>
  RF_HD void operator()(const Tracer& /*tracer*/, uint64_t item) const {
    const auto index = static_cast<uint32_t>(item);
    const Chain* own = index < target_count ? nullptr : receiver_chains + index;
    const uint32_t most = min_of(kMostMirrorsOfEcho, scene.max_depth - 1),
                   mirrors = own != nullptr ? own->reflections : 0;
    if (mirrors > most) return;
    const uint32_t target = own != nullptr ? own->source : index;
    const Vec3d to = own != nullptr ? own->image : targets[target].position;
    lit.boxes.for_touched(
        own != nullptr ? own->frustum : Frustum::everywhere(), scene.bodies.count, [&](uint32_t body) {
          for (uint32_t i = lit.first_chain[body]; i < lit.first_chain[body + 1]; ++i) {
            const Chain& other = transmitter_chains[lit.chains[i]];
            const bool is_straight = other.reflections + mirrors == 0;
            if (other.reflections + mirrors <= most &&
                may_echo(scene.bodies.bodies[body], other.image, to, is_straight, targets[target].floor))
              found.push({target, lit.chains[i], own != nullptr ? index : kNone, body});
          }
        });
  }

 private:
  /// By a bound on its cross-section.
  [[nodiscard]] RF_HD bool may_echo(const Body& body, Vec3d from, Vec3d to, bool is_straight, float floor) const {
    if (body.kind == BodyKind::target && is_straight) return true;
    const double before_m = length(body.center - from), after_m = length(to - body.center), size_m = length(body.half);
    const Vec3d incoming = (body.center - from) / before_m, outgoing = (to - body.center) / after_m;
    const double wavelength_m = 2 * kPi<double> / scene.wavenumber;
    double most_m2 = 4 * kPi<double> * square(body.area_m2 / wavelength_m);
    if (body.kind == BodyKind::target) {
      most_m2 =
          cross_section_m2(body.cross_section, body.to_own(-incoming).as<float>(), body.to_own(outgoing).as<float>());
    } else if (body.kind == BodyKind::plate) {
      if (dot(incoming, body.axes[2]) * dot(outgoing, body.axes[2]) >= 0) return false;
      // Off the specular direction, only its rim echoes.
      const double aside = length(cross(outgoing - incoming, body.axes[2])) - size_m / before_m - size_m / after_m;
      if (aside > 0) most_m2 = min_of(most_m2, square(2 * size_m / aside) / kPi<double>);
    } else if (body.is_round() && min_of(before_m, after_m) > 2 * size_m) {
      // Its mirror image, and the waves that graze it.
      const Vec3d turn = outgoing - incoming;
      const double width_m = body.half.x + wavelength_m * (0.5 + 0.2 / max_of(dot(turn, turn), 1e-12));
      most_m2 = min_of(most_m2, 8 * scene.wavenumber * width_m * square(body.half.z));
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
    if (!trace_arms(candidate, leg, before, after, allowance)) return allowance.segments;
    const InteractionKind kind =
        body.kind == BodyKind::plate ? InteractionKind::diffraction : InteractionKind::reflection;
    FoundPath path = path_of(candidate, PathKind::echo);
    path.is_of_target = body.kind == BodyKind::target;
    store_arms(path, before, &after, Interaction::at(leg.start.as<float>(), kind, body.face));
    return allowance.segments;
  }

 private:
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
