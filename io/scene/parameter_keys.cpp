#include "io/scene/parameter_keys.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "io/scene/close_sheets.hpp"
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
  for (uint32_t i = 0; i < scene.materials.size(); ++i) {
    material_named_.emplace(scene.materials[i].name, i);
    if (is_of_joined_sheets(scene.materials[i])) of_joined_sheets_.push_back(i);
  }
}

std::vector<Parameter> ParameterKeys::of_materials(const std::string& name, const std::string& property,
                                                   Parameter::Kind kind) const {
  const Node none;
  const Node* written = scene_.source ? scene_.source->written.root.find("materials") : nullptr;
  const Node& definitions = written != nullptr ? *written : none;
  const std::string key = key_of_definition(definitions, name);
  const auto follows = [&](const Material& material) {
    return follows_definition(material, definitions, key, property);
  };
  std::vector<Parameter> chosen;
  const auto choose = [&](uint32_t index, uint32_t layer) {
    chosen.push_back({Parameter::Owner::material, index, kind, layer});
  };
  if (name.find(kOwnerMark) != std::string::npos) {
    if (const auto own = material_named_.find(name); own != material_named_.end()) choose(own->second, kNone);
  } else {
    for (uint32_t i = 0; i < scene_.materials.size(); ++i) {
      if (!is_of_joined_sheets(scene_.materials[i]) && follows(scene_.materials[i])) choose(i, kNone);
    }
  }
  for (const uint32_t i : of_joined_sheets_) {
    const std::vector<Material>& layers = scene_.materials[i].layers;
    if (kind == Parameter::Kind::scattering && follows(layers.front())) choose(i, kNone);
    for (uint32_t sheet = 0; kind != Parameter::Kind::scattering && sheet < layers.size(); sheet += 2) {
      if (follows(layers[sheet])) choose(i, sheet);
    }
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
  const bool of_layer = steps.size() == 5 && steps[2].text == "layers" && kind < Parameter::Kind::scattering;
  const bool of_antenna = steps.size() == 4 && steps[2].text == "antenna" && kind > Parameter::Kind::scattering &&
                          kind <= Parameter::Kind::weights;
  std::vector<Parameter> parameters;
  if (steps[0].text == "materials" && (of_layer || (steps.size() == 3 && kind <= Parameter::Kind::scattering))) {
    for (const Parameter& whole : of_materials(steps[1].text, steps[2].text, kind)) {
      const size_t count = whole.layer == kNone ? scene_.materials[whole.index].layers.size() : 0;
      if (!of_layer && (count == 0 || kind == Parameter::Kind::scattering)) {
        parameters.push_back(whole);
        continue;
      }
      const auto unnamed = [](size_t /*layer*/) { return std::optional<std::string>(); };
      const auto layers = of_layer ? indices_chosen(steps[3], count, unnamed) : std::vector<uint32_t>();
      if (layers.empty())
        throw refuse(
            fmt::format("this material has {} layers, whose keys are as in layers.0.{}", count, steps.back().text));
      for (const uint32_t layer : layers) parameters.push_back({whole.owner, whole.index, kind, layer});
    }
    if (parameters.empty())
      throw refuse("no material in use follows this key; there are " + names_and_hint(scene_.materials, steps[1].text));
  } else if (of_antenna && steps[0].text == "transmitters") {
    for (const uint32_t index : devices_chosen(scene_.transmitters, steps[1]))
      parameters.push_back({Parameter::Owner::transmitter, index, kind});
    if (parameters.empty())
      throw refuse("there is no such transmitter, but " + names_and_hint(scene_.transmitters, steps[1].text));
  } else if (of_antenna && steps[0].text == "receivers") {
    for (const uint32_t index : devices_chosen(scene_.receivers, steps[1]))
      parameters.push_back({Parameter::Owner::receiver, index, kind});
    if (parameters.empty())
      throw refuse("there is no such receiver, but " + names_and_hint(scene_.receivers, steps[1].text));
  } else {
    throw refuse(
        "there are derivatives by materials.NAME.permittivity, conductivity, thickness and scattering, and by "
        "transmitters.NAME.antenna.azimuth, downtilt, roll and weights; and by those angles of receivers");
  }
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
      Material& whole = scene.materials[parameter.index];
      Material& material = parameter.layer == kNone ? whole : whole.layers[parameter.layer];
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
