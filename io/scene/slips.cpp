#include "io/scene/slips.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "io/sources/mesh_slips.hpp"
#include "sim/scene/surroundings.hpp"

namespace rfsim {
namespace {

/// The distance in plan between two boxes; 0 if they overlap.
double plan_gap_m(const Box<double>& a, const Box<double>& b) {
  return std::hypot(std::max({0.0, a.min.x - b.max.x, b.min.x - a.max.x}),
                    std::max({0.0, a.min.y - b.max.y, b.min.y - a.max.y}));
}

std::string plan_extent(const Box<double>& box) {
  return fmt::format("x {:.0f} to {:.0f}, y {:.0f} to {:.0f}", box.min.x, box.max.x, box.min.y, box.max.y);
}

class SlipFinder {
 public:
  SlipFinder(const Landscape& land, const Box<double>& bounds, Warnings& warnings)
      : land_(land), bounds_(bounds), warnings_(warnings) {}

  template <class Kind>
  void check_devices(const std::vector<Kind>& devices, const char* kind) {
    // The simulator names a transmitter that lies under all the geometry.
    const auto left_to_simulator = [&](Vec3d p) {
      return std::is_same_v<Kind, Transmitter> && !land_.terrain && under_everything(p);
    };
    warn_of_first(devices, kind, [&](Vec3d p) { return left_to_simulator(p) ? "" : underground(p); });
    warn_of_first(devices, kind, [&](Vec3d p) { return far_away(p); });
    warn_of_first(devices, kind, [&](Vec3d p) { return in_degrees(p); });
  }

  void check_map(const MapGrid& map, const Box<double>& wanted, const Location& where) {
    const Box<double> area{{map.corner_x, map.corner_y, 0},
                           {map.corner_x + map.columns * map.cell_m, map.corner_y + map.rows * map.cell_m, 0}};
    if (!wanted.empty() && plan_gap_m(area, wanted) > 0) {
      warnings_.add("map_misplaced", where,
                    fmt::format("the map ({}) misses the geometry ({})", plan_extent(area), plan_extent(wanted)));
    }
    Vec3d middle = area.center();
    middle.z = map.height_m + (land_.terrain ? land_.ground_at(middle.x, middle.y) : 0);
    if (const std::string cause = underground(middle); !cause.empty())
      warnings_.add("map_misplaced", where, "the map " + cause);
  }

 private:
  /// One warning for all the devices that `slip` has something to say about.
  template <class Kind, class Slip>
  void warn_of_first(const std::vector<Kind>& devices, const char* kind, const Slip& slip) {
    const auto has_slip = [&](const Device& device) { return !slip(device.position).empty(); };
    const auto first = std::find_if(devices.begin(), devices.end(), has_slip);
    if (first == devices.end()) return;
    const auto others = std::count_if(first + 1, devices.end(), has_slip);
    warnings_.add("device_misplaced", first->where,
                  fmt::format("{} {}{} {}", kind, in_quotes(first->name),
                              others > 0 ? fmt::format(" (like {} more)", others) : "", slip(first->position)));
  }

  [[nodiscard]] bool under_everything(Vec3d p) const {
    return !bounds_.empty() && p.z < bounds_.min.z && plan_gap_m({p, p}, bounds_) == 0;
  }

  [[nodiscard]] std::string underground(Vec3d p) const {
    if (land_.terrain || land_.flat_ground_z) {
      const double ground = land_.ground_at(p.x, p.y);
      if (p.z >= ground) return "";
      return fmt::format("is underground: it is at z = {:g}, and the ground at {:g}{}", p.z, ground,
                         land_.terrain ? "; {x: , y: , height: } is measured from the ground" : "");
    }
    if (!under_everything(p)) return "";
    return fmt::format("may be underground: it is at z = {:g}, and all geometry is above {:g}", p.z, bounds_.min.z);
  }

  [[nodiscard]] std::string far_away(Vec3d p) const {
    if (bounds_.empty() || plan_gap_m({p, p}, bounds_) < std::max(2000.0, 2 * length(bounds_.size()))) return "";
    return fmt::format("is {:.1f} km from the geometry ({})", plan_gap_m({p, p}, bounds_) / 1000, plan_extent(bounds_));
  }

  [[nodiscard]] std::string in_degrees(Vec3d p) const {
    if (!land_.origin || std::hypot(p.x, p.y) < 1) return "";
    const double latitude = land_.origin->latitude_deg, longitude = land_.origin->longitude_deg;
    if (std::min(std::hypot(p.x - latitude, p.y - longitude), std::hypot(p.x - longitude, p.y - latitude)) > 0.1)
      return "";
    return "has an x and y that look like degrees, but are metres; write {lat: , lon: , height: }";
  }

  const Landscape& land_;
  const Box<double>& bounds_;
  Warnings& warnings_;
};

void warn_of_ground(const Node& root, const Landscape& land, const SceneGeometry& geometry, Scene& scene) {
  const Box<double> extent = land.terrain ? plan_bounds(*land.terrain) : geometry.ground_room.most;
  const double slack_m = land.terrain ? std::max({land.terrain->dx, land.terrain->dy, 5.0}) : 0;
  const Location where = root.has("geometry") ? root.at("geometry").where() : root.where();
  if (const double beyond = extent.empty() ? 0 : overhang_m(area_in_use(scene), extent); beyond > slack_m) {
    scene.warnings.add(
        "terrain_too_small", where,
        fmt::format("devices or the map lie up to {:.0f} m beyond the ground ({}), where nothing reflects or blocks{}",
                    beyond, plan_extent(extent), land.terrain ? ", and heights count from that of its border" : ""));
  }
  if (!geometry.may_be_sea_floor) return;
  constexpr double kLowLandM = -2;
  double lowest = 0;
  for (const Vec3d& place : sample_of_targets(scene)) lowest = std::min(lowest, land.ground_at(place.x, place.y));
  for (const Transmitter& each : scene.transmitters)
    lowest = std::min(lowest, land.ground_at(each.position.x, each.position.y));
  if (lowest >= kLowLandM) return;
  scene.warnings.add(
      "below_sea_level", where,
      fmt::format(
          "devices or the map stand on ground as low as z = {:.0f}; if that is a sea floor, add 'water_level: 0' "
          "beside 'terrain:', and if it is dry land, 'water_level: -500'",
          lowest));
}

}  // namespace

void warn_of_slips(const Node& root, const Landscape& land, const SceneGeometry& geometry, Scene& scene) {
  const Box<double>& subject = geometry.subject;
  Box<double> bounds = geometry.bounds;
  // A ground that is all the geometry is where it has grown to.
  if (!geometry.reach.empty() && overhang_m(geometry.ground_room.usual, subject) == 0) bounds = scene.mesh->bounds();
  warn_of_ground(root, land, geometry, scene);
  SlipFinder finder(land, bounds, scene.warnings);
  finder.check_devices(scene.transmitters, "transmitter");
  finder.check_devices(scene.receivers, "receiver");
  if (scene.map) finder.check_map(*scene.map, is_town_sized(subject) ? subject : bounds, root.at("map").where());
  constexpr double kThickestWallM = 5;
  for (const Material& material : scene.materials) {
    if (material.thickness_m <= kThickestWallM || std::isinf(material.thickness_m)) continue;
    scene.warnings.add("thickness_suspect", {},
                       fmt::format("material {0} is {1:g} m thick; a bare thickness is in metres: was {1:g} cm meant?",
                                   in_quotes(material.name), material.thickness_m));
  }
}

}  // namespace rfsim
