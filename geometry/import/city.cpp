#include "geometry/import/city.hpp"

#include <algorithm>
#include <deque>

#include "geometry/large_array.hpp"

namespace rfsim {
namespace {

/// The parts of a generated city, in this order.
enum class CityMaterial : uint32_t { concrete, brick, marble, glass, metal, ground };

/// A box, with a flat or a gabled roof and no floor.
struct CityBuilding {
  enum Side : unsigned { south = 1, east = 2, north = 4, west = 8, all = 15 };
  enum class Roof { flat, ridge_along_x, ridge_along_y };

  double x0, y0, x1, y1;
  double height;
  CityMaterial wall = CityMaterial::concrete;
  unsigned open_sides = all;  ///< Those that no neighbour stands against.
  Roof roof = Roof::flat;

  [[nodiscard]] unsigned triangles() const { return roof == Roof::flat ? 10 : 14; }
};

/// Random numbers that depend only on the seed and the block, so that a larger city contains the smaller one.
/// SplitMix64 (Steele, Lea and Flood, 2014).
class BlockDice {
 public:
  BlockDice(uint64_t seed, int column, int row) : state_(seed) {
    state_ = next() + static_cast<uint32_t>(column);
    state_ = next() + static_cast<uint32_t>(row);
  }

  double between(double low, double high) { return low + (high - low) * static_cast<double>(next() >> 11) * 0x1p-53; }
  bool chance(double probability) { return between(0, 1) < probability; }

 private:
  uint64_t next() {
    uint64_t z = state_ += 0x9E3779B97F4A7C15;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
    z = (z ^ z >> 27) * 0x94D049BB133111EB;
    return z ^ z >> 31;
  }

  uint64_t state_;
};

/// Blocks from the first column and row up to, but without, the last. Block (0, 0) is north-east of the origin.
struct BlockRange {
  int column0, row0, column1, row1;

  [[nodiscard]] int64_t count() const { return int64_t{column1 - column0} * (row1 - row0); }
};

BlockRange all_blocks(const CitySettings& city) {
  const auto columns = static_cast<int>(city.blocks_x), rows = static_cast<int>(city.blocks_y);
  return {-columns / 2, -rows / 2, columns - columns / 2, rows - rows / 2};
}

/// One box over a range of blocks.
CityBuilding solid_block(const CitySettings& city, const BlockRange& range) {
  const double pitch = city.block_m + city.street_m, half_street = city.street_m / 2;
  BlockDice dice(city.seed, range.column0, range.row0);
  const double height = city.height_m * dice.between(0.7, 1.3);
  return {range.column0 * pitch + half_street,
          range.row0 * pitch + half_street,
          range.column1 * pitch - half_street,
          range.row1 * pitch - half_street,
          height,
          dice.chance(0.5) ? CityMaterial::brick : CityMaterial::concrete};
}

class BlockPlanner {
 public:
  BlockPlanner(const CitySettings& city, int column, int row)
      : lot_(solid_block(city, {column, row, column + 1, row + 1})),
        side_(city.block_m),
        dice_(~city.seed, column, row) {}

  std::vector<CityBuilding> plan(bool may_be_empty) {
    const double kind = dice_.between(may_be_empty ? 0 : 0.05, 1);
    if (kind >= 0.35) {
      add_houses_round_courtyard();
    } else if (kind >= 0.17) {
      add_slabs();
    } else if (kind >= 0.05) {
      add_towers();
    }
    return std::move(buildings_);
  }

 private:
  CityBuilding& add(double x0, double y0, double x1, double y1, double height_factor) {
    const double pick = dice_.between(0, 1);
    const auto wall = pick < 0.5 ? CityMaterial::brick : (pick < 0.85 ? CityMaterial::concrete : CityMaterial::marble);
    return buildings_.emplace_back(CityBuilding{x0, y0, x1, y1, lot_.height * height_factor, wall});
  }

  /// A terrace of houses that fills a strip.
  void add_terrace(double x0, double y0, double x1, double y1, bool along_x, int houses) {
    const double start = along_x ? x0 : y0, end = along_x ? x1 : y1;
    double from = start;
    for (int i = 1; i <= houses; ++i) {
      const double to = i == houses ? end : start + (end - start) * (i + dice_.between(-0.2, 0.2)) / houses;
      const double height = dice_.between(0.7, 1.2);
      CityBuilding& house = along_x ? add(from, y0, to, y1, height) : add(x0, from, x1, to, height);
      house.open_sides = along_x ? CityBuilding::south | CityBuilding::north : CityBuilding::east | CityBuilding::west;
      if (along_x && i == 1) house.open_sides |= CityBuilding::west;
      if (along_x && i == houses) house.open_sides |= CityBuilding::east;
      if (dice_.chance(0.45))
        house.roof = along_x ? CityBuilding::Roof::ridge_along_x : CityBuilding::Roof::ridge_along_y;
      from = to;
    }
  }

