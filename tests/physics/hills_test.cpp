#include "sim/kernel/hills.hpp"

#include <gtest/gtest.h>

#include <vector>

#include "tests/physics/maths.hpp"

namespace rfsim::test {
namespace {

struct ListedProfile {
  struct Point {
    float km, height_m, cover_m;
  };
  std::vector<Point> points;

  [[nodiscard]] uint32_t last() const { return points.size() - 1; }
  [[nodiscard]] float distance(uint32_t i) const { return 1000 * points[i].km; }
  [[nodiscard]] float height(uint32_t i) const { return points[i].height_m; }
  [[nodiscard]] float top(uint32_t i) const { return points[i].height_m + points[i].cover_m; }
};

/// From Kippure in Ireland, as in ITU-R Study Group 3's validation examples for P.1812 (b2iseac_rural_land).
ListedProfile kippure(float km) {
  ListedProfile profile{
      {{0, 754.4F, 10},    {0.2F, 754.4F, 10}, {0.4F, 729.9F, 10}, {0.6F, 685.3F, 10}, {0.8F, 634.3F, 10},
       {1, 610.3F, 10},    {1.2F, 601, 10},    {1.4F, 591.7F, 10}, {1.6F, 530.4F, 10}, {1.8F, 455.9F, 10},
       {2, 385.1F, 10},    {2.5F, 373.4F, 10}, {3, 358.5F, 0},     {3.5F, 309, 0},     {4, 316.6F, 15},
       {4.5F, 335.3F, 10}, {5, 408.1F, 10},    {5.5F, 532.7F, 10}, {6, 556.3F, 10},    {6.5F, 556.3F, 10},
       {7, 488.2F, 10},    {7.5F, 367.7F, 10}, {8, 304.8F, 0},     {8.5F, 292.6F, 0},  {9, 238.3F, 0},
       {9.5F, 265.1F, 0},  {10, 250.3F, 0},    {11, 182.2F, 0},    {12, 129.5F, 0},    {13, 145.8F, 0},
       {14, 61, 10},       {15, 36.5F, 15},    {16, 26.7F, 15},    {17, 0, 10}}};
  for (int sea_km = 18; sea_km <= 100; sea_km += sea_km < 60 ? 1 : 2)
    profile.points.push_back({static_cast<float>(sea_km), 0, 0});
  std::erase_if(profile.points, [&](const ListedProfile::Point& point) { return point.km > km; });
  return profile;
}

TEST(Hills, GiveTheDiffractionLossesOfP1812sValidationProfiles) {
  struct Example {
    float km, radius_km, loss_db;
  };
  for (const auto [km, radius_km, loss_db] : {Example{1, 8930.777F, 15.3425F},
                                              {10, 8930.777F, 28.4955F},
                                              {100, 8930.777F, 10.2346F},
                                              {1, 19113, 15.3379F},
                                              {10, 19113, 28.4446F},
                                              {100, 19113, 8.4089F}}) {
    const ListedProfile profile = kippure(km);
    const HillPath path{1000 * km, profile.height(0) + 60, profile.height(profile.last()) + 7, 299.792458F / 95.3F,
                        1e-3F / radius_km};
    // The examples are for horizontal polarisation, which differs by hundredths at this frequency.
    EXPECT_NEAR(hill_loss(profile, path).total_db, loss_db, 0.1) << km << " km";
  }
}

TEST(Hills, ASmoothEarthCancelsAsAPlaneEarthDoesAndThenAsP526Says) {
  constexpr float kWavelengthM = 0.3331F, kCurvature = 1 / 8495e3F;
  const auto gain_db = [&](float run_m) {
    return 20 * std::log10(kWavelengthM / (4 * kPi<float> * run_m)) -
           smooth_earth_db({run_m, 30, 1.5F, kWavelengthM, kCurvature});
  };
  EXPECT_EQ(smooth_earth_db({300, 30, 1.5F, kWavelengthM, kCurvature}), 0);
  EXPECT_NEAR(gain_db(5e3F), -114.9, 3);
  EXPECT_NEAR(gain_db(30e3F), -154.9, 0.5);
}

/// ITU-R P.526 section 4.2: a knife edge at the vertex of the tangents, and a term for the cylinder's curvature.
double rounded_obstacle_db(double height_m, double half_run_m, double radius_m, double wavelength_m) {
  const double nu = height_m * std::sqrt(4 / (wavelength_m * half_run_m));
  const double root = std::cbrt(kPi<double> * radius_m / wavelength_m);
  const double m = 2 * radius_m / half_run_m / root, mn = m * height_m * root * root / radius_m;
  const double curvature_db = 7.2 * std::sqrt(m) + 3.6 * std::pow(m, 1.5) - 0.8 * m * m +
                              (mn <= 4 ? 12.5 * mn - 2 * m : 17 * mn - 2 * m - 6 - 20 * std::log10(mn));
  return knife_edge_db(static_cast<float>(nu)) + curvature_db;
}

TEST(Hills, ARoundedHillCostsAboutWhatP526sCylinderDoesHoweverFinelyItIsSampled) {
  constexpr double kHalfRunM = 5000, kTopM = 120, kRadiusM = 2000, kWavelengthM = 0.333;
  std::vector<double> losses_db;
  for (const int steps : {200, 500, 2000}) {
    ListedProfile profile;
    for (int i = 0; i <= steps; ++i) {
      const double x = 2 * kHalfRunM * i / steps;
      profile.points.push_back({static_cast<float>(x / 1000),
                                static_cast<float>(std::max(kTopM - square(x - kHalfRunM) / (2 * kRadiusM), 0.0)), 0});
    }
    losses_db.push_back(hill_loss(profile, {2 * kHalfRunM, 40, 40, kWavelengthM, 0}).total_db);
    EXPECT_NEAR(losses_db.back(), losses_db.front(), 0.1);
  }
  EXPECT_NEAR(losses_db.back(), rounded_obstacle_db(kTopM - 40, kHalfRunM, kRadiusM, kWavelengthM), 2);
}

}  // namespace
}  // namespace rfsim::test
