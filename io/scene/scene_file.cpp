#include "rfsim/scene_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/files.hpp"
#include "base/text.hpp"
#include "io/scene/antenna_section.hpp"
#include "io/scene/changes_in_code.hpp"
#include "io/scene/devices.hpp"
#include "io/scene/measurements.hpp"
#include "io/scene/planning.hpp"
#include "io/scene/settings.hpp"
#include "io/scene/slips.hpp"
#include "io/scene/source.hpp"
#include "io/scene/surroundings.hpp"
#include "sim/physics/buildings.hpp"
#include "sim/scene/checks.hpp"
#include "sim/scene/motion.hpp"

namespace rfsim {
namespace {

/// What a scene may take over from an earlier one.
struct Reusable {
  std::shared_ptr<const SceneGeometry> geometry{};
  const Scene* receivers = nullptr;           ///< One with the same `receivers:`.
  const SceneSource* measurements = nullptr;  ///< One with the same `measurements:`.
  std::optional<Box<double>> reach{};         ///< Of the ground, in a second reading.
  std::shared_ptr<const ObjectShapes> objects{};
};

/// A section that names a table, as it can stand in a scene file anywhere.
Node with_absolute_files(Node section) {
  for (Node& entry : section.children()) {
    const bool names_file =
        entry.is_scalar() && (entry.key() == "file" ||
                              ((entry.key() == "pattern" || section.key() == "patterns") && names_pattern_file(entry)));
    if (names_file) {
      entry.set_text(entry.file().string());
    } else if (entry.is_mapping() && entry.key() != "columns") {
      entry = with_absolute_files(entry);
    }
  }
  return section;
}

class SceneReader {
 public:
  SceneReader(WrittenScene written, Reusable earlier) : earlier_(std::move(earlier)) {
    source_->written = std::move(written);
  }

  Scene read() {
    const WrittenScene& written = source_->written;
    const Node& root = written.root;
    check_keys(root);
    scene_.atmosphere.gas = version_of(root) > 1;
    read_settings(root, scene_);  // First, so that a typing mistake shows before a large mesh is read.
    scene_.warnings = written.warnings;
    take_geometry(root);
    fill_in_model(root);
    if (!written.transmitters) root.fail("'transmitters' is missing");
    scene_.warnings.append(written.transmitters->warnings());
    read_transmitters(written.transmitters->node(), root, version_of(root), land_, scene_);
    choose_effort(root);
    if (written.receivers) take_receivers(*written.receivers);
    if (const Node* measurements = root.find("measurements")) take_measurements(*measurements);
    const SceneGeometry& geometry = *source_->geometry;
    if (const Node* map = root.find("map")) read_map(*map, geometry.subject, land_, scene_);
    scene_.objects = read_objects(root, *source_->objects, land_);
    settle_at_start(scene_);
    check_requests(root);
    // Only now is it known how far the ground has to reach, and heights depend on it.
    if (const Box<double> reach = geometry.ground_room.reach_for(area_in_use(scene_));
        !earlier_.reach && (reach.min != geometry.reach.min || reach.max != geometry.reach.max)) {
      return SceneReader(written, {.reach = reach}).read();
    }
    scene_.indoor = geometry.format_version > 1 && (geometry.has_rooms || is_indoor_job(scene_));
    root.read("indoor", scene_.indoor);
    if (const Node* goal = root.find("optimize")) scene_.optimize = read_optimize(*goal, scene_);
    warn_of_slips(root, land_, geometry, scene_);
    scene_.origin = land_.origin;

    std::vector<Receiver> receivers = std::exchange(scene_.receivers, {});
    source_->as_read = scene_;
    scene_.receivers = std::move(receivers);
    scene_.source = source_;
    return std::move(scene_);
  }

 private:
  static void check_keys(const Node& root) {
    root.allow({"frequency",    "bandwidth",      "origin",    "geometry",     "materials", "vegetation", "atmosphere",
                "transmitters", "receivers",      "channel",   "measurements", "map",       "network",    "solver",
                "launch",       "format_version", "buildings", "prediction",   "earth",     "land_cover", "blend",
                "indoor",       "population",     "profiles",  "optimize",     "objects",   "time",       "deepmimo"});
  }

  static uint32_t version_of(const Node& root) {
    const Node* version = root.find("format_version");
    if (version == nullptr) return kSceneFormatVersion;
    if (version->number() != 1 && version->number() != kSceneFormatVersion)
      version->fail(fmt::format("this rfsim reads versions 1 and {}", kSceneFormatVersion));
    return static_cast<uint32_t>(version->number());
  }

