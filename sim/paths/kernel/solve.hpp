#pragma once
// Solves candidates exactly, as geometry. By reciprocity a receiver's arm is traced like the transmitter's, and the two
// meet.

#include "sim/kernel/over_roof.hpp"
#include "sim/paths/kernel/arm.hpp"
#include "sim/paths/kernel/candidates.hpp"

namespace rfsim {

/// What the solving passes share. Each returns the number of legs it traced.
struct SolveContext {
  PathScene scene;
  const Candidate* candidates;
  const Target* targets;
  const Chain* transmitter_chains;
  const Chain* receiver_chains;
  AppendList<FoundPath> paths;
  AppendList<Interaction> vertices;
  bool source_in_building;

  [[nodiscard]] RF_HD uint32_t crossings_left(const Candidate& candidate, uint32_t at_meeting) const {
    const uint32_t after =
        candidate.receiver_chain == kNone ? 0 : receiver_chains[candidate.receiver_chain].reflections;
    return scene.transmission
               ? scene.max_depth - transmitter_chains[candidate.transmitter_chain].reflections - after - at_meeting
               : 0;
  }

  RF_HD bool trace_arms(const Candidate& candidate, const Leg& from, ArmTrace& before, ArmTrace& after,
                        Allowance& allowance) const {
    return after.trace(scene, receiver_chains, candidate.receiver_chain, targets[candidate.target].position,
                       targets[candidate.target].in_building, from, allowance) &&
           before.trace(scene, transmitter_chains, candidate.transmitter_chain, {}, source_in_building, from,
                        allowance);
  }

  [[nodiscard]] RF_HD FoundPath path_of(const Candidate& candidate, PathKind kind) const {
    FoundPath path{candidate.target, kind, {}};
    path.is_late = transmitter_chains[candidate.transmitter_chain].is_late ||
                   (candidate.receiver_chain != kNone && receiver_chains[candidate.receiver_chain].is_late);
    return path;
  }

  /// Stores a path with room for its vertices, and returns the place of the first.
  RF_HD uint32_t store(FoundPath path, uint32_t vertex_count) const {
    path.from_building = source_in_building;
    path.into_building = targets[path.target].in_building;
    path.vertex_count = static_cast<uint16_t>(vertex_count);
    path.first_vertex = static_cast<uint32_t>(vertices.reserve(vertex_count));
    paths.push(path);
    return path.first_vertex;
  }

  /// The same with the arms that were traced from one point: from the receiver, or both from a joint at `meeting`.
  RF_HD void store_arms(FoundPath path, const ArmTrace& before, const ArmTrace* after = nullptr,
                        Interaction meeting = {}) const {
    path.arm_count = after != nullptr ? 2 : 1;
    path.arms[0] = before.shape().reversed();
    if (after != nullptr) path.arms[1] = after->shape();
    path.joints[0].vertex = before.size();
    uint32_t at = store(path, before.size() + (after != nullptr ? 1 + after->size() : 0));
    for (uint32_t i = before.size(); i-- > 0;) vertices.put(at++, before[i]);
    if (after == nullptr) return;
    vertices.put(at++, meeting);
    for (uint32_t i = 0; i < after->size(); ++i) vertices.put(at++, (*after)[i]);
  }
};

struct SolveSpecularPass : SolveContext {
  static constexpr bool kPartsWays = true;

  template <class Tracer>
  RF_HD uint32_t operator()(const Tracer& /*tracer*/, uint64_t item) const {
    const Candidate candidate = candidates[item];
    const Target target = targets[candidate.target];
    Allowance allowance{crossings_left(candidate, 0), 0};
    if (scene.walls_are_free) allowance.crossings += kMaxDepth - scene.max_depth;
    Leg from{target.position};
    // As in a map, a wave from outdoors reaches a hall through its walls and through its doors alike.
    from.may_skip_facade = target.covered && !source_in_building;
    from.most_facades = target.in_building || from.may_skip_facade ? 1 : 0;
    ArmTrace arm;
    if (arm.trace(scene, transmitter_chains, candidate.transmitter_chain, {}, source_in_building, from, allowance) &&
        !(target.over_roof && arm.size() == 0) && !is_too_weak(arm)) {
      store_arms(path_of(candidate, PathKind::specular), arm);
    }
    return allowance.segments;
  }

 private:
  [[nodiscard]] RF_HD bool is_too_weak(const ArmTrace& arm) const {
    float walls_db = 0;
    for (uint32_t i = 0; i < arm.size() && arm.size() > scene.max_depth; ++i) {
      if (arm[i].kind() == InteractionKind::transmission)
        walls_db += head_on_loss_db(scene.facades.wall(arm[i].face).slab);
    }
    return walls_db > kMostWallsDb;
  }
};

/// One item is one receiver. The path has no vertices if its line is clear.
struct SolveOverRoofPass : SolveContext {
  static constexpr bool kPartsWays = true;

