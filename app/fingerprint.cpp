#include "app/fingerprint.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "io/document/yaml.hpp"
#include "io/format/checksum.hpp"
#include "io/format/output_file.hpp"
#include "rfsim/scene_file.hpp"
#include "rfsim/version.hpp"
#include "sim/plan/memory.hpp"
#include "sim/scene/motion.hpp"

namespace rfsim {
namespace {

void add_settings(const Node& node, Checksum& sum) {
  sum.add(node.key());
  if (node.is_scalar() && !node.text().starts_with('/')) sum.add(node.text());
  for (const Node& child : node.children()) add_settings(child, sum);
}

}  // namespace

uint32_t scene_fingerprint(const Scene& scene) {
  Scene plain = scene;
  plain.solver.rays = plain.solver.max_depth = 1;
  plain.solver.through_walls = plain.solver.more_reflections = false;
  plain.launch = {};
  Node settings = parse_yaml(scene_to_json(plain), "scene");
  settings.erase("geometry");
  settings.erase("objects");
  Checksum sum;
  add_settings(settings, sum);

  // Whole millimetres, because maths libraries differ in the last digits of projected and generated coordinates.
  const auto add_point = [&](Vec3d p) {
    const auto whole_mm = [](double coordinate) { return static_cast<int64_t>(std::floor(coordinate * 1e3 + 0.37)); };
    sum.add(bytes_of(std::array{whole_mm(p.x), whole_mm(p.y), whole_mm(p.z)}));
  };
  const std::shared_ptr<const Mesh> whole = whole_mesh(scene);
  const Mesh& mesh = *whole;
  for (const Vec3d& vertex : mesh.vertices) add_point(vertex);
  sum.add(bytes_of(mesh.triangles));
  sum.add(bytes_of(mesh.materials));
  if (scene.land_cover) sum.add(bytes_of(scene.land_cover->heights));
  for (const Receiver& receiver : scene.receivers) add_point(receiver.position);
  for (const Transmitter& transmitter : scene.transmitters) {
    add_point(transmitter.position);
    if (!transmitter.antenna.grid) continue;
    for (const float gain : transmitter.antenna.grid->gain_dbi) sum.add(std::llround(gain * 10));
  }
  return sum.value();
}

std::string run_fingerprint(const Scene& scene, const std::string& device) {
  Scene mapped = scene;
  stop_looking(mapped);
  mapped.receivers.clear();
  Checksum settings, shapes;
  for (const std::string& text : {scene_to_json(mapped), device, std::string(version())}) settings.add(text);
  for (const Transmitter& transmitter : scene.transmitters) {
    if (transmitter.antenna.grid) settings.add(bytes_of(transmitter.antenna.grid->gain_dbi));
  }
  const std::shared_ptr<const Mesh> whole = whole_mesh(scene);
  for (const Mesh* mesh : {whole.get(), scene.vegetation.mesh.get(), scene.ground_cover.get()}) {
    if (mesh == nullptr) continue;
    for (const std::string_view bytes :
         {bytes_of(mesh->vertices), bytes_of(mesh->triangles), bytes_of(mesh->materials)})
      shapes.add(bytes);
  }
  if (scene.land_cover) shapes.add(bytes_of(scene.land_cover->heights));
  // The memory at hand may decide this, and with it the windows.
  return fmt::format("{:08x}{:08x}{:d}", settings.value(), shapes.value(), keeps_layers(scene));
}

}  // namespace rfsim