  /// The defaults that follow from the geometry.
  void fill_in_model(const Node& root) {
    const SceneGeometry& geometry = *source_->geometry;
    if (!scene_.earth && scene_.terrain && has_terrain_material(scene_)) scene_.earth.emplace();
    if (!root.has("prediction") && geometry.format_version > 1 && (geometry.has_map_data || scene_.land_cover))
      scene_.prediction = Prediction::expected;
    if (scene_.prediction == Prediction::expected) return;
    if (scene_.network.location_probability != 0.5)
      root.at("network")
          .at("location_probability")
          .fail("this needs 'prediction: expected', which has a spread to take it from");
    if (const Node* cover = root.find("land_cover"))
      scene_.warnings.add("land_cover_unused", cover->where(),
                          "land cover changes only the expected level, and this scene has 'prediction: traced'");
  }

  void choose_effort(const Node& root) {
    const Node* solver = root.find("solver");
    if (solver == nullptr || !(solver->has("max_depth") || solver->has("through_walls"))) {
      scene_.solver.automatic_depth = version_of(root) > 1 && !is_town_seen_from_outside(scene_);
    }
    if (version_of(root) == 1) return;
    scene_.solver.automatic_rays = solver == nullptr || !solver->has("rays");
    if (solver == nullptr || !solver->has("sampling")) scene_.solver.sampling = Sampling::learned;
  }

  void check_requests(const Node& root) const {
    const bool has_receivers = !scene_.receivers.empty() || scene_.random_receivers;
    if (scene_.channel && !has_receivers)
      root.at("channel").fail("channels are computed for receivers, and there are none");
    if (scene_.link_profiles && !has_receivers)
      root.at("profiles").fail("profiles are drawn for receivers, and there are none");
    if (const auto fault = profiles_fault(scene_); fault && scene_.link_profiles) root.at("profiles").fail(*fault);
    if (const auto fault = deepmimo_fault(scene_); fault && scene_.exports_deepmimo) root.at("deepmimo").fail(*fault);
    for (const char* key : {"population", "optimize"}) {
      if (root.has(key) && !scene_.map) root.at(key).fail("this needs a map");
    }
    if (!scene_.map && !has_receivers && !scene_.measurements) {
      throw InputError({root.where().file},
                       "there is nothing to compute: a scene needs a map, receivers or measurements");
    }
  }

  void take_geometry(const Node& root) {
    source_->geometry =
        read_geometry(root, version_of(root), earlier_.geometry, earlier_.reach.value_or(Box<double>{}));
    const SceneGeometry& geometry = *source_->geometry;
    land_ = geometry.land;
    scene_.mesh = geometry.mesh;
    scene_.terrain = land_.terrain;
    scene_.vegetation = geometry.vegetation;
    scene_.land_cover = geometry.land_cover;
    scene_.population = geometry.population;
    scene_.warnings.append(geometry.warnings);
    const Node definitions = root.has("materials") ? root.at("materials") : Node();
    source_->objects = read_object_shapes(root, source_->geometry, earlier_.objects);
    scene_.warnings.append(source_->objects->warnings);
    const std::vector<Material>& used = source_->objects->palette.used();
    check_material_definitions(definitions, used);
    for (const Material& material : used) scene_.materials.push_back(adjusted_material(material, definitions));
  }

  /// Runs a section's reader, and notes what it does beside filling the scene.
  PlacesRead read_places(void (*reader)(const Node&, Landscape&, Scene&), const Node& section) {
    const Landscape found = land_;
    Warnings others = std::exchange(scene_.warnings, {});
    reader(section, land_, scene_);
    const bool is_worth_naming = section.is_mapping() && !section.has("random");
    return {found, land_.origin, std::exchange(scene_.warnings, std::move(others)),
            is_worth_naming ? with_absolute_files(section) : Node()};
  }

  void take_side_effects(const PlacesRead& read) {
    land_.origin = read.origin_left;
    scene_.warnings.append(read.warnings);
  }

  /// A pattern file may have another pattern for another frequency.
  [[nodiscard]] bool keeps_patterns(const Scene& earlier) const {
    const auto has_file = [](const auto& device) { return device.antenna.grid != nullptr; };
    return earlier.source->as_read.transmitters.front().frequency_hz == scene_.transmitters.front().frequency_hz ||
           (std::ranges::none_of(earlier.receivers, has_file) &&
            !(earlier.random_receivers && has_file(*earlier.random_receivers)));
  }

  void take_receivers(const DeviceSection& section) {
    if (const Scene* earlier = earlier_.receivers;
        earlier != nullptr && earlier->source->receivers.land == land_ && keeps_patterns(*earlier)) {
      scene_.receivers = earlier->receivers;
      scene_.random_receivers = earlier->random_receivers;
      source_->receivers = earlier->source->receivers;
      source_->receivers_checksum = earlier->source->receivers_checksum;
    } else {
      source_->receivers = read_places(read_receivers, section.node());
      source_->receivers_checksum = checksum_of_receivers(scene_.receivers);
    }
    scene_.warnings.append(section.warnings());
    take_side_effects(source_->receivers);
  }

