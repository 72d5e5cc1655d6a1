// rfsim_time: solves a scene again and again in one process, and prints the warm timings as JSON.

#include <fmt/core.h>

#include <iostream>

#include "base/stopwatch.hpp"
#include "io/document/yaml.hpp"
#include "io/format/npy.hpp"
#include "rfsim/backend.hpp"
#include "rfsim/job.hpp"
#include "rfsim/paths.hpp"
#include "rfsim/scene_file.hpp"
#include "rfsim/simulator.hpp"

namespace rfsim {
namespace {

constexpr const char* kUsage =
    "usage: rfsim_time scene.yaml [--backend cpu|gpu] [--threads N] [--set KEY=VALUE]... [--repeats N]\n"
    "                             [--out DIR [--geometry]] [--then KEY=VALUE]...\n"
    "Solves once to warm up and then N times (default 5; 0 reports that first solve). --out writes gain.npy and\n"
    "error.npy, with indoor.npy and line_of_sight.npy or with receivers.npy; --geometry adds the triangles.\n"
    "--then makes each change in turn afterwards, and times it until it is set, and up to the network's new layers.";

struct TimeOptions {
  std::filesystem::path scene, out;
  std::vector<std::string> overrides, changes;
  BackendOptions backend{};
  uint64_t repeats = 5;
  bool geometry = false;
};

TimeOptions parse_time_options(const std::vector<std::string>& words) {
  TimeOptions options;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    const auto value = [&] {
      if (++i == words.size()) throw InputError(word + " needs a value");
      return Node::mapping().set(word, words[i]).at(word);
    };
    if (word == "--backend") {
      options.backend.choice = value().choice({"cpu", "gpu"}) == 0 ? BackendChoice::cpu : BackendChoice::gpu;
    } else if (word == "--threads") {
      options.backend.threads = value().count(1, 4096);
    } else if (word == "--set") {
      options.overrides.push_back(value().text());
    } else if (word == "--then") {
      options.changes.push_back(value().text());
    } else if (word == "--repeats") {
      options.repeats = value().count(0, 1'000'000);
    } else if (word == "--out") {
      options.out = value().text();
    } else if (word == "--geometry") {
      options.geometry = true;
    } else if (word.starts_with("-") || !options.scene.empty()) {
      throw InputError(kUsage);
    } else {
      options.scene = word;
    }
  }
  if (options.scene.empty()) throw InputError(kUsage);
  return options;
}

void write_points(const std::filesystem::path& file, const std::vector<Vec3d>& points) {
  std::vector<double> flat;
  for (const Vec3d& p : points) flat.insert(flat.end(), {p.x, p.y, p.z});
  write_npy(file, {points.size(), 3}, flat);
}

void write_gains(const Scene& scene, const Results& results, const std::filesystem::path& out) {
  if (const auto& map = results.map) {
    write_npy(out / "gain.npy", {map->transmitters, map->grid.rows, map->grid.columns}, map->path_gain);
    write_npy(out / "error.npy", {map->transmitters, map->grid.rows, map->grid.columns}, map->error_db);
    write_npy(out / "line_of_sight.npy", {map->transmitters, map->grid.rows, map->grid.columns}, map->line_of_sight);
    write_npy(out / "indoor.npy", {map->grid.rows, map->grid.columns}, map->indoor);
  } else if (results.paths) {
    std::vector<double> gains;
    std::vector<double> errors;
    for (const Link& link : results.paths->links) {
      gains.push_back(link_statistics(link).gain);
      errors.push_back(link.sampling_error_db);
    }
    write_npy(out / "error.npy", {scene.transmitters.size(), scene.receivers.size()}, errors);
    write_npy(out / "gain.npy", {scene.transmitters.size(), scene.receivers.size()}, gains);
    std::vector<Vec3d> positions;
    for (const Receiver& receiver : scene.receivers) positions.push_back(receiver.position);
    write_points(out / "receivers.npy", positions);
  }
}

/// Returns each material's ITU name and thickness.
Node write_geometry(const Scene& scene, const std::filesystem::path& out) {
  const Mesh& mesh = *scene.mesh;
  std::vector<int32_t> corners;
  for (const auto& triangle : mesh.triangles) corners.insert(corners.end(), triangle.begin(), triangle.end());
  write_points(out / "vertices.npy", mesh.vertices);
  write_npy(out / "triangles.npy", {mesh.triangles.size(), 3}, corners);
  write_npy(out / "materials.npy", {mesh.materials.size()},
            std::vector<int32_t>(mesh.materials.begin(), mesh.materials.end()));
  Nodes materials;
  for (const Material& m : scene.materials)
    materials.push_back(Node::list({Node::of(m.itu_name), Node::of(m.thickness_m)}));
  return Node::list(materials);
}

void time_scene(const TimeOptions& options) {
  std::shared_ptr<Backend> backend = open_backend(options.backend);
  const Stopwatch load_watch;
  Scene scene = load_scene(options.scene, options.overrides);
  const double load_ms = load_watch.elapsed_ms();
  Simulator simulator(std::move(scene), std::move(backend));

  Results results;
  if (options.repeats > 0) results = simulator.solve();
  std::vector<double> solve_ms, trace_ms, ray_kernel_ms, cell_passes_ms, download_ms;
  do {
    results = {};
    const Stopwatch watch;
    results = simulator.solve();
    solve_ms.push_back(watch.elapsed_ms());
    trace_ms.push_back(results.timing_ms.trace);
    ray_kernel_ms.push_back(results.timing_ms.ray_kernel);
    cell_passes_ms.push_back(results.timing_ms.cell_passes);
    download_ms.push_back(results.timing_ms.download);
  } while (solve_ms.size() < options.repeats);

  const uint64_t paths = results.paths ? results.paths->path_count() : 0;
  Node facts = Node::mapping();
  facts.set("backend", results.backend).set("device", results.device).set("triangles", results.triangles);
  facts.set("rays", results.rays).set("segments", results.segments).set("paths", paths);
  facts.set("block", results.launch.block).set("grid", results.launch.grid).set("registers", results.launch.registers);
  facts.set("load_ms", load_ms).set("build_ms", results.timing_ms.build).set("upload_ms", results.timing_ms.upload);
  facts.set("device_init_ms", results.timing_ms.device_init).set("solve_ms", solve_ms).set("trace_ms", trace_ms);
  facts.set("ray_kernel_ms", ray_kernel_ms).set("cell_passes_ms", cell_passes_ms).set("download_ms", download_ms);
  if (!options.out.empty()) {
    std::filesystem::create_directories(options.out);
    write_gains(simulator.scene(), results, options.out);
    if (options.geometry) facts.set("materials", write_geometry(simulator.scene(), options.out));
  }
  std::vector<double> apply_ms, change_ms;
  for (const std::string& change : options.changes) {
    const Stopwatch watch;
    simulator.set_scene(change_scene(simulator.scene(), {change}));
    apply_ms.push_back(watch.elapsed_ms());
    const Outcome outcome = solve_outcome(simulator);
    change_ms.push_back(watch.elapsed_ms());
  }
  fmt::print("{}\n", to_json(facts.set("apply_ms", apply_ms).set("change_ms", change_ms)));
}

}  // namespace
}  // namespace rfsim

int main(int argc, char** argv) {
  try {
    rfsim::time_scene(rfsim::parse_time_options({argv + 1, argv + argc}));
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "rfsim_time: " << error.what() << '\n';
    return dynamic_cast<const rfsim::InputError*>(&error) ? 2 : 1;
  }
}
