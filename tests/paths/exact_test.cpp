// Edges, layers and tunnels against exact fields.

#include <gmock/gmock.h>

#include <algorithm>

#include "tests/paths/field_test.hpp"

namespace rfsim::test {
namespace {

class Exact : public FieldTest {};
RUN_ON_EVERY_BACKEND(Exact);

Vec3d across_x(double angle) {
  return {0, std::cos(angle), std::sin(angle)};
}

TEST_P(Exact, TwoScreensAtAnyAngleToEachOtherInAndOutOfEachOthersTransition) {
  Dice dice(1);
  for (int i = 0; i < 16; ++i) {
    Scene scene = default_scene({0, 0, 0}, any_frequency(dice));
    const double first = dice.between(60, 200), second = first + dice.between(20, 200),
                 end = second + dice.between(60, 200);
    // Black, so that no wave goes to and fro between them.
    scene.materials = {
        {.name = "black", .itu_name = "", .permittivity = 1, .conductivity = 1e-4, .thickness_m = INFINITY}};
    const double places[2] = {first, second}, angles[2] = {i % 4 == 0 ? kPi<double> / 2 : dice.between(0, 7),
                                                           i % 4 == 0 ? kPi<double> / 2 : dice.between(0, 7)};
    double heights[2];
    for (int screen = 0; screen < 2; ++screen) {
      heights[screen] = dice.between(-1.2, 2.5);
      const Vec3d up = across_x(angles[screen]), aside = cross(up, Vec3d{1, 0, 0}) * 3000.0;
      const double unit_m = std::sqrt(places[screen] * (end - places[screen]) / (end * wavenumber_of(scene)));
      const Vec3d top = Vec3d{places[screen], 0, 0} + up * (heights[screen] * unit_m), foot = top - up * 3000.0;
      edit_mesh(scene, [&](Mesh& mesh) { mesh.add_quad(top - aside, top + aside, foot + aside, foot - aside, 0); });
    }
    const double correlation =
        std::sqrt(first * (end - second) / (second * (end - first))) * std::cos(angles[0] - angles[1]);
    const Phasor exact = open_beyond_both(heights[0], heights[1], correlation);
    const Phasor found = field(scene, {end, 0, 0}, any_turn(dice), across_x(dice.between(0, 7)));
    EXPECT_LT(std::abs(found / exact - 1.0), 0.12) << i << ": " << found << " for " << exact;
  }
}

TEST_P(Exact, ARectangleShadowsAndReflectsByItsFresnelIntegrals) {
  Dice dice(2);
  for (int i = 0; i < 16; ++i) {
    const double before = dice.between(50, 300), after = dice.between(50, 300);
    Scene scene = default_scene({-before, 0, 0}, any_frequency(dice));
    const double unit_m = std::sqrt(before * after / ((before + after) * wavenumber_of(scene)));
    const auto side = [&] {
      const double begin = dice.between(-2.5, 1);
      return std::pair(begin, dice.between(begin + 0.5, 2.8));
    };
    const auto [left, right] = side();
    const auto [bottom, top] = side();
    const uint32_t metal = add_material(scene, "metal");
    const Vec3d low = Vec3d{0, left, bottom} * unit_m, high = Vec3d{0, right, top} * unit_m;
    edit_mesh(scene, [&](Mesh& mesh) { mesh.add_box(low, high, metal); });
    const Phasor through_hole = (open_beyond(left) - open_beyond(right)) * (open_beyond(bottom) - open_beyond(top));
    const Transform turn = any_turn(dice);
    const Vec3d polarisation = across_x(dice.between(0, 7));
    EXPECT_LT(std::abs(field(scene, {after, 0, 0}, turn, polarisation) - (1.0 - through_hole)), 0.03) << i;
    scene.solver.direct = false;
    const double echo =
        std::abs(field(scene, {-after, 0, 0}, turn, polarisation)) * (before + after) / std::abs(before - after);
    EXPECT_NEAR(echo, std::abs(through_hole), 0.03) << i;
  }
}

TEST_P(Exact, AMetalWedgeKnowsPolarisationOverARoofAsRoundACorner) {
  Dice dice(3);
  for (int i = 0; i < 12; ++i) {
    const double frequency_hz = any_frequency(dice), wavenumber = 2 * kPi<double> * frequency_hz / kSpeedOfLight;
    const double source_rad = dice.between(60, 100), radius_rad = dice.between(250, 400);
    const double source_angle = dice.between(0.2, 1), angle = dice.between(source_angle + kPi<double> + 0.05, 4.6);
    const auto place = [&](double rad, double from_roof) {
      return Vec3d{std::cos(from_roof), 0, std::sin(from_roof)} * (rad / wavenumber);
    };
    Scene scene = default_scene(place(source_rad, source_angle), frequency_hz);
    const uint32_t metal = add_material(scene, "metal");
    edit_mesh(scene, [&](Mesh& mesh) { mesh.add_box({0, -900, -900}, {900, 900, 0}, metal); });
    const bool soft = i % 2 == 0;
    const auto polarisation = [&](double from_roof) {
      return soft ? Vec3d{0, 1, 0} : Vec3d{-std::sin(from_roof), 0, std::cos(from_roof)};
    };
    const Phasor found =
        field(scene, place(radius_rad, angle), any_turn(dice), polarisation(source_angle), polarisation(angle));
    EXPECT_NEAR(db_of(found), db_of(wedge_field(1.5, source_rad, source_angle, radius_rad, angle, soft)), 0.2) << i;
  }
}

// At small angles a metal face mirrors the first edge's wave, so the field is that of two pairs of knife edges.
TEST_P(Exact, AThickMetalScreenIsTwoKnifeEdgesAndTheirImage) {
  Dice dice(4);
  for (int i = 0; i < 12; ++i) {
    const double before = dice.between(80, 300), thickness = dice.between(0.3, 30), after = dice.between(80, 300);
    const double frequency_hz = any_frequency(dice), end = before + thickness + after;
    const double unit_m = std::sqrt(before * after / end * kSpeedOfLight / (2 * kPi<double> * frequency_hz));
    const double from_z = -dice.between(0.2, 3) * unit_m, to_z = -dice.between(0.2, 3) * unit_m;
    Scene scene = default_scene({0, 0, from_z}, frequency_hz);
    const uint32_t metal = add_material(scene, "metal");
    edit_mesh(scene, [&](Mesh& mesh) { mesh.add_box({before, -900, -900}, {before + thickness, 900, 0}, metal); });
    const double wavenumber = wavenumber_of(scene);
    const double correlation = std::sqrt(before * after / ((before + thickness) * (thickness + after)));
    // The image's way passes over the first edge, and under the second to the receiver's image.
    const auto past_edges = [&](double z, double sense) {
      const auto height = [&](double x) {
        return -(from_z + (z - from_z) * x / end) * std::sqrt(wavenumber * end / (x * (end - x)));
      };
      return open_beyond_both(height(before), sense * height(before + thickness), sense * correlation) *
             std::polar(1.0, -wavenumber * (square(z - from_z) - square(to_z - from_z)) / (2 * end));
    };
    const bool soft = i % 2 == 0;
    const Phasor exact = past_edges(to_z, 1) + (soft ? -1.0 : 1.0) * past_edges(-to_z, -1);
    const Phasor found = field(scene, {end, 0, to_z}, any_turn(dice), soft ? Vec3d{0, 1, 0} : Vec3d{0, 0, 1});
    EXPECT_NEAR(db_of(found), db_of(exact), 0.7) << i;
  }
}

TEST_P(Exact, LayersReflectAndTransmitAsTransmissionLinesFromEitherSide) {
  Dice dice(5);
  for (int i = 0; i < 12; ++i) {
    const double angle = dice.between(0, 1.3), side = i % 4 < 2 ? 1 : -1;
    const Vec3d from = Vec3d{side * std::cos(angle), -std::sin(angle), 0} * 10.0;
    Scene scene = default_scene(from, any_frequency(dice));
    scene.solver.diffraction = scene.solver.over_roof = scene.solver.direct = false;
    Material& wall = scene.materials.emplace_back();
    std::vector<Layer> layers;
    double thickness_rad = 0;
    for (int layer = 0; layer < 2 + i % 3; ++layer) {
      const Material& made = wall.layers.emplace_back(
          Material{"", "", dice.between(1, 7), dice.between(0, 0.1), dice.between(0.002, 0.05)});
      layers.push_back(
          {relative_permittivity(made, scene.transmitters[0].frequency_hz), made.thickness_m * wavenumber_of(scene)});
      thickness_rad += layers.back().thickness_rad;
    }
    if (side < 0) std::ranges::reverse(layers);
    // Its front faces +x.
    edit_mesh(scene, [](Mesh& mesh) { mesh.add_quad({0, -50, -50}, {0, 50, -50}, {0, 50, 50}, {0, -50, 50}, 0); });
    const bool te = i % 2 == 0;
    const LayerFields exact = layer_fields(layers, std::cos(angle), te);
    const auto polarisation = [&](Vec3d ray) { return te ? Vec3d{0, 0, 1} : cross(ray, Vec3d{0, 0, 1}); };
    const Transform turn = any_turn(dice);
    const Phasor beyond = exact.transmitted * std::polar(1.0, thickness_rad * std::cos(angle));
    EXPECT_LT(std::abs(field(scene, -from, turn, polarisation(from)) / beyond - 1.0), 0.01) << i;
    const Vec3d to = Vec3d{from.x, -from.y, 0} * 2.0;
    EXPECT_NEAR(db_of(field(scene, to, turn, polarisation(from), polarisation(to)) * (30 / length(to - from))),
                db_of(exact.reflected), 0.01)
        << i;
  }
}

TEST_P(Exact, ReflectionsGoOnAsFarAsATunnelNeedsThem) {
  Dice dice(6);
  for (int i = 0; i < 3; ++i) {
    const double width = dice.between(4, 9), height = dice.between(3.5, 6), end = dice.between(600, 2500);
    const auto inside = [&](double x) {
      return Vec3d{x, width * dice.between(0.3, 0.7), height * dice.between(0.3, 0.7)};
    };
    const Vec3d from = inside(0), to = inside(end);
    Scene scene = default_scene(from, dice.between(1.8e9, 6e9));
    scene.solver.rays = 150'000;
    scene.solver.diffraction = false;
    const uint32_t concrete = add_material(scene, "concrete", INFINITY);
    const Vec3d corners[4] = {{0, 0, 0}, {0, width, 0}, {0, width, height}, {0, 0, height}}, back{-50, 0, 0},
                ahead{end + 50, 0, 0};
    edit_mesh(scene, [&](Mesh& mesh) {
      for (int side = 0; side < 4; ++side) {
        const Vec3d a = corners[side], b = corners[(side + 1) % 4];
        mesh.add_quad(a + back, b + back, b + ahead, a + ahead, concrete);
      }
    });
    const Phasor permittivity = relative_permittivity(scene.materials[0], scene.transmitters[0].frequency_hz);
    // The field there is some ten times that of free space, but for its fades.
    const double exact = tunnel_field(wavenumber_of(scene), permittivity, width, height, from, to);
    EXPECT_NEAR(std::abs(field(scene, to, {}, {0, 0, 1})), exact, 0.2 + 0.1 * exact) << i;
    scene.solver.max_depth = kUsualDepth;
    for (const std::string& letters : letters_of(link_to(scene, to))) EXPECT_LE(letters.size(), kUsualDepth);
  }
}

// Glass lets much through, and each of these ways meets a shadow's boundary at a slant to its edge.
TEST_P(Exact, NoStepAtTheShadowOfAWallThatLetsPowerThrough) {
  Dice dice(7);
  for (int i = 0; i < 8; ++i) {
    const Vec3d from{-dice.between(5, 30), dice.between(-20, 20), -dice.between(3, 20)};
    Scene scene = default_scene(from, dice.between(1e9, 6e9));
    const uint32_t glass = add_material(scene, "glass", dice.between(0.003, 0.02));
    const bool is_sheet = i % 2 == 0;
    edit_mesh(scene, [&](Mesh& mesh) {
      mesh.add_quad({0, -900, -900}, {0, 900, -900}, {0, 900, 0}, {0, -900, 0}, glass);
      if (!is_sheet) mesh.add_quad({0, -900, 0}, {0, 900, 0}, {900, 900, 0}, {900, -900, 0}, glass);
    });
    scene.solver.reflection = false;  // Inside a corner, its boundaries lie elsewhere.
    const Transform turn = any_turn(dice);
    const Vec3d polarisation = cross(from, dice.direction()), aside{0, 0, 2e-5};
    const Phasor lit = field(scene, aside - from, turn, polarisation),
                 dark = field(scene, -aside - from, turn, polarisation);
    EXPECT_LT(std::abs(lit - dark), 0.01) << i << ": " << lit << " and " << dark;
  }
}

TEST_P(Exact, TwoCornersWithMirrorsBeforeBetweenAndAfterAreReciprocal) {
  Scene scene = default_scene({0, 0, 6}, 2e9);
  scene.solver.rays = 600'000;
  scene.solver.max_depth = 3;
  scene.solver.pruning_db = 80;
  scene.solver.transmission = false;
  const uint32_t metal = add_material(scene, "metal"), concrete = add_material(scene, "concrete", INFINITY);
  edit_mesh(scene, [&](Mesh& mesh) {
    mesh.add_quad({-50, -50, 0}, {200, -50, 0}, {200, 50, 0}, {-50, 50, 0}, concrete);
    mesh.add_box({50, -300, 0}, {50, 2, 300}, metal);
    mesh.add_box({100, -2, 0}, {100, 300, 300}, metal);
  });
  std::vector<std::string> all;
  for (const double height : {1.5, 6.5}) {
    scene.receivers = {receiver_at({150, 1, height})};
    const Link there = links(scene).front(), back = links(swapped(scene)).front();
    EXPECT_NEAR(gain_db(there), gain_db(back), 0.02);
    EXPECT_NEAR(coherent_db(there), coherent_db(back), 0.3);
    std::ranges::copy(letters_of(there), std::back_inserter(all));
  }
  EXPECT_THAT(all, testing::IsSupersetOf({"DD", "RDD", "DRD", "DDR"}));
}

}  // namespace
}  // namespace rfsim::test
