#pragma once

#include "rfsim/scene.hpp"
#include "sim/device/world.hpp"

namespace rfsim {

/// Devices nearer to each other than this have no direct path.
inline constexpr double kSamePlaceM = 1e-3;

/// Where the solver takes a device to be, in the local frame.
struct Placement {
  Vec3d position;
  bool covered;              ///< There is geometry straight above it.
  bool on_surface;           ///< It lay on a surface, and was moved off it.
  bool in_building = false;  ///< One with facades.
};

/// A device on a surface moves 1 mm to the side with open sky; if that is both sides or neither, upwards or else
/// northwards. Every device also moves by under a micrometre, in a way that depends only on its position: symmetric
/// scenes would otherwise send paths exactly through corners, where they would count twice or not at all. `facades` may
/// be empty.
Placement place_device(const Device& device, const PreparedGeometry& geometry, const BvhView& bvh,
                       const FacadeView& facades);

/// The same rule for a map, in the local frame. It spares the host's BVH unless the device lies on a surface.
Vec3d place_for_map(const Device& device, World& world);

/// Within the rounding of a point in the local frame.
bool lies_on_a_wall(World& world, Vec3d point);

/// The receivers of `scene.random_receivers`.
std::vector<Receiver> drop_receivers(const Scene& scene, World& world);

}  // namespace rfsim
