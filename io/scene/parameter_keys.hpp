#pragma once

#include <string_view>
#include <unordered_map>

#include "rfsim/gradients.hpp"
#include "rfsim/scene.hpp"

namespace rfsim {

/// Looks up many keys in one scene, which must outlast it.
class ParameterKeys {
 public:
  explicit ParameterKeys(const Scene& scene);
  /// See `parameters_named`.
  [[nodiscard]] std::vector<Parameter> operator[](const std::string& key) const;

 private:
  [[nodiscard]] std::vector<Parameter> of_materials(const std::string& name, const std::string& property,
                                                    Parameter::Kind kind) const;

  const Scene& scene_;
  std::unordered_map<std::string_view, uint32_t> material_named_;
  std::vector<uint32_t> of_joined_sheets_;
};

/// Sets numbers of materials by their keys. For thousands of them it is far quicker than overrides are.
Scene with_material_values(Scene scene, const std::vector<std::pair<std::string, double>>& values);

}  // namespace rfsim
