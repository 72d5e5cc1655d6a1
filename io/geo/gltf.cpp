#include "io/geo/gltf.hpp"

#include <tiny_gltf.h>

#include <algorithm>
#include <cstring>
#include <sstream>

#include "base/files.hpp"
#include "base/text.hpp"
#include "io/format/checksum.hpp"
#include "io/format/output_file.hpp"
#include "io/geo/json.hpp"
#include "sim/scene/keys.hpp"
#include "sim/scene/ranges.hpp"

namespace rfsim {
namespace {

/// What stands under `extras`. tinygltf's own type drops the nulls from a list, so it serves only for writing.
using GltfJson = nlohmann::json;

/// Version 1 has no roles, so its materials are those of any mesh.
constexpr int kGltfExtrasVersion = 2;

/// What an export names as its generator until its checksum is filled in.
constexpr const char* kUnsealedGenerator = "rfsim, checksum 00000000";
constexpr size_t kSealDigits = 8;

/// Where the checksum's digits stand; npos if there are none.
size_t place_of_seal(std::string_view bytes) {
  constexpr std::string_view kLead = R"("generator":"rfsim, checksum )";
  const size_t lead = bytes.find(kLead);
  return lead == std::string_view::npos ? lead : lead + kLead.size();
}

/// Of all but those digits.
std::string seal_of(std::string_view bytes, size_t place) {
  Checksum sum;
  sum.add(bytes.substr(0, place));
  sum.add(bytes.substr(std::min(place + kSealDigits, bytes.size())));
  return fmt::format("{:0{}x}", sum.value(), kSealDigits);
}

std::vector<std::string> role_names() {
  return {"object", "building", "ground", "terrain"};
}

tinygltf::Value gltf_value(const GltfJson& json) {
  if (json.is_string()) return tinygltf::Value(as_utf8(json.get<std::string>()));
  if (json.is_boolean()) return tinygltf::Value(json.get<bool>());
  if (json.is_number_integer()) return tinygltf::Value(json.get<int>());
  if (json.is_number()) return tinygltf::Value(json.get<double>());
  if (json.is_object()) {
    tinygltf::Value::Object entries;
    for (const auto& entry : json.items()) entries[entry.key()] = gltf_value(entry.value());
    return tinygltf::Value(std::move(entries));
  }
  tinygltf::Value::Array items;  // An empty one is written as null.
  for (const GltfJson& item : json) items.push_back(gltf_value(item));
  return tinygltf::Value(std::move(items));
}

GltfJson optional_number(std::optional<double> value) {
  return value && std::isfinite(*value) ? GltfJson(*value) : GltfJson();
}

class GlbBuilder {
 public:
  GlbBuilder(const Scene& scene, const GltfSite& site) : site_(site) {
    // Vertices are floats. They are kept small, and the shift is one that a float holds exactly.
    const Vec3d middle = scene.mesh->bounds().center();
    center_ = {std::round(middle.x / 256) * 256, std::round(middle.y / 256) * 256, 0};
    model_.asset.generator = kUnsealedGenerator;
    model_.scenes.emplace_back();
    model_.defaultScene = 0;
    std::vector<std::vector<uint32_t>> triangles_of(scene.materials.size());
    for (uint32_t i = 0; i < scene.mesh->triangles.size(); ++i) triangles_of[scene.mesh->materials[i]].push_back(i);
    for (size_t i = 0; i < scene.materials.size(); ++i) {
      if (!triangles_of[i].empty()) add_mesh(*scene.mesh, triangles_of[i], scene.materials[i]);
    }
    add_extras(scene);
  }

  void write(const std::filesystem::path& file) {
    // Into memory first: tinygltf notices neither a failed write nor a size that the format cannot state.
    std::ostringstream stream;
    stream.exceptions(std::ios::badbit);
    tinygltf::TinyGLTF().WriteGltfSceneToStream(&model_, stream, false, true);
    if (stream.view().size() > UINT32_MAX)
      throw std::runtime_error("the geometry is too large for glTF, which holds 4 GiB");
    std::string bytes = std::move(stream).str();
    const size_t place = place_of_seal(bytes);
    bytes.replace(place, kSealDigits, seal_of(bytes, place));
    write_file(file, bytes);
  }

