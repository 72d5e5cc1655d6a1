#pragma once
// The first half of evaluating a found path: what its walls, its edge and the medium do to a field at one frequency.

#include <type_traits>

#include "sim/kernel/dual.hpp"
#include "sim/kernel/last_street.hpp"
#include "sim/paths/kernel/found.hpp"

namespace rfsim {

/// The scene's materials and medium at one frequency, and the geometry that vertices refer to.
struct PathMedia {
  ExactView exact;
  const Face* faces = nullptr;
  const Edge* edges = nullptr;
  RidgeView ridges;
  const Slab<double>* slabs = nullptr;
  const Lobe* lobes = nullptr;
  MediumView medium;
  double wavenumber = 0;
};

/// The two field axes of a device, from a path's unit direction away from it.
struct DeviceAxes {
  Vec3d axis[2];

  RF_HD explicit DeviceAxes(Vec3f direction) {
    axis[0] = perpendicular(direction.as<double>());
    axis[1] = cross(direction.as<double>(), axis[0]);
  }
};

/// A path without its antennas.
struct PathTransfer {
  /// [receiver's axis][transmitter's axis]: spreading and losses, but not wavelength / 4 pi or the carrier's phase.
  Complex<float> coupling[2][2];
  double length_m;
  Vec3f departure, arrival;  ///< Unit vectors, away from each device.
};

/// The derivatives of a Slab's values. Those that its kind does not have are without effect.
struct SlabSlope {
  Complex<double> permittivity{};
  double scattering = 0, thickness_rad = 0;
};

/// The slabs while one of them changes.
struct ChangingSlabs {
  const Slab<double>* slabs;
  uint32_t material;
  SlabSlope slope;
};

RF_HD Slab<Dual> slab_of(const ChangingSlabs& changing, uint32_t material) {
  const Slab<double> is = changing.slabs[material];
  const SlabSlope by = material == changing.material ? changing.slope : SlabSlope{};
  const Complex<Dual> permittivity{{is.permittivity.re, by.permittivity.re}, {is.permittivity.im, by.permittivity.im}};
  Slab<Dual> slab{permittivity, {is.scattering, by.scattering}, {}, is.kind};
  if (is.kind == WallKind::slab) slab.thickness_rad = {is.thickness_rad, by.thickness_rad};
  if (is.kind == WallKind::facade) slab.entry_loss_db = is.entry_loss_db;
  return slab;
}

/// Follows one path. By reciprocity, fields go from both devices to where the arms meet. With dual numbers and
/// changing slabs, the transfer's coupling is the derivative of the path's.
template <class Real = double, class Slabs = const Slab<double>*>
class Propagation {
 public:
  /// `vertices` is the path's first.
  RF_HD Propagation(const PathMedia& media, Slabs slabs, const FoundPath& path, const Interaction* vertices, Vec3d from,
                    Vec3d to)
      : media_(media), slabs_(slabs), path_(path), vertices_(vertices), from_(from), to_(to) {}

  [[nodiscard]] RF_HD PathTransfer transfer() const {
    if constexpr (std::is_same_v<Real, double>) {  // Such a path meets no material.
      if (path_.kind == PathKind::over_roof) return over_roofs();
    }
    if (path_.kind == PathKind::street) return through_street();
    const ArmShape &before = path_.before, &after = path_.after;
    const Vec3f departure = before.launch.as<float>();
    if (path_.kind == PathKind::specular) {
      const Vec3f arrival = before.outward.as<float>();
      const FieldPair sent = along_arm(from_, path_.from_building, before, 0, 1, path_.vertex_count, to_.as<float>());
      return couple({{}, before.length_m, departure, arrival}, sent, axis_fields(arrival), {1 / before.length_m, 0});
    }
    const Interaction meeting = vertices_[path_.vertices_before];
    const int last = path_.vertex_count - 1;
    FieldPair sent = along_arm(from_, path_.from_building, before, 0, 1, path_.vertices_before, meeting.offset);
    const double spreading = path_.kind == PathKind::diffracted ? diffract(sent) : scatter(meeting.face, sent);
    const FieldPair heard =
        along_arm(to_, path_.into_building, after, last, -1, last - path_.vertices_before, meeting.offset);
    return couple({{}, before.length_m + after.length_m, departure, after.launch.as<float>()}, sent, heard,
                  {spreading, 0});
  }

