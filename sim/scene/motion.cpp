#include "sim/scene/motion.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/encoding.hpp"
#include "base/text.hpp"
#include "sim/scene/objects.hpp"

namespace rfsim {
namespace {

constexpr double kDegreesPerRadian = 180 / kPi<double>;

struct OnRoute {
  Vec3d position, velocity;
  double turned_deg;  ///< Clockwise, since the start.
};

OnRoute follow_route(const Route& route, const Terrain* terrain, double time_s) {
  const std::vector<Vec3d>& points = route.points;
  double left_m = route.speed_m_s * time_s;
  size_t next = 1;
  for (; next + 1 < points.size() && left_m >= length(points[next] - points[next - 1]); ++next)
    left_m -= length(points[next] - points[next - 1]);
  const Vec3d from = points[next - 1], leg = points[next] - from, first = points[1] - points[0];
  const double share = std::min(left_m / length(leg), 1.0);
  const auto ground = [&](Vec3d point) { return terrain == nullptr ? 0 : terrain->height_at(point.x, point.y); };
  return {along_leg(from, points[next], share, ground), share < 1 ? normalized(leg) * route.speed_m_s : Vec3d{},
          std::atan2(cross(leg, first).z, leg.x * first.x + leg.y * first.y) * kDegreesPerRadian};
}

template <class Visit>
void for_each_device(Scene& scene, const Visit& visit) {
  for (Device& device : scene.transmitters) visit(device);
  for (Device& device : scene.receivers) visit(device);
}

void advance_scene(Scene& scene, double time_s) {
  for_each_device(scene, [&](Device& device) {
    if (device.route.points.empty()) {
      if (time_s != 0) device.position = device.position + device.velocity * time_s;
      return;
    }
    const OnRoute now = follow_route(device.route, scene.terrain.get(), time_s);
    device.position = now.position;
    device.velocity = now.velocity;
  });
  for (SceneObject& object : scene.objects) {
    if (object.route.points.empty()) {
      object.offset = object.offset + object.velocity * time_s;
      continue;
    }
    const OnRoute now = follow_route(object.route, scene.terrain.get(), time_s);
    object.position = now.position;
    object.velocity = now.velocity;
    object.rotation_deg += now.turned_deg;
  }
}

Vec3d place_named(const Scene& scene, const std::string& name, const Location& where) {
  std::vector<Vec3d> places;
  std::vector<std::string> names = scene.mesh->object_names;
  const auto look_among = [&](const auto& devices) {
    for (const Device& device : devices) {
      names.push_back(device.name);
      if (same_name(device.name, name)) places.push_back(device.position);
    }
  };
  look_among(scene.transmitters);
  look_among(scene.receivers);
  const size_t entry = entry_named(scene.objects, name);
  const SceneObject object = entry == scene.objects.size() ? SceneObject{name} : scene.objects[entry];
  if (!object.removed && (object.mesh || !objects_named(*scene.mesh, name).empty())) {
    const Box<double> bounds = shape_of(scene, object).bounds;
    places.push_back(pose_of(object, bounds).point(bounds.center()));
  }
  if (places.size() == 1) return places.front();
  throw InputError(where, fmt::format("look_at: {} transmitter, receiver or object is named {}{}",
                                      places.empty() ? "no" : "more than one", in_quotes(name),
                                      places.empty() ? suggestion(name, names) : ""));
}

void aim_antennas(Scene& scene) {
  std::map<std::string, Vec3d> places;
  for_each_device(scene, [&](Device& device) {
    Antenna& antenna = device.antenna;
    if (!antenna.look_at) return;
    const auto& [name, point] = *antenna.look_at;
    if (!name.empty() && !places.contains(name)) places[name] = place_named(scene, name, device.where);
    const Vec3d way = (name.empty() ? point : places[name]) - device.position;
    if (way == Vec3d{})
      throw InputError(device.where, fmt::format("look_at: {} is at that place", in_quotes(device.name)));
    antenna.azimuth_deg = std::atan2(way.x, way.y) * kDegreesPerRadian;
    antenna.downtilt_deg = std::atan2(0 - way.z, std::hypot(way.x, way.y)) * kDegreesPerRadian;
  });
}

}  // namespace

void settle_at_start(Scene& scene) {
  advance_scene(scene, 0);
  aim_antennas(scene);
}

void stop_looking(Scene& scene) {
  for (Transmitter& transmitter : scene.transmitters) transmitter.antenna.look_at = nullptr;
}

Scene scene_at(Scene scene, double time_s) {
  if (!(time_s >= 0) || std::isinf(time_s)) throw InputError("the time must be a finite number of seconds, from 0 on");
  check_scene(scene);
  scene = with_defaults(std::move(scene));  // Every moment has the model of time 0.
  advance_scene(scene, time_s);
  for_each_device(scene, [](Device& device) { device.route = {}; });
  for (SceneObject& object : scene.objects) object.route = {};
  scene.time.reset();
  aim_antennas(scene);
  return scene;
}

}  // namespace rfsim
