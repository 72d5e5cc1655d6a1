// Scenes that are the same, or have a known answer, however their files say it.

#include <fmt/core.h>

#include "base/text.hpp"
#include "geometry/import/mesh_tools.hpp"
#include "io/geo/gdal.hpp"
#include "io/geo/gltf.hpp"
#include "rfsim/paths.hpp"
#include "rfsim/scene_file.hpp"
#include "tests/input/loading.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/scenes.hpp"

namespace rfsim::test {
namespace {

constexpr char kReflectionOnly[] =
    "solver: {rays: 1e5, max_depth: 2, reflection: true, transmission: false, scattering: false, diffraction: false, "
    "over_roof: false}\n";

class Loaded : public OnEveryBackend {
 protected:
  [[nodiscard]] Scene load(const std::string& text, const std::vector<std::string>& overrides = {}) const {
    return parse_scene(text + kReflectionOnly, "scene", folder.path(), overrides);
  }

  /// The block with its devices and map, all moved by `shift`.
  [[nodiscard]] Scene block_from(const std::string& item, Vec3d shift = {}) const {
    return load(fmt::format(R"(frequency: 3.5 GHz
geometry: [{{material: concrete, {}}}]
transmitters: [{{position: [{}, {}, 25]}}]
receivers: [{{position: [{}, {}, 1.5]}}]
map: {{center: [{}, {}], size: 120, cell: 8}}
)",
                            item, shift.x - 40, shift.y + 3, shift.x - 30, shift.y - 7, shift.x, shift.y));
  }

  TemporaryFolder folder;
};

Mesh moved_block(const Transform& transform) {
  Mesh mesh = *block_scene().mesh;
  transform_mesh(mesh, transform, {});
  return mesh;
}

void expect_same_results(const Results& found, const Results& expected) {
  const auto &paths = found.paths->link(0, 0).paths, &expected_paths = expected.paths->link(0, 0).paths;
  ASSERT_EQ(paths.size(), 4U);  // Direct, ground, wall, and both.
  ASSERT_EQ(expected_paths.size(), 4U);
  for (size_t i = 0; i < paths.size(); ++i) {
    EXPECT_NEAR(to_db(paths[i].gain), to_db(expected_paths[i].gain), 0.01);
    EXPECT_NEAR(paths[i].delay_s, expected_paths[i].delay_s, 0.01e-9);
  }
  const MapResults &map = found.map.value(), &expected_map = expected.map.value();
  for (size_t cell = 0; cell < map.path_gain.size(); ++cell) {
    if (map.path_gain[cell] == expected_map.path_gain[cell]) continue;
    EXPECT_NEAR(to_db(map.path_gain[cell]), to_db(expected_map.path_gain[cell]), 0.01 + 4 * map.error_db[cell]) << cell;
  }
}

TEST_P(Loaded, AnObjFarFromTheOriginGivesWhatItGivesNearIt) {
  const Vec3d shift{690000.37, 5334000.81, 0};
  const Transform turn = Transform::rotation({0, 0, 1}, 17);
  folder.write("near.obj", obj_text(moved_block(turn)));
  folder.write("far.obj", obj_text(moved_block(turn.then(Transform::translation(shift)))));
  const Results near = solve(block_from("file: near.obj")), far = solve(block_from("file: far.obj", shift));
  expect_same_results(far, near);
  EXPECT_DOUBLE_EQ(far.map.value().grid.corner_y, shift.y - 60);
  const Link &near_link = near.paths->link(0, 0), &far_link = far.paths->link(0, 0);
  expect_near(far_link.points(far_link.paths.at(1)).at(0), near_link.points(near_link.paths.at(1)).at(0) + shift, 1e-3);
}

TEST_P(Loaded, PlyObjWithYUpAndGltfGiveTheSame) {
  folder.write("block.ply", ply_bytes(moved_block({}), "binary_little_endian"));
  folder.write("block.obj", obj_text(moved_block({{1, 0, 0}, {0, 0, -1}, {0, 1, 0}})));
  const Scene ply = block_from("file: block.ply");
  write_gltf(folder.path() / "block.glb", ply);
  const Results expected = solve(ply);
  EXPECT_THAT(expected.warnings, testing::IsEmpty());
  for (const char* item : {"file: block.obj, up: y", "file: block.glb"}) {
    const Results found = solve(block_from(item));
    expect_same_results(found, expected);
    EXPECT_THAT(found.warnings, testing::IsEmpty());
  }
  EXPECT_THAT(warnings_of(block_from("file: block.obj")), HasSubstr("the ground of 'block.obj' looks vertical"));
}

TEST_P(Loaded, AMaterialOutsideItsRangeIsWarnedOfOnlyWhereItIsUsed) {
  const std::string text = R"(frequency: 923 MHz
geometry: [{ground: {size: 400}, material: concrete}, {box: {min: [-10, -10, 0], max: [10, 10, 15]}, material: concrete}]
materials: {wet_ground: {thickness: 1}}
transmitters: [{position: [-40, 3, 25]}]
map: {size: 120, cell: 20}
)";
  const Results low = solve(load(text));
  EXPECT_GT(low.map.value().path_gain[0], 0);
  EXPECT_THAT(low.warnings, testing::ElementsAre(testing::AllOf(HasSubstr("concrete"), HasSubstr("1 to 100 GHz"))));
  EXPECT_THAT(solve(load(text, {"frequency=28 GHz"})).warnings, testing::IsEmpty());
  EXPECT_THAT(solve(load(text, {"frequency=28 GHz", "geometry.0.material=wet_ground"})).warnings,
              testing::ElementsAre(testing::AllOf(HasSubstr("wet_ground"), HasSubstr("1 to 10 GHz"))));
}

