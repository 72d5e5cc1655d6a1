#include "sim/physics/medium.hpp"

#include <gtest/gtest.h>

#include "geometry/bvh.hpp"

namespace rfsim::test {
namespace {

TEST(Medium, GasMatchesTheItuValidationExamples) {
  Atmosphere standard;
  standard.pressure_hpa = 1013.25 + 7.5 * 288.15 / 216.7;  // The examples give the dry pressure.
  EXPECT_NEAR(gas_db_per_km(standard, 12e9), 0.018233652, 1e-7);
  EXPECT_NEAR(gas_db_per_km(standard, 20e9), 0.108930855, 1e-6);
  EXPECT_NEAR(gas_db_per_km(standard, 60e9), 14.77831664, 1e-4);
  EXPECT_NEAR(gas_db_per_km(standard, 90e9), 0.380843105, 1e-6);
}

TEST(Medium, RainLiesMidwayBetweenTheTabulatedPolarisations) {
  // ITU-R P.838-3 Table 5 at 28 GHz.
  const double k_h = 0.2051, alpha_h = 0.9679, k_v = 0.1964, alpha_v = 0.9277;
  EXPECT_NEAR(rain_db_per_km(25, 28e9), (k_h + k_v) / 2 * std::pow(25, (k_h * alpha_h + k_v * alpha_v) / (k_h + k_v)),
              0.005);
  EXPECT_TRUE(open_air({.gas = false}, 60e9).lossless());
}

TEST(Medium, WoodlandFollowsTheMeasuredTable) {
  for (const auto& [mhz, loss] :
       {std::pair{105.9, 0.04}, {466.475, 0.12}, {949, 0.17}, {1852.2, 0.30}, {2117.5, 0.34}}) {
    EXPECT_NEAR(woodland_db_per_m(mhz * 1e6), loss, 0.08 * loss);
  }
}

TEST(Medium, VegetationCountsTheMetresInsideWhereverTheRayStartsAndEnds) {
  auto mesh = std::make_shared<Mesh>();
  mesh->add_box({0, -5, -5}, {10, 5, 5}, 0);
  mesh->add_box({20, -5, -5}, {30, 5, 5}, 1);
  const std::vector<float> losses = vegetation_losses({mesh, {0.5, std::nullopt}});
  const Bvh bvh = build_bvh(*mesh, {});
  MediumView medium = open_air({.gas = false}, 1e9);
  medium.vegetation = bvh.view();
  medium.vegetation_db_per_m = losses.data();
  // Along the axis, through the diagonals of the boxes' faces.
  const auto loss_db = [&](float from, float to) {
    return -20 *
           std::log10(medium_amplitude(medium, {{from, 0, 0}, {to > from ? 1.F : -1.F, 0, 0}, std::abs(to - from)}));
  };
  EXPECT_NEAR(loss_db(-10, -1), 0, 1e-4);
  EXPECT_NEAR(loss_db(2, 6), 2, 1e-4);
  EXPECT_NEAR(loss_db(0, 15), 5, 1e-4);
  EXPECT_NEAR(loss_db(-10, 40), 5 + 1.9, 1e-4);
  EXPECT_NEAR(loss_db(25, 4), 3 + 0.95, 1e-4);
}

}  // namespace
}  // namespace rfsim::test
