#include <algorithm>

#include "rfsim/scene_file.hpp"
#include "sim/cpu/cpu_backend.hpp"
#include "sim/insides.hpp"
#include "sim/paths/explorer.hpp"
#include "tests/physics/maths.hpp"
#include "tests/support/links.hpp"

namespace rfsim::test {
namespace {

/// Every mechanism that is solved exactly, and receivers in shadow, in the light and indoors.
Scene busy_block() {
  Scene scene = quick(block_scene());
  scene.solver.transmission = scene.solver.diffraction = scene.solver.over_roof = true;
  scene.solver.max_depth = 4;
  scene.receivers = {receiver_at({40, -2, 1.5}), receiver_at({-22, -7, 3}), receiver_at({3, 4, 2})};
  return scene;
}

/// Each triangle as `cuts` squared loose ones.
Mesh shattered(const Mesh& mesh, int cuts) {
  Mesh pieces;
  for (size_t t = 0; t < mesh.triangles.size(); ++t) {
    const Vec3d a = mesh.vertices[mesh.triangles[t][0]];
    const Vec3d u = (mesh.vertices[mesh.triangles[t][1]] - a) / double(cuts),
                v = (mesh.vertices[mesh.triangles[t][2]] - a) / double(cuts);
    const auto add = [&](Vec3d corner, double sign) {
      const auto first = static_cast<uint32_t>(pieces.vertices.size());
      pieces.vertices.insert(pieces.vertices.end(), {corner, corner + u * sign, corner + v * sign});
      pieces.triangles.push_back({first, first + 1, first + 2});
      pieces.materials.push_back(mesh.materials[t]);
    };
    for (int i = 0; i < cuts; ++i) {
      for (int j = 0; i + j < cuts; ++j) {
        add(a + u * double(i) + v * double(j), 1);
        if (i + j + 1 < cuts) add(a + u * (i + 1.0) + v * (j + 1.0), -1);
      }
    }
  }
  return pieces;
}

class Invariance : public PathTest {
 protected:
  void expect_same_links(const Scene& a, const Scene& b) const {
    const std::vector<Link> first = links(a), second = links(b);
    for (size_t i = 0; i < first.size(); ++i) expect_same_paths(first[i], second[i]);
  }
};
RUN_ON_EVERY_BACKEND(Invariance);

TEST_P(Invariance, TurnedAndMovedToUtmCoordinates) {
  const Complex<double> turn = phasor(17 * kDegree);
  const auto move = [&](Vec3d p) {
    return Vec3d{690000.37 + turn.re * p.x - turn.im * p.y, 5334000.81 + turn.im * p.x + turn.re * p.y, p.z};
  };
  Scene moved = busy_block();
  edit_mesh(moved, [&](Mesh& mesh) { std::ranges::transform(mesh.vertices, mesh.vertices.begin(), move); });
  moved.transmitters[0].position = move(moved.transmitters[0].position);
  for (Receiver& receiver : moved.receivers) receiver.position = move(receiver.position);
  expect_same_links(busy_block(), moved);
  const Link here = links(busy_block())[0], there = links(moved)[0];
  EXPECT_LT(length(move(here.points(here.paths.back())[0]) - there.points(there.paths.back())[0]), 1e-3);
}

TEST_P(Invariance, TessellationAndWinding) {
  for (const int cuts : {1, 10}) {
    Scene scene = busy_block();
    edit_mesh(scene, [&](Mesh& mesh) {
      mesh = shattered(mesh, cuts);
      for (size_t i = 0; i < mesh.triangles.size(); i += 2) std::swap(mesh.triangles[i][0], mesh.triangles[i][1]);
    });
    expect_same_links(busy_block(), scene);
  }
}

TEST_P(Invariance, SwappingTheEndsKeepsEveryPath) {
  for (const Receiver& receiver : busy_block().receivers) {
    Scene scene = busy_block();
    scene.receivers = {receiver};
    scene.receivers[0].antenna.pattern = Pattern::half_wave_dipole;
    scene.receivers[0].antenna.roll_deg = 35;
    scene.transmitters[0].antenna.downtilt_deg = 20;
    const Link forward = links(scene)[0], backward = links(swapped(scene))[0];
    expect_same_paths(forward, backward, true);
    EXPECT_NEAR(coherent_db(forward), coherent_db(backward), 0.01);
  }
}

TEST_P(Invariance, BatchesThreadsAndOtherDevicesChangeNoBit) {
  Scene scene = busy_block();
  scene.solver.scattering = true;
  scene.materials[1].scattering = 0.4;
  const Results few = solve(scene);
  Dice dice(3);
  for (int i = 0; i < 12; ++i)
    scene.receivers.push_back(receiver_at({dice.between(-50, 50), dice.between(-50, 50), 1.5}));
  scene.transmitters.push_back(transmitter_at({30, 30, 5}));
  const Results many = solve(scene);
  for (size_t i = 0; i < 3; ++i) EXPECT_TRUE(identical(few.paths->link(0, i), many.paths->link(0, i)));

  scene.launch = {64, 3, 2};
  const Results split = Simulator(scene, on_cpu() ? std::make_shared<CpuBackend>(1) : backend).solve();
  EXPECT_TRUE(std::ranges::equal(many.paths->links, split.paths->links, identical));
  EXPECT_EQ(many.segments, split.segments);
}

TEST_P(Invariance, RoundsSideBySideFindWhatTheyFindOneByOne) {
  constexpr uint64_t kRound = 1 << 20;
  Scene scene = busy_block();
  scene.solver.max_depth = 2;
  scene.solver.rays = 2 * kRound + 1000;
  scene.launch.batch = kRound;
  const Results singly = solve(scene);
  scene.launch.batch = 2 * kRound;
  const Results together = solve(scene);
  EXPECT_EQ(together.launch.launches, singly.launch.launches - 1);
  EXPECT_EQ(together.rays, singly.rays);
  EXPECT_EQ(together.segments, singly.segments);
  EXPECT_TRUE(std::ranges::equal(together.paths->links, singly.paths->links, identical));
}

TEST_P(Invariance, RoundsSideBySideStopAtTheSameLimit) {
  constexpr uint64_t kRound = 1 << 20;
  const auto explore = [&](uint64_t batch) {
    Scene scene = busy_block();
    scene.solver.max_depth = 2;
    scene.launch.batch = batch;
    const Simulator simulator(scene, backend);
    World& world = SimulatorInsides::world(simulator);
    PathSetup setup(simulator.scene(), world);
    setup.tune(scene.transmitters[0].frequency_hz);
    Explorer explorer(setup, nullptr, 5);
    EXPECT_EQ(explorer.run({world.to_local(scene.transmitters[0].position)}, {0}, 3 * kRound, {}), kRound);
    EXPECT_TRUE(explorer.was_cut_short());
    return std::pair(explorer.chain_count(), explorer.work().segments + world.backend().take_work().segments);
  };
  EXPECT_EQ(explore(2 * kRound), explore(kRound));
}

TEST_P(Invariance, TheLimitOnPathsKeepsTheStrongestAndIsReported) {
  Scene scene = busy_block();
  scene.solver.transmission = scene.solver.over_roof = false;
  const Results whole = solve(scene);
  EXPECT_FALSE(warns_of(whole, "paths_per_link"));
  scene.solver.paths_per_link = 1;
  const Results capped = solve(scene);
  EXPECT_FALSE(warns_of(capped, "paths_per_link")) << "one path carries all that matters here";
  ASSERT_EQ(capped.paths->links[0].paths.size(), 1);
  EXPECT_EQ(capped.paths->links[0].paths[0].gain, std::ranges::max(whole.paths->links[0].paths, {}, &Path::gain).gain);

  // Several edges of the block serve a low link across it about equally.
  scene.transmitters[0].position = {-40, 0, 2};
  scene.receivers = {receiver_at({40, -14, 1.5})};
  EXPECT_TRUE(warns_of(solve(scene), "paths_per_link"));
}

TEST(TiedPaths, KeepOneOrderHoweverTheyWereFound) {
  // Paths through hollow blocks pair up with one delay, power and direction at both ends.
  const Scene scene = parse_scene(R"(
frequency: 3.5 GHz
geometry: [{city: {blocks: [2, 2], seed: 3}}]
buildings: {model: shell}
transmitters: [{position: [0, 0, 30]}]
receivers: {random: {count: 12, seed: 1}}
solver: {rays: 3e4, max_depth: 4, diffraction: false}
)",
                                  "town", {});
  const Results results = Simulator(scene, open_backend({.choice = BackendChoice::cpu})).solve();
  int ties = 0;
  for (const Link& link : results.paths->links) {
    for (size_t i = 1; i < link.paths.size(); ++i) {
      const Path &a = link.paths[i - 1], &b = link.paths[i];
      if (a.delay_s != b.delay_s || a.gain != b.gain || a.departure != b.departure || a.arrival != b.arrival) continue;
      ++ties;
      EXPECT_LE(link.letters(a), link.letters(b));
    }
  }
  EXPECT_GT(ties, 0);
}

}  // namespace
}  // namespace rfsim::test
