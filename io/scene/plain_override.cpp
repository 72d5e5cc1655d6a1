#include "io/scene/plain_override.hpp"

#include <algorithm>

#include "io/sections/antenna_section.hpp"
#include "io/sections/devices.hpp"
#include "io/sections/plain_keys.hpp"

namespace rfsim {
namespace {

/// Null unless the override's last step names a key that needs no reading.
template <class Owner>
const Key<Owner>* plain_key(const Keys<Owner>& keys, const Override& change) {
  const Key<Owner>* key = key_named(keys, change.key.back().text);
  return key != nullptr && (key->stale & kReading) == 0 ? key : nullptr;
}

KeyValue value_of(const Override& change, const KeyFacts& key) {
  return read_value(Node().set(key.name, *change.value).at(key.name), key);
}

MemberSetter setting_setter(const Override& change, const Scene& scene) {
  const keys::Section* section = keys::section_named(change.key.size() == 1 ? "" : change.key[0].text);
  const Key<Scene>* key = section != nullptr && section->is_in(scene) ? plain_key(section->keys, change) : nullptr;
  if (key == nullptr) return {};
  return [key, value = value_of(change, *key)](Scene& changed) { key->set(changed, value); };
}

/// `part_of` gives the part of a transmitter that the key is of.
template <class Owner, class Part>
MemberSetter setter_for_each(std::vector<uint32_t> chosen, const Key<Owner>& key, const KeyValue& value, Part part_of) {
  return [chosen = std::move(chosen), &key, value, part_of](Scene& changed) {
    for (const uint32_t i : chosen) key.set(part_of(changed.transmitters[i]), value);
  };
}

/// Reading warns of an azimuth without a pattern and of a pattern file's axis, and refuses angles beside `look_at`.
bool turns_plainly(const Antenna& antenna, std::string_view key, const KeyValue& value) {
  if (antenna.look_at) return false;
  if (key == "azimuth") return antenna.pattern != Pattern::isotropic;
  return key != "downtilt" || antenna.pattern != Pattern::file ||
         is_turned_on_end(antenna.downtilt_deg) == is_turned_on_end(std::get<double>(value));
}

MemberSetter transmitter_setter(const Override& change, const Scene& scene) {
  const KeyStep& item = change.key[1];
  if (item.form == KeyStep::Form::bare && std::ranges::count(device_table_keys(), item.text) > 0) return {};
  const auto& all = scene.transmitters;
  const std::vector<uint32_t> chosen = indices_chosen(item, all.size(), [&](size_t i) { return all[i].name; });
  if (chosen.empty()) return {};
  if (change.key.size() == 3) {
    const Key<Transmitter>* key = plain_key(keys::transmitter(), change);
    return key != nullptr ? setter_for_each(chosen, *key, value_of(change, *key), std::identity()) : MemberSetter();
  }
  if (change.key.size() != 4 || change.key[2].text != "antenna") return {};
  if (const Key<Antenna>* key = plain_key(keys::antenna(), change)) {
    const KeyValue value = value_of(change, *key);
    if (!std::ranges::all_of(chosen, [&](uint32_t i) { return turns_plainly(all[i].antenna, key->name, value); }))
      return {};
    return setter_for_each(
        chosen, *key, value, [](Transmitter & each) -> auto& { return each.antenna; });
  }
  const Key<SectorShape>* key = plain_key(keys::sector(), change);
  const auto is_sector = [&](uint32_t i) { return all[i].antenna.pattern == Pattern::sector; };
  if (key == nullptr || !std::ranges::all_of(chosen, is_sector)) return {};
  return setter_for_each(
      chosen, *key, value_of(change, *key), [](Transmitter & each) -> auto& { return each.antenna.sector; });
}

}  // namespace

MemberSetter plain_setter(const Override& change, const Scene& scene) {
  if (!change.value || !change.value->is_scalar()) return {};
  if (change.key.size() <= 2) return setting_setter(change, scene);
  return change.key[0].text == "transmitters" ? transmitter_setter(change, scene) : MemberSetter();
}

}  // namespace rfsim
