#include "sim/analysis/link_profile.hpp"

#include <algorithm>

namespace rfsim {
namespace {

/// The highest geometry over a level step in the local frame, or NaN.
double top_along(World& world, Vec3d from, Vec3d to) {
  const Box<double>& bounds = world.geometry().bounds;
  const double sky = bounds.max.z + 1;
  const Vec3d middle = (from + to) / 2.0;
  const Hit below = world.closest({Vec3d{middle.x, middle.y, sky}.as<float>(), {0, 0, -1}, kFar});
  const auto is_walled_at = [&](double z) {
    return world.closest(ray_between(Vec3d{from.x, from.y, z}.as<float>(), Vec3d{to.x, to.y, z}.as<float>())).found();
  };
  // A thin wall shows only from the side.
  constexpr double kAboveM = 0.05;
  double low = below.found() ? sky - below.distance : bounds.min.z, high = sky;
  if (!is_walled_at(low + kAboveM)) return below.found() ? low : NAN;
  while (high - low > kAboveM / 10) (is_walled_at((low + high) / 2) ? low : high) = (low + high) / 2;
  return low;
}

LinkProfile profile_between(const Scene& scene, World& world, uint32_t transmitter, uint32_t receiver) {
  constexpr size_t kSteps = 1000;
  constexpr double kEarthRadiusM = 6371e3;
  const Vec3d from = scene.transmitters[transmitter].position, to = scene.receivers[receiver].position, way = to - from;
  LinkProfile profile{transmitter,
                      receiver,
                      std::hypot(way.x, way.y),
                      from.z,
                      to.z,
                      kSpeedOfLight / scene.transmitters[transmitter].frequency_hz,
                      std::vector<double>(kSteps, NAN),
                      std::vector<double>(kSteps, NAN)};
  double least = kFar;
  for (size_t step = 0; step < kSteps; ++step) {
    const double share = profile.share_at(step);
    const Vec3d point = from + way * share, half = way * (0.5 / kSteps);
    // ITU-R P.530 section 2.2.
    const double bulge = scene.earth && scene.terrain
                             ? square(profile.run_m) * share * (1 - share) / (2 * scene.earth->k * kEarthRadiusM)
                             : 0;
    if (scene.terrain) profile.ground_z[step] = scene.terrain->height_at(point.x, point.y) + bulge;
    if (world.geometry().triangles.empty()) continue;
    profile.top_z[step] = top_along(world, world.to_local(point - half), world.to_local(point + half)) +
                          world.geometry().origin.z + bulge;
    const double radii = profile.clearance_m(step) / profile.fresnel_radius_m(step);
    if (!(radii < least)) continue;
    least = radii;
    profile.tightest = step;
  }
  return profile;
}

}  // namespace

double LinkProfile::fresnel_radius_m(size_t step) const {
  // ITU-R P.526 equation (2), for n = 1.
  return std::sqrt(wavelength_m * std::hypot(run_m, to_z - from_z) * share_at(step) * (1 - share_at(step)));
}

double LinkProfile::clearance_m(size_t step) const {
  return (line_z(step) - top_z[step]) * run_m / std::hypot(run_m, to_z - from_z);
}

std::vector<LinkProfile> link_profiles(const Scene& scene, World& world) {
  constexpr double kShortestRunM = 0.1;
  std::vector<LinkProfile> profiles;
  for (uint32_t transmitter = 0; transmitter < scene.transmitters.size(); ++transmitter) {
    for (uint32_t receiver = 0; receiver < scene.receivers.size(); ++receiver) {
      const Vec3d way = scene.receivers[receiver].position - scene.transmitters[transmitter].position;
      if (std::hypot(way.x, way.y) >= kShortestRunM)
        profiles.push_back(profile_between(scene, world, transmitter, receiver));
    }
  }
  return profiles;
}

}  // namespace rfsim
