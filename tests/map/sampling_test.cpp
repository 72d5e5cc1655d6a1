// Seeded properties of what the map's estimator is built from.

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "geometry/bvh.hpp"
#include "geometry/import/city.hpp"
#include "geometry/kernel/traversal.hpp"
#include "sim/kernel/cone_sampling.hpp"
#include "sim/kernel/lattice.hpp"
#include "sim/map/kernel/exact_sums.hpp"
#include "sim/map/kernel/horizon_pass.hpp"
#include "sim/physics/scattering.hpp"

namespace rfsim::test {
namespace {

TEST(Lattice, GivesEachRayOnceAndFillsTheSquareEvenly) {
  for (const uint32_t count : {1U, 255U, 4097U, 100'003U}) {
    const Lattice lattice = sphere_lattice(count, count);
    uint32_t points = 0, in_corner = 0, low_roulette = 0;
    for (uint32_t index = 0; index < lattice.padded_count(); ++index) {
      LatticePoint point{};
      if (!lattice.point(index, point)) continue;
      ASSERT_TRUE(point.u >= 0 && point.u < 1 && point.v >= 0 && point.v <= 1);
      ++points;
      in_corner += point.u < 0.3F && point.v < 0.7F ? 1 : 0;
      low_roulette += point.roulette < 0.5F ? 1 : 0;
    }
    EXPECT_EQ(points, count);
    // Independent points would be off by about 130 at the largest count.
    EXPECT_NEAR(in_corner, 0.21 * count, 25);
    EXPECT_NEAR(low_roulette, 0.5 * count, 25);
  }
}

TEST(ConeSampling, ItsDensityIsThatOfItsAngles) {
  for (const float opening : {3.3F, 4.7F, 6.28F}) {
    for (const float share : {0.F, 0.2F, 0.5F, 0.9F}) {
      const ConeSampling cone(opening, share * opening);
      constexpr int kSteps = 4000;
      double integral = 0;
      for (int i = 0; i < kSteps; ++i) {
        const float angle = cone.angle((static_cast<float>(i) + 0.5F) / kSteps);
        integral += angle / cone.density(angle) / kSteps;
      }
      EXPECT_NEAR(integral / (square(opening) / 2), 1, 1e-3) << opening << ' ' << share;
    }
  }
}

TEST(Horizon, NoRayAboveItHitsAnything) {
  const PreparedGeometry city = prepare_geometry(generate_city(city_of_size(5000, 2)).mesh);
  const Bvh bvh = build_bvh(city);
  const BvhTracer tracer{bvh.view()};
  std::mt19937 random(6);
  std::uniform_real_distribution<float> unit(0, 0.99999F);
  int open_sky = 0;
  for (int viewer = 0; viewer < 40; ++viewer) {
    const Vec3f position{200 * unit(random) - 100, 200 * unit(random) - 100,
                         40 * unit(random) - static_cast<float>(city.origin.z)};
    std::vector<float> horizon(kHorizonSectors, 0);
    const HorizonPass pass{
        {city.vertices.data(), city.triangles.data()}, position.as<double>(), 4 * city.tolerance(), horizon.data()};
    for (size_t triangle = 0; triangle < city.triangles.size(); ++triangle) pass(tracer, triangle);
    for (int i = 0; i < 1000; ++i) {
      const float turn = unit(random), z = horizon[static_cast<size_t>(turn * kHorizonSectors)];
      if (z >= 1) continue;
      open_sky += z < 0.5F ? 1 : 0;
      const Complex<float> around = phasor(2 * kPi<float> * turn) * std::sqrt(1 - z * z);
      ASSERT_FALSE(tracer.blocked({position, {around.re, around.im, z}, kFar})) << viewer << ' ' << turn;
    }
  }
  EXPECT_GT(open_sky, 10'000);
}

TEST(ExactSums, IgnoreTheOrderOfTermsOver200Decibels) {
  std::mt19937 random(1);
  for (const double largest : {1e3, 1e-5, 1e-17}) {
    std::vector<float> terms(1000);
    double expected = 0;
    for (float& term : terms) {
      term = static_cast<float>(largest * std::pow(10, -std::uniform_real_distribution(0.0, 4.0)(random)));
      expected += term;
    }
    uint64_t bins[2 * ExactSums::kBins] = {};
    const ExactSums sums{bins, 2};
    for (uint32_t cell = 0; cell < 2; ++cell) {
      std::shuffle(terms.begin(), terms.end(), random);
      for (const float term : terms) sums.add(0, cell, term);
    }
    const double first = sums.take(0, 0);
    EXPECT_EQ(first, sums.take(0, 1));
    EXPECT_NEAR(first / expected, 1, 1e-4);
    EXPECT_EQ(sums.take(0, 0), 0);
  }
}

TEST(Lobe, IsReciprocalAndNeverCreatesPower) {
  std::mt19937 random(2);
  std::uniform_real_distribution<float> unit(0, 0.99999F);
  const Vec3f up{0, 0, 1};
  for (const int exponent : {0, 1, 4, 20}) {
    Material material;
    material.scattering = 0.5;
    material.lobe = exponent == 0 ? ScatteringLobe::lambertian : ScatteringLobe::directive;
    material.lobe_exponent = exponent;
    const Lobe lobe = make_lobes({material}).front();
    for (const float angle : {0.F, 0.7F, 1.3F}) {
      const Vec3f incoming{std::sin(angle), 0, -std::cos(angle)};
      constexpr int kSamples = 20'000;
      double power = 0;
      for (int i = 0; i < kSamples; ++i) {
        const LobeSample sample = sample_lobe(lobe, incoming, up, unit(random), unit(random));
        if (sample.weight == 0) continue;
        power += sample.weight / kSamples;
        const float there = lobe_density(lobe, incoming, sample.direction, up);
        ASSERT_NEAR(lobe_density(lobe, -sample.direction, -incoming, up), there, 1e-3 * there);
      }
      EXPECT_LT(power, 1.02) << exponent << " at " << angle;
      EXPECT_GT(power, angle == 0 ? 0.98 : 0.5) << exponent << " at " << angle;
    }
  }
}

}  // namespace
}  // namespace rfsim::test
