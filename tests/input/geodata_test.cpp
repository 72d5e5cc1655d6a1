#include <fmt/core.h>

#include "base/text.hpp"
#include "io/geo/extrude.hpp"
#include "io/geo/gdal.hpp"
#include "io/geo/gltf.hpp"
#include "io/geo/projection.hpp"
#include "tests/input/loading.hpp"

namespace rfsim::test {
namespace {

using testing::ElementsAre;

class Geodata : public SceneFolder {
 protected:
  void SetUp() override {
    if (!gdal_is_available()) GTEST_SKIP() << "this build has no GDAL";
  }

  /// Geometry with the origin at latitude 0, longitude 0.
  [[nodiscard]] Scene load_placed(const std::string& items) const {
    return load("origin: {lat: 0, lon: 0}\ngeometry: [" + items + "]\n" + kMastAndMap);
  }

  void write_features(const std::vector<std::string>& features) const {
    folder.write("a.geojson", R"({"type": "FeatureCollection", "features": [)" + listed(features) + "]}");
  }
};

/// A square of 10 m from (x, 0).
std::string square_feature(int x, const std::string& properties) {
  return fmt::format(
      R"({{"type": "Feature", "properties": {{{2}}}, "geometry": {{"type": "Polygon",
          "coordinates": [[[{0}, 0], [{1}, 0], [{1}, 10], [{0}, 10], [{0}, 0]]]}}}})",
      x, x + 10, properties);
}

/// OSM data made of squares, given in metres from latitude 0, longitude 0.
class OsmSquares {
 public:
  /// Returns the id of the way.
  int add(double x, double y, double side, const std::string& tags, int corners_in_extract = 4) {
    const int id = 10 * ++ways_added_;
    for (int i = 0; i < corners_in_extract; ++i) {
      nodes_ += fmt::format(R"(<node id="{}" lon="{:.7f}" lat="{:.7f}"/>)", id + i,
                            (x + (i == 1 || i == 2 ? side : 0)) / 111319.5, (y + (i >= 2 ? side : 0)) / 110574.3);
    }
    ways_ += fmt::format(R"(<way id="{}">)", id);
    for (const int i : {0, 1, 2, 3, 0}) ways_ += fmt::format(R"(<nd ref="{}"/>)", id + i);
    ways_ += tag_elements(tags) + "</way>\n";
    return id;
  }

  void add_courtyard(int outer, int inner, const std::string& tags) {
    relations_ += fmt::format(
        R"(<relation id="{0}"><member type="way" ref="{0}" role="outer"/><member type="way" ref="{1}" role="inner"/>{2}</relation>)",
        outer, inner, tag_elements("type=multipolygon " + tags));
  }

  [[nodiscard]] std::string text() const {
    return "<?xml version=\"1.0\"?>\n<osm version=\"0.6\">\n" + nodes_ + ways_ + relations_ + "</osm>\n";
  }

 private:
  static std::string tag_elements(std::string_view tags) {
    std::string elements;
    for (auto tag = take_word(tags); !tag.empty(); tag = take_word(tags))
      elements += R"(<tag k=")" + replace_all(tag, "=", R"(" v=")") + R"("/>)";
    return elements;
  }

  int ways_added_ = 0;
  std::string nodes_, ways_, relations_;
};

/// z = 100 + 0.1 x, on posts 10 m apart from -20 to 20, with the middle one unknown.
constexpr char kSlopeWithGap[] =
    "ncols 5\nnrows 5\nxllcorner -25\nyllcorner -25\ncellsize 10\nNODATA_value -9999\n"
    "98 99 100 101 102\n98 99 100 101 102\n98 99 -9999 101 102\n98 99 100 101 102\n98 99 100 101 102\n";

TEST(Heights, AreReadAsMappersWriteThem) {
  EXPECT_EQ(parse_height("12.13 m", 1), 12.13);
  EXPECT_EQ(parse_height("12,5", 1), 12.5);
  EXPECT_EQ(parse_height("9;12", 1), 9);
  EXPECT_DOUBLE_EQ(parse_height("100 ft", 1).value_or(0), 30.48);
  EXPECT_DOUBLE_EQ(parse_height("100", 0.3048).value_or(0), 30.48);
  EXPECT_DOUBLE_EQ(parse_height("12'6\"", 1).value_or(0), 3.81);
  EXPECT_EQ(parse_height("tall", 1), std::nullopt);
}

