#pragma once
// Complex numbers for host and device. Time dependence is exp(+j omega t) throughout rfsim.

#include "geometry/kernel/portable.hpp"

namespace rfsim {

template <class Real>
struct Complex {
  Real re, im;

  template <class Other>
  [[nodiscard]] RF_HD Complex<Other> as() const {
    return {static_cast<Other>(re), static_cast<Other>(im)};
  }
  friend RF_HD Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
  friend RF_HD Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
  friend RF_HD Complex operator+(Real a, Complex b) { return {a + b.re, b.im}; }
  friend RF_HD Complex operator-(Real a, Complex b) { return {a - b.re, -b.im}; }
  friend RF_HD Complex operator-(Complex a) { return {-a.re, -a.im}; }
  friend RF_HD Complex operator*(Complex a, Real s) { return {a.re * s, a.im * s}; }
  friend RF_HD Complex operator*(Real s, Complex a) { return a * s; }
  friend RF_HD Complex operator*(Complex a, Complex b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
  friend RF_HD Complex operator/(Complex a, Complex b) { return a * conj(b) * (1 / norm(b)); }
  friend RF_HD Complex reciprocal(Complex a) { return conj(a) * (1 / norm(a)); }
  friend RF_HD Complex conj(Complex a) { return {a.re, -a.im}; }
  /// The squared magnitude.
  friend RF_HD Real norm(Complex a) { return a.re * a.re + a.im * a.im; }
};

/// exp(j angle).
RF_HD Complex<double> phasor(double angle) {
  return {std::cos(angle), sin(angle)};
}

RF_HD Complex<float> phasor(float angle) {
#ifdef __CUDA_ARCH__
  // The hardware sine is accurate only within one turn.
  const float turns = angle * (0.5F / kPi<float>);
  const float reduced = (turns - rintf(turns)) * (2 * kPi<float>);
  return {__cosf(reduced), __sinf(reduced)};
#else
  // Taylor series within an eighth of a turn. Its bits depend on no maths library.
  const float quarters = angle * (2 / kPi<float>);
  const float rounded = quarters + kRoundingShift;
  const float x = clamp_to(quarters - (rounded - kRoundingShift), -0.5F, 0.5F) * (kPi<float> / 2), xx = x * x;
  const float sine = x + x * xx * (-1.F / 6 + xx * (1.F / 120 + xx * (-1.F / 5040 + xx * (1.F / 362880))));
  const float cosine = 1 + xx * (-1.F / 2 + xx * (1.F / 24 + xx * (-1.F / 720 + xx * (1.F / 40320))));
  // The low bits count quarter turns, which swap sine and cosine and flip their sign bits.
  const auto quadrant = bits_as<uint32_t>(rounded);
  const bool odd = (quadrant & 1) != 0;
  return {bits_as<float>(bits_as<uint32_t>(odd ? sine : cosine) ^ ((quadrant + 1) & 2) << 30),
          bits_as<float>(bits_as<uint32_t>(odd ? cosine : sine) ^ (quadrant & 2) << 30)};
#endif
}

/// The square root with a non-negative real part.
template <class Real>
RF_HD Complex<Real> principal_sqrt(Complex<Real> z) {
  const Real large = sqrt((sqrt(norm(z)) + abs(z.re)) / 2);
  const Real small = large > 0 ? z.im / (2 * large) : Real(0);
  if (z.re >= 0) return {large, small};
  return {abs(small), z.im > 0 ? large : -large};
}

}  // namespace rfsim
