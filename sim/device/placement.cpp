#include "sim/device/placement.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/kernel/crossing.hpp"

namespace rfsim {
namespace {

Vec3d tie_breaking_shift(Vec3d position) {
  uint64_t key = 0;
  for (int axis = 0; axis < 3; ++axis) key = subkey64(key, bits_as<uint64_t>(position[axis] + 0.0));
  const auto part = [&](uint64_t axis) { return 1e-7 + 4e-7 * unit_float(subkey64(key, axis) >> 32); };
  return {part(0), part(1), part(2)};
}

/// Just over what welding and joining triangles into surfaces can move a face.
constexpr float kOnSurfaceM = 3e-4F;

/// The first triangle that the point lies on, or kNone.
uint32_t triangle_under(Vec3d point, const PreparedGeometry& geometry, const BvhView& bvh) {
  uint32_t first = kNone;
  const auto near = [&](Vec3f center, Vec3f half) {
    const Vec3f gap = center - point.as<float>();
    return std::max({std::abs(gap.x) - half.x, std::abs(gap.y) - half.y, std::abs(gap.z) - half.z}) <= kOnSurfaceM;
  };
  visit_region(bvh, near, [&](const BvhTriangle& triangle) {
    const Crossing crossing = line_crossing(point, geometry.surfaces[geometry.surface_of[triangle.id]].normal,
                                            geometry.corner(triangle.id, 0), geometry.corner(triangle.id, 1),
                                            geometry.corner(triangle.id, 2), 1e-9);
    if (crossing.found && std::abs(crossing.distance) < kOnSurfaceM) first = std::min(first, triangle.id);
  });
  return first;
}

/// From two numbers in [0, 1), a point of the region that a drop covers.
Vec3d drop_point(const Scene& scene, const PreparedGeometry& geometry, double u, double v) {
  const RandomDrop& drop = *scene.random_receivers;
  if (drop.radius_m) {
    const Complex<double> away = phasor(2 * kPi<double> * v) * (*drop.radius_m * std::sqrt(u));
    return drop.center.value_or(scene.transmitters.front().position) + Vec3d{away.re, away.im, 0};
  }
  if (const auto& map = scene.map)
    return {map->corner_x + u * map->columns * map->cell_m, map->corner_y + v * map->rows * map->cell_m, 0};
  if (geometry.bounds.empty())
    throw InputError(drop.where, "random receivers need a radius, a map or geometry to be spread over");
  const Vec3d size = geometry.bounds.size();
  return geometry.origin + geometry.bounds.min + Vec3d{u * size.x, v * size.y, 0};
}

}  // namespace

Placement place_device(const Device& device, const PreparedGeometry& geometry, const BvhView& bvh,
                       const FacadeView& facades) {
  // Clear of that, and still small beside a wavelength.
  constexpr double kStandOffM = 1e-3;
  const float tolerance = geometry.tolerance();
  const auto covered = [&](Vec3d point) { return BvhTracer{bvh}.blocked(ray_to_sky(point.as<float>(), tolerance)); };
  Placement placement{device.position - geometry.origin, false, false};
  // In a corner it lies on up to three surfaces.
  for (int turn = 0; turn < 3; ++turn) {
    const uint32_t triangle = triangle_under(placement.position, geometry, bvh);
    if (triangle == kNone) break;
    Vec3d side = geometry.surfaces[geometry.surface_of[triangle]].normal;
    if (dot(side, Vec3d{1e-6, 1e-3, 1}) < 0) side = -side;
    const Vec3d probe = side * std::max(kOneWallM, 4.0 * tolerance);
    if (covered(placement.position + probe) && !covered(placement.position - probe)) side = -side;
    placement.position = placement.position + side * kStandOffM;
    placement.on_surface = true;
  }
  placement.position = placement.position + tie_breaking_shift(device.position);
  placement.covered = covered(placement.position);
  placement.in_building =
      placement.covered && facades.slabs != nullptr && facades.encloses(BvhTracer{bvh}, placement.position.as<float>());
  return placement;
}

bool lies_on_a_wall(World& world, Vec3d point) {
  const float near = std::max(2 * world.geometry().tolerance(), kOnSurfaceM);
  const auto crosses = [&](Vec3f axis) {
    return world.closest({point.as<float>() - axis * near, axis, 2 * near}).found();
  };
  return crosses({1, 0, 0}) || crosses({0, 1, 0}) || crosses({0, 0, 1});
}

Vec3d place_for_map(const Device& device, World& world) {
  const Vec3d given = world.to_local(device.position);
  if (!lies_on_a_wall(world, given)) return given;
  const Placement placement = place_device(device, world.geometry(), world.host_bvh().view(), {});
  if (!placement.on_surface) return given;
  // Maps trace in single precision, where a millimetre is lost in a large scene.
  const Vec3d step = placement.position - given;
  return given + step * std::max(1.0, 4 * world.geometry().tolerance() / length(step));
}

std::vector<Receiver> drop_receivers(const Scene& scene, World& world) {
  // Finds room even where 99.8% of the area is indoors.
  constexpr uint32_t kMostTries = 10'000;
  const RandomDrop& drop = *scene.random_receivers;
  const PreparedGeometry& geometry = world.geometry();
  // The same tree on every back end, so that all drop the same receivers.
  const BvhTracer tracer{world.host_bvh().view()};
  std::vector<Receiver> receivers(drop.count, Receiver{.name = {}, .antenna = drop.antenna, .where = drop.where});
  for (uint32_t i = 0; i < drop.count; ++i) {
    Receiver& receiver = receivers[i];
    receiver.name = fmt::format("random{}", i);
    for (uint32_t attempt = 0;; ++attempt) {
      if (attempt == kMostTries) {
        throw InputError(drop.where, fmt::format("found no outdoor place for random receivers at a height of {:g} m: "
                                                 "there is geometry above all {} points tried",
                                                 drop.height_m, kMostTries));
      }
      const uint64_t bits = subkey64(subkey64(scramble64(drop.seed), i), attempt);
      Vec3d& point = receiver.position;
      point = drop_point(scene, geometry, static_cast<uint32_t>(bits) * 0x1p-32,
                         static_cast<uint32_t>(bits >> 32) * 0x1p-32);
      point.z = drop.height_m + (scene.terrain ? scene.terrain->height_at(point.x, point.y) : 0);
      if (!tracer.blocked(ray_to_sky(world.to_local(point).as<float>(), geometry.tolerance()))) break;
    }
  }
  return receivers;
}

}  // namespace rfsim
