// The keys that choose how buildings, land and levels are modelled, and their defaults.

#include "io/geo/gdal.hpp"
#include "rfsim/job.hpp"
#include "rfsim/scene_file.hpp"
#include "sim/physics/buildings.hpp"
#include "tests/input/loading.hpp"

namespace rfsim::test {
namespace {

class ModelKeys : public SceneFolder {
 protected:
  [[nodiscard]] Scene with(const std::string& text) const { return load(text + "\n" + kMastAndMap); }
  [[nodiscard]] std::string error_with(const std::string& text) const { return scene_error(text + "\n" + kMastAndMap); }
};

class MapDataKeys : public ModelKeys {
 protected:
  void SetUp() override {
    if (!gdal_is_available()) GTEST_SKIP() << "there is no GDAL module";
    folder.write("house.geojson",
                 R"({"type": "Polygon", "coordinates": [[[20, 0], [40, 0], [40, 20], [20, 20], [20, 0]]]})");
    folder.write("land.asc", "ncols 2\nnrows 2\nxllcorner -200\nyllcorner -200\ncellsize 200\n1 2\n3 4\n");
    folder.write("cover.asc", "ncols 2\nnrows 2\nxllcorner -200\nyllcorner -200\ncellsize 200\n10 30\n50 80\n");
  }

  const std::string town =
      "geometry: [{file: house.geojson, crs: local, default_height: 9}, {terrain: land.asc, crs: local}]\n";
};

TEST_F(ModelKeys, BoxesKeepSmoothHollowWallsUnlessTheyAsk) {
  const std::string box = "geometry: [{box: {min: [5, 5, 0], max: [9, 9, 9]}}, {ground: true}]\n";
  const Scene plain = with(box);
  EXPECT_FALSE(has_facades(plain));
  EXPECT_FALSE(is_rough(plain.materials.front(), plain));
  EXPECT_EQ(prediction_of(plain), Prediction::traced);
  const Scene asked = with(box + "buildings: {model: facade}\nprediction: expected");
  EXPECT_TRUE(is_rough(asked.materials.front(), asked));
  EXPECT_FALSE(is_facade(asked.materials.back(), asked.buildings));
  EXPECT_EQ(asked.prediction, Prediction::expected);
}

TEST_F(ModelKeys, AGivenRoughnessWinsEvenIfItIsZero) {
  const Scene scene =
      with("geometry: [{city: {blocks: [2, 2]}}]\nmaterials: {brick: {scattering: 0}, concrete: {scattering: 0.2}}");
  for (const Material& material : scene.materials) {
    if (material.name != "brick" && material.name != "concrete") continue;
    EXPECT_TRUE(is_facade(material, scene.buildings));
    EXPECT_EQ(roughness_of(material, scene, 3.5e9), material.name == "brick" ? 0 : 0.2);
  }
}

TEST_F(ModelKeys, WallsAreFreeIndoorsAndRoundOneSiteButNotAcrossATown) {
  const std::string near = "{box: {min: [5, 5, 0], max: [9, 9, 9]}}",
                    far = "{box: {min: [500, 5, 0], max: [509, 9, 9]}}";
  const std::string hall = "{box: {min: [-5, -5, 0], max: [5, 5, 40]}}";
  EXPECT_TRUE(walls_are_free(with_defaults(load_geometry(near)).solver));
  EXPECT_FALSE(walls_are_free(with_defaults(load_geometry(near + ", " + far)).solver));
  EXPECT_TRUE(walls_are_free(with_defaults(load_geometry(hall + ", " + far)).solver));
  EXPECT_TRUE(walls_are_free(
      with_defaults(with("geometry: [" + near + ", " + far + "]\nsolver: {through_walls: true}")).solver));
}

TEST_F(ModelKeys, ALocationProbabilityIsAShareOrAPercentageOfTheExpectedLevel) {
  for (const std::string share : {"0.95", "95%", "'95 %'"})
    EXPECT_DOUBLE_EQ(
        with("prediction: expected\nnetwork: {location_probability: " + share + "}").network.location_probability,
        0.95);
  EXPECT_THAT(error_with("prediction: expected\nnetwork: {location_probability: 95}"), HasSubstr("scene.yaml:2"));
  EXPECT_THAT(error_with("network: {location_probability: 0.9}"), HasSubstr("prediction: expected"));
}

TEST_F(ModelKeys, AUsersOwnMaterialMayHaveTheNameOfANewBuiltInOne) {
  const Scene scene = with(
      "format_version: 1\ngeometry: [{box: {min: [5, 5, 0], max: [9, 9, 9]}, material: vinyl_tile}]\n"
      "materials: {vinyl_tile: {permittivity: 2, conductivity: 0.1}}");
  EXPECT_EQ(scene.materials.front().permittivity, 2);
  EXPECT_EQ(range_warning(scene.materials.front(), 90e9), std::nullopt);
}

TEST_F(MapDataKeys, MapDataGetsFacadesARoundEarthAndTheExpectedLevel) {
  const Scene scene = with_defaults(with(town));
  EXPECT_TRUE(has_facades(scene));
  EXPECT_EQ(scene.prediction, Prediction::expected);
  EXPECT_NEAR(scene.earth.value().k, 1.333, 1e-3);

  const Scene first = with(town + "format_version: 1");
  EXPECT_FALSE(has_facades(first));
  EXPECT_EQ(first.prediction, Prediction::traced);
  EXPECT_EQ(first.earth.value().k, INFINITY);
  EXPECT_THAT(first.warnings, testing::Contains(HasSubstr("not its wrong results")));
  for (const Material& material : first.materials) EXPECT_FALSE(is_rough(material, first));
}

TEST_F(MapDataKeys, TheModelSurvivesSavingAndExporting) {
  const Scene scene =
      with(town + "land_cover: {file: cover.asc, crs: local}\nbuildings: {entry: efficient}\nearth: {k: .inf}");
  EXPECT_EQ(scene_to_yaml(load(scene_to_yaml(scene))), scene_to_yaml(scene));
  export_geometry(scene, folder.path() / "town.glb");
  const Scene exported = with_defaults(load_geometry("{file: town.glb}"));
  EXPECT_TRUE(has_facades(exported));
  EXPECT_TRUE(exported.earth);
  EXPECT_EQ(exported.prediction, Prediction::expected);
  EXPECT_EQ(exported.land_cover->heights, scene.land_cover->heights);
}

TEST_F(MapDataKeys, LandCoverHasWorldCoversClassesOrTheUsersOwn) {
  EXPECT_EQ(with(town + "land_cover: {file: cover.asc, crs: local}").land_cover->heights,
            std::vector<double>({10, 0, 15, 0}));
  EXPECT_EQ(
      with(town + "land_cover: {file: land.asc, crs: local, heights: {1: 0, 2: 5, 3: 20 m, 4: 0}}").land_cover->heights,
      std::vector<double>({20, 0, 0, 5}));
  EXPECT_THAT(error_with(town + "land_cover: {file: land.asc, crs: local}"),
              testing::AllOf(HasSubstr("scene.yaml:2"), HasSubstr("heights:")));
  EXPECT_THAT(warnings_of(with(town + "land_cover: {file: cover.asc, crs: local}\nprediction: traced")),
              HasSubstr("'clutter: auto' uses it"));
}

}  // namespace
}  // namespace rfsim::test
