// Written from the manual of commit 9b88eca, and not to be edited to make it pass. Run it in a copy of
// tests/releases/town.

#include <cmath>
#include <iostream>
#include <rfsim/rfsim.hpp>

namespace {

void require(bool holds, const std::string& what) {
  if (!holds) throw std::runtime_error("not true: " + what);
}

bool is_refused(const std::function<void()>& call) {
  try {
    call();
  } catch (const rfsim::InputError&) {
    return true;
  }
  return false;
}

/// A mast and a receiver in front of a metal wall.
rfsim::Scene scene_built_in_code() {
  rfsim::Scene scene;
  const auto mesh = std::make_shared<rfsim::Mesh>();
  mesh->add_quad({20, -50, 0}, {20, 50, 0}, {20, 50, 40}, {20, -50, 40}, 0);
  scene.mesh = mesh;
  scene.materials.push_back(rfsim::itu_material("metal").value());
  scene.transmitters.emplace_back().position = {0, 0, 10};
  rfsim::Receiver& receiver = scene.receivers.emplace_back();
  receiver.name = "near";
  receiver.position = {-30, 0, 10};
  scene.prediction = rfsim::Prediction::traced;
  scene.solver.rays = 10'000;
  scene.solver.diffraction = false;
  scene.solver.over_roof = false;
  return scene;
}

double gain_of(const rfsim::Results& results) {
  return rfsim::link_statistics(results.paths->link(0, 0)).gain;
}

void solve_a_scene_built_in_code() {
  rfsim::Scene scene = scene_built_in_code();
  rfsim::Simulator simulator(scene, rfsim::open_backend({rfsim::BackendChoice::cpu}));
  const rfsim::Results results = simulator.solve();
  const rfsim::Link& link = results.paths->link(0, 0);
  require(link.paths.size() == 2 && link.letters(link.paths[1]) == "R", "a direct path and an echo");
  const rfsim::Interaction& echo = link.interactions.at(link.paths[1].first_interaction);
  require(echo.face < 2 && simulator.face(echo.face).material == 0, "the echo comes from the metal");
  const double at_one_metre = std::pow(299'792'458 / 3.5e9 / (4 * M_PI), 2);
  require(std::abs(gain_of(results) / (at_one_metre * (1 / 900.0 + 1 / 4900.0)) - 1) < 1e-3, "the gain of two images");

  scene.transmitters[0].frequency_hz = -1;
  require(is_refused([&] { simulator.set_scene(scene); }), "a wrong value is an InputError");
  require(gain_of(simulator.solve()) == gain_of(results), "the simulator keeps the scene that it had");
}

void find_once_and_evaluate_often() {
  rfsim::Scene scene = scene_built_in_code();
  scene.transmitters[0].antenna.pattern = rfsim::Pattern::tr38901;
  rfsim::Simulator simulator(scene, rfsim::open_backend({rfsim::BackendChoice::cpu}));
  const rfsim::FoundPaths found = simulator.find_paths();
  std::vector<double> gains;
  for (const double azimuth : {0, 120, 240}) {
    scene.transmitters[0].antenna.azimuth_deg = azimuth;
    simulator.set_scene(scene);
    gains.push_back(gain_of(simulator.evaluate(found)));
  }
  require(gains[2] > gains[1] && gains[1] > gains[0], "most arrives when the antenna faces the receiver");

  const auto azimuth = rfsim::parameters_named(scene, "transmitters.0.antenna.azimuth");
  require(simulator.differentiate(found, azimuth).links.at(0).gain.at(0).db.real() > 0, "turning on west gains");

  scene.transmitters[0].position.z += 1;
  simulator.set_scene(scene);
  require(is_refused([&] { simulator.evaluate(found); }), "paths do not outlast a move");
}

void move_things() {
  rfsim::Scene scene = rfsim::parse_scene(R"(
frequency: 3.5 GHz
objects:
  bus: {box: {min: [-6, -1, 0], max: [6, 1, 3]}, material: metal, velocity: [10, 0, 0]}
transmitters: [{name: mast, position: [0, -20, 2]}]
receivers: [{name: stop, position: [0, 20, 2]}]
solver: {rays: 1e4}
)",
                                          "street", ".");
  rfsim::Simulator simulator(scene, rfsim::open_backend({rfsim::BackendChoice::cpu}));
  const double blocked = gain_of(simulator.solve());
  simulator.set_scene(rfsim::scene_at(scene, 2.5));
  require(gain_of(simulator.solve()) > 10 * blocked, "the bus has driven out of the way");
  scene.object("bus").offset = {15, 0, 0};
  simulator.set_scene(scene);
  require(gain_of(simulator.solve()) > 10 * blocked, "the bus has been moved out of the way");
}

void change_a_loaded_scene() {
  const rfsim::Scene scene = rfsim::load_scene("scene.yaml", {"solver.max_depth=1"});
  rfsim::Simulator simulator(scene, rfsim::open_backend({rfsim::backend_choice_named("cpu")}));
  const rfsim::Outcome before = rfsim::solve_outcome(simulator);
  const rfsim::Scene louder = rfsim::change_scene(scene, {"transmitters.*.power=60"});
  require(louder.mesh == scene.mesh, "the geometry is not read again");
  simulator.set_scene(louder);
  const rfsim::Outcome after = rfsim::solve_outcome(simulator);
  require(after.network.value().power_dbm[0] > before.network.value().power_dbm[0] + 19, "more power arrives");
  require(after.comparison.has_value() && !rfsim::save_outcome(after, "saved").empty(), "the outcome is saved");
}

void run_a_whole_job() {
  rfsim::JobRequest request;
  request.scene_file = "scene.yaml";
  request.backend.choice = rfsim::BackendChoice::cpu;
  require(rfsim::run_job(request).results.map.value().path_gain.size() == 200, "two maps of 10 x 10 cells");
  request.scene_file = "absent.yaml";
  require(is_refused([&] { rfsim::run_job(request); }), "a missing scene is an InputError");
}

}  // namespace

int main() try {
  solve_a_scene_built_in_code();
  find_once_and_evaluate_often();
  move_things();
  change_a_loaded_scene();
  run_a_whole_job();
  std::cout << "runs: a C++ program from the manual\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
