#include "bench/measure/settings.hpp"

#include <algorithm>
#include <set>

#include "base/files.hpp"
#include "base/limits.hpp"
#include "io/document/yaml.hpp"
#include "rfsim/scene.hpp"

namespace rfsim::bench {
namespace {

constexpr uint64_t kFewestCityTriangles = 100;

/// One number or a list of them, sorted and without repeats.
void read_axis_values(const Node& root, const char* key, std::vector<uint64_t>& values, uint64_t min, uint64_t max) {
  const Node* node = root.find(key);
  if (!node) return;
  std::set<uint64_t> given;
  for (const Node& item : node->one_or_more()) given.insert(item.count(min, max));
  if (given.empty() || given.size() > 100)
    node->fail("needs 1 to 100 values; to leave an axis out, list the others in `axes`");
  values.assign(given.begin(), given.end());
}

/// Starts from the card of the same name, the one named by `like`, or the architecture's defaults, in that order.
Card read_card(const Node& node, const std::vector<Card>& known) {
  node.allow({"name",
              "like",
              "compute_capability",
              "sms",
              "clock_mhz",
              "l2_mb",
              "bandwidth_gb_s",
              "memory_gb",
              "threads_per_sm",
              "blocks_per_sm",
              "registers_per_sm",
              "max_grid",
              "issue_per_cycle",
              "l1_kb",
              "l2_partitions",
              "alu_latency",
              "l1_latency",
              "l2_latency",
              "dram_latency",
              "fp64_lanes"});
  const std::string& name = node.at("name").text();
  const Range capability{Unit::none, 2, 100};
  Card card;
  if (const Node* like = node.find("like")) {
    std::vector<std::string> names(known.size());
    std::transform(known.begin(), known.end(), names.begin(), [](const Card& c) { return c.name; });
    card = known[like->choice(names)];
  } else if (const Card* same = find_card(known, name)) {
    card = *same;
  } else {
    for (const std::string key : {"compute_capability", "sms", "clock_mhz", "l2_mb", "bandwidth_gb_s", "memory_gb"}) {
      if (!node.has(key)) node.fail("a new card needs `" + key + "`, or `like` with the name of a known card");
    }
    card = card_of_architecture(node.at("compute_capability").number(capability));
  }
  card.name = name;
  node.read("compute_capability", card.compute_capability, capability);
  node.read("sms", card.sms, 1, 4096);
  node.read("clock_mhz", card.clock_mhz, {Unit::none, 100, 1e4});
  node.read("l2_mb", card.l2_mb, {Unit::none, 0.01, 4096});
  node.read("bandwidth_gb_s", card.bandwidth_gb_s, {Unit::none, 1, 1e6});
  node.read("memory_gb", card.memory_gb, {Unit::none, 0.01, 4096});
  node.read("threads_per_sm", card.threads_per_sm, 256, 8192);
  node.read("blocks_per_sm", card.blocks_per_sm, 1, 256);
  node.read("registers_per_sm", card.registers_per_sm, 32768, 1 << 20);
  node.read("max_grid", card.max_grid, 65535, 2147483647);
  node.read("issue_per_cycle", card.issue_per_cycle, {Unit::none, 0.1, 64});
  node.read("l1_kb", card.l1_kb, {Unit::none, 1, 16384});
  node.read("l2_partitions", card.l2_partitions, 1, 16);
  node.read("fp64_lanes", card.fp64_lanes, {Unit::none, 0.1, 1024});
  const Range cycles{Unit::none, 1, 1e4};
  node.read("alu_latency", card.alu_latency, cycles);
  node.read("l1_latency", card.l1_latency, cycles);
  node.read("l2_latency", card.l2_latency, cycles);
  node.read("dram_latency", card.dram_latency, cycles);
  return card;
}

void read_cards(const Node& list, std::vector<Card>& cards) {
  for (const Node& item : list.items()) {
    const Card card = read_card(item, cards);
    std::erase_if(cards, [&](const Card& other) { return other.name == card.name; });
    cards.push_back(card);
  }
}

void read_milliseconds(const Node& root, const char* key, double& ms) {
  if (const Node* node = root.find(key)) ms = 1e3 * node->number({Unit::seconds, 1e-3, 86400});
}

SweepSettings settings_of(const Node& root, SweepSettings settings, bool own_scene) {
  if (root.is_mapping() && root.has("transmitters")) {
    root.at("transmitters").fail("this looks like a scene file; to sweep it, run rfsim --sweep --scene FILE");
  }
  root.allow({"axes", "triangles", "rays", "depths", "sms", "launches", "l1_kb", "reference", "seed", "map_side",
              "noise", "point_time", "longest_run", "sample_warps", "dry_run_rays", "rehearsal_rays", "ptx_program",
              "ncu", "cards"});
  for (const char* key : {"triangles", "reference", "seed", "map_side"}) {
    if (own_scene && root.has(key))
      root.at(key).fail("is for generated cities, and --scene sweeps a scene as it stands");
  }
  if (const Node* axes = root.find("axes")) {
    const std::vector<std::string> all = SweepSettings().axes;
    settings.axes.clear();
    for (const Node& axis : axes->one_or_more()) settings.axes.push_back(all[axis.choice(all)]);
  }
  read_axis_values(root, "triangles", settings.triangles, kFewestCityTriangles, limits::kTriangles);
  read_axis_values(root, "rays", settings.rays, 1, kMaxRays);
  settings.rays_given = root.has("rays");
  read_axis_values(root, "depths", settings.depths, 1, kMaxDepth);
  read_axis_values(root, "sms", settings.sms, 1, 4096);
  read_axis_values(root, "launches", settings.launches, 1, 100'000);
  read_axis_values(root, "l1_kb", settings.l1_kb, 1, 16384);

  // A reference outside the lists that were given would add a scene or a ray count that nobody asked for.
  settings.reference_triangles =
      std::clamp(settings.reference_triangles, settings.triangles.front(), settings.triangles.back());
  settings.reference_rays = std::clamp(settings.reference_rays, settings.rays.front(), settings.rays.back());
  if (const Node* reference = root.find("reference")) {
    reference->allow({"triangles", "rays", "depth"});
    reference->read("triangles", settings.reference_triangles, kFewestCityTriangles, limits::kTriangles);
    reference->read("rays", settings.reference_rays, 1, kMaxRays);
    reference->read("depth", settings.reference_depth, 1, kMaxDepth);
  }
  root.read("seed", settings.seed, 0, uint64_t{1} << 53);
  root.read("map_side", settings.map_side, 1, 16384);
  root.read("noise", settings.stopping.noise, {Unit::none, 0, 0.5});
  read_milliseconds(root, "point_time", settings.stopping.budget_ms);
  read_milliseconds(root, "longest_run", settings.longest_run_ms);
  root.read("sample_warps", settings.sample_warps, 64, 1 << 18);
  // Settings files of release 0.2 have the first name.
  for (const char* key : {"rehearsal_rays", "dry_run_rays"})
    root.read(key, settings.dry_run_rays, 10'000, 1'000'000'000);
  if (const Node* program = root.find("ptx_program")) settings.ptx_program = program->file();
  root.read("ncu", settings.ncu);
  if (const Node* cards = root.find("cards")) read_cards(*cards, settings.cards);
  return settings;
}

}  // namespace

bool SweepSettings::has_axis(const std::string& axis) const {
  return std::find(axes.begin(), axes.end(), axis) != axes.end();
}

SweepSettings quick_settings() {
  SweepSettings quick;
  std::erase_if(quick.axes,
                [](const std::string& axis) { return axis == "search" || axis == "jit" || axis == "jobs"; });
  quick.triangles = {100, 1'000, 10'000, 100'000};
  quick.rays = {1'000, 10'000, 100'000, 1'000'000};
  quick.depths = {1, 3, 5};
  quick.launches = {1, 10, 100};
  quick.reference_triangles = 10'000;
  quick.reference_rays = 100'000;
  quick.map_side = 64;
  quick.stopping = {.noise = 0.02, .budget_ms = 40, .min_samples = 3};
  quick.longest_run_ms = 1000;
  quick.sample_warps = 1024;
  quick.dry_run_rays = 250'000;
  return quick;
}

SweepSettings read_settings(const std::filesystem::path& file, SweepSettings settings, bool own_scene) {
  read_typed_yaml(read_bytes(file, limits::kYamlFileBytes), file.string(), file.parent_path(),
                  [&](const Node& root) { settings = settings_of(root, settings, own_scene); });
  return settings;
}

}  // namespace rfsim::bench
