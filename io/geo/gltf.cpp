// glTF 2.0, section 4: a GLB file is a header, a JSON chunk and a binary chunk, all little-endian.

#include "io/geo/gltf.hpp"

#include <cstring>

#include "io/format/output_file.hpp"
#include "io/geo/json.hpp"
#include "io/scene/source.hpp"

namespace rfsim {
namespace {

using GltfJson = nlohmann::json;

constexpr uint32_t kGlbMagic = 0x46546C67, kGlbJsonChunk = 0x4E4F534A, kGlbBinaryChunk = 0x004E4942;
constexpr size_t kGlbJsonStart = 20, kGlbChunkHeader = 8;
constexpr int kGltfExtrasVersion = 1;

GltfJson y_up(Vec3d point) {
  return {point.x, point.z, -point.y};
}

GltfJson optional_number(std::optional<double> value) {
  return value && std::isfinite(*value) ? GltfJson(*value) : GltfJson();
}

class GlbBuilder {
 public:
  explicit GlbBuilder(const Scene& scene) {
    // Vertices are floats. They are kept small, and the shift is one that a float holds exactly.
    const Vec3d middle = scene.mesh->bounds().center();
    center_ = {std::round(middle.x / 256) * 256, std::round(middle.y / 256) * 256, 0};
    json_["asset"] = {{"version", "2.0"}, {"generator", "rfsim"}};
    json_["scene"] = 0;
    json_["scenes"] = GltfJson::array({GltfJson::object()});
    std::vector<std::vector<uint32_t>> triangles_of(scene.materials.size());
    for (uint32_t i = 0; i < scene.mesh->triangles.size(); ++i) triangles_of[scene.mesh->materials[i]].push_back(i);
    for (size_t i = 0; i < scene.materials.size(); ++i) {
      if (!triangles_of[i].empty()) add_mesh(*scene.mesh, triangles_of[i], scene.materials[i]);
    }
    add_extras(scene);
  }

  void write(const std::filesystem::path& file) {
    if (!binary_.empty()) json_["buffers"].push_back({{"byteLength", binary_.size()}});
    std::string text = json_.dump(-1, ' ', false, GltfJson::error_handler_t::replace);
    text.resize((text.size() + 3) / 4 * 4, ' ');
    const size_t total = kGlbJsonStart + text.size() + (binary_.empty() ? 0 : kGlbChunkHeader + binary_.size());
    if (total > UINT32_MAX) throw std::runtime_error("the geometry is too large for glTF, which holds 4 GiB");
    const auto size = [](size_t bytes) { return static_cast<uint32_t>(bytes); };
    text.insert(0, bytes_of(std::vector{kGlbMagic, 2U, size(total), size(text.size()), kGlbJsonChunk}));
    if (!binary_.empty()) text.append(bytes_of(std::vector{size(binary_.size()), kGlbBinaryChunk}));
    write_file(file, binary_.insert(0, text));
  }

 private:
  size_t add_view(std::string_view bytes) {
    json_["bufferViews"].push_back({{"buffer", 0}, {"byteOffset", binary_.size()}, {"byteLength", bytes.size()}});
    binary_.append(bytes);
    return json_["bufferViews"].size() - 1;
  }

