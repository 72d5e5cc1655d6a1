#include "base/number.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "io/geo/extrude.hpp"

namespace rfsim {

TaggedHeights tagged_heights(const Feature& feature, const HeightRules& rules) {
  const auto usable = [](std::optional<double> height) {
    return height && *height > 0 && *height <= kTallestBuildingM ? height : std::nullopt;
  };
  const auto length = [&](std::initializer_list<const char*> names) {
    return usable(parse_height(feature.tag(names), rules.metres_per_unit));
  };
  const auto levels = [&](std::initializer_list<const char*> names) {
    return usable(parse_typed_number(feature.tag(names), DecimalMark::comma).value_or(TypedNumber{}).value *
                  rules.level_m);
  };
  TaggedHeights heights;
  heights.base = parse_height(feature.tag({"min_height", "building:min_height"}), rules.metres_per_unit)
                     .value_or(levels({"building:min_level", "min_level", "min_floor"}).value_or(0));
  heights.roof = length({"roof:height", "roof_height"}).value_or(levels({"roof:levels"}).value_or(0));
  const std::string stated =
      rules.attribute.empty() ? feature.tag({"height", "building:height"}) : feature.tag({rules.attribute.c_str()});
  heights.top = feature.height_m ? feature.height_m : usable(parse_height(stated, rules.metres_per_unit));
  if (heights.top) return heights;
  heights.unusable = stated;
  // A height includes the roof, and a count of levels does not.
  const auto storeys = levels({"building:levels", "building_levels", "levels", "num_floors"});
  heights.from_levels = storeys || (heights.roof > 0 && feature.tag({"building:levels", "num_floors"}) == "0");
  if (heights.from_levels) heights.top = storeys.value_or(0) + heights.roof;
  return heights;
}

std::optional<double> parse_height(const std::string& text, double metres_per_bare_unit) {
  const std::string first = replace_all(text.substr(0, text.find(';')), "\u2032", "'");
  if (const size_t mark = first.find('\''); mark != std::string::npos) {
    const std::string inches = replace_all(replace_all(first.substr(mark + 1), "\"", ""), "\u2033", "");
    const auto feet = parse_real(trimmed(first.substr(0, mark))),
               more = trimmed(inches).empty() ? 0 : parse_real(trimmed(inches));
    return feet && more ? convert(*feet + *more / 12, "ft", Unit::metres) : std::nullopt;
  }
  const std::string with_point = replace_all(first, ",", ".");  // No building has thousands.
  const auto number = parse_typed_number(with_point);
  if (!number) return std::nullopt;
  return number->unit.empty() ? number->value * metres_per_bare_unit
                              : convert(number->value, number->unit, Unit::metres);
}

std::string material_of_tag(const std::string& tag) {
  constexpr std::pair<const char*, const char*> kAlike[] = {
      {"*concrete*", "concrete"}, {"cement*", "concrete"}, {"plaster", "concrete"}, {"*brick*", "brick"},
      {"*tiles", "brick"},        {"masonry", "brick"},    {"*stone", "marble"},    {"granite", "marble"},
      {"slate", "marble"},        {"timber*", "wood"},     {"metal*", "metal"},     {"steel", "metal"},
      {"copper", "metal"},        {"tin", "metal"},        {"zinc", "metal"},       {"alumin*", "metal"},
      {"mirror", "glass"}};
  std::string first = tag.substr(0, tag.find(';'));
  for (const auto& [pattern, material] : kAlike) {
    if (matches_pattern(first, pattern)) return material;
  }
  return first;
}

}  // namespace rfsim