  template <class Tracer>
  RF_HD uint32_t operator()(const Tracer& /*tracer*/, uint64_t item) const {
    if (!targets[item].over_roof) return 0;
    const Vec3d from = transmitter_chains[0].image, to = targets[item].position;
    const FoundPath path{static_cast<uint32_t>(item), PathKind::over_roof, {}};
    LegWalls walls;
    if (walls.trace(scene, Leg{to, normalized(from - to), length(from - to)}, 0) &&
        !is_below_horizon(scene.ridges.ground, from.as<float>(), to.as<float>())) {
      store(path, 0);
      return 1;
    }
    const RoofPath<double> roof = roof_path(scene.ridges, from, to, false, scene.wavenumber);
    // A line that only touches its ridge has no bend, and is listed with one halfway.
    const uint32_t bends = max_of(roof.bends, 1U), first = store(path, bends);
    for (uint32_t i = 0; i < bends; ++i) {
      const Vec3d bend = roof.bends > 0 ? roof.points[i + 1] : (from + to) / 2.0;
      vertices.put(first + i, Interaction::at(bend.as<float>(), InteractionKind::over_roof, kNone));
    }
    return 1;
  }
};

/// Where a diffracted candidate's two sides meet.
struct EdgeJoint {
  const Edge& edge;
  Vec3d from, to;  ///< The images of the two ends.
  double along;

  RF_HD EdgeJoint(const SolveContext& context, const Candidate& candidate)
      : edge(context.scene.edges.edges[candidate.feature]),
        from(context.transmitter_chains[candidate.transmitter_chain].image),
        to(candidate.receiver_chain == kNone ? context.targets[candidate.target].position
                                             : context.receiver_chains[candidate.receiver_chain].image),
        along(keller_point(edge.direction, from - edge.start, to - edge.start)) {}

  [[nodiscard]] RF_HD bool exists() const { return along >= 0 && along < edge.length; }
  [[nodiscard]] RF_HD Vec3d point() const { return edge.start + edge.direction * along; }
};

/// Most diffracted candidates are hidden, which single precision tells in a fraction of the time. Lists the others.
struct ScreenDiffractedPass : SolveContext {
  static constexpr int kMaxRegisters = 64;

  AppendList<Candidate> kept;

  template <class Tracer>
  RF_HD uint32_t operator()(const Tracer& tracer, uint64_t item) const {
    constexpr auto kSkipM = static_cast<float>(5 * kOneWallM);
    const Candidate candidate = candidates[item];
    const EdgeJoint joint(*this, candidate);
    if (!joint.exists()) return 0;
    const Vec3d point = joint.point(), direction = normalized(joint.to - point);
    const uint32_t mirror =
        candidate.receiver_chain == kNone ? kNone : receiver_chains[candidate.receiver_chain].surface;
    double distance = length(joint.to - point);
    if (mirror != kNone) {
      const Surface& plane = scene.exact.surfaces[mirror];
      distance = (plane.offset - dot(plane.normal, point)) / dot(plane.normal, direction);
    }
    Ray ray{point.as<float>(), direction.as<float>(), static_cast<float>(distance) - kSkipM};
    const uint32_t own[2] = {joint.edge.surface[0], joint.edge.surface[1]};
    uint32_t spare = min_of(candidate.spare_walls, crossings_left(candidate, 1)), segments = 0;
    for (float advance = kSkipM; advance < ray.reach;) {
      ray = {ray.origin + ray.direction * advance, ray.direction, ray.reach - advance};
      ++segments;
      const Hit hit = tracer.closest(ray);
      if (!hit.found()) break;
      const uint32_t surface = scene.exact.surface_of[hit.triangle];
      if (surface != own[0] && surface != own[1] && surface != mirror && spare-- == 0) return segments;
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
    const EdgeJoint joint(*this, candidate);
    const Vec3d point = joint.point();
    Allowance allowance{crossings_left(candidate, 1), 0};
    ArmTrace before, after;
    if (!trace_arms(candidate, Leg::leaving(joint.edge, point), before, after, allowance)) return allowance.segments;
    if (targets[candidate.target].over_roof && before.size() + after.size() == 0 &&
        replaced_by_roof_path(joint.edge, joint.from, joint.to))
      return allowance.segments;

    FoundPath path = path_of(candidate, PathKind::diffracted);
    path.joints[0].edge = candidate.feature;
    const uint32_t face = scene.edges.face_of[candidate.feature];
    store_arms(path, before, &after, Interaction::at(point.as<float>(), InteractionKind::diffraction, face));
    return allowance.segments;
  }
};

struct SolveScatteredPass : SolveContext {
  template <class Tracer>
  RF_HD uint32_t operator()(const Tracer& /*tracer*/, uint64_t item) const {
    const Candidate candidate = candidates[item];
    const uint32_t surface = scene.patch_surfaces[candidate.feature];
    const PlaneFrame frame(scene.exact.surfaces[surface]);
    const Vec3d point = frame.point(candidate.sample.u, candidate.sample.v);
    const Vec3d normal =
        frame.coordinates(transmitter_chains[candidate.transmitter_chain].image).z > 0 ? frame.normal : -frame.normal;
    Leg onto_patch{point + normal * kOneWallM, -normal, kOneWallM};
    onto_patch.end_surface = surface;
    LegWalls probe;
    if (!probe.trace(scene, onto_patch, 0) || scene.patch_of[probe.landing()] != candidate.feature) return 1;
    Allowance allowance{crossings_left(candidate, 1), 1};
    ArmTrace before, after;
    if (!trace_arms(candidate, Leg::leaving(surface, point), before, after, allowance)) return allowance.segments;

    FoundPath path{candidate.target, PathKind::scattered, {}};
    path.joints[0].weight = candidate.sample.area_m2;
    store_arms(path, before, &after, Interaction::at(point.as<float>(), InteractionKind::scattering, probe.landing()));
    return allowance.segments;
  }
};

}  // namespace rfsim
