#include "app/fingerprint.hpp"

#include <array>
#include <cmath>

#include "io/format/checksum.hpp"
#include "io/format/output_file.hpp"
#include "io/scene/yaml.hpp"
#include "rfsim/scene_file.hpp"
#include "sim/physics/buildings.hpp"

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
  plain.solver.rays = 1;
  plain.solver.max_depth = 1;
  plain.launch = {};
  Node settings = parse_yaml(scene_to_json(plain), "scene");
  settings.erase("geometry");
  // Stored sweeps have fingerprints without these, so they count only where they change the work.
  settings.erase("buildings");
  settings.erase("indoor");
  settings.find("network")->erase("location_probability");
  if (scene.prediction == Prediction::traced) settings.erase("prediction");
  settings.set("format_version", uint32_t{1});
  Checksum sum;
  if (has_facades(scene)) sum.add(static_cast<uint64_t>(scene.buildings.entry));
  if (scene.vegetation.mesh && scene.vegetation.saturates) sum.add(uint64_t{1});
  add_settings(settings, sum);

  // Whole millimetres, because maths libraries differ in the last digits of projected and generated coordinates.
  const auto add_point = [&](Vec3d p) {
    const auto whole_mm = [](double coordinate) { return static_cast<int64_t>(std::floor(coordinate * 1e3 + 0.37)); };
    sum.add(bytes_of(std::array{whole_mm(p.x), whole_mm(p.y), whole_mm(p.z)}));
  };
  const Mesh& mesh = *scene.mesh;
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

}  // namespace rfsim