 private:
  /// What the unit fields along a device's two axes have become.
  struct FieldPair {
    Field<Real> of[2];
  };

  RF_HD static FieldPair axis_fields(Vec3f direction) {
    const DeviceAxes axes(direction);
    return {{{axes.axis[0].as<Real>(), {}}, {axes.axis[1].as<Real>(), {}}}};
  }

  RF_HD static Complex<double> wanted(Complex<double> value) { return value; }
  RF_HD static Complex<double> wanted(Complex<Dual> value) { return slope_of(value); }

  [[nodiscard]] RF_HD Wall<Real> wall_at(uint32_t face) const {
    return exact_wall_of<Real>(media_.faces, media_.exact, slabs_, face);
  }

  /// Fills in the coupling, from both devices' fields where they meet.
  RF_HD static PathTransfer couple(PathTransfer transfer, const FieldPair& sent, const FieldPair& heard,
                                   Complex<double> scale) {
    for (int i = 0; i < 2; ++i) {
      for (int j = 0; j < 2; ++j) {
        const Complex<double> sum =
            wanted((sent.of[j].along(heard.of[i].re) + sent.of[j].along(heard.of[i].im) * Complex<Real>{0, 1}) *
                   Complex<Real>{scale.re, scale.im});
        transfer.coupling[i][j] = {static_cast<float>(sum.re), static_cast<float>(sum.im)};
      }
    }
    return transfer;
  }

  /// From a device through `count` vertices, `step` apart from the one at `first`, to `end`. Without spreading.
  [[nodiscard]] RF_HD_OUTLINED FieldPair along_arm(Vec3d device, bool inside, const ArmShape& arm, int first, int step,
                                                   int count, Vec3f end) const {
    FieldPair fields = axis_fields(arm.launch.as<float>());
    Vec3<Real> direction = arm.launch.as<Real>();
    Vec3f place = device.as<float>();
    double kept = 1;
    const auto travel_to = [&](Vec3f point) {
      const Ray leg = ray_between(place, point);
      place = point;
      kept *= medium_amplitude(media_.medium, leg);
      if (inside) kept *= indoor_amplitude(leg.reach);
    };
    for (int i = 0; i < count; ++i) {
      const Interaction vertex = vertices_[first + i * step];
      travel_to(vertex.offset);
      const Wall<Real> wall = wall_at(vertex.face);
      const WallMeeting<Real> meeting(incidence_of(direction, wall.normal), wall.slab);
      const WallExit<Real> exit = meeting.exit(vertex.kind() == InteractionKind::transmission);
      for (Field<Real>& field : fields.of) field = meeting.follow(field, exit);
      direction = exit.direction;
      if (wall.slab.is_facade() && vertex.kind() == InteractionKind::transmission) inside = !inside;
    }
    travel_to(end);
    return {{fields.of[0] * kept, fields.of[1] * kept}};
  }

  /// Turns the fields that reach the edge into those that leave it, and returns the whole path's spreading.
  RF_HD double diffract(FieldPair& fields) const {
    const Edge& edge = media_.edges[path_.edge];
    const double before_m = path_.before.length_m, after_m = path_.after.length_m;
    const EdgePassage<Real> way{-path_.before.outward.as<Real>(), path_.after.outward.as<Real>(), before_m, after_m};
    const EdgeMeeting<Real> meeting(edge, slabs_, way, media_.wavenumber);
    const WedgeShape<Real> wedge = wedge_shape<Real>(edge);
    const EdgeBasis<Real> in = edge_basis(wedge, way.incoming), out = edge_basis(wedge, way.outgoing);
    for (Field<Real>& field : fields.of)
      field = meeting.diffract(EdgeField<Real>::of(field, in), {out.soft, {}}, {out.hard, {}});
    return inverse_sqrt(before_m * after_m * (before_m + after_m));
  }

