#include "io/scene/close_sheets.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/limits.hpp"
#include "geometry/bvh.hpp"
#include "geometry/kernel/traversal.hpp"
#include "sim/kernel/crossing.hpp"
#include "sim/scene/defaults.hpp"
#include "sim/scene/objects.hpp"

namespace rfsim {
namespace {

/// Faces nearer than this lie in one plane.
constexpr double kCoplanarM = 2.5e-4;
constexpr size_t kMostSheets = (limits::kLayers + 1) / 2;

struct StackedSheet {
  double offset_m;
  uint32_t triangle, material;
};
/// In order along a normal.
using Stack = std::vector<StackedSheet>;

bool are_alike(const StackedSheet& a, const StackedSheet& b) {
  return a.material == b.material && std::abs(a.offset_m - b.offset_m) < kCoplanarM;
}

Vec3d corner_of(const Mesh& mesh, uint32_t triangle, int which) {
  return mesh.vertices[mesh.triangles[triangle][which]];
}

Vec3d front_of(const Mesh& mesh, uint32_t triangle) {
  const Vec3d a = corner_of(mesh, triangle, 0);
  return cross(corner_of(mesh, triangle, 1) - a, corner_of(mesh, triangle, 2) - a);
}

class SheetJoiner {
 public:
  /// `thin` lists the triangles that may be layers.
  SheetJoiner(Scene& scene, std::vector<uint32_t> thin)
      : scene_(scene), mesh_(*scene.mesh), thin_(std::move(thin)), origin_(corner_of(mesh_, thin_.front(), 0)) {
    Mesh part{mesh_.vertices, {}, {}};
    for (const uint32_t triangle : thin_) part.triangles.push_back(mesh_.triangles[triangle]);
    tree_ = build_bvh(part, origin_);
  }

  /// Null if nothing is joined.
  std::shared_ptr<Mesh> join() {
    std::map<uint32_t, std::vector<Stack>> covered;
    size_t partly_covered = 0;
    for (const uint32_t triangle : thin_) {
      std::vector<Stack> stacks = stacks_across(triangle);
      if (std::ranges::all_of(stacks, [](const Stack& stack) { return stack.size() < 2; })) continue;
      if (std::ranges::all_of(stacks,
                              [&](const Stack& stack) { return std::ranges::equal(stack, stacks[0], are_alike); })) {
        covered.emplace(triangle, std::move(stacks));
      } else {
        ++partly_covered;
      }
    }
    if (partly_covered > 0) {
      scene_.warnings.add(
          "sheets_overlap_partly", {},
          fmt::format("{} triangle(s) of thin sheets lie a few millimetres from others that cover them only in part, "
                      "so there only "
                      "one of the sheets counts; draw one face with a material that has 'layers' instead",
                      partly_covered));
    }
    if (covered.empty()) return nullptr;
    auto joined = std::make_shared<Mesh>(Mesh{mesh_.vertices, {}, {}, {}, mesh_.object_names});
    for (uint32_t triangle = 0; triangle < mesh_.triangles.size(); ++triangle) {
      uint32_t material = mesh_.materials[triangle];
      if (const auto found = covered.find(triangle); found != covered.end()) {
        const auto first_is_joined = [&](const Stack& stack) { return covered.contains(stack.front().triangle); };
        const Stack& stack = found->second.front();
        if (std::abs(stack.front().offset_m) < kCoplanarM) {
          material = material_of(stack, dot(front_of(mesh_, triangle), axis_of(triangle)) > 0);
        } else if (std::ranges::all_of(found->second, first_is_joined)) {
          continue;
        }
      }
      joined->triangles.push_back(mesh_.triangles[triangle]);
      joined->materials.push_back(material);
      joined->objects.push_back(mesh_.object_of(triangle));
    }
    return joined;
  }

 private:
  /// The same for parallel faces, however they are wound.
  [[nodiscard]] Vec3d axis_of(uint32_t triangle) const {
    const Vec3d normal = normalized(front_of(mesh_, triangle));
    return dot(normal, Vec3d{0.2113, 0.5477, 0.8095}) < 0 ? -normal : normal;
  }

  /// At its middle and near its corners.
  [[nodiscard]] std::vector<Stack> stacks_across(uint32_t triangle) const {
    const Vec3d middle =
        (corner_of(mesh_, triangle, 0) + corner_of(mesh_, triangle, 1) + corner_of(mesh_, triangle, 2)) / 3.0;
    std::vector<Stack> stacks{stack_at(middle, axis_of(triangle))};
    for (int corner = 0; corner < 3; ++corner)
      stacks.push_back(stack_at(middle + (corner_of(mesh_, triangle, corner) - middle) * 0.95, axis_of(triangle)));
    return stacks;
  }

