#pragma once
// A number for each lane, as a `Real` for the templates of sim/kernel. Arithmetic carries over as it stands. The few
// functions there that branch on a number have an overload here, which works out both sides and selects.

#include "sim/cpu/wave/lanes.hpp"
#include "sim/kernel/wall.hpp"

namespace rfsim::RFSIM_WAVE {

struct Wide {
  Floats lanes;

  Wide() = default;
  RF_HD Wide(Floats values) : lanes(values) {}
  RF_HD Wide(float value) : lanes(all(value)) {}

  friend RF_HD Wide operator+(Wide a, Wide b) { return a.lanes + b.lanes; }
  friend RF_HD Wide operator-(Wide a, Wide b) { return a.lanes - b.lanes; }
  friend RF_HD Wide operator*(Wide a, Wide b) { return a.lanes * b.lanes; }
  friend RF_HD Wide operator/(Wide a, Wide b) { return a.lanes / b.lanes; }
  friend RF_HD Wide operator-(Wide a) { return -a.lanes; }
  friend RF_HD Lanes operator<(Wide a, Wide b) { return below(a.lanes, b.lanes); }
  friend RF_HD Lanes operator>(Wide a, Wide b) { return b < a; }
  friend RF_HD Lanes operator<=(Wide a, Wide b) { return at_most(a.lanes, b.lanes); }
};

using Vec3w = Vec3<Wide>;

RF_HD Vec3w wide(const Vectors& vectors) {
  return {vectors.axis[0], vectors.axis[1], vectors.axis[2]};
}
RF_HD Vectors vectors_of(const Vec3w& vector) {
  return {{vector.x.lanes, vector.y.lanes, vector.z.lanes}};
}

RF_HD Wide pick(Lanes lanes, Wide chosen, Wide others) {
  return select(lanes, chosen.lanes, others.lanes);
}
RF_HD Vec3w pick(Lanes lanes, const Vec3w& a, const Vec3w& b) {
  return {pick(lanes, a.x, b.x), pick(lanes, a.y, b.y), pick(lanes, a.z, b.z)};
}
RF_HD Complex<Wide> pick(Lanes lanes, const Complex<Wide>& a, const Complex<Wide>& b) {
  return {pick(lanes, a.re, b.re), pick(lanes, a.im, b.im)};
}
RF_HD PolarizedPair<Wide> pick(Lanes lanes, const PolarizedPair<Wide>& a, const PolarizedPair<Wide>& b) {
  return {pick(lanes, a.te, b.te), pick(lanes, a.tm, b.tm)};
}
RF_HD WallExit<Wide> pick(Lanes lanes, const WallExit<Wide>& a, const WallExit<Wide>& b) {
  return {pick(lanes, a.direction, b.direction), pick(lanes, a.smooth, b.smooth), pick(lanes, a.share, b.share)};
}

RF_HD Wide min_of(Wide a, Wide b) {
  return smaller(b.lanes, a.lanes);
}
RF_HD Wide max_of(Wide a, Wide b) {
  return larger(b.lanes, a.lanes);
}
RF_HD Wide abs(Wide a) {
  return Floats(Ints(a.lanes) & INT32_MAX);
}
RF_HD Wide sqrt(Wide a) {
  return square_root(a.lanes);
}

RF_HD Wide exponential(Wide power) {
  Floats values;
  RFSIM_EACH_LANE values[lane] = rfsim::exponential(float{power.lanes[lane]});
  return values;
}

RF_HD void store_phasor(float angle, Floats& re, Floats& im, int lane) {
  const Complex<float> value = rfsim::phasor(angle);
  re[lane] = value.re;
  im[lane] = value.im;
}

RF_HD Complex<Wide> phasor(Wide angle) {
  Floats re, im;
  RFSIM_EACH_LANE store_phasor(angle.lanes[lane], re, im, lane);
  return {re, im};
}

RF_HD Complex<Wide> principal_sqrt(Complex<Wide> z) {
  const Wide large = sqrt((sqrt(norm(z)) + abs(z.re)) / 2);
  const Wide small = pick(large > 0, z.im / (2 * large), 0);
  return pick(0 <= z.re, Complex<Wide>{large, small}, Complex<Wide>{abs(small), pick(z.im > 0, large, -large)});
}

RF_HD Vec3w te_axis(const Vec3w& direction, const Vec3w& normal) {
  const Vec3w axis = cross(direction, normal);
  const Wide squared = dot(axis, axis);
  Vectors te = vectors_of(axis * (1 / sqrt(squared)));
  for (Lanes head_on = squared <= kHeadOn<float>; head_on != 0; head_on &= head_on - 1) {
    te.set(first_of(head_on), perpendicular(vectors_of(direction).at(first_of(head_on))));
  }
  return wide(te);
}

RF_HD Incidence<Wide> incidence_of(const Vec3w& direction, const Vec3w& either_normal) {
  const Wide slope = dot(direction, either_normal);
  return {direction, pick(slope > 0, -either_normal, either_normal), mirrored(direction, either_normal),
          min_of(max_of(abs(slope), kFlattestCosine), 1)};
}

RF_HD SlabResponse<Wide> slab_response(const Slab<Wide>& slab, Wide cosine) {
  const Interface<Wide> face = interface_of(slab, cosine);
  const Lanes opaque = (slab.thickness_rad > kFar) | (face.nepers_through(slab) > kOpaqueNepers);
  const SlabResponse<Wide> bounces = sum_of_bounces(slab, face);
  return {pick(opaque, face.reflection, bounces.reflection), pick(opaque, PolarizedPair<Wide>{}, bounces.transmission)};
}

}  // namespace rfsim::RFSIM_WAVE
