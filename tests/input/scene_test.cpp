#include "base/encoding.hpp"
#include "base/text.hpp"
#include "rfsim/scene_file.hpp"
#include "tests/input/loading.hpp"

#include <algorithm>
#include <random>

namespace rfsim::test {
namespace {

using SceneFile = SceneFolder;

constexpr char kFullScene[] = R"(frequency: 3.5 GHz
bandwidth: 40 MHz
geometry:
  - box: {min: [-10, -10, 0], max: [10, 10, 15]}
    material: stucco
  - ground: {size: [2 km, 1000]}
materials:
  stucco: {permittivity: 2.7, conductivity: 30 mS/m, thickness: 15 cm, scattering: 0.3}
  medium_dry_ground: {thickness: .inf}
transmitters:
  - name: north
    position: [8.5, 21, 100 ft]
    power: 20 W
    antenna: {pattern: sector, gain: 15 dBd, polarization: cross, azimuth: 30, downtilt: 6}
  - {name: süd, position: {x: 0, y: -40, height: 12}, frequency: 2010 MHz}
receivers:
  - {name: a, position: [45, 90, 1.5], velocity: [36 km/h, 0, 0]}
map: {center: [5, 0], size: [100, 2.1], cell: 0.3}
solver: {rays: 1e8, max_depth: 3, diffraction: off, target_error: 0.5 dB}
)";

TEST_F(SceneFile, ReadsValuesInTheirUnits) {
  const Scene scene = load(kFullScene);
  EXPECT_EQ(warnings_of(scene), "");
  const Transmitter &north = scene.transmitters.at(0), &south = scene.transmitters.at(1);
  expect_near(north.position, {8.5, 21, 30.48});
  EXPECT_NEAR(north.power_dbm, 43.0103, 1e-4);
  EXPECT_EQ(north.frequency_hz, 3.5e9);
  EXPECT_DOUBLE_EQ(north.antenna.sector.gain_dbi, 17.15);
  EXPECT_EQ(north.antenna.polarization, Polarization::cross);
  expect_near(south.position, {0, -40, 12});
  EXPECT_EQ(south.frequency_hz, 2.01e9);
  EXPECT_EQ(south.bandwidth_hz, 40e6);
  expect_near(scene.receivers.at(0).velocity, {10, 0, 0});
  EXPECT_EQ(scene.materials.at(0).thickness_m, 0.15);
  EXPECT_EQ(scene.materials.at(0).conductivity, 0.03);
  EXPECT_TRUE(std::isinf(scene.materials.at(1).thickness_m));
  EXPECT_EQ(area_of(made_of(scene, "medium_dry_ground")), 2e6);
  EXPECT_EQ(scene.map.value().corner_x, -45);
  EXPECT_EQ(scene.map.value().columns, 334U);
  EXPECT_EQ(scene.map.value().rows, 7U);
  EXPECT_EQ(scene.solver.rays, 100'000'000U);
  EXPECT_FALSE(scene.solver.diffraction);
}

TEST_F(SceneFile, LoadsAgainFromWhatItWrites) {
  const Scene scene = load(kFullScene);
  const std::string json = scene_to_json(scene);
  EXPECT_EQ(scene_to_json(load(json)), json);
  EXPECT_EQ(scene_to_json(load(scene_to_yaml(scene))), json);
}

TEST_F(SceneFile, IsTheSameHoweverItWasSaved) {
  const std::string text = kFullScene, clean = scene_to_json(load(text));
  const std::string latin = replace_all(text, "ü", "\xFC");
  std::string utf16 = "\xFF\xFE";
  std::string utf32("\0\0\xFE\xFF", 4);
  for (const char c : latin) {
    utf16 += {c, '\0'};
    utf32 += {'\0', '\0', '\0', c};
  }
  for (const std::string& saved : {"\uFEFF" + text, replace_all(text, "\n", "\r\n"), latin, utf16, utf16.substr(2),
                                   utf32, "---\n" + text, replace_all(text, "3.5 GHz", "3,5\u00A0ghz")}) {
    EXPECT_EQ(scene_to_json(load(saved)), clean);
  }
  EXPECT_THAT(scene_error(utf16.substr(0, 101)), HasSubstr("UTF-16LE text, but is damaged or cut short"));
}

TEST_F(SceneFile, KeepsNamesAsTheyAreWritten) {
  for (const std::string name : {"the “old” mast", "Töölö", "a\u00A0b", "007", "no", "a: b # c", "東京 \U0001F4E1"}) {
    const Scene scene = load(replace_all(kMastAndMap, "mast", '"' + name + '"'));
    EXPECT_THAT(scene.warnings, testing::IsEmpty());
    for (const Scene& read : {scene, load(scene_to_yaml(scene)), load(scene_to_json(scene))})
      EXPECT_EQ(read.transmitters[0].name, name);
  }
}

TEST_F(SceneFile, NamesPastedPunctuationThatItCannotRead) {
  EXPECT_THAT(scene_error(replace_all(kFullScene, "3.5 GHz", "“3.5 GHz”")), HasSubstr("line 1 has the curly quote “"));
  const std::string text = "# Note: “new”\n" + replace_all(kMastAndMap, "mast", "the “old” mast");
  EXPECT_THAT(scene_error(text + "seed:\u00A02\n"), HasSubstr("line 5 has a no-break space"));
  EXPECT_THAT(scene_error(text + "bandwith: 2\n"),
              testing::AllOf(HasSubstr("did you mean 'bandwidth'?"), testing::Not(HasSubstr("curly"))));
  EXPECT_EQ(load(replace_all(kMastAndMap, "mast", "“Old” mast")).transmitters[0].name, "“Old” mast");
}

TEST_F(SceneFile, ReadsEscapedSpacesBesideOtherLetters) {
  EXPECT_EQ(load(replace_all(kMastAndMap, "mast", R"("Tö\_à\_\_東")")).transmitters[0].name, "Tö\u00A0à\u00A0\u00A0東");
}

TEST(Encoding, ReadsTheShortestFiles) {
  using namespace std::string_literals;
  for (const std::string& bytes : {"5°€"s, "5\xB0\x80"s,
                                   "\xFF\xFE"
                                   "5\0\xB0\0\xAC\x20"s,
                                   "\0"
                                   "5\0\xB0\x20\xAC"s})
    EXPECT_EQ(decode_text(bytes, "a.csv"), "5°€");
}

TEST_F(SceneFile, NamesTheLineAndCauseOfAMistake) {
  struct Mistake {
    const char *right, *wrong, *message;
  };
  for (const Mistake& mistake : std::initializer_list<Mistake>{
           {"bandwidth", "bandwith", ":2: unknown key 'bandwith'; did you mean 'bandwidth'?"},
           {"downtilt", "downtlit", ":14: unknown key 'downtlit' in antenna; did you mean 'downtilt'?"},
           {"3.5 GHz", "3.5", "did you mean '3.5 GHz' or '3.5 MHz'?"},
           {"3.5 GHz", "3,500 MHz", ":1: frequency: the comma in '3,500 MHz' could mark decimals or thousands"},
           {"20 W", "20 V", ":13: power: unknown unit 'V'"},
           {"20 W", "0 W", ":13: power: '0 W' is out of range"},
           {"20 W", "", ":13: power: the value is missing"},
           {"material: stucco", "material: conrete", "did you mean 'concrete'?"},
           {"pattern: sector", "pattern: sectro", "did you mean 'sector'?"},
           {"pattern: sector", "pattern: dipole", ":14: gain: only 'pattern: sector' takes this"},
           {"pattern: sector", "pattern: panel.msi", ":14: file 'panel.msi' not found"},
           {"8.5, 21", "8,5, 21", ":12: position: expected 3 numbers, found 4; decimals take a point"},
           {"8.5, 21", ".nan, 21", ":12: position: expected a number"},
           {"cell: 0.3", "cell: 0,3", "write decimals with a point"},
           {"cell: 0.3", "cell: -1", ":18: cell: '-1' is out of range"},
           {"rays: 1e8", "rays: 1.5", ":19: rays: expected a whole number"},
           {"rays: 1e8", "rays: 1, rays: 2", ":19: 'rays' is given twice"},
           {"name: süd", "name: north", ":15: two transmitters are named 'north'; the other is on line 11"},
           {"    power", "\tpower", ":13: this line is indented with a tab"},
           {"name: north", "name: \"north", "quote"},
           {"permittivity: 2.7, ", "", ":8: stucco: this is not a built-in material"},
           {"  - ground", "    ground", ":4: geometry: one item has both box and ground"},
           {"frequency: 3.5 GHz", "", ":11: transmitters: 'north' has no frequency"}}) {
    EXPECT_THAT(scene_error(replace_all(kFullScene, mistake.right, mistake.wrong)),
                testing::AllOf(HasSubstr("scene.yaml:"), HasSubstr(mistake.message)));
  }
  EXPECT_THAT(scene_error("# nothing\n"), HasSubstr("the scene is empty"));
  EXPECT_THAT(scene_error("frequency: 1 GHz\ntransmitters: [{position: [0, 0, 1]}]"), HasSubstr("nothing to compute"));
}

TEST_F(SceneFile, WarnsOfLikelySlips) {
  const auto warnings = [&](const std::string& change) { return warnings_of(load(kFullScene, {change})); };
  EXPECT_THAT(warnings("map.center=[9000, 0]"), HasSubstr("misses the geometry"));
  EXPECT_THAT(warnings("geometry=[{box: {min: [200, 0, 0], max: [500, 300, 9]}}, {ground: true}]"),
              HasSubstr("misses the geometry"));
  EXPECT_THAT(warnings("map.height=-3"), HasSubstr("the map is underground"));
  EXPECT_THAT(warnings("receivers.a.position=[0, 50, -2]"), HasSubstr("receiver 'a' is underground"));
  EXPECT_THAT(warnings("transmitters.0.position=[690000, 5334000, 30]"), HasSubstr("km from the geometry"));
  EXPECT_THAT(warnings("materials.stucco.thickness=20"), HasSubstr("was 20 cm meant?"));
  const std::string placed = std::string("origin: {lat: 8.5, lon: 21}\n") + kFullScene;
  EXPECT_THAT(warnings_of(load(placed)), HasSubstr("look like degrees"));
  EXPECT_THAT(scene_error(replace_all(placed, "x: 0, y: -40", "lat: 21, lon: 8.5")), HasSubstr("look swapped"));
}

TEST_F(SceneFile, TakesOverridesByIndexNameOrForAll) {
  const Scene scene =
      load(kFullScene, {"transmitters.*.power=1 W", "transmitters.north.power=7", "transmitters[1].antenna.azimuth=9"});
  EXPECT_EQ(scene.transmitters[0].power_dbm, 7);
  EXPECT_EQ(scene.transmitters[1].power_dbm, 30);
  EXPECT_EQ(scene.transmitters[1].antenna.azimuth_deg, 9);
  EXPECT_THAT(input_error([&] { static_cast<void>(load(kFullScene, {"transmitters.nort.power=1"})); }),
              HasSubstr("did you mean 'north'?"));
}

TEST_F(SceneFile, SharesSettingsThroughAnchorsAndMerges) {
  const Scene scene = load(R"(frequency: 1 GHz
transmitters:
  - {position: [0, 0, 9], antenna: &panel {pattern: sector, azimuth: 0, downtilt: 4}}
  - {position: [0, 0, 9], antenna: {azimuth: 120, <<: *panel}}
map: {size: 10})");
  EXPECT_EQ(scene.transmitters[1].antenna.azimuth_deg, 120);
  EXPECT_EQ(scene.transmitters[1].antenna.downtilt_deg, 4);
}

TEST_F(SceneFile, FindsFilesAsWindowsNamesThem) {
  folder.write("Städte/Wall.OBJ", "v 0 0 0\nv 2 0 0\nv 0 2 0\nf 1 2 3\n");
  EXPECT_EQ(area_of(*load_geometry("{file: 'städte\\wall.obj'}").mesh), 2);
  EXPECT_THAT(scene_error(std::string("geometry: [{file: Städte/Wal.OBJ}]\n") + kMastAndMap),
              testing::AllOf(HasSubstr("scene.yaml:1: "), HasSubstr("did you mean 'Wall.OBJ'?")));
}

TEST_F(SceneFile, KeepsItsGeometryWhileOnlyTheRestChanges) {
  const Scene first = load(kFullScene);
  const auto changed = [&](const std::string& change) { return change_scene(first, {change}); };
  const Scene thicker = changed("materials.stucco.thickness=1");
  EXPECT_EQ(thicker.mesh, first.mesh);
  EXPECT_EQ(thicker.materials[0].thickness_m, 1);
  EXPECT_NE(changed("geometry.0.box.max=[10, 10, 16]").mesh, first.mesh);
}

TEST_F(SceneFile, AChangeIsAnOverrideOfWhatWasWritten) {
  folder.write("users.csv", "name,x,y,height\nann,5,5,1.5\nbob,9,9,2\n");
  const std::string text = R"(frequency: 60 GHz
geometry: [{ground: {size: 900, z: 0}}]
transmitters:
  - {name: St. Anne, position: {x: 0, y: 0, height: 30}, antenna: {pattern: sector, azimuth: 90}}
  - {name: "0", position: [50, 0, 9]}
receivers: {file: users.csv}
map: {center: [0, 0], size: [100, 100], cell: 10})";
  std::vector<std::string> changes = {"map.size=[400, 400]",
                                      "atmosphere.temperature=30",
                                      "map.center=[5, 5]",
                                      "transmitters[0].antenna.pattern=dipole",
                                      "transmitters.'St. Anne'.position.height=10",
                                      "transmitters.'0'.power=3",
                                      "transmitters.*.antenna.downtilt=4",
                                      "solver.max_depth=5",
                                      "network.load=50%",
                                      "geometry.0.ground.z=4",
                                      "receivers.bob.position.x=7",
                                      "frequency=28 GHz"};
  std::mt19937 random(1);
  for (int trial = 0; trial < 10; ++trial) {
    std::ranges::shuffle(changes, random);
    Scene scene = load(text);
    for (auto next = changes.begin(); next != changes.end(); ++next) {
      scene = change_scene(scene, {*next});
      ASSERT_EQ(scene_to_json(scene), scene_to_json(load(text, {changes.begin(), next + 1}))) << *next;
    }
    EXPECT_EQ(scene.transmitters[0].position.z, 14);
    EXPECT_EQ(scene.transmitters[1].power_dbm, 3);
    EXPECT_EQ(scene.receivers[1].position, (Vec3d{7, 9, 6}));
    EXPECT_EQ(scene.map->corner_x, -195);
  }
}