  /// The sheets that follow each other closely on either side of a point of one. Faces that are no further apart than
  /// they are thick are the two sides of one wall.
  [[nodiscard]] Stack stack_at(Vec3d point, Vec3d axis) const {
    constexpr double kReachM = kMostSheets * kOneWallM;
    Stack all;
    const Ray line{(point - origin_ - axis * kReachM).as<float>(), axis.as<float>(), static_cast<float>(2 * kReachM)};
    visit_along(tree_.view(), line, [&](const BvhTriangle& near, float& /*reach*/) {
      const uint32_t other = thin_[near.id];
      const Crossing crossing = line_crossing(point, axis, corner_of(mesh_, other, 0), corner_of(mesh_, other, 1),
                                              corner_of(mesh_, other, 2), 1e-9);
      if (crossing.found && dot(axis_of(other), axis) > 0.9999)
        all.push_back({crossing.distance, other, mesh_.materials[other]});
      return false;
    });
    std::ranges::sort(all, {}, [](const StackedSheet& sheet) { return std::pair(sheet.offset_m, sheet.triangle); });
    Stack stack;
    for (const StackedSheet& sheet : all) {
      const double gap_m = stack.empty() ? kFar : sheet.offset_m - stack.back().offset_m;
      if (gap_m < kCoplanarM) continue;
      if (gap_m > kOneWallM + kCoplanarM ||
          gap_m < kCoplanarM + std::max(thickness_of(sheet), thickness_of(stack.back()))) {
        if (sheet.offset_m > kCoplanarM) break;
        stack.clear();
      }
      stack.push_back(sheet);
    }
    return stack.size() > kMostSheets ? Stack() : stack;
  }

  [[nodiscard]] double thickness_of(const StackedSheet& sheet) const {
    return scene_.materials[sheet.material].thickness_m;
  }

  uint32_t material_of(Stack stack, bool is_reversed) {
    if (is_reversed) std::ranges::reverse(stack);
    Material wall = scene_.materials[stack.front().material];
    wall.layers = {wall};
    for (size_t i = 1; i < stack.size(); ++i) {
      Material air{"", "", 1, 0, std::round(std::abs(stack[i].offset_m - stack[i - 1].offset_m) * 1e4) / 1e4};
      wall.name += fmt::format(" + {:g} mm + {}", 1e3 * air.thickness_m, scene_.materials[stack[i].material].name);
      wall.layers.insert(wall.layers.end(), {air, scene_.materials[stack[i].material]});
    }
    const auto [entry, is_new] = made_.try_emplace(wall.name, scene_.materials.size());
    if (is_new) scene_.materials.push_back(std::move(wall));
    return entry->second;
  }

  Scene& scene_;
  const Mesh& mesh_;
  std::vector<uint32_t> thin_;
  Vec3d origin_;
  Bvh tree_;
  std::map<std::string, uint32_t> made_;
};

}  // namespace

void join_close_sheets(Scene& scene, const std::shared_ptr<const Mesh>& earlier) {
  const auto is_thin = [&](const Material& material) {
    return material.thickness_m < kOneWallM && material.layers.empty() && !is_facade(material, scene.buildings);
  };
  if (std::ranges::none_of(scene.materials, is_thin)) return;
  const Mesh& mesh = *scene.mesh;
  const std::vector<uint32_t> displaced = displaced_objects(scene);
  std::vector<uint32_t> thin;
  for (uint32_t i = 0; i < mesh.triangles.size(); ++i) {
    if (is_thin(scene.materials[mesh.materials[i]]) && front_of(mesh, i) != Vec3d{} &&
        !std::ranges::binary_search(displaced, mesh.object_of(i)))
      thin.push_back(i);
  }
  if (thin.empty()) return;
  const std::shared_ptr<const Mesh> joined = SheetJoiner(scene, std::move(thin)).join();
  if (!joined) return;
  const auto parts = [](const Mesh& of) {
    return std::tie(of.vertices, of.triangles, of.materials, of.objects, of.object_names);
  };
  scene.mesh = earlier && parts(*earlier) == parts(*joined) ? earlier : joined;
}

}  // namespace rfsim
