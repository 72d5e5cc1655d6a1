#include "io/report/packing.hpp"

#include <tbb/parallel_for.h>

#include <limits>
#include <utility>

#include "io/format/compress.hpp"
#include "io/format/output_file.hpp"

namespace rfsim {
namespace {

constexpr size_t kMostReportTriangles = 100'000, kMostReportWalls = 60'000;

// Rounding to 1/256 m clears low bits, which then compress.
float coarse_coordinate(double value_m) {
  return static_cast<float>(std::rint(value_m * 256) / 256);
}

std::string pack_floats(const std::vector<float>& values) {
  return base64(zlib_compressed(bytes_of(values)));
}

// Infinite for a triangle of the terrain.
float distance_from_middle(const Scene& scene, const Mesh& mesh, size_t triangle, Vec3d middle) {
  Box<double> box;
  bool on_terrain = scene.terrain != nullptr;
  for (const uint32_t vertex : mesh.triangles[triangle]) {
    const Vec3d point = mesh.vertices[vertex];
    box.add(point - middle);
    on_terrain = on_terrain && std::abs(point.z - scene.terrain->height_at(point.x, point.y)) < 1e-3;
  }
  if (on_terrain) return std::numeric_limits<float>::infinity();
  return static_cast<float>(std::max({box.min.x, -box.max.x, box.min.y, -box.max.y, 0.0}));
}

}  // namespace

std::string base64(std::string_view bytes) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text((bytes.size() + 2) / 3 * 4, '=');
  char* out = text.data();
  uint32_t bits = 0;
  int held = 0;
  for (const char byte : bytes) {
    bits = bits << 8 | static_cast<uint8_t>(byte);
    for (held += 8; held >= 6; held -= 6) *out++ = kDigits[bits >> (held - 6) & 63];
  }
  if (held > 0) *out = kDigits[bits << (6 - held) & 63];
  return text;
}

double layer_code_origin(const MapLayer& layer) {
  return layer.categories.empty() ? (std::round(layer.scale.low / layer.resolution) - 10'000) * layer.resolution : -1;
}

std::string pack_layer(const MapLayer& layer, const MapGrid& grid, const ThinnedGrid& kept) {
  const size_t count = size_t{kept.columns} * kept.rows;
  const double origin = layer_code_origin(layer), per_unit = 1 / layer.resolution;
  std::string planes(2 * count, '\0');
  size_t at = 0;
  int previous = 0;
  for (size_t row = 0; row < grid.rows; row += kept.step) {
    for (size_t column = 0; column < grid.columns; column += kept.step, ++at) {
      const float value = layer.value(row * grid.columns + column);
      const int code =
          std::isnan(value) ? 0 : static_cast<int>(std::clamp((value - origin) * per_unit + 0.5, 1.0, 65535.0));
      const int difference = code - std::exchange(previous, code) + 128;
      planes[at] = static_cast<char>(difference);
      planes[count + at] = static_cast<char>(difference >> 8);
    }
  }
  return base64(zlib_compressed(planes));
}

PackedShapes pack_triangles(const Scene& scene, const PlotArea& area) {
  const std::shared_ptr<const Mesh> whole = whole_mesh(scene);
  const Mesh& mesh = *whole;
  const Vec3d middle = middle_of(area);
  std::vector<float> distance(mesh.triangles.size());
  tbb::parallel_for(size_t{0}, distance.size(),
                    [&](size_t i) { distance[i] = distance_from_middle(scene, mesh, i, middle); });
  float reach = std::numeric_limits<float>::max();
  if (distance.size() > kMostReportTriangles) {
    std::vector<float> order = distance;
    std::nth_element(order.begin(), order.begin() + kMostReportTriangles, order.end());
    reach = std::min(reach, order[kMostReportTriangles]);
  }
  PackedShapes packed;
  std::vector<float> coordinates;
  for (size_t i = 0; i < distance.size(); ++i) {
    packed.total += std::isfinite(distance[i]) ? 1 : 0;
    if (distance[i] >= reach) continue;
    ++packed.kept;
    for (const uint32_t vertex : mesh.triangles[i]) {
      for (int axis = 0; axis < 3; ++axis)
        coordinates.push_back(coarse_coordinate((mesh.vertices[vertex] - middle)[axis]));
    }
  }
  packed.data = pack_floats(coordinates);
  return packed;
}

PackedShapes pack_walls(std::vector<WallLine> walls, const PlotArea& area) {
  const size_t total = walls.size();
  if (total > kMostReportWalls) {
    const auto extent = [](const WallLine& wall) { return std::abs(wall.x1 - wall.x0) + std::abs(wall.y1 - wall.y0); };
    std::nth_element(walls.begin(), walls.begin() + kMostReportWalls, walls.end(),
                     [&](const WallLine& a, const WallLine& b) { return extent(a) > extent(b); });
    walls.resize(kMostReportWalls);
  }
  const Vec3d middle = middle_of(area);
  std::vector<float> coordinates;
  for (const WallLine& wall : walls) {
    for (const double value : {wall.x0 - middle.x, wall.y0 - middle.y, wall.x1 - middle.x, wall.y1 - middle.y}) {
      coordinates.push_back(coarse_coordinate(value));
    }
  }
  return {pack_floats(coordinates), walls.size(), total};
}

std::string pack_terrain(const Terrain& terrain, const PlotArea& area) {
  constexpr double kSquares = kPackedTerrainPosts - 1;
  std::vector<float> heights;
  for (int row = 0; row < kPackedTerrainPosts; ++row) {
    for (int column = 0; column < kPackedTerrainPosts; ++column) {
      heights.push_back(coarse_coordinate(terrain.height_at(std::lerp(area.min_x, area.max_x, column / kSquares),
                                                            std::lerp(area.min_y, area.max_y, row / kSquares))));
    }
  }
  return pack_floats(heights);
}

}  // namespace rfsim
