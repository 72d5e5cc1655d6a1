#include "rfsim/scene_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/files.hpp"
#include "base/text.hpp"
#include "io/scene/changes_in_code.hpp"
#include "io/scene/close_sheets.hpp"
#include "io/scene/plain_override.hpp"
#include "io/scene/slips.hpp"
#include "io/scene/source.hpp"
#include "io/sections/antenna_section.hpp"
#include "io/sections/devices.hpp"
#include "io/sections/map_section.hpp"
#include "io/sections/measurements.hpp"
#include "io/sections/optimize_section.hpp"
#include "io/sections/plain_keys.hpp"
#include "io/sections/settings.hpp"
#include "sim/scene/checks.hpp"
#include "sim/scene/defaults.hpp"
#include "sim/scene/motion.hpp"
#include "sim/scene/surroundings.hpp"

namespace rfsim {
namespace {

/// What a scene may take over from an earlier one.
struct Reusable {
  std::shared_ptr<const SceneGeometry> geometry{};
  const Scene* receivers = nullptr;           ///< One with the same `receivers:`.
  const SceneSource* measurements = nullptr;  ///< One with the same `measurements:`.
  std::optional<Box<double>> reach{};         ///< Of the ground, in a second reading.
  std::shared_ptr<const ObjectShapes> objects{};
  std::shared_ptr<const Mesh> mesh{};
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
    read_settings(root, scene_);  // First, so that a typing mistake shows before a large mesh is read.
    scene_.warnings = written.warnings;
    take_geometry(root);
    check_prediction(root);
    if (!written.transmitters) root.fail("'transmitters' is missing");
    scene_.warnings.append(written.transmitters->warnings());
    read_transmitters(written.transmitters->node(), root, land_, scene_);
    if (written.receivers) take_receivers(*written.receivers);
    if (const Node* measurements = root.find("measurements")) take_measurements(*measurements);
    const SceneGeometry& geometry = *source_->geometry;
    if (const Node* map = root.find("map")) read_map(*map, geometry.subject, land_, scene_);
    scene_.objects = read_objects(root, *source_->objects, land_);
    join_close_sheets(scene_, earlier_.mesh);
    settle_at_start(scene_);
    check_requests(root);
    // Only now is it known how far the ground has to reach, and heights depend on it.
    if (const Box<double> reach = geometry.ground_room.reach_for(area_in_use(scene_));
        !earlier_.reach && (reach.min != geometry.reach.min || reach.max != geometry.reach.max)) {
      return SceneReader(written, {.reach = reach}).read();
    }
    if (const Node* goal = root.find("optimize")) scene_.optimize = read_optimize(*goal, scene_);
    warn_of_slips(root, land_, geometry, scene_);
    scene_.origin = land_.origin;

    std::vector<Receiver> receivers = std::exchange(scene_.receivers, {});
    source_->as_read = std::make_shared<Scene>(scene_);
    scene_.receivers = std::move(receivers);
    scene_.source = source_;
    return std::move(scene_);
  }

 private:
  static void check_keys(const Node& root) {
    std::vector<std::string> allowed = names_of(keys::section_named("")->keys, common_transmitter_keys());
    allowed.insert(allowed.end(),
                   {"origin", "geometry", "materials", "vegetation", "land_cover", "population", "objects",
                    "transmitters", "receivers", "measurements", "optimize", "format_version"});
    for (const keys::Section& section : keys::sections()) {
      if (*section.name != 0) allowed.emplace_back(section.name);
    }
    root.allow(allowed);
  }

