// What a C++ caller meets who builds a scene in code.

#include <gmock/gmock.h>

#include "rfsim/rfsim.hpp"
#include "tests/support/scenes.hpp"

namespace rfsim::test {
namespace {

using testing::ElementsAre;
using testing::Field;

TEST(SceneInCode, IsCheckedAsAFileIs) {
  const std::vector<std::pair<std::string, std::function<void(Scene&)>>> slips = {
      {"frequency: 3.5 is out of range", [](Scene& scene) { scene.transmitters[0].frequency_hz = 3.5; }},
      {"position: nan", [](Scene& scene) { scene.transmitters[0].position.y = NAN; }},
      {"array.rows: 0", [](Scene& scene) { scene.transmitters[0].antenna.array.rows = 0; }},
      {"weights",
       [](Scene& scene) {
         scene.transmitters[0].antenna.weights = {1, 1};
       }},
      {"no transmitters", [](Scene& scene) { scene.transmitters.clear(); }},
      {"'concrete': thickness: -1", [](Scene& scene) { scene.materials[0].thickness_m = -1; }},
      {"scattering: 1.5", [](Scene& scene) { scene.materials[0].scattering = 1.5; }},
      {"material", [](Scene& scene) { scene.materials.pop_back(); }},
      {"rays: 0", [](Scene& scene) { scene.solver.rays = 0; }},
      {"max_depth: 33", [](Scene& scene) { scene.solver.max_depth = 33; }},
      {"cell: 0", [](Scene& scene) { scene.map->cell_m = 0; }},
      {"more than the limit", [](Scene& scene) { scene.map->rows = scene.map->columns = 1'000'000; }},
      {"rain: -3", [](Scene& scene) { scene.atmosphere.rain_mm_h = -3; }},
      {"mesh", [](Scene& scene) { scene.mesh = nullptr; }},
  };
  Scene good = block_scene();
  good.map = centered_map(20, 20, 5);
  Simulator simulator(good, open_backend({BackendChoice::cpu}));
  for (const auto& slip : slips) {
    Scene scene = good;
    slip.second(scene);
    EXPECT_THAT([&] { simulator.set_scene(scene); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr(slip.first)));
    EXPECT_EQ(scene_to_json(simulator.scene()), scene_to_json(good));
  }
}

TEST(SceneInCode, AFaceKnowsItsObjectAndItsOutside) {
  Scene scene = ground_scene();
  edit_mesh(scene, [](Mesh& mesh) {
    mesh.add_box({-10, -10, 0}, {10, 10, 15}, 0);
    for (size_t i = 2; i < mesh.triangles.size(); i += 3) std::swap(mesh.triangles[i][0], mesh.triangles[i][1]);
    mesh.name_object(2, "house");
    mesh.add_quad({30, -5, 0}, {30, 5, 0}, {30, 5, 3}, {30, -5, 3}, 0);
    mesh.name_object(14, "fence");
  });
  const Simulator simulator(scene, open_backend({BackendChoice::cpu}));
  const Mesh& mesh = *scene.mesh;
  EXPECT_EQ(simulator.face(0).object, kNone);
  for (uint32_t triangle = 2; triangle < 14; ++triangle) {
    const FaceFacts face = simulator.face(triangle);
    EXPECT_EQ(mesh.object_names.at(face.object), "house");
    const Vec3d from_middle = mesh.vertices[mesh.triangles[triangle][0]] - Vec3d{0, 0, 7.5};
    EXPECT_GT(dot(face.outward.value(), from_middle), 7) << triangle;
  }
  EXPECT_EQ(mesh.object_names.at(simulator.face(15).object), "fence");
  EXPECT_FALSE(simulator.face(15).outward);
}

TEST(WarningList, KeepsKindsAndPlacesBesideTheText) {
  Warnings warnings;
  warnings.add("heights_guessed", {"town.yaml", 4}, "3 buildings have no height");
  warnings.emplace_back("my own");
  EXPECT_THAT(warnings, ElementsAre("town.yaml:4: 3 buildings have no height", "my own"));
  EXPECT_THAT(warnings.details(),
              ElementsAre(Field(&Warning::kind, "heights_guessed"), Field(&Warning::kind, "other")));
  EXPECT_EQ(warnings.details()[0].where.line, 4);
}

TEST(WarningList, MergesWithoutReadingTheWords) {
  const auto part = [](uint64_t count, double worst) {
    Warnings warnings;
    warnings.add("no_ground", {}, "1 thing");
    warnings.add(Warning::counting("paths_over_limit", {"{0} links lost up to {1} dB", count, worst}));
    return warnings;
  };
  Warnings all = part(2, 3.5);
  all.merge(part(5, 1));
  EXPECT_THAT(all, ElementsAre("1 thing", "7 links lost up to 3.5 dB"));
}

}  // namespace
}  // namespace rfsim::test
