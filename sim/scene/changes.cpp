#include "sim/scene/changes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "sim/scene/objects.hpp"

namespace rfsim {
namespace {

template <class Owner>
const Key<Owner>* changed_key(Stale what, const Keys<Owner>& keys, const Owner& before, const Owner& now) {
  const auto changed = std::ranges::find_if(
      keys, [&](const Key<Owner>& key) { return (key.stale & what) != 0 && key.get(before) != key.get(now); });
  return changed == keys.end() ? nullptr : &*changed;
}

template <class Devices>
bool stand_at_same_places(const Devices& before, const Devices& now) {
  return std::ranges::equal(before, now, {}, &Device::position, &Device::position);
}

bool are_alike(const Material& a, const Material& b) {
  return a.itu_name == b.itu_name && a.role == b.role && changed_key(kMapTraces, keys::material(), a, b) == nullptr &&
         std::ranges::equal(a.layers, b.layers, are_alike);
}

/// All that a map's traces depend on, and that is no plain key.
bool have_same_land_and_map(const Scene& before, const Scene& now) {
  const auto parts = [](const Scene& scene) {
    const MapGrid& grid = scene.map.value();
    return std::tie(scene.terrain, scene.land_cover, scene.ground_cover, scene.vegetation.mesh,
                    scene.vegetation.loss_db_per_m, grid.corner_x, grid.corner_y, grid.columns, grid.rows,
                    grid.height_m, scene.map_options.more_heights_m);
  };
  return parts(before) == parts(now) && std::ranges::equal(before.materials, now.materials, are_alike);
}

}  // namespace

std::optional<std::string> stale_by(Stale what, const Scene& before, const Scene& now) {
  if (before.mesh != now.mesh) return "in another mesh";
  if (rounded_terrain(before) != rounded_terrain(now)) return "on another earth";
  if (what == kGeometry) {
    // Without a mesh, the local frame follows the first transmitter.
    const bool has_moved = before.transmitters.front().position != now.transmitters.front().position;
    return now.mesh->triangles.empty() && has_moved ? std::optional("in another frame") : std::nullopt;
  }
  if (!stand_alike(before, now)) return "with objects at other places";
  if (what == kMapTraces && !have_same_land_and_map(before, now)) return "with another map, land or material";
  if (what == kFoundPaths) {
    if (!stand_at_same_places(before.transmitters, now.transmitters)) return "for transmitters at other positions";
    if (!stand_at_same_places(before.receivers, now.receivers)) return "for receivers at other positions";
  }
  for (const keys::Section& section : keys::sections()) {
    if (!section.is_in(before) || !section.is_in(now)) continue;
    if (const Key<Scene>* key = changed_key(what, section.keys, before, now))
      return fmt::format("with another {}{}{}", section.name, *section.name == 0 ? "" : ".", key->name);
  }
  return std::nullopt;
}

}  // namespace rfsim
