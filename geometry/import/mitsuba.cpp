// Mitsuba 3 scenes as Sionna RT uses them. Cameras, lights and all else that only a renderer needs is passed over.

#include <fmt/core.h>

#include <algorithm>
#include <pugixml.hpp>

#include "base/files.hpp"
#include "base/limits.hpp"
#include "base/number.hpp"
#include "base/text.hpp"
#include "geometry/import/mesh_file.hpp"

namespace rfsim {
namespace {

/// The values of `<default>` elements, which `$name` stands for.
using MitsubaParameters = std::map<std::string, std::string>;

/// One XML file of a Mitsuba scene, and the values in it.
class MitsubaDocument {
 public:
  MitsubaDocument(const std::string& text, std::filesystem::path file, const MitsubaParameters& parameters)
      : file_(std::move(file)), parameters_(parameters), line_starts_{0} {
    for (size_t at = text.find('\n'); at != std::string::npos; at = text.find('\n', at + 1)) {
      line_starts_.push_back(static_cast<ptrdiff_t>(at + 1));
    }
    const auto result = document_.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
    if (!result) throw InputError(at_offset(result.offset), std::string("not valid XML: ") + result.description());
  }

  [[nodiscard]] pugi::xml_node root() const { return document_.document_element(); }
  [[nodiscard]] const std::filesystem::path& file() const { return file_; }
  [[nodiscard]] Location where(pugi::xml_node node) const { return at_offset(node.offset_debug()); }

  /// An attribute with its parameters filled in; "" if absent.
  [[nodiscard]] std::string attribute(pugi::xml_node node, const char* name) const {
    constexpr size_t kLongestValue = 4096;
    std::string value(trimmed(node.attribute(name).value()));
    // Backwards, so that `$size_x` is tried before `$size`.
    for (auto parameter = parameters_.rbegin(); parameter != parameters_.rend(); ++parameter) {
      if (value.size() > kLongestValue || value.find('$') == std::string::npos) break;
      value = replace_all(value, "$" + parameter->first, parameter->second);
    }
    if (value.size() > kLongestValue) {
      throw InputError(where(node), fmt::format("'{}' is longer than the limit of {} characters", name, kLongestValue));
    }
    return value;
  }

  /// The value of the child `<... name="name" value="..."/>`; "" if absent.
  [[nodiscard]] std::string text_property(pugi::xml_node parent, const char* name) const {
    return attribute(parent.find_child_by_attribute("name", name), "value");
  }

  [[nodiscard]] std::optional<double> number_property(pugi::xml_node parent, const char* name, double min,
                                                      double max) const {
    const pugi::xml_node property = parent.find_child_by_attribute("name", name);
    if (!property) return std::nullopt;
    const std::string text = attribute(property, "value");
    const auto value = parse_real(text);
    if (!value || *value < min || *value > max) {
      throw InputError(where(property), fmt::format("{}: expected a number from {:g} to {:g}, found {}", name, min, max,
                                                    in_quotes(text)));
    }
    return value;
  }

  [[nodiscard]] Transform to_world(pugi::xml_node shape) const {
    Transform whole;
    for (const pugi::xml_node step : shape.child("transform").children()) {
      if (step.type() == pugi::node_element) whole = whole.then(transform_step(step));
    }
    return whole;
  }

 private:
  [[nodiscard]] Location at_offset(ptrdiff_t offset) const {
    const auto line = std::upper_bound(line_starts_.begin(), line_starts_.end(), offset) - line_starts_.begin();
    return {file_.string(), static_cast<int>(line)};
  }

  [[nodiscard]] std::vector<double> numbers(pugi::xml_node node, const char* name) const {
    const std::string text = replace_all(attribute(node, name), ",", " ");
    std::string_view rest = text;
    std::vector<double> values;
    for (std::string_view word = take_word(rest); !word.empty(); word = take_word(rest)) {
      const auto value = parse_real(word);
      if (!value) throw InputError(where(node), fmt::format("{}: {} is not a number", name, in_quotes(word)));
      values.push_back(*value);
    }
    return values;
  }

