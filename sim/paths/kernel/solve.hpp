#pragma once
// Solves candidates exactly. By reciprocity a receiver's arm is traced like the transmitter's, and the two meet.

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
  AppendList<Interaction> interactions;

  [[nodiscard]] RF_HD uint32_t crossings_left(const Candidate& candidate, uint32_t at_meeting) const {
    const uint32_t after =
        candidate.receiver_chain == kNone ? 0 : receiver_chains[candidate.receiver_chain].reflections;
    return scene.transmission
               ? scene.max_depth - transmitter_chains[candidate.transmitter_chain].reflections - after - at_meeting
               : 0;
  }

  RF_HD bool trace_arms(const Candidate& candidate, const Leg& from, Arm& before, Arm& after,
                        Allowance& allowance) const {
    return after.trace(scene, receiver_chains, candidate.receiver_chain, targets[candidate.target].position, from,
                       allowance) &&
           before.trace(scene, transmitter_chains, candidate.transmitter_chain, {}, from, allowance);
  }

  /// Stores a path with room for its interactions, unless it carries nothing. `sent` are the transmitter's fields
  /// as they leave the meeting point, and `heard` the receiver's as they reach it.
  RF_HD bool store(FoundPath& path, const FieldPair& sent, const FieldPair& heard, Complex<double> scale) const {
    double power = 0;
    for (int i = 0; i < 2; ++i) {
      for (int j = 0; j < 2; ++j) {
        const Complex<double> sum =
            (sent.of[j].along(heard.of[i].re) + sent.of[j].along(heard.of[i].im) * Complex<double>{0, 1}) * scale;
        path.coupling[i][j] = {static_cast<float>(sum.re), static_cast<float>(sum.im)};
        power += norm(sum);
      }
    }
    if (!(power > 1e-60)) return false;
    path.first_interaction = static_cast<uint32_t>(interactions.reserve(path.interaction_count));
    paths.push(path);
    return true;
  }

  /// Returns the place after the last.
  RF_HD uint32_t store_from_device(const Arm& arm, uint32_t at) const {
    for (uint32_t i = arm.size(); i-- > 0;) interactions.put(at++, arm[i]);
    return at;
  }

  RF_HD void store_joined(uint32_t target, PathKind kind, const Arm& before, Interaction meeting, const Arm& after,
                          const FieldPair& sent, double scale) const {
    FoundPath path{{}, before.length_m() + after.length_m(), before.launch(), after.launch(), target, kind,
                   0,  before.size() + 1 + after.size()};
    if (!store(path, sent, after.fields(scene), {scale, 0})) return;
    uint32_t at = store_from_device(before, path.first_interaction);
    interactions.put(at++, meeting);
    for (uint32_t i = 0; i < after.size(); ++i) interactions.put(at++, after[i]);
  }
};

RF_HD FieldPair axis_fields(Vec3f direction) {
  const DeviceAxes axes(direction);
  return {{{axes.axis[0], {}}, {axes.axis[1], {}}}};
}

struct SolveSpecularPass : SolveContext {
  template <class Tracer>
  RF_HD uint32_t operator()(const Tracer& /*tracer*/, uint64_t item) const {
    const Candidate candidate = candidates[item];
    const Target target = targets[candidate.target];
    Allowance allowance{crossings_left(candidate, 0), 0};
    Arm arm;
    if (arm.trace(scene, transmitter_chains, candidate.transmitter_chain, {},
                  {target.position, {}, 0, kNone, nullptr, kNone}, allowance) &&
        !(target.over_roof && arm.size() == 0)) {
      FoundPath path{{}, arm.length_m(), arm.launch(), arm.outward().as<float>(), candidate.target, PathKind::specular,
                     0,  arm.size()};
      if (store(path, arm.fields(scene), axis_fields(path.arrival), {1 / arm.length_m(), 0}))
        store_from_device(arm, path.first_interaction);
    }
    return allowance.segments;
  }
};

