#include "sim/scene/checks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "sim/scene/carriers.hpp"
#include "sim/scene/defaults.hpp"
#include "sim/scene/keys.hpp"
#include "sim/scene/objects.hpp"
#include "sim/scene/ranges.hpp"

namespace rfsim {
namespace {

/// Checks the values of one part of a scene, and names them by their keys in a scene file.
class PartCheck {
 public:
  explicit PartCheck(const char* part, const std::string* name = nullptr, const Location* where = nullptr)
      : part_(part), name_(name), where_(where) {}

  void operator()(const char* key, double value, const Range& range) const {
    if (!range.holds(value)) fail(key, fmt::format("{:g} is out of range: it must be {}", value, range.text()));
  }
  void operator()(const char* key, uint64_t value, const CountRange& range) const {
    if (!range.holds(value)) fail(key, fmt::format("{} is out of range: it must be {}", value, range.text()));
  }
  void operator()(const char* key, Vec3d vector, const Range& range) const {
    for (int axis = 0; axis < 3; ++axis) (*this)(key, vector[axis], range);
  }
  template <class Value, class Allowed>
  void operator()(const char* key, const std::optional<Value>& value, const Allowed& range) const {
    if (value) (*this)(key, *value, range);
  }
  void operator()(const char* key, const Fault& fault) const {
    if (fault) fail(key, *fault);
  }
  template <class Owner>
  void operator()(const Keys<Owner>& keys, const Owner& owner) const {
    for (const Key<Owner>& key : keys) {
      const KeyValue value = key.get(owner);
      if (const auto* number = std::get_if<double>(&value)) {
        const auto& range = std::get<Range>(key.allowed);
        ranges::is_whole_turn(range) ? angle(key.name, *number) : (*this)(key.name, *number, range);
      } else if (const auto* count = std::get_if<uint64_t>(&value)) {
        const auto* choices = std::get_if<Choices>(&key.allowed);
        (*this)(key.name, *count,
                choices != nullptr ? CountRange{0, choices->size() - 1} : std::get<CountRange>(key.allowed));
      }
    }
  }
  /// The same check, which names its keys as lying below another.
  [[nodiscard]] PartCheck below(const char* key) const {
    PartCheck inner = *this;
    inner.outer_key_ = key;
    return inner;
  }
  /// A program may count an angle on past a whole turn.
  void angle(const char* key, double degrees) const {
    if (!std::isfinite(degrees)) fail(key, "it must be a finite number");
  }

  [[noreturn]] void fail(const char* key, const std::string& cause) const {
    throw InputError(
        where_ != nullptr ? *where_ : Location{},
        fmt::format("{}{}: {}{}: {}", part_, name_ != nullptr ? " " + in_quotes(*name_) : "", outer_key_, key, cause));
  }