  [[nodiscard]] Vec3d vector(pugi::xml_node node, const char* name, double missing) const {
    std::vector<double> values = numbers(node, name);
    if (values.empty()) {
      for (const char* axis : {"x", "y", "z"}) {
        const std::vector<double> given = numbers(node, axis);
        if (given.size() > 1) throw InputError(where(node), fmt::format("{}: expected one number", axis));
        values.push_back(given.empty() ? missing : given[0]);
      }
    }
    if (values.size() == 1) return {values[0], values[0], values[0]};
    if (values.size() != 3) throw InputError(where(node), fmt::format("{}: expected one number or three", name));
    return {values[0], values[1], values[2]};
  }

  [[nodiscard]] Transform transform_step(pugi::xml_node step) const {
    const std::string_view kind = step.name();
    if (kind == "translate") return Transform::translation(vector(step, "value", 0));
    if (kind == "scale") return Transform::scaling(vector(step, "value", 1));
    if (kind == "rotate") {
      const Vec3d axis = vector(step, "value", 0);
      const std::vector<double> angle = numbers(step, "angle");
      if (angle.size() != 1 || length(axis) == 0) throw InputError(where(step), "<rotate> needs an axis and an angle");
      return Transform::rotation(normalized(axis), angle[0]);
    }
    if (kind == "matrix") {
      const std::vector<double> m = numbers(step, "value");
      if (m.size() == 9) return {{m[0], m[3], m[6]}, {m[1], m[4], m[7]}, {m[2], m[5], m[8]}};
      if (m.size() != 16) throw InputError(where(step), "<matrix> needs 9 or 16 numbers");
      return {{m[0], m[4], m[8]}, {m[1], m[5], m[9]}, {m[2], m[6], m[10]}, {m[3], m[7], m[11]}};
    }
    if (kind == "lookat") {
      const Vec3d origin = vector(step, "origin", 0);
      const Vec3d forward = normalized(vector(step, "target", 0) - origin);
      const Vec3d up = vector(step, "up", 0);
      const Vec3d left = length(up) == 0 ? perpendicular(forward) : normalized(cross(up, forward));
      return {left, cross(forward, left), forward, origin};
    }
    throw InputError(where(step), "unknown transform " + in_quotes(kind));
  }

  std::filesystem::path file_;
  const MitsubaParameters& parameters_;
  pugi::xml_document document_;
  std::vector<ptrdiff_t> line_starts_;
};

Part material_of_bsdf(const MitsubaDocument& document, pugi::xml_node bsdf) {
  Part part{document.attribute(bsdf, "id"), ""};
  // Sionna RT reads the outermost element, even where that is a wrapper such as `twosided`.
  const pugi::xml_node outer = bsdf;
  while (!bsdf.child("bsdf").empty()) {
    bsdf = bsdf.child("bsdf");
    if (part.material.empty()) part.material = document.attribute(bsdf, "id");
  }
  const auto number = [&](const char* name, double min, double max) {
    const auto value = document.number_property(outer, name, min, max);
    return value ? value : document.number_property(bsdf, name, min, max);
  };
  const std::string type = document.attribute(bsdf, "type");
  if (type == "itu-radio-material") {
    part.itu_name = lower_case(document.text_property(bsdf, "type"));
    if (part.itu_name.empty()) throw InputError(document.where(bsdf), "an itu-radio-material needs a 'type'");
  } else if (type == "radio-material") {
    part.permittivity = number("relative_permittivity", 1, 1e6).value_or(1);
    part.conductivity = number("conductivity", 0, 1e9).value_or(0);
  }
  if (const std::string named = document.text_property(outer, "type");
      !named.empty() && (matches_pattern(part.material, "itu?*") || matches_pattern(part.material, "mat-itu?*")))
    part.itu_name = lower_case(named);
  part.thickness_m = number("thickness", 1e-9, 1e9);
  part.scattering = number("scattering_coefficient", 0, 1);
  part.cross_polarization = number("xpd_coefficient", 0, 1);
  return part;
}

class MitsubaReader {
 public:
  Model read(const std::string& text, const std::filesystem::path& file) {
    read_document(text, file, 0);
    // Counting first keeps a few lines of instances from filling the memory.
    uint64_t triangles = 0, vertices = 0;
    for_each_placement([&](const Shape& shape, const Transform& /*to_world*/) {
      triangles += shape.mesh->triangles.size();
      vertices += shape.mesh->vertices.size();
      check_triangle_count(std::max(triangles, vertices / 3), {file.string()});
    });
    Model model;
    model.up = UpAxis::z;
    for_each_placement([&](const Shape& shape, const Transform& to_world) {
      Mesh mesh = *shape.mesh;
      transform_mesh(mesh, to_world, shape.where);
      mesh.materials.assign(mesh.triangles.size(), static_cast<uint32_t>(model.parts.size()));
      model.mesh.append(mesh);
      model.parts.push_back(part_of(shape));
    });
    return model;
  }

