#include "sim/physics/scattering.hpp"

#include <algorithm>

namespace rfsim {
namespace {

/// Integrates ring by ring round the mirror direction, where the part of a ring above the wall has a closed form.
double lobe_total(int exponent, double cos_incidence) {
  constexpr int kRings = 256;
  const double sin_incidence = std::sqrt(1 - square(cos_incidence));
  double sum = 0;
  for (int ring = 0; ring < kRings; ++ring) {
    const double psi = (ring + 0.5) * kPi<double> / kRings;
    const double mean = cos_incidence * std::cos(psi);
    const double swing = sin_incidence * std::sin(psi);
    const double half_arc = std::acos(std::clamp(-mean / std::max(swing, 1e-12), -1.0, 1.0));
    sum += std::pow((1 + std::cos(psi)) / 2, exponent) * 2 * (mean * half_arc + swing * std::sin(half_arc)) *
           std::sin(psi);
  }
  return sum * kPi<double> / kRings;
}

}  // namespace

std::vector<Lobe> make_lobes(const std::vector<Material>& materials) {
  std::vector<Lobe> lobes;
  for (const Material& material : materials) {
    Lobe& lobe = lobes.emplace_back();
    lobe.cross_polarization = static_cast<float>(material.cross_polarization);
    if (material.lobe == ScatteringLobe::lambertian || material.scattering == 0) continue;
    lobe.exponent = material.lobe_exponent;
    for (int knot = 0; knot < Lobe::kKnots; ++knot) {
      lobe.total[knot] = static_cast<float>(lobe_total(lobe.exponent, knot / (Lobe::kKnots - 1.0)));
    }
  }
  return lobes;
}

}  // namespace rfsim
