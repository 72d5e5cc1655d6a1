#include "io/sources/shapes.hpp"

#include "geometry/import/city.hpp"

namespace rfsim {

Model read_box(const Node& box) {
  box.allow({"min", "max"});
  const Vec3d min = read_vector(box.at("min"), ranges::kCoordinate),
              max = read_vector(box.at("max"), ranges::kCoordinate);
  const Vec3d size = max - min;
  if (size.x < 0 || size.y < 0 || size.z < 0) box.fail("min must not exceed max in x, y or z");
  Model model;
  const uint32_t part = model.part_named("");
  if (size.x > 0 && size.y > 0 && size.z > 0) {
    model.mesh.add_box(min, max, part);
    return model;
  }
  // A box with no thickness is one sheet.
  const Vec3d first = size.x > 0 ? Vec3d{size.x, 0, 0} : Vec3d{0, size.y, 0}, second = size - first;
  if (length(cross(first, second)) == 0) box.fail("it has no area");
  model.mesh.add_quad(min, min + first, max, min + second, part);
  return model;
}

Model read_city(Node& city) {
  constexpr uint64_t kMostBlocksAcross = 2000;
  city.allow({"blocks", "triangles", "seed", "block_size", "street_width", "height"});
  CitySettings settings;
  city.read("seed", settings.seed, 0, UINT64_MAX);
  city.read("triangles", settings.triangles, 42, limits::kTriangles);
  if (const Node* blocks = city.find("blocks")) {
    if (blocks->items().size() != 2) blocks->fail("expected two counts, as in [8, 8]");
    settings.blocks_x = static_cast<uint32_t>(blocks->items().front().count(1, kMostBlocksAcross));
    settings.blocks_y = static_cast<uint32_t>(blocks->items().back().count(1, kMostBlocksAcross));
    if (settings.triangles == 0) {
      check_triangle_count(kTrianglesPerBlock * settings.blocks_x * settings.blocks_y, blocks->where());
    }
  } else if (settings.triangles != 0) {
    settings = city_of_size(settings.triangles, settings.seed);
  }
  city.read("block_size", settings.block_m, {Unit::metres, 10, 1000});
  city.read("street_width", settings.street_m, {Unit::metres, 1, 1000});
  city.read("height", settings.height_m, {Unit::metres, 2, 500});
  city.set("blocks", Node::list({Node::of(settings.blocks_x), Node::of(settings.blocks_y)})).set("seed", settings.seed);
  city.set("block_size", settings.block_m).set("street_width", settings.street_m).set("height", settings.height_m);
  return generate_city(settings);
}

Model read_ground(Node& ground, const Box<double>& covered, const Box<double>& reach, Landscape& land,
                  GroundRoom& room) {
  constexpr double kMarginM = 500;
  ground.allow({"size", "center", "z"});
  Vec3d center{}, size{4 * kMarginM, 4 * kMarginM, 0};
  if (ground.has("size")) {
    size = read_size(ground.at("size"));
  } else if (!covered.empty()) {
    center = {std::round(covered.center().x), std::round(covered.center().y), 0};
    size = {std::ceil(covered.size().x) + 2 * kMarginM, std::ceil(covered.size().y) + 2 * kMarginM, 0};
  }
  if (const Node* given = ground.find("center")) center = land.place(*given);
  if (!ground.has("size")) {
    // A wider ground would cost single precision its centimetres, and the Earth is not that flat.
    constexpr Vec3d kFarthest{30e3, 30e3, 0};
    room = {{center - size / 2.0, center + size / 2.0},
            {center - size / 2.0 - kFarthest, center + size / 2.0 + kFarthest}};
    if (!reach.empty()) {
      center = reach.center();
      size = reach.size();
    }
  }
  ground.read("z", center.z, ranges::kCoordinate);
  ground.set("size", std::vector{size.x, size.y}).set("center", std::vector{center.x, center.y}).set("z", center.z);
  const Vec3d low = center - size / 2.0, high = center + size / 2.0;
  Model model;
  model.mesh.add_quad(low, {high.x, low.y, low.z}, high, {low.x, high.y, low.z}, model.part_named(""));
  return model;
}

}  // namespace rfsim
