#pragma once
// Seeded scenes of any size, frequency, polarisation and orientation, and the fields in them.

#include "geometry/transform.hpp"
#include "tests/paths/exact_fields.hpp"
#include "tests/physics/maths.hpp"
#include "tests/support/links.hpp"

namespace rfsim::test {

/// With every mechanism, and few rays.
inline Scene default_scene(Vec3d transmitter, double frequency_hz) {
  Scene scene = empty_scene(transmitter);
  scene.solver = {};
  scene.solver.rays = 20'000;
  scene.solver.receiver_rays = 2048;
  scene.transmitters[0].frequency_hz = frequency_hz;
  return scene;
}

inline double any_frequency(Dice& dice) {
  return 1e9 * std::pow(40, dice.between(0, 1));
}

inline double wavenumber_of(const Scene& scene) {
  return 2 * kPi<double> * scene.transmitters[0].frequency_hz / kSpeedOfLight;
}

/// Half of the time it stays as it is, where the path over roofs has its say.
inline Transform any_turn(Dice& dice) {
  const Vec3d axis = dice.direction();
  return Transform::rotation(axis, dice.between(0, 1) < 0.5 ? 0 : dice.between(0, 360));
}

class FieldTest : public PathTest {
 protected:
  /// The field between the first transmitter and a point, over that of free space, once all is turned. `sent` and
  /// `heard` are the directions of the electric field before that, and each is used across its ray.
  [[nodiscard]] Phasor field(Scene scene, Vec3d to, const Transform& turn, Vec3d sent, Vec3d heard) const {
    edit_mesh(scene, [&](Mesh& mesh) {
      for (Vec3d& vertex : mesh.vertices) vertex = turn.point(vertex);
    });
    Transmitter& transmitter = scene.transmitters[0];
    const double distance = length(to - transmitter.position), wavenumber = wavenumber_of(scene);
    transmitter.position = turn.point(transmitter.position);
    transmitter.antenna.polarization = Polarization::dual;
    const auto ports_for = [&](Vec3d along, Vec3f ray) {
      const Vec3d phi = normalized(cross(Vec3d{0, 0, 1}, ray.as<double>())), theta = cross(phi, ray.as<double>());
      return normalized(Vec3d{dot(turn.direction(along), theta), dot(turn.direction(along), phi), 0});
    };
    Phasor sum;
    const Link link = link_to(scene, turn.point(to), Polarization::dual);
    for (const Path& path : link.paths) {
      const Vec3d out = ports_for(sent, path.departure), in = ports_for(heard, path.arrival);
      for (int port = 0; port < 4; ++port) sum += Phasor(path.ports[port]) * in[port / 2] * out[port % 2];
    }
    return sum * std::polar(2 * wavenumber * distance, wavenumber * distance);
  }

  [[nodiscard]] Phasor field(const Scene& scene, Vec3d to, const Transform& turn, Vec3d polarisation) const {
    return field(scene, to, turn, polarisation, polarisation);
  }
};

inline double db_of(Phasor field) {
  return to_db(std::norm(field));
}

}  // namespace rfsim::test
