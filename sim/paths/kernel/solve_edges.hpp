#pragma once
// Solves the candidates that meet one edge or two.

#include "sim/paths/kernel/solve.hpp"

namespace rfsim {

/// Where a candidate touches an edge.
struct EdgeTouch {
  uint32_t index;
  const Edge* edge;
  double keller_m;  ///< Along its line.

  /// Beyond the edge, the wave comes from the corner.
  [[nodiscard]] RF_HD double along_m() const {
    constexpr double kInsideM = 1e-3;
    return keller_m < 0 ? kInsideM : (keller_m < edge->length ? keller_m : edge->length - kInsideM);
  }
  [[nodiscard]] RF_HD Vec3d point() const { return edge->point_at(along_m()); }
  [[nodiscard]] RF_HD Vec3d to_keller_point() const { return edge->direction * (keller_m - along_m()); }
  [[nodiscard]] RF_HD double beyond_m() const { return max_of(max_of(-keller_m, keller_m - edge->length), 0.0); }

  /// False if it lies beyond an end that is no corner.
  RF_HD bool make_joint(const PathScene& scene, Joint& joint) const {
    joint.edge = index;
    joint.along_m = static_cast<float>(keller_m);
    joint.ends = open_ends_of(scene.bvh, *edge);
    return (keller_m >= 0 || joint.ends.begin) && (keller_m < edge->length || joint.ends.end);
  }
  [[nodiscard]] RF_HD Interaction vertex(const PathScene& scene) const {
    return Interaction::at(point().as<float>(), InteractionKind::diffraction, scene.edges.face_of[index]);
  }
};

/// The shortest way between the images of a candidate's two ends, past its edges.
struct EdgeRoute {
  Vec3d from, to;
  EdgeTouch first{}, last;  ///< Without a first edge if it has only one.
  bool exists;              ///< It touches them, or passes near enough for a corner to show.

  RF_HD EdgeRoute(const SolveContext& context, const Candidate& candidate)
      : from(context.transmitter_chains[candidate.transmitter_chain].image),
        to(candidate.receiver_chain == kNone ? context.targets[candidate.target].position
                                             : context.receiver_chains[candidate.receiver_chain].image),
        last{candidate.feature, context.scene.edges.edges + candidate.feature, 0} {
    if (context.transmitter_chains[candidate.transmitter_chain].edge != kNone) {
      exists = pass_two_edges(context, candidate);
      return;
    }
    last.keller_m = Line<double>::of(*last.edge).touched_between(from, to);
    exists = last.beyond_m() == 0 || last.beyond_m() * scale_at(last, context.scene.wavenumber) < kCornerFadesTo;
  }

 private:
  [[nodiscard]] RF_HD double scale_at(const EdgeTouch& touch, double wavenumber) const {
    const Vec3d before = touch.edge->point_at(touch.keller_m) - from, after = to - touch.edge->point_at(touch.keller_m);
    return fresnel_scale(touch.edge->direction, {normalized(before), {}, length(before), length(after)}, wavenumber);
  }

  /// Here the bound on its power is known better than when it was listed.
  RF_HD_OUTLINED bool pass_two_edges(const SolveContext& context, const Candidate& candidate) {
    const PathScene& scene = context.scene;
    const UnfoldedRelay relay(scene, context.transmitter_chains, candidate.transmitter_chain, candidate.feature);
    const Line<double> lines[2] = {Line<double>::of(relay.first), relay.second_line()};
    from = relay.source;
    const KellerPair<double> pair =
        keller_pair_on(lines[0], lines[1], relay.second.length, from, relay.unfolded(to), scene.wavenumber);
    if (!pair.exists) return false;
    first = {context.transmitter_chains[candidate.transmitter_chain].edge, &relay.first, pair.along[0]};
    last.keller_m = pair.along[1];
    double beyond = 0;
    for (int i = 0; i < 2; ++i) {
      const double scale = length(cross(lines[i].direction, pair.way.leaving)) *
                           std::sqrt(scene.wavenumber * pair.way.curvature_at(i, pair.twist));
      beyond = max_of(beyond, (i == 0 ? first : last).beyond_m() * scale);
    }
    if (beyond >= kCornerFadesTo) return false;

    const Vec3d leaving = lines[0].at(pair.along[0]), landing = lines[1].at(pair.along[1]);
    PointByEdge source, onwards, image, receiver;
    locate_by_edge(relay.first, landing, onwards);
    locate_by_edge(relay.second, relay.folded(leaving - pair.way.leaving * pair.way.before_m), image);
    if (!locate_by_edge(relay.first, from, source) || !locate_by_edge(relay.second, to, receiver)) return false;
    const auto wavenumber = static_cast<float>(scene.wavenumber);
    const double share = most_diffracted_share(source, onwards, static_cast<float>(relay.first.exterior), wavenumber) *
                         most_diffracted_share(image, receiver, static_cast<float>(relay.second.exterior), wavenumber);
    return share * UnfoldedRelay::kRelayDiscount >=
           context.targets[candidate.target].floor * square(pair.way.length_m()) * (1 + 4 * square(beyond));
  }
};

/// Most diffracted candidates are hidden, which single precision tells in a fraction of the time. Lists the others.
struct ScreenDiffractedPass : SolveContext {
  static constexpr int kMaxRegisters = 64;

  AppendList<Candidate> kept;

