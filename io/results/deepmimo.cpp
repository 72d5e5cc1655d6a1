#include "io/results/deepmimo.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "io/format/npy.hpp"
#include "io/format/zip.hpp"
#include "io/results/summary.hpp"
#include "sim/physics/buildings.hpp"
#include "sim/physics/material.hpp"
#include "sim/plan/plan.hpp"
#include "sim/scene/checks.hpp"

namespace rfsim {
namespace {

/// The package's own limit. Longer paths keep their first points.
constexpr uint32_t kMostScenarioPoints = 10;

struct PathMatrix {
  const char* name;
  double (*of)(const Path&);
};

/// Anticlockwise from east, and down from the zenith.
double mathematical_azimuth(Vec3f direction) {
  return std::remainder(90 - azimuth_deg(direction), 360);
}

// Between the first ports of single elements, for 1 W: the package adds arrays itself.
constexpr PathMatrix kPathMatrices[] = {
    {"power", [](const Path& path) { return 10 * std::log10(std::norm(std::complex<double>(path.ports[0]))); }},
    {"phase", [](const Path& path) { return std::arg(path.ports[0]) * 180 / kPi<double>; }},
    {"delay", [](const Path& path) { return path.delay_s; }},
    {"aoa_az", [](const Path& path) { return mathematical_azimuth(path.arrival); }},
    {"aoa_el", [](const Path& path) { return 90 - elevation_deg(path.arrival); }},
    {"aod_az", [](const Path& path) { return mathematical_azimuth(path.departure); }},
    {"aod_el", [](const Path& path) { return 90 - elevation_deg(path.departure); }}};

std::string matrix_file(const char* name, size_t transmitter) {
  return fmt::format("{}_t000_tx{:03}_r001.npy", name, transmitter);
}

/// A decimal digit for each interaction. A bend over a roof counts as a diffraction.
double interaction_code(const Link& link, const Path& path) {
  double code = 0;
  for (uint32_t i = 0; i < std::min(path.interaction_count, kMostScenarioPoints); ++i) {
    const char letter = link.interactions[path.first_interaction + i].letter;
    code = 10 * code + static_cast<double>(std::string_view(" RDST").find(letter == 'O' ? 'D' : letter));
  }
  return code;
}

std::vector<const Path*> by_falling_power(const Link& link, size_t most) {
  std::vector<const Path*> paths;
  for (const Path& path : link.paths) {
    if (std::norm(path.ports[0]) > 0) paths.push_back(&path);
  }
  std::ranges::stable_sort(paths, std::greater(), [](const Path* path) { return std::norm(path->ports[0]); });
  paths.resize(std::min(most, paths.size()));
  return paths;
}

void append_point(Vec3d point, std::vector<float>& numbers) {
  for (int axis = 0; axis < 3; ++axis) numbers.push_back(static_cast<float>(point[axis]));
}

void write_matrices(const std::filesystem::path& folder, const Scene& scene, const PathResults& results,
                    size_t sender) {
  const uint64_t receivers = results.receivers, most = scene.channel.value_or(ChannelSettings{}).max_paths;
  std::vector<std::vector<const Path*>> chosen;
  uint64_t depth = 1;
  for (size_t receiver = 0; receiver < receivers; ++receiver) {
    for (const Path* path : chosen.emplace_back(by_falling_power(results.link(sender, receiver), most)))
      depth = std::clamp<uint64_t>(path->interaction_count, depth, kMostScenarioPoints);
  }
  const auto for_each_path = [&](const auto& use) {
    for (size_t receiver = 0; receiver < receivers; ++receiver) {
      for (size_t i = 0; i < chosen[receiver].size(); ++i)
        use(receiver * most + i, results.link(sender, receiver), *chosen[receiver][i]);
    }
  };
  for (const PathMatrix& matrix : kPathMatrices) {
    std::vector<float> values(receivers * most, NAN);
    for_each_path(
        [&](size_t at, const Link& /*link*/, const Path& path) { values[at] = static_cast<float>(matrix.of(path)); });
    write_npy(folder / matrix_file(matrix.name, sender), {receivers, most}, values);
  }
  std::vector<double> codes(receivers * most, NAN);
  std::vector<float> points(codes.size() * depth * 3, NAN), own, places;
  for_each_path([&](size_t at, const Link& link, const Path& path) {
    codes[at] = interaction_code(link, path);
    own.clear();
    for (const Vec3d point : link.points(path)) append_point(point, own);
    std::copy_n(own.begin(), std::min(own.size(), depth * 3), &points[at * depth * 3]);
  });
  write_npy(folder / matrix_file("inter", sender), {receivers, most}, codes);
  write_npy(folder / matrix_file("inter_pos", sender), {receivers, most, depth, 3}, points);
  for (const Receiver& receiver : scene.receivers) append_point(receiver.position, places);
  write_npy(folder / matrix_file("rx_pos", sender), {receivers, 3}, places);
  places.clear();
  append_point(scene.transmitters[sender].position, places);
  write_npy(folder / matrix_file("tx_pos", sender), {1, 3}, places);
}

/// Returns what params.json says of it.
Json write_scenario_mesh(const std::filesystem::path& folder, const Scene& scene) {
  const std::shared_ptr<const Mesh> mesh = whole_mesh(scene);
  struct Faces {
    std::vector<int32_t> corners, materials;
  };
  std::map<uint32_t, Faces> by_object;
  for (size_t i = 0; i < mesh->triangles.size(); ++i) {
    Faces& faces = by_object[mesh->object_of(i)];
    faces.corners.insert(faces.corners.end(), mesh->triangles[i].begin(), mesh->triangles[i].end());
    faces.materials.push_back(static_cast<int32_t>(mesh->materials[i]));
  }
  Json objects = Json::array();
  ZipEntries corners, materials;
  for (const auto& [object, faces] : by_object) {
    const std::string key = fmt::format("obj_{}", objects.size());
    const Material& material = scene.materials[faces.materials.front()];
    const bool is_ground = material.role == MaterialRole::ground || material.role == MaterialRole::terrain ||
                           material.itu_name.ends_with("_ground");
    const bool is_added = object != kNone && object >= scene.mesh->object_names.size();
    objects.push_back({{"name", object == kNone ? key : mesh->object_names[object]},
                       {"label", is_added ? "objects" : (is_ground ? "terrain" : "buildings")},
                       {"id", objects.size()},
                       {"mesh_key", key}});
    corners.emplace_back(key + ".npy", npy_bytes({faces.materials.size(), 3}, faces.corners));
    materials.emplace_back(key + ".npy", npy_bytes({faces.materials.size()}, faces.materials));
  }
  std::vector<float> vertices;
  for (const Vec3d vertex : mesh->vertices) append_point(vertex, vertices);
  write_npy(folder / "vertices.npy", {mesh->vertices.size(), 3}, vertices);
  write_zip(folder / "faces.npz", corners);
  write_zip(folder / "materials.npz", materials);
  write_file(folder / "objects.json", json_text(objects, -1));
  return {{"num_scenes", 1},
          {"n_objects", objects.size()},
          {"n_vertices", mesh->vertices.size()},
          {"n_faces", mesh->triangles.size()},
          {"n_triangular_faces", mesh->triangles.size()},
          {"representation", "mesh"}};
}

Json scenario_materials(const Scene& scene, double frequency_hz) {
  Json all = Json::object();
  for (const Material& material : scene.materials) {
    const std::complex<double> permittivity = relative_permittivity(material, frequency_hz);
    const double roughness = roughness_of(material, scene, frequency_hz);
    const size_t id = all.size();
    all[fmt::format("material_{}", id)] = {
        {"id", id},
        {"name", material.name},
        {"permittivity", permittivity.real()},
        {"conductivity", conductivity_of(material, frequency_hz)},
        {"scattering_model",
         roughness == 0 ? "none" : (material.lobe == ScatteringLobe::lambertian ? "lambertian" : "directive")},
        {"scattering_coefficient", roughness},
        {"cross_polarization_coefficient", material.cross_polarization},
        {"thickness", std::isfinite(thickness_of(material)) ? thickness_of(material) : 0}};
  }
  return all;
}

/// The most interactions with any of these letters that one path has.
uint32_t most_in_a_path(const PathResults& results, std::string_view letters) {
  ptrdiff_t most = 0;
  const auto counts = [&](const Interaction& each) { return letters.find(each.letter) != std::string_view::npos; };
  for (const Link& link : results.links) {
    for (const Path& path : link.paths) {
      const auto first = link.interactions.begin() + path.first_interaction;
      most = std::max(most, std::count_if(first, first + path.interaction_count, counts));
    }
  }
  return most;
}

Json scenario_tracing(const Scene& scene, const PathResults& results) {
  const SolverSettings& solver = scene.solver;
  const auto depth_if = [&](bool is_on) { return is_on ? solver.depth() : 0; };
  // Bends over roofs, and what goes on beyond the depth, have no setting that limits them.
  const auto at_least = [&](uint32_t setting, std::string_view letters) {
    return std::max(setting, most_in_a_path(results, letters));
  };
  return {{"raytracer_name", "rfsim"},
          {"raytracer_version", version()},
          {"frequency", scene.transmitters.front().frequency_hz},
          {"max_path_depth", at_least(solver.depth(), "ORTDS")},
          {"max_reflections", at_least(depth_if(solver.reflection), "R")},
          {"max_diffractions", at_least(solver.diffraction ? std::min(solver.depth(), 2U) : 0, "OD")},
          {"max_scattering", street_mechanisms(scene).scatters_twice ? 2 : (solver.scattering ? 1 : 0)},
          {"max_transmissions", at_least(depth_if(solver.transmission), "T")},
          {"diffuse_reflections", depth_if(solver.reflection)},
          {"diffuse_diffractions", 0},
          {"diffuse_transmissions", depth_if(solver.transmission)},
          {"diffuse_final_interaction_only", false},
          {"diffuse_random_phases", false},
          {"terrain_reflection", solver.reflection},
          {"terrain_diffraction", solver.over_roof},
          {"terrain_scattering", solver.scattering},
          {"num_rays", plan_paths(solver).rays},
          {"ray_casting_method", "uniform"},
          {"synthetic_array", true},
          {"ray_casting_range_az", 360.0},
          {"ray_casting_range_el", 180.0},
          {"gps_bbox", {0, 0, 0, 0}},
          {"raw_params", Json::object()}};
}

Json device_set(int id, size_t points, size_t active) {
  return {{"name", id == 0 ? "transmitters" : "receivers"},
          {"id_orig", id},
          {"id", id},
          {"is_tx", id == 0},
          {"is_rx", id != 0},
          {"num_points", points},
          {"num_active_points", active},
          {"num_ant", 1},
          {"dual_pol", false}};
}

}  // namespace

std::vector<std::string> deepmimo_files(const Scene& scene) {
  if (const Fault fault = deepmimo_fault(scene)) throw InputError(*fault);
  std::vector<std::string> files{"params.json", "objects.json", "vertices.npy", "faces.npz", "materials.npz"};
  for (size_t sender = 0; sender < scene.transmitters.size(); ++sender) {
    for (const PathMatrix& matrix : kPathMatrices) files.push_back(matrix_file(matrix.name, sender));
    for (const char* name : {"inter", "inter_pos", "rx_pos", "tx_pos"}) files.push_back(matrix_file(name, sender));
  }
  return files;
}

void write_deepmimo(const std::filesystem::path& folder, const Scene& scene, const PathResults& results) {
  for (size_t sender = 0; sender < results.transmitters; ++sender) write_matrices(folder, scene, results, sender);
  std::vector<bool> is_reached(results.receivers);
  for (const Link& link : results.links) is_reached[link.receiver] = is_reached[link.receiver] || !link.paths.empty();
  const Json sets{
      {"txrx_set_0", device_set(0, results.transmitters, results.transmitters)},
      {"txrx_set_1", device_set(1, results.receivers, std::count(is_reached.begin(), is_reached.end(), true))}};
  const Json params{{"version", "4.0.0"},
                    {"rt_params", scenario_tracing(scene, results)},
                    {"txrx_sets", sets},
                    {"materials", scenario_materials(scene, scene.transmitters.front().frequency_hz)},
                    {"scene", write_scenario_mesh(folder, scene)}};
  write_file(folder / "params.json", json_text(params, 1) + "\n");
}

}  // namespace rfsim