  void check_prediction(const Node& root) {
    if (const auto fault = location_probability_fault(scene_))
      root.at("network").at("location_probability").fail(*fault);
    if (const Node* cover = root.find("land_cover"); cover != nullptr && clutter_of(scene_) == Clutter::none)
      scene_.warnings.add("land_cover_unused", cover->where(),
                          "land cover says where clutter stands, and this scene has none; 'clutter: auto' uses it");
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
    source_->geometry = read_geometry(root, earlier_.geometry, earlier_.reach.value_or(Box<double>{}));
    const SceneGeometry& geometry = *source_->geometry;
    land_ = geometry.land;
    scene_.mesh = geometry.mesh;
    scene_.is_map_data = geometry.has_map_data;
    scene_.has_rooms = geometry.has_rooms;
    scene_.terrain = land_.terrain;
    scene_.vegetation = geometry.vegetation;
    scene_.land_cover = geometry.land_cover;
    scene_.ground_cover = geometry.ground_cover;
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
    return earlier.source->as_read->transmitters.front().frequency_hz == scene_.transmitters.front().frequency_hz ||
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
    if (earlier != nullptr && earlier->measurements.land == land_ && !section.has("antenna") &&
        std::ranges::equal(earlier->as_read->transmitters, scene_.transmitters, {}, &Device::name, &Device::name)) {
      scene_.measurements = earlier->as_read->measurements;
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

std::vector<Override> parse_overrides(const std::vector<std::string>& assignments,
                                      const std::filesystem::path& folder) {
  std::vector<Override> changes;
  changes.reserve(assignments.size());
  for (const std::string& assignment : assignments) changes.push_back(Override::parse(assignment, folder));
  return changes;
}

Scene read_scene(const std::string& bytes, const std::string& name, const std::filesystem::path& base_dir,
                 const std::vector<std::string>& overrides, const std::filesystem::path& file = {}) {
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
    written.apply(parse_overrides(overrides, folder));
    scene = SceneReader(std::move(written), {}).read();
  });
  return scene;
}

/// Nothing unless all of them are plain. Its source remembers them, for when the scene is next read.
std::optional<Scene> with_members_set(const Scene& scene, std::vector<Override>& overrides) {
  // They must choose the same transmitters then.
  if (overrides.empty() || (scene.source && !std::ranges::equal(scene.source->as_read->transmitters, scene.transmitters,
                                                                {}, &Device::name, &Device::name)))
    return std::nullopt;
  std::vector<MemberSetter> setters;
  for (const Override& change : overrides) {
    if (!setters.emplace_back(plain_setter(change, scene))) return std::nullopt;
  }
  Scene changed = scene;
  for (const MemberSetter& set : setters) set(changed);
  if (!scene.source) return changed;
  const auto source = std::make_shared<SceneSource>(*scene.source);
  std::set<std::vector<KeyStep>> keys;
  for (const Override& change : overrides) keys.insert(change.key);
  std::erase_if(source->plain_overrides, [&](const auto& earlier) { return keys.contains(earlier->key); });
  for (Override& change : overrides) source->plain_overrides.push_back(std::make_shared<Override>(std::move(change)));
  changed.source = source;
  return changed;
}

Scene read_again(const Scene& scene, const std::vector<Override>& overrides) {
  const SceneSource& source = *scene.source;
  WrittenScene written = source.written;
  Scene as_written = *source.as_read;
  std::vector<Override> changes;
  for (const auto& change : source.plain_overrides) {
    // Where a program has changed an antenna, the override may be plain no longer; the difference then has it.
    const MemberSetter set = plain_setter(*change, as_written);
    if (!set) continue;
    set(as_written);
    changes.push_back(*change);
  }
  std::ranges::move(changes_in_code(as_written, scene), std::back_inserter(changes));
  changes.insert(changes.end(), overrides.begin(), overrides.end());
  const auto stays = [&](std::string_view section) {
    return std::ranges::none_of(changes, [&](const Override& change) { return change.key[0].text == section; });
  };
  const Reusable earlier{source.geometry,
                         stays("receivers") ? &scene : nullptr,
                         stays("measurements") ? &source : nullptr,
                         {},
                         source.objects,
                         scene.mesh};
  written.apply(std::move(changes));
  return SceneReader(std::move(written), earlier).read();
}

}  // namespace

Scene load_scene(const std::filesystem::path& file, const std::vector<std::string>& overrides) {
  const std::filesystem::path found = find_file(file.string(), {}, {});
  return read_scene(read_bytes(found, limits::kYamlFileBytes), found.string(), found.parent_path(), overrides,
                    std::filesystem::absolute(found));
}

Scene parse_scene(const std::string& text, const std::string& name, const std::filesystem::path& base_dir,
                  const std::vector<std::string>& overrides) {
  return read_scene(text, name, base_dir, overrides);
}

Scene change_scene(const Scene& scene, const std::vector<std::string>& overrides) {
  std::vector<Override> changes = parse_overrides(overrides, scene.source ? scene.source->written.folder : "");
  if (std::optional<Scene> changed = with_members_set(scene, changes)) return std::move(*changed);
  if (!scene.source) throw InputError("this scene was built in code, so overrides can change only its plain keys");
  return read_again(scene, changes);
}

}  // namespace rfsim
