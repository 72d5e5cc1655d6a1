#pragma once
// Waves whose last steps are found from the point that they reach, among facades. The wave over the roofs is mirrored
// in the last street, lights walls and clutter that scatter, and gets into buildings; and a lit facade lights a second
// one.

#include "sim/kernel/direction_sample.hpp"
#include "sim/kernel/facade.hpp"
#include "sim/kernel/limits.hpp"
#include "sim/kernel/medium.hpp"
#include "sim/kernel/over_roof.hpp"
#include "sim/kernel/scatterers.hpp"

namespace rfsim {

/// The end of a path: one facade, or two that both scatter, and the point. Or a scatterer of the clutter, which has no
/// face, then the facade that is entered if there is one, and the point.
template <class Real>
struct StreetWay {
  InteractionKind kind;  ///< What happens at each facade.
  uint32_t count;
  uint32_t faces[2];
  Vec3<Real> points[3];
  /// The solid angle that a scattered way stands for, an entry's share of all directions, or a Scatterer's weight.
  Real weight;

  [[nodiscard]] RF_HD bool is_by_clutter() const { return faces[0] == kNone; }
  [[nodiscard]] RF_HD InteractionKind kind_at(uint32_t i) const {
    return i > 0 && is_by_clutter() ? InteractionKind::transmission : kind;
  }

  [[nodiscard]] RF_HD Vec3<Real> leg(uint32_t i) const { return points[i + 1] - points[i]; }
  [[nodiscard]] RF_HD Real length_m() const { return length(leg(0)) + (count > 1 ? length(leg(1)) : 0); }

  /// What becomes of a field that reaches the first facade along `incoming`. `wall_at(face)` gives a Wall.
  template <class WallAt>
  [[nodiscard]] RF_HD Field<Real> follow(Field<Real> field, Vec3<Real> incoming, const Lobe* lobes,
                                         WallAt&& wall_at) const {
    if (is_by_clutter()) {
      field = scattered_by_clutter(field, incoming, normalized(leg(0)));
      incoming = normalized(leg(0));
    }
    for (uint32_t i = is_by_clutter() ? 1 : 0; i < count; ++i) {
      const Wall<Real> wall = wall_at(faces[i]);
      const Incidence<Real> at = incidence_of(incoming, wall.normal);
      const Vec3<Real> outgoing = normalized(leg(i));
      if (is_by_clutter()) {
        const WallMeeting<Real> meeting(at, wall.slab);
        field = meeting.follow(field, meeting.transmission()) * indoor_amplitude(static_cast<float>(length(leg(i))));
      } else if (kind == InteractionKind::reflection) {
        const WallMeeting<Real> meeting(at, wall.slab);
        field = meeting.follow(field, meeting.reflection());
      } else if (kind == InteractionKind::transmission) {
        field = bend_field(field, incoming, outgoing) *
                (exp(-kNepersPerDb * wall.slab.entry_loss_db) * indoor_amplitude(static_cast<float>(length(leg(i)))));
      } else {
        // The second facade drew the way to the first by its cosine.
        const Lobe& lobe = lobes[wall.material];
        const Real share = (i == 0 ? at.cosine : Real(kPi<Real>)) * lobe_density(lobe, incoming, outgoing, at.normal);
        field = scattered_field(field, wall.slab, lobe, incoming, outgoing, wall.normal) * sqrt(share);
      }
      incoming = outgoing;
    }
    return field * sqrt(weight);
  }

  /// The amplitude that spreading and the medium leave of a wave that came over the roofs, but for the clutter's loss.
  [[nodiscard]] RF_HD Real spreading(const MediumView& medium, const RoofPath<Real>& roof) const {
    Real kept = string_amplitude(medium, roof.points, roof.bends + 2) /
                (kind == InteractionKind::reflection ? roof.length_m + length_m() : roof.length_m);
    for (uint32_t i = 0; i < count; ++i)
      kept *= is_by_clutter() ? amplitude_under_canopy(medium, i) : medium_amplitude(medium, ray_of(i));
    if (!is_by_clutter()) return kept;
    const ClutterView& clutter = medium.clutter;
    if (!clutter.is_amid(points[0].template as<float>())) return kept * std::sqrt(clutter.scattering);
    // A scatterer amid the clutter has only what is left of the straight wave.
    return kept * std::sqrt(clutter.ground_scattering) * clutter_amplitude(clutter, roof.points, 2, Wave::coherent);
  }

