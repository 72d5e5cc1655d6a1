#pragma once

#include <map>
#include <set>

#include "io/document/yaml.hpp"

namespace rfsim {

/// Turns the words that planning tools have for antennas, polarisations and technologies into those of a scene.
class AntennaCells {
 public:
  /// `section` names the table.
  explicit AntennaCells(const Node& section) : section_(section) {}

  /// Gives a row a `pattern` for its `model`. What is not understood is taken out of it.
  void translate(Node& row);
  /// Of all that was taken out.
  void warn(Warnings& warnings) const;

 private:
  /// Empty if there is none.
  [[nodiscard]] std::string find_pattern(const std::string& model) const;
  void translate_polarization(Node& row);
  void translate_technology(Node& row);

  const Node& section_;
  std::map<std::string, std::string> pattern_by_model_;
  std::set<std::string> unknown_polarizations_, unknown_technologies_;
};

}  // namespace rfsim
