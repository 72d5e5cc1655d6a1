#include "io/sections/materials.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "io/sections/plain_keys.hpp"
#include "sim/physics/buildings.hpp"

namespace rfsim {
namespace {

/// `mat-itu_brick.001` without what Blender and Sionna RT put round the name.
std::string plain_material_name(const std::string& spelled) {
  std::string name = lower_case(trimmed(spelled));
  const size_t dot = name.find_last_not_of("0123456789");
  if (dot != std::string::npos && dot + 1 < name.size() && name[dot] == '.') name.erase(dot);
  name = replace_all(replace_all(name, "-", "_"), " ", "_");
  for (const std::string_view prefix : {"mat_", "itu_"}) {
    if (name.starts_with(prefix)) name.erase(0, prefix.size());
  }
  return name;
}

/// The names that a section defines, by their lower case and by their plain form.
std::map<std::string, std::string> defined_names(const Node& definitions) {
  if (definitions.entries().size() > limits::kMaterials) {
    definitions.fail(fmt::format("there are more than the limit of {}", limits::kMaterials));
  }
  std::map<std::string, std::string> names;
  for (const Node& entry : definitions.entries()) {
    if (!names.emplace(lower_case(entry.key()), entry.key()).second)
      entry.fail("another material has this name, in other letter case");
  }
  for (const Node& entry : definitions.entries()) names.emplace(plain_material_name(entry.key()), entry.key());
  return names;
}

std::string defined_name(const std::map<std::string, std::string>& names, const std::string& name) {
  const auto found = names.find(name);
  return found == names.end() ? "" : found->second;
}

const Node* definition_named(const Node& definitions, const std::string& name) {
  if (const Node* exact = definitions.find(name)) return exact;
  for (const Node& entry : definitions.entries()) {
    if (entry.key().find(kOwnerMark) == std::string::npos && plain_material_name(entry.key()) == name) return &entry;
  }
  return nullptr;
}

const Material* material_defined_by(const Node& entry, const std::vector<Material>& materials) {
  for (const std::string& name : {entry.key(), plain_material_name(entry.key())}) {
    for (const Material& material : materials) {
      if (material.name == name) return &material;
    }
  }
  return nullptr;
}

/// What a layer has, and a wall of layers therefore has not.
const std::vector<std::string>& keys_of_layer() {
  static const std::vector<std::string> keys{"base", "permittivity", "conductivity", "loss", "thickness"};
  return keys;
}

void apply_definition(const Node& node, Material& material);

std::vector<Material> read_layers(const Node& list) {
  if (list.items().empty() || list.items().size() > limits::kLayers)
    list.fail(fmt::format("give from 1 to {} of them, as in [{{base: glass, thickness: 4 mm}}]", limits::kLayers));
  std::vector<Material> layers;
  for (const Node& item : list.items()) {
    item.allow(keys_of_layer());
    if (!item.has("thickness")) item.fail("each needs a thickness");
    apply_definition(item, layers.emplace_back());
  }
  return layers;
}

Node layers_node(const std::vector<Material>& layers) {
  Nodes items;
  for (const Material& layer : layers) {
    const Node whole = material_node(layer);
    Node& item = items.emplace_back();
    for (const std::string& key : keys_of_layer()) {
      if (whole.has(key)) item.set(key, whole.at(key));
    }
  }
  return Node::list(std::move(items));
}

void apply_definition(const Node& node, Material& material) {
  static const std::vector<std::string> allowed = names_of(keys::material(), {"base", "layers"});
  node.allow(allowed);
  if (const Node* layers = node.find("layers")) material.layers = read_layers(*layers);
  for (const std::string& key : keys_of_layer()) {
    if (!material.layers.empty() && node.has(key))
      node.at(key).fail("this wall has layers, so give it for each of them");
  }
  if (const Node* base = node.find("base"))
    material.itu_name = itu_material_names()[base->choice(itu_material_names())];
  if (node.has("scattering")) material.automatic_scattering = false;
  if (node.has("conductivity")) material.loss_db.reset();
  read_keys(node, keys::material(), material);
  if (node.has("loss") && node.has("conductivity")) node.fail("give either a loss or a conductivity, not both");
  if (material.loss_db && std::isinf(material.thickness_m)) node.fail("a wall with a loss needs a finite thickness");
  if (material.itu_name.empty() && !material.loss_db && !(material.permittivity && material.conductivity) &&
      material.layers.empty()) {
    node.fail("this is not a built-in material, so it needs a permittivity and a conductivity, a base, or a loss" +
              suggestion(node.key(), itu_material_names()));
  }
}

Material bare_material(const std::string& name) {
  Material material = itu_material(plain_material_name(name)).value_or(Material{});
  material.name = material.itu_name.empty() || name.find('.') != std::string::npos ? name : material.itu_name;
  return material;
}

/// Marks the name of a material that has the thickness which a plan draws, as in `brick@240mm`.
constexpr char kDrawnMark = '@';

Material without_mark(Material material, size_t mark) {
  material.name.erase(mark);
  return material;
}

/// The names whose definition a material takes: that of the first that has one.
std::array<std::string, 3> names_to_follow(const Material& material) {
  return {material.name, material.name.substr(0, material.name.rfind('#')), material.itu_name};
}

/// The lines of a window or a door show its frame, and not how thick it is.
void fit_to_plan(const Part& part, Material& material) {
  constexpr double kPaneM = 0.006, kDoorM = 0.04;
  if (material.itu_name == "glass" || (part.in_plan == PlanElement::window && material.itu_name.empty())) {
    material.thickness_m = kPaneM;
  } else if (part.in_plan == PlanElement::door) {
    material.thickness_m = kDoorM;
  } else if (part.drawn_thickness_m) {
    material.thickness_m = *part.drawn_thickness_m;
    material.name += fmt::format("{}{:.0f}mm", kDrawnMark, 1000 * material.thickness_m);
  }
}

void take_slab(const Part& part, Material& material) {
  material.permittivity = part.permittivity;
  material.conductivity = part.conductivity;
  material.loss_db = part.loss_db;
  material.thickness_m = part.thickness_m.value_or(material.thickness_m);
  for (const Part& layer : part.layers) {
    material.layers.emplace_back().itu_name = layer.itu_name;
    take_slab(layer, material.layers.back());
  }
}

/// The entry of an item's `materials:` that is the first to fit a part.
const Node* pattern_for(const Part& part, const Node& item) {
  if (!item.has("materials")) return nullptr;
  for (const Node& entry : item.at("materials").entries()) {
    if (part_fits(part, entry.key())) return &entry;
  }
  return nullptr;
}

}  // namespace

std::vector<std::string> names_of_parts(const Model& model) {
  std::set<std::string> materials, objects;
  for (const Part& part : model.parts) {
    materials.insert(part.material);
    objects.insert(part.object);
  }
  std::vector<std::string> names(materials.begin(), materials.end());
  std::set_difference(objects.begin(), objects.end(), materials.begin(), materials.end(), std::back_inserter(names));
  std::erase(names, "");
  return names;
}

bool part_fits(const Part& part, const std::string& pattern) {
  return matches_pattern(part.material, pattern) || matches_pattern(plain_material_name(part.material), pattern) ||
         matches_pattern(part.object, pattern);
}

MaterialPalette::MaterialPalette(const Node& definitions) : defined_(defined_names(definitions)) {}

bool MaterialPalette::agrees_with(const Node& definitions) const {
  const auto names = defined_names(definitions);
  return std::all_of(asked_.begin(), asked_.end(),
                     [&](const auto& asked) { return defined_name(names, asked.first) == asked.second; });
}

void MaterialPalette::redefine(const Node& definitions) {
  defined_ = defined_names(definitions);
}

std::optional<Material> MaterialPalette::lookup(const std::string& name) {
  if (auto built_in = itu_material(name)) return built_in;
  const std::string& defined = asked_[name] = defined_name(defined_, name);
  return defined.empty() ? std::nullopt : std::optional(bare_material(defined));
}

std::optional<Material> MaterialPalette::meaning_of(const std::string& spelled) {
  auto exact = lookup(lower_case(trimmed(spelled)));
  return exact ? exact : lookup(plain_material_name(spelled));
}

Material MaterialPalette::named_by(const Node& name) {
  if (auto material = meaning_of(name.text())) return *material;
  std::vector<std::string> names = itu_material_names();
  for (const auto& defined : defined_) {
    if (std::find(names.begin(), names.end(), defined.second) == names.end()) names.push_back(defined.second);
  }
  name.fail(fmt::format("unknown material {}; there are {}{}", in_quotes(name.text()), listed(names),
                        suggestion(name.text(), names)));
}

std::optional<Material> MaterialPalette::own_material(const Part& part, const Node& item) {
  std::optional<Material> material;
  const bool has_own_values = part.permittivity || part.loss_db || !part.layers.empty();
  if (has_own_values && part.itu_name.empty()) {
    material.emplace();
  } else {
    material = meaning_of(part.itu_name.empty() ? part.material : part.itu_name);
  }
  if (!material && !part.itu_name.empty()) {
    item.at("file").fail(fmt::format("{} has the unknown ITU type {}; define that under 'materials:'{}",
                                     in_quotes(part.material), in_quotes(part.itu_name),
                                     suggestion(part.itu_name, itu_material_names())));
  }
  if (!material && part.in_plan && part.in_plan != PlanElement::wall) {
    const bool is_door = part.in_plan == PlanElement::door;
    material = lookup(is_door ? "door" : "window");
    if (!material) material = lookup(is_door ? "wood" : "glass");
  }
  if (!material) return std::nullopt;
  // A material that the file defines keeps the file's name for it, unless that is the name of another.
  if (const std::string name = plain_material_name(part.material); has_own_values || !part.itu_name.empty()) {
    if (!name.empty() && !itu_material(name) && (has_own_values || !material->itu_name.empty())) material->name = name;
    if (material->name.empty()) material->name = "custom_" + name;
  }
  take_slab(part, *material);
  material->scattering = part.scattering.value_or(0);
  material->cross_polarization = part.cross_polarization.value_or(0);
  material->automatic_scattering = !part.scattering;
  material->lobe = part.lobe;
  material->back_exponent = part.back_exponent.value_or(material->back_exponent);
  material->forward_share = part.forward_share.value_or(material->forward_share);
  material->lobe_exponent = part.lobe_exponent.value_or(material->lobe_exponent);
  return material;
}

uint32_t MaterialPalette::index_of(Material material, const Node& item) {
  const auto [entry, is_new] = index_by_definition_.try_emplace(
      fmt::format("{}{}{}", material.name, to_json(material_node(material)), static_cast<int>(material.role)),
      static_cast<uint32_t>(used_.size()));
  if (!is_new) {
    used_[entry->second].may_extrapolate &= material.may_extrapolate;
    return entry->second;
  }
  if (used_.size() == limits::kMaterials)
    item.fail(fmt::format("more materials are used than the limit of {}", used_.size()));
  const std::string name = material.name;
  for (int n = 2; !taken_names_.insert(material.name).second; ++n) material.name = fmt::format("{}#{}", name, n);
  used_.push_back(std::move(material));
  return entry->second;
}

void MaterialPalette::paint(Model& model, const Node& item, Warnings& warnings, bool material_is_default) {
  Material fallback = named_by(item.has("material") ? item.at("material") : Node::of("concrete"));
  fallback.may_extrapolate = material_is_default || !item.has("material");
  if (item.has("terrain")) fallback.thickness_m = INFINITY;  // As a slab, a hill would let waves through.
  std::set<std::string> meaningless, fitted;
  std::vector<uint32_t> index_of_part(model.parts.size(), kNone);
  for (uint32_t& index : model.mesh.materials) {
    if (index_of_part[index] == kNone) {
      const Part& part = model.parts[index];
      const Node* pattern = pattern_for(part, item);
      const auto material = pattern != nullptr ? named_by(*pattern) : own_material(part, item);
      if (pattern != nullptr) fitted.insert(pattern->key());
      if (!material) meaningless.insert(in_quotes(part.material));
      Material chosen = material.value_or(fallback);
      if (item.has("city") && pattern == nullptr) chosen.may_extrapolate = true;
      if (part.in_plan) fit_to_plan(part, chosen);
      if (!part.owner.empty()) chosen.name += kOwnerMark + part.owner;
      chosen.role = part.role;
      index_of_part[index] = index_of(std::move(chosen), item);
    }
    index = index_of_part[index];
  }
  if (!meaningless.empty() && !item.has("material")) {
    meaningless.erase(in_quotes(""));
    const std::string names =
        meaningless.empty() ? "" : " (" + listed({meaningless.begin(), meaningless.end()}, 6) + ")";
    warnings.add(
        "material_assumed", item.where(),
        fmt::format(
            "parts with no known material{} are taken as concrete; 'material:' or 'materials:' can say otherwise",
            names));
  }
  if (!item.has("materials")) return;
  for (const Node& entry : item.at("materials").entries()) {
    named_by(entry);
    if (fitted.contains(entry.key())) continue;
    warnings.add("material_unused", entry.where(),
                 fmt::format("materials: {} is used for no part; the names are {}", in_quotes(entry.key()),
                             listed(names_of_parts(model), 12)));
  }
}

Material adjusted_material(Material material, const Node& definitions) {
  if (const size_t mark = material.name.find(kOwnerMark); mark != std::string::npos) {
    Material own = adjusted_material(without_mark(material, mark), definitions);
    own.name = material.name;
    if (const Node* definition = definitions.find(own.name)) apply_definition(*definition, own);
    return own;
  }
  if (const size_t mark = material.name.rfind(kDrawnMark);
      mark != std::string::npos && definition_named(definitions, material.name) == nullptr) {
    Material plain = adjusted_material(without_mark(material, mark), definitions);
    plain.name = material.name;
    plain.thickness_m = material.thickness_m;
    return plain;
  }
  for (const std::string& name : names_to_follow(material)) {
    const Node* definition = name.empty() ? nullptr : definition_named(definitions, name);
    if (definition == nullptr) continue;
    apply_definition(*definition, material);
    break;
  }
  return material;
}

bool follows_definition(const Material& material, const Node& definitions, const std::string& key,
                        const std::string& property) {
  if (material.name == key) return true;
  if (key.find(kOwnerMark) != std::string::npos) return false;
  if (const size_t mark = material.name.find(kOwnerMark); mark != std::string::npos) {
    const Node* own = definitions.find(material.name);
    return (own == nullptr || !own->has(property)) &&
           follows_definition(without_mark(material, mark), definitions, key, property);
  }
  if (const size_t mark = material.name.rfind(kDrawnMark);
      mark != std::string::npos && definition_named(definitions, material.name) == nullptr)
    return property != "thickness" && follows_definition(without_mark(material, mark), definitions, key, property);
  for (const std::string& name : names_to_follow(material)) {
    if (name == key || name == plain_material_name(key)) return true;
    if (definition_named(definitions, name) != nullptr) break;
  }
  return false;
}

void check_material_definitions(const Node& definitions, const std::vector<Material>& used) {
  for (const Node& entry : definitions.entries()) {
    const Material* own = material_defined_by(entry, used);
    if (own != nullptr && own->name.find(kOwnerMark) != std::string::npos)
      continue;  // It is checked as it is adjusted.
    Material material = own == nullptr ? bare_material(entry.key()) : *own;
    apply_definition(entry, material);
  }
}

std::string key_of_definition(const Node& definitions, const std::string& name) {
  if (name.find(kOwnerMark) != std::string::npos || definitions.has(name)) return name;
  // `brick.001` is a material of its own.
  const auto plain = [](const std::string& spelled) {
    return spelled.find('.') == std::string::npos ? plain_material_name(spelled) : lower_case(spelled);
  };
  for (const Node& entry : definitions.entries()) {
    const bool is_built_in_too = plain(entry.key()) == plain(name) && itu_material(plain(name));
    if (is_built_in_too || plain(entry.key()) == name || lower_case(entry.key()) == lower_case(name))
      return entry.key();
  }
  return name;
}

bool defines_one_of(const Node& entry, const std::vector<Material>& materials) {
  return material_defined_by(entry, materials) != nullptr;
}

Node material_node(const Material& material, const Scene& scene) {
  Node node;
  if (!material.itu_name.empty()) node.set("base", material.itu_name);
  node = with_keys(std::move(node), keys::material(), material);
  if (material.loss_db) node.erase("conductivity");
  // These two stand only where they act: a stored scene gives `scattering`, which may then be changed alone.
  if (material.scattering > 0 || !is_rough(material, scene)) node.erase("rough");
  node.erase("extrapolate");
  if (material.layers.empty()) return node;
  for (const std::string& key : keys_of_layer()) node.erase(key);
  node.set("layers", layers_node(material.layers));
  return node;
}

}  // namespace rfsim
