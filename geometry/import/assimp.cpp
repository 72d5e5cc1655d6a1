#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <fmt/core.h>

#include <assimp/Importer.hpp>

#include "base/encoding.hpp"
#include "base/files.hpp"
#include "base/limits.hpp"
#include "geometry/import/isolated.hpp"
#include "geometry/import/mesh_file.hpp"

namespace rfsim {
namespace {

std::optional<UpAxis> stated_up_axis(const aiScene& scene, const std::filesystem::path& file) {
  const std::string extension = extension_of(file);
  if (extension == ".gltf" || extension == ".glb") return UpAxis::y;
  if (extension == ".dae") {
    const std::string start = read_start(file, 1 << 16);
    const size_t element = start.find("<up_axis");
    const size_t value = start.find("_UP", element);
    if (element == std::string::npos || value == std::string::npos) return UpAxis::y;
    return start[value - 1] == 'Z' ? UpAxis::z : (start[value - 1] == 'X' ? UpAxis::x : UpAxis::y);
  }
  int32_t axis = 0;
  if (scene.mMetaData != nullptr && scene.mMetaData->Get("UpAxis", axis) && axis >= 0 && axis <= 2) {
    return static_cast<UpAxis>(axis);
  }
  // Assimp turns these to Y up itself.
  if (extension == ".3ds" || extension == ".ifc" || extension == ".zae") return UpAxis::y;
  return std::nullopt;
}

struct PlacedMesh {
  const aiMesh* mesh;
  const aiNode* node;
  Transform to_world;
};

/// Node transforms are multiplied in double, so that a far-away model keeps its detail.
std::vector<PlacedMesh> placed_meshes(const aiScene& scene) {
  std::vector<PlacedMesh> placed;
  std::vector<std::pair<const aiNode*, Transform>> pending{{scene.mRootNode, {}}};
  uint64_t faces = 0;
  for (size_t next = 0; next < pending.size(); ++next) {
    const aiNode* node = pending[next].first;
    const aiMatrix4x4& m = node->mTransformation;
    const Transform own{{m.a1, m.b1, m.c1}, {m.a2, m.b2, m.c2}, {m.a3, m.b3, m.c3}, {m.a4, m.b4, m.c4}};
    const Transform to_world = own.then(pending[next].second);
    for (unsigned i = 0; i < node->mNumChildren; ++i) pending.emplace_back(node->mChildren[i], to_world);
    for (unsigned i = 0; i < node->mNumMeshes; ++i) {
      placed.push_back({scene.mMeshes[node->mMeshes[i]], node, to_world});
      faces += placed.back().mesh->mNumFaces;
    }
  }
  check_triangle_count(faces, {});
  return placed;
}

void add_placed_mesh(const aiScene& scene, const PlacedMesh& placed, Model& model) {
  const aiMesh& mesh = *placed.mesh;
  aiString material;
  if (mesh.mMaterialIndex < scene.mNumMaterials) scene.mMaterials[mesh.mMaterialIndex]->Get(AI_MATKEY_NAME, material);
  const std::string name = as_utf8(material.C_Str());
  const uint32_t part =
      model.part_named(name == AI_DEFAULT_MATERIAL_NAME ? "" : name, as_utf8(placed.node->mName.C_Str()));
  const auto first = static_cast<uint32_t>(model.mesh.vertices.size());
  for (unsigned i = 0; i < mesh.mNumVertices; ++i) {
    const aiVector3D& vertex = mesh.mVertices[i];
    model.mesh.vertices.push_back(placed.to_world.point({vertex.x, vertex.y, vertex.z}));
    if (!is_usable_point(model.mesh.vertices.back())) {
      throw InputError(
          fmt::format("a vertex is not a number or lies beyond the limit of {:g} m", limits::kCoordinateM));
    }
  }
  std::vector<uint32_t> corners;
  for (unsigned i = 0; i < mesh.mNumFaces; ++i) {
    corners.assign(mesh.mFaces[i].mIndices, mesh.mFaces[i].mIndices + mesh.mFaces[i].mNumIndices);
    for (uint32_t& corner : corners) corner += first;
    model.add_face(corners, part, {});
  }
}

Model import_here(Assimp::Importer& importer, const std::filesystem::path& file) {
  // The file's own axes, so that `up:` in a scene means the same for every format.
  importer.SetPropertyBool(AI_CONFIG_IMPORT_COLLADA_IGNORE_UP_DIRECTION, true);
#ifdef AI_CONFIG_IMPORT_FBX_IGNORE_UP_DIRECTION
  importer.SetPropertyBool(AI_CONFIG_IMPORT_FBX_IGNORE_UP_DIRECTION, true);
#endif
  importer.SetPropertyBool(AI_CONFIG_IMPORT_COLLADA_USE_COLLADA_NAMES, true);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
  const aiScene* scene = importer.ReadFile(file.string(), aiProcess_ValidateDataStructure | aiProcess_GlobalScale);
  if (scene == nullptr || scene->mRootNode == nullptr)
    throw InputError(std::string("Assimp: ") + importer.GetErrorString());
  Model model;
  model.up = stated_up_axis(*scene, file);
  for (const PlacedMesh& placed : placed_meshes(*scene)) add_placed_mesh(*scene, placed, model);
  return model;
}

/// A glTF file's size says little about the buffers beside it, and Draco packs tightly.
IsolationLimits limits_for(const std::filesystem::path& file) {
  uint64_t bytes = checked_file_size(file, limits::kGeometryFileBytes);
  if (extension_of(file) == ".gltf") bytes += uint64_t{256} << 20;
  return {(uint64_t{1} << 30) + 200 * bytes, static_cast<unsigned>(10 + bytes / 500'000)};
}

}  // namespace

Model read_with_assimp(const std::filesystem::path& file) {
  const IsolationLimits isolation = limits_for(file);
  const Location where{file.string()};
  read_start(file, 64);  // Gives the cause if the file cannot be opened.
  Assimp::Importer importer;
  if (!importer.IsExtensionSupported(extension_of(file))) {
    throw InputError(where, std::string("unknown kind of file; ") + kGeometryFormats);
  }
  return read_isolated([&] { return import_here(importer, file); }, isolation, where);
}

}  // namespace rfsim
