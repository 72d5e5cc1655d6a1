#include "io/sections/antenna_cells.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "io/sections/antenna_section.hpp"
#include "sim/scene/keys.hpp"

namespace rfsim {

std::string AntennaCells::find_pattern(const std::string& model) const {
  if (const Node* patterns = section_.find("patterns")) {
    for (const Node& entry : patterns->entries()) {
      if (matches_pattern(model, entry.key())) return names_pattern_file(entry) ? entry.file().string() : entry.text();
    }
  }
  for (const std::string& name : pattern_names()) {
    if (lower_case(model) == name) return name;
  }
  const std::filesystem::path table = section_.at("file").file(),
                              named = table.parent_path() / replace_all(model, "\\", "/");
  std::error_code absent;
  std::map<std::string, std::string> beside;
  for (const auto& entry : std::filesystem::directory_iterator(named.parent_path(), absent)) {
    if (entry.is_regular_file(absent) && entry.path() != table)
      beside[lower_case(entry.path().filename().string())] = entry.path();
  }
  const std::string name = lower_case(named.filename().string());
  if (beside.contains(name)) return beside[name];
  for (const std::string& extension : pattern_extensions()) {
    if (beside.contains(name + extension)) return beside[name + extension];
  }
  return "";
}

void AntennaCells::translate_polarization(Node& row) {
  Node* cell = row.find("polarization");
  if (cell == nullptr) return;
  constexpr std::pair<const char*, const char*> kMeanings[] = {
      {"v", "V"},          {"vert*", "V"},  {"v?pol*", "V"},   {"vpol*", "V"},     {"h", "H"},    {"hor*", "H"},
      {"h?pol*", "H"},     {"hpol*", "H"},  {"vh", "VH"},      {"hv", "VH"},       {"v?h", "VH"}, {"h?v", "VH"},
      {"cross*", "cross"}, {"x*", "cross"}, {"*45*", "cross"}, {"slant*", "cross"}};
  for (const auto& [pattern, meaning] : kMeanings) {
    if (matches_pattern(cell->text(), pattern)) return cell->set_text(meaning);
  }
  // A column that the user has named must be understood.
  if (section_.has("columns") && section_.at("columns").has("polarization")) return;
  unknown_polarizations_.insert(in_quotes(cell->text()));
  row.erase("polarization");
}

void AntennaCells::translate_technology(Node& row) {
  Node* cell = row.find("technology");
  if (cell == nullptr || lower_case(cell->text()) == "auto") return;
  const auto is_like = [&](std::initializer_list<const char*> patterns) {
    return std::ranges::any_of(patterns, [&](const char* pattern) { return matches_pattern(cell->text(), pattern); });
  };
  const bool is_nr = is_like({"nr*", "*nr", "*5g*"}), is_lte = is_like({"*lte*", "*4g*", "e?utra*", "eutra*"});
  if (is_nr != is_lte) return cell->set_text(is_nr ? "nr" : "lte");
  if (!is_like({"other", "wifi*", "wi?fi*", "wlan", "802.11*"})) unknown_technologies_.insert(in_quotes(cell->text()));
  cell->set_text("other");
}

void AntennaCells::translate(Node& row) {
  translate_technology(row);
  translate_polarization(row);
  const bool is_translated = row.has("pattern") && section_.has("patterns");
  if (!is_translated && (row.has("pattern") || !row.has("model"))) return row.erase("model");
  Node cell = row.at(is_translated ? "pattern" : "model");
  row.erase("model");
  const auto [known, is_new] = pattern_by_model_.try_emplace(cell.text());
  if (is_new) known->second = find_pattern(cell.text());
  if (known->second.empty()) return;
  cell.set_text(known->second);
  row.set("pattern", cell);
}

void AntennaCells::warn(Warnings& warnings) const {
  const Location where = section_.at("file").where();
  std::vector<std::string> unknown;
  for (const auto& [model, pattern] : pattern_by_model_) {
    if (pattern.empty()) unknown.push_back(in_quotes(model));
  }
  if (!unknown.empty()) {
    warnings.add("antenna_column_unused", where,
                 fmt::format("there is no pattern file beside the table for the antennas {}, so they get the default "
                             "pattern; name one for each, as in \"patterns: {{{}: panel.msi}}\"",
                             listed(unknown, 8), unknown[0]));
  }
  if (!unknown_technologies_.empty()) {
    warnings.add("technology_assumed", where,
                 fmt::format("the technologies {} name neither LTE nor NR alone, so those rows are taken as 'other'",
                             listed({unknown_technologies_.begin(), unknown_technologies_.end()}, 8)));
  }
  if (unknown_polarizations_.empty()) return;
  warnings.add(
      "antenna_column_unused", where,
      fmt::format(
          "the polarisations {} are none of {}, so those rows get the default; 'ignore:' passes over the column",
          listed({unknown_polarizations_.begin(), unknown_polarizations_.end()}, 8),
          listed(choices_of(keys::antenna(), "polarization"))));
}

}  // namespace rfsim