  [[nodiscard]] RF_HD float clutter_amplitude_of(const ClutterView& clutter, const RoofPath<Real>& roof) const {
    const Wave wave = kind == InteractionKind::scattering ? Wave::diffuse : Wave::coherent;
    float kept = clutter_amplitude(clutter, roof.points, roof.bends + 2, wave);
    for (uint32_t i = 0; i < count && kind_at(i) != InteractionKind::transmission; ++i) {
      kept *= clutter_amplitude(clutter, ray_of(i), wave);
      if (wave == Wave::diffuse) kept *= clutter.amplitude_of_scattering(points[i].template as<float>());
    }
    return kept;
  }

 private:
  [[nodiscard]] RF_HD Ray ray_of(uint32_t i) const {
    return ray_between(points[i].template as<float>(), points[i + 1].template as<float>());
  }

  /// What tree tops scatter is diffuse, and goes on down through woodland.
  [[nodiscard]] RF_HD float amplitude_under_canopy(const MediumView& medium, uint32_t i) const {
    return MediumLoss{medium_loss(medium, ray_of(i)).steady_db, 0}.amplitude(medium);
  }
};

/// The wave over the roofs to a way's first facade. A mirror's is that to the point's image, cut off at the wall.
inline RF_HD_OUTLINED RoofPath<float> roof_path_to(const RidgeView& ridges, Vec3f from, const StreetWay<float>& way,
                                                   Vec3f normal, float wavenumber) {
  const bool mirrors = way.kind == InteractionKind::reflection;
  const Vec3f wall = way.points[0], end = mirrors ? wall + mirrored(way.leg(0), normal) : wall;
  const float behind = mirrors ? dot(end - wall, normal) / dot(end - from, normal) : 0;
  const float spared_m = behind * std::sqrt(square(end.x - from.x) + square(end.y - from.y));
  RoofPath<float> path = roof_path(ridges, from, end, false, wavenumber, spared_m);
  if (!mirrors) return path;
  const Vec3f direction = path.arrival();
  const float beyond = dot(end - wall, normal) / dot(direction, normal);
  path.points[path.bends + 1] = end - direction * beyond;
  path.length_m -= beyond;
  return path;
}

/// A way, and the wave that reaches it.
struct StreetPath {
  StreetWay<float> way;
  RoofPath<float> roof;
};

/// A link has the last street of the end that is under a roof, or else clearly nearer to the ground. Where that is the
/// transmitter, its paths are found backwards, from the receiver, so that an uplink has those of its downlink. This
/// holds for a receiver with open sky; any other keeps the street.
RF_HD bool street_is_the_transmitters(const GroundView& ground, Vec3f transmitter, bool is_covered, Vec3f receiver) {
  // Two handsets on uneven ground must not take turns.
  constexpr float kClearlyM = 1;
  const auto height_m = [&](Vec3f point) {
    return point.z - (ground.grid.heights == nullptr ? 0 : ground.grid.at(point.x, point.y));
  };
  return is_covered || height_m(transmitter) + kClearlyM < height_m(receiver);
}

/// Finds such paths from a source that stands in the open. Each function gives false if there is none.
struct StreetFinder {
  FacadeView facades;
  RidgeView ridges;
  Vec3f source;
  float wavenumber;
  /// With one bend over a roof, a reflection or an entry is a diffracted path, if those are traced.
  uint32_t fewest_bends;

