#pragma once
// The echoes of plates and shells by physical optics: Kirchhoff's integral over the faces that both ends see. It is
// summed over pieces so small that the phase is linear across each, so it holds at any range. Only the reflected wave
// is in it. Shadows stay with the edges.

#include "geometry/kernel/body.hpp"
#include "sim/kernel/edge.hpp"

namespace rfsim {

/// How much of a body's echo between two distances is left to physical optics; see `small_share`.
RF_HD double small_share(const Body& body, double before_m, double after_m, double wavenumber) {
  return small_share(body.mirror_side_mm, before_m * after_m / (before_m + after_m), wavenumber);
}

/// A wave that a smooth shape turns from one direction into another, where its normal lies midway between them.
template <class Real>
RF_HD_OUTLINED Field<Real> turned_by_mirror(const Field<Real>& field, const Slab<Real>& wall, Vec3d front,
                                            Vec3d incoming, Vec3d outgoing) {
  const Vec3d turn = outgoing - incoming;
  Incidence<Real> at =
      incidence_of(incoming.as<Real>(), (length(turn) > 1e-9 ? normalized(turn) : perpendicular(incoming)).as<Real>());
  at.from_behind = dot(incoming, front) > 0;
  const WallMeeting<Real> meeting(at, wall);
  return meeting.follow(field, meeting.reflection());
}

/// The same by a perfect conductor.
template <class Real>
RF_HD Field<Real> turned_by_conductor(const Field<Real>& field, Vec3<Real> incoming, Vec3<Real> outgoing) {
  const Vec3<Real> te = te_axis(incoming, outgoing);
  const PolarizedPair<Real> parts = split_field(field, te, incoming);
  return join_field<Real>({-parts.te, parts.tm}, te, outgoing);
}

namespace optics_detail {

/// The mean of exp(-j phase) over a triangle, for a linear phase with these values at its corners. That is -2 times
/// their second divided difference.
RF_HD Complex<float> mean_phasor(float a, float b, float c) {
  const float low = min_of(min_of(a, b), c), high = max_of(max_of(a, b), c);
  const float middle = max_of(min_of(a, b), min_of(max_of(a, b), c));
  if (high - low < 0.05F) return phasor(-(a + b + c) / 3);
  const auto along_side = [](float from, float to) {
    const float half = (to - from) / 2;
    return phasor(-from - half) * (half < 0.1F ? 1 - half * half / 6 : phasor(half).im / half);
  };
  return (along_side(middle, high) - along_side(low, middle)) * Complex<float>{0, 2 / (high - low)};
}

struct Piece {
  Vec3d corners[3];

  [[nodiscard]] RF_HD Vec3d middle() const { return (corners[0] + corners[1] + corners[2]) / 3.0; }
  [[nodiscard]] RF_HD Vec3d area_normal() const {
    return cross(corners[1] - corners[0], corners[2] - corners[0]) / 2.0;
  }
};

/// A facet in equal pieces, on the smooth shape that it stands for: the Phong tessellation of Boubekeur and Alexa (ACM
/// Trans. Graph. 27(5), 2008), whose factor of one half puts a chord's middle on its circle.
class Pieces {
 public:
  RF_HD Pieces(const Facet& facet, double longest_m, double wavenumber) : facet_(facet) {
    constexpr double kMostPerSide = 96, kBulgeRad = 0.2;
    double side_m = 0;
    for (int i = 0; i < 3; ++i) side_m = max_of<double>(side_m, length(facet.corners[i] - facet.corners[(i + 1) % 3]));
    const double bulge_m = is_curved() ? length(point(1.0 / 3, 1.0 / 3) - flat(1.0 / 3, 1.0 / 3)) : 0;
    per_side_ = static_cast<int>(
        clamp_to(std::ceil(max_of(side_m / longest_m, sqrt(2 * wavenumber * bulge_m / kBulgeRad))), 1.0, kMostPerSide));
  }

  [[nodiscard]] RF_HD bool is_curved() const { return facet_.flat_side_m == 0; }

