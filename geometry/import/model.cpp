#include "geometry/import/model.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace rfsim {

void Model::mark_as_town() {
  for (Part& part : parts)
    part.role = part.material.ends_with("_ground") ? MaterialRole::ground : MaterialRole::building;
}

uint32_t Model::part_named(const std::string& material, const std::string& object) {
  const auto [entry, is_new] = part_by_names_.try_emplace({material, object}, static_cast<uint32_t>(parts.size()));
  if (is_new) parts.push_back({material, object});
  return entry->second;
}

void Model::add_face(const std::vector<uint32_t>& corners, uint32_t part, const Location& where) {
  if (corners.size() == 3) {
    add_triangle(mesh, {corners[0], corners[1], corners[2]}, part);
  } else {
    add_polygon(mesh, {corners}, part, where);
  }
  check_triangle_count(mesh.triangles.size(), where);
}

void Model::name_objects(const std::string& rest) {
  std::map<std::string, uint32_t> object_named;
  std::vector<uint32_t> object_of_part(parts.size(), kNone);
  mesh.objects.resize(mesh.triangles.size(), kNone);
  for (size_t i = 0; i < mesh.objects.size(); ++i) {
    if (mesh.objects[i] != kNone) continue;
    const uint32_t part = mesh.materials[i];
    if (object_of_part[part] == kNone) {
      const auto [entry, is_new] = object_named.try_emplace(parts[part].object, mesh.object_names.size());
      if (is_new) mesh.object_names.push_back(entry->first.empty() ? rest : entry->first);
      object_of_part[part] = entry->second;
    }
    mesh.objects[i] = object_of_part[part];
  }
}

void Model::part_by_object() {
  std::map<std::string, size_t> bearers;
  for (const std::string& name : mesh.object_names) ++bearers[lower_case(name)];
  std::vector<Part> own;
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> index_of;
  for (size_t i = 0; i < mesh.materials.size(); ++i) {
    const uint32_t object = mesh.objects[i];
    const auto [entry, is_new] = index_of.try_emplace({mesh.materials[i], object}, own.size());
    if (is_new) {
      const std::string name = lower_case(mesh.object_names[object]);
      own.emplace_back(parts[mesh.materials[i]]).owner =
          bearers[name] > 1 || name.empty() ? fmt::format("{}{}", name, object) : name;
    }
    mesh.materials[i] = entry->second;
  }
  parts = std::move(own);
  part_by_names_.clear();
}

}  // namespace rfsim
