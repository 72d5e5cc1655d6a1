#pragma once
// What a scene's objects mean for its triangles.

#include "geometry/transform.hpp"
#include "rfsim/scene.hpp"

namespace rfsim {

/// Whether the mesh's triangles of this name are gone from where the mesh has them.
bool displaces_mesh(const SceneObject& object);
/// Whether it is traced apart from the mesh.
inline bool is_loose(const SceneObject& object) {
  return displaces_mesh(object) && !object.removed;
}
bool has_triangles(const Scene& scene);
/// By material: whether its faces may be bodies, as those of buildings and of the ground may not.
std::vector<bool> materials_of_things(const Scene& scene);

/// The objects of a mesh that have a name, by rising index.
std::vector<uint32_t> objects_named(const Mesh& mesh, const std::string& name);
/// Its index; their number if there is none.
size_t entry_named(const std::vector<SceneObject>& objects, const std::string& name);
/// The mesh's objects that the scene's displace, by rising index.
std::vector<uint32_t> displaced_objects(const Scene& scene);

/// An object's triangles before it is moved.
struct ObjectShape {
  Mesh mesh;                     ///< Its object indices are those of the scene's mesh, if it has any.
  std::vector<uint32_t> inputs;  ///< By triangle: its place in the mesh that it comes from.
  Box<double> bounds;
};
ObjectShape shape_of(const Scene& scene, const SceneObject& object);

/// From a shape with these bounds to where it stands.
Transform pose_of(const SceneObject& object, const Box<double>& bounds);

Scene with_objects_in_mesh(Scene scene);

/// Whether two scenes' objects give the same triangles, if their meshes are the same.
bool stand_alike(const Scene& a, const Scene& b);

}  // namespace rfsim