 private:
  struct Shape {
    const Mesh* mesh = nullptr;  ///< Null for an instance of a group.
    Transform to_world;
    Part part;
    std::string reference;  ///< To its material, or to its group.
    Location where;
  };

  template <class Visit>
  void for_each_placement(const Visit& visit) const {
    size_t placed = 0;
    for (const Shape& shape : shapes_) {
      if (shape.mesh != nullptr) {
        visit(shape, shape.to_world);
        continue;
      }
      const auto group = groups_.find(shape.reference);
      if (group == groups_.end())
        throw InputError(shape.where, "no shape group is named " + in_quotes(shape.reference));
      check_shape_count(placed += group->second.size(), shape.where);
      for (const Shape& member : group->second) visit(member, member.to_world.then(shape.to_world));
    }
  }

  static void check_shape_count(size_t count, const Location& where) {
    if (count <= limits::kXmlShapes) return;
    throw InputError(where, fmt::format("the scene has more shapes than the limit of {}", limits::kXmlShapes));
  }

  [[nodiscard]] Part part_of(const Shape& shape) const {
    if (shape.reference.empty()) return shape.part;
    const auto found = materials_.find(shape.reference);
    if (found == materials_.end()) {
      std::vector<std::string> ids;
      ids.reserve(materials_.size());
      for (const auto& material : materials_) ids.push_back(material.first);
      throw InputError(shape.where, fmt::format("no material has the id {}{}", in_quotes(shape.reference),
                                                suggestion(shape.reference, ids)));
    }
    Part part = found->second;
    part.object = shape.part.object;
    return part;
  }

  void read_document(const std::string& text, const std::filesystem::path& file, size_t depth) {
    const MitsubaDocument document(text, file, parameters_);
    if (depth == 0) scene_folder_ = file.parent_path();
    if (std::string_view(document.root().name()) != "scene") {
      throw InputError(document.where(document.root()),
                       "not a Mitsuba scene: it starts with " + in_quotes(document.root().name()) + ", not 'scene'");
    }
    for (const pugi::xml_node node : document.root().children()) {
      const std::string_view tag = node.name();
      if (tag == "default") parameters_.emplace(document.attribute(node, "name"), document.attribute(node, "value"));
      if (tag == "include") include(document, node, depth + 1);
      if (tag == "bsdf") add_material(document, node);
      if (tag == "shape") add_shape(document, node);
      if (tag == "alias" && materials_.contains(document.attribute(node, "id"))) {
        materials_[document.attribute(node, "as")] = materials_[document.attribute(node, "id")];
      }
      if (tag != lower_case(tag) || (tag != "shape" && !node.child("shape").empty())) {
        throw InputError(document.where(node), in_quotes(tag) + " is not an element of a Mitsuba scene");
      }
    }
  }

  /// Mitsuba looks beside the main file; an included file may also mean its own folder.
  [[nodiscard]] std::filesystem::path locate(const MitsubaDocument& document, pugi::xml_node node,
                                             const std::string& name) const {
    const std::filesystem::path own_folder = document.file().parent_path();
    std::error_code ignored;
    const bool beside = own_folder != scene_folder_ && std::filesystem::exists(own_folder / name, ignored);
    return find_file(name, beside ? own_folder : scene_folder_, document.where(node));
  }

