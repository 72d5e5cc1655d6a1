// OGC CityGML. Elements are told by their local names, whose letter case does not matter here.
#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <unordered_map>

#include "base/limits.hpp"
#include "base/number.hpp"
#include "io/geo/city_model.hpp"
#include "io/geo/xml.hpp"

namespace rfsim {
namespace {

using Element = pugi::xml_node;

std::string_view local_part(std::string_view name) {
  return name.substr(name.find(':') + 1);
}

std::string gml_name(Element element) {
  return lower_case(local_part(element.name()));
}

std::string attribute_of(Element element, std::string_view name) {
  for (const pugi::xml_attribute attribute : element.attributes()) {
    if (lower_case(local_part(attribute.name())) == name) return attribute.value();
  }
  return "";
}

Element first_named(Element owner, std::string_view name) {
  return owner.find_node([&](Element element) { return gml_name(element) == name; });
}

/// The codes of an `srsName`, as in `EPSG:25832+5783`. German surveys have names of their own.
std::string crs_of_name(const std::string& srs_name) {
  const std::string name = lower_case(srs_name);
  for (const auto& [pattern, code] : {std::pair{"*etrs89_utm32*", 25832},
                                      {"*etrs89_utm33*", 25833},
                                      {"*dhdn_3gk2*", 31466},
                                      {"*dhdn_3gk3*", 31467},
                                      {"*dhdn_3gk4*", 31468},
                                      {"*dhdn_3gk5*", 31469}}) {
    if (matches_pattern(name, pattern)) return fmt::format("EPSG:{}", code);
  }
  std::string codes;
  for (size_t at = name.find("epsg"); at != std::string::npos; at = name.find("epsg", at + 1)) {
    const std::string part = name.substr(at, name.find_first_of(",&", at) - at);
    codes += (codes.empty() ? "EPSG:" : "+") + part.substr(part.find_last_of("/:#") + 1);
  }
  return codes.empty() ? srs_name : codes;
}

/// The name that CityGML has for a kind of surface; "" for any other element.
std::string surface_type(const std::string& name) {
  for (const char* type : {"WallSurface", "RoofSurface", "GroundSurface", "ClosureSurface", "OuterFloorSurface",
                           "OuterCeilingSurface", "Window", "Door", "WindowSurface", "DoorSurface"}) {
    if (name == lower_case(type)) return type;
  }
  return "";
}

bool is_structure(const std::string& name) {
  for (const std::string_view kind : {"building", "bridge"}) {
    if (!name.starts_with(kind)) continue;
    const std::string_view rest = std::string_view(name).substr(kind.size());
    return rest.empty() || rest == "part" || rest == "installation" || rest == "constructionelement" ||
           rest == "constructiveelement";
  }
  return name == "otherconstruction";
}

bool is_inside(const std::string& name) {
  return name.starts_with("interior") || name.ends_with("room") || name.ends_with("furniture") ||
         name.ends_with("subdivision") || name.starts_with("appearance");
}

class CityGmlReader {
 public:
  CityGmlReader(const std::string& text, const std::string& name, double highest_lod)
      : text_(text), where_{name}, highest_lod_(highest_lod) {}

  CityModel read() {
    parse_xml(text_, where_.file, document_);
    const Element placed =
        document_.find_node([](Element element) { return !attribute_of(element, "srsname").empty(); });
    city_.crs = crs_of_name(attribute_of(placed, "srsname"));
    for (const Element member : document_.document_element().children()) {
      if (gml_name(member).find("member") == std::string::npos || is_inside(gml_name(member))) continue;
      for (const Element object : member.children()) add_object(object);
    }
    city_.account_for(highest_lod_, where_);
    // Some surveys write the zone in front of the easting.
    if (city_.model.mesh.vertices[0].x > 3e7)
      city_.crs = replace_all(replace_all(city_.crs, "EPSG:25832", "EPSG:4647"), "EPSG:25833", "EPSG:5650");
    return std::move(city_);
  }

 private:
  struct Surface {
    Element polygon;
    std::string type;
    Transform placement;
  };
  /// Where a walk through a structure is.
  struct Context {
    int lod = 0;
    std::string type{};
    Transform placement{};
    size_t depth = 0;
  };
  using SurfacesByLod = std::map<int, std::vector<Surface>>;

  [[noreturn]] void fail(Element element, const std::string& cause) const {
    throw InputError(location_after(std::string_view(text_).substr(0, std::max<ptrdiff_t>(element.offset_debug(), 0)),
                                    {where_.file, 1}),
                     cause);
  }

  void add_object(Element object) {
    if (object.type() != pugi::node_element) return;
    if (!is_structure(gml_name(object))) {
      ++city_.left_out[std::string(local_part(object.name()))];
      return;
    }
    add_structure(object, 0);
    const std::string id = attribute_of(object, "id");
    city_.end_object(id.empty() ? fmt::format("building {}", city_.objects.size() + 1) : id,
                     !gml_name(object).starts_with("bridge"));
  }

