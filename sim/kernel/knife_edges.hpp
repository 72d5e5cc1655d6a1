#pragma once
// The field behind a row of absorbing knife edges: Vogler's integral (Radio Science 17(6), 1982), in linear time.
//
// Measure the height t of a Fresnel-Kirchhoff path from the string pulled taut over the edges, along the contour
// t exp(-j pi / 4) / sqrt(k). The field over that of free space along the string is then an average over a Brownian
// bridge t(x), of a product with one factor for each edge:
//   an edge that bends the string by theta:   [t > 0] exp(-2 sin(theta / 2) sqrt(j k) t)
//   an edge a clearance c under the string:   [t > -c sqrt(j k)]
// Expectation propagation (Minka, 2001) evaluates it: the waves that reach each edge from either side are
// Gaussians, matched in value, mean and variance. Edges under the string take |sqrt(j k)|, which drops their ripple.

#include "sim/kernel/edge_integrals.hpp"

namespace rfsim {

/// A profile is an array in a GPU thread's own memory. Of more edges, the least important go.
inline constexpr uint32_t kMaxKnifeEdges = 16;

/// At most one of `bend` and `clearance` is above 0.
template <class Real>
struct KnifeEdge {
  Real distance;   ///< Along the string from its start, m; increasing from edge to edge.
  Real bend;       ///< 2 sin(theta / 2) sqrt(k).
  Real clearance;  ///< c sqrt(k).
};

namespace knife_detail {

template <class Real>
struct Gaussian {
  Complex<Real> mean, variance;
};

/// scale * exp(exponent), kept apart so that neither overflows.
template <class Real>
struct Scaled {
  Complex<Real> scale, exponent;
};

template <class Real>
RF_HD Complex<Real> complex_exp(Complex<Real> z) {
  return phasor(z.im) * std::exp(z.re);
}

/// Multiplies a normalised Gaussian by an edge's factor; returns the product's integral and leaves its moments in
/// `gaussian`.
template <class Real>
RF_HD Scaled<Real> cut_gaussian(const KnifeEdge<Real>& edge, Gaussian<Real>& gaussian) {
  const Complex<Real> width = principal_sqrt(gaussian.variance);
  const Complex<Real> headroom = (edge.clearance + gaussian.mean) / width;
  const Real bend = edge.bend * Real(kRootHalf);
  const Complex<Real> a = Complex<Real>{bend, bend} * width - headroom;
  Scaled<Real> integral{{}, headroom * headroom * Real(-0.5)};
  Complex<Real> mean, variance;
  const TailMoments<Real> tail = tail_moments(a.re < 0 ? -a : a);
  if (a.re >= 0) {
    integral.scale = tail.zeroth / tail.denominator * Real(kInverseRootTwoPi);
    mean = tail.first / tail.zeroth;
    variance = mean * (tail.second / tail.first - mean);
  } else {
    // The whole Gaussian, less the tail that the edge stops.
    const Complex<Real> half_square = a * a * Real(0.5);
    const Complex<Real> density = complex_exp(-half_square) * Real(kInverseRootTwoPi);
    integral = {Real(1) - density * (tail.zeroth / tail.denominator), integral.exponent + half_square};
    const Complex<Real> shift = density / integral.scale;
    mean = shift - a;
    variance = Real(1) - shift * mean;
  }
  gaussian = {-edge.clearance + mean * width, variance * gaussian.variance};
  return integral;
}

/// Carries a Gaussian past an edge, given the one that meets it from the other side. Returns the change of its
/// amplitude.
template <class Real>
RF_HD Scaled<Real> pass_edge(const KnifeEdge<Real>& edge, const Gaussian<Real>& opposite, Gaussian<Real>& gaussian) {
  const Complex<Real> before = reciprocal(gaussian.variance + opposite.variance);
  const Complex<Real> gap_before = gaussian.mean - opposite.mean;
  Gaussian<Real> both{opposite.mean + gap_before * opposite.variance * before,
                      gaussian.variance * opposite.variance * before};
  const Scaled<Real> cut = cut_gaussian(edge, both);

  const Complex<Real> widening = opposite.variance / (opposite.variance - both.variance);
  const Complex<Real> gap_after = (both.mean - opposite.mean) * widening;
  gaussian = {opposite.mean + gap_after, both.variance * widening};
  const Complex<Real> spread_after = gaussian.variance + opposite.variance;
  return {cut.scale * principal_sqrt(spread_after * before),
          cut.exponent + (gap_after * gap_after / spread_after - gap_before * gap_before * before) * Real(0.5)};
}

}  // namespace knife_detail

/// The field behind 1 to kMaxKnifeEdges edges, over that of free space along the string.
template <class Real>
RF_HD Complex<Real> knife_edge_field(const KnifeEdge<Real>* edges, uint32_t count, Real length_m) {
  using Gaussian = knife_detail::Gaussian<Real>;
  // What reaches each edge from the end that the next sweep runs towards.
  Gaussian opposite[kMaxKnifeEdges];
  for (uint32_t i = 0; i < count; ++i) opposite[i] = {{0, 0}, {length_m - edges[i].distance, 0}};

  const uint32_t sweeps = count == 1 ? 1 : 3;
  Gaussian gaussian{};
  knife_detail::Scaled<Real> field{};
  for (uint32_t sweep = 0; sweep < sweeps; ++sweep) {
    const bool forward = sweep % 2 == 0;
    Real position = forward ? Real(0) : length_m;
    gaussian = {};
    field = {{1, 0}, {0, 0}};
    for (uint32_t step = 0; step < count; ++step) {
      const uint32_t i = forward ? step : count - 1 - step;
      gaussian.variance.re += std::abs(edges[i].distance - position);
      position = edges[i].distance;
      const Gaussian arriving = gaussian;
      const auto change = knife_detail::pass_edge(edges[i], opposite[i], gaussian);
      field = {field.scale * change.scale, field.exponent + change.exponent};
      opposite[i] = arriving;
    }
  }
  const Complex<Real> precision = reciprocal(length_m - edges[count - 1].distance + gaussian.variance);
  return field.scale * principal_sqrt(precision * length_m) *
         knife_detail::complex_exp(field.exponent - gaussian.mean * gaussian.mean * precision * Real(0.5));
}

/// An edge is left out once it clears the string by this many standard deviations of the bridge: 0.01 dB.
inline constexpr float kNegligibleClearance = 3.1F;

/// How much of an edge's own wave the path over roofs holds, at such a clearance.
template <class Real>
RF_HD Real share_at_clearance(Real z) {
  return fading<Real>(z, kNegligibleClearance - 1.2F, kNegligibleClearance);
}

/// What restores the ripple of a lit edge, which clears the line of sight by z standard deviations: its exact field
/// over that of `knife_edge_field`. It fades out after the first maximum. The Fresnel parameter is -z / sqrt(pi).
template <class Real>
RF_HD Complex<Real> lit_edge_ripple(Real z) {
  const Complex<Real> exact = Real(1) - phasor(-z * z / 2) * fresnel_tail(z) * Real(kInverseRootTwoPi);
  const Real smooth = std::erfc(z * Real(-kRootHalf)) / 2;
  return Real(1) + (Real(-1) + exact * (1 / smooth)) * share_at_clearance(z);
}

}  // namespace rfsim
