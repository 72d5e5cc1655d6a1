#include <fmt/core.h>

#include <algorithm>

#include "base/number.hpp"
#include "base/text.hpp"
#include "io/scene/source.hpp"
#include "rfsim/scene_file.hpp"

namespace rfsim {
namespace {

/// As an override chooses the items of a list.
template <class Devices>
std::vector<uint32_t> devices_chosen(const Devices& devices, const KeyStep& step) {
  std::vector<uint32_t> chosen;
  const bool means_all = step.form == KeyStep::Form::bare && step.text == "*";
  for (uint32_t i = 0; i < devices.size() && step.form != KeyStep::Form::index; ++i) {
    if (means_all || devices[i].name == step.text) chosen.push_back(i);
  }
  const auto index = step.form == KeyStep::Form::name ? std::nullopt : parse_integer(step.text);
  if (chosen.empty() && index && *index >= 0 && *index < std::ssize(devices))
    chosen.push_back(static_cast<uint32_t>(*index));
  return chosen;
}

std::vector<uint32_t> materials_chosen(const Scene& scene, const std::string& name, const std::string& property) {
  const Node none;
  const Node* written = scene.source ? scene.source->written.root.find("materials") : nullptr;
  const Node& definitions = written != nullptr ? *written : none;
  const std::string key = key_of_definition(definitions, name);
  std::vector<uint32_t> chosen;
  for (uint32_t i = 0; i < scene.materials.size(); ++i) {
    if (follows_definition(scene.materials[i], definitions, key, property)) chosen.push_back(i);
  }
  return chosen;
}

template <class Named>
std::string names_and_hint(const std::vector<Named>& all, const std::string& wrong) {
  std::vector<std::string> names(all.size());
  std::ranges::transform(all, names.begin(), &Named::name);
  return (names.empty() ? "none" : listed(names, 12)) + suggestion(wrong, names);
}

}  // namespace

std::vector<Parameter> parameters_named(const Scene& scene, const std::string& key) {
  const auto refuse = [&](const std::string& cause) {
    return InputError(fmt::format("{}: {}", in_quotes(key), cause));
  };
  // In the order of Parameter::Kind.
  static const std::vector<std::string> kinds{"permittivity", "conductivity", "thickness", "scattering",
                                              "azimuth",      "downtilt",     "roll",      "weights"};
  const std::vector<KeyStep> steps = Override::parse(key + "=0", {}).key;
  const auto kind = static_cast<Parameter::Kind>(std::ranges::find(kinds, steps.back().text) - kinds.begin());
  const bool of_material = steps.size() == 3 && steps[0].text == "materials" && kind <= Parameter::Kind::scattering;
  const bool of_antenna = steps.size() == 4 && steps[2].text == "antenna" && kind > Parameter::Kind::scattering &&
                          kind <= Parameter::Kind::weights;
  Parameter::Owner owner = Parameter::Owner::material;
  std::vector<uint32_t> chosen;
  if (of_material) {
    chosen = materials_chosen(scene, steps[1].text, steps[2].text);
    if (chosen.empty())
      throw refuse("no material in use follows this key; there are " + names_and_hint(scene.materials, steps[1].text));
  } else if (of_antenna && steps[0].text == "transmitters") {
    owner = Parameter::Owner::transmitter;
    chosen = devices_chosen(scene.transmitters, steps[1]);
    if (chosen.empty())
      throw refuse("there is no such transmitter, but " + names_and_hint(scene.transmitters, steps[1].text));
  } else if (of_antenna && steps[0].text == "receivers") {
    owner = Parameter::Owner::receiver;
    chosen = devices_chosen(scene.receivers, steps[1]);
    if (chosen.empty())
      throw refuse("there is no such receiver, but " + names_and_hint(scene.receivers, steps[1].text));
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

}  // namespace rfsim