  /// Each part and installation has levels of detail of its own.
  void add_structure(Element structure, size_t depth) {
    SurfacesByLod found;
    for (const Element child : structure.children()) collect(child, {.depth = depth + 1}, found);
    if (found.empty()) return;
    const std::vector<Surface>& surfaces = found.rbegin()->second;
    // A solid repeats the surfaces that have a meaning, by reference or in full.
    const auto has = [&](const char* type) { return std::ranges::count(surfaces, type, &Surface::type) > 0; };
    const bool is_whole = has("WallSurface") && has("RoofSurface");
    std::set<std::tuple<Element, double, double, double>> added;
    for (const bool with_meaning : {true, false}) {
      for (const Surface& surface : surfaces) {
        const Vec3d place = surface.placement.origin;
        if (surface.type.empty() != with_meaning && (with_meaning || !is_whole) &&
            added.emplace(surface.polygon, place.x, place.y, place.z).second)
          add_polygon_of(surface);
      }
    }
  }

  void collect(Element element, Context context, SurfacesByLod& found) {
    if (++context.depth > limits::kNesting)
      fail(element,
           fmt::format("elements or references are nested more than {} deep, which is the limit", limits::kNesting));
    const std::string name = gml_name(element);
    if (element.type() != pugi::node_element || is_inside(name)) return;
    // References could make a small file endless.
    if (++visits_ > 10 * text_.size())
      fail(element, "references repeat the file's geometry more often than the limit allows");
    if (is_structure(name)) return add_structure(element, context.depth);
    if (name.starts_with("lod") && name.size() > 3) {
      context.lod = name[3] - '0';
      if (context.lod < 1 || context.lod > highest_lod_ || name.ends_with("intersection") || name.ends_with("curve"))
        return;
    }
    if (std::string type = surface_type(name); !type.empty()) context.type = std::move(type);
    if (name == "implicitgeometry") context.placement = implicit_placement(element);
    if (context.lod > 0 && (name == "polygon" || name == "polygonpatch" || name == "triangle" || name == "rectangle"))
      return found[context.lod].push_back({element, context.type, context.placement});
    const std::string reference = attribute_of(element, "href");
    if (context.lod > 0 && !reference.empty()) return collect(referred_to(reference), context, found);
    for (const Element child : element.children()) collect(child, context, found);
  }

  Element referred_to(const std::string& reference) {
    if (by_id_.empty()) {
      document_.find_node([&](Element element) {
        if (std::string id = attribute_of(element, "id"); !id.empty()) by_id_.emplace(std::move(id), element);
        return false;
      });
      by_id_.emplace("", Element());
    }
    const auto found = by_id_.find(reference.substr(reference.find('#') + 1));
    if (found != by_id_.end()) return found->second;
    ++city_.left_out["surfaces that the file refers to and lacks"];
    return {};
  }

  [[nodiscard]] std::vector<double> numbers_in(Element element) const {
    const std::string spaced = replace_all(element.child_value(), ",", " ");
    std::string_view rest = spaced;
    std::vector<double> numbers;
    for (std::string_view word = take_word(rest); !word.empty(); word = take_word(rest)) {
      const auto number = parse_real(word);
      if (!number) fail(element, "expected a number, found " + in_quotes(word));
      numbers.push_back(*number);
    }
    return numbers;
  }

  [[nodiscard]] Transform implicit_placement(Element implicit) const {
    const std::vector<double> matrix = numbers_in(first_named(implicit, "transformationmatrix"));
    const std::vector<double> place = numbers_in(first_named(first_named(implicit, "referencepoint"), "pos"));
    std::array<double, 16> rows{};
    if (place.size() != 3 || (!matrix.empty() && matrix.size() != rows.size()))
      fail(implicit, "an ImplicitGeometry needs a reference point and a 4 x 4 matrix");
    std::ranges::copy(matrix, rows.begin());
    return (matrix.empty() ? Transform{} : affine_of_rows(rows))
        .then(Transform::translation({place[0], place[1], place[2]}));
  }

  void add_polygon_of(const Surface& surface) {
    CityModel::Rings rings;
    for (const Element boundary : surface.polygon.children()) {
      std::vector<double> numbers;
      for (const Element list : first_named(boundary, "linearring").children()) {
        if (attribute_of(list, "srsdimension") == "2") fail(list, "a surface needs three coordinates for each corner");
        const std::string name = gml_name(list);
        if (name != "poslist" && name != "pos" && name != "coordinates") continue;
        const std::vector<double> more = numbers_in(list);
        numbers.insert(numbers.end(), more.begin(), more.end());
      }
      if (numbers.size() % 3 != 0) fail(boundary, "a surface needs three coordinates for each corner");
      if (numbers.empty()) continue;
      if (std::equal(numbers.begin(), numbers.begin() + 3, numbers.end() - 3)) numbers.resize(numbers.size() - 3);
      visits_ += numbers.size();
      rings.emplace_back();
      for (size_t i = 0; i < numbers.size(); i += 3)
        rings.back().push_back(
            city_.add_vertex(surface.placement.point({numbers[i], numbers[i + 1], numbers[i + 2]}), where_));
    }
    city_.add_surface(std::move(rings), surface.type);
  }

  const std::string& text_;
  Location where_;
  double highest_lod_;
  pugi::xml_document document_;
  std::unordered_map<std::string, Element> by_id_;
  size_t visits_ = 0;
  CityModel city_;
};

}  // namespace

CityModel parse_citygml(const std::string& text, const std::string& name, double highest_lod) {
  return CityGmlReader(text, name, highest_lod).read();
}

}  // namespace rfsim
