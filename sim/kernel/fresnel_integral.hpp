#pragma once
// The one special function behind every diffraction formula here:
//   I_k(a) = integral from 0 to infinity of t^k exp(-a t - t^2 / 2) dt.
// I_0(a) is sqrt(pi / 2) erfcx(a / sqrt 2), and along arg a = pi / 4 it is the tail of the Fresnel integral.

#include "sim/kernel/complex.hpp"

namespace rfsim {

inline constexpr double kRootHalf = 0.7071067811865476, kInverseRootTwoPi = 0.3989422804014327;

/// I_0, I_1 and I_2, each times `denominator`.
template <class Real>
struct TailMoments {
  Complex<Real> zeroth, first, second, denominator;
};

/// For Re a >= 0. I_2 / I_1 is a minimax rational fit, good to 1.4e-4 for |arg a| <= 65 degrees; the rest follows from
/// I_k / I_(k-1) = k / (a + I_(k+1) / I_k), which loses no digits.
template <class Real>
RF_HD TailMoments<Real> tail_moments(Complex<Real> a) {
  Complex<Real> second, first{1, 0};
  if (norm(a) > Real(4e4)) {
    second = conj(a) * (2 / norm(a));
  } else {
    // Scaled down so that a float holds the squared magnitudes.
    const auto scale = Real(1e-2);
    second = (Real(129.80070658) + a * (Real(64.07671938) + a * (Real(15.98798515) + a * Real(2)))) * scale;
    first =
        (Real(103.58033921) + a * (Real(86.51441812) + a * (Real(35.20706546) + a * (Real(7.98843881) + a)))) * scale;
  }
  const Complex<Real> zeroth = a * first + second;
  return {zeroth, first, second, a * zeroth + first};
}

/// I_0(x exp(j pi / 4)) for x >= 0.
template <class Real>
RF_HD Complex<Real> fresnel_tail(Real x) {
  const Real part = x * Real(kRootHalf);
  const TailMoments<Real> moments = tail_moments(Complex<Real>{part, part});
  return moments.zeroth / moments.denominator;
}

}  // namespace rfsim
