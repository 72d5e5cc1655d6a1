#include <gmock/gmock.h>

#include "sim/physics/antenna.hpp"
#include "tests/physics/maths.hpp"
#include "tests/support/links.hpp"

namespace rfsim::test {
namespace {

using Values = std::vector<std::complex<float>>;

class Arrays : public PathTest {
 protected:
  [[nodiscard]] Values response_in(const Scene& scene, ResponseKind kind) const {
    return response(channel_table(scene, *solve(scene).paths), {kind, scene.channel.value()});
  }
};
RUN_ON_EVERY_BACKEND(Arrays);

/// Each element as a device of its own.
template <class Kind>
std::vector<Kind> one_by_one(const Kind& device) {
  std::vector<Kind> all;
  for (const Vec3d offset : element_offsets(device.antenna)) {
    all.push_back(device);
    all.back().antenna.array = {};
    all.back().position = device.position + offset * (kWavelengthM / (2 * kPi<double>));
  }
  return all;
}

Scene with_elements_apart(Scene scene) {
  scene.transmitters = one_by_one(scene.transmitters.front());
  scene.receivers = one_by_one(scene.receivers.front());
  scene.channel->exact_arrays = false;
  return scene;
}

void expect_alike(const Values& values, const Values& wanted, double most_db, double most_deg) {
  ASSERT_EQ(values.size(), wanted.size());
  for (size_t i = 0; i < values.size(); ++i) {
    EXPECT_NEAR(to_db(std::norm(values[i] / wanted[i])), 0, most_db) << i;
    EXPECT_NEAR(std::arg(values[i] / wanted[i]) / kDegree, 0, most_deg) << i;
  }
}

TEST_P(Arrays, AnExactRowOf256IsAsManySeparateTransmittersToAUserAt5m) {
  Scene scene = quick(empty_scene());
  scene.transmitters[0].antenna.array = {1, 256};
  scene.receivers = {receiver_at({0, 5, 10})};
  scene.channel = {
      .subcarriers = 3, .spacing_hz = 50e6, .max_paths = 1, .normalize_delays = false, .exact_arrays = true};
  for (const ResponseKind kind : {ResponseKind::cir, ResponseKind::cfr})
    expect_alike(response_in(scene, kind), response_in(with_elements_apart(scene), kind), 0.001, 0.1);
  EXPECT_FALSE(has_warning(solve(scene), "near_field"));

  const Values exact = response_in(scene, ResponseKind::cir);
  scene.channel->exact_arrays = false;
  const Values plane = response_in(scene, ResponseKind::cir);
  std::complex<double> matched;
  double exact_power = 0, plane_power = 0;
  for (size_t i = 0; i < exact.size(); ++i) {
    matched += exact[i] * std::conj(plane[i]);
    exact_power += std::norm(exact[i]);
    plane_power += std::norm(plane[i]);
  }
  EXPECT_LT(to_db(std::norm(matched) / (exact_power * plane_power)), -14);
  EXPECT_TRUE(has_warning(solve(scene), "near_field"));
  scene.receivers[0].position.y = 2 * square(255 / 2.0) * kWavelengthM + 1;
  EXPECT_FALSE(has_warning(solve(scene), "near_field"));
}

TEST_P(Arrays, ExactOnesFollowMirrorsWallsEdgesAndRoofsAtBothEnds) {
  Scene scene = quick(block_scene(), 100'000);
  scene.solver.transmission = scene.solver.diffraction = scene.solver.over_roof = true;
  scene.solver.max_depth = 3;
  scene.solver.pruning_db = 80;
  scene.transmitters[0].position = {-25, 16, 9};
  scene.transmitters[0].antenna = {.pattern = Pattern::tr38901,
                                   .sector = {},
                                   .pattern_file = {},
                                   .grid = {},
                                   .azimuth_deg = 130,
                                   .downtilt_deg = 10,
                                   .roll_deg = 20,
                                   .array = {2, 2, 4},
                                   .steering = {},
                                   .weights = {}};
  scene.channel = {
      .subcarriers = 4, .spacing_hz = 20e6, .max_paths = 200, .normalize_delays = false, .exact_arrays = true};
  for (const Vec3d position : {Vec3d{-18, -6, 2}, Vec3d{19, -7, 2}}) {
    scene.receivers = {receiver_at(position)};
    scene.receivers[0].antenna.array = {.columns = 2, .positions = {{1, 2, -1}, {-3, 0, 2}}};
    expect_alike(response_in(scene, ResponseKind::cfr), response_in(with_elements_apart(scene), ResponseKind::cfr),
                 0.05, 0.5);
  }
}

TEST_P(Arrays, AnExactOneThatReachesIntoAShadowIsWarnedOf) {
  Scene scene = quick(block_scene());
  scene.transmitters[0].position = {-40, 11, 5};
  scene.transmitters[0].antenna.azimuth_deg = 90;
  scene.transmitters[0].antenna.array = {1, 256};
  scene.receivers = {receiver_at({40, 11, 5})};
  scene.channel = {.exact_arrays = true};
  EXPECT_TRUE(has_warning(solve(scene), "array_partly_hidden"));
}

TEST_P(Arrays, PositionsGiveWhatAGridWithTwoSpacingsGives) {
  Scene grid = quick(ground_scene());
  grid.receivers = {receiver_at({20, 70, 1.5})};
  grid.channel = {.subcarriers = 1};
  grid.map = centered_map(60, 60, 20);
  Antenna& antenna = grid.transmitters[0].antenna;
  antenna.array = {.rows = 2, .columns = 3, .row_spacing_wavelengths = 2, .column_spacing_wavelengths = 0.4};
  antenna.steering = Steering{25, 5};
  Scene listed = grid;
  listed.transmitters[0].antenna.array = {
      .columns = 6, .positions = {{0, -0.4, 1}, {0, -0.4, -1}, {0, 0, 1}, {0, 0, -1}, {0, 0.4, 1}, {0, 0.4, -1}}};
  expect_alike(response_in(listed, ResponseKind::cfr), response_in(grid, ResponseKind::cfr), 1e-3, 0.01);
  const Results of_list = solve(listed), of_grid = solve(grid);
  EXPECT_NEAR(gain_db(of_list.paths->links[0]), gain_db(of_grid.paths->links[0]), 1e-4);
  for (size_t cell = 0; cell < 9; ++cell)
    EXPECT_NEAR(to_db(of_list.map->path_gain[cell] / of_grid.map->path_gain[cell]), 0, 0.01);
}

TEST_P(Arrays, ElementsAlongTheBoresightFireForwardsAndCancelBackwards) {
  Scene scene = quick(empty_scene());
  scene.transmitters[0].antenna.array = {.columns = 2, .positions = {{0, 0, 0}, {0.25, 0, 0}}};
  EXPECT_NEAR(gain_db(link_to(scene, {0, 100, 10})), to_db(2 * free_space_gain(100)), 1e-4);
  EXPECT_LT(gain_db(link_to(scene, {0, -100, 10})), to_db(free_space_gain(100)) - 100);
}

TEST_P(Arrays, EachPortCanHaveWeightsOfItsOwn) {
  Scene scene = quick(empty_scene());
  Antenna& antenna = scene.transmitters[0].antenna;
  antenna.polarization = Polarization::dual;
  antenna.array = {1, 2};
  antenna.weights = {2, 2, 1, -1};  // Four fifths of the power go ahead, vertically, and one fifth to the sides.
  EXPECT_NEAR(gain_db(link_to(scene, {0, 100, 10})), to_db(1.6 * free_space_gain(100)), 1e-4);
  EXPECT_NEAR(coherent_db(link_to(scene, {100, 0, 10}, Polarization::horizontal)), to_db(0.4 * free_space_gain(100)),
              1e-4);
  scene.map = MapGrid{99.5, -0.5, 1, 1, 1, 10};
  EXPECT_NEAR(to_db(solve(scene).map->path_gain[0]), to_db(0.4 * free_space_gain(100)), 0.01);
}

TEST_P(Arrays, InTimeAPathTurnsByItsShiftAndTapsSampleASinc) {
  Scene scene = quick(empty_scene());
  scene.receivers = {receiver_at({0, 90, 10})};
  scene.receivers[0].velocity = {0, -20, 0};
  scene.channel = {.subcarriers = 2,
                   .spacing_hz = 1e6,
                   .max_paths = 1,
                   .normalize_delays = false,
                   .time_steps = 5,
                   .sampling_frequency_hz = 1e3,
                   .taps = TapSettings{11e6, -2, 6}};
  const Values cir = response_in(scene, ResponseKind::cir), cfr = response_in(scene, ResponseKind::cfr);
  const Values taps = response_in(scene, ResponseKind::taps);
  const double size = std::sqrt(free_space_gain(90)), delay_s = 90 / kSpeedOfLight;
  for (size_t time = 0; time < 5; ++time) {
    const std::complex<double> wanted =
        std::polar(size, -2 * kPi<double> * (90 - 20e-3 * static_cast<double>(time)) / kWavelengthM);
    const auto expect = [&](std::complex<double> value, std::complex<double> factor) {
      EXPECT_LT(std::abs(value - wanted * factor), 1e-4 * size);
    };
    expect(cir[time], 1);
    expect(cfr[2 * time], std::polar(1.0, 2 * kPi<double> * 1e6 * delay_s));
    for (int tap = -2; tap <= 6; ++tap) {
      const double angle = kPi<double> * (tap - 11e6 * delay_s);
      expect(taps[9 * time + (tap + 2)], std::sin(angle) / angle);
    }
  }
}

TEST_P(Arrays, ResponsesThatStayOnTheBackEndAreThoseOfTheHost) {
  Scene scene = quick(block_scene());
  scene.transmitters.push_back(transmitter_at({-30, 30, 5}));
  scene.transmitters[0].antenna.array = {2, 2};
  scene.transmitters[0].antenna.polarization = Polarization::cross;
  scene.receivers = {receiver_at({-20, 2, 1.5}, Polarization::dual), receiver_at({0, 0, 3}), receiver_at({-15, 20, 2})};
  scene.receivers[2].antenna.array = {1, 3};
  scene.receivers[0].velocity = {5, 1, 0};
  scene.channel = {.subcarriers = 5,
                   .spacing_hz = 3e6,
                   .max_paths = 3,
                   .time_steps = 2,
                   .sampling_frequency_hz = 300,
                   .taps = TapSettings{40e6, -1, 2}};
  const auto processor = std::static_pointer_cast<Processor>(backend);
  for (const bool exact : {false, true}) {
    scene.channel->exact_arrays = exact;
    const ChannelTable table = channel_table(scene, *solve(scene).paths);
    for (const auto& [name, request] : responses_asked(*scene.channel)) {
      const Values wanted = response(table, request);
      Values values(wanted.size());
      processor->copy_out(values.data(), compute_response(processor, table, request).get(),
                          values.size() * sizeof values[0]);
      float largest = 0, gap = 0;
      for (size_t i = 0; i < values.size(); ++i) {
        largest = std::max(largest, std::abs(wanted[i]));
        gap = std::max(gap, std::abs(values[i] - wanted[i]));
      }
      EXPECT_LT(gap, 1e-5 * largest) << name;
    }
  }
}

}  // namespace
}  // namespace rfsim::test
