// Maps of the direct path, reflection and transmission against formulas.

#include <gmock/gmock.h>

#include "tests/map/expectations.hpp"

namespace rfsim::test {
namespace {

GainAt free_space_from(Vec3d source) {
  return [source](Vec3d point) { return free_space_gain(length(point - source)); };
}

/// The direct ray and the ground's, for a vertical or a horizontal antenna.
GainAt two_rays(const Scene& scene, bool vertical = true) {
  return [&scene, vertical](Vec3d point) {
    const Vec3d source = scene.transmitters[0].position;
    const double bounced = length(point - Vec3d{source.x, source.y, -source.z});
    const WallPowers ground = wall_powers(scene.materials[0], kFrequencyHz, (point.z + source.z) / bounced);
    return free_space_gain(length(point - source)) +
           free_space_gain(bounced) * (vertical ? ground.reflected_tm : ground.reflected_te);
  };
}

/// What a vertical antenna's wave keeps on going through a wall with the given horizontal normal.
double through_wall(const Material& material, double frequency_hz, Vec3d direction, Vec3d normal) {
  const WallPowers wall = wall_powers(material, frequency_hz, std::abs(dot(direction, normal)));
  const Vec3d polarization = normalized(Vec3d{0, 0, 1} - direction * direction.z);
  const double te_share = square(dot(polarization, normalized(cross(direction, normal))));
  return te_share * wall.transmitted_te + (1 - te_share) * wall.transmitted_tm;
}

TEST_P(Map, FreeSpaceHasNoHolesEvenFromTheMapsOwnPlane) {
  for (const double height : {10.0, 1.5}) {
    Scene scene = empty_scene({0, 0, height});
    scene.map = centered_map(1000, 1000, 1);
    const MapResults map = solve_map(scene);
    EXPECT_TRUE(
        std::all_of(map.path_gain.begin(), map.path_gain.end(), [](float gain) { return gain > 0 && gain < 1; }));
    EXPECT_NEAR(to_db(map.path_gain[cell_at(map.grid, 400, 0)]), to_db(free_space_gain(400)), 0.1);
  }
}

TEST_P(Map, EveryCellIsItsFreeSpaceMeanUpToTheLastRowAndColumn) {
  Scene scene = empty_scene();
  scene.map = centered_map(100, 100, 7);
  const Deviation deviation = compare(solve_map(scene), cell_means(*scene.map, free_space_from({0, 0, 10}), 16));
  EXPECT_EQ(deviation.cells, 15 * 15);
  EXPECT_LT(deviation.worst_db, 0.1);
}

TEST_P(Map, ErrorAgainstTwoRaysOnlyShrinks) {
  Scene scene = ground_scene();
  scene.map = centered_map(300, 300, 5);
  const std::vector<double> expected = cell_means(*scene.map, two_rays(scene), 24);
  for (const Sampling sampling : {Sampling::learned, Sampling::aimed}) {
    const bool is_even = sampling == Sampling::aimed;
    SCOPED_TRACE(is_even ? "even" : "guided");
    // With a few tens of guided rays for a cell, the noise of the farthest cells is itself ten times the mean.
    std::vector<uint64_t> counts{is_even ? 100'000U : 400'000U, 1'000'000};
    if (is_even || on_gpu()) counts.push_back(10'000'000);
    if (on_gpu()) counts.insert(counts.end(), {1'000'000'000, 5'000'000'000});
    scene.solver.sampling = sampling;
    double previous_db = 0.5;
    for (const uint64_t rays : counts) {
      scene.solver.rays = rays;
      const Results results = solve(scene);
      const Deviation deviation = compare(*results.map, expected);
      EXPECT_LT(deviation.rms_db, previous_db) << rays;
      EXPECT_LT(deviation.worst_db, 10 * deviation.rms_db + 0.01) << "a stripe or a spike at " << rays;
      EXPECT_NEAR(deviation.mean_db, 0, 0.01) << rays;
      EXPECT_EQ(results.rays, rays);
      EXPECT_GT(results.segments, rays);
      // From 1e9 rays on, what is left is the sampling of the direct path, which has stopped growing.
      previous_db = std::max(deviation.rms_db, 0.004);
    }
  }
}

TEST_P(Map, BothPolarisationsAndEverySamplingMatchTwoRays) {
  for (const Sampling sampling : {Sampling::aimed, Sampling::uniform, Sampling::learned}) {
    for (const bool vertical : {true, false}) {
      Scene scene = ground_scene();
      scene.map = centered_map(160, 160, 8);
      scene.solver.sampling = sampling;
      scene.transmitters[0].antenna.polarization = vertical ? Polarization::vertical : Polarization::horizontal;
      const Deviation deviation = compare(solve_map(scene), cell_means(*scene.map, two_rays(scene, vertical), 8));
      EXPECT_NEAR(deviation.mean_db, 0, 0.02);
      EXPECT_GT(deviation.within_errors, 0.97);
    }
  }
}

TEST_P(Map, AWallListedTwiceIsCrossedOnce) {
  Scene scene = empty_scene({-10, 0, 5});
  scene.solver.transmission = true;
  scene.map = MapGrid{9, -1, 2, 1, 1, 5};
  for (int copy = 0; copy < 2; ++copy) {
    const uint32_t concrete = add_material(scene, "concrete", 0.2);
    edit_mesh(scene, [&](Mesh& mesh) { mesh.add_quad({0, -20, 0}, {0, 20, 0}, {0, 20, 10}, {0, -20, 10}, concrete); });
  }
  // A third copy, cut differently and 3 mm away, is no duplicate, but is still the same wall.
  edit_mesh(scene, [](Mesh& mesh) {
    mesh.add_quad({0.003, 20, 0}, {0.003, 20, 10}, {0.003, -20, 10}, {0.003, -20, 0}, 0);
  });
  const Results results = solve(scene);
  const double expected = free_space_gain(20) * wall_powers(scene.materials[0], kFrequencyHz, 1).transmitted_te;
  EXPECT_NEAR(to_db(expected), -88.37, 0.01);
  EXPECT_NEAR(to_db(results.map->path_gain[0]), to_db(expected), 0.1);
  EXPECT_THAT(results.warnings, testing::Contains(testing::HasSubstr("2 duplicate")));
}

TEST_P(Map, ATransmitterInTheMapsPlaneHasItsImageToo) {
  Scene scene = empty_scene({0, 0, 1.5});
  scene.solver.rays = 10'000'000;
  scene.map = centered_map(120, 120, 4);
  const uint32_t metal = add_material(scene, "metal");
  edit_mesh(scene, [&](Mesh& mesh) {
    mesh.add_quad({20, -100, -100}, {20, 100, -100}, {20, 100, 100}, {20, -100, 100}, metal);
  });
  const auto both = [](Vec3d p) {
    return free_space_gain(std::max(length(p - Vec3d{0, 0, 1.5}), kWavelengthM)) +
           free_space_gain(length(p - Vec3d{40, 0, 1.5}));
  };
  const Deviation deviation = compare(solve_map(scene), cell_means(*scene.map, both, 64),
                                      [](double x, double y) { return x < 20 && std::hypot(x, y) < 60; });
  EXPECT_NEAR(deviation.mean_db, 0, 0.02);
  EXPECT_GT(deviation.within_errors, 0.98);
}

TEST_P(Map, CellsBehindANinetyDecibelWallMatchTheSlabFormula) {
  constexpr double kFrequency = 28e9;
  Scene scene = empty_scene({0, 0, 3});
  scene.transmitters[0].frequency_hz = kFrequency;
  scene.solver.reflection = false;
  scene.solver.transmission = true;
  scene.solver.max_depth = 1;
  scene.map = centered_map(40, 40, 2);
  const uint32_t concrete = add_material(scene, "concrete", 0.2);
  edit_mesh(scene, [&](Mesh& mesh) { mesh.add_box({-6, -6, 0}, {6, 6, 5}, concrete); });
  const auto gain_at = [&](Vec3d p) {
    const Vec3d offset = p - scene.transmitters[0].position;
    const double direct = free_space_gain(length(offset), kSpeedOfLight / kFrequency);
    if (std::max(std::abs(p.x), std::abs(p.y)) < 6) return direct;
    const Vec3d normal = std::abs(p.x) > std::abs(p.y) ? Vec3d{1, 0, 0} : Vec3d{0, 1, 0};
    return direct * through_wall(scene.materials[0], kFrequency, normalized(offset), normal);
  };
  const MapResults map = solve_map(scene);
  const Deviation deviation = compare(map, cell_means(*scene.map, gain_at, 16));
  EXPECT_GT(to_db(map.path_gain[cell_at(map.grid, 5, 1)] / map.path_gain[cell_at(map.grid, 7, 1)]), 90);
  EXPECT_NEAR(deviation.mean_db, 0, 0.02);
  EXPECT_GT(deviation.within_errors, 0.97);
}

TEST_P(Map, AMetalRoomIsTheSumOfItsImages) {
  Scene scene = room_scene();
  scene.solver.max_depth = 3;
  scene.map = MapGrid{0, 0, 1, 10, 8, 2.2};
  const auto images = [&](Vec3d p) {
    const auto image = [](int n, double source, double size) {
      return n * size + (n % 2 == 0 ? source : size - source);
    };
    double gain = 0;
    for (int i = -3; i <= 3; ++i) {
      for (int j = -3; j <= 3; ++j) {
        for (int k = -3; k <= 3; ++k) {
          if (std::abs(i) + std::abs(j) + std::abs(k) > 3) continue;
          gain += free_space_gain(length(p - Vec3d{image(i, 2.1, 10), image(j, 3.3, 8), image(k, 1.2, 3)}));
        }
      }
    }
    return gain;
  };
  const Deviation deviation = compare(solve_map(scene), cell_means(*scene.map, images, 8));
  EXPECT_NEAR(deviation.mean_db, 0, 0.02);
  EXPECT_LT(deviation.worst_db, 0.2);
}

TEST_P(Map, AnAntennasPatternShapesDirectAndReflectedRays) {
  Scene scene = ground_scene();
  scene.materials[0] = itu_material("metal").value();
  scene.transmitters[0].antenna.pattern = Pattern::dipole;
  scene.map = centered_map(160, 160, 8);
  const auto gain_at = [](Vec3d p) {
    const auto ray = [&](double z) {
      const Vec3d offset = p - Vec3d{-50, -50, z};
      return 1.5 * (1 - square(normalized(offset).z)) * free_space_gain(length(offset));
    };
    return ray(10) + ray(-10);
  };
  const Deviation deviation = compare(solve_map(scene), cell_means(*scene.map, gain_at, 16));
  EXPECT_NEAR(deviation.mean_db, 0, 0.03);
  EXPECT_LT(deviation.worst_db, 0.3);
}

TEST_P(Map, FollowsTerrainWithItsDirectAndReflectedRays) {
  Scene scene = empty_scene({0, 0, 30});
  const Terrain slope{-400, -400, 400, 400, 3, 3, {-40, 0, 40, -40, 0, 40, -40, 0, 40}};
  scene.terrain = std::make_shared<Terrain>(slope);
  scene.mesh = std::make_shared<Mesh>(slope.to_mesh(add_material(scene, "metal")));
  scene.map = MapGrid{-101, -51, 2, 160, 51, 1.5};
  scene.solver.reflection = false;
  const MapResults direct = solve_map(scene);
  EXPECT_NEAR(to_db(direct.path_gain[cell_at(direct.grid, 200, 0)]), to_db(free_space_gain(std::hypot(200, 8.5))),
              0.02);

  scene.solver.reflection = true;
  scene.map = MapGrid{-100, -50, 10, 32, 10, 1.5};
  const Vec3d image = mirrored(Vec3d{0, 0, 30}, normalized(Vec3d{-0.1, 0, 1}));
  const auto gain_at = [&](Vec3d p) {
    p.z += 0.1 * p.x;
    return free_space_from({0, 0, 30})(p) + free_space_from(image)(p);
  };
  const Deviation deviation = compare(solve_map(scene), cell_means(*scene.map, gain_at));
  EXPECT_NEAR(deviation.mean_db, 0, 0.03);
  EXPECT_LT(deviation.worst_db, 0.3);
}

TEST_P(Map, DelaySpreadIsThatOfTwoRays) {
  Scene scene = ground_scene();
  scene.materials[0] = itu_material("metal").value();
  scene.map = MapGrid{-21, -51, 2, 1, 1, 8};
  scene.map_delay_spread = true;
  const double direct = std::hypot(30, 2), bounced = std::hypot(30, 18);
  const double share = free_space_gain(bounced) / (free_space_gain(direct) + free_space_gain(bounced));
  const double expected_ns = std::sqrt(share * (1 - share)) * (bounced - direct) / kSpeedOfLight * 1e9;
  EXPECT_NEAR(solve_map(scene).delay_spread_ns[0], expected_ns, 0.02 * expected_ns);
}

TEST_P(Map, VegetationWeakensEveryRayByItsLengthInside) {
  Scene scene = ground_scene();
  scene.materials[0] = itu_material("metal").value();
  scene.map = MapGrid{20, -70, 8, 5, 5, 1.5};
  auto trees = std::make_shared<Mesh>();
  trees->add_box({-20, -200, -1}, {0, 200, 30}, 0);
  scene.vegetation = {trees, {0.3}};
  scene.solver.rays = 2'000'000;
  const auto gain_at = [](Vec3d p) {
    const auto ray = [&](double z) {
      const Vec3d offset = p - Vec3d{-50, -50, z};
      return free_space_gain(length(offset)) * std::pow(10, -0.03 * 20 / normalized(offset).x);
    };
    return ray(10) + ray(-10);
  };
  EXPECT_LT(compare(solve_map(scene), cell_means(*scene.map, gain_at)).worst_db, 0.1);
}

TEST_P(Map, WarnsOfMaterialsOutsideTheirRangeOnlyIfTheyAreUsed) {
  Scene scene = block_scene();
  scene.map = centered_map(120, 120, 10);
  scene.solver.rays = 1000;
  add_material(scene, "floorboard");
  EXPECT_THAT(solve(scene).warnings, testing::IsEmpty());
  scene.transmitters[0].frequency_hz = 923e6;
  EXPECT_THAT(solve(scene).warnings, testing::Contains(testing::ContainsRegex("concrete.*1 to 100 GHz")));
  scene.transmitters[0].frequency_hz = 28e9;
  scene.materials[0] = itu_material("medium_dry_ground").value();
  EXPECT_THAT(solve(scene).warnings, testing::ElementsAre(testing::ContainsRegex("medium_dry_ground.*1 to 10 GHz")));
}

TEST_P(Map, NamesATransmitterInsideOnOrUnderTheGeometry) {
  Scene scene = block_scene();
  scene.map = centered_map(120, 120, 10);
  scene.solver.rays = 1000;
  const std::pair<Vec3d, const char*> slips[] = {
      {{0, 0, 5}, "inside a building"}, {{0, 0, 15}, "lies on a surface"}, {{30, 0, -2}, "underground"}};
  for (const auto& slip : slips) {
    scene.transmitters[0].position = slip.first;
    EXPECT_THAT(solve(scene).warnings, testing::ElementsAre(testing::HasSubstr(slip.second)));
  }
}

}  // namespace
}  // namespace rfsim::test
