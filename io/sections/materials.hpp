#pragma once

#include <map>
#include <set>

#include "geometry/import/model.hpp"
#include "io/document/yaml.hpp"
#include "sim/physics/material.hpp"

namespace rfsim {

/// Marks the name of a material that one object has for itself, as in `brick|town hall`. It follows the plain one in
/// all that its own definition leaves out.
inline constexpr char kOwnerMark = '|';

/// Decides the material of each part of the geometry, and lists those in use. What the scene's `materials:` says
/// about them is applied later, by adjusted_material(), so that it can change while the geometry stays.
class MaterialPalette {
 public:
  /// `definitions` is the scene's `materials:` section.
  explicit MaterialPalette(const Node& definitions);

  /// Turns the model's indices of parts into indices of used(). `item` is its entry under `geometry:`;
  /// `material_is_default` says that rfsim has filled in its `material`.
  void paint(Model& model, const Node& item, Warnings& warnings, bool material_is_default = false);

  [[nodiscard]] const std::vector<Material>& used() const { return used_; }
  /// Whether painting with another `materials:` section would give the same.
  [[nodiscard]] bool agrees_with(const Node& definitions) const;
  /// Goes on with such a section.
  void redefine(const Node& definitions);

 private:
  std::optional<Material> lookup(const std::string& name);
  std::optional<Material> meaning_of(const std::string& spelled);
  Material named_by(const Node& name);
  std::optional<Material> own_material(const Part& part, const Node& item);
  uint32_t index_of(Material material, const Node& item);

  std::map<std::string, std::string> defined_;  ///< The user's names, by their lower case.
  std::map<std::string, std::string> asked_;    ///< Each name that was looked up there, and the answer.
  std::vector<Material> used_;
  std::map<std::string, uint32_t> index_by_definition_;
  std::set<std::string> taken_names_;
};

/// Whether a pattern fits the name of a part's material or object.
bool part_fits(const Part& part, const std::string& pattern);
/// Those names, each once.
std::vector<std::string> names_of_parts(const Model& model);

/// A material as the scene's `materials:` section changes or defines it.
Material adjusted_material(Material material, const Node& definitions);

/// Whether setting a property under a key of that section would set it for a material.
bool follows_definition(const Material& material, const Node& definitions, const std::string& key,
                        const std::string& property);

/// Throws InputError for any mistake in the section, also in a material that nothing uses.
void check_material_definitions(const Node& definitions, const std::vector<Material>& used);

/// The key under which `materials:` defines a material, in whatever spelling; else its name.
std::string key_of_definition(const Node& definitions, const std::string& name);

/// Whether an entry of `materials:` has the name of one of these.
bool defines_one_of(const Node& entry, const std::vector<Material>& materials);

Node material_node(const Material& material, const Scene& scene = {});

}  // namespace rfsim
