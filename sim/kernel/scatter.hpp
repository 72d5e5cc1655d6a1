#pragma once
// Diffuse scattering by the effective-roughness model (Degli-Esposti et al., IEEE Trans. Antennas Propag. 55(1),
// 2007), in a reciprocal form: wherever that model uses the angle of incidence alone, this takes whichever of the
// two rays' angles scatters less. The diffuse power is then at most the S^2 that the specular ray gives up.
// A `published` lobe is that paper's own, which is not reciprocal.

#include "sim/kernel/field.hpp"

namespace rfsim {

/// A material's diffuse lobe; made by `make_lobes` in sim/physics/scattering.hpp.
struct Lobe {
  static constexpr int kKnots = 17;
  float cross_polarization = 0;
  int exponent = 0;  ///< Of ((1 + cos psi) / 2), with psi measured from the mirror direction; 0 is Lambertian.
  /// The integral of that shape times the cosine over the hemisphere, at even steps of the cosine of incidence.
  /// A published lobe's is without the cosine.
  float total[kKnots] = {};
  bool published = false;
  int back_exponent = 0;    ///< The same with psi measured from the way back to the source.
  float forward_share = 1;  ///< The weight of the first shape beside that one.

  template <class Real>
  [[nodiscard]] RF_HD Real total_at(Real cosine) const {
    const Real place = cosine * (kKnots - 1);
    const int knot = min_of(static_cast<int>(place), kKnots - 2);
    return total[knot] + (place - Real(knot)) * (total[knot + 1] - total[knot]);
  }
};

template <class Real>
RF_HD Real lobe_shape(int exponent, Vec3<Real> axis, Vec3<Real> outgoing) {
  return exp(Real(exponent) * log(max_of((1 + dot(axis, outgoing)) / 2, Real(1e-20))));
}

/// The share of the diffuse power that leaves per steradian towards `outgoing`, over the cosine of that direction.
template <class Real>
RF_HD Real lobe_density(const Lobe& lobe, Vec3<Real> incoming, Vec3<Real> outgoing, Vec3<Real> normal) {
  if (lobe.exponent == 0) return 1 / kPi<Real>;
  const Real cos_in = abs(dot(incoming, normal)), cos_out = abs(dot(outgoing, normal));
  const Real forward = lobe_shape(lobe.exponent, mirrored(incoming, normal), outgoing);
  if (!lobe.published) return forward / lobe.total_at(max_of(cos_in, cos_out));
  const Real back = lobe_shape(lobe.back_exponent, -incoming, outgoing);
  return (lobe.forward_share * forward + (1 - lobe.forward_share) * back) /
         (lobe.total_at(cos_in) * max_of(cos_out, Real(1e-6)));
}

/// The polarisation and strength of the diffuse field, S and the reflection coefficients included. A patch dA lit by
/// a field E sends power |scattered_field|^2 cos_in dA * lobe_density * cos_out into each steradian.
template <class Real>
RF_HD Field<Real> scattered_field(const Field<Real>& field, const Slab<Real>& wall, const Lobe& lobe,
                                  Vec3<Real> incoming, Vec3<Real> outgoing, Vec3<Real> front) {
  const bool from_behind = dot(incoming, front) > 0;
  const Vec3<Real> normal = from_behind ? -front : front;
  const Slab<Real> slab = wall.seen(from_behind);
  const PolarizedPair<Real> in = slab_response(slab, -dot(incoming, normal)).reflection;
  const PolarizedPair<Real> out = lobe.published ? in : slab_response(slab, dot(outgoing, normal)).reflection;
  const Real te = slab.scattering * sqrt(min_of(norm(in.te), norm(out.te)));
  const Real tm = slab.scattering * sqrt(min_of(norm(in.tm), norm(out.tm)));
  const Real kept = sqrt(Real(1 - lobe.cross_polarization));
  // In quadrature, so that the crossed part adds in power and the matrix stays reciprocal.
  const Complex<Real> crossed{0, min_of(te, tm) * sqrt(Real(lobe.cross_polarization))};
  const PolarizedPair<Real> parts = split_field(field, te_axis(incoming, normal), incoming);
  return join_field<Real>({parts.te * (-te * kept) + parts.tm * crossed, parts.tm * (tm * kept) - parts.te * crossed},
                          te_axis(outgoing, normal), outgoing);
}

struct LobeSample {
  Vec3f direction;
  float weight;  ///< lobe_density times the cosine, over the chance of this direction; 0 if it goes into the wall.
};

/// Draws a direction from two uniform numbers. `normal` faces the incoming ray.
RF_HD LobeSample sample_lobe(const Lobe& lobe, Vec3f incoming, Vec3f normal, float u, float v) {
  const bool lambertian = lobe.exponent == 0;
  const float share = lobe.forward_share;
  const bool back = v >= share;
  v = back ? (v - share) / (1 - share) : v / share;
  const auto order = static_cast<float>((back ? lobe.back_exponent : lobe.exponent) + 1);
  const Vec3f mirror = mirrored(incoming, normal);
  const Vec3f axis = lambertian ? normal : (back ? -incoming : mirror);
  const float closeness = lambertian ? 0 : exp(log(1 - u) / order);
  const float cosine = lambertian ? sqrt(1 - u) : 2 * closeness - 1;
  const Complex<float> around = phasor(2 * kPi<float> * v) * sqrt(max_of(1 - square(cosine), 0.F));
  const Vec3f side = perpendicular(axis);
  const Vec3f direction = normalized(axis * cosine + side * around.re + cross(axis, side) * around.im);
  const float rise = dot(direction, normal);
  if (rise <= 1e-4F) return {direction, 0};
  if (lambertian) return {direction, 1};
  const auto chance_of = [&](int exponent, Vec3f round) {
    return static_cast<float>(exponent + 1) / (4 * kPi<float>)*lobe_shape(exponent, round, direction);
  };
  const float chance =
      lobe.published ? share * chance_of(lobe.exponent, mirror) + (1 - share) * chance_of(lobe.back_exponent, -incoming)
                     : order / (4 * kPi<float>)*(1 - u) / closeness;
  return {direction, lobe_density(lobe, incoming, direction, normal) * rise / chance};
}

}  // namespace rfsim