TEST_F(Geodata, TheLocalFrameAgreesWithProj) {
  for (const GeoOrigin origin : {GeoOrigin{60.17, 24.94}, GeoOrigin{-33.9, 151.2}, GeoOrigin{-16.8, 179.99}}) {
    const LocalFrame frame(origin);
    const std::vector<Vec3d> points{{0, 0, 0}, {0, 5000, 0}, {20'000, -30'000, 0}};
    std::vector<Vec3d> places = points;
    gdal({}).to_geographic(places, frame.proj_string(), AxisOrder::east_first, {});
    for (size_t i = 0; i < points.size(); ++i) expect_near(frame.to_local(places[i].y, places[i].x), points[i], 1e-6);
    EXPECT_NEAR(places[1].x, origin.longitude_deg, 1e-9);
    const GeoOrigin far = frame.to_geographic(points[2].x, points[2].y);
    EXPECT_NEAR(far.latitude_deg, places[2].y, 1e-9);
    EXPECT_NEAR(far.longitude_deg, places[2].x < 0 ? places[2].x + 360 : places[2].x, 1e-9);
  }
}

TEST_F(Geodata, FootprintsTakeHeightsAndMaterialsFromTheirAttributes) {
  write_features({square_feature(0, R"("height": "12.13 m", "building:material": "brick", "top": 100)"),
                  square_feature(20, R"("building:levels": 5, "roof:material": "copper")"),
                  square_feature(40, R"("height": "tall")"), square_feature(60, R"("height": "9", "min_height": 4)"),
                  square_feature(80, R"("natural": "wood")")});
  const Scene scene = load_geometry("{file: a.geojson, crs: local, default_height: 7}");
  EXPECT_THAT(heights_at(*scene.mesh, 5, 4), ElementsAre(0, 12.13));
  EXPECT_THAT(heights_at(made_of(scene, "metal"), 25, 4), ElementsAre(15));
  EXPECT_THAT(heights_at(*scene.mesh, 45, 4), ElementsAre(0, 7));
  EXPECT_THAT(heights_at(*scene.mesh, 65, 4), ElementsAre(0, 4, 9));
  EXPECT_THAT(heights_at(*scene.mesh, 85, 4), ElementsAre(0));
  EXPECT_EQ(heights_at(*scene.vegetation.mesh, 85, 4).back(), 15);
  EXPECT_NEAR(area_of(made_of(scene, "brick")), 40 * 12.13, 1e-9);
  EXPECT_THAT(warnings_of(scene), HasSubstr("2 of 4 buildings have no height"));
  EXPECT_THAT(warnings_of(scene), HasSubstr("not used: 'tall'"));

  const Scene in_feet = load_geometry("{file: a.geojson, crs: local, height_attribute: TOP, height_unit: ft}");
  EXPECT_THAT(heights_at(*in_feet.mesh, 5, 4), ElementsAre(0, 30.48));
}

TEST_F(Geodata, ACrossedOutlineIsRepairedAndAFlatOneSkipped) {
  write_features({replace_all(square_feature(0, R"("height": 5)"), "[10, 0], [10, 10]", "[10, 10], [10, 0]"),
                  replace_all(square_feature(20, R"("height": 5)"), ", 10]", ", 0]")});
  const Scene scene = load_geometry("{file: a.geojson, crs: local}");
  EXPECT_THAT(heights_at(*scene.mesh, 1, 5), ElementsAre(0, 5));
  EXPECT_THAT(heights_at(*scene.mesh, 5, 1), ElementsAre(0));
  EXPECT_THAT(warnings_of(scene), HasSubstr("1 invalid polygons repaired, 1 broken polygons skipped"));
}

