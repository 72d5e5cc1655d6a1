#pragma once
// The small scenes that many tests start from: 3.5 GHz, isotropic vertical antennas, and the defaults
// of a scene file but for what `empty_scene` names.

#include <functional>

#include "rfsim/scene.hpp"

namespace rfsim::test {

inline constexpr double kFrequencyHz = 3.5e9;
inline constexpr double kWavelengthM = kSpeedOfLight / kFrequencyHz;

double to_db(double ratio);
double free_space_gain(double distance_m, double wavelength_m = kWavelengthM);

Transmitter transmitter_at(Vec3d position);
MapGrid centered_map(double width_m, double depth_m, double cell_m, double height_m = 1.5);

/// Adds an ITU material and returns its index.
uint32_t add_material(Scene& scene, const std::string& itu_name, double thickness_m = 0.1);
/// Replaces the scene's mesh by an edited copy.
void edit_mesh(Scene& scene, const std::function<void(Mesh&)>& edit);

/// Upright, with flat ends.
void add_post(Mesh& mesh, Vec3d middle, double radius_m, double length_m, int sides, uint32_t material);
/// With twice as many faces round its equator as from pole to pole.
void add_ellipsoid(Mesh& mesh, Vec3d middle, Vec3d radii_m, int rings, uint32_t material);

/// No geometry, and one transmitter. For closed forms and short runs: 1e6 rays, no gas, and reflection alone.
Scene empty_scene(Vec3d transmitter = {0, 0, 10});
/// A concrete half-space, 2 km square, of two triangles joined along x = y. Transmitter at (-50, -50, 10).
Scene ground_scene();
/// The ground and a closed box, 20 m square and 15 m high. Transmitter at (-40, 3, 25).
Scene block_scene(const std::string& box_material = "concrete");
/// A closed metal box from the origin to (10, 8, 3). Transmitter at (2.1, 3.3, 1.2).
Scene room_scene();

}  // namespace rfsim::test
