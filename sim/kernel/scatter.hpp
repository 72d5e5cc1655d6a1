#pragma once
// Diffuse scattering by the effective-roughness model (Degli-Esposti et al., IEEE Trans. Antennas Propag. 55(1),
// 2007), in a reciprocal form: wherever that model uses the angle of incidence alone, this takes whichever of the
// two rays' angles scatters less. The diffuse power is then at most the S^2 that the specular ray gives up.

#include "sim/kernel/field.hpp"

namespace rfsim {

/// A material's diffuse lobe; made by `make_lobes` in sim/physics/scattering.hpp.
struct Lobe {
  static constexpr int kKnots = 17;
  float cross_polarization = 0;
  int exponent = 0;  ///< Of ((1 + cos psi) / 2), with psi measured from the mirror direction; 0 is Lambertian.
  /// The integral of that shape times the cosine over the hemisphere, at even steps of the cosine of incidence.
  float total[kKnots] = {};
};

/// The share of the diffuse power that leaves per steradian towards `outgoing`, over the cosine of that direction.
template <class Real>
RF_HD Real lobe_density(const Lobe& lobe, Vec3<Real> incoming, Vec3<Real> outgoing, Vec3<Real> normal) {
  if (lobe.exponent == 0) return 1 / kPi<Real>;
  const Real steeper = max_of(std::abs(dot(incoming, normal)), std::abs(dot(outgoing, normal)));
  const Real place = steeper * (Lobe::kKnots - 1);
  const int knot = min_of(static_cast<int>(place), Lobe::kKnots - 2);
  const Real total = lobe.total[knot] + (place - Real(knot)) * (lobe.total[knot + 1] - lobe.total[knot]);
  const Real closeness = max_of((1 + dot(mirrored(incoming, normal), outgoing)) / 2, Real(1e-20));
  return std::exp(Real(lobe.exponent) * std::log(closeness)) / total;
}

/// The polarisation and strength of the diffuse field, S and the reflection coefficients included. A patch dA lit by
/// a field E sends power |scattered_field|^2 cos_in dA * lobe_density * cos_out into each steradian.
template <class Real>
RF_HD Field<Real> scattered_field(const Field<Real>& field, const Slab<Real>& slab, const Lobe& lobe,
                                  Vec3<Real> incoming, Vec3<Real> outgoing, Vec3<Real> normal) {
  if (dot(incoming, normal) > 0) normal = -normal;
  const PolarizedPair<Real> in = slab_response(slab, -dot(incoming, normal)).reflection;
  const PolarizedPair<Real> out = slab_response(slab, dot(outgoing, normal)).reflection;
  const Real te = slab.scattering * std::sqrt(min_of(norm(in.te), norm(out.te)));
  const Real tm = slab.scattering * std::sqrt(min_of(norm(in.tm), norm(out.tm)));
  const Real kept = std::sqrt(Real(1 - lobe.cross_polarization));
  // In quadrature, so that the crossed part adds in power and the matrix stays reciprocal.
  const Complex<Real> crossed{0, min_of(te, tm) * std::sqrt(Real(lobe.cross_polarization))};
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
  const auto order = static_cast<float>(lobe.exponent + 1);
  const Vec3f axis = lambertian ? normal : mirrored(incoming, normal);
  const float closeness = lambertian ? 0 : std::exp(std::log(1 - u) / order);
  const float cosine = lambertian ? std::sqrt(1 - u) : 2 * closeness - 1;
  const Complex<float> around = phasor(2 * kPi<float> * v) * std::sqrt(max_of(1 - square(cosine), 0.F));
  const Vec3f side = perpendicular(axis);
  const Vec3f direction = normalized(axis * cosine + side * around.re + cross(axis, side) * around.im);
  const float rise = dot(direction, normal);
  if (rise <= 1e-4F) return {direction, 0};
  if (lambertian) return {direction, 1};
  const float chance = order / (4 * kPi<float>)*(1 - u) / closeness;
  return {direction, lobe_density(lobe, incoming, direction, normal) * rise / chance};
}

}  // namespace rfsim
