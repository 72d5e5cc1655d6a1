#include "geometry/import/transform.hpp"

#include <fmt/core.h>

#include "base/limits.hpp"

namespace rfsim {

void transform_mesh(Mesh& mesh, const Transform& transform, const Location& where) {
  for (Vec3d& vertex : mesh.vertices) {
    vertex = transform.point(vertex);
    if (is_usable_point(vertex)) continue;
    throw InputError(where, fmt::format("a vertex ends up at ({:g}, {:g}, {:g}); the limit is {:g} m from the origin",
                                        vertex.x, vertex.y, vertex.z, limits::kCoordinateM));
  }
}

}  // namespace rfsim