TEST_F(Geodata, OsmGivesCourtyardsPartsWoodsAndClippedWays) {
  OsmSquares osm;
  const int outer = osm.add(0, 0, 30, ""), inner = osm.add(10, 10, 10, "");
  osm.add_courtyard(outer, inner, "building=yes height=20");
  osm.add(50, 0, 30, "building=yes height=40");
  osm.add(50, 0, 10, "building:part=yes height=8");
  osm.add(100, 0, 30, "building=yes height=6", 3);
  osm.add(150, 0, 30, "landuse=forest");
  osm.add(200, 0, 30, "amenity=parking");
  folder.write("a.osm", osm.text());
  const Scene scene = load_placed("{file: a.osm}");
  EXPECT_THAT(heights_at(*scene.mesh, 5, 14), ElementsAre(0, 20));
  EXPECT_THAT(heights_at(*scene.mesh, 15, 14), ElementsAre(0));
  EXPECT_THAT(heights_at(*scene.mesh, 55, 4), ElementsAre(0, 8));
  EXPECT_THAT(heights_at(*scene.mesh, 75, 24), ElementsAre(0, 40));
  EXPECT_THAT(heights_at(*scene.mesh, 125, 4), ElementsAre(0, 6));
  EXPECT_THAT(heights_at(*scene.mesh, 215, 14), ElementsAre(0));
  EXPECT_EQ(heights_at(*scene.vegetation.mesh, 165, 14).back(), 15);
  EXPECT_THAT(warnings_of(scene), HasSubstr("1 clipped polygons"));
  EXPECT_THAT(file_error("cut.osm", osm.text().substr(0, osm.text().size() - 400)), HasSubstr("cut.osm: "));
}

TEST_F(Geodata, FilesInDifferentReferenceSystemsLandInOneFrame) {
  write_features({square_feature(0, R"("height": 5)")});
  // Web Mercator stretches north by a / (a (1 - e^2)) on the equator; UTM shrinks its central meridian by 0.9996.
  const Box<double> mercator = made_of(load_placed("{file: a.geojson, crs: 'EPSG:3857'}"), "concrete").bounds();
  expect_near(mercator.max, {10, 10 * (1 - 0.00669438), 5}, 1e-4);
  write_features({square_feature(500'000, R"("height": 5)")});
  const Scene utm =
      load("origin: {lat: 0, lon: 9}\ngeometry: [{file: a.geojson, crs: 32632}]\n" + std::string(kMastAndMap));
  expect_near(made_of(utm, "concrete").bounds().max, {10 / 0.9996, 10 / 0.9996, 5}, 1e-4);
  EXPECT_THAT(input_error([&] { static_cast<void>(load_geometry("{file: a.geojson}")); }), HasSubstr("add 'crs:'"));
}

TEST_F(Geodata, CityJsonGivesItsMostDetailedSurfacesOnTheGround) {
  const std::string city = R"({"type": "CityJSON", "version": "2.0",
    "transform": {"scale": [0.5, 0.5, 0.5], "translate": [20, 0, 100]},
    "vertices": [[0, 0, 0], [20, 0, 0], [20, 0, 10], [0, 0, 10], [20, 20, 10], [0, 20, 10], [20, 20, 30], [0, 20, 30]],
    "CityObjects": {"road": {"type": "Road"}, "house": {"type": "Building", "children": ["wing"]},
      "wing": {"type": "BuildingPart", "parents": ["house"], "geometry": [
        {"type": "Solid", "lod": "1.2", "boundaries": [[[[0, 1, 2, 3]], [[3, 2, 4, 5]]]]},
        {"type": "MultiSurface", "lod": "2.2", "boundaries": [[[0, 1, 2, 3]], [[3, 2, 6, 7]]],
         "semantics": {"surfaces": [{"type": "WallSurface"}, {"type": "RoofSurface"}], "values": [0, 1]}}]}}})";
  EXPECT_THAT(file_error("a.json", city), HasSubstr("no reference system; add 'crs:'"));
  const Scene scene = load_geometry("{file: a.json, crs: local, materials: {roof: metal}}");
  EXPECT_THAT(heights_at(made_of(scene, "metal"), 24, 5), ElementsAre(10));
  EXPECT_THAT(warnings_of(scene), HasSubstr("left out: 1 'Road'"));
  EXPECT_THAT(heights_at(*load_geometry("{file: a.json, crs: local, lod: 1}").mesh, 24, 5), ElementsAre(0, 5));
  EXPECT_THAT(file_error("a.json", replace_all(city, "6, 7]", "6, 8]")),
              HasSubstr("object 'wing': a surface uses a vertex"));
  EXPECT_THAT(file_error("a.json", city.substr(0, 300)), HasSubstr("a.json:4: not valid JSON: the file is cut short"));
}

TEST_F(Geodata, TheLinesOfAPlanBecomeWallsWithMaterialsByLayer) {
  folder.write("plan.dxf", replace_all("0 SECTION 2 HEADER 9 $INSUNITS 70 4 0 ENDSEC 0 SECTION 2 ENTITIES "
                                       "0 LINE 8 A-WALL 10 0 20 0 11 4000 21 0 0 LINE 8 Glass 10 0 20 0 11 0 21 2000 "
                                       "0 ENDSEC 0 EOF ",
                                       " ", "\n"));
  const Scene scene = load_geometry("{file: plan.dxf, default_height: 2.5, materials: {'*wall*': brick}}");
  EXPECT_NEAR(area_of(made_of(scene, "brick")), 10, 1e-9);
  EXPECT_NEAR(area_of(made_of(scene, "glass")), 5, 1e-9);
}

TEST_F(Geodata, BuildingsAndDevicesStandOnATerrainWhoseGapsAreFilled) {
  folder.write("slope.asc", kSlopeWithGap);
  write_features({square_feature(5, R"("height": 12)")});
  const std::string text = R"(frequency: 1 GHz
geometry: [{terrain: slope.asc, crs: local}, {file: a.geojson, crs: local}]
transmitters: [{position: {x: -15, y: 3, height: 20}}]
map: {})";
  const Scene scene = load(text);
  EXPECT_NEAR(scene.terrain->height_at(0, 0), 100, 1e-9);
  EXPECT_THAT(warnings_of(scene), HasSubstr("1 of the terrain's 25 posts have no data"));
  EXPECT_THAT(heights_at(*scene.mesh, 10, 4), ElementsAre(101, 113));
  EXPECT_LT(made_of(scene, "concrete").bounds().min.z, 100.5);
  expect_near(scene.transmitters[0].position, {-15, 3, 118.5});
  EXPECT_THAT(warnings_of(load(replace_all(text, "height: 20", "z: 20"))), HasSubstr("is underground"));
  EXPECT_THAT(scene_error(replace_all(text, "slope.asc, crs: local", "slope.asc")), HasSubstr("add 'crs:'"));
}

