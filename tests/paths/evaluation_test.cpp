#include <gmock/gmock.h>

#include <algorithm>

#include "tests/physics/maths.hpp"
#include "tests/support/links.hpp"

namespace rfsim::test {
namespace {

using testing::Contains;
using testing::Field;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// Every mechanism, with receivers in shadow, in the light and indoors.
Scene rough_block() {
  Scene scene = quick(block_scene(), 20'000);
  scene.solver.transmission = scene.solver.diffraction = scene.solver.over_roof = scene.solver.scattering = true;
  scene.solver.max_depth = 3;
  scene.materials[1].scattering = 0.4;
  scene.transmitters.push_back(transmitter_at({30, 30, 5}));
  scene.receivers = {receiver_at({40, -2, 1.5}), receiver_at({-22, -7, 3}), receiver_at({3, 4, 2})};
  return scene;
}

class Evaluation : public PathTest {
 protected:
  /// Finds the paths in one scene and evaluates them in another.
  [[nodiscard]] Results evaluate(const Scene& found_in, const Scene& scene) const {
    Simulator simulator(found_in, backend);
    const FoundPaths found = simulator.find_paths();
    simulator.set_scene(scene);
    return simulator.evaluate(found);
  }
};
RUN_ON_EVERY_BACKEND(Evaluation);

TEST_P(Evaluation, OfUnchangedPathsIsTheSolveToTheBit) {
  const Scene scene = rough_block();
  const Results evaluated = evaluate(scene, scene);
  EXPECT_TRUE(std::ranges::equal(evaluated.paths->links, links(scene), identical));
  EXPECT_EQ(evaluated.rays, 0);
  for (const char letter : {'R', 'T', 'D', 'S', 'O'}) {
    EXPECT_TRUE(std::ranges::any_of(evaluated.paths->links, [&](const Link& link) {
      return gain_with(link, letter) > 0;
    })) << letter;
  }
}

TEST_P(Evaluation, ForOtherAntennasMaterialsAndFrequenciesIsAFreshSolve) {
  Scene scene = rough_block();
  scene.solver.scattering = false;  // Diffuse paths are samples, and those of two searches differ.
  Simulator simulator(scene, backend);
  const FoundPaths found = simulator.find_paths();
  Dice dice(7);
  for (int trial = 0; trial < 4; ++trial) {
    for (Transmitter& transmitter : scene.transmitters) {
      transmitter.frequency_hz = dice.between(1e9, 6e9);
      transmitter.velocity.x = dice.between(-20, 20);
      transmitter.antenna.pattern = Pattern::tr38901;
      transmitter.antenna.azimuth_deg = dice.between(0, 360);
      transmitter.antenna.polarization = Polarization::cross;
    }
    scene.receivers[trial % 3].antenna.roll_deg = dice.between(0, 60);
    scene.materials[1].thickness_m = dice.between(0.05, 0.2);
    scene.materials[1].permittivity = dice.between(3, 8);
    scene.atmosphere.clutter_db_per_m = dice.between(0, 0.05);
    simulator.set_scene(scene);
    const std::vector<Link> reused = simulator.evaluate(found).paths->links, fresh = links(scene);
    for (size_t i = 0; i < fresh.size(); ++i) {
      EXPECT_NEAR(gain_db(reused[i]), gain_db(fresh[i]), 0.002);
      EXPECT_NEAR(coherent_db(reused[i]), coherent_db(fresh[i]), 0.05);
    }
  }
}

TEST_P(Evaluation, PrunesAfterTheAntennasAreKnown) {
  Scene isotropic = rough_block();
  isotropic.solver.scattering = isotropic.solver.transmission = false;
  isotropic.solver.paths_per_link = 1;
  Scene beamed = isotropic;
  Antenna& antenna = beamed.transmitters[0].antenna;
  antenna.pattern = Pattern::sector;
  antenna.sector.h_beamwidth_deg = 10;
  antenna.sector.v_beamwidth_deg = 40;
  antenna.sector.front_to_back_db = 50;
  const auto strongest_edge = [](const Link& link) {
    const auto diffracted = [&](const Path& path) { return link.letters(path).find('D') != std::string::npos; };
    return std::ranges::find_if(link.paths, diffracted)->delay_s;
  };
  std::vector<double> delays;
  for (const double azimuth : {77, 102}) {  // At a corner of the box, and at the edge of its roof.
    antenna.azimuth_deg = azimuth;
    delays.push_back(strongest_edge(evaluate(isotropic, beamed).paths->link(0, 1)));
    EXPECT_EQ(delays.back(), strongest_edge(links(beamed)[1]));
  }
  EXPECT_NE(delays[0], delays[1]);
}

TEST_P(Evaluation, RefusesWhatMovesAPath) {
  const Scene scene = rough_block();
  Simulator simulator(scene, backend);
  const FoundPaths found = simulator.find_paths();
  const auto expect_refusal = [&](const std::string& cause, const std::function<void(Scene&)>& change) {
    Scene changed = scene;
    change(changed);
    simulator.set_scene(changed);
    EXPECT_THAT([&] { simulator.evaluate(found); }, ThrowsMessage<InputError>(HasSubstr(cause)));
  };
  expect_refusal("transmitters", [](Scene& changed) { changed.transmitters[1].position.z += 1e-3; });
  expect_refusal("receivers", [](Scene& changed) { changed.receivers.pop_back(); });
  expect_refusal("max_depth", [](Scene& changed) { changed.solver.max_depth = changed.solver.depth() + 1; });
  expect_refusal("mesh", [](Scene& changed) { edit_mesh(changed, [](Mesh& mesh) { mesh.vertices[0].z += 1; }); });
}

TEST_P(Evaluation, WarnsOfPathsThatWereNotLookedFor) {
  const Scene scene = rough_block();
  const auto unfound = Contains(Field(&Warning::kind, "paths_not_found"));
  EXPECT_THAT(evaluate(scene, scene).warnings.details(), testing::Not(unfound));
  Scene smooth = scene, opaque = scene;
  smooth.materials[1].scattering = 0;
  opaque.materials[1].thickness_m = INFINITY;
  EXPECT_THAT(evaluate(smooth, scene).warnings.details(), unfound);
  EXPECT_THAT(evaluate(opaque, scene).warnings.details(), unfound);
}

TEST_P(Evaluation, VerticesLieOnTheFacesThatTheyName) {
  Scene scene = rough_block();
  edit_mesh(scene, [](Mesh& mesh) {
    // A face that is dropped, so that the traced triangles are numbered otherwise than the scene's.
    mesh.triangles.insert(mesh.triangles.begin(), {0, 0, 1});
    mesh.materials.insert(mesh.materials.begin(), 0);
  });
  const Mesh& mesh = *scene.mesh;
  for (const Link& link : links(scene)) {
    for (const Interaction& vertex : link.interactions) {
      ASSERT_EQ(vertex.face == kNone, vertex.kind() == InteractionKind::over_roof);
      if (vertex.face == kNone) continue;
      const Vec3d point = link.origin + vertex.offset.as<double>();
      const auto arm = [&](int corner) { return mesh.vertices[mesh.triangles.at(vertex.face)[corner]] - point; };
      const Vec3d normal = normalized(cross(arm(1) - arm(0), arm(2) - arm(0)));
      EXPECT_NEAR(dot(arm(0), normal), 0, 1e-3) << vertex.letter;
      for (int i = 0; i < 3; ++i) {
        const Vec3d from = arm(i), along = normalized(arm((i + 1) % 3) - from);
        EXPECT_GT(dot(cross(from, along), normal), -1e-3) << vertex.letter;
      }
    }
  }
}

}  // namespace
}  // namespace rfsim::test
