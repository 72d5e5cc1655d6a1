// The lobes of Degli-Esposti et al., IEEE Trans. Antennas Propag. 55(1), 2007.

#include <gtest/gtest.h>

#include "sim/physics/scattering.hpp"
#include "tests/physics/maths.hpp"

namespace rfsim::test {
namespace {

constexpr Vec3d kWallNormal{0, 0, 1};

Lobe lobe_for(ScatteringLobe kind, int exponent) {
  Material material;
  material.lobe = kind;
  material.lobe_exponent = exponent;
  material.back_exponent = 2;
  material.forward_share = 0.6;
  return make_lobes({material}).front();
}

Vec3d falling_at(double degrees) {
  return {std::sin(degrees * kDegree), 0, -std::cos(degrees * kDegree)};
}

/// The share of the diffuse power per steradian.
double intensity(const Lobe& lobe, Vec3d incoming, Vec3d outgoing) {
  return outgoing.z > 0 ? lobe_density(lobe, incoming, outgoing, kWallNormal) * outgoing.z : 0;
}

TEST(PublishedLobes, TheDirectiveOneHasThePapersNormalisation) {
  // With an exponent of 1, the shape's integral over the half-space is pi (1 + cos(incidence) / 2).
  const Lobe lobe = lobe_for(ScatteringLobe::degli_esposti, 1);
  for (const double degrees : {0, 45, 85}) {
    const Vec3d incoming = falling_at(degrees);
    const double peak = 1 / (kPi<double> * (1 + std::cos(degrees * kDegree) / 2));
    EXPECT_NEAR(intensity(lobe, incoming, mirrored(incoming, kWallNormal)), peak, 1e-3 * peak);
    EXPECT_NEAR(intensity(lobe, incoming, kWallNormal), peak * (1 + std::cos(degrees * kDegree)) / 2, 1e-3 * peak);
  }
}

TEST(PublishedLobes, ScatterAllTheirPowerAndAreSampledWithoutBias) {
  constexpr int kDraws = 40'000;
  Dice dice(3);
  for (const ScatteringLobe kind : {ScatteringLobe::degli_esposti, ScatteringLobe::backscattering}) {
    for (const double degrees : {10, 80}) {
      const Lobe lobe = lobe_for(kind, 4);
      const Vec3d incoming = falling_at(degrees);
      double total = 0, sampled = 0;
      for (int i = 0; i < kDraws; ++i) {
        total += 4 * kPi<double> * intensity(lobe, incoming, dice.direction()) / kDraws;
        const auto u = static_cast<float>(dice.between(0, 0.99999)), v = static_cast<float>(dice.between(0, 0.99999));
        sampled += double{sample_lobe(lobe, incoming.as<float>(), kWallNormal.as<float>(), u, v).weight} / kDraws;
      }
      EXPECT_NEAR(total, 1, 0.03);
      EXPECT_NEAR(sampled, 1, 0.03);
    }
  }
}

TEST(PublishedLobes, TheBackscatteringOneSendsItsShareBack) {
  const Vec3d incoming = falling_at(80), mirror = mirrored(incoming, kWallNormal);
  const Lobe lobe = lobe_for(ScatteringLobe::backscattering, 4);
  EXPECT_NEAR(intensity(lobe, incoming, -incoming) / intensity(lobe, incoming, mirror), 0.4 / 0.6, 0.01);
}

}  // namespace
}  // namespace rfsim::test
