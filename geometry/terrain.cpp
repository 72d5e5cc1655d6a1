#include "rfsim/geometry.hpp"

#include <algorithm>

namespace rfsim {

double Terrain::height_at(double x, double y) const {
  const double u = std::clamp((x - x0) / dx, 0.0, columns - 1.0);
  const double v = std::clamp((y - y0) / dy, 0.0, rows - 1.0);
  const uint32_t column = std::min(static_cast<uint32_t>(u), columns - 2);
  const uint32_t row = std::min(static_cast<uint32_t>(v), rows - 2);
  const double* low = &heights[size_t{row} * columns + column];
  const double* high = low + columns;
  const double s = u - column;
  const double t = v - row;
  return s >= t ? low[0] + s * (low[1] - low[0]) + t * (high[1] - low[1])
                : low[0] + t * (high[0] - low[0]) + s * (high[1] - high[0]);
}

Mesh Terrain::to_mesh(uint32_t material) const {
  Mesh mesh;
  for (uint32_t row = 0; row < rows; ++row) {
    for (uint32_t column = 0; column < columns; ++column) {
      const uint32_t post = row * columns + column;
      mesh.vertices.push_back({x0 + column * dx, y0 + row * dy, heights[post]});
      if (row + 1 == rows || column + 1 == columns) continue;
      mesh.triangles.push_back({post, post + 1, post + columns + 1});
      mesh.triangles.push_back({post, post + columns + 1, post + columns});
    }
  }
  mesh.materials.assign(mesh.triangles.size(), material);
  return mesh;
}

}  // namespace rfsim