 private:
  template <class Item>
  static int add_to(std::vector<Item>& list, Item item) {
    list.push_back(std::move(item));
    return static_cast<int>(list.size()) - 1;
  }

  int add_view(std::string_view bytes) {
    model_.buffers.resize(1);
    std::vector<unsigned char>& data = model_.buffers[0].data;
    tinygltf::BufferView view;
    view.buffer = 0;
    view.byteOffset = data.size();
    view.byteLength = bytes.size();
    data.insert(data.end(), bytes.begin(), bytes.end());
    return add_to(model_.bufferViews, view);
  }

  template <class Value>
  tinygltf::Accessor accessor_of(const std::vector<Value>& values, int component_type, int type) {
    tinygltf::Accessor accessor;
    accessor.bufferView = add_view(bytes_of(values));
    accessor.componentType = component_type;
    accessor.type = type;
    accessor.count = values.size();
    return accessor;
  }

  void add_mesh(const Mesh& mesh, const std::vector<uint32_t>& triangles, const Material& material) {
    std::vector<Vec3f> points;
    std::vector<uint32_t> indices, used;
    Box<float> box;
    own_index_.resize(mesh.vertices.size(), kNone);
    for (const uint32_t triangle : triangles) {
      objects_.push_back(mesh.object_of(triangle));
      for (const uint32_t vertex : mesh.triangles[triangle]) {
        if (own_index_[vertex] == kNone) {
          own_index_[vertex] = static_cast<uint32_t>(points.size());
          used.push_back(vertex);
          const Vec3f p = (mesh.vertices[vertex] - center_).as<float>();
          box.add(points.emplace_back(Vec3f{p.x, p.z, -p.y}));
        }
        indices.push_back(own_index_[vertex]);
      }
    }
    for (const uint32_t vertex : used) own_index_[vertex] = kNone;
    tinygltf::Accessor positions = accessor_of(points, TINYGLTF_COMPONENT_TYPE_FLOAT, TINYGLTF_TYPE_VEC3);
    positions.minValues = {box.min.x, box.min.y, box.min.z};
    positions.maxValues = {box.max.x, box.max.y, box.max.z};
    tinygltf::Mesh shape;
    tinygltf::Primitive& primitive = shape.primitives.emplace_back();
    primitive.mode = TINYGLTF_MODE_TRIANGLES;
    primitive.attributes["POSITION"] = add_to(model_.accessors, positions);
    primitive.indices =
        add_to(model_.accessors, accessor_of(indices, TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT, TINYGLTF_TYPE_SCALAR));
    primitive.material = add_material(material);
    tinygltf::Node node;
    node.name = shape.name = as_utf8(material.name);
    node.mesh = add_to(model_.meshes, shape);
    node.translation = {center_.x, center_.z, -center_.y};
    model_.scenes[0].nodes.push_back(add_to(model_.nodes, node));
  }

  static GltfJson slab_values(const Material& material) {
    return {{"base", material.itu_name},
            {"permittivity", optional_number(material.permittivity)},
            {"conductivity", optional_number(material.conductivity)},
            {"thickness", optional_number(material.thickness_m)},
            {"loss", optional_number(material.loss_db)}};
  }

  int add_material(const Material& material) {
    // Any hues will do that tell materials apart.
    const auto shade = [&](int channel) {
      return 0.55 + 0.25 * std::cos(2.4 * static_cast<double>(model_.materials.size() + 1) + 2.1 * channel);
    };
    tinygltf::Material stored;
    stored.name = as_utf8(material.name);
    stored.doubleSided = true;
    stored.pbrMetallicRoughness.baseColorFactor = {shade(0), shade(1), shade(2), 1};
    stored.pbrMetallicRoughness.metallicFactor = 0;
    GltfJson radio = slab_values(material);
    radio.update({{"scattering", material.scattering},
                  {"cross_polarization", material.cross_polarization},
                  {"lobe", choices_of(keys::material(), "lobe")[static_cast<size_t>(material.lobe)]},
                  {"back_exponent", material.back_exponent},
                  {"forward_share", material.forward_share},
                  {"rough", material.automatic_scattering},
                  {"role", role_names()[static_cast<size_t>(material.role)]},
                  {"lobe_exponent", material.lobe_exponent}});
    for (const Material& layer : material.layers) radio["layers"].push_back(slab_values(layer));
    stored.extras = gltf_value(radio);
    return add_to(model_.materials, stored);
  }

