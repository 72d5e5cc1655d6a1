// Diffraction, paths over roofs and diffuse scattering in maps.

#include <numeric>

#include "tests/map/expectations.hpp"

namespace rfsim::test {
namespace {

/// The power of Keller's coefficient for a conducting wedge at normal incidence, times the spreading.
double keller_gain(double n, double from_rad, double to_rad, double before_m, double after_m, bool soft) {
  const auto term = [&](double angle) { return 1 / (std::cos(kPi<double> / n) - std::cos(angle / n)); };
  const double sum = term(to_rad - from_rad) + (soft ? -1 : 1) * term(to_rad + from_rad);
  const double coefficient = square(std::sin(kPi<double> / n) / n * sum) * kWavelengthM / square(2 * kPi<double>);
  return free_space_gain(1) * coefficient / (before_m * after_m * (before_m + after_m));
}

/// A metal corner that fills x > 0, y < 0, lit from 20 degrees and 20 m away.
Scene metal_corner(double transmitter_z, double top_z = 20) {
  const double from = 20 * kPi<double> / 180;
  Scene scene = empty_scene({20 * std::cos(from), 20 * std::sin(from), transmitter_z});
  scene.solver.diffraction = true;
  scene.solver.reflection = false;
  scene.solver.max_depth = 1;
  const uint32_t metal = add_material(scene, "metal");
  edit_mesh(scene, [&](Mesh& mesh) { mesh.add_box({0, -60, -20}, {60, 0, top_z}, metal); });
  return scene;
}

double angle_round_z(Vec3d p) {
  return std::atan2(-p.y, -p.x) + kPi<double>;
}

TEST_P(Map, TheShadowOfAMetalCornerFollowsKeller) {
  // From the map's own plane, and from above it, where rays meet the edge at a slant.
  for (const double height : {0.0, 3.0}) {
    for (const bool vertical : {true, false}) {
      Scene scene = metal_corner(height);
      scene.transmitters[0].antenna.polarization = vertical ? Polarization::vertical : Polarization::horizontal;
      scene.map = MapGrid{-14, -30, 4, 3, 3, 0};
      scene.solver.rays = 2'000'000;
      const auto gain_at = [&](Vec3d p) {
        const double slant = std::hypot(20 + length(p), height) / (20 + length(p));
        return square(slant) *
               keller_gain(1.5, 20 * kPi<double> / 180, angle_round_z(p), 20 * slant, length(p) * slant, vertical);
      };
      const Deviation deviation = compare(solve_map(scene), cell_means(*scene.map, gain_at, 8));
      EXPECT_NEAR(deviation.mean_db, 0, 0.2) << height << vertical;
      EXPECT_GT(deviation.within_errors, 0.85) << height << vertical;
    }
  }
}

TEST_P(Map, AnEdgeCombinesWithMirrorsBeforeAndAfterIt) {
  // Over a metal floor the paths are D, RD and DR; a bounce on both sides would have to start below the floor. The
  // block is too tall for a way over two edges of its roof.
  Scene scene = metal_corner(6, 400);
  edit_mesh(scene, [](Mesh& mesh) {
    mesh.add_quad({-400, -400, 0}, {400, -400, 0}, {400, 400, 0}, {-400, 400, 0}, 0);
  });
  scene.solver.reflection = true;
  scene.solver.max_depth = 2;
  scene.solver.rays = 2'000'000;
  // The bounce comes before the edge in the far rows and after it in the near ones.
  scene.map = MapGrid{-12, -44, 4, 2, 8, 8};
  const auto gain_at = [&](Vec3d p) {
    const double after = std::hypot(p.x, p.y);
    const auto from_image = [&](double z) {
      const double slant = std::hypot(20 + after, p.z - z) / (20 + after);
      return square(slant) *
             keller_gain(1.5, 20 * kPi<double> / 180, angle_round_z(p), 20 * slant, after * slant, true);
    };
    return from_image(6) + from_image(-6);
  };
  const std::vector<double> expected = cell_means(*scene.map, gain_at, 8);
  const MapResults map = solve_map(scene);
  EXPECT_NEAR(compare(map, expected, [](double, double y) { return y < -28; }).mean_db, 0, 0.25);
  EXPECT_NEAR(compare(map, expected, [](double, double y) { return y > -24; }).mean_db, 0, 0.25);
}

TEST_P(Map, OverARoofCountsOnceAndAsAKnifeEdge) {
  Scene scene = empty_scene({-50, 0, 18});
  const uint32_t metal = add_material(scene, "metal");
  edit_mesh(scene, [&](Mesh& mesh) {
    mesh.add_quad({0, -500, -480}, {0, 500, -480}, {0, 500, 20}, {0, -500, 20}, metal);
  });
  scene.map = MapGrid{48, -2, 4, 1, 1, 18};
  scene.solver.reflection = false;
  for (const bool wedges : {true, false}) {
    scene.solver.over_roof = true;
    scene.solver.diffraction = wedges;
    EXPECT_NEAR(to_db(solve_map(scene).path_gain[0] / free_space_gain(100)), -18.8, 0.5);
  }
}

TEST_P(Map, DiffractionMakesNoSpikes) {
  Scene scene = block_scene();
  scene.solver.diffraction = true;
  Simulator simulator(scene, backend);
  for (const double height : {1.5, 15.0}) {
    scene.map = centered_map(on_gpu() ? 120 : 30, on_gpu() ? 120 : 30, 0.25, height);
    scene.solver.rays = on_gpu() ? 10'000'000 : 100'000;
    const std::vector<double> free_space = cell_means(
        *scene.map, [&](Vec3d p) { return free_space_gain(length(p - scene.transmitters[0].position)); }, 1);
    for (scene.solver.seed = 0; scene.solver.seed < 20; ++scene.solver.seed) {
      simulator.set_scene(scene);
      const MapResults map = *simulator.solve().map;
      double highest = 0;
      for (size_t cell = 0; cell < free_space.size(); ++cell) {
        ASSERT_TRUE(std::isfinite(map.path_gain[cell]) && std::isfinite(map.error_db[cell]));
        highest = std::max(highest, map.path_gain[cell] / free_space[cell]);
      }
      EXPECT_LT(to_db(highest), 10) << "height " << height << ", seed " << scene.solver.seed;
    }
  }
}

TEST_P(Map, SmoothingKeepsThePowerOfAShadowAndBringsItCloserToTheTruth) {
  Scene scene = block_scene("metal");
  scene.solver.diffraction = true;
  scene.solver.smoothing_m = 0;
  scene.map = MapGrid{.corner_x = 11, .corner_y = -6, .cell_m = 1, .columns = 12, .rows = 10};
  const MapResults truth = solve_map(scene);
  scene.solver.rays = 30'000;
  const auto sum = [](const MapResults& map) {
    return std::accumulate(map.path_gain.begin(), map.path_gain.end(), 0.0);
  };
  const auto raw_and_smooth = [&](Scene own) {
    const MapResults raw = solve_map(own);
    own.solver.smoothing_m = SolverSettings().smoothing_m;
    return std::pair(raw, solve_map(own));
  };
  // With smoothing, the guide also learns from its density kernel. The two maps then have other rays, whose sums
  // scatter by 5%, so the power is kept in the mean.
  constexpr int kSeeds = 24;
  double power = 0, raw_db = 0, smooth_db = 0, within_errors = 0;
  for (scene.solver.seed = 1; scene.solver.seed <= kSeeds; ++scene.solver.seed) {
    const auto [raw, smooth] = raw_and_smooth(scene);
    power += sum(smooth) / sum(truth) / kSeeds;
    raw_db += compare(raw, truth).rms_db / kSeeds;
    smooth_db += compare(smooth, truth).rms_db / kSeeds;
    within_errors += compare(smooth, truth).within_errors / kSeeds;
  }
  EXPECT_NEAR(power, 1, 3 * 0.05 / std::sqrt(kSeeds));
  EXPECT_LT(smooth_db, raw_db / 2);
  EXPECT_GT(within_errors, 0.95);

  // Without that kernel the rays are the same, and so is the power.
  scene.solver.sampling = Sampling::aimed;
  scene.solver.seed = 0;
  const auto [raw, smooth] = raw_and_smooth(scene);
  EXPECT_NEAR(sum(smooth) / sum(raw), 1, 1e-4);
  EXPECT_GT(compare(raw, truth).rms_db, 5);
  EXPECT_LT(compare(smooth, truth).rms_db, compare(raw, truth).rms_db / 3);
  EXPECT_GT(compare(smooth, truth).within_errors, 0.95);
}

TEST_P(Map, NothingLeaksIntoAClosedMetalBox) {
  Scene scene = block_scene("metal");
  scene.solver.diffraction = scene.solver.over_roof = true;
  scene.solver.rays = on_gpu() ? 1'000'000'000 : 3'000'000;
  scene.map = centered_map(120, 120, 1);
  const MapResults map = solve_map(scene);
  for (size_t cell = 0; cell < map.grid.cells(); ++cell) {
    const double distance = std::max(std::abs(map.grid.center_x(cell % 120)), std::abs(map.grid.center_y(cell / 120)));
    ASSERT_EQ(map.indoor[cell], distance < 10 ? 1 : 0) << cell;
    ASSERT_EQ(map.path_gain[cell] > 0, distance > 10) << cell;
  }
  EXPECT_EQ(map.line_of_sight[cell_at(map.grid, -20, 0)], 1);
  EXPECT_EQ(map.line_of_sight[cell_at(map.grid, 20, 0)], 0);
}

TEST_P(Map, ARoughPlateScattersAsLambertSays) {
  Scene scene = empty_scene({-20, 0, 20});
  add_material(scene, "metal");
  edit_mesh(scene, [](Mesh& mesh) { mesh.add_quad({-3, -3, 0}, {3, -3, 0}, {3, 3, 0}, {-3, 3, 0}, 0); });
  scene.solver.reflection = false;
  scene.solver.scattering = true;
  scene.solver.sampling = Sampling::uniform;
  scene.solver.rays = 10'000'000;
  scene.map = MapGrid{0, -20, 40, 1, 1, 20};
  const MapResults smooth = solve_map(scene);
  scene.materials[0].scattering = 0.5;
  const auto diffuse = [](Vec3d p) {
    const auto from_patch = [&](Vec3d patch) {
      const Vec3d in = Vec3d{-20, 0, 20} - patch, out = p - patch;
      return free_space_gain(length(in)) * 0.25 * 36 * normalized(in).z * normalized(out).z /
             (kPi<double> * dot(out, out));
    };
    return cell_means({-3, -3, 6, 1, 1, 0}, from_patch)[0];
  };
  // The direct path takes the same points both times, so the difference is the diffuse power alone.
  EXPECT_NEAR(to_db(solve_map(scene).path_gain[0] - smooth.path_gain[0]), to_db(cell_means(*scene.map, diffuse, 16)[0]),
              0.2);
}

TEST_P(Map, RoughMetalReturnsWhatSmoothMetalDoes) {
  // All that a floor sends up passes through a plane just above it. Power is path gain times cosine, and a map has
  // no cosine; but for Lambert's law its mean inverse is exactly 2.
  Scene scene = ground_scene();
  scene.materials[0] = itu_material("metal").value();
  scene.transmitters[0].position = {0, 0, 10};
  scene.solver.scattering = true;
  scene.map = centered_map(20, 20, 20, 0.6);
  const auto with_roughness = [&](double scattering) {
    scene.materials[0].scattering = scattering;
    return solve_map(scene).path_gain[0];
  };
  const auto direct_at = [](Vec3d p) { return free_space_gain(length(p - Vec3d{0, 0, 10})); };
  const auto diffuse_at = [](Vec3d p) {
    return 2 * free_space_gain(std::hypot(p.x, p.y, 10)) * 10 / std::hypot(p.x, p.y, 10);
  };
  const double rough = with_roughness(1), smooth = with_roughness(0);
  EXPECT_NEAR(to_db(rough), to_db(cell_means(*scene.map, direct_at, 32)[0] + cell_means(*scene.map, diffuse_at, 32)[0]),
              0.35);
  EXPECT_NEAR(to_db(with_roughness(0.6)), to_db(0.36 * rough + 0.64 * smooth), 0.03);
}

}  // namespace
}  // namespace rfsim::test
