// Round things and small things against exact fields.

#include <gmock/gmock.h>

#include "tests/paths/field_test.hpp"

namespace rfsim::test {
namespace {

using Shape = std::function<void(Mesh&, uint32_t material)>;

Scene scene_with(const Shape& shape, Vec3d transmitter, double frequency_hz, const std::string& material = "metal") {
  Scene scene = default_scene(transmitter, frequency_hz);
  const uint32_t index = add_material(scene, material);
  edit_mesh(scene, [&](Mesh& mesh) { shape(mesh, index); });
  return scene;
}

/// With its mouth towards (1, 1, 1).
void add_trihedral(Mesh& mesh, double side_m, uint32_t material) {
  mesh.append({{{}, {side_m, 0, 0}, {0, side_m, 0}, {0, 0, side_m}},
               {{0, 1, 2}, {0, 2, 3}, {0, 3, 1}},
               {material, material, material}});
}

class Bodies : public FieldTest {
 protected:
  /// Of a shape at the origin, by the summed powers and by the summed fields. The first lack the ripple of a mirror's
  /// edges.
  void expect_cross_section(const Shape& shape, Vec3d radar, double frequency_hz, const Transform& turn,
                            double exact_m2, double tolerance_db, double ripple_db = 0) const {
    Scene scene = scene_with(shape, turn.point(radar), frequency_hz);
    edit_mesh(scene, [&](Mesh& mesh) {
      for (Vec3d& vertex : mesh.vertices) vertex = turn.point(vertex);
    });
    const Link link = link_to(scene, turn.point(radar));
    const double distance = length(radar);
    const double exact_db = to_db(free_space_gain(distance, kSpeedOfLight / frequency_hz) * exact_m2 /
                                  (4 * kPi<double> * square(distance)));
    EXPECT_NEAR(gain_db(link), exact_db, tolerance_db + ripple_db);
    EXPECT_NEAR(coherent_db(link), exact_db, tolerance_db);
  }
};
RUN_ON_EVERY_BACKEND(Bodies);

TEST_P(Bodies, APostOfAnyNumberOfSidesShadowsAndScattersAsACylinder) {
  Dice dice(11);
  for (int i = 0; i < 24; ++i) {
    const double frequency_hz = dice.between(0.7e9, 4e9), wavenumber = 2 * kPi<double> * frequency_hz / kSpeedOfLight;
    const double radius = 0.02 * std::pow(30, dice.between(0, 1)), before = dice.between(2, 10),
                 after = dice.between(2, 10);
    // In its shadow, round the shadow's boundary, and anywhere.
    const double aside = radius * (1 / before + 1 / after) * (i % 3 == 0 ? dice.between(0, 0.9) : dice.between(0.9, 2));
    const double angle = i % 3 == 2 ? dice.between(0.1, 3) : kPi<double> - aside;
    const auto post = [&](Mesh& mesh, uint32_t metal) { add_post(mesh, {}, radius, 3000, 8 << i % 5, metal); };
    Scene scene = scene_with(post, {before, 0, 0}, frequency_hz);
    const Vec3d to{after * std::cos(angle), after * std::sin(angle), 0};
    const bool soft = i % 2 == 0;
    const CylinderFields exact =
        cylinder_fields(wavenumber * radius, wavenumber * before, wavenumber * after, angle, soft);
    const Transform turn = any_turn(dice);
    if (!soft && i % 3 == 2) {
      scene.solver.direct = false;
      EXPECT_NEAR(to_db(square(exact.scattered)), db_of(field(scene, to, turn, {0, 1, 0}, cross(to, Vec3d{0, 0, 1}))),
                  0.2)
          << i;
    } else {
      const Vec3d polarisation = soft ? Vec3d{0, 0, 1} : cross(to - Vec3d{before, 0, 0}, Vec3d{0, 0, 1});
      EXPECT_NEAR(std::abs(field(scene, to, turn, polarisation)), exact.total, 0.01 + 0.02 * exact.total) << i;
    }
  }
}

TEST_P(Bodies, NoStepAtTheShadowOfAPostOrABallSeenAtASlant) {
  Dice dice(12);
  for (int i = 0; i < 8; ++i) {
    const double radius = dice.between(0.05, 0.5), height = dice.between(-8, 8);
    const auto round = [&](Mesh& mesh, uint32_t material) {
      i % 2 == 0 ? add_post(mesh, {}, radius, 4, 64, material)
                 : add_ellipsoid(mesh, {}, Vec3d{1, 1, 1} * radius, 32, material);
    };
    const Scene scene = scene_with(round, {-10, 0, height}, dice.between(1e9, 10e9), i % 4 < 2 ? "metal" : "wood");
    const Transform turn = any_turn(dice);
    const Vec3d polarisation = cross(Vec3d{-10, 0, height}, dice.direction());
    const auto at = [&](double share) { return Vec3d{10, 2 * radius * share, -height}; };
    EXPECT_LT(std::abs(field(scene, at(0.99), turn, polarisation) - field(scene, at(1.005), turn, polarisation)), 0.03)
        << i;
  }
}

TEST_P(Bodies, ARowOfPostsOnTheGroundWeakensALinkAndOneOfAirDoesNot) {
  for (const bool is_air : {false, true}) {
    Scene scene = ground_scene();
    scene.solver = default_scene({}, kFrequencyHz).solver;
    scene.transmitters[0].position = {-60, 0, 3};
    const Link open = link_to(scene, {60, 0, 2});
    const uint32_t material = add_material(scene, is_air ? "vacuum" : "metal");
    edit_mesh(scene, [&](Mesh& mesh) {
      for (const double x : {-40, -20, 0, 20, 40}) add_post(mesh, {x, 0, 4}, 0.08, 8, 12, material);
    });
    const double loss_db = gain_db(open) - gain_db(link_to(scene, {60, 0, 2}));
    // Each metal post alone takes about 1 dB.
    EXPECT_THAT(loss_db, testing::DoubleNear(is_air ? 0 : 5, is_air ? 0.05 : 2));
  }
}

TEST_P(Bodies, ABallOfAnyNumberOfFacesEchoesByMiesSeries) {
  Dice dice(13);
  for (int i = 0; i < 10; ++i) {
    const double frequency_hz = any_frequency(dice), size_rad = 0.8 * std::pow(100, dice.between(0, 1));
    const double radius = std::max(size_rad * kSpeedOfLight / (2 * kPi<double> * frequency_hz), 0.02);
    const auto ball = [&](Mesh& mesh, uint32_t metal) {
      add_ellipsoid(mesh, {}, Vec3d{1, 1, 1} * radius, 6 + 2 * i, metal);
    };
    SCOPED_TRACE(i);
    expect_cross_section(
        ball, dice.direction() * 300.0, frequency_hz, {},
        sphere_echo_share(radius * 2 * kPi<double> * frequency_hz / kSpeedOfLight) * kPi<double> * square(radius), 0.1);
  }
}

// Far from it, and with many wavelengths round it, the cross-section is pi times its two radii of curvature.
TEST_P(Bodies, AnEllipsoidEchoesByItsCurvatureWhateverItsFaces) {
  Dice dice(14);
  for (int i = 0; i < 6; ++i) {
    const Vec3d radii{dice.between(0.3, 0.4), dice.between(0.45, 0.6), dice.between(0.4, 0.7)},
        to_radar = dice.direction();
    const auto shape = [&](Mesh& mesh, uint32_t metal) { add_ellipsoid(mesh, {}, radii, 16 + 6 * i, metal); };
    const Vec3d scaled{radii.x * to_radar.x, radii.y * to_radar.y, radii.z * to_radar.z};
    SCOPED_TRACE(i);
    expect_cross_section(shape, to_radar * 200.0, dice.between(3e9, 10e9), any_turn(dice),
                         kPi<double> * square(radii.x * radii.y * radii.z / dot(scaled, scaled)), 2);
  }
}

TEST_P(Bodies, APlatePassesFromItsCrossSectionIntoAMirror) {
  Dice dice(15);
  for (int i = 0; i < 20; ++i) {
    const double frequency_hz = 6e9 * std::pow(10, dice.between(0, 1)), distance = dice.between(10, 40);
    const double unit_m = std::sqrt(distance * kSpeedOfLight / (4 * kPi<double> * frequency_hz));
    const double half_width = 0.3 * std::pow(40, i / 19.0), half_height = half_width * dice.between(0.7, 1);
    const Vec3d corner = Vec3d{0, half_width, half_height} * unit_m;
    const auto across = [](double half) { return std::abs(open_beyond(-half) - open_beyond(half)); };
    SCOPED_TRACE(half_width);
    expect_cross_section(
        [&](Mesh& mesh, uint32_t metal) {
          mesh.add_box(-corner - Vec3d{i % 2 * 0.1, 0, 0}, corner, metal);
        },
        {distance, 0, 0}, frequency_hz, any_turn(dice),
        kPi<double> * square(distance * across(half_width) * across(half_height)), half_width < 3 ? 0.1 : 1,
        half_width < 3 ? 0 : 1);
  }
}

TEST_P(Bodies, ATrihedralReturnsWhatItsApertureTakes) {
  Dice dice(16);
  for (int i = 0; i < 8; ++i) {
    const double frequency_hz = dice.between(10e9, 80e9), side = dice.between(0.1, 0.3);
    const Vec3d to_radar = normalized(Vec3d{dice.between(0.7, 1), dice.between(0.7, 1), dice.between(0.7, 1)});
    const double sum = to_radar.x + to_radar.y + to_radar.z, aperture_m2 = square(side) * (sum - 2 / sum);
    SCOPED_TRACE(i);
    expect_cross_section([&](Mesh& mesh, uint32_t metal) { add_trihedral(mesh, side, metal); }, to_radar * 300.0,
                         frequency_hz, any_turn(dice),
                         4 * kPi<double> * square(aperture_m2 * frequency_hz / kSpeedOfLight), 1);
  }
}

/// One of each kind of body, over the ground.
Scene yard(const std::string& material) {
  Scene scene = ground_scene();
  scene.solver = default_scene({}, kFrequencyHz).solver;
  scene.solver.max_depth = 3;
  scene.solver.pruning_db = 90;
  scene.transmitters[0].position = {20, 14, 6};
  const uint32_t index = add_material(scene, material);
  edit_mesh(scene, [&](Mesh& mesh) {
    Mesh corner;
    add_trihedral(corner, 0.5, index);
    for (Vec3d& vertex : corner.vertices) vertex.z += 2;
    mesh.append(corner);
    mesh.add_box({-3, 4, 0.3}, {-2, 5, 1}, index);
    add_post(mesh, {18, 2, 4}, 0.2, 8, 12, index);
    add_ellipsoid(mesh, {3, -4, 2}, {0.4, 0.4, 0.4}, 8, index);
    add_ellipsoid(mesh, {-5, -4, 2}, {0.3, 0.4, 0.5}, 16, index);
  });
  scene.receivers = {receiver_at({25, 9, 3}), receiver_at({17, -4, 2})};
  return scene;
}

TEST_P(Bodies, EchoesAndShadowsAreReciprocal) {
  Scene scene = yard("brick");
  scene.solver.direct = false;
  for (int i = 0; i < 2; ++i) {
    std::swap(scene.receivers[0], scene.receivers[1]);
    const Link there = links(scene).front(), back = links(swapped(scene)).front();
    EXPECT_THAT(letters_of(there), testing::IsSupersetOf({"R", "RR", "RRR"}));
    EXPECT_NEAR(gain_db(there), gain_db(back), 0.001);
    EXPECT_NEAR(coherent_db(there), coherent_db(back), 0.01);
  }
}

TEST_P(Bodies, HaveTheGradientsOfFiniteDifferences) {
  Scene scene = yard("brick");
  scene.materials[0] = {.name = "air", .itu_name = "", .permittivity = 1, .conductivity = 0};
  scene.materials[1] = {.name = "stone", .itu_name = "", .permittivity = 4, .conductivity = 0.05};
  scene.solver.direct = false;
  Simulator simulator(scene, backend);
  const FoundPaths found = simulator.find_paths();
  const Gradients gradients =
      simulator.differentiate(found, {{Parameter::Owner::material, 1, Parameter::Kind::permittivity}});
  const auto gain_at = [&](double permittivity, size_t link) {
    scene.materials[1].permittivity = permittivity;
    simulator.set_scene(scene);
    return gain_db(simulator.evaluate(found).paths->links[link]);
  };
  for (size_t link = 0; link < 2; ++link) {
    const double slope = (gain_at(4.01, link) - gain_at(3.99, link)) / 0.02;
    EXPECT_GT(std::abs(slope), 0.01);
    EXPECT_NEAR(gradients.links[link].gain.at(0).db.real(), slope, 0.01 * std::abs(slope));
  }
}

TEST_P(Bodies, ASmallRoomATankAndABuildingKeepTheirMirrors) {
  const Shape room = [](Mesh& mesh, uint32_t metal) { mesh.add_box({-1, -1, -1}, {1, 1, 1}, metal); };
  const Shape tank = [](Mesh& mesh, uint32_t metal) { add_post(mesh, {}, 0.9, 3, 8, metal); };
  for (int i = 0; i < 3; ++i) {
    Scene scene = scene_with(i == 1 ? tank : room, {i == 2 ? 90 : 0.3, 0.2, 0.1}, 0.4e9);
    if (i == 2) scene.materials[0].role = MaterialRole::building;
    scene.buildings.model = BuildingModel::shell;
    scene.solver.max_depth = 3;
    const Vec3d to{i == 2 ? 80 : -0.4, 0.1, -0.3};
    const double with_diffraction = gain_with(link_to(scene, to), 'R');
    scene.solver.diffraction = false;
    EXPECT_NEAR(to_db(with_diffraction), to_db(gain_with(link_to(scene, to), 'R')), 0.01) << i;
  }
}

TEST_P(Bodies, AMovedBallKeepsItsEchoWithItsDelayAndItsDopplerShift) {
  Scene scene = scene_with(
      [](Mesh& mesh, uint32_t metal) {
        add_ellipsoid(mesh, {0, 0, 0.5}, {0.5, 0.5, 0.5}, 8, metal);
        mesh.name_object(0, "ball");
      },
      {0, 0, 10.5}, kFrequencyHz);
  scene.object("ball").position = {40, 0, 10};
  scene.object("ball").velocity = {-15, 7, 0};
  const Link link = link_to(scene, {0, 0, 10.5});
  ASSERT_THAT(letters_of(link), testing::ElementsAre("R"));
  EXPECT_NEAR(link.paths[0].delay_s * kSpeedOfLight, 79, 1e-3);
  EXPECT_NEAR(link.paths[0].doppler_hz, 2 * 15 / kWavelengthM, 0.01);
  scene.object("ball").removed = true;
  EXPECT_THAT(link_to(scene, {0, 0, 10.5}).paths, testing::IsEmpty());
}

}  // namespace
}  // namespace rfsim::test