  GltfJson add_grid(const Terrain& grid) {
    return {{"first", {grid.x0, grid.y0}},
            {"step", {grid.dx, grid.dy}},
            {"posts", {grid.columns, grid.rows}},
            {"heights", add_view(bytes_of(grid.heights))}};
  }

  GltfJson add_stored_mesh(const Mesh& mesh) {
    return {{"vertices", add_view(bytes_of(mesh.vertices))},
            {"triangles", add_view(bytes_of(mesh.triangles))},
            {"kinds", add_view(bytes_of(mesh.materials))}};
  }

  void add_extras(const Scene& scene) {
    GltfJson extras = {{"format_version", kGltfExtrasVersion}};
    if (scene.origin) extras["origin"] = {{"lat", scene.origin->latitude_deg}, {"lon", scene.origin->longitude_deg}};
    if (scene.terrain) extras["terrain"] = add_grid(*scene.terrain);
    if (scene.land_cover) extras["land_cover"] = add_grid(*scene.land_cover);
    if (const auto& woods = scene.vegetation.mesh) {
      GltfJson& node = extras["vegetation"] = add_stored_mesh(*woods);
      for (const auto& loss : scene.vegetation.loss_db_per_m) node["loss"].push_back(optional_number(loss));
    }
    if (!scene.mesh->object_names.empty() && !objects_.empty())
      extras["objects"] = {{"names", scene.mesh->object_names}, {"of_triangles", add_view(bytes_of(objects_))}};
    const auto& [low, high] = site_.subject;
    if (!site_.subject.empty()) extras["extent"] = {low.x, low.y, high.x, high.y};
    if (scene.ground_cover) extras["ground_cover"] = add_stored_mesh(*scene.ground_cover);
    if (scene.has_rooms) extras["rooms"] = true;
    extras["map_data"] = scene.is_map_data;
    if (site_.flat_ground_z) extras["ground_z"] = *site_.flat_ground_z;
    model_.extras = gltf_value({{"rfsim", extras}});
  }

  GltfSite site_;
  tinygltf::Model model_;
  Vec3d center_{};
  std::vector<uint32_t> own_index_;
  std::vector<uint32_t> objects_;  ///< Of the triangles, in the order that they are written.
};

class GlbExtrasReader {
 public:
  GlbExtrasReader(const tinygltf::Model& model, const std::string& name) : model_(model), where_{name} {}

  [[nodiscard]] GltfExtras read(const GltfJson& extras) const {
    if (const GltfJson& version = extras.at("format_version"); version != 1 && version != kGltfExtrasVersion)
      throw InputError(where_, "a newer rfsim wrote this file");
    GltfExtras result;
    if (extras.contains("origin")) {
      result.origin = {bounded(extras["origin"].at("lat"), -90, 90), bounded(extras["origin"].at("lon"), -180, 180)};
    }
    if (extras.contains("ground_z")) result.flat_ground_z = coordinate(extras["ground_z"]);
    for (size_t i = 0; extras.contains("extent") && i < 4; i += 2)
      result.subject.add({coordinate(extras["extent"].at(i)), coordinate(extras["extent"].at(i + 1)), 0});
    if (extras.contains("terrain")) result.terrain = std::make_shared<Terrain>(terrain(extras["terrain"]));
    if (extras.contains("land_cover")) result.land_cover = std::make_shared<Terrain>(terrain(extras["land_cover"]));
    result.is_map_data = extras.value("map_data", false);
    result.has_rooms = extras.value("rooms", false);
    if (extras.contains("ground_cover"))
      result.ground_cover = stored_mesh(extras["ground_cover"], static_cast<size_t>(GroundCover::sea) + 1);
    if (extras.contains("vegetation")) result.vegetation = vegetation(extras["vegetation"]);
    if (extras.contains("objects")) {
      extras["objects"].at("names").get_to(result.object_names);
      result.objects = view<uint32_t>(extras["objects"].at("of_triangles"));
      for (const uint32_t object : result.objects) require(object == kNone || object < result.object_names.size());
    }
    for (const tinygltf::Material& material : model_.materials) result.materials.push_back(part(material));
    return result;
  }