  void add_mesh(const Mesh& mesh, const std::vector<uint32_t>& triangles, const Material& material) {
    std::vector<Vec3f> points;
    std::vector<uint32_t> indices, used;
    Box<float> box;
    own_index_.resize(mesh.vertices.size(), kNone);
    for (const uint32_t triangle : triangles) {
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
    constexpr int kFloat = 5126, kUnsignedInt = 5125;
    const size_t index = json_["meshes"].size();
    const size_t point_view = add_view(bytes_of(points)), index_view = add_view(bytes_of(indices));
    json_["accessors"].push_back({{"bufferView", point_view},
                                  {"componentType", kFloat},
                                  {"count", points.size()},
                                  {"type", "VEC3"},
                                  {"min", {box.min.x, box.min.y, box.min.z}},
                                  {"max", {box.max.x, box.max.y, box.max.z}}});
    json_["accessors"].push_back(
        {{"bufferView", index_view}, {"componentType", kUnsignedInt}, {"count", indices.size()}, {"type", "SCALAR"}});
    const GltfJson primitive = {
        {"attributes", {{"POSITION", 2 * index}}}, {"indices", 2 * index + 1}, {"material", index}};
    json_["meshes"].push_back({{"name", material.name}, {"primitives", GltfJson::array({primitive})}});
    json_["nodes"].push_back({{"name", material.name}, {"mesh", index}, {"translation", y_up(center_)}});
    json_["scenes"][0]["nodes"].push_back(index);
    add_material(material);
  }

  void add_material(const Material& material) {
    // Any hues will do that tell materials apart.
    const auto shade = [&](int channel) {
      return 0.55 + 0.25 * std::cos(2.4 * static_cast<double>(json_["meshes"].size()) + 2.1 * channel);
    };
    const GltfJson look = {{"baseColorFactor", {shade(0), shade(1), shade(2), 1}}, {"metallicFactor", 0}};
    const GltfJson radio = {{"base", material.itu_name},
                            {"permittivity", optional_number(material.permittivity)},
                            {"conductivity", optional_number(material.conductivity)},
                            {"thickness", optional_number(material.thickness_m)},
                            {"scattering", material.scattering},
                            {"cross_polarization", material.cross_polarization}};
    json_["materials"].push_back(
        {{"name", material.name}, {"doubleSided", true}, {"pbrMetallicRoughness", look}, {"extras", radio}});
  }

  void add_extras(const Scene& scene) {
    GltfJson extras = {{"format_version", kGltfExtrasVersion}};
    if (scene.origin) extras["origin"] = {{"lat", scene.origin->latitude_deg}, {"lon", scene.origin->longitude_deg}};
    if (const auto& terrain = scene.terrain) {
      extras["terrain"] = {{"first", {terrain->x0, terrain->y0}},
                           {"step", {terrain->dx, terrain->dy}},
                           {"posts", {terrain->columns, terrain->rows}},
                           {"heights", add_view(bytes_of(terrain->heights))}};
    }
    if (const auto& woods = scene.vegetation.mesh) {
      GltfJson& node = extras["vegetation"];
      node["vertices"] = add_view(bytes_of(woods->vertices));
      node["triangles"] = add_view(bytes_of(woods->triangles));
      node["kinds"] = add_view(bytes_of(woods->materials));
      for (const auto& loss : scene.vegetation.loss_db_per_m) node["loss"].push_back(optional_number(loss));
    }
    if (scene.source) {
      const SceneGeometry& geometry = *scene.source->geometry;
      const auto& [low, high] = geometry.subject;
      if (!geometry.subject.empty()) extras["extent"] = {low.x, low.y, high.x, high.y};
      if (geometry.land.flat_ground_z) extras["ground_z"] = *geometry.land.flat_ground_z;
    }
    json_["extras"]["rfsim"] = extras;
  }

  GltfJson json_;
  std::string binary_;
  Vec3d center_{};
  std::vector<uint32_t> own_index_;
};

class GlbExtrasReader {
 public:
  GlbExtrasReader(const GltfJson& json, std::string_view binary, const std::string& name)
      : json_(json), binary_(binary), where_{name} {}

  [[nodiscard]] GltfExtras read() const {
    const GltfJson& extras = json_["extras"]["rfsim"];
    if (extras.at("format_version") != kGltfExtrasVersion) throw InputError(where_, "a newer rfsim wrote this file");
    GltfExtras result;
    if (extras.contains("origin")) {
      result.origin = {bounded(extras["origin"].at("lat"), -90, 90), bounded(extras["origin"].at("lon"), -180, 180)};
    }
    const auto coordinate = [&](const GltfJson& number) {
      return bounded(number, -limits::kCoordinateM, limits::kCoordinateM);
    };
    if (extras.contains("ground_z")) result.flat_ground_z = coordinate(extras["ground_z"]);
    for (size_t i = 0; extras.contains("extent") && i < 4; i += 2)
      result.subject.add({coordinate(extras["extent"].at(i)), coordinate(extras["extent"].at(i + 1)), 0});
    if (extras.contains("terrain")) result.terrain = std::make_shared<Terrain>(terrain(extras["terrain"]));
    if (extras.contains("vegetation")) result.vegetation = vegetation(extras["vegetation"]);
    for (const GltfJson& material : json_.value("materials", GltfJson::array()))
      result.materials.push_back(part(material));
    return result;
  }

  [[noreturn]] void fail() const { throw InputError(where_, "the data that rfsim stored in this file is damaged"); }

 private:
  void require(bool condition) const {
    if (!condition) fail();
  }

  [[nodiscard]] double bounded(const GltfJson& number, double min, double max) const {
    require(number.get<double>() >= min && number.get<double>() <= max);
    return number.get<double>();
  }