  /// The same at a rough face.
  RF_HD double scatter(uint32_t face, FieldPair& fields) const {
    const Wall<Real> wall = wall_at(face);
    const Lobe& lobe = media_.lobes[wall.material];
    const Vec3d incoming = -path_.before.outward, outgoing = path_.after.outward;
    const Incidence<double> at = incidence_of(incoming, wall.normal.template as<double>());
    for (Field<Real>& field : fields.of)
      field = scattered_field(field, wall.slab, lobe, incoming.as<Real>(), outgoing.as<Real>(), at.normal.as<Real>());
    const double share =
        path_.area_m2 * at.cosine * dot(outgoing, at.normal) * lobe_density(lobe, incoming, outgoing, at.normal);
    return std::sqrt(max_of(share, 0.0)) / (path_.before.length_m * path_.after.length_m);
  }

  /// Ridges under the string count too, and which of them do depends on the frequency, so the profile is walked again.
  [[nodiscard]] RF_HD_OUTLINED PathTransfer over_roofs() const {
    const RoofPath<double> roof = roof_path(media_.ridges, from_, to_, path_.vertex_count == 0, media_.wavenumber);
    const Vec3d departure = roof.departure(), arrival = normalized(roof.points[roof.bends] - to_);
    // The string turns the field about the level axis across the profile.
    const Vec3d level = cross(to_ - from_, Vec3d{0, 0, 1});
    const Vec3d across = dot(level, level) > 0 ? normalized(level) : perpendicular(departure);
    FieldPair sent = axis_fields(departure.as<float>());
    for (Field<double>& field : sent.of) field = join_field(split_field(field, across, departure), across, -arrival);
    const double kept = string_amplitude(media_.medium, roof.points, roof.bends + 2);
    return couple({{}, roof.length_m, departure.as<float>(), arrival.as<float>()}, sent,
                  axis_fields(arrival.as<float>()), roof.factor * (kept / roof.length_m));
  }

  template <class Number>
  [[nodiscard]] RF_HD StreetWay<Number> street_way() const {
    const Interaction* walls = vertices_ + path_.vertices_before;
    StreetWay<Number> way{walls[0].kind(), uint32_t{path_.vertex_count} - path_.vertices_before, {}, {}, path_.area_m2};
    for (uint32_t i = 0; i < way.count; ++i) {
      way.faces[i] = walls[i].face;
      way.points[i] = walls[i].offset.as<Number>();
    }
    way.points[way.count] = to_.as<Number>();
    return way;
  }

  /// The wave over the roofs is worked out again only for another frequency.
  [[nodiscard]] RF_HD_OUTLINED PathTransfer through_street() const {
    const StreetWay<double> way = street_way<double>();
    RoofPath<double> roof{{}, 0, path_.vertices_before, {from_}};
    for (uint32_t i = 0; i <= roof.bends; ++i) {
      roof.points[i + 1] = vertices_[i].offset.as<double>();
      roof.length_m += length(roof.points[i + 1] - roof.points[i]);
    }
    Complex<float> factor = path_.roof_factor;
    if (const auto wavenumber = static_cast<float>(media_.wavenumber);
        roof.bends > 0 && wavenumber != path_.roof_wavenumber) {
      factor = roof_path_to(media_.ridges, from_.as<float>(), street_way<float>(), media_.faces[way.faces[0]].normal,
                            wavenumber)
                   .factor;
    }
    const Vec3f departure = roof.departure().as<float>(), arrival = -normalized(way.leg(way.count - 1)).as<float>();
    const auto wall = [&](uint32_t face) { return wall_at(face); };
    const Vec3<Real> leaving = roof.departure().as<Real>(), landing = roof.arrival().as<Real>();
    FieldPair sent = axis_fields(departure);
    for (Field<Real>& field : sent.of)
      field = street_way<Real>().follow(bend_field(field, leaving, landing), landing, media_.lobes, wall);
    const double kept =
        way.spreading(media_.medium, roof.length_m) * string_amplitude(media_.medium, roof.points, roof.bends + 2);
    return couple({{}, roof.length_m + way.length_m(), departure, arrival}, sent, axis_fields(arrival),
                  Complex<double>{factor.re, factor.im} * kept);
  }

  const PathMedia& media_;
  Slabs slabs_;
  const FoundPath& path_;
  const Interaction* vertices_;
  Vec3d from_, to_;
};

}  // namespace rfsim