  /// Calls `visit(piece, point)`, where the point lies under its middle, on the flat facet.
  template <class Visitor>
  RF_HD void for_each(Visitor&& visit) const {
    const double step = 1.0 / per_side_;
    for (int row = 0; row < per_side_; ++row) {
      for (int place = 0; place < 2 * (per_side_ - row) - 1; ++place) {
        const int column = place / 2, is_turned = place % 2;
        const double u = (column + is_turned) * step, v = (row + is_turned) * step,
                     side = is_turned != 0 ? -step : step;
        visit(Piece{{point(u, v), point(u + side, v), point(u, v + side)}}, flat(u + side / 3, v + side / 3));
      }
    }
  }

 private:
  [[nodiscard]] RF_HD Vec3d flat(double u, double v) const {
    return facet_.corners[0].as<double>() * (1 - u - v) + facet_.corners[1].as<double>() * u +
           facet_.corners[2].as<double>() * v;
  }
  [[nodiscard]] RF_HD Vec3d point(double u, double v) const {
    const Vec3d on_facet = flat(u, v);
    Vec3d lifted = on_facet;
    for (int i = 0; i < 3 && is_curved(); ++i) {
      const Vec3d normal = facet_.normals[i].as<double>();
      lifted = lifted + normal * (dot(facet_.corners[i].as<double>() - on_facet, normal) *
                                  (i == 0 ? 1 - u - v : (i == 1 ? u : v)) / 2);
    }
    return lifted;
  }

  const Facet& facet_;
  int per_side_ = 1;
};

/// Two ends in a body's frame, and the length of the path that fields are taken relative to.
struct EchoEnds {
  Vec3d from, to;
  double length_m, wavenumber;

  /// Across which the phase bends by under 0.2 rad.
  [[nodiscard]] RF_HD double longest_piece_m() const {
    return sqrt(kPi<double> / (4 * wavenumber) / (1 / length(from) + 1 / length(to)));
  }

  /// What a perfect mirror in the place of a piece sends on from `source`. A curved one fades towards both horizons,
  /// where a cut would echo by itself.
  [[nodiscard]] RF_HD_OUTLINED Complex<double> echo_of(const Piece& piece, Vec3d source, bool is_curved) const {
    const Vec3d middle = piece.middle(), normal = piece.area_normal();
    const double before_m = length(source - middle), after_m = length(to - middle);
    const double lit = dot(source - middle, normal) / before_m, seen = dot(to - middle, normal) / after_m;
    if (!(lit * seen > 0)) return {};
    float lags[3];
    for (int i = 0; i < 3; ++i)
      lags[i] = static_cast<float>(
          wavenumber * (length(source - piece.corners[i]) + length(to - piece.corners[i]) - before_m - after_m));
    // Between the corners the true phase sags, by three quarters of what it does at the middle.
    const double turns =
        ((lags[0] + lags[1] + lags[2]) / 4 + wavenumber * (length_m - before_m - after_m)) / (2 * kPi<double>);
    const Complex<float> wave =
        mean_phasor(lags[0], lags[1], lags[2]) * phasor(static_cast<float>(2 * kPi<double> * (turns - rint(turns))));
    const double shown_m2 = is_curved ? sqrt(lit * seen) : abs(lit + seen) / 2;
    return wave.as<double>() *
           Complex<double>{0, wavenumber / (2 * kPi<double>)*shown_m2 * length_m / (before_m * after_m)};
  }
};

}  // namespace optics_detail

/// A plate's echo between two points, over that of an endless mirror on a path of `length_m`.
RF_HD_OUTLINED inline Complex<double> plate_echo(const Body& plate, const Facet* facets, Vec3d from, Vec3d to,
                                                 double length_m, double wavenumber) {
  const optics_detail::EchoEnds ends{plate.to_own(from - plate.center), plate.to_own(to - plate.center), length_m,
                                     wavenumber};
  Complex<double> sum{0, 0};
  for (uint32_t i = 0; i < plate.facet_count; ++i) {
    optics_detail::Pieces(facets[plate.first_facet + i], ends.longest_piece_m(), wavenumber)
        .for_each([&](const optics_detail::Piece& piece, Vec3d) { sum = sum + ends.echo_of(piece, ends.from, false); });
  }
  return sum;
}

/// The echo of a shell. Its faces may hide each other, and flat ones pass the wave on up to twice, as in a corner.
template <class Real>
class ShellEcho {
  using Slabs = typename SlabTable<Real>::Type;

