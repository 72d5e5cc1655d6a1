#pragma once
// `objects:`, by name: shapes that are added, and changes to those of the geometry.

#include "io/sources/geometry.hpp"

namespace rfsim {

/// All of the section that takes time to read.
struct ObjectShapes {
  struct Shape {
    Node written;  ///< Under its name: its keys for its triangles and materials, with an absolute file name.
    std::shared_ptr<const Model> model{};
    std::shared_ptr<const Mesh> mesh{};
    std::optional<uint32_t> material{};  ///< For one without a model.
  };

  std::shared_ptr<const SceneGeometry> geometry;
  MaterialPalette palette;  ///< The geometry's, and then these shapes'.
  std::vector<Shape> shapes{};
  Warnings warnings{};

  [[nodiscard]] const Shape* named(const std::string& name) const;
};

/// Takes over what it can of `previous`, which may be null.
std::shared_ptr<const ObjectShapes> read_object_shapes(const Node& root,
                                                       const std::shared_ptr<const SceneGeometry>& geometry,
                                                       std::shared_ptr<const ObjectShapes> previous);

std::vector<SceneObject> read_objects(const Node& root, const ObjectShapes& shapes, Landscape& land);

/// Moves the `velocity` and `route` of the items of `geometry:` under `objects:`, so that changing them reads no file.
void hoist_motion(Node& root);

/// Where and how they move; with `shapes`, which may be null, also what they are.
Node objects_node(const std::vector<SceneObject>& objects, const ObjectShapes* shapes);

}  // namespace rfsim
