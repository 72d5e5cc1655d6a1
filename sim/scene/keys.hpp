#pragma once
// The table of keys. Reading, writing, overriding and checking a scene, what a change makes stale, the schema and the
// manual's reference all come from it. Keys that name files, places or lists have readers of their own in io/.

#include "rfsim/scene.hpp"
#include "sim/scene/key.hpp"

namespace rfsim::keys {

/// A mapping at the top of a scene file, such as `solver:`.
struct Section {
  const char* name;  ///< Empty for the keys that stand at the top themselves.
  Keys<Scene> keys;
  /// Whether a scene has it. Its keys may be used only then.
  bool (*is_in)(const Scene&) = [](const Scene& /*scene*/) { return true; };
  /// Adds it to a scene, with its defaults.
  void (*add_to)(Scene&) = [](Scene& /*scene*/) {};
};

const std::vector<Section>& sections();
/// Null if there is none.
const Section* section_named(std::string_view name);

const Keys<Transmitter>& transmitter();
const Keys<Antenna>& antenna();
const Keys<SectorShape>& sector();
const Keys<ArrayLayout>& array();
const Keys<Steering>& steering();
const Keys<Material>& material();
const Keys<RandomDrop>& random_drop();

}  // namespace rfsim::keys
