#include "io/results/setting_changes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "io/scene/migrate.hpp"
#include "io/sections/plain_keys.hpp"

namespace rfsim {
namespace {

/// Each step of a key as `--set` takes it.
std::string key_below(const std::string& key, const std::string& step) {
  const bool is_plain = std::ranges::all_of(step, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
  return (key.empty() ? "" : key + ".") + (is_plain ? step : json_text(step, -1));
}

/// A mapping as it is, and a list of mappings by their names or else their places. Null for a value that is compared
/// whole.
nlohmann::json parts_of(const nlohmann::json& value) {
  if (value.is_object()) return value;
  nlohmann::json parts;
  for (size_t i = 0; value.is_array() && i < value.size() && value[i].is_object(); ++i)
    parts[value[i].value("name", std::to_string(i))] = value[i];
  return parts;
}

/// Earlier releases left out some keys that were at their defaults.
bool goes_without_saying(const std::string& key, const nlohmann::json& value) {
  if (!value.is_structured()) return is_a_default(key, parse_yaml(json_text(value, -1), ""));
  const keys::Section* section = keys::section_named(key);
  bool all_do = section != nullptr && section->is_in(Scene());
  for (const auto& part : value.items()) all_do = all_do && goes_without_saying(part.key(), part.value());
  return all_do;
}

void add_setting_changes(const std::string& key, const nlohmann::json& before, const nlohmann::json& after,
                         std::vector<SettingChange>& changes) {
  if (before == after) return;
  nlohmann::json old = parts_of(before), now = parts_of(after);
  if (old.is_null() || now.is_null()) {
    const auto text = [](const nlohmann::json& value) { return value.is_null() ? "" : json_text(value, -1); };
    changes.push_back({key, text(before), text(after)});
    return;
  }
  nlohmann::json all = old;
  all.update(now);
  for (const auto& part : all.items()) {
    const nlohmann::json &was = old[part.key()], &is = now[part.key()];
    if (was.is_null() == is.is_null() || !goes_without_saying(part.key(), part.value()))
      add_setting_changes(key_below(key, part.key()), was, is, changes);
  }
}

nlohmann::json settings_compared(const Json& summary) {
  nlohmann::json settings = summary.at("scene");
  if (settings.value("format_version", 0U) != kSceneFormatVersion) {
    Node scene = parse_yaml(json_text(settings, -1), "summary.json");
    Warnings unused;
    migrate(scene, unused);
    settings = nlohmann::json::parse(to_json(scene));
  }
  for (const char* key : {"rfsim_version", "backend", "triangles"}) settings[key] = summary.at(key);
  settings["map"]["height"] = summary.at("map").at("height");
  return settings;
}

}  // namespace

DifferenceNotes compare_settings(const Json& before, const Json& after) {
  DifferenceNotes notes;
  add_setting_changes("", settings_compared(before), settings_compared(after), notes.settings);
  for (const SettingChange& change : notes.settings) {
    if (change.key != "prediction" && change.key != "map.height" && change.key != "rfsim_version") continue;
    notes.warnings.add("runs_unlike", {},
                       "the runs do not show the same quantity, so the difference is not the network's alone: " +
                           change_in_words(change));
  }
  return notes;
}

std::string change_in_words(const SettingChange& change) {
  const auto brief = [](const std::string& value) {
    constexpr size_t kLongest = 60;
    return value.size() <= kLongest ? value : in_quotes(value);
  };
  if (change.before.empty() || change.after.empty())
    return change.key + (change.before.empty() ? " is only in the second run" : " is only in the first run");
  return fmt::format("{} from {} to {}", change.key, brief(change.before), brief(change.after));
}

}  // namespace rfsim