/// One item is one receiver.
struct SolveOverRoofPass : SolveContext {
  template <class Tracer>
  RF_HD uint32_t operator()(const Tracer& /*tracer*/, uint64_t item) const {
    if (!targets[item].over_roof) return 0;
    const Vec3d from = transmitter_chains[0].image, to = targets[item].position;
    LegWalls walls;
    const bool clear = walls.trace(scene, {to, normalized(from - to), length(from - to), kNone, nullptr, kNone}, 0);
    const RoofPath<double> roof = roof_path(scene.ridges, from, to, clear, scene.wavenumber);
    const Vec3d departure = roof.departure(), arrival = normalized(roof.points[roof.bends] - to);
    // A line that only touches its ridge has no bend, and is listed with one halfway.
    const uint32_t bends = clear ? 0 : max_of(roof.bends, 1U);
    FoundPath path{
        {}, roof.length_m, departure.as<float>(), arrival.as<float>(), static_cast<uint32_t>(item), PathKind::over_roof,
        0,  bends};

    // The string turns the field about the level axis across the profile.
    const Vec3d level = cross(to - from, Vec3d{0, 0, 1});
    const Vec3d across = dot(level, level) > 0 ? normalized(level) : perpendicular(departure);
    FieldPair sent = axis_fields(path.departure);
    for (Field<double>& field : sent.of) field = join_field(split_field(field, across, departure), across, -arrival);
    const double kept = medium_amplitude(scene.medium, roof.points, roof.bends + 2);
    if (!store(path, sent, axis_fields(path.arrival), roof.factor * (kept / roof.length_m))) return 1;
    for (uint32_t i = 0; i < bends; ++i) {
      interactions.put(path.first_interaction + i,
                       {(roof.bends > 0 ? roof.points[i + 1] : (from + to) / 2.0).as<float>(), 'O'});
    }
    return 1;
  }
};

struct SolveDiffractedPass : SolveContext {
  template <class Tracer>
  RF_HD uint32_t operator()(const Tracer& tracer, uint64_t item) const {
    const Candidate candidate = candidates[item];
    const Target target = targets[candidate.target];
    const Edge& edge = scene.edges.edges[candidate.feature];
    const Vec3d from = transmitter_chains[candidate.transmitter_chain].image;
    const Vec3d to =
        candidate.receiver_chain == kNone ? target.position : receiver_chains[candidate.receiver_chain].image;
    const double along = keller_point(edge, dot(from - edge.start, edge.direction),
                                      length(cross(from - edge.start, edge.direction)), to);
    if (!(along >= 0 && along < edge.length)) return 0;

    const Vec3d point = edge.start + edge.direction * along;
    Allowance allowance{crossings_left(candidate, 1), 0};
    if (candidate.spare_walls != kNone && is_hidden(tracer, candidate, edge, point, allowance))
      return allowance.segments;
    Arm before, after;
    if (!trace_arms(candidate, {point, {}, 0, kNone, &edge, kNone}, before, after, allowance))
      return allowance.segments;
    const WedgeShape<double> wedge = wedge_shape<double>(edge);
    if (target.over_roof && before.size() + after.size() == 0 && is_ridge(wedge) &&
        replaced_by_roof_path(edge.start, edge.start + edge.direction * edge.length, from, to)) {
      return allowance.segments;
    }

    const auto reflect = [&](int face, double cosine) {
      const Slab<double>& slab = scene.slabs[edge.material[face]];
      const PolarizedPair<double> smooth = slab_response(slab, cosine).reflection;
      const double specular = std::sqrt(1 - square(slab.scattering));
      return PolarizedPair<double>{smooth.te * specular, smooth.tm * specular};
    };
    const double near = before.length_m(), far = after.length_m();
    const EdgeMatrix<double> d =
        wedge_coefficient(wedge, -before.outward(), after.outward(), near, far, scene.wavenumber, reflect);
    const EdgeBasis<double> in = edge_basis(wedge, -before.outward()), out = edge_basis(wedge, after.outward());
    FieldPair sent = before.fields(scene);
    for (Field<double>& field : sent.of) {
      const Complex<double> soft = field.along(in.soft), hard = field.along(in.hard);
      field = Field<double>{out.soft, {}} * (d.soft_soft * soft + d.soft_hard * hard) +
              Field<double>{out.hard, {}} * (d.hard_soft * soft + d.hard_hard * hard);
    }
    store_joined(candidate.target, PathKind::diffracted, before, {point.as<float>(), 'D'}, after, sent,
                 inverse_sqrt(near * far * (near + far)));
    return allowance.segments;
  }