  /// Off the facade that stands behind the point, as seen from the source.
  template <class Tracer>
  RF_HD bool mirror(const Tracer& tracer, Vec3f point, StreetPath& path) const {
    const Vec3f away{point.x - source.x, point.y - source.y, 0};
    if (!(dot(away, away) > 0) || !first_facade(tracer, point, normalized(away), InteractionKind::reflection, 1, path))
      return false;
    const Vec3f normal = facades.wall(path.way.faces[0]).normal, wall = path.way.points[0];
    if (!is_upright(normal) || dot(source - wall, normal) * dot(point - wall, normal) <= 0) return false;
    path.roof = roof_path_to(ridges, source, path.way, normal, wavenumber);
    if (path.roof.bends < fewest_bends) return false;
    const Vec3f landing = path.roof.points[path.roof.bends + 1];
    const Hit hit = tracer.closest({point, ray_between(point, landing).direction, kFar});
    if (!facades.is_facade(hit)) return false;
    const Vec3f met = point + ray_between(point, landing).direction * hit.distance;
    if (std::abs(dot(met - wall, normal)) > 2 * facades.stand_off()) return false;
    path.way.faces[0] = hit.triangle;
    path.way.points[0] = landing;
    return true;
  }

  /// Off a facade in shadow, in the direction of two uniform numbers; `share` is one over the number of draws.
  template <class Tracer>
  RF_HD bool scatter(const Tracer& tracer, Vec3f point, float u, float v, float share, StreetPath& path) const {
    if (!rough_facade(tracer, point, u, v, share, path)) return false;
    const Vec3f normal = facing(path.way.faces[0], path.way.leg(0)), wall = path.way.points[0];
    if ((is_upright(normal) && dot(source - wall, normal) <= 0) || is_lit(tracer, wall)) return false;
    path.roof = roof_path_to(ridges, source, path.way, normal, wavenumber);
    return path.roof.bends > 0 && dot(path.roof.arrival(), normal) < 0;
  }

  /// The same off a facade that a lit one lights, which lies in the direction of two more numbers.
  template <class Tracer>
  RF_HD bool scatter_twice(const Tracer& tracer, Vec3f point, const float (&uniform)[4], float share,
                           StreetPath& path) const {
    if (!rough_facade(tracer, point, uniform[0], uniform[1], share, path)) return false;
    const StreetWay<float> second = path.way;
    const Vec3f normal = facing(second.faces[0], second.leg(0));
    const Vec3f direction = sample_lobe(Lobe{}, -normal, normal, uniform[2], uniform[3]).direction;
    if (!first_facade(tracer, second.points[0], direction, InteractionKind::scattering, second.weight, path))
      return false;
    StreetWay<float>& way = path.way;
    if (dot(source - way.points[0], facing(way.faces[0], way.leg(0))) <= 0 || !is_lit(tracer, way.points[0]))
      return false;
    way.count = 2;
    way.faces[1] = second.faces[0];
    way.points[2] = point;
    path.roof = straight_path(source, way.points[0], true);
    return true;
  }

  /// To a point inside, from the foot of the facade that lies at an azimuth, in turns.
  template <class Tracer>
  RF_HD bool enter(const Tracer& tracer, Vec3f point, float azimuth, float share, StreetPath& path) const {
    const Complex<float> level = phasor(2 * kPi<float> * azimuth);
    const Vec3f direction{level.re, level.im, 0};
    const Hit exit = facades.way_out(tracer, point, direction);
    if (!exit.found()) return false;
    const Vec3f normal = facing(exit.triangle, direction);
    const Vec3f foot = point + direction * exit.distance + normal * facades.stand_off();
    path.way = {InteractionKind::transmission, 1, {exit.triangle}, {foot, point}, share};
    // Launched rays stop at a wall between two parts of a building, so behind one nothing else brings the wave in.
    const Hit inner = tracer.closest({point, direction, exit.distance - facades.stand_off()});
    const bool behind_parts = facades.is_facade(inner);
    if (is_lit(tracer, foot)) {
      path.roof = straight_path(source, foot, true);
      return behind_parts;
    }
    path.roof = roof_path_to(ridges, source, path.way, normal, wavenumber);
    return path.roof.bends >= (dot(source - foot, normal) > 0 && !behind_parts ? fewest_bends : 1);
  }

