#include "geometry/import/city.hpp"

#include <algorithm>

#include "geometry/import/city_plan.hpp"
#include "geometry/large_array.hpp"

namespace rfsim {
namespace {

/// A frame, a reveal and a pane.
constexpr int kWindowTriangles = 18;

/// Turns buildings into triangles, and spreads the triangles that are left over their open walls as windows.
class CityMesher {
 public:
  CityMesher(Mesh& mesh, const std::vector<CityBuilding>& buildings, uint64_t target) : mesh_(mesh) {
    double open_area = 0;
    uint64_t plain = mesh.triangles.size();
    for (const CityBuilding& building : buildings) {
      plain += building.triangles();
      for (unsigned side = 0; side < 4; ++side) open_area += window_area(building, side);
    }
    if (target > plain && open_area > 0) spare_per_m2_ = static_cast<double>(target - plain) / open_area;
    mesh.triangles.reserve(std::max(target, plain) + 1000);
    mesh.materials.reserve(mesh.triangles.capacity());
    mesh.vertices.reserve(mesh.triangles.capacity());
    prefer_huge_pages(mesh.triangles.data(), mesh.triangles.capacity() * sizeof(mesh.triangles[0]));
    prefer_huge_pages(mesh.vertices.data(), mesh.vertices.capacity() * sizeof(Vec3d));
  }

  void add(const CityBuilding& b) {
    const auto first = static_cast<uint32_t>(mesh_.vertices.size());
    for (const double z : {0.0, b.height}) {
      mesh_.vertices.insert(mesh_.vertices.end(), {{b.x0, b.y0, z}, {b.x1, b.y0, z}, {b.x1, b.y1, z}, {b.x0, b.y1, z}});
    }
    for (uint32_t side = 0; side < 4; ++side) {
      const uint32_t left = first + side, right = first + (side + 1) % 4;
      const double area = window_area(b, side);
      owed_ += spare_per_m2_ * area;
      if (area > 0 && owed_ >= kWindowTriangles / 2.0) {
        add_windowed_wall(mesh_.vertices[left], mesh_.vertices[right], b);
      } else {
        add_quad({left, right, right + 4, left + 4}, b.wall);
      }
    }
    add_roof(b, first + 4);
  }

 private:
  using Quad = std::array<uint32_t, 4>;

  static double window_area(const CityBuilding& b, unsigned side) {
    return (b.open_sides >> side & 1) == 0 ? 0 : b.height * (side % 2 == 0 ? b.x1 - b.x0 : b.y1 - b.y0);
  }

  uint32_t add_vertex(Vec3d point) {
    mesh_.vertices.push_back(point);
    return static_cast<uint32_t>(mesh_.vertices.size() - 1);
  }

  void add_triangle(uint32_t a, uint32_t b, uint32_t c, CityMaterial material) {
    mesh_.triangles.push_back({a, b, c});
    mesh_.materials.push_back(static_cast<uint32_t>(material));
  }

  void add_quad(const Quad& q, CityMaterial material) {
    add_triangle(q[0], q[1], q[2], material);
    add_triangle(q[0], q[2], q[3], material);
  }

  void add_roof(const CityBuilding& b, uint32_t first) {
    Quad eaves{first, first + 1, first + 2, first + 3};
    if (b.roof == CityBuilding::Roof::flat) return add_quad(eaves, CityMaterial::concrete);
    if (b.roof == CityBuilding::Roof::ridge_along_y) std::rotate(eaves.begin(), eaves.begin() + 1, eaves.end());
    const auto corner = [&](int i) { return mesh_.vertices[eaves[i]]; };
    const Vec3d rise{0, 0, 0.3 * length(corner(3) - corner(0))};
    const uint32_t start = add_vertex((corner(0) + corner(3)) / 2.0 + rise);
    const uint32_t end = add_vertex((corner(1) + corner(2)) / 2.0 + rise);
    const CityMaterial tiles = b.wall == CityMaterial::brick ? CityMaterial::brick : CityMaterial::metal;
    add_quad({eaves[0], eaves[1], end, start}, tiles);
    add_quad({eaves[2], eaves[3], start, end}, tiles);
    add_triangle(eaves[1], eaves[2], end, b.wall);
    add_triangle(eaves[3], eaves[0], start, b.wall);
  }

