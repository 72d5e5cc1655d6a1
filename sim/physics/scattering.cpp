#include "sim/physics/scattering.hpp"

#include <algorithm>

namespace rfsim {
namespace {

/// Integrates ring by ring round the mirror direction, where the part of a ring above the wall has a closed form.
double lobe_total(int exponent, double cos_incidence, bool with_cosine) {
  constexpr int kRings = 256;
  const double sin_incidence = std::sqrt(1 - square(cos_incidence));
  double sum = 0;
  for (int ring = 0; ring < kRings; ++ring) {
    const double psi = (ring + 0.5) * kPi<double> / kRings;
    const double mean = cos_incidence * std::cos(psi);
    const double swing = sin_incidence * std::sin(psi);
    const double half_arc = std::acos(std::clamp(-mean / std::max(swing, 1e-12), -1.0, 1.0));
    const double half_ring = with_cosine ? mean * half_arc + swing * std::sin(half_arc) : half_arc;
    sum += std::pow((1 + std::cos(psi)) / 2, exponent) * 2 * half_ring * std::sin(psi);
  }
  return sum * kPi<double> / kRings;
}

}  // namespace

std::vector<Lobe> make_lobes(const std::vector<Material>& materials) {
  std::vector<Lobe> lobes;
  for (const Material& material : materials) {
    Lobe& lobe = lobes.emplace_back();
    lobe.cross_polarization = static_cast<float>(material.cross_polarization);
    if (material.lobe == ScatteringLobe::lambertian) continue;
    lobe.exponent = material.lobe_exponent;
    lobe.published = material.lobe != ScatteringLobe::directive;
    lobe.back_exponent = material.back_exponent;
    if (material.lobe == ScatteringLobe::backscattering)
      lobe.forward_share = static_cast<float>(material.forward_share);
    for (int knot = 0; knot < Lobe::kKnots; ++knot) {
      const auto total = [&](int exponent) {
        return lobe_total(exponent, knot / (Lobe::kKnots - 1.0), !lobe.published);
      };
      const double back = lobe.forward_share < 1 ? (1 - lobe.forward_share) * total(lobe.back_exponent) : 0;
      lobe.total[knot] = static_cast<float>(lobe.forward_share * total(lobe.exponent) + back);
    }
  }
  return lobes;
}

}  // namespace rfsim