 private:
  const char* part_;
  const std::string* name_;
  const Location* where_;
  const char* outer_key_ = "";
};

void check_antenna(const Antenna& antenna, const PartCheck& check) {
  check(keys::antenna(), antenna);
  if (antenna.pattern == Pattern::sector) check(keys::sector(), antenna.sector);
  check.below("array.")(keys::array(), antenna.array);
  for (const Vec3d position : antenna.array.positions) check("array.positions", position, ranges::kElementPosition);
  check("array", array_fault(antenna.array));
  if (antenna.look_at) check("look_at", antenna.look_at->point, ranges::kPlace);
  for (const auto& weight : antenna.weights) check("weights", Vec3d{weight.real(), weight.imag(), 0}, ranges::kWeight);
  if (!antenna.weights.empty()) check("weights", weights_fault(antenna));
  for (const Steering& beam : antenna.beams) {
    check("beams", antenna.beams.size(), ranges::kBeams);
    if (antenna.steering || !antenna.weights.empty()) check.fail("beams", "they cannot go with steering or weights");
    check.below("beams.")(keys::steering(), beam);
  }
  if (antenna.steering) check.below("steering.")(keys::steering(), *antenna.steering);
}

void check_route(const Route& route, const PartCheck& check) {
  if (route.points.empty()) return;
  check("route.speed", route.speed_m_s, ranges::kRouteSpeed);
  for (const Vec3d point : route.points) check("route.points", point, ranges::kPlace);
  if (route.points.size() < 2 || std::ranges::adjacent_find(route.points) != route.points.end())
    check.fail("route.points", "there must be two or more, and each must differ from the one before");
}

void check_objects(const Scene& scene) {
  PartCheck("objects")("count", scene.objects.size(), CountRange{0, limits::kObjects});
  std::set<std::string_view> names;
  for (const SceneObject& object : scene.objects) {
    const PartCheck check("object", &object.name, &object.where);
    if (!names.insert(object.name).second) check.fail("name", "another object has it");
    if (!object.mesh && objects_named(*scene.mesh, object.name).empty())
      check.fail("name", "it has no shape of its own, and the geometry has none of this name" +
                             suggestion(object.name, scene.mesh->object_names));
    if (object.material && *object.material >= scene.materials.size()) check.fail("material", "the scene has no such");
    check("position", object.position, ranges::kPlace);
    check("offset", object.offset, ranges::kPlace);
    check("velocity", object.velocity, ranges::kSpeed);
    check.angle("rotation", object.rotation_deg);
    check.angle("pitch", object.pitch_deg);
    check.angle("roll", object.roll_deg);
    if (object.rcs) check("rcs", object.rcs->dbsm, ranges::kCrossSection);
    check_route(object.route, check);
  }
}

void check_device(const Device& device, const PartCheck& check) {
  check_route(device.route, check);
  check("position", device.position, ranges::kPlace);
  check("velocity", device.velocity, ranges::kSpeed);
  check_antenna(device.antenna, check);
}

void check_devices(const Scene& scene) {
  if (scene.transmitters.empty()) throw InputError("the scene has no transmitters");
  PartCheck("transmitters")("count", scene.transmitters.size(), CountRange{1, limits::kTransmitters});
  PartCheck("receivers")("count", scene.receivers.size(), CountRange{0, limits::kReceivers});
  for (const Transmitter& transmitter : scene.transmitters) {
    const PartCheck check("transmitter", &transmitter.name, &transmitter.where);
    check_device(transmitter, check);
    check(keys::transmitter(), transmitter);
    check("technology", carrier_fault(transmitter));
  }
  for (const Receiver& receiver : scene.receivers) {
    const PartCheck check("receiver", &receiver.name, &receiver.where);
    check_device(receiver, check);
    if (!receiver.antenna.beams.empty()) check.fail("beams", "only a transmitter has them");
  }
  if (const auto& drop = scene.random_receivers) {
    const PartCheck check("random receivers", nullptr, &drop->where);
    check(keys::random_drop(), *drop);
    check("center", drop->center, ranges::kPlace);
    check_antenna(drop->antenna, check);
  }
}

void check_materials(const Scene& scene) {
  for (const Material& material : scene.materials) {
    const PartCheck check("material", &material.name);
    check(keys::material(), material);
    check("layers", uint64_t{material.layers.size()}, CountRange{0, limits::kLayers});
    for (const Material& layer : material.layers) {
      check.below("layers")(keys::material(), layer);
      if (!layer.layers.empty()) check.fail("layers", "a layer has no layers of its own");
    }
  }
  for (const auto& loss : scene.vegetation.loss_db_per_m)
    PartCheck("vegetation")("loss", loss, ranges::kVegetationLoss);
}

void check_land_cover(const Scene& scene) {
  if (!scene.land_cover) return;
  const Terrain& cover = *scene.land_cover;
  const PartCheck check("land_cover");
  if (std::min(cover.columns, cover.rows) < 2 || cover.heights.size() != size_t{cover.columns} * cover.rows)
    check.fail("heights", "there must be one for each of at least 2 x 2 posts");
  check("cell", std::min(cover.dx, cover.dy), ranges::kExtent);
  for (const double height : cover.heights) check("heights", height, ranges::kCoverHeight);
}

void check_ground_cover(const Scene& scene) {
  if (!scene.ground_cover) return;
  const Mesh& cover = *scene.ground_cover;
  const PartCheck check("ground_cover");
  const auto is_whole = [&](const auto& corners) { return std::ranges::max(corners) < cover.vertices.size(); };
  const auto is_kind = [](uint32_t kind) { return kind <= static_cast<uint32_t>(GroundCover::sea); };
  if (cover.materials.size() != cover.triangles.size() || !std::ranges::all_of(cover.triangles, is_whole) ||
      !std::ranges::all_of(cover.materials, is_kind))
    check.fail("triangles", "each must have three of its vertices, and a kind of cover");
  for (const Vec3d& vertex : cover.vertices) {
    for (const double coordinate : {vertex.x, vertex.y, vertex.z}) check("vertices", coordinate, ranges::kCoordinate);
  }
}

void check_map_options(const MapOptions& options) {
  const PartCheck check("map");
  check("heights", options.more_heights_m.size() + 1, ranges::kMapHeights);
  for (const double height : options.more_heights_m) check("heights", height, ranges::kPlace);
  for (const auto& [layer, levels] : options.classes) check("classes", classes_fault(levels));
}

void check_optimize(const OptimizeSettings& settings) {
  const PartCheck check("optimize");
  check("threshold", settings.threshold, ranges::kThreshold);
  check("tilt", settings.least_tilt_deg, ranges::kTilt);
  check("tilt", settings.most_tilt_deg, Range{Unit::degrees, settings.least_tilt_deg, ranges::kTilt.max});
  check("azimuth", settings.most_turn_deg, ranges::kTurn);
  check("sites", settings.sites, CountRange{1, limits::kTransmitters});
}

void check_requests(const Scene& scene) {
  if (scene.link_profiles) PartCheck("scene")("profiles", profiles_fault(scene));
  if (scene.optimize) check_optimize(*scene.optimize);
  if (const auto& people = scene.population;
      people &&
      (people->heights.size() != size_t{people->columns} * people->rows || !(std::min(people->dx, people->dy) > 0)))
    PartCheck("population").fail("heights", "there must be one for each post, and the posts must lie apart");
  PartCheck("network")("location_probability", location_probability_fault(scene));
  if (const auto& map = scene.map) {
    const PartCheck check("map");
    check("corner", Vec3d{map->corner_x, map->corner_y, 0}, ranges::kPlace);
    check("height", map->height_m, ranges::kPlace);
    const bool wants_layers = scene.map_options.per_transmitter.value_or(false);
    check("size", map_size_fault(map->columns, map->rows, wants_layers ? scene.transmitters.size() : 1));
    check_map_options(scene.map_options);
  }
  if (scene.channel) check_channel(*scene.channel);
  if (const auto& measured = scene.measurements) {
    const PartCheck check("measurements", nullptr, &measured->where);
    if (measured->points.empty()) check.fail("points", "there are none");
    check("floor", measured->floor_dbm, ranges::kReceived);
    if (measured->antenna) check_antenna(*measured->antenna, check);
    for (const Measurement& point : measured->points) {
      check("azimuth", point.azimuth_deg, ranges::kAngle);
      check("downtilt", point.downtilt_deg, ranges::kTilt);
      check("tx", point.transmitter, CountRange{0, scene.transmitters.size() - 1});
      check("position", point.position, ranges::kPlace);
      check("value", point.power_dbm, ranges::kReceived);
      if (!measured->group_names.empty()) check("group", point.group, CountRange{0, measured->group_names.size() - 1});
    }
  }
}

}  // namespace

Fault map_size_fault(double columns, double rows, size_t transmitters) {
  if (columns * rows == 0) return "a map needs at least one pixel";
  if (columns * rows > limits::kMapCells) {
    return fmt::format("{:.0f} x {:.0f} pixels are more than the limit of {}; use a larger cell or a smaller size",
                       columns, rows, limits::kMapCells);
  }
  if (columns * rows * static_cast<double>(transmitters) <= limits::kMapValues) return std::nullopt;
  return fmt::format(
      "{:.0f} x {:.0f} pixels for each of {} transmitters are more than the limit of {} in all; leave out "
      "'per_transmitter: true'",
      columns, rows, transmitters, limits::kMapValues);
}

Fault location_probability_fault(const Scene& scene) {
  return prediction_of(scene) == Prediction::traced && scene.network.location_probability != 0.5
             ? "this needs 'prediction: expected', which has a spread to take it from"
             : Fault();
}

Fault profiles_fault(const Scene& scene) {
  const size_t links = scene.transmitters.size() *
                       (scene.receivers.size() + (scene.random_receivers ? scene.random_receivers->count : 0));
  return links <= limits::kProfiledLinks
             ? Fault()
             : fmt::format("{} links are more than the {} that get profiles", links, limits::kProfiledLinks);
}

Fault deepmimo_fault(const Scene& scene) {
  if (scene.receivers.empty() && !scene.random_receivers) return "a DeepMIMO scenario needs receivers";
  const auto differs = [&](const Transmitter& each) {
    return each.frequency_hz != scene.transmitters.front().frequency_hz;
  };
  return std::ranges::any_of(scene.transmitters, differs)
             ? "a DeepMIMO scenario has one frequency, and the transmitters have several"
             : Fault();
}

Fault classes_fault(const std::vector<double>& levels) {
  if (!ranges::kClasses.holds(levels.size()))
    return fmt::format("the number of levels must be {}", ranges::kClasses.text());
  const bool all_finite = std::ranges::all_of(levels, [](double level) { return std::isfinite(level); });
  return all_finite && std::ranges::adjacent_find(levels, std::greater_equal()) == levels.end()
             ? Fault()
             : "the levels must all differ, and rise";
}

Fault array_fault(const ArrayLayout& array) {
  if (size_t{array.rows} * array.columns > limits::kArrayElements) {
    return fmt::format("{} x {} elements are more than the limit of {}", array.rows, array.columns,
                       limits::kArrayElements);
  }
  if (array.positions.empty() || array.positions.size() == array.elements()) return std::nullopt;
  return fmt::format("there are {} positions for {} x {} elements", array.positions.size(), array.rows, array.columns);
}

Fault weights_fault(const Antenna& antenna) {
  const size_t count = antenna.weights.size(), elements = antenna.array.elements();
  if (count != elements && count != elements * antenna.polarizations()) {
    return fmt::format("the array has {} x {} elements{}, but there are {} weights; each is a number or [re, im]",
                       antenna.array.rows, antenna.array.columns,
                       antenna.polarizations() > 1 ? fmt::format(" and {} ports", 2 * elements) : "", count);
  }
  return std::ranges::all_of(antenna.weights, [](auto weight) { return std::norm(weight) == 0; }) ? "they are all zero"
                                                                                                  : Fault();
}

void check_channel(const ChannelSettings& channel) {
  const PartCheck check("channel");
  Scene asking;
  asking.channel = channel;
  check(keys::section_named("channel")->keys, asking);
  if (!channel.taps) return;
  check("taps.bandwidth", channel.taps->bandwidth_hz, ranges::kBandwidth);
  check("taps.l_min", channel.taps->first, ranges::kTap);
  check("taps.l_max", channel.taps->last,
        Range{Unit::none, static_cast<double>(channel.taps->first), ranges::kTap.max});
}

void check_scene(const Scene& scene) {
  if (!scene.mesh) throw InputError("the scene has no mesh; free space is an empty one");
  check_devices(scene);
  check_objects(scene);
  check_materials(scene);
  for (const keys::Section& section : keys::sections()) {
    if (section.is_in(scene)) PartCheck (*section.name == 0 ? "scene" : section.name)(section.keys, scene);
  }
  check_land_cover(scene);
  check_ground_cover(scene);
  check_requests(scene);
}

}  // namespace rfsim
