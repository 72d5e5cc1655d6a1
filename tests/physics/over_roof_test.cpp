#include "sim/kernel/over_roof.hpp"

#include <gtest/gtest.h>

#include "sim/physics/ridges.hpp"
#include "tests/physics/maths.hpp"

namespace rfsim::test {
namespace {

using Screens = std::vector<ProfilePoint<double>>;

/// The field at (end, 0) from (0, 0), against free space, by integrating over the open part of each screen's plane.
double kirchhoff_db(const Screens& screens, double end) {
  constexpr int kSamples = 1500;
  constexpr double kStep = 0.02;
  const auto wave = [](double offset, double distance) {
    return std::polar(1 / std::sqrt(distance), -kTestWavenumber * offset * offset / (2 * distance));
  };
  std::vector<std::complex<double>> field{1};
  ProfilePoint<double> previous{0, 0};
  for (size_t s = 0; s <= screens.size(); ++s) {
    const bool last = s == screens.size();
    const ProfilePoint<double> next = last ? ProfilePoint<double>{end, 0} : screens[s];
    const double lowest = next.rise + (last ? 0 : kStep / 2);
    std::vector<std::complex<double>> kernel, arriving(last ? 1 : kSamples);
    for (int i = -kSamples; i < kSamples; ++i)
      kernel.push_back(wave(lowest - previous.rise + i * kStep, next.run - previous.run));
    for (size_t i = 0; i < arriving.size(); ++i) {
      for (size_t j = 0; j < field.size(); ++j) arriving[i] += field[j] * kernel[kSamples + i - j];
      if (!last)
        arriving[i] *=
            std::exp(-std::pow(i / (0.75 * kSamples), 10)) * kStep * std::sqrt(kTestWavenumber / (2 * kPi<double>));
    }
    field = arriving;
    previous = {next.run, lowest};
  }
  return 10 * std::log10(std::norm(field[0]) * end);
}

template <class Real = double>
RoofPath<Real> over_screens(const Screens& screens, double end, double end_rise = 0, bool swapped = false) {
  std::vector<Vec3d> ends;
  std::vector<TriangleCorners> ridges;
  bool clear = true;
  for (const auto& screen : screens) {
    const auto first = static_cast<uint32_t>(ends.size());
    ends.insert(ends.end(), {{screen.run, -50, screen.rise}, {screen.run, 70, screen.rise}});
    ridges.push_back({first, first + 1, first + 1});
    clear = clear && screen.rise < end_rise * screen.run / end;
  }
  const Bvh bvh = build_bvh(ends, ridges, 1e-3F, SpatialSplits::off);
  const Vec3<Real> a{0, 0, 0}, b = Vec3d{end, 0, end_rise}.as<Real>();
  return roof_path<Real>({bvh.view()}, swapped ? b : a, swapped ? a : b, clear, kTestWavenumber);
}

TEST(OverRoof, OneEdgeGivesTheFresnelIntegral) {
  for (const double top : {-1.0, -0.5, -0.1, 0.0, 0.3, 1.0, 2.0}) {
    EXPECT_NEAR(amplitude_db(over_screens({{50, top}}, 100).factor), kirchhoff_db({{50, top}}, 100), 0.05) << top;
  }
  EXPECT_EQ(norm(over_screens({{50, -2}}, 100).factor), 1);
}

TEST(OverRoof, GrazingEdgesGiveOneOverTheirNumberPlusOne) {
  Screens screens;
  for (int count = 1; count <= 8; ++count) {
    screens.push_back({100.0 * count, 0});
    EXPECT_NEAR(amplitude_db(over_screens(screens, 100.0 * (count + 1)).factor), -20 * std::log10(count + 1), 0.4);
  }
}

TEST(OverRoof, EdgesInEachOthersTransitionZonesMatchNumericalIntegration) {
  Dice dice(5);
  double worst = 0;
  for (int i = 0; i < 24; ++i) {
    Screens screens(2 + i % 4);
    double run = 0;
    for (auto& screen : screens) screen.run = run += dice.between(30, 90);
    const double end = run + dice.between(30, 90), arch = dice.between(0, 16) / square(end);
    for (auto& screen : screens) screen.rise = arch * screen.run * (end - screen.run) + dice.between(-1, 1);
    worst = std::max(worst, std::abs(amplitude_db(over_screens(screens, end).factor) - kirchhoff_db(screens, end)));
  }
  EXPECT_LT(worst, 1.5);
}

TEST(OverRoof, NoStepWhereEdgesJoinOrLeaveTheString) {
  const Screens screens{{60, 0.5}, {75, 0.5}, {140, 0.2}, {180, -1}};
  double previous = amplitude_db(over_screens(screens, 200, -4).factor);
  for (int i = 1; i < 3600; ++i) {
    const double now = amplitude_db(over_screens(screens, 200, -4 + i * 0.005).factor);
    ASSERT_NEAR(now, previous, 0.1) << i;
    previous = now;
  }
  EXPECT_EQ(previous, 0);
}

TEST(OverRoof, CrowdedProfilesStayBoundedReciprocalAndTheSameInSinglePrecision) {
  Dice dice(6);
  for (int i = 0; i < 1500; ++i) {
    Screens screens(1 + i % 30);
    const double roughness = std::pow(10, dice.between(-2, 1)), level = dice.between(-1, 3) * roughness;
    double run = 0;
    for (auto& screen : screens)
      screen = {run += std::pow(10, dice.between(-1.5, 2)), level + dice.between(-1, 1) * roughness};
    const double end = run + std::pow(10, dice.between(-2, 2));
    const double exact = amplitude_db(over_screens(screens, end).factor);
    ASSERT_LT(exact, 1.4) << i;
    EXPECT_EQ(amplitude_db(over_screens(screens, end, 0, true).factor), exact) << i;
    EXPECT_NEAR(amplitude_db(over_screens<float>(screens, end).factor), exact, 0.2) << i;
  }
}

TEST(OverRoof, ClustersFarUnderTheStringChangeNothing) {
  // A steeple with its eaves, as a wave of 3.5 GHz meets it.
  const Screens steeple{{197.39, 29.99}, {197.44, 30}, {197.49, 29.9}};
  Screens with_eaves = steeple;
  for (const double run : {197.59, 197.65, 197.73, 197.84, 198.07})
    with_eaves.push_back({run, -1 - 0.01 * square(run - 197)});
  EXPECT_NEAR(amplitude_db(over_screens<float>(with_eaves, 600, -25).factor),
              amplitude_db(over_screens(steeple, 600, -25).factor), 0.01);
}

TEST(OverRoof, RoofEdgesAndGentleCrestsAreRidgesButFlatGroundAndCornersAreNot) {
  Mesh mesh;
  mesh.add_quad({-500, -500, 0}, {500, -500, 0}, {500, 500, 0}, {-500, 500, 0}, 0);
  mesh.add_box({0, 0, 0}, {10, 10, 10}, 0);
  const auto count_ridges = [&] {
    const PreparedGeometry geometry = prepare_geometry(mesh);
    return build_ridges(geometry, find_edges(geometry, build_bvh(geometry))).triangle_count;
  };
  EXPECT_EQ(count_ridges(), 4);
  mesh.vertices[0].z = mesh.vertices[2].z = 1;
  EXPECT_EQ(count_ridges(), 5);
}

}  // namespace
}  // namespace rfsim::test
