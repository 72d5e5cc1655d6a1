#include "app/fingerprint.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "io/scene/yaml.hpp"
#include "rfsim/scene_file.hpp"

namespace rfsim {
namespace {

void add_settings(const Node& node, Checksum& sum) {
  sum.add(node.key());
  if (node.is_scalar() && !node.text().starts_with('/')) sum.add(node.text());
  for (const Node& child : node.children()) add_settings(child, sum);
}

}  // namespace

void Checksum::add(std::string_view bytes) {
  add(bytes.size());
  for (size_t at = 0; at < bytes.size(); at += sizeof(uint64_t)) {
    uint64_t word = 0;
    std::memcpy(&word, bytes.data() + at, std::min(sizeof word, bytes.size() - at));
    add(word);
  }
}

uint64_t scene_fingerprint(const Scene& scene) {
  Scene plain = scene;
  plain.solver.rays = 1;
  plain.solver.max_depth = 1;
  plain.launch = {};
  Node settings = parse_yaml(scene_to_json(plain), "scene");
  settings.erase("geometry");
  Checksum sum;
  add_settings(settings, sum);

  // Whole millimetres, because maths libraries differ in the last digits of projected and generated coordinates.
  const auto add_point = [&](Vec3d p) {
    for (const double coordinate : {p.x, p.y, p.z}) sum.add(static_cast<int64_t>(std::floor(coordinate * 1e3 + 0.37)));
  };
  const Mesh& mesh = *scene.mesh;
  for (const Vec3d& vertex : mesh.vertices) add_point(vertex);
  for (size_t i = 0; i < mesh.triangles.size(); ++i) {
    sum.add(uint64_t{mesh.triangles[i][0]} << 32 | mesh.triangles[i][1]);
    sum.add(uint64_t{mesh.triangles[i][2]} << 32 | mesh.materials[i]);
  }
  for (const Receiver& receiver : scene.receivers) add_point(receiver.position);
  for (const Transmitter& transmitter : scene.transmitters) {
    add_point(transmitter.position);
    if (!transmitter.antenna.grid) continue;
    for (const float gain : transmitter.antenna.grid->gain_dbi) sum.add(std::llround(gain * 10));
  }
  return sum.value();
}

}  // namespace rfsim