  void add_houses_round_courtyard() {
    const double depth = side_ * dice_.between(0.15, 0.22);
    add_terrace(lot_.x0, lot_.y0, lot_.x1, lot_.y0 + depth, true, 4);
    add_terrace(lot_.x0, lot_.y1 - depth, lot_.x1, lot_.y1, true, 4);
    const double gateway = dice_.chance(0.4) ? side_ * 0.1 : 0;
    add_terrace(lot_.x0, lot_.y0 + depth + gateway, lot_.x0 + depth, lot_.y1 - depth, false, 3);
    add_terrace(lot_.x1 - depth, lot_.y0 + depth, lot_.x1, lot_.y1 - depth, false, 3);
  }

  void add_slabs() {
    const bool along_x = dice_.chance(0.5);
    for (int i = 0; i < 3; ++i) {
      const double near = side_ * (0.02 + 0.39 * i), far = near + side_ * 0.17;
      const double from = side_ * dice_.between(0, 0.2), to = side_ * dice_.between(0.8, 1);
      const double height = dice_.between(0.6, 1.5);
      if (along_x) {
        add(lot_.x0 + from, lot_.y0 + near, lot_.x0 + to, lot_.y0 + far, height);
      } else {
        add(lot_.x0 + near, lot_.y0 + from, lot_.x0 + far, lot_.y0 + to, height);
      }
    }
  }

  void add_towers() {
    for (int quarter = 0; quarter < 4; ++quarter) {
      const double x = lot_.x0 + side_ * ((quarter & 1) != 0 ? 0.77 : 0.23);
      const double y = lot_.y0 + side_ * ((quarter & 2) != 0 ? 0.77 : 0.23);
      const double half_x = side_ * dice_.between(0.14, 0.22), half_y = side_ * dice_.between(0.14, 0.22);
      const bool tall = dice_.chance(0.45);
      CityBuilding& tower =
          add(x - half_x, y - half_y, x + half_x, y + half_y, tall ? dice_.between(1.6, 3.2) : dice_.between(0.4, 1));
      if (tall) tower.wall = dice_.chance(0.6) ? CityMaterial::glass : CityMaterial::concrete;
    }
  }