  template <class Tracer>
  RF_HD uint32_t operator()(const Tracer& tracer, uint64_t item) const {
    constexpr auto kSkipM = static_cast<float>(5 * kOneWallM);
    const Candidate candidate = candidates[item];
    const EdgeRoute route(*this, candidate);
    if (!route.exists) return 0;
    const Vec3d point = route.last.point(), direction = normalized(route.to - point);
    const uint32_t mirror =
        candidate.receiver_chain == kNone ? kNone : receiver_chains[candidate.receiver_chain].surface;
    double distance = length(route.to - point);
    if (mirror != kNone) {
      const Surface& plane = scene.exact.surfaces[mirror];
      distance = (plane.offset - dot(plane.normal, point)) / dot(plane.normal, direction);
    }
    Ray ray{point.as<float>(), direction.as<float>(), static_cast<float>(distance) - kSkipM};
    uint32_t spare = min_of(candidate.spare_walls, crossings_left(candidate, 1)), segments = 0;
    for (float advance = kSkipM; advance < ray.reach;) {
      ray = {ray.origin + ray.direction * advance, ray.direction, ray.reach - advance};
      ++segments;
      const Hit hit = tracer.closest(ray);
      if (!hit.found()) break;
      const uint32_t surface = scene.exact.surface_of[hit.triangle];
      if (!route.last.edge->has_surface(surface) && surface != mirror &&
          scene.bodies.round_at(hit.triangle) == nullptr && spare-- == 0)
        return segments;
      advance = hit.distance + kSkipM;
    }
    kept.push(candidate);
    return segments;
  }
};

struct SolveDiffractedPass : SolveContext {
  static constexpr int kMaxRegisters = 128;
  static constexpr bool kPartsWays = true;

  template <class Tracer>
  RF_HD uint32_t operator()(const Tracer& /*tracer*/, uint64_t item) const {
    const Candidate candidate = candidates[item];
    const EdgeRoute route(*this, candidate);
    const Target& target = targets[candidate.target];
    const bool is_relay = route.first.edge != nullptr;
    Allowance allowance{crossings_left(candidate, 1), 0};
    ArmTrace before, between, after;
    uint32_t lighting = candidate.transmitter_chain;
    const EdgeTouch& lit = is_relay ? route.first : route.last;
    if (!after.trace(scene, receiver_chains, candidate.receiver_chain, target.position, target.in_building,
                     Leg::leaving(*route.last.edge, route.last.point()), allowance) ||
        (is_relay && !trace_between(candidate, route, between, lighting, allowance)) ||
        !before.trace(scene, transmitter_chains, lighting, {}, source_in_building, Leg::leaving(*lit.edge, lit.point()),
                      allowance))
      return allowance.segments;

    FoundPath path = path_of(candidate, PathKind::diffracted);
    path.is_beside_roof_path = target.over_roof && before.size() + between.size() + after.size() == allowance.shadows;
    if (path.is_beside_roof_path && share_in_roof_path(*lit.edge, is_relay ? route.last.edge : nullptr, route.from,
                                                       route.to, scene.wavenumber) == 1)
      return allowance.segments;
    if (!lit.make_joint(scene, path.joints[0]) || (is_relay && !route.last.make_joint(scene, path.joints[1])))
      return allowance.segments;
    before.move_ends(scene.exact, lit.to_keller_point(), {});
    after.move_ends(scene.exact, route.last.to_keller_point(), {});
    if (is_relay) {
      between.move_ends(scene.exact, route.last.to_keller_point(), lit.to_keller_point());
      store_relay(path, route, before, between, after);
    } else {
      store_arms(path, before, &after, lit.vertex(scene));
    }
    return allowance.segments;
  }

 private:
  /// From the second edge back to the first. Also gives the chain that lights that one.
  RF_HD_OUTLINED bool trace_between(const Candidate& candidate, const EdgeRoute& route, ArmTrace& between,
                                    uint32_t& lighting, Allowance& allowance) const {
    const UnfoldedRelay relay(scene, transmitter_chains, candidate.transmitter_chain, candidate.feature);
    lighting = relay.before;
    Chain images[kMostMirrorsBetween + 1];
    images[0].image = route.first.point();
    for (uint32_t i = 0; i < relay.mirror_count; ++i) {
      images[i + 1].image = relay.behind_mirror(i, images[i].image);
      images[i + 1].parent = i;
      images[i + 1].surface = relay.mirrors[i];
    }
    Leg from = Leg::leaving(relay.second, route.last.point());
    from.end_edge = &relay.first;
    if (!between.trace(scene, images, relay.mirror_count, {}, false, from, allowance)) return false;
    // Between edges of one height, a way can touch their own rims again. That would be a third edge, and no mirror.
    for (uint32_t i = 0; i < between.size(); ++i) {
      const Vec3d point = between[i].offset.as<double>();
      if (min_of(Line<double>::of(relay.first).distance_to(point), Line<double>::of(relay.second).distance_to(point)) <
          kTwoEdgesApartM)
        return false;
    }
    return true;
  }

  RF_HD_OUTLINED void store_relay(FoundPath path, const EdgeRoute& route, const ArmTrace& before,
                                  const ArmTrace& between, const ArmTrace& after) const {
    path.arm_count = 3;
    path.arms[0] = before.shape().reversed();
    path.arms[1] = between.shape().reversed();
    path.arms[2] = after.shape();
    path.joints[0].vertex = static_cast<uint16_t>(before.size());
    path.joints[1].vertex = static_cast<uint16_t>(before.size() + 1 + between.size());
    uint32_t at = store(path, path.joints[1].vertex + 1 + after.size());
    for (uint32_t i = before.size(); i-- > 0;) vertices.put(at++, before[i]);
    vertices.put(at++, route.first.vertex(scene));
    for (uint32_t i = between.size(); i-- > 0;) vertices.put(at++, between[i]);
    vertices.put(at++, route.last.vertex(scene));
    for (uint32_t i = 0; i < after.size(); ++i) vertices.put(at++, after[i]);
  }
};

}  // namespace rfsim
