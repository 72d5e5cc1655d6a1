#include "io/sections/devices.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "base/text.hpp"
#include "io/format/output_file.hpp"
#include "io/sections/antenna_section.hpp"
#include "io/sections/plain_keys.hpp"
#include "io/sections/route.hpp"
#include "sim/scene/carriers.hpp"
#include "sim/scene/motion.hpp"
#include "sim/scene/ranges.hpp"

namespace rfsim {
namespace {

constexpr double kHandsetHeightM = 1.5;

std::string numbered_name(const char* prefix, size_t index) {
  return prefix + std::to_string(index);
}

void read_device(const Node& node, std::string default_name, Landscape& land, Device& device) {
  device.name = std::move(default_name);
  node.read("name", device.name);
  device.route = route_of(node, land, kHandsetHeightM);
  device.position = device.route.points.empty() ? land.position(node.at("position")) : device.route.points.front();
  if (const Node* velocity = node.find("velocity")) device.velocity = read_vector(*velocity, ranges::kSpeed);

  device.where = node.where();
}

/// About the first name that two devices share, if any do.
template <class Kind>
std::optional<Warning> repeated_name(const std::vector<Kind>& devices, const char* kind) {
  std::unordered_map<std::string_view, int> lines;
  for (const Device& device : devices) {
    const auto [first, is_new] = lines.emplace(device.name, device.where.line);
    if (is_new) continue;
    return Warning{
        "repeated_name", device.where,
        fmt::format("two {} are named {}; the other is on line {}", kind, in_quotes(device.name), first->second)};
  }
  return std::nullopt;
}

void check_transmitter_index(size_t index, const Node& node) {
  if (index == limits::kTransmitters) node.fail(fmt::format("there are more transmitters than the limit of {}", index));
}

void check_receiver_count(double count, const Node& node) {
  if (count <= limits::kReceivers) return;
  node.fail(fmt::format("{:.0f} receivers are more than the limit of {}", count, limits::kReceivers));
}

/// Receivers at even steps along the line, from its start. On terrain they keep their height above it.
void read_route(const Node& route, const Antenna& antenna, Landscape& land, Scene& scene) {
  route.allow({"points", "spacing", "height", "speed"});
  const std::vector<Vec3d> corners = route_corners(route, land, kHandsetHeightM);
  double spacing = 1, speed = 0, total = 0;
  route.read("spacing", spacing, ranges::kExtent);
  route.read("speed", speed, ranges::kSpeed);
  for (size_t i = 1; i < corners.size(); ++i) total += length(corners[i] - corners[i - 1]);
  check_receiver_count(total / spacing, route);
  const auto ground = [&](Vec3d point) { return land.ground_at(point.x, point.y); };
  double start = 0;
  for (size_t i = 1; i < corners.size(); ++i) {
    const Vec3d from = corners[i - 1], leg = corners[i] - from;
    const double end = start + length(leg);
    const double slack = spacing * (i + 1 == corners.size() ? 1e-9 : -1e-9);  // A corner belongs to the leg it starts.
    for (size_t step = scene.receivers.size(); static_cast<double>(step) * spacing <= end + slack; ++step) {
      const double share = (static_cast<double>(step) * spacing - start) / length(leg);
      const Vec3d position = along_leg(from, corners[i], share, ground);
      scene.receivers.push_back({numbered_name("rx", step), position, normalized(leg) * speed, antenna, route.where()});
    }
    start = end;
  }
}

RandomDrop read_random_drop(const Node& node, Landscape& land) {
  node.allow(names_of(keys::random_drop(), {"center"}));
  RandomDrop drop;
  static_cast<void>(node.at("count"));  // It has no default.
  read_keys(node, keys::random_drop(), drop);
  if (const Node* center = node.find("center")) {
    if (!drop.radius_m) center->fail("a centre needs a radius");
    drop.center = land.place(*center);
  }
  drop.where = node.where();
  return drop;
}

void write_place(const Device& device, bool with_defaults, Node& item) {
  item.set("name", device.name);
  if (!device.route.points.empty()) {
    item.set("route", route_node(device.route));
    return;
  }
  item.set("position", vector_node(device.position));
  if (with_defaults || device.velocity != Vec3d{}) item.set("velocity", vector_node(device.velocity));
}

}  // namespace

std::vector<std::string> common_transmitter_keys() {
  return {"frequency", "bandwidth", "technology"};
}

bool is_device_table(const Node& section) {
  if (!section.is_mapping() || section.has("position")) return false;
  return section.has("file") && !section.has("route") && !section.has("random");
}

Node device_table_rows(const Node& section, Warnings& warnings) {
  Node rows = Node().set(section.key(), Node::list()).at(section.key());
  for_each_table_device(section, warnings, [&](const Node& row) {
    if (section.key() == "transmitters") check_transmitter_index(rows.children().size(), row);
    rows.children().push_back(row);
  });
  return rows;
}

std::optional<std::string> default_device_name(std::string_view key, size_t index) {
  if (key != "transmitters" && key != "receivers") return std::nullopt;
  return numbered_name(key == "transmitters" ? "tx" : "rx", index);
}

void read_transmitters(const Node& section, const Node& root, Landscape& land, Scene& scene) {
  Transmitter common;
  for (const std::string& name : common_transmitter_keys()) {
    const Key<Transmitter>& key = *key_named(keys::transmitter(), name);
    if (const Node* node = root.find(name)) key.set(common, read_value(*node, key));
  }
  const std::vector<std::string> allowed =
      names_of(keys::transmitter(), {"name", "position", "antenna", "velocity", "route"});
  AntennaReader antennas(scene.warnings);
  std::vector<size_t> aimless;
  std::set<std::string> carrier_faults;
  const DeviceVisitor add = [&](const Node& node) {
    node.allow(allowed);
    const size_t index = scene.transmitters.size();
    check_transmitter_index(index, node);
    Transmitter& transmitter = scene.transmitters.emplace_back(common);
    read_device(node, numbered_name("tx", index), land, transmitter);
    if (!node.has("frequency") && !root.has("frequency")) {
      node.fail(in_quotes(transmitter.name) + " has no frequency; add 'frequency: 3.5 GHz' to it, or to the scene");
    }
    read_keys(node, keys::transmitter(), transmitter);
    if (const auto fault = carrier_fault(transmitter)) {
      // Site lists name a technology loosely, and one such row should not stop the rest.
      if (const Node& named = (node.has("technology") ? node : root).at("technology"); !named.is_from_table())
        named.fail(*fault);
      if (carrier_faults.insert(*fault).second)
        scene.warnings.add("technology_assumed", transmitter.where, *fault + ", and such rows are taken so");
      transmitter.technology = Technology::other;
    }
    transmitter.antenna = antennas.antenna_of(node, transmitter.frequency_hz, land);
    const Node* antenna = node.find("antenna");
    if (antenna != nullptr && antenna->has("azimuth") && !antenna->has("pattern") && !antenna->has("array"))
      aimless.push_back(index);
  };
  if (section.is_mapping() && !section.has("position")) {
    for_each_table_device(section, scene.warnings, add);
  } else {
    for (const Node& item : section.items()) add(item);
  }
  if (scene.transmitters.empty()) section.fail("the scene needs at least one");
  if (const auto repeat = repeated_name(scene.transmitters, "transmitters")) throw InputError(repeat->text());
  if (aimless.empty()) return;
  const Transmitter& first = scene.transmitters[aimless.front()];
  scene.warnings.add(
      "pattern_missing", first.where,
      fmt::format("transmitter {}{} has an azimuth and no pattern, so it is isotropic; write 'pattern: sector' or a "
                  "pattern file in its 'antenna:', or for a table 'defaults: {{pattern: sector}}'",
                  in_quotes(first.name), aimless.size() > 1 ? fmt::format(" (like {} more)", aimless.size() - 1) : ""));
}

void read_receivers(const Node& section, Landscape& land, Scene& scene) {
  AntennaReader antennas(scene.warnings);
  const double frequency_hz = scene.transmitters.front().frequency_hz;
  const DeviceVisitor add = [&](const Node& node) {
    const std::string name = numbered_name("rx", scene.receivers.size());
    if (node.is_list()) {
      scene.receivers.push_back({name, land.position(node), {}, {}, node.where()});
      return;
    }
    node.allow({"name", "position", "antenna", "velocity", "route"});
    read_device(node, name, land, scene.receivers.emplace_back());
    scene.receivers.back().antenna = antennas.antenna_of(node, frequency_hz, land);
  };
  if (!section.is_mapping() || section.has("position")) {
    for (const Node& item : section.items()) add(item);
  } else if (section.has("random")) {
    section.allow({"random", "antenna"});
    scene.random_receivers = read_random_drop(section.at("random"), land);
    scene.random_receivers->antenna = antennas.antenna_of(section, frequency_hz, land);
  } else if (section.has("route")) {
    section.allow({"route", "antenna"});
    read_route(section.at("route"), antennas.antenna_of(section, frequency_hz, land), land, scene);
  } else {
    if (!section.has("file")) {
      std::vector<std::string> keys = device_table_keys();
      keys.insert(keys.end(), {"route", "random"});
      section.allow(keys);
    }
    for_each_table_device(section, scene.warnings, add);
  }
  if (const auto repeat = repeated_name(scene.receivers, "receivers")) scene.warnings.add(*repeat);
}

Node transmitter_node(const Transmitter& transmitter) {
  Node item;
  write_place(transmitter, true, item);
  item = with_keys(std::move(item), keys::transmitter(), transmitter);
  item.set("antenna", antenna_node(transmitter.antenna));
  return item;
}

void write_transmitters(const std::vector<Transmitter>& transmitters, Node& root) {
  Nodes items;
  for (const Transmitter& transmitter : transmitters) items.push_back(transmitter_node(transmitter));
  // Said once, so that changing it there has an effect.
  for (const std::string& key : common_transmitter_keys()) {
    const auto differs = [&](const Node& item) { return item.at(key).text() != items.front().at(key).text(); };
    if (items.empty() || std::any_of(items.begin(), items.end(), differs)) continue;
    root.set(key, items.front().at(key));
    for (Node& item : items) item.erase(key);
  }
  root.set("transmitters", Node::list(std::move(items)));
}

Node receiver_list_node(const std::vector<Receiver>& receivers) {
  // There may be very many, so what is at its default is left out.
  const Node plain_antenna = antenna_node({});
  Node list = Node::list();
  for (const Receiver& receiver : receivers) {
    Node& item = list.children().emplace_back();
    write_place(receiver, false, item);
    if (const Node antenna = antenna_node(receiver.antenna); !says_the_same(antenna, plain_antenna))
      item.set("antenna", antenna);
  }
  return list;
}

Node random_drop_node(const RandomDrop& drop) {
  Node random = with_keys({}, keys::random_drop(), drop);
  if (drop.center) random.set("center", std::vector{drop.center->x, drop.center->y});
  return Node().set("random", random).set("antenna", antenna_node(drop.antenna));
}

uint32_t checksum_of_receivers(const std::vector<Receiver>& receivers) {
  Checksum sum;
  for (const Receiver& receiver : receivers) {
    sum.add(receiver.name);
    if (receiver.route.points.empty()) {
      sum.add(bytes_of(std::array{receiver.position, receiver.velocity}));
    } else {
      sum.add(to_json(route_node(receiver.route)));
    }
    add_antenna(receiver.antenna, sum);
  }
  return sum.value();
}

}  // namespace rfsim
