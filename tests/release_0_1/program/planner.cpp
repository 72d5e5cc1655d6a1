// Run it in a copy of ../town.

#include <cmath>
#include <iostream>

#include "app/backends.hpp"
#include "app/job.hpp"
#include "io/scene_file.hpp"
#include "sim/path_results.hpp"
#include "sim/simulator.hpp"

namespace {

void require(bool holds, const std::string& what) {
  if (!holds) throw std::runtime_error("not true: " + what);
}

void solve_a_scene_built_in_code() {
  rfsim::Scene scene;
  const auto mesh = std::make_shared<rfsim::Mesh>();
  mesh->add_quad({20, -50, 0}, {20, 50, 0}, {20, 50, 40}, {20, -50, 40}, 0);
  scene.mesh = mesh;
  scene.materials.push_back(rfsim::itu_material("metal").value());
  scene.transmitters.emplace_back().position = {0, 0, 10};
  scene.receivers.push_back({"near", {-30, 0, 10}, {}, {}, {}});
  scene.solver.rays = 10'000;
  scene.solver.diffraction = scene.solver.over_roof = false;
  scene.launch.block = 50;
  scene.warnings.push_back("my own note");

  rfsim::Simulator simulator(scene, rfsim::open_backend({rfsim::BackendChoice::cpu, 1, 0}));
  const rfsim::PreparedGeometry& geometry = simulator.geometry();
  require(geometry.triangles.size() == 2 && simulator.backend().is_host(), "two triangles on the CPU");
  const rfsim::Results results = simulator.solve();
  const std::vector<std::string>& warnings = results.warnings;
  require(warnings.at(0) == "my own note", "warnings are strings");
  const rfsim::Link& link = results.paths->link(0, 0);
  require(link.paths.size() == 2 && link.letters(link.paths[1]) == "R", "a direct path and an echo");
  require(link.interactions.at(link.paths[1].first_interaction).letter == 'R', "an interaction has its letter");
  require(std::abs(link.points(link.paths[1]).at(0).x - 20) < 1e-3, "the echo comes from the wall");
  const double at_one_metre = std::pow(299'792'458 / 3.5e9 / (4 * M_PI), 2);
  const double expected = at_one_metre * (1 / 900.0 + 1 / 4900.0);
  require(std::abs(rfsim::link_statistics(link).gain / expected - 1) < 1e-3, "the gain is that of two images");
}

void change_a_loaded_scene() {
  const rfsim::Scene scene = rfsim::load_scene("scene.yaml", {"solver.max_depth=1"});
  rfsim::Simulator simulator(scene, rfsim::open_backend({rfsim::backend_choice_named("cpu")}));
  const rfsim::Outcome before = rfsim::solve_outcome(simulator);
  const rfsim::Scene louder =
      rfsim::reparse_scene(scene, rfsim::scene_to_json(scene), "saved", ".", {"transmitters.*.power=60"});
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
  try {
    rfsim::run_job(request);
  } catch (const rfsim::InputError&) {
    return;
  }
  require(false, "a missing scene is an InputError");
}

}  // namespace

int main() try {
  solve_a_scene_built_in_code();
  change_a_loaded_scene();
  run_a_whole_job();
  std::cout << "runs: a C++ program for release 0.1\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
