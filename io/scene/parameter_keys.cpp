#include "io/scene/parameter_keys.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "io/scene/source.hpp"
#include "rfsim/scene_file.hpp"

namespace rfsim {
namespace {

template <class Devices>
std::vector<uint32_t> devices_chosen(const Devices& devices, const KeyStep& step) {
  return indices_chosen(step, devices.size(), [&](size_t i) { return devices[i].name; });
}

template <class Named>
std::string names_and_hint(const std::vector<Named>& all, const std::string& wrong) {
  std::vector<std::string> names(all.size());
  std::ranges::transform(all, names.begin(), &Named::name);
  return names_and_suggestion(wrong, names);
}

}  // namespace

ParameterKeys::ParameterKeys(const Scene& scene) : scene_(scene) {
  for (uint32_t i = 0; i < scene.materials.size(); ++i) material_named_.emplace(scene.materials[i].name, i);
}

std::vector<uint32_t> ParameterKeys::materials_chosen(const std::string& name, const std::string& property) const {
  if (name.find(kOwnerMark) != std::string::npos) {
    const auto own = material_named_.find(name);
    return own == material_named_.end() ? std::vector<uint32_t>() : std::vector{own->second};
  }
  const Node none;
  const Node* written = scene_.source ? scene_.source->written.root.find("materials") : nullptr;
  const Node& definitions = written != nullptr ? *written : none;
  const std::string key = key_of_definition(definitions, name);
  std::vector<uint32_t> chosen;
  for (uint32_t i = 0; i < scene_.materials.size(); ++i) {
    if (follows_definition(scene_.materials[i], definitions, key, property)) chosen.push_back(i);
  }
  return chosen;
}

std::vector<Parameter> ParameterKeys::operator[](const std::string& key) const {
  const auto refuse = [&](const std::string& cause) {
    return InputError(fmt::format("{}: {}", in_quotes(key), cause));
  };
  // In the order of Parameter::Kind.
  static const std::vector<std::string> kinds{"permittivity", "conductivity", "thickness", "scattering",
                                              "azimuth",      "downtilt",     "roll",      "weights"};
  const std::vector<KeyStep> steps = parse_key(key);
  const auto kind = static_cast<Parameter::Kind>(std::ranges::find(kinds, steps.back().text) - kinds.begin());
  const bool of_material = steps.size() == 3 && steps[0].text == "materials" && kind <= Parameter::Kind::scattering;
  const bool of_antenna = steps.size() == 4 && steps[2].text == "antenna" && kind > Parameter::Kind::scattering &&
                          kind <= Parameter::Kind::weights;
  Parameter::Owner owner = Parameter::Owner::material;
  std::vector<uint32_t> chosen;
  if (of_material) {
    chosen = materials_chosen(steps[1].text, steps[2].text);
    if (chosen.empty())
      throw refuse("no material in use follows this key; there are " + names_and_hint(scene_.materials, steps[1].text));
  } else if (of_antenna && steps[0].text == "transmitters") {
    owner = Parameter::Owner::transmitter;
    chosen = devices_chosen(scene_.transmitters, steps[1]);
    if (chosen.empty())
      throw refuse("there is no such transmitter, but " + names_and_hint(scene_.transmitters, steps[1].text));
  } else if (of_antenna && steps[0].text == "receivers") {
    owner = Parameter::Owner::receiver;
    chosen = devices_chosen(scene_.receivers, steps[1]);
    if (chosen.empty())
      throw refuse("there is no such receiver, but " + names_and_hint(scene_.receivers, steps[1].text));
  } else {
    throw refuse(
        "there are derivatives by materials.NAME.permittivity, conductivity, thickness and scattering, and by "
        "transmitters.NAME.antenna.azimuth, downtilt, roll and weights; and by those angles of receivers");
  }
  std::vector<Parameter> parameters;
  parameters.reserve(chosen.size());
  for (const uint32_t index : chosen) parameters.push_back({owner, index, kind});
  return parameters;
}

std::vector<Parameter> parameters_named(const Scene& scene, const std::string& key) {
  return ParameterKeys(scene)[key];
}

Scene with_material_values(Scene scene, const std::vector<std::pair<std::string, double>>& values) {
  const ParameterKeys keys(scene);
  for (const auto& [key, value] : values) {
    for (const Parameter& parameter : keys[key]) {
      if (parameter.owner != Parameter::Owner::material) throw InputError(in_quotes(key) + " is of no material");
      Material& material = scene.materials[parameter.index];
      if (parameter.kind == Parameter::Kind::permittivity) {
        material.permittivity = value;
      } else if (parameter.kind == Parameter::Kind::conductivity) {
        material.conductivity = value;
        material.loss_db.reset();
      } else if (parameter.kind == Parameter::Kind::thickness) {
        material.thickness_m = value;
      } else {
        material.scattering = value;
        material.automatic_scattering = false;
      }
    }
  }
  return scene;
}

}  // namespace rfsim
