#include "sim/scene/keys.hpp"

#include <gmock/gmock.h>

#include <algorithm>

#include "io/sections/plain_keys.hpp"
#include "rfsim/scene_file.hpp"
#include "rfsim/simulator.hpp"
#include "sim/plan/plan.hpp"
#include "sim/scene/changes.hpp"
#include "tests/input/loading.hpp"
#include "tests/support/scenes.hpp"

namespace rfsim::test {
namespace {

using TableOfKeys = SceneFolder;

constexpr char kSectors[] = R"(
frequency: 3.5 GHz
geometry: [{box: {min: [-10, -10, 0], max: [10, 10, 15]}, material: brick}]
transmitters: {file: sites.csv, defaults: {pattern: sector, downtilt: 8}}
receivers: [[30, 5, 1.5]]
prediction: expected
channel: {sampling_frequency: 5}
time: {steps: 1, step: 1}
earth: {}
map: {center: [0, 0], size: 60, cell: 6}
)";
constexpr char kSites[] = "name,x,y,z,azimuth\na,-40,3,25,90\nb,40,0,20,270\n";

/// One that the key allows, and that differs from the member's.
std::string another_value(const KeyFacts& key, const KeyValue& now) {
  std::vector<KeyValue> values{true, false};
  if (const auto* range = std::get_if<Range>(&key.allowed))
    values = {std::clamp(2.0, range->min, range->max), std::clamp(0.25, range->min, range->max)};
  if (const auto* range = std::get_if<CountRange>(&key.allowed)) values = {std::min<uint64_t>(32, range->max)};
  if (std::holds_alternative<Choices>(key.allowed)) values = {uint64_t{0}, uint64_t{1}};
  return value_node(values.front() == now ? values.back() : values.front(), key).text();
}

TEST_F(TableOfKeys, EachOneOverriddenGivesTheSceneThatAFileWithItGives) {
  folder.write("sites.csv", kSites);
  const Scene scene = load(kSectors);
  std::vector<std::string> overrides;
  const auto add = [&]<class Owner>(const std::string& path, const Keys<Owner>& keys, const Owner& owner) {
    for (const Key<Owner>& key : keys) overrides.push_back(path + key.name + "=" + another_value(key, key.get(owner)));
  };
  for (const keys::Section& section : keys::sections())
    add(*section.name == 0 ? "" : section.name + std::string("."), section.keys, with_defaults(scene));
  add("transmitters.b.", keys::transmitter(), scene.transmitters[1]);
  add("transmitters.*.antenna.", keys::antenna(), scene.transmitters[1].antenna);
  add("transmitters[0].antenna.", keys::sector(), scene.transmitters[0].antenna.sector);
  add("materials.brick.", keys::material(), scene.materials[0]);
  for (const std::string& change : overrides) {
    SCOPED_TRACE(change);
    const Scene read = load(kSectors, {change}), changed = change_scene(scene, {change});
    const std::string written = scene_to_json(read);
    EXPECT_EQ(scene_to_json(changed), written);
    EXPECT_EQ(changed.warnings, read.warnings);
    EXPECT_EQ(scene_to_json(change_scene(changed, {})), written) << "after reading again";
    EXPECT_EQ(scene_to_json(load(written)), written);
    // These two are written only where they act.
    if (change.find("brick.rough") == std::string::npos && change.find("brick.extrapolate") == std::string::npos) {
      EXPECT_NE(written, scene_to_json(scene));
    }
  }
}

TEST_F(TableOfKeys, APlainOverrideReadsNoFileAndOutlastsLaterOnes) {
  folder.write("sites.csv", kSites);
  // It names the value that the row has already, from the table's defaults.
  const Scene kept = change_scene(load(kSectors), {"transmitters.a.antenna.downtilt=8"});
  const Scene later = change_scene(kept, {"transmitters.defaults.downtilt=2"});
  EXPECT_EQ(later.transmitters[0].antenna.downtilt_deg, 8);
  EXPECT_EQ(later.transmitters[1].antenna.downtilt_deg, 2);

  Scene undone = change_scene(kept, {"transmitters.a.power=3"});
  undone.transmitters[0].power_dbm = 30;
  EXPECT_EQ(change_scene(undone, {"map.cell=5"}).transmitters[0].power_dbm, 30);

  EXPECT_EQ(change_scene(block_scene(), {"transmitters.tx.power=1 W", "solver.seed=4"}).solver.seed, 4);
  EXPECT_THAT([&] { change_scene(kept, {"transmitters.a.antenna.downtilt=99"}); },
              testing::ThrowsMessage<InputError>(testing::AllOf(HasSubstr("--set"), HasSubstr("downtilt: "))));
}

TEST_F(TableOfKeys, SayWhatAChangeMakesStale) {
  folder.write("sites.csv", kSites);
  const Scene read = load(kSectors), before = with_defaults(read);
  const auto stale = [&](Stale what, const std::string& change) {
    return stale_by(what, before, with_defaults(change_scene(read, {change}))).value_or("");
  };
  EXPECT_EQ(stale(kMapTraces, "network.load=0.5"), "");
  EXPECT_EQ(stale(kMapTraces, "solver.seed=1"), "with another solver.seed");
  EXPECT_NE(stale(kMapTraces, "materials.brick.thickness=1"), "");
  EXPECT_EQ(stale(kFoundPaths, "materials.brick.thickness=1"), "");
  EXPECT_EQ(stale(kFoundPaths, "solver.diffraction=false"), "with another solver.diffraction");
  EXPECT_EQ(stale(kGeometry, "transmitters.a.position.z=9"), "");
  EXPECT_NE(stale(kGeometry, "geometry.0.box.max=[9, 9, 9]"), "");
}

TEST_F(TableOfKeys, ASceneBuiltInCodeEqualsTheSameSceneInAFile) {
  // Outside the box, and then in it, where the job is about rooms.
  for (const Vec3d position : {Vec3d{-40, 3, 25}, Vec3d{1, 2, 3}}) {
    Scene read = load(
        "frequency: 3.5 GHz\ngeometry: [{box: {min: [-10, -10, 0], max: [10, 10, 15]}, material: brick}]\n"
        "transmitters: [{name: tx, position: [0, 0, 0]}]\nmap: {center: [0, 0], size: 24, cell: 12}",
        {"transmitters.tx.position=" + to_json(Node::of(std::vector{position.x, position.y, position.z}))});
    Scene built;
    built.materials = {itu_material("brick").value()};
    edit_mesh(built, [](Mesh& mesh) { mesh.add_box({-10, -10, 0}, {10, 10, 15}, 0); });
    built.transmitters = {transmitter_at(position)};
    built.map = centered_map(24, 24, 12);

    Node of_file = parse_yaml(scene_to_json(read), "file");
    for (const char* files : {"geometry", "vegetation"}) of_file.erase(files);
    EXPECT_TRUE(says_the_same(of_file, parse_yaml(scene_to_json(built), "code"))) << scene_to_json(built);
    EXPECT_EQ(with_defaults(built).indoor, position.x > 0);
    EXPECT_EQ(make_plan(with_defaults(built), {}).map->rays, make_plan(with_defaults(read), {}).map->rays);
    built.solver.rays = read.solver.rays = 20'000;
    const auto backend = open_backend({.choice = BackendChoice::cpu});
    const Results ours = Simulator(built, backend).solve(), theirs = Simulator(read, backend).solve();
    EXPECT_EQ(ours.map->path_gain, theirs.map->path_gain);
    EXPECT_EQ(ours.rays, theirs.rays);
  }
}

}  // namespace
}  // namespace rfsim::test
