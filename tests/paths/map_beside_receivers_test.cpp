// Maps against the receivers in their cells, where power comes only by two edges, over wedges, through layers or by
// many reflections.

#include "tests/support/links.hpp"

namespace rfsim::test {
namespace {

class MapBesideReceivers : public PathTest {
 protected:
  /// With every mechanism. The map is one column of cells.
  void expect_agreement(Scene scene, MapGrid grid, double tolerance_db, uint64_t rays = 400'000) const {
    constexpr int kAcross = 3;
    const bool direct = scene.solver.direct;
    scene.solver = {};
    scene.solver.direct = direct;
    scene.solver.rays = rays;
    scene.solver.receiver_rays = 1024;
    scene.map = grid;
    const MapResults map = solve(scene).map.value();
    scene.map.reset();
    scene.solver.rays = 100'000;
    for (uint32_t i = 0; i < grid.rows * kAcross; ++i) {
      const Vec3d place{grid.center_x(0), grid.corner_y + (i + 0.5) * grid.cell_m / kAcross, grid.height_m};
      scene.receivers.push_back(receiver_at(place, Polarization::dual));
    }
    const std::vector<Link> all = links(scene);
    for (uint32_t row = 0; row < grid.rows; ++row) {
      double mean = 0;
      for (int i = 0; i < kAcross; ++i) mean += std::pow(10, gain_db(all[row * kAcross + i]) / 10) / kAcross;
      EXPECT_NEAR(to_db(map.path_gain[row]), to_db(mean), tolerance_db) << row;
    }
  }
};
RUN_ON_EVERY_BACKEND(MapBesideReceivers);

Scene with_boxes(Vec3d transmitter, const std::string& material, const std::vector<std::pair<Vec3d, Vec3d>>& boxes) {
  Scene scene = empty_scene(transmitter);
  const uint32_t index = add_material(scene, material, INFINITY);
  edit_mesh(scene, [&](Mesh& mesh) {
    for (const auto& [low, high] : boxes) mesh.add_box(low, high, index);
  });
  return scene;
}

TEST_P(MapBesideReceivers, RoundATowerAndOverAFlatRoof) {
  for (const Polarization polarization : {Polarization::vertical, Polarization::horizontal}) {
    Scene tower = with_boxes({-60, 0, 12}, "metal", {{{-6, -6, -100}, {6, 6, 100}}});
    Scene block = with_boxes({-60, 0, 12}, "concrete", {{{-6, -400, -400}, {6, 400, 14}}});
    tower.transmitters[0].antenna.polarization = block.transmitters[0].antenna.polarization = polarization;
    expect_agreement(tower, {58, -4, 4, 1, 2, 1.5}, 0.7);
    expect_agreement(block, {58, -4, 4, 1, 2, 1.5}, 0.3);
  }
}

TEST_P(MapBesideReceivers, RoundTwoCornersWithTheGroundBetween) {
  Scene scene = with_boxes({0, 0, 25}, "concrete", {{{50, -300, 0}, {50, 2, 90}}, {{100, -2, 0}, {100, 300, 90}}});
  edit_mesh(scene, [](Mesh& mesh) { mesh.add_quad({-50, -50, 0}, {200, -50, 0}, {200, 50, 0}, {-50, 50, 0}, 0); });
  expect_agreement(scene, {144, -4, 12, 1, 1, 1.5}, 1, 1'000'000);
}

TEST_P(MapBesideReceivers, InTheShadowOfAPostAndOfAPillar) {
  for (const double radius_m : {0.1, 0.8}) {
    Scene scene = empty_scene({-20, 0, 3});
    const uint32_t metal = add_material(scene, "metal");
    edit_mesh(scene, [&](Mesh& mesh) { add_post(mesh, {}, radius_m, 40, 16, metal); });
    expect_agreement(scene, {5, 0, 0.05, 1, 2, 1.5}, 0.3, 20'000);
  }
}

TEST_P(MapBesideReceivers, InTheEchoesOfAPlateAPostABallAndATarget) {
  for (int shape = 0; shape < 4; ++shape) {
    Scene scene = empty_scene({-8, 0, 4.5});
    const uint32_t metal = add_material(scene, "metal");
    const Vec3d middle{0, 0, 3.5};
    edit_mesh(scene, [&](Mesh& mesh) {
      if (shape == 1) return add_post(mesh, middle, 0.15, 0.32, 12, metal);
      if (shape == 2) return add_ellipsoid(mesh, middle, {0.5, 0.5, 0.5}, 8, metal);
      mesh.add_box(middle - Vec3d{shape == 0 ? 0 : 0.2, 0.2, 0.2}, middle + Vec3d{0, 0.2, 0.2}, metal);
      mesh.name_object(0, "thing");
    });
    if (shape == 3) scene.object("thing").rcs = CrossSection{.dbsm = 10};
    scene.solver.direct = false;
    SCOPED_TRACE(shape);
    // Rays that leave a target go anywhere, and need wide cells.
    expect_agreement(scene, shape == 3 ? MapGrid{-18, -4, 4, 1, 2, 1.5} : MapGrid{-16.5, -1, 1, 1, 2, 1.5}, 1,
                     2'000'000);
  }
}

TEST_P(MapBesideReceivers, FarDownATunnel) {
  expect_agreement(with_boxes({0, 2, 2.9}, "concrete", {{{-50, 0, 0}, {900, 5, 4}}}), {400, 0.5, 4, 1, 1, 1.5}, 0.7);
}

TEST_P(MapBesideReceivers, BeforeAndBehindLayers) {
  Scene scene = with_boxes({-10, 0, 8}, "glass", {{{0, -90, -90}, {0, 90, 90}}});
  scene.materials[0].layers = {*itu_material("glass"), *itu_material("vacuum"), *itu_material("brick")};
  scene.materials[0].layers[0].thickness_m = 0.006;
  for (const double x : {-9.0, 5.0}) expect_agreement(scene, {x, -4, 4, 1, 2, 1.5}, 0.3);
}

}  // namespace
}  // namespace rfsim::test
