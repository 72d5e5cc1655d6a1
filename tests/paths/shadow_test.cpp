#include <gmock/gmock.h>

#include <algorithm>

#include "sim/physics/medium.hpp"
#include "tests/physics/maths.hpp"
#include "tests/support/links.hpp"

namespace rfsim::test {
namespace {

class Shadows : public PathTest {};
RUN_ON_EVERY_BACKEND(Shadows);

void add_screen(Scene& scene, double x, double top, double thickness = 0) {
  const uint32_t metal = add_material(scene, "metal");
  edit_mesh(scene, [&](Mesh& mesh) {
    if (thickness > 0) return mesh.add_box({x, -500, -480}, {x + thickness, 500, top}, metal);
    mesh.add_quad({x, -500, -480}, {x, 500, -480}, {x, 500, top}, {x, -500, top}, metal);
  });
}

Scene corner_scene(const std::string& material, Vec3d low, Vec3d high, Vec3d transmitter) {
  Scene scene = quick(empty_scene(transmitter));
  scene.solver.diffraction = true;
  const uint32_t index = add_material(scene, material);
  edit_mesh(scene, [&](Mesh& mesh) { mesh.add_box(low, high, index); });
  return scene;
}

Vec3d on_circle(double radius, double angle, double z = 0) {
  return {radius * std::cos(angle), radius * std::sin(angle), z};
}

TEST_P(Shadows, AScreenIsAKnifeEdgeByEitherMechanismOrBoth) {
  struct Setting {
    double thickness;
    bool diffraction, over_roof;
  };
  for (const Setting setting : {Setting{0, true, false}, {0, false, true}, {0, true, true}, {1e-3, true, true}}) {
    for (const auto& [height, expected_db] : {std::pair{21.0, 0.9}, {20, -6.0}, {19, -13.6}, {18, -18.8}}) {
      Scene scene = quick(empty_scene({-50, 0, height}), 10'000);
      scene.solver.diffraction = setting.diffraction;
      scene.solver.over_roof = setting.over_roof;
      add_screen(scene, 0, 20, setting.thickness);
      EXPECT_NEAR(coherent_db(link_to(scene, {50, 0, height})) - to_db(free_space_gain(100)), expected_db, 0.5)
          << height << " m, " << setting.thickness << ' ' << setting.diffraction << setting.over_roof;
    }
  }
}

TEST_P(Shadows, RowsOfScreens) {
  // Knife edges lie midway between the two polarisations of metal ones.
  const auto excess_db = [&](int screens, double top) {
    Scene scene = quick(empty_scene({0, 0, 20}), 10'000);
    scene.solver.diffraction = scene.solver.over_roof = true;
    for (int i = 1; i <= screens; ++i) add_screen(scene, 100.0 * i, top);
    const double distance = 100.0 * (screens + 1);
    double mean_db = 0;
    for (const Polarization polarization : {Polarization::vertical, Polarization::horizontal}) {
      scene.transmitters[0].antenna.polarization = polarization;
      mean_db += coherent_db(link_to(scene, {distance, 0, 20}, polarization)) / 2;
    }
    return mean_db - to_db(free_space_gain(distance));
  };
  EXPECT_NEAR(excess_db(2, 25), -36.7, 0.1);
  for (int screens = 1; screens <= 5; ++screens)
    EXPECT_NEAR(excess_db(screens, 20), -20 * std::log10(screens + 1), 0.3);
}

TEST_P(Shadows, NoStepAtACornersShadowAndReflectionBoundaries) {
  for (const double climb : {0.0, 25.0}) {
    Scene scene = corner_scene("concrete", {-500, -500, -500}, {0, 0, 500}, {-20, 30, 0});
    scene.solver.over_roof = true;
    scene.transmitters[0].antenna.roll_deg = climb;
    for (const double boundary : {std::atan2(-30, 20), std::atan2(30, 20)}) {
      for (int i = -4; i <= 4; ++i)
        scene.receivers.push_back(receiver_at(on_circle(30, boundary + i * 0.05e-3 / 30, climb)));
    }
    const std::vector<Link> all = links(scene);
    for (size_t i = 1; i < all.size(); ++i) {
      if (i != 9) {
        EXPECT_NEAR(coherent_db(all[i]), coherent_db(all[i - 1]), 0.03) << i;
      }
    }
    EXPECT_NE(all[0].line_of_sight, all[8].line_of_sight);
    EXPECT_NE(gain_with(all[9], 'R') > free_space_gain(1e3), gain_with(all[17], 'R') > free_space_gain(1e3));
  }
}

TEST_P(Shadows, AMetalCornerGivesKellersField) {
  for (const Polarization polarization : {Polarization::vertical, Polarization::horizontal}) {
    Scene scene = corner_scene("metal", {0, -300, -300}, {300, 0, 300}, on_circle(20, 20 * kDegree));
    scene.transmitters[0].antenna.polarization = polarization;
    for (const double angle : {220, 240, 260}) {
      const auto pole = [](double degrees) {
        return 1 / (std::cos(kPi<double> / 1.5) - std::cos(degrees * kDegree / 1.5));
      };
      const double d = std::sin(kPi<double> / 1.5) / (1.5 * std::sqrt(2 * kPi<double> * kTestWavenumber)) *
                       (pole(angle - 20) + (polarization == Polarization::vertical ? -1 : 1) * pole(angle + 20));
      const Link link = link_to(scene, on_circle(20, angle * kDegree), polarization);
      ASSERT_THAT(letters_of(link), testing::ElementsAre("D"));
      EXPECT_NEAR(gain_db(link), to_db(free_space_gain(1) * d * d / (20 * 20 * 40)), 0.05);
    }
  }
}

TEST_P(Shadows, ReflectionsBeforeAndAfterAnEdgeAreTheBarePathsOfTheImages) {
  Scene bare = corner_scene("brick", {0, -40, -100}, {40, 0, 100}, {20, 8, 10});
  bare.solver.max_depth = 3;
  Scene grounded = bare;
  const uint32_t metal = add_material(grounded, "metal");
  edit_mesh(grounded, [&](Mesh& mesh) {
    mesh.add_quad({-500, -500, 0}, {500, -500, 0}, {500, 500, 0}, {-500, 500, 0}, metal);
  });
  // Over a perfect mirror, the image's path meets the upright edge above ground when the other end is the higher.
  for (const auto& [height, letters] : {std::pair{2.0, "DR"}, {30.0, "RD"}}) {
    const Link link = link_to(grounded, {-8, -20, height});
    ASSERT_THAT(letters_of(link), testing::ElementsAre("D", letters));
    EXPECT_NEAR(to_db(link.paths[1].gain), gain_db(link_to(bare, {-8, -20, -height})), 0.02);
  }
}

TEST_P(Shadows, AnEdgeTooSmallForAReceiversRaysStillCombinesWithItsMirrors) {
  Scene scene = quick(ground_scene());
  scene.solver.diffraction = true;
  scene.transmitters[0].position = {-3, 1, 10};
  const uint32_t metal = add_material(scene, "metal");
  edit_mesh(scene, [&](Mesh& mesh) { mesh.add_quad({0, -1, 9}, {0, 3, 9}, {0, 3, 10.5}, {0, -1, 10.5}, metal); });
  const Link link = link_to(scene, {900, 1, 10});
  EXPECT_EQ(std::ranges::count(letters_of(link), "D"), 4);
  EXPECT_EQ(std::ranges::count(letters_of(link), "DR"), 4);
}

TEST_P(Shadows, TheRoofPathReplacesTheEdgesUnderItAndNeverGoesIndoors) {
  Scene scene = quick(block_scene("metal"));
  scene.solver.diffraction = true;
  scene.solver.reflection = false;
  scene.transmitters[0].position.z = 40;
  scene.receivers = {receiver_at({20, -2, 1.5}), receiver_at({0, 0, 1.5}), receiver_at({-60, 0, 1.5})};
  const Link wedges = links(scene)[0];
  scene.solver.over_roof = true;
  const std::vector<Link> all = links(scene);
  const auto over_top = [](const Link& link) {
    return std::ranges::count_if(
        link.paths, [&](const Path& path) { return link.points(path)[0].z > 14.99 && link.points(path)[0].x > 9.99; });
  };
  EXPECT_EQ(over_top(wedges), 1);
  EXPECT_EQ(over_top(all[0]), 1);
  EXPECT_THAT(letters_of(all[0]), testing::Contains("O"));
  EXPECT_TRUE(all[1].paths.empty());
  EXPECT_NEAR(all[2].paths[0].gain / free_space_gain(length(Vec3d{20, 3, 38.5})), 1, 1e-6);
}

TEST_P(Shadows, ABridgeAboveAClearLineIsNoRoof) {
  Scene scene = corner_scene("concrete", {-2, -50, 8}, {2, 50, 9}, {-50, 0, 2});
  scene.solver.over_roof = true;
  for (const bool diffraction : {false, true}) {
    scene.solver.diffraction = diffraction;
    const Link link = link_to(scene, {50, 0, 2});
    ASSERT_TRUE(link.line_of_sight);
    // The wave over its deck is part of that path.
    EXPECT_NEAR(link.paths[0].gain / free_space_gain(100), 1, diffraction ? 1e-3 : 1e-6);
  }
}

TEST_P(Shadows, ARoughPlateScattersItsShareAtAnyTessellationAndEitherWay) {
  const double expected = free_space_gain(1) * square(0.5) * 0.5 / (kPi<double> * square(800));
  ASSERT_NEAR(to_db(expected), -115.4, 0.05);
  for (const int cuts : {1, 7}) {
    Scene scene = quick(empty_scene({-20, 0, 20}), on_gpu() ? 100'000'000 : 300'000);
    scene.solver.scattering = true;
    scene.materials[add_material(scene, "metal")].scattering = 0.5;
    edit_mesh(scene, [&](Mesh& mesh) {
      const Vec3d u = on_circle(1.0 / cuts, 0.5), v = cross({0, 0, 1}, u);
      for (int i = 0; i < cuts * cuts; ++i) {
        const int row = i / cuts;
        const Vec3d corner = u * (i % cuts - cuts / 2.0) + v * (row - cuts / 2.0);
        mesh.add_quad(corner, corner + u, corner + u + v, corner + v, 0);
      }
    });
    const Link link = link_to(scene, {20, 0, 20}, Polarization::dual);
    EXPECT_NEAR(to_db(gain_with(link, 'S')), to_db(expected), 0.1);
    EXPECT_NEAR(to_db(gain_with(link, 'R')), to_db(0.75 * free_space_gain(2 * std::sqrt(800))), 0.01);

    scene.materials[0].lobe = ScatteringLobe::directive;
    scene.materials[0].cross_polarization = 0.3;
    scene.receivers = {receiver_at({5, 12, 9}, Polarization::horizontal)};
    EXPECT_NEAR(to_db(gain_with(links(scene)[0], 'S') / gain_with(links(swapped(scene))[0], 'S')), 0, 0.1);
  }
}

TEST_P(Shadows, AirAndTreesAttenuateEachPathByItsOwnLength) {
  Scene scene = quick(ground_scene());
  scene.transmitters[0].frequency_hz = 60e9;
  const Link dry = link_to(scene, {50, 50, 10});
  scene.atmosphere.gas = true;
  scene.atmosphere.rain_mm_h = 10;
  scene.atmosphere.clutter_db_per_m = 0.02;
  auto trees = std::make_shared<Mesh>();
  trees->add_box({-5, -20, -1}, {5, 20, 4}, 0);
  scene.vegetation = {trees, {0.3}};
  const Link wet = link_to(scene, {50, 50, 10});
  const double per_m = (gas_db_per_km(scene.atmosphere, 60e9) + rain_db_per_km(10, 60e9)) / 1e3 + 0.02;
  const double bounced = dry.paths[1].delay_s * kSpeedOfLight;
  EXPECT_NEAR(to_db(dry.paths[0].gain / wet.paths[0].gain), per_m * 100 * std::sqrt(2.0), 1e-3);
  EXPECT_NEAR(to_db(dry.paths[1].gain / wet.paths[1].gain), (per_m + 0.3 / 10) * bounced, 1e-3);
}

TEST_P(Shadows, ClutterActsOnEveryKindOfPathAndOnMaps) {
  constexpr double kDbPerM = 0.05;
  Scene open = quick(block_scene());
  open.solver.sampling = Sampling::uniform;  // Both maps then have the same rays.
  open.solver.transmission = open.solver.diffraction = open.solver.over_roof = true;
  open.solver.max_depth = 2;
  open.receivers = {receiver_at({40, -2, 1.5})};
  open.map = centered_map(80, 80, 2);
  Scene cluttered = open;
  cluttered.atmosphere.clutter_db_per_m = kDbPerM;
  const Results before = solve(open), after = solve(cluttered);

  const Link &clear = before.paths->links[0], &dimmed = after.paths->links[0];
  ASSERT_THAT(letters_of(dimmed), testing::IsSupersetOf({"O", "TT", "DR"}));
  for (const Path& path : dimmed.paths) {
    const auto same = std::ranges::find(clear.paths, path.delay_s, &Path::delay_s);
    if (same == clear.paths.end()) continue;
    EXPECT_NEAR(to_db(same->gain / path.gain), kDbPerM * path.delay_s * kSpeedOfLight, 1e-3) << dimmed.letters(path);
  }
  // The cell at (-39, -39) is in sight, and the paths that matter there are within a few metres of the direct one.
  EXPECT_NEAR(to_db(before.map->path_gain[0] / after.map->path_gain[0]), kDbPerM * length(Vec3d{1, 42, 23.5}), 0.1);
}

}  // namespace
}  // namespace rfsim::test
