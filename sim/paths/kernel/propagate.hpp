#pragma once
// The first half of evaluating a found path: what its walls, its joints and the medium do to a field at one frequency.

#include "sim/kernel/dual.hpp"
#include "sim/kernel/last_street.hpp"
#include "sim/kernel/roof_wedges.hpp"
#include "sim/kernel/rounds.hpp"
#include "sim/kernel/sensing_targets.hpp"
#include "sim/kernel/shell_echo.hpp"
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
  WedgeView wedges;
  bool transmits = false;
  BodyView bodies;
  BvhView bvh;  ///< With bodies, whose faces may hide each other.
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

  [[nodiscard]] RF_HD PathTransfer reversed() const {
    return {{{coupling[0][0], coupling[1][0]}, {coupling[0][1], coupling[1][1]}}, length_m, arrival, departure};
  }
};

RF_HD_OUTLINED inline RoofPath<double> walk_profile(const PathMedia& media, Vec3d from, Vec3d to, bool clear,
                                                    MainRidges<double>& main) {
  return roof_path(media.ridges, from, to, clear, media.wavenumber, 0.0, media.wedges.empty() ? nullptr : &main);
}

/// Follows one path. With dual numbers and changing slabs, the transfer's coupling is the derivative of the path's.
template <class Real = double>
class Propagation {
  using Slabs = typename SlabTable<Real>::Type;

 public:
  /// `vertices` is the path's first.
  RF_HD Propagation(const PathMedia& media, Slabs slabs, const FoundPath& path, const Interaction* vertices, Vec3d from,
                    Vec3d to)
      : media_(media), slabs_(slabs), path_(path), vertices_(vertices), from_(from), to_(to) {}

