#pragma once
// Scene files in and out. Wrong input throws InputError, naming file, line and cause.

#include <filesystem>
#include <string>
#include <vector>

#include "gradients.hpp"
#include "scene.hpp"

namespace rfsim {

/// Reads a scene file and everything it names. An override is `key.sub=value` with the value in YAML; an item of
/// a list is chosen by its index or name, as in `transmitters.north.power=40`, `transmitters[0].power=40` or
/// `transmitters."St. Anne".power=40`.
Scene load_scene(const std::filesystem::path& file, const std::vector<std::string>& overrides = {});

/// The same from YAML or JSON text. `name` stands for the file in messages; file names are relative to `base_dir`.
Scene parse_scene(const std::string& text, const std::string& name, const std::filesystem::path& base_dir,
                  const std::vector<std::string>& overrides = {});

/// The scene as if it had been read with these overrides after its earlier ones. A plain key, such as a tilt or a
/// power, only sets its member. For other keys the scene is read again, though not its geometry, receivers and
/// measurements unless they or their ground change; that throws InputError if the geometry does not come from a scene
/// file. What a program or a calibration has changed in `scene` is kept, apart from the points of its measurements.
Scene change_scene(const Scene& scene, const std::vector<std::string>& overrides);

/// What an override of this key would set, such as `materials.concrete.permittivity` or
/// `transmitters.north.antenna.azimuth`. The derivative by the key is the sum of those by its parameters.
std::vector<Parameter> parameters_named(const Scene& scene, const std::string& key);

/// The scene as it stands now, with all defaults filled in, as JSON that loads again as a scene. File names are
/// absolute. Geometry and measurements appear as the scene file named them, not as triangles and points.
std::string scene_to_json(const Scene& scene);

/// The same as YAML, for people to edit. Devices keep the latitude and longitude that they were given.
std::string scene_to_yaml(const Scene& scene);

}  // namespace rfsim