 public:
  RF_HD ShellEcho(const Body& shell, const BodyView& bodies, BvhView bvh, const Face* faces, Slabs slabs)
      : shell_(shell), bodies_(bodies), bvh_(bvh), faces_(faces), slabs_(slabs) {}

  /// From the axes `sent` of the ray that arrives to the axes `heard` of the one that leaves, over the field of free
  /// space after `length_m`. Bounces are followed from each end in turn, so that their mean is reciprocal.
  [[nodiscard]] RF_HD EdgeMatrix<Real> between(Vec3d from, const EdgeBasis<double>& sent, Vec3d to,
                                               const EdgeBasis<double>& heard, double length_m,
                                               double wavenumber) const {
    const Vec3d own_from = shell_.to_own(from - shell_.center), own_to = shell_.to_own(to - shell_.center);
    const EdgeBasis<double> first{shell_.to_own(sent.soft), shell_.to_own(sent.hard)},
        last{shell_.to_own(heard.soft), shell_.to_own(heard.hard)};
    const EdgeMatrix<Real> there = one_way({own_from, own_to, length_m, wavenumber}, first, last);
    if (shell_.is_convex) return there;
    const EdgeMatrix<Real> back = one_way({own_to, own_from, length_m, wavenumber}, last, first);
    return (there + EdgeMatrix<Real>{back.soft_soft, back.hard_soft, back.soft_hard, back.hard_hard}) *
           Complex<Real>{0.5, 0};
  }

 private:
  /// Of a shell's size: how far apart its pieces are tested for being hidden, or followed on.
  static constexpr double kRaySpacing = 1.0 / 24;
  static constexpr int kMostBounces = 3;

  struct Wave {
    Field<Real> soft, hard;
  };

  [[nodiscard]] RF_HD double clearance_m() const { return 1e-4 + 1e-6 * length(shell_.center); }

  /// The nearest of its own faces along a ray that leaves one, in its frame.
  [[nodiscard]] RF_HD_OUTLINED Hit next_face(Vec3d point, Vec3d facing, Vec3d direction) const {
    const Ray ray{(shell_.center + shell_.from_own(point + facing * clearance_m())).template as<float>(),
                  shell_.from_own(direction).as<float>(), static_cast<float>(2 * length(shell_.half))};
    const RayTriangleTest test(ray);
    Hit hit{ray.reach, kNone};
    visit_along(bvh_, ray, [&](const BvhTriangle& triangle, float& reach) {
      const float distance = test.distance(triangle);
      if (distance >= 0 && (distance < reach || (distance == reach && triangle.id < hit.triangle)) &&
          bodies_.at(triangle.id) == &shell_) {
        hit = {distance, triangle.id};
        reach = distance;
      }
      return false;
    });
    return hit;
  }

  [[nodiscard]] RF_HD bool sees(Vec3d point, Vec3d facing, Vec3d end) const {
    return !next_face(point, facing, normalized(end - point)).found();
  }

  [[nodiscard]] RF_HD_OUTLINED Wave turned(const Wave& wave, uint32_t material, Vec3d front, Vec3d incoming,
                                           Vec3d outgoing) const {
    const Slab<Real> wall = slab_of(slabs_, material);
    return {turned_by_mirror(wave.soft, wall, front, incoming, outgoing),
            turned_by_mirror(wave.hard, wall, front, incoming, outgoing)};
  }

  RF_HD static void add(Wave& sum, const Wave& wave, Complex<double> echo) {
    sum = {sum.soft + wave.soft * echo.as<Real>(), sum.hard + wave.hard * echo.as<Real>()};
  }