  void take_measurements(const Node& section) {
    const SceneSource* earlier = earlier_.measurements;
    if (earlier != nullptr && earlier->measurements.land == land_ &&
        std::ranges::equal(earlier->as_read.transmitters, scene_.transmitters, {}, &Device::name, &Device::name)) {
      scene_.measurements = earlier->as_read.measurements;
      source_->measurements = earlier->measurements;
    } else {
      source_->measurements = read_places(read_measurements, section);
    }
    take_side_effects(source_->measurements);
  }

  Reusable earlier_;
  std::shared_ptr<SceneSource> source_ = std::make_shared<SceneSource>();
  Landscape land_;
  Scene scene_;
};

void add_overrides(const std::vector<std::string>& assignments, const std::filesystem::path& folder,
                   std::vector<Override>& changes) {
  for (const std::string& assignment : assignments) changes.push_back(Override::parse(assignment, folder));
}

Scene read_scene(const std::string& bytes, const std::string& name, const std::filesystem::path& base_dir,
                 const std::vector<std::string>& overrides, const Scene* previous,
                 const std::filesystem::path& file = {}) {
  // The scene may be changed later, from another working folder.
  const auto folder = base_dir.empty() ? std::filesystem::current_path() : std::filesystem::absolute(base_dir);
  Scene scene;
  read_typed_yaml(bytes, name, folder, [&](Node root) {
    if (root.is_null()) root.fail("the scene is empty");
    // A bare `map:` asks for the defaults, and `map: null` for no map.
    root.children().remove_if([](const Node& section) { return section.says_null(); });
    WrittenScene written;
    written.root = std::move(root);
    written.file = file;
    written.folder = folder;
    std::vector<Override> changes;
    add_overrides(overrides, folder, changes);
    written.apply(std::move(changes));
    Reusable earlier;
    if (previous != nullptr && previous->source)
      earlier = {.geometry = previous->source->geometry, .objects = previous->source->objects};
    scene = SceneReader(std::move(written), earlier).read();
  });
  return scene;
}

Scene change_as_written(const Scene& scene, const std::vector<std::string>& overrides) {
  const SceneSource& source = *scene.source;
  WrittenScene written = source.written;
  std::vector<Override> changes = changes_in_code(scene, source);
  add_overrides(overrides, written.folder, changes);
  const auto stays = [&](std::string_view section) {
    return std::ranges::none_of(changes, [&](const Override& change) { return change.key[0].text == section; });
  };
  const Reusable earlier{source.geometry,
                         stays("receivers") ? &scene : nullptr,
                         stays("measurements") ? &source : nullptr,
                         {},
                         source.objects};
  written.apply(std::move(changes));
  return SceneReader(std::move(written), earlier).read();
}

}  // namespace

Scene load_scene(const std::filesystem::path& file, const std::vector<std::string>& overrides) {
  const std::filesystem::path found = find_file(file.string(), {}, {});
  return read_scene(read_bytes(found, limits::kYamlFileBytes), found.string(), found.parent_path(), overrides, nullptr,
                    std::filesystem::absolute(found));
}

Scene parse_scene(const std::string& text, const std::string& name, const std::filesystem::path& base_dir,
                  const std::vector<std::string>& overrides) {
  return read_scene(text, name, base_dir, overrides, nullptr);
}

Scene reparse_scene(const Scene& previous, const std::string& text, const std::string& name,
                    const std::filesystem::path& base_dir, const std::vector<std::string>& overrides) {
  return read_scene(text, name, base_dir, overrides, &previous);
}

Scene change_scene(const Scene& scene, const std::vector<std::string>& overrides) {
  if (!scene.source) throw InputError("this scene was built in code, so overrides cannot change it");
  try {
    return change_as_written(scene, overrides);
  } catch (const InputError& as_written) {
    // Release 0.1 took keys that only the scene with its defaults has, such as `velocity.0`.
    std::optional<Scene> changed;
    try {
      changed = reparse_scene(scene, scene_to_json(scene), "scene", scene.source->written.folder, overrides);
    } catch (const InputError&) {
      throw as_written;
    }
    const auto is_of_measurements = [](const std::string& change) { return change.starts_with("measurements"); };
    if (changed->source->geometry != scene.source->geometry || std::ranges::any_of(overrides, is_of_measurements))
      return *changed;
    changed->source = scene.source;  // So that only what differs replaces what was written.
    return change_as_written(*changed, {});
  }
}

}  // namespace rfsim