  template <class Value>
  [[nodiscard]] std::vector<Value> view(const GltfJson& index) const {
    const GltfJson& view = json_.at("bufferViews").at(static_cast<size_t>(bounded(index, 0, 1e9)));
    const auto offset = static_cast<size_t>(bounded(view.at("byteOffset"), 0, static_cast<double>(binary_.size())));
    const auto bytes = static_cast<size_t>(
        bounded(view.at("byteLength"), sizeof(Value), static_cast<double>(binary_.size() - offset)));
    std::vector<Value> values(bytes / sizeof(Value));
    std::memcpy(values.data(), binary_.data() + offset, values.size() * sizeof(Value));
    return values;
  }

  [[nodiscard]] Terrain terrain(const GltfJson& node) const {
    constexpr double kReach = limits::kCoordinateM;
    const auto posts = [&](int axis) {
      return static_cast<uint32_t>(bounded(node.at("posts").at(axis), 2, limits::kTerrainPosts));
    };
    Terrain grid;
    grid.x0 = bounded(node.at("first").at(0), -kReach, kReach);
    grid.y0 = bounded(node.at("first").at(1), -kReach, kReach);
    grid.dx = bounded(node.at("step").at(0), 1e-6, kReach);
    grid.dy = bounded(node.at("step").at(1), 1e-6, kReach);
    grid.columns = posts(0);
    grid.rows = posts(1);
    grid.heights = view<double>(node.at("heights"));
    require(grid.heights.size() == size_t{grid.columns} * grid.rows);
    for (const double height : grid.heights) require(std::abs(height) <= kReach);
    return grid;
  }

  [[nodiscard]] Vegetation vegetation(const GltfJson& node) const {
    Vegetation woods;
    for (const GltfJson& loss : node.at("loss")) {
      woods.loss_db_per_m.push_back(loss.is_null() ? std::nullopt : std::optional(bounded(loss, 0, 100)));
    }
    Mesh mesh{view<Vec3d>(node.at("vertices")), view<std::array<uint32_t, 3>>(node.at("triangles")),
              view<uint32_t>(node.at("kinds"))};
    require(mesh.materials.size() == mesh.triangles.size() &&
            std::all_of(mesh.vertices.begin(), mesh.vertices.end(), is_usable_point));
    for (const auto& triangle : mesh.triangles)
      require(std::max({triangle[0], triangle[1], triangle[2]}) < mesh.vertices.size());
    for (const uint32_t kind : mesh.materials) require(kind < woods.loss_db_per_m.size());
    woods.mesh = std::make_shared<Mesh>(std::move(mesh));
    return woods;
  }

  [[nodiscard]] Part part(const GltfJson& material) const {
    const GltfJson& radio = material.at("extras");
    const auto number = [&](const char* key, double min, double max) {
      return radio.at(key).is_null() ? std::nullopt : std::optional(bounded(radio[key], min, max));
    };
    Part part{material.at("name").get<std::string>(), "", radio.at("base").get<std::string>()};
    part.permittivity = number("permittivity", 1, 1e6);
    part.conductivity = number("conductivity", 0, 1e9);
    part.thickness_m = number("thickness", 1e-9, INFINITY).value_or(INFINITY);
    part.scattering = number("scattering", 0, 1);
    part.cross_polarization = number("cross_polarization", 0, 1);
    require(!part.itu_name.empty() || (part.permittivity && part.conductivity));
    return part;
  }

  const GltfJson& json_;
  std::string_view binary_;
  Location where_;
};

}  // namespace

void write_gltf(const std::filesystem::path& file, const Scene& scene) {
  GlbBuilder(scene).write(file);
}

std::optional<GltfExtras> parse_gltf_extras(std::string_view bytes, const std::string& name) {
  uint32_t header[5] = {};
  if (bytes.size() >= sizeof header) std::memcpy(header, bytes.data(), sizeof header);
  if (header[0] != kGlbMagic) return std::nullopt;
  const std::string_view text = bytes.substr(kGlbJsonStart, header[3]);
  if (text.find("\"rfsim\":") == std::string_view::npos) return std::nullopt;
  const GltfJson json = parse_json(text, {name, 0});
  if (!json.contains("extras") || !json["extras"].contains("rfsim")) return std::nullopt;
  const GlbExtrasReader reader(
      json, bytes.substr(std::min(bytes.size(), kGlbJsonStart + text.size() + kGlbChunkHeader)), name);
  try {
    return reader.read();
  } catch (const GltfJson::exception&) {
    reader.fail();
  }
}

}  // namespace rfsim