TEST_P(Loaded, AMapFollowsASlope) {
  if (!gdal_is_available()) GTEST_SKIP() << "this build has no GDAL";
  folder.write("slope.asc", "ncols 3\nnrows 2\nxllcorner -450\nyllcorner -300\ncellsize 300\n-30 0 30\n-30 0 30\n");
  const Scene scene = load(R"(frequency: 3.5 GHz
geometry: [{terrain: slope.asc, crs: local}]
transmitters: [{position: [0, 0, 30]}]
map: {corner: [-201, -1], size: [402, 2], cell: 2, height: 1.5}
)",
                           {"solver.reflection=false"});
  const MapResults map = solve(scene).map.value();
  EXPECT_NEAR(to_db(map.path_gain.back()), -89.36, 0.01);
  for (uint32_t column = 0; column < map.grid.columns; ++column) {
    const double x = map.grid.center_x(column);
    EXPECT_NEAR(to_db(map.path_gain[column]), to_db(free_space_gain(std::hypot(x, 30 - 0.1 * x - 1.5))),
                0.01 + 4 * map.error_db[column])
        << x;
  }
}

TEST_P(Loaded, NothingPassesThroughAHill) {
  if (!gdal_is_available()) GTEST_SKIP() << "this build has no GDAL";
  folder.write("ridge.asc", "ncols 3\nnrows 2\nxllcorner -150\nyllcorner -100\ncellsize 100\n0 80 0\n0 80 0\n");
  const Scene scene = load(R"(frequency: 1 GHz
geometry: [{terrain: ridge.asc, crs: local}]
transmitters: [{position: {x: -50, y: 0, height: 5}}]
map: {center: [50, 0], size: 10, cell: 5}
)",
                           {"solver.transmission=true"});
  EXPECT_THAT(solve(scene).map.value().path_gain, testing::Each(0));
}

TEST_P(Loaded, ATransmitterInABuildingOrUnderTheGroundIsNamedOnce) {
  folder.write("block.obj", obj_text(moved_block({})));
  Scene scene = block_from("file: block.obj");
  for (const auto& [position, slip] :
       {std::pair("[0, 0, 5]", "inside a building"), std::pair("[30, 0, -5]", "underground")}) {
    const std::string change = std::string("transmitters.0.position=") + position;
    EXPECT_THAT(solve(parse_scene(scene_to_json(scene), "scene", {}, {change})).warnings,
                testing::ElementsAre(HasSubstr(slip)));
  }
}

RUN_ON_EVERY_BACKEND(Loaded);

}  // namespace
}  // namespace rfsim::test
