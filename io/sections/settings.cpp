#include "io/sections/settings.hpp"

#include <cmath>

#include "io/sections/map_section.hpp"
#include "io/sections/optimize_section.hpp"
#include "io/sections/plain_keys.hpp"
#include "sim/scene/ranges.hpp"

namespace rfsim {
namespace {

TapSettings read_taps(const Node& node) {
  node.allow({"bandwidth", "l_min", "l_max"});
  const auto tap = [&](const char* key, double least) {
    const double number = node.at(key).number({Unit::none, least, ranges::kTap.max});
    if (number != std::round(number)) node.at(key).fail("it must be a whole number");
    return static_cast<int>(number);
  };
  const int first = tap("l_min", ranges::kTap.min);
  return {node.at("bandwidth").number(ranges::kBandwidth), first, tap("l_max", first)};
}

Node taps_node(const TapSettings& taps) {
  Node node;
  node.set("bandwidth", taps.bandwidth_hz);
  return node.set("l_min", static_cast<double>(taps.first)).set("l_max", static_cast<double>(taps.last));
}

}  // namespace

void read_settings(const Node& root, Scene& scene) {
  for (const keys::Section& section : keys::sections()) {
    const std::string name = section.name;
    const Node* node = name.empty() ? &root : root.find(name);
    if (node == nullptr || name == "map") continue;
    if (node != &root) node->allow(name == "channel" ? names_of(section.keys, {"taps"}) : names_of(section.keys));
    section.add_to(scene);
    read_keys(*node, section.keys, scene);
  }
  if (scene.launch.block % 32 != 0)
    root.at("launch").at("block").fail("it must be a multiple of 32, the threads of a warp");
  if (const Node* time = root.find("time")) {
    for (const char* required : {"steps", "step"}) static_cast<void>(time->at(required));
  }
  if (const Node* channel = root.find("channel")) {
    if (scene.channel->time_steps > 1 && !channel->has("sampling_frequency"))
      channel->at("num_time_steps").fail("several steps need a 'sampling_frequency', such as 1 kHz");
    if (const Node* taps = channel->find("taps")) scene.channel->taps = read_taps(*taps);
  }
}

void write_settings(const Scene& scene, Node& root) {
  if (scene.map) root.set("map", map_places_node(scene));
  if (scene.channel && scene.channel->taps) root.set("channel", Node().set("taps", taps_node(*scene.channel->taps)));
  for (const keys::Section& section : keys::sections()) {
    if (*section.name == 0) {
      root = with_keys(std::move(root), section.keys, scene);
    } else if (section.is_in(scene)) {
      root.set(section.name, with_keys(root.has(section.name) ? root.at(section.name) : Node(), section.keys, scene));
    }
  }
  if (scene.optimize) root.set("optimize", optimize_node(*scene.optimize));
}

}  // namespace rfsim