  /// By way of one of the CanopyScatterers, to a point that may be `inside` a building.
  template <class Tracer>
  RF_HD bool off_canopy(const Tracer& tracer, Vec3f point, bool inside, Scatterer scatterer, StreetPath& path) const {
    if (!(scatterer.weight > 0)) return false;
    Ray open = ray_between(point, scatterer.point);
    path.way = {InteractionKind::scattering, 1, {kNone}, {scatterer.point, point}, scatterer.weight};
    if (inside) {
      const Hit wall = tracer.closest(open);
      if (!facades.is_facade(wall) || !is_upright(facades.wall(wall.triangle).normal)) return false;
      const Vec3f outside = point + open.direction * (wall.distance + facades.stand_off());
      path.way = {
          InteractionKind::scattering, 2, {kNone, wall.triangle}, {scatterer.point, outside, point}, scatterer.weight};
      open = ray_between(outside, scatterer.point);
    }
    if (tracer.blocked(open)) return false;
    path.roof = is_lit(tracer, scatterer.point) ? straight_path(source, scatterer.point, true)
                                                : roof_path_to(ridges, source, path.way, {}, wavenumber);
    return norm(path.roof.factor) > 0 && spare_the_source(path);
  }

  /// By way of one of the GroundScatterers that the source sees.
  template <class Tracer>
  RF_HD bool off_ground(const Tracer& tracer, Vec3f point, Scatterer scatterer, StreetPath& path) const {
    if (!(scatterer.weight > 0) || !is_lit(tracer, scatterer.point) ||
        tracer.blocked(ray_between(point, scatterer.point)))
      return false;
    path.way = {InteractionKind::scattering, 1, {kNone}, {scatterer.point, point}, scatterer.weight};
    path.roof = straight_path(source, scatterer.point, true);
    return spare_the_source(path);
  }

 private:
  /// Beside the source, one scatterer would stand for far more than it catches.
  RF_HD static bool spare_the_source(StreetPath& path) {
    path.way.weight *= min_of(square(path.roof.length_m / ClutterView::kAboveTopM), 1.F);
    return path.way.weight > 0;
  }

  [[nodiscard]] RF_HD Vec3f facing(uint32_t face, Vec3f direction) const {
    const Vec3f normal = facades.wall(face).normal;
    return dot(normal, direction) > 0 ? normal : -normal;
  }

  template <class Tracer>
  [[nodiscard]] RF_HD bool is_lit(const Tracer& tracer, Vec3f point) const {
    return !tracer.blocked(ray_between(point, source)) && !is_below_horizon(ridges.ground, source, point);
  }

  template <class Tracer>
  RF_HD bool first_facade(const Tracer& tracer, Vec3f point, Vec3f direction, InteractionKind kind, float weight,
                          StreetPath& path) const {
    const Hit hit = tracer.closest({point, direction, kFar});
    if (!facades.is_facade(hit)) return false;
    const Vec3f normal = facing(hit.triangle, -direction);
    // Back along the ray, which is known to be free, so that the way keeps its direction.
    const float back = facades.stand_off() / max_of(-dot(direction, normal), kFlattestCosine);
    if (hit.distance <= 2 * back) return false;
    path.way = {kind, 1, {hit.triangle}, {point + direction * (hit.distance - back), point}, weight};
    return true;
  }

  template <class Tracer>
  RF_HD bool rough_facade(const Tracer& tracer, Vec3f point, float u, float v, float share, StreetPath& path) const {
    const DirectionSample drawn = sample_direction(u, v);
    return first_facade(tracer, point, drawn.direction, InteractionKind::scattering, drawn.solid_angle * share, path) &&
           facades.wall(path.way.faces[0]).slab.scattering > 0;
  }
};

/// Which of these paths a scene has.
struct StreetMechanisms {
  bool mirrors = false, scatters = false, scatters_twice = false, enters = false;
  uint32_t fewest_bends = 1;
  bool canopy_scatters = false, canopy_enters = false, furniture_scatters = false;
  uint32_t walls_before_furniture = 0;  ///< That a wave may cross.

  /// For a scene whose clutter has turned out to stand nowhere.
  void drop_scatterers() { canopy_scatters = canopy_enters = furniture_scatters = false; }
  [[nodiscard]] RF_HD bool over_roofs() const { return mirrors || scatters || enters || canopy_scatters; }
};

}  // namespace rfsim