TEST_F(Geodata, AnExportKeepsOriginTerrainWoodsAndMaterials) {
  folder.write("slope.asc", kSlopeWithGap);
  write_features(
      {square_feature(5, R"("height": 12, "material": "stucco")"), square_feature(-15, R"("natural": "wood")")});
  const Scene scene = load(std::string(kMastAndMap) + R"(
geometry: [{terrain: slope.asc, crs: 3857}, {file: a.geojson, crs: 3857}]
materials: {stucco: {permittivity: 3, conductivity: 0.1, thickness: 0.02, lobe: directive},
  medium_dry_ground: {thickness: .inf}})");
  write_gltf(folder.path() / "all.glb", scene);
  const Scene again = load_geometry("{file: all.glb}");
  EXPECT_EQ(again.origin.value().latitude_deg, scene.origin.value().latitude_deg);
  EXPECT_EQ(again.terrain->heights, scene.terrain->heights);
  EXPECT_TRUE(again.vegetation.mesh->vertices == scene.vegetation.mesh->vertices);
  EXPECT_EQ(again.mesh->object_names, scene.mesh->object_names);
  EXPECT_EQ(std::ranges::count(again.mesh->objects, 1), std::ranges::count(scene.mesh->objects, 1));
  ASSERT_EQ(again.materials.size(), scene.materials.size());
  for (size_t i = 0; i < scene.materials.size(); ++i) {
    const Material& material = scene.materials[i];
    EXPECT_EQ(again.materials[i].thickness_m, material.thickness_m);
    EXPECT_EQ(again.materials[i].permittivity, material.permittivity);
    EXPECT_EQ(again.materials[i].lobe, material.lobe);
    expect_near(made_of(again, material.name).bounds().max, made_of(scene, material.name).bounds().max, 1e-4);
  }
}

}  // namespace
}  // namespace rfsim::test
