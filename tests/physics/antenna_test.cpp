#include "sim/physics/antenna.hpp"

#include <gtest/gtest.h>

#include "rfsim/error.hpp"
#include "tests/physics/maths.hpp"

namespace rfsim::test {
namespace {

Vec3d bearing(double azimuth_deg, double downtilt_deg) {
  const double level = std::cos(downtilt_deg * kDegree);
  return {std::sin(azimuth_deg * kDegree) * level, std::cos(azimuth_deg * kDegree) * level,
          -std::sin(downtilt_deg * kDegree)};
}

double total_gain_dbi(const Antenna& antenna, Vec3d direction) {
  const std::vector<float> table = antenna_table(antenna);
  const AntennaModel model = antenna_model(antenna, table.data());
  const Vec3d field = radiated_field(model, direction, 0);
  return 10 * std::log10(dot(field, field) * array_gain(model, direction));
}

Antenna of_pattern(Pattern pattern) {
  Antenna antenna;
  antenna.pattern = pattern;
  return antenna;
}

TEST(Antenna, DipolesRadiateAllTheirPower) {
  for (const Pattern pattern : {Pattern::isotropic, Pattern::dipole, Pattern::half_wave_dipole}) {
    double mean = 0;
    for (int i = 0; i < 500; ++i) {
      const double z = (i + 0.5) / 250 - 1;
      mean += std::pow(10, total_gain_dbi(of_pattern(pattern), {std::sqrt(1 - z * z), 0, z}) / 10) / 500;
    }
    EXPECT_NEAR(mean, 1, 1e-4);
  }
}

TEST(Antenna, Tr38901FollowsItsTableWhereverItPoints) {
  Antenna antenna = of_pattern(Pattern::tr38901);
  antenna.azimuth_deg = 30;
  EXPECT_NEAR(total_gain_dbi(antenna, bearing(30 + 32.5, 0)), 5, 1e-4);
  EXPECT_NEAR(total_gain_dbi(antenna, bearing(210, 0)), -22, 1e-4);
  antenna.downtilt_deg = 10;
  EXPECT_NEAR(total_gain_dbi(antenna, bearing(30, 10)), 8, 1e-4);
  EXPECT_NEAR(total_gain_dbi(antenna, bearing(30, 42.5)), 5, 1e-4);
}

TEST(Antenna, ElectricalTiltLowersTheBeamAllRound) {
  Antenna antenna = of_pattern(Pattern::sector);
  antenna.sector.electrical_tilt_deg = 6;
  EXPECT_NEAR(total_gain_dbi(antenna, bearing(0, 6)), 17, 1e-4);
  EXPECT_NEAR(total_gain_dbi(antenna, bearing(65, 6)), 5, 1e-4);
  EXPECT_NEAR(total_gain_dbi(antenna, bearing(0, 11)), 14, 1e-4);
}

TEST(Antenna, GridColumnsRunClockwiseAndWrap) {
  Antenna antenna = of_pattern(Pattern::file);
  antenna.grid = std::make_shared<GainGrid>(GainGrid{3, 4, {-9, -9, -9, -9, 8, 2, -22, -4, -5, -5, -5, -5}});
  EXPECT_NEAR(total_gain_dbi(antenna, bearing(90, 0)), 2, 1e-4);
  EXPECT_NEAR(total_gain_dbi(antenna, bearing(330, 0)), 4, 1e-4);
  EXPECT_NEAR(total_gain_dbi(antenna, bearing(0, 45)), 1.5, 1e-4);
  EXPECT_NEAR(total_gain_dbi(antenna, {0, 0, -1}), -5, 1e-4);
}

TEST(Antenna, PortsAreTransverseOrthogonalAndWithinThePeakGain) {
  Dice dice(1);
  for (int i = 0; i < 500; ++i) {
    Antenna antenna = of_pattern(static_cast<Pattern>(i % 5));
    antenna.polarization = i % 2 == 0 ? Polarization::cross : Polarization::dual;
    antenna.azimuth_deg = dice.between(0, 360);
    antenna.downtilt_deg = dice.between(-90, 90);
    antenna.roll_deg = dice.between(0, 360);
    const AntennaModel model = antenna_model(antenna, nullptr);
    const Vec3f direction = i < 10 ? model.up : dice.direction().as<float>();
    const Vec3f first = radiated_field(model, direction, 0);
    EXPECT_NEAR(dot(first, direction), 0, 1e-5);
    EXPECT_NEAR(dot(first, radiated_field(model, direction, 1)), 0, 1e-4);
    EXPECT_LE(dot(first, first), model.peak_gain * 1.0001);
  }
}

TEST(Antenna, SteeringEqualsTheWeightsThatMatchItsDirection) {
  Antenna steered;
  steered.azimuth_deg = 70;
  steered.array = {4, 6, 0.9};
  steered.steering = Steering{25, 10};
  EXPECT_NEAR(total_gain_dbi(steered, bearing(95, 10)), 10 * std::log10(24), 1e-4);

  const AntennaModel model = antenna_model(steered, nullptr);
  Antenna weighted = steered;
  weighted.steering.reset();
  for (uint32_t i = 0; i < 24; ++i)
    weighted.weights.push_back(std::polar(3.0, -element_phase(model, bearing(95, 10), i)));
  const std::vector<float> table = antenna_table(weighted);
  Dice dice(2);
  for (int i = 0; i < 200; ++i) {
    const Vec3d direction = dice.direction();
    EXPECT_LT(norm(array_factor(model, direction) - array_factor(antenna_model(weighted, table.data()), direction)),
              1e-9);
  }
  weighted.weights.pop_back();
  EXPECT_THROW(antenna_table(weighted), InputError);
}

}  // namespace
}  // namespace rfsim::test