 private:
  /// Most edges in a mirror's frustum are hidden from it, which single precision tells in a fraction of the time.
  template <class Tracer>
  RF_HD bool is_hidden(const Tracer& tracer, const Candidate& candidate, const Edge& edge, Vec3d point,
                       Allowance& allowance) const {
    constexpr auto kSkipM = static_cast<float>(5 * kOneWallM);
    const Chain& chain = receiver_chains[candidate.receiver_chain];
    const Surface& mirror = scene.exact.surfaces[chain.surface];
    const Vec3d direction = normalized(chain.image - point);
    const double distance = (mirror.offset - dot(mirror.normal, point)) / dot(mirror.normal, direction);
    Ray ray{point.as<float>(), direction.as<float>(), static_cast<float>(distance) - kSkipM};
    uint32_t spare = min_of(candidate.spare_walls, allowance.crossings);
    for (float advance = kSkipM; advance < ray.reach;) {
      ray = {ray.origin + ray.direction * advance, ray.direction, ray.reach - advance};
      ++allowance.segments;
      const Hit hit = tracer.closest(ray);
      if (!hit.found()) break;
      const uint32_t surface = scene.exact.surface_of[hit.triangle];
      const bool is_wall = surface != edge.surface[0] && surface != edge.surface[1] && surface != chain.surface;
      if (is_wall && spare-- == 0) return true;
      advance = hit.distance + kSkipM;
    }
    return false;
  }
};

struct SolveScatteredPass : SolveContext {
  template <class Tracer>
  RF_HD uint32_t operator()(const Tracer& /*tracer*/, uint64_t item) const {
    const Candidate candidate = candidates[item];
    const uint32_t surface = scene.patch_surfaces[candidate.feature];
    const PlaneFrame frame(scene.exact.surfaces[surface]);
    const Vec3d point = frame.point(candidate.u, candidate.v);
    const Vec3d normal =
        frame.coordinates(transmitter_chains[candidate.transmitter_chain].image).z > 0 ? frame.normal : -frame.normal;
    LegWalls probe;
    if (!probe.trace(scene, {point + normal * kOneWallM, -normal, kOneWallM, kNone, nullptr, surface}, 0) ||
        scene.patch_of[probe.landing()] != candidate.feature) {
      return 1;
    }
    Allowance allowance{crossings_left(candidate, 1), 1};
    Arm before, after;
    if (!trace_arms(candidate, {point, {}, 0, surface, nullptr, kNone}, before, after, allowance))
      return allowance.segments;

    const uint32_t material = scene.faces[probe.landing()].material;
    const Lobe& lobe = scene.lobes[material];
    const Vec3d incoming = -before.outward(), outgoing = after.outward();
    FieldPair sent = before.fields(scene);
    for (Field<double>& field : sent.of)
      field = scattered_field(field, scene.slabs[material], lobe, incoming, outgoing, normal);
    const double share = candidate.area_m2 * -dot(incoming, normal) * dot(outgoing, normal) *
                         lobe_density(lobe, incoming, outgoing, normal);
    store_joined(candidate.target, PathKind::scattered, before, {point.as<float>(), 'S'}, after, sent,
                 std::sqrt(share) / (before.length_m() * after.length_m()));
    return allowance.segments;
  }
};

}  // namespace rfsim