  [[noreturn]] void fail() const { throw InputError(where_, "the data that rfsim stored in this file is damaged"); }

 private:
  void require(bool condition) const {
    if (!condition) fail();
  }

  [[nodiscard]] std::optional<double> optional_in(const GltfJson& number, const Range& range) const {
    return number.empty() ? std::nullopt : std::optional(bounded(number, range.min, range.max));
  }

  [[nodiscard]] double bounded(const GltfJson& number, double min, double max) const {
    require(number.get<double>() >= min && number.get<double>() <= max);
    return number.get<double>();
  }

  [[nodiscard]] double coordinate(const GltfJson& number) const {
    return bounded(number, -limits::kCoordinateM, limits::kCoordinateM);
  }

  template <class Value>
  [[nodiscard]] std::vector<Value> view(const GltfJson& index) const {
    const tinygltf::BufferView& view =
        model_.bufferViews[static_cast<size_t>(bounded(index, 0, static_cast<double>(model_.bufferViews.size()) - 1))];
    require(view.buffer == 0 && !model_.buffers.empty());
    const std::vector<unsigned char>& data = model_.buffers[0].data;
    require(view.byteOffset <= data.size() && view.byteLength <= data.size() - view.byteOffset &&
            view.byteLength >= sizeof(Value));
    std::vector<Value> values(view.byteLength / sizeof(Value));
    std::memcpy(values.data(), data.data() + view.byteOffset, values.size() * sizeof(Value));
    return values;
  }

  [[nodiscard]] Terrain terrain(const GltfJson& node) const {
    const auto step = [&](int axis) { return bounded(node.at("step").at(axis), 1e-6, limits::kCoordinateM); };
    const auto posts = [&](int axis) {
      return static_cast<uint32_t>(bounded(node.at("posts").at(axis), 2, limits::kTerrainPosts));
    };
    const double x0 = coordinate(node.at("first").at(0)), y0 = coordinate(node.at("first").at(1));
    Terrain grid{x0, y0, step(0), step(1), posts(0), posts(1), view<double>(node.at("heights"))};
    require(grid.heights.size() == size_t{grid.columns} * grid.rows);
    for (const double height : grid.heights) require(std::abs(height) <= limits::kCoordinateM);
    return grid;
  }

  [[nodiscard]] Mesh stored_mesh(const GltfJson& node, size_t kinds) const {
    Mesh mesh{view<Vec3d>(node.at("vertices")), view<std::array<uint32_t, 3>>(node.at("triangles")),
              view<uint32_t>(node.at("kinds"))};
    require(mesh.materials.size() == mesh.triangles.size() &&
            std::all_of(mesh.vertices.begin(), mesh.vertices.end(), is_usable_point));
    for (const auto& triangle : mesh.triangles)
      require(std::max({triangle[0], triangle[1], triangle[2]}) < mesh.vertices.size());
    for (const uint32_t kind : mesh.materials) require(kind < kinds);
    return mesh;
  }

  [[nodiscard]] Vegetation vegetation(const GltfJson& node) const {
    Vegetation woods;
    for (const GltfJson& loss : node.at("loss")) {
      woods.loss_db_per_m.push_back(optional_in(loss, ranges::kVegetationLoss));
    }
    woods.mesh = std::make_shared<Mesh>(stored_mesh(node, woods.loss_db_per_m.size()));
    return woods;
  }

  [[nodiscard]] Part slab(const GltfJson& radio, bool has_layers) const {
    Part part{"", "", radio.at("base").get<std::string>()};
    part.permittivity = optional_in(radio.at("permittivity"), ranges::kPermittivity);
    part.conductivity = optional_in(radio.at("conductivity"), ranges::kConductivity);
    part.thickness_m = optional_in(radio.at("thickness"), ranges::kThickness).value_or(INFINITY);
    if (radio.contains("loss")) part.loss_db = optional_in(radio.at("loss"), ranges::kWallLoss);
    require(has_layers || !part.itu_name.empty() || part.loss_db || (part.permittivity && part.conductivity));
    return part;
  }