  [[nodiscard]] RF_HD PathTransfer transfer() const {
    if (path_.kind == PathKind::over_roof) return over_roofs();
    return path_.kind == PathKind::street ? through_street() : along_arms();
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

  RF_HD static Complex<float> wanted(Complex<double> z) { return z.as<float>(); }
  RF_HD static Complex<float> wanted(Complex<Dual> z) { return wanted(Complex<double>{z.re.slope, z.im.slope}); }

  [[nodiscard]] RF_HD Wall<Real> wall_at(uint32_t face) const {
    const Face rounded = media_.faces[face];
    const Vec3d normal = media_.exact.surfaces[media_.exact.surface_of[face]].normal;
    return {(dot(normal, rounded.normal.as<double>()) < 0 ? -normal : normal).as<Real>(), rounded.material,
            slab_of(slabs_, rounded.material)};
  }

  [[nodiscard]] RF_HD EdgeMedia<Real> edge_media() const { return {slabs_, media_.wavenumber, media_.transmits}; }

  /// Fills in the coupling, from both devices' fields where they meet.
  RF_HD static PathTransfer couple(PathTransfer transfer, const FieldPair& sent, const FieldPair& heard,
                                   Complex<double> scale) {
    for (int i = 0; i < 2; ++i) {
      for (int j = 0; j < 2; ++j) {
        transfer.coupling[i][j] = wanted(sent.of[j].coupling_to(heard.of[i]) * scale.as<Real>());
      }
    }
    return transfer;
  }

  /// The transmitter's fields go as far as the last joint, and by reciprocity the receiver's come to meet them there.
  /// Without a joint, they meet at the receiver.
  [[nodiscard]] RF_HD_OUTLINED PathTransfer along_arms() const {
    const Arm* arms = path_.arms;
    const uint32_t last = path_.arm_count - 1;
    const Vec3f departure = arms[0].from_start.as<float>(), arrival = arms[last].from_end.as<float>();
    FieldPair sent = axis_fields(departure);
    follow(sent, from_.as<float>(), path_.from_building, arms[0], path_.walls_of(0, vertices_),
           last > 0 ? place_of(0) : to_.as<float>());
    double length_m = 0, spreading = 0;
    for (uint32_t i = 0; i <= last; ++i) length_m += arms[i].length_m;
    const Joint& joint = path_.joints[0];
    if (last == 0) {
      spreading = 1 / length_m;
    } else if (path_.kind == PathKind::echo) {
      spreading = echo(sent) / length_m;
    } else if (joint.edge != kNone) {
      spreading = (last == 1 ? diffract(sent) : diffract_twice(sent)) * (1 - share_in_roofs());
    } else if (vertices_[joint.vertex].face != kNone) {
      spreading = scatter(sent, arms[0], joint, arms[1]);
    } else {
      spreading = ring(sent, arms[0], joint, arms[1]);
      length_m += RoomScatterers::detour_at(place_of(0)).length_m;
    }
    FieldPair heard = axis_fields(arrival);
    if (last > 0) {
      const ArmWalls walls = path_.walls_of(last, vertices_).reversed();
      follow(heard, to_.as<float>(), path_.into_building, arms[last].reversed(), walls, place_of(last - 1));
    }
    return couple({{}, length_m, departure, arrival}, sent, heard, {spreading, 0});
  }

  /// Takes fields from a place, which may be `inside` a building, by way of an arm's walls to `end`. Without spreading.
  RF_HD_OUTLINED void follow(FieldPair& fields, Vec3f place, bool inside, const Arm& arm, ArmWalls walls,
                             Vec3f end) const {
    Vec3<Real> direction = arm.from_start.as<Real>();
    double kept = 1, before_m = 0;
    const Body* last_body = nullptr;
    const auto travel_to = [&](Vec3f point) {
      const Ray leg = ray_between(place, point);
      place = point;
      before_m += leg.reach;
      kept *= medium_amplitude(media_.medium, leg);
      const Wave wave = path_.kind == PathKind::scattered ? Wave::diffuse : Wave::coherent;
      kept *= inside ? indoor_amplitude(leg.reach) : clutter_amplitude(media_.medium.clutter, leg, wave);
    };
    for (uint32_t i = 0; i < walls.count; ++i) {
      const Interaction vertex = walls[i];
      const bool through = vertex.kind() == InteractionKind::transmission;
      travel_to(vertex.offset);
      const ArmPoint on_arm{vertex.offset.as<double>(), direction.template as<double>(), max_of(before_m, 1e-6),
                            max_of(arm.length_m - before_m, 1e-6)};
      if (vertex.kind() == InteractionKind::diffraction) {
        pass_shadow(fields, vertex.face, on_arm);
        continue;
      }
      const Wall<Real> wall = wall_at(vertex.face);
      const Incidence<Real> at = incidence_of(direction, wall.normal);
      const WallMeeting<Real> meeting(at, wall.slab);
      WallExit<Real> exit = meeting.exit(through);
      if (through) exit.smooth = exit.smooth * without_replaced_air(wall.slab, at.cosine);
      // Rough patches are too wide a source for a face's size to show. The bounces within a shell count as one.
      const Body* body = through || path_.kind == PathKind::scattered ? nullptr : media_.bodies.at(vertex.face);
      if (body != nullptr && body != last_body)
        exit.smooth =
            exit.smooth * left_of_mirror(*body, on_arm, exit.direction.template as<double>()).template as<Real>();
      last_body = body;
      for (Field<Real>& field : fields.of) field = meeting.follow(field, exit);
      direction = exit.direction;
      if (through && wall.slab.is_facade()) inside = !inside;
    }
    travel_to(end);
    for (Field<Real>& field : fields.of) field = field * kept;
  }

  /// What an arm's direction of travel is at a point, and how much of it lies before and after.
  struct ArmPoint {
    Vec3d point, direction;
    double before_m, after_m;

    [[nodiscard]] RF_HD Vec3d source() const { return point - direction * before_m; }
    [[nodiscard]] RF_HD Vec3d end_along(Vec3d outgoing) const { return point + outgoing * after_m; }
  };

  RF_HD_OUTLINED void pass_shadow(FieldPair& fields, uint32_t face, const ArmPoint& at) const {
    const RoundWay way(*media_.bodies.at(face), at.source(), at.end_along(at.direction));
    const PolarizedPair<Real> left = way.in_shadow(wall_at(face).slab, media_.wavenumber, media_.transmits);
    for (Field<Real>& field : fields.of)
      field = field_in_shadow(field, left, way.te_across(at.direction, true), at.direction);
  }

  /// What a reflection by a body's face is, over that by an endless one. Only a plate echoes on its specular path.
  [[nodiscard]] RF_HD_OUTLINED Complex<double> left_of_mirror(const Body& body, const ArmPoint& at,
                                                              Vec3d outgoing) const {
    const double share = small_share(body, at.before_m, at.after_m, media_.wavenumber);
    if (!(share > 0) || body.holds(from_) || body.holds(to_)) return {1, 0};
    if (body.kind != BodyKind::plate) return {1 - share, 0};
    return (1 - share) + plate_echo(body, media_.bodies.facets, at.source(), at.end_along(outgoing),
                                    at.before_m + at.after_m, media_.wavenumber) *
                             share;
  }

  /// Turns the fields that reach a body into those that leave it, over those of free space along the whole path.
  RF_HD_OUTLINED double echo(FieldPair& fields) const {
    const Interaction vertex = vertices_[path_.joints[0].vertex];
    const Body& body = *media_.bodies.at(vertex.face);
    const ArmPoint at{vertex.offset.as<double>(), -path_.arms[0].from_end, path_.arms[0].length_m,
                      path_.arms[1].length_m};
    const Vec3d incoming = at.direction, outgoing = path_.arms[1].from_start, from = at.source(),
                to = at.end_along(outgoing);
    const double length_m = at.before_m + at.after_m;
    const Wall<Real> wall = wall_at(vertex.face);
    if (body.kind == BodyKind::target) {
      for (Field<Real>& field : fields.of) field = turned_by_conductor(field, incoming.as<Real>(), outgoing.as<Real>());
      const float area_m2 =
          cross_section_m2(body.cross_section, body.to_own(-incoming).as<float>(), body.to_own(outgoing).as<float>());
      return sqrt(area_m2 / (4 * kPi<double>)) * length_m / (at.before_m * at.after_m);
    }
    if (body.kind == BodyKind::plate) {
      const Complex<double> sum = plate_echo(body, media_.bodies.facets, from, to, length_m, media_.wavenumber);
      for (Field<Real>& field : fields.of)
        field =
            turned_by_mirror(field, wall.slab, wall.normal.template as<double>(), incoming, outgoing) * sum.as<Real>();
    } else if (body.kind == BodyKind::shell) {
      const auto basis_of = [](Vec3d ray) {
        return EdgeBasis<double>{perpendicular(ray), cross(ray, perpendicular(ray))};
      };
      const ShellEcho<Real> shell(body, media_.bodies, media_.bvh, media_.faces, slabs_);
      apply(shell.between(from, basis_of(incoming), to, basis_of(outgoing), length_m, media_.wavenumber),
            basis_of(incoming), basis_of(outgoing), fields);
    } else {
      const RoundWay way(body, from, to);
      const PolarizedPair<Real> sum = way.echo(wall.slab, media_.wavenumber, media_.transmits, length_m);
      for (Field<Real>& field : fields.of) {
        field = join_field(split_field(field, way.te_across(incoming, false).as<Real>(), incoming.as<Real>()) * sum,
                           way.te_across(outgoing, false).as<Real>(), outgoing.as<Real>());
      }
    }
    return small_share(body, at.before_m, at.after_m, media_.wavenumber);
  }

  [[nodiscard]] RF_HD Vec3f place_of(int joint) const { return vertices_[path_.joints[joint].vertex].offset; }
  [[nodiscard]] RF_HD const Edge& edge_of(int joint) const { return media_.edges[path_.joints[joint].edge]; }
  [[nodiscard]] RF_HD EdgeSpan<double> span_of(int joint) const {
    return path_.joints[joint].ends.span_from(edge_of(joint), double{path_.joints[joint].along_m});
  }
  [[nodiscard]] RF_HD EdgeBasis<double> basis_at(int joint, Vec3d direction) const {
    return edge_basis(wedge_shape<double>(edge_of(joint)), direction);
  }

  [[nodiscard]] RF_HD double share_in_roofs() const {
    if (!path_.is_beside_roof_path) return 0;
    return share_in_roof_path(edge_of(0), path_.arm_count > 2 ? &edge_of(1) : nullptr, from_, to_, media_.wavenumber);
  }

  RF_HD static void apply(const EdgeMatrix<Real>& matrix, const EdgeBasis<double>& in, const EdgeBasis<double>& out,
                          FieldPair& fields) {
    for (Field<Real>& field : fields.of) field = (matrix * EdgeField<Real>::of(field, in)).along(out);
  }

  /// Turns the fields that reach an edge into those that leave it, and returns the spreading along both arms.
  RF_HD double diffract(FieldPair& fields) const {
    const Arm &before = path_.arms[0], &after = path_.arms[1];
    const EdgePassage<double> way{-before.from_end, after.from_start, before.length_m, after.length_m};
    apply(edge_coefficient<Real>(edge_of(0), edge_media(), way, span_of(0)), basis_at(0, way.incoming),
          basis_at(0, way.outgoing), fields);
    return way.spreading();
  }

  /// The same from the first of two edges to the second.
  RF_HD_OUTLINED double diffract_twice(FieldPair& fields) const {
    const Arm* arms = path_.arms;
    const TwoEdgePassage<double> way{-arms[0].from_end, arms[1].from_start, -arms[1].from_end, arms[2].from_start,
                                     arms[0].length_m,  arms[1].length_m,   arms[2].length_m};
    const ArmWalls walls = path_.walls_of(1, vertices_);
    auto between = BetweenEdges<Real>::leaving(edge_of(0), way.leaving);
    FieldPair carried{{between.soft, between.hard}};
    follow(carried, place_of(0), false, arms[1], walls, place_of(1));
    between.soft = carried.of[0];
    between.hard = carried.of[1];
    for (uint32_t i = 0; i < walls.count; ++i) {
      if (walls[i].kind() == InteractionKind::reflection)
        between.turn_at(media_.exact.surfaces[media_.exact.surface_of[walls[i].face]].normal);
    }
    const TwoEdgeCoefficient<Real> both =
        two_edge_coefficient<Real>(edge_of(0), edge_of(1), edge_media(), way, between, span_of(0), span_of(1));
    apply(both.matrix, basis_at(0, way.incoming), basis_at(1, way.outgoing), fields);
    return both.spreading;
  }

  /// The same at a rough patch.
  RF_HD double scatter(FieldPair& fields, const Arm& before, const Joint& joint, const Arm& after) const {
    const Wall<Real> wall = wall_at(vertices_[joint.vertex].face);
    const Lobe& lobe = media_.lobes[wall.material];
    const Vec3d incoming = -before.from_end, outgoing = after.from_start;
    const Incidence<double> at = incidence_of(incoming, wall.normal.template as<double>());
    for (Field<Real>& field : fields.of)
      field = scattered_field(field, wall.slab, lobe, incoming.as<Real>(), outgoing.as<Real>(), wall.normal);
    const double share =
        joint.weight * at.cosine * dot(outgoing, at.normal) * lobe_density(lobe, incoming, outgoing, at.normal);
    return std::sqrt(max_of(share, 0.0)) *
           media_.medium.clutter.amplitude_of_scattering(vertices_[joint.vertex].offset) /
           (before.length_m * after.length_m);
  }

  /// The same at a piece of furniture.
  RF_HD double ring(FieldPair& fields, const Arm& before, const Joint& joint, const Arm& after) const {
    for (Field<Real>& field : fields.of)
      field = scattered_by_clutter(field, -before.from_end.as<Real>(), after.from_start.as<Real>());
    return std::sqrt(joint.weight * media_.medium.clutter.scattering) /
           max_of<double>(before.length_m, RoomScatterers::kNearestM);
  }

  /// Ridges under the string count too, and which of them do depends on the frequency, so the profile is walked again.
  [[nodiscard]] RF_HD_OUTLINED PathTransfer over_roofs() const {
    const bool clear = path_.vertex_count == 0 || vertices_[0].kind() == InteractionKind::diffraction;
    MainRidges<double> main;
    const RoofPath<double> roof = walk_profile(media_, from_, to_, clear, main);
    const RoofWave<Real> wave = roof_wave<Real>(media_.wedges, edge_media(), roof, main, clear);
    const Vec3d departure = wave.departure, arrival = Vec3d{} - wave.arrival;
    FieldPair sent = axis_fields(departure.as<float>());
    for (uint32_t i = 0; i < path_.vertex_count && clear; ++i) {
      const Vec3d point = vertices_[i].offset.as<double>(), line = normalized(to_ - from_);
      const double before_m = dot(point - from_, line);
      pass_shadow(sent, vertices_[i].face, {from_ + line * before_m, line, before_m, length(to_ - from_) - before_m});
    }
    apply(wave.matrix, roof_basis(from_, to_, departure), roof_basis(from_, to_, -arrival), sent);
    const double kept = string_amplitude(media_.medium, roof.points, roof.bends + 2) *
                        clutter_amplitude(media_.medium.clutter, roof.points, roof.bends + 2, Wave::coherent);
    return couple({{}, roof.length_m, departure.as<float>(), arrival.as<float>()}, sent,
                  axis_fields(arrival.as<float>()), {kept / roof.length_m, 0});
  }

  template <class Number>
  [[nodiscard]] RF_HD StreetWay<Number> street_way() const {
    const ArmWalls walls = path_.towards_street(vertices_);
    const uint32_t first = path_.street.bends;
    StreetWay<Number> way{walls[first].kind(), walls.count - first, {}, {}, path_.street.weight};
    for (uint32_t i = 0; i < way.count; ++i) {
      way.faces[i] = walls[first + i].face;
      way.points[i] = walls[first + i].offset.as<Number>();
    }
    way.points[way.count] = (path_.street.is_backwards ? from_ : to_).as<Number>();
    return way;
  }

  /// The wave over the roofs is worked out again only for another frequency.
  [[nodiscard]] RF_HD_OUTLINED PathTransfer through_street() const {
    const StreetWay<double> way = street_way<double>();
    const Vec3d start = path_.street.is_backwards ? to_ : from_;
    RoofPath<double> roof{{}, 0, path_.street.bends, {start}};
    for (uint32_t i = 0; i <= roof.bends; ++i) {
      roof.points[i + 1] = path_.towards_street(vertices_)[i].offset.as<double>();
      roof.length_m += length(roof.points[i + 1] - roof.points[i]);
    }
    Complex<float> factor = path_.street.roof_factor;
    if (const auto wavenumber = static_cast<float>(media_.wavenumber);
        roof.bends > 0 && wavenumber != path_.street.roof_wavenumber) {
      const Vec3f normal = way.is_by_clutter() ? Vec3f{} : media_.faces[way.faces[0]].normal;
      factor = roof_path_to(media_.ridges, start.as<float>(), street_way<float>(), normal, wavenumber).factor;
    }
    const Vec3f departure = roof.departure().as<float>(), arrival = -normalized(way.leg(way.count - 1)).as<float>();
    const auto wall = [&](uint32_t face) { return wall_at(face); };
    const Vec3<Real> leaving = roof.departure().as<Real>(), landing = roof.arrival().as<Real>();
    FieldPair sent = axis_fields(departure);
    for (Field<Real>& field : sent.of)
      field = street_way<Real>().follow(bend_field(field, leaving, landing), landing, media_.lobes, wall);
    const double kept = way.spreading(media_.medium, roof) * way.clutter_amplitude_of(media_.medium.clutter, roof);
    const PathTransfer transfer = couple({{}, roof.length_m + way.length_m(), departure, arrival}, sent,
                                         axis_fields(arrival), factor.as<double>() * kept);
    return path_.street.is_backwards ? transfer.reversed() : transfer;
  }

  const PathMedia& media_;
  Slabs slabs_;
  const FoundPath& path_;
  const Interaction* vertices_;
  Vec3d from_, to_;
};

}  // namespace rfsim
