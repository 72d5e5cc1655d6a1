// Blocks from `begin_<kind> name` to `end_<kind>`, which hold lines of a keyword and its values.

#include <fmt/core.h>

#include <algorithm>

#include "base/limits.hpp"
#include "base/number.hpp"
#include "base/text.hpp"
#include "io/geo/city_model.hpp"
#include "sim/scene/ranges.hpp"

namespace rfsim {
namespace {

class InSiteReader {
 public:
  InSiteReader(const std::string& text, const std::string& name) : lines_(text), name_(name) {}

  InSiteFile read() {
    for (std::string_view line; lines_.next(line);) {
      const std::string spaced = spaced_out(line);
      std::string_view rest = spaced;
      const std::string keyword = lower_case(take_word(rest));
      if (keyword.starts_with("begin_<")) {
        begin(keyword.substr(6), std::string(trimmed(rest)));
      } else if (keyword.starts_with("end_<")) {
        end(keyword.substr(4));
      } else if (!keyword.empty() && !blocks_.empty()) {
        read_value(keyword, trimmed(rest));
      }
    }
    if (!blocks_.empty()) fail("the file is cut short: " + in_quotes(blocks_.back()) + " has no end");
    file_.city.end_object("structure", true);
    if (file_.city.faces.empty()) throw InputError({name_}, "this is no Wireless InSite file with faces");
    if (reference_.latitude_deg != 0 || reference_.longitude_deg != 0) file_.reference = reference_;
    return std::move(file_);
  }

 private:
  static std::string spaced_out(std::string_view line) {
    return replace_all(replace_all(line, ";", " "), "\u00A0", " ");
  }
  [[nodiscard]] Location where() const { return {name_, lines_.number()}; }
  [[noreturn]] void fail(const std::string& cause) const { throw InputError(where(), cause); }

  [[nodiscard]] double number(std::string_view word, const Range& range) const {
    const auto value = parse_real(replace_all(word, ",", "."));
    if (!value || !range.holds(*value))
      fail(fmt::format("expected a number {}, found {}", range.text(), in_quotes(word)));
    return *value;
  }

  void begin(const std::string& kind, const std::string& title) {
    if (blocks_.size() == limits::kNesting)
      fail(fmt::format("blocks are nested more than {} deep, which is the limit", limits::kNesting));
    blocks_.push_back(kind);
    if (kind == "<terrain>") file_.is_terrain = true;
    if (kind == "<structure>") structure_ = title;
    if (kind == "<material>") material_ = {.part = {title, ""}};
    if (kind == "<dielectriclayer>") material_.layers.emplace_back();
    if (kind == "<face>") face_part_.reset();
  }

  void end(const std::string& kind) {
    if (blocks_.empty() || blocks_.back() != kind)
      fail(in_quotes(kind) + " ends here, and is not the block that is open");
    blocks_.pop_back();
    if (kind == "<material>") add_material();
    if (kind == "<structure>")
      file_.city.end_object(
          structure_.empty() ? fmt::format("structure {}", file_.city.objects.size() + 1) : structure_, true);
  }

  void read_value(const std::string& keyword, std::string_view value) {
    const std::string& block = blocks_.back();
    if (block == "<reference>") read_reference(keyword, value);
    if (block == "<material>") read_material(keyword, value);
    if (block == "<dielectriclayer>" && !material_.layers.empty()) {
      Layer& layer = material_.layers.back();
      if (keyword == "permittivity") layer.permittivity = number(value, ranges::kPermittivity);
      if (keyword == "conductivity")
        layer.conductivity = std::min(number(value, {Unit::none, 0, 1e30}), ranges::kConductivity.max);
      if (keyword == "thickness") layer.thickness_m = number(value, {Unit::metres, 0, 1e6});
    }
    if (block != "<face>") return;
    if (keyword == "material") {
      const auto found = part_by_number_.find(std::string(value));
      if (found == part_by_number_.end()) fail("no material above has the number " + in_quotes(value));
      face_part_ = found->second;
    }
    if (keyword == "nvertices")
      read_corners(static_cast<size_t>(number(value, {Unit::none, 0, limits::kPolygonCorners})));
  }

