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
  RF_HD Pieces(const Facet& facet, double longest_m, double wavenumber, double fewest_per_side = 1) : facet_(facet) {
    constexpr double kMostPerSide = 96, kBulgeRad = 0.2;
    double side_m = 0;
    for (int i = 0; i < 3; ++i) side_m = max_of<double>(side_m, length(facet.corners[i] - facet.corners[(i + 1) % 3]));
    const double bulge_m = is_curved() ? length(point(1.0 / 3, 1.0 / 3) - flat(1.0 / 3, 1.0 / 3)) : 0;
    per_side_ =
        static_cast<int>(clamp_to(std::ceil(max_of(side_m / longest_m, sqrt(2 * wavenumber * bulge_m / kBulgeRad))),
                                  max_of(std::ceil(fewest_per_side), 1.0), kMostPerSide));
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

}  // namespace rfsim
