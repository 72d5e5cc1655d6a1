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
    const uint32_t spent = transmitter_chains[candidate.transmitter_chain].reflections + after + at_meeting;
    return scene.transmission && spent < scene.max_depth ? scene.max_depth - spent : 0;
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
  template <class Trace>
  RF_HD void store_arms(FoundPath path, const Trace& before, const ArmTrace* after = nullptr,
                        Interaction meeting = {}) const {
    path.arm_count = after != nullptr ? 2 : 1;
    path.arms[0] = before.shape().reversed();
    if (after != nullptr) path.arms[1] = after->shape();
    path.joints[0].vertex = static_cast<uint16_t>(before.size());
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
    const uint32_t mirrors = transmitter_chains[candidate.transmitter_chain].reflections;
    if (scene.walls_are_free) allowance.crossings = kMaxDepth - min_of(mirrors, kMaxDepth);
    Leg from{target.position};
    // As in a map, a wave from outdoors reaches a hall through its walls and through its doors alike.
    from.may_skip_facade = target.covered && !source_in_building;
    from.most_facades = target.in_building || from.may_skip_facade ? 1 : 0;
    ArmTraceOf<kMostMirrors> arm;
    if (arm.trace(scene, transmitter_chains, candidate.transmitter_chain, {}, source_in_building, from, allowance) &&
        !(target.over_roof && arm.size() == allowance.shadows) && !is_too_weak(arm)) {
      store_arms(path_of(candidate, PathKind::specular), arm);
    }
    return allowance.segments;
  }

 private:
  [[nodiscard]] RF_HD bool is_too_weak(const ArmTraceOf<kMostMirrors>& arm) const {
    float walls_db = 0;
    for (uint32_t i = 0; i < arm.size() && arm.size() > scene.max_depth; ++i) {
      if (arm[i].kind() == InteractionKind::transmission)
        walls_db += head_on_loss_db(scene.facades.wall(arm[i].face).slab);
    }
    return walls_db > kMostWallsDb;
  }
};

/// One item is one receiver. If the path's line is clear, its vertices are the round bodies in it.
struct SolveOverRoofPass : SolveContext {
  static constexpr bool kPartsWays = true;

  template <class Tracer>
  RF_HD uint32_t operator()(const Tracer& /*tracer*/, uint64_t item) const {
    if (!targets[item].over_roof) return 0;
    const Vec3d from = transmitter_chains[0].image, to = targets[item].position;
    FoundPath path{static_cast<uint32_t>(item), PathKind::over_roof, {}};
    LegWalls walls;
    const bool clear = walls.trace(scene, Leg{to, normalized(from - to), length(from - to)}, 0) &&
                       walls.shadows() <= kMostShadows &&
                       !is_below_horizon(scene.ridges.ground, from.as<float>(), to.as<float>());
    const auto store_clear = [&] {
      const uint32_t first = store(path, walls.size());
      for (uint32_t i = 0; i < walls.size(); ++i) {
        const Vec3d point = to + normalized(from - to) * walls[i].distance;
        vertices.put(first + walls.size() - 1 - i,
                     Interaction::at(point.as<float>(), InteractionKind::diffraction, walls[i].triangle));
      }
    };
    if (clear && scene.wedges.empty()) {
      store_clear();
      return 1;
    }
    MainRidges<double> main;
    const RoofPath<double> roof =
        roof_path(scene.ridges, from, to, clear, scene.wavenumber, 0.0, scene.wedges.empty() ? nullptr : &main);
    for (uint32_t i = 0; i < main.count; ++i) path.joints[i].edge = scene.wedges.ridge_at(main.points[i].as<float>());
    if (clear) {
      store_clear();
      return 1;
    }
    // A line that only touches its ridge has no bend, and is listed with one halfway.
    const uint32_t bends = max_of(roof.bends, 1U), first = store(path, bends);
    for (uint32_t i = 0; i < bends; ++i) {
      const Vec3d bend = roof.bends > 0 ? roof.points[i + 1] : (from + to) / 2.0;
      vertices.put(first + i, Interaction::at(bend.as<float>(), InteractionKind::over_roof, kNone));
    }
    return 1;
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
