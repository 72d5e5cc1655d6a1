#include "tests/support/scenes.hpp"

#include <limits>

namespace rfsim::test {

double to_db(double ratio) {
  return 10 * std::log10(ratio);
}

double free_space_gain(double distance_m, double wavelength_m) {
  return square(wavelength_m / (4 * kPi<double> * distance_m));
}

Transmitter transmitter_at(Vec3d position) {
  Transmitter transmitter;
  transmitter.name = "tx";
  transmitter.position = position;
  transmitter.frequency_hz = kFrequencyHz;
  return transmitter;
}

MapGrid centered_map(double width_m, double depth_m, double cell_m, double height_m) {
  const auto cells = [&](double size) { return static_cast<uint32_t>(std::ceil(size / cell_m)); };
  return {-width_m / 2, -depth_m / 2, cell_m, cells(width_m), cells(depth_m), height_m};
}

uint32_t add_material(Scene& scene, const std::string& itu_name, double thickness_m) {
  scene.materials.push_back(itu_material(itu_name).value());
  scene.materials.back().thickness_m = thickness_m;
  return static_cast<uint32_t>(scene.materials.size() - 1);
}

void edit_mesh(Scene& scene, const std::function<void(Mesh&)>& edit) {
  auto mesh = std::make_shared<Mesh>(*scene.mesh);
  edit(*mesh);
  scene.mesh = mesh;
}

void add_post(Mesh& mesh, Vec3d middle, double radius_m, double length_m, int sides, uint32_t material) {
  const Vec3d up{0, 0, length_m / 2};
  const auto rim = [&](int side) {
    const double angle = 0.1 + 2 * kPi<double> * (side % sides) / sides;
    return middle + Vec3d{std::cos(angle), std::sin(angle), 0} * radius_m;
  };
  for (int side = 0; side < sides; ++side) {
    const Vec3d a = rim(side), b = rim(side + 1);
    mesh.add_quad(a - up, b - up, b + up, a + up, material);
    for (const Vec3d end : {up, -up}) mesh.append({{middle + end, a + end, b + end}, {{0, 1, 2}}, {material}});
  }
}

void add_ellipsoid(Mesh& mesh, Vec3d middle, Vec3d radii_m, int rings, uint32_t material) {
  const auto point = [&](int ring, int side) {
    const double zenith = kPi<double> * ring / rings, azimuth = kPi<double> * side / rings;
    return middle + Vec3d{radii_m.x * std::sin(zenith) * std::cos(azimuth),
                          radii_m.y * std::sin(zenith) * std::sin(azimuth), radii_m.z * std::cos(zenith)};
  };
  for (int ring = 0; ring < rings; ++ring) {
    for (int side = 0; side < 2 * rings; ++side)
      mesh.add_quad(point(ring, side), point(ring + 1, side), point(ring + 1, side + 1), point(ring, side + 1),
                    material);
  }
}

Scene empty_scene(Vec3d transmitter) {
  Scene scene;
  scene.transmitters = {transmitter_at(transmitter)};
  scene.atmosphere.gas = false;
  scene.solver.rays = 1'000'000;
  scene.solver.transmission = scene.solver.scattering = scene.solver.diffraction = scene.solver.over_roof = false;
  return scene;
}

Scene ground_scene() {
  Scene scene = empty_scene({-50, -50, 10});
  const uint32_t concrete = add_material(scene, "concrete", std::numeric_limits<double>::infinity());
  edit_mesh(scene, [&](Mesh& mesh) {
    mesh.add_quad({-1000, -1000, 0}, {1000, -1000, 0}, {1000, 1000, 0}, {-1000, 1000, 0}, concrete);
  });
  return scene;
}

Scene block_scene(const std::string& box_material) {
  Scene scene = ground_scene();
  scene.transmitters[0].position = {-40, 3, 25};
  const uint32_t material = add_material(scene, box_material);
  edit_mesh(scene, [&](Mesh& mesh) { mesh.add_box({-10, -10, 0}, {10, 10, 15}, material); });
  return scene;
}

Scene room_scene() {
  Scene scene = empty_scene({2.1, 3.3, 1.2});
  const uint32_t metal = add_material(scene, "metal");
  edit_mesh(scene, [&](Mesh& mesh) { mesh.add_box({0, 0, 0}, {10, 8, 3}, metal); });
  return scene;
}

}  // namespace rfsim::test