TEST_F(SceneFile, MovingATransmitterReadsNoTableAgainAndKeepsEditsMadeInCode) {
  folder.write("users.csv", "x,y,z\n5,5,1.5\n");
  Scene scene = load(std::string(kMastAndMap) + "receivers: {file: users.csv}");
  folder.write("users.csv", "no longer a table");
  scene.transmitters[0].power_dbm = 12;
  const Scene moved = change_scene(scene, {"transmitters.mast.position=[1, 2, 3]"});
  EXPECT_EQ(moved.receivers.at(0).position, (Vec3d{5, 5, 1.5}));
  EXPECT_EQ(moved.transmitters[0].position, (Vec3d{1, 2, 3}));
  EXPECT_EQ(moved.transmitters[0].power_dbm, 12);
}

TEST_F(SceneFile, SpacesReceiversEvenlyAlongARoute) {
  const Scene scene = load(std::string(kMastAndMap) +
                           "receivers: {route: {points: [[0, 0], [10, 0], [10, 6]], spacing: 4, height: 2, speed: 3}}");
  ASSERT_EQ(scene.receivers.size(), 5U);
  expect_near(scene.receivers[3].position, {10, 2, 2});
  expect_near(scene.receivers[3].velocity, {0, 3, 0});
  expect_near(scene.receivers[4].position, {10, 6, 2});
}

}  // namespace
}  // namespace rfsim::test