  void read_reference(const std::string& keyword, std::string_view value) {
    if (keyword == "longitude") reference_.longitude_deg = number(value, {Unit::degrees, -180, 180});
    if (keyword == "latitude") reference_.latitude_deg = number(value, {Unit::degrees, -90, 90});
    if (keyword == "terrain") file_.follows_terrain = true;
    if (keyword == "longlat" || keyword == "utm")
      fail("only cartesian coordinates are read; save the feature with those");
  }

  void read_material(const std::string& keyword, std::string_view value) {
    Part& part = material_.part;
    const auto exponent = [&] { return static_cast<int>(number(value, {Unit::none, 1, 100})); };
    if (keyword == "material") material_.number = value;
    if (keyword == "pec") part.itu_name = "metal";
    if (keyword == "dielectrichalfspace") material_.is_half_space = true;
    if (keyword == "diffuse_scattering_model") material_.scattering_model = lower_case(value);
    if (material_.scattering_model == "none") return;
    if (keyword == "fields_diffusively_scattered") part.scattering = number(value, ranges::kShare);
    if (keyword == "cross_polarized_power") part.cross_polarization = number(value, ranges::kShare);
    if (keyword == "directive_alpha") part.lobe_exponent = exponent();
    if (keyword == "directive_beta") part.back_exponent = exponent();
    if (keyword == "directive_lambda") part.forward_share = number(value, ranges::kShare);
  }

  void add_material() {
    Part part = material_.part;
    Model& model = file_.city.model;
    if (material_.scattering_model.starts_with("directive"))
      part.lobe =
          material_.scattering_model == "directive" ? ScatteringLobe::degli_esposti : ScatteringLobe::backscattering;
    if (part.itu_name.empty() && !material_.layers.empty()) {
      // One slab: the layers side by side, each by its thickness.
      Layer sum{0, 0, 0};
      double weights = 0;
      for (const Layer& layer : material_.layers) {
        const double weight = std::max(layer.thickness_m, 1e-9);
        sum = {sum.permittivity + weight * layer.permittivity, sum.conductivity + weight * layer.conductivity,
               sum.thickness_m + layer.thickness_m};
        weights += weight;
      }
      part.permittivity = std::clamp(sum.permittivity / weights, ranges::kPermittivity.min, ranges::kPermittivity.max);
      part.conductivity = std::min(sum.conductivity / weights, ranges::kConductivity.max);
      part.thickness_m = material_.is_half_space ? INFINITY : std::max(sum.thickness_m, ranges::kThickness.min);
      if (material_.layers.size() > 1) {
        model.warnings.add("material_assumed", where(),
                           fmt::format("the {} layers of {} are taken as one slab with their mean values",
                                       material_.layers.size(), in_quotes(part.material)));
      }
    }
    if (model.parts.size() == limits::kMaterials)
      fail(fmt::format("there are more materials than the limit of {}", limits::kMaterials));
    part_by_number_[material_.number] = static_cast<uint32_t>(model.parts.size());
    model.parts.push_back(std::move(part));
  }

  void read_corners(size_t count) {
    if (!face_part_) fail("this face has no material");
    const uint32_t part = *face_part_;
    std::vector<uint32_t> ring;
    for (std::string_view line; ring.size() < count && lines_.next(line);) {
      const std::string spaced = spaced_out(line);
      std::string_view rest = trimmed(spaced);
      if (rest.empty()) continue;
      const auto next = [&] { return number(take_word(rest), ranges::kCoordinate); };
      ring.push_back(file_.city.add_vertex({next(), next(), next()}, where()));
    }
    file_.city.faces.push_back({{std::move(ring)}, part});
  }

  struct Layer {
    double permittivity = 1, conductivity = 0, thickness_m = 0;
  };
  struct OpenMaterial {
    Part part;
    std::string number{}, scattering_model = "none";
    bool is_half_space = false;
    std::vector<Layer> layers{};
  };

  LineReader lines_;
  const std::string& name_;
  InSiteFile file_;
  GeoOrigin reference_;
  std::vector<std::string> blocks_;
  std::string structure_;
  OpenMaterial material_;
  std::map<std::string, uint32_t> part_by_number_;
  std::optional<uint32_t> face_part_;
};

}  // namespace

InSiteFile parse_insite(const std::string& text, const std::string& name) {
  return InSiteReader(text, name).read();
}

}  // namespace rfsim