  [[nodiscard]] Part part(const tinygltf::Material& material) const {
    const GltfJson radio = GltfJson::parse(material.extras_json_string);
    const GltfJson layers = radio.value("layers", GltfJson::array());
    require(layers.size() <= limits::kLayers);
    Part part = slab(radio, !layers.empty());
    part.material = material.name;
    for (const GltfJson& layer : layers) part.layers.push_back(slab(layer, false));
    part.scattering = optional_in(radio.at("scattering"), ranges::kShare);
    part.cross_polarization = optional_in(radio.at("cross_polarization"), ranges::kShare);
    if (part.scattering == 0 && radio.value("rough", false)) part.scattering.reset();
    const auto choice = [&](const char* key, const std::vector<std::string>& names) {
      const auto found = std::ranges::find(names, radio.value(key, names.front()));
      require(found != names.end());
      return found - names.begin();
    };
    part.lobe = static_cast<ScatteringLobe>(choice("lobe", choices_of(keys::material(), "lobe")));
    part.role = static_cast<MaterialRole>(choice("role", role_names()));
    const auto exponent = [&](const char* key) -> std::optional<int> {
      if (!radio.contains(key)) return std::nullopt;
      return static_cast<int>(bounded(radio[key], static_cast<double>(ranges::kLobeExponent.min),
                                      static_cast<double>(ranges::kLobeExponent.max)));
    };
    part.lobe_exponent = exponent("lobe_exponent");
    part.back_exponent = exponent("back_exponent");
    if (radio.contains("forward_share")) part.forward_share = optional_in(radio["forward_share"], ranges::kShare);
    return part;
  }

  const tinygltf::Model& model_;
  Location where_;
};

tinygltf::Model parse_glb(std::string bytes, const std::string& name) {
  const auto size = static_cast<unsigned>(bytes.size());
  bytes.append(8, '\0');  // tinygltf 2.7 reads this far past a last chunk that is cut short.
  tinygltf::TinyGLTF parser;
  parser.SetStoreOriginalJSONForExtrasAndExtensions(true);
  parser.SetFsCallbacks({});  // It opens no other file, and decodes no picture.
  parser.SetImageLoader([](auto...) { return true; }, nullptr);
  tinygltf::Model model;
  std::string error, warning;
  if (!parser.LoadBinaryFromMemory(&model, &error, &warning, reinterpret_cast<const unsigned char*>(bytes.data()),
                                   size))
    throw InputError({name}, "not valid glTF: " + in_quotes(trimmed(error)));
  return model;
}

}  // namespace

void write_gltf(const std::filesystem::path& file, const Scene& scene, const GltfSite& site) {
  GlbBuilder(scene, site).write(file);
}

bool is_untouched_export(const std::filesystem::path& file) {
  if (!std::filesystem::is_regular_file(std::filesystem::symlink_status(file))) return false;
  const std::string bytes = read_start(file, std::filesystem::file_size(file));
  const size_t place = place_of_seal(bytes);
  // Exports of release 0.1 have no checksum, and an editor would have put its own name there.
  if (place == std::string::npos) return bytes.find(R"("generator":"rfsim")") != std::string::npos;
  return bytes.substr(place, kSealDigits) == seal_of(bytes, place);
}

std::optional<GltfExtras> parse_gltf_extras(std::string bytes, const std::string& name) {
  // The files of other programs are left to Assimp, and tinygltf sets no limit to nesting. So the JSON is looked at
  // first: it follows a header of fixed size, and ends before the next zero.
  constexpr size_t kHeaderBytes = 20;
  if (!bytes.starts_with("glTF") || bytes.size() < kHeaderBytes) return std::nullopt;
  const std::string_view text = bytes.c_str() + kHeaderBytes;
  if (text.find("\"rfsim\":") == std::string_view::npos) return std::nullopt;
  check_json_nesting(text, {name});
  const tinygltf::Model model = parse_glb(std::move(bytes), name);
  const GltfJson extras = GltfJson::parse(model.extras_json_string, nullptr, false);
  if (!extras.contains("rfsim")) return std::nullopt;
  const GlbExtrasReader reader(model, name);
  try {
    return reader.read(extras["rfsim"]);
  } catch (const GltfJson::exception&) {
    reader.fail();
  }
}

}  // namespace rfsim