  [[nodiscard]] RF_HD_OUTLINED EdgeMatrix<Real> one_way(const optics_detail::EchoEnds& ends,
                                                        const EdgeBasis<double>& sent,
                                                        const EdgeBasis<double>& heard) const {
    using namespace optics_detail;
    const Wave arriving{{sent.soft.as<Real>(), {}}, {sent.hard.as<Real>(), {}}};
    const auto along_ray = [](const EdgeBasis<double>& axes, Vec3d roughly) {
      const Vec3d normal = cross(axes.soft, axes.hard);
      return dot(normal, roughly) > 0 ? normal : -normal;
    };
    const Vec3d incoming = along_ray(sent, -ends.from), outgoing = along_ray(heard, ends.to);
    const double spacing_m = kRaySpacing * 2 * length(shell_.half);
    Wave sum{};
    Complex<double> of_material[2] = {};  // Off the fronts of its faces, and off their backs.
    Vec3d tested_at{kFar, 0, 0}, tested_facing{};
    bool is_lit = false, is_seen = false;
    for (uint32_t i = 0; i < shell_.facet_count; ++i) {
      const Facet& facet = bodies_.facets[shell_.first_facet + i];
      const Vec3d front =
          normalized(cross(facet.corners[1] - facet.corners[0], facet.corners[2] - facet.corners[0]).as<double>());
      const bool is_back = dot(ends.from - facet.corners[0].as<double>(), front) < 0;
      const Vec3d facing = is_back ? -front : front;
      // A face under a wavelength across forms no beam.
      const bool passes_on = !shell_.is_convex && facet.flat_side_m * ends.wavenumber > 2 * kPi<double>;
      const Pieces pieces(facet, min_of(ends.longest_piece_m(), shell_.is_convex ? double{kFar} : spacing_m),
                          ends.wavenumber);
      pieces.for_each([&](const Piece& piece, Vec3d point) {
        if (length(point - tested_at) > spacing_m / 4 || dot(facing, tested_facing) < 0.9) {
          tested_at = point;
          tested_facing = facing;
          is_lit = sees(point, facing, ends.from);
          is_seen = is_lit && sees(point, facing, ends.to);
        }
        if (is_seen) of_material[is_back] = of_material[is_back] + ends.echo_of(piece, ends.from, pieces.is_curved());
        if (is_lit && passes_on)
          pass_on(ends, piece, facing, is_back, facet.material, arriving, incoming, outgoing, sum);
      });
      if (i + 1 < shell_.facet_count && (&facet)[1].material == facet.material) continue;
      for (int side = 0; side < 2; ++side) {
        add(sum, turned(arriving, facet.material, side == 0 ? -incoming : incoming, incoming, outgoing),
            of_material[side]);
        of_material[side] = {};
      }
    }
    const auto soft = EdgeField<Real>::of(sum.soft, heard), hard = EdgeField<Real>::of(sum.hard, heard);
    return {soft.soft, hard.soft, soft.hard, hard.hard};
  }

  /// Follows the beam that a lit piece reflects, and adds the echo of each face that it lands on.
  RF_HD_OUTLINED void pass_on(const optics_detail::EchoEnds& ends, optics_detail::Piece piece, Vec3d facing,
                              bool is_back, uint32_t material, Wave wave, Vec3d incoming, Vec3d outgoing,
                              Wave& sum) const {
    Vec3d image = ends.from;
    for (int bounce = 1; bounce < kMostBounces; ++bounce) {
      const Vec3d start = piece.middle();
      image = start + mirrored(image - start, facing);
      const Vec3d direction = normalized(start - image);
      const Hit hit = next_face(start, facing, direction);
      if (!hit.found()) return;
      wave = turned(wave, material, is_back ? -facing : facing, incoming, mirrored(incoming, facing));
      incoming = mirrored(incoming, facing);

      const Vec3d front = shell_.to_own(faces_[hit.triangle].normal.as<double>());
      const Vec3d landing = start + facing * clearance_m() + direction * double{hit.distance};
      if (abs(dot(direction, front)) < 0.02) return;
      is_back = dot(direction, front) > 0;
      facing = is_back ? -front : front;
      material = faces_[hit.triangle].material;
      for (Vec3d& corner : piece.corners)
        corner = image + (corner - image) * (dot(landing - image, front) / dot(corner - image, front));
      if (sees(piece.middle(), facing, ends.to))
        add(sum, turned(wave, material, front, incoming, outgoing), ends.echo_of(piece, image, false));
    }
  }

  const Body& shell_;
  const BodyView& bodies_;
  BvhView bvh_;
  const Face* faces_;
  Slabs slabs_;
};

}  // namespace rfsim