  void add_window(const Quad& bay, Vec3d inwards, CityMaterial wall) {
    const Vec3d center = (mesh_.vertices[bay[0]] + mesh_.vertices[bay[2]]) / 2.0;
    Quad opening{}, pane{};
    for (int i = 0; i < 4; ++i) {
      const Vec3d corner = center + (mesh_.vertices[bay[i]] - center) * 0.55;
      opening[i] = add_vertex(corner);
      pane[i] = add_vertex(corner + inwards);
    }
    for (int i = 0; i < 4; ++i) {
      const int next = (i + 1) % 4;
      add_quad({bay[i], bay[next], opening[next], opening[i]}, wall);
      add_quad({opening[i], opening[next], pane[next], pane[i]}, wall);
    }
    add_quad(pane, CityMaterial::glass);
  }

  void add_windowed_wall(Vec3d left, Vec3d right, const CityBuilding& b) {
    const double width = length(right - left);
    const double wanted = std::max(1.0, std::round((owed_ + 2) / kWindowTriangles));
    const double storeys = std::clamp(std::round(std::sqrt(wanted * b.height / width)), 1.0, wanted);
    const auto rows = static_cast<uint32_t>(storeys);
    const auto columns = static_cast<uint32_t>(std::round(wanted / storeys));
    owed_ -= storeys * columns * kWindowTriangles - 2;

    const auto first = static_cast<uint32_t>(mesh_.vertices.size());
    for (uint32_t row = 0; row <= rows; ++row) {
      for (uint32_t column = 0; column <= columns; ++column) {
        const Vec3d foot = column == columns ? right : left + (right - left) * (1.0 * column / columns);
        add_vertex({foot.x, foot.y, b.height * (row / storeys)});
      }
    }
    const double recess = std::min(0.25, 0.15 * std::min(width / columns, b.height / storeys));
    const Vec3d inwards = cross(Vec3d{0, 0, 1}, right - left) * (recess / width);
    for (uint32_t row = 0; row < rows; ++row) {
      for (uint32_t column = 0; column < columns; ++column) {
        const uint32_t low = first + row * (columns + 1) + column, high = low + columns + 1;
        add_window({low, low + 1, high + 1, high}, inwards, b.wall);
      }
    }
  }

  Mesh& mesh_;
  double spare_per_m2_ = 0;
  double owed_ = 0;  ///< Triangles that earlier walls should have had, and did not get.
};

}  // namespace

CitySettings city_of_size(uint64_t triangles, uint64_t seed) {
  const double blocks = static_cast<double>(triangles) / kTrianglesPerBlock;
  // Even counts keep the city centred.
  const auto even = [](double count) { return 2 * static_cast<uint32_t>(std::max(1.0, std::round(count / 2))); };
  CitySettings settings;
  settings.blocks_x = even(std::sqrt(blocks));
  settings.blocks_y = even(blocks / settings.blocks_x);
  settings.seed = seed;
  settings.triangles = triangles;
  return settings;
}

Model generate_city(const CitySettings& settings) {
  Model model;
  for (const char* name : {"concrete", "brick", "marble", "glass", "metal", "medium_dry_ground"})
    model.part_named(name);
  const auto [low, high] = city_extent(settings);
  model.mesh.add_quad(low, {high.x, low.y, 0}, high, {low.x, high.y, 0}, static_cast<uint32_t>(CityMaterial::ground));
  const std::vector<CityBuilding> buildings = plan_city(settings);
  CityMesher mesher(model.mesh, buildings, settings.triangles);
  const size_t room = settings.triangles + settings.triangles / 8;  // The count is met only roughly.
  reserve_large(model.mesh.triangles, room);
  reserve_large(model.mesh.materials, room);
  reserve_large(model.mesh.objects, room);
  for (size_t i = 0; i < buildings.size(); ++i) {
    const size_t first = model.mesh.triangles.size();
    mesher.add(buildings[i]);
    model.mesh.name_object(first, "building " + std::to_string(i + 1));
  }
  return model;
}

}  // namespace rfsim