  void include(const MitsubaDocument& document, pugi::xml_node node, size_t depth) {
    const auto file = locate(document, node, document.attribute(node, "filename"));
    included_bytes_ += checked_file_size(file, limits::kXmlFileBytes);
    if (depth > limits::kXmlIncludeDepth || ++includes_ > limits::kXmlIncludes ||
        included_bytes_ > limits::kXmlFileBytes) {
      throw InputError(
          document.where(node),
          fmt::format("includes pass the limit of {} deep, {} in all or {} MiB; does a file include itself?",
                      limits::kXmlIncludeDepth, limits::kXmlIncludes, limits::kXmlFileBytes >> 20));
    }
    read_document(read_text(file, limits::kXmlFileBytes), file, depth);
  }

  Part add_material(const MitsubaDocument& document, pugi::xml_node bsdf) {
    Part part = material_of_bsdf(document, bsdf);
    if (!part.material.empty()) materials_[part.material] = part;
    return part;
  }

  const Mesh* mesh_of(const MitsubaDocument& document, pugi::xml_node node, const std::string& type) {
    const bool from_file = type == "ply" || type == "obj";
    if (!from_file && type != "cube" && type != "rectangle") {
      throw InputError(document.where(node), fmt::format("shapes of type {} are not read here; use ply, obj, "
                                                         "rectangle or cube",
                                                         in_quotes(type)));
    }
    const std::string name = from_file ? locate(document, node, document.text_property(node, "filename")).string() : "";
    const auto [entry, is_new] = meshes_.try_emplace(type + name);
    Mesh& mesh = entry->second;
    if (!is_new) return &mesh;
    if (type == "cube") mesh.add_box({-1, -1, -1}, {1, 1, 1}, 0);
    if (type == "rectangle") mesh.add_quad({-1, -1, 0}, {1, -1, 0}, {1, 1, 0}, {-1, 1, 0}, 0);
    if (type == "ply") mesh = parse_ply(read_bytes(name, limits::kGeometryFileBytes), name).mesh;
    if (type == "obj") mesh = parse_obj(read_text(name, limits::kGeometryFileBytes), name).mesh;
    if (mesh.triangles.empty()) throw InputError({name}, "the file has no faces");
    return &mesh;
  }

  Shape read_shape(const MitsubaDocument& document, pugi::xml_node node, bool may_be_instance) {
    Shape shape;
    shape.where = document.where(node);
    check_shape_count(++shapes_read_, shape.where);
    const std::string type = lower_case(document.attribute(node, "type"));
    if (type != "instance" || !may_be_instance) shape.mesh = mesh_of(document, node, type);
    shape.to_world = document.to_world(node);
    shape.reference = document.attribute(node.child("ref"), "id");
    if (const pugi::xml_node bsdf = node.child("bsdf")) shape.part = add_material(document, bsdf);
    shape.part.object = document.attribute(node, "id");
    if (shape.part.object.starts_with("mesh-")) shape.part.object.erase(0, 5);
    return shape;
  }

  void add_shape(const MitsubaDocument& document, pugi::xml_node node) {
    const std::string type = document.attribute(node, "type");
    if (type != "shapegroup" && type != "merge") {
      shapes_.push_back(read_shape(document, node, true));
      return;
    }
    std::vector<Shape>& members = type == "merge" ? shapes_ : groups_[document.attribute(node, "id")];
    for (const pugi::xml_node member : node.children("shape")) members.push_back(read_shape(document, member, false));
  }

  std::filesystem::path scene_folder_;
  MitsubaParameters parameters_;
  std::map<std::string, Part> materials_;
  std::map<std::string, Mesh> meshes_;
  std::map<std::string, std::vector<Shape>> groups_;
  std::vector<Shape> shapes_;
  size_t includes_ = 0, shapes_read_ = 0;
  uint64_t included_bytes_ = 0;
};

}  // namespace

Model parse_mitsuba(const std::string& text, const std::filesystem::path& file) {
  return MitsubaReader().read(text, file);
}

}  // namespace rfsim