  CityBuilding lot_;
  double side_;
  BlockDice dice_;
  std::vector<CityBuilding> buildings_;
};

/// Fewer boxes than blocks: each quarter of the city is halved, widest first, until there are enough.
std::vector<CityBuilding> merged_blocks(const CitySettings& city, uint64_t boxes) {
  const BlockRange all = all_blocks(city);
  std::deque<BlockRange> ranges{{0, 0, all.column1, all.row1},
                                {all.column0, 0, 0, all.row1},
                                {all.column0, all.row0, 0, 0},
                                {0, all.row0, all.column1, 0}};
  std::erase_if(ranges, [](const BlockRange& range) { return range.count() == 0; });
  while (ranges.size() < boxes) {
    BlockRange first = ranges.front(), second = first;
    ranges.pop_front();
    if (first.column1 - first.column0 >= first.row1 - first.row0) {
      first.column1 = second.column0 = first.column0 + (first.column1 - first.column0) / 2;
    } else {
      first.row1 = second.row0 = first.row0 + (first.row1 - first.row0) / 2;
    }
    if (first.count() > 0) ranges.push_back(first);
    ranges.push_back(second);
  }
  std::vector<CityBuilding> buildings;
  buildings.reserve(ranges.size());
  for (const BlockRange& range : ranges) buildings.push_back(solid_block(city, range));
  return buildings;
}

/// The ground of the city: its blocks and the streets around them.
Box<double> city_extent(const CitySettings& settings) {
  const CityBuilding all = solid_block(settings, all_blocks(settings));
  const double street = settings.street_m;
  return {{all.x0 - street, all.y0 - street, 0}, {all.x1 + street, all.y1 + street, 0}};
}

/// The city's buildings, simplified until they fit `settings.triangles`.
std::vector<CityBuilding> plan_city(const CitySettings& settings) {
  constexpr int64_t kBoxTriangles = 10, kGroundTriangles = 2;
  const BlockRange all = all_blocks(settings);
  const auto budget = static_cast<int64_t>(settings.triangles) - kGroundTriangles;
  int64_t spare = settings.triangles == 0 ? INT64_MAX / 2 : budget - all.count() * kBoxTriangles;
  if (spare < 0) return merged_blocks(settings, std::max<int64_t>(budget, 0) / kBoxTriangles);

  // Every block starts as one box. Those nearest the origin get their buildings first.
  std::vector<std::pair<int, int>> blocks;
  for (int row = all.row0; row < all.row1; ++row) {
    for (int column = all.column0; column < all.column1; ++column) blocks.emplace_back(column, row);
  }
  const auto distance = [](std::pair<int, int> block) {
    return square(block.first + 0.5) + square(block.second + 0.5);
  };
  std::stable_sort(blocks.begin(), blocks.end(), [&](auto a, auto b) { return distance(a) < distance(b); });
  std::vector<CityBuilding> buildings;
  for (const std::pair<int, int>& block : blocks) {
    const auto [column, row] = block;
    const std::vector<CityBuilding> planned = BlockPlanner(settings, column, row).plan(distance(block) > 1);
    int64_t extra = -kBoxTriangles;
    for (const CityBuilding& building : planned) extra += building.triangles();
    if (extra > spare) {
      buildings.push_back(solid_block(settings, {column, row, column + 1, row + 1}));
    } else {
      buildings.insert(buildings.end(), planned.begin(), planned.end());
      spare -= extra;
    }
  }
  return buildings;
}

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
    const size_t count = std::max(target, plain) + 1000;
    reserve_large(mesh.vertices, count);
    const size_t room = count + target / 8;  // The target is met only roughly.
    reserve_large(mesh.triangles, room);
    reserve_large(mesh.materials, room);
    reserve_large(mesh.objects, room);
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

  void add_quad(const Quad& q, CityMaterial material) {
    add_triangle(mesh_, {q[0], q[1], q[2]}, static_cast<uint32_t>(material));
    add_triangle(mesh_, {q[0], q[2], q[3]}, static_cast<uint32_t>(material));
  }

  void add_roof(const CityBuilding& b, uint32_t first) {
    Quad eaves{first, first + 1, first + 2, first + 3};
    if (b.roof == CityBuilding::Roof::flat) return add_quad(eaves, CityMaterial::concrete);
    if (b.roof == CityBuilding::Roof::ridge_along_y) std::rotate(eaves.begin(), eaves.begin() + 1, eaves.end());
    const auto corner = [&](int i) { return mesh_.vertices[eaves[i]]; };
    const Vec3d rise{0, 0, 0.3 * length(corner(3) - corner(0))};
    const uint32_t start = add_vertex(mesh_, (corner(0) + corner(3)) / 2.0 + rise);
    const uint32_t end = add_vertex(mesh_, (corner(1) + corner(2)) / 2.0 + rise);
    const CityMaterial tiles = b.wall == CityMaterial::brick ? CityMaterial::brick : CityMaterial::metal;
    add_quad({eaves[0], eaves[1], end, start}, tiles);
    add_quad({eaves[2], eaves[3], start, end}, tiles);
    add_triangle(mesh_, {eaves[1], eaves[2], end}, static_cast<uint32_t>(b.wall));
    add_triangle(mesh_, {eaves[3], eaves[0], start}, static_cast<uint32_t>(b.wall));
  }

  void add_window(const Quad& bay, Vec3d inwards, CityMaterial wall) {
    const Vec3d center = (mesh_.vertices[bay[0]] + mesh_.vertices[bay[2]]) / 2.0;
    Quad opening{}, pane{};
    for (int i = 0; i < 4; ++i) {
      const Vec3d corner = center + (mesh_.vertices[bay[i]] - center) * 0.55;
      opening[i] = add_vertex(mesh_, corner);
      pane[i] = add_vertex(mesh_, corner + inwards);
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
        add_vertex(mesh_, {foot.x, foot.y, b.height * (row / storeys)});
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
  for (size_t i = 0; i < buildings.size(); ++i) {
    const size_t first = model.mesh.triangles.size();
    mesher.add(buildings[i]);
    model.mesh.name_object(first, "building " + std::to_string(i + 1));
  }
  return model;
}

}  // namespace rfsim
