#include "bench/measure/job_plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace rfsim::bench {
namespace {

constexpr const char* kShells = "buildings: {model: shell}\n";
constexpr const char* kExpected = "prediction: expected\n";

/// Streets run along both axes, so masts on them are outdoors.
std::string with_mast(const std::string& city, double height_m, const std::string& rest) {
  return fmt::format(
      "frequency: 3.5 GHz\ngeometry: [{{city: {{{}}}}}]\ntransmitters: [{{name: tx, position: [0, 0, {}]}}]\n{}", city,
      height_m, rest);
}

std::string with_sites(const std::string& city, const std::vector<std::array<int, 2>>& places,
                       const std::string& rest) {
  std::string text = fmt::format("frequency: 3.5 GHz\ngeometry: [{{city: {{{}}}}}]\n{}transmitters:\n", city, rest);
  for (size_t i = 0; i < 3 * places.size(); ++i) {
    text += fmt::format(
        "  - {{name: cell{}, position: [{}, {}, 35], power: 43 dBm, antenna: {{pattern: sector, azimuth: {}, downtilt: "
        "6}}}}\n",
        i, places[i / 3][0], places[i / 3][1], 30 + 120 * (i % 3));
  }
  return text;
}

std::string map_with(double cell_m, const std::string& solver = "", const std::string& more = "") {
  return fmt::format("map: {{cell: {}, height: 1.5{}}}\nsolver: {{{}}}\n", cell_m, more, solver);
}

std::string receivers_within(uint32_t count, double radius_m) {
  return fmt::format("receivers: {{random: {{count: {}, radius: {}}}}}\n", count, radius_m);
}

/// Along the street that runs east.
std::string parked_cars(int count) {
  std::string text = "objects:\n";
  for (int i = 0; i < count; ++i) {
    const int x = 8 * i - 4 * count;
    text += fmt::format("  car{}: {{box: {{min: [{}, 3, 0.2], max: [{}, 4.8, 1.5]}}, material: metal}}\n", i, x, x + 4);
  }
  return text;
}

}  // namespace

std::vector<JobPlan> plan_jobs() {
  std::vector<JobPlan> jobs;
  for (const std::string rays : {"1e4", "1e5", "1e6", "1e7", "1e8"}) {
    jobs.push_back({.name = kTownJobs + rays,
                    .scene = with_mast("blocks: [4, 4]", 30, map_with(4, "rays: " + rays)),
                    .is_timed_cold = rays != "1e4" && rays != "1e8",
                    .is_counted = rays == "1e6"});
  }
  const std::vector<JobPlan> others = {
      {.name = "fine-map",
       .scene = with_mast("blocks: [8, 8], seed: 2", 35, kExpected + map_with(1, "rays: 5e7", ", by_building: true"))},
      {.name = "shell-map", .scene = with_mast("blocks: [10, 10], seed: 3", 30, kShells + map_with(6, "rays: 1e8"))},
      {.name = "detailed-map",
       .scene = with_mast("blocks: [6, 6], seed: 4, triangles: 500000", 20, map_with(4, "rays: 1e8"))},
      {.name = "aimed-map",
       .scene =
           with_mast("blocks: [6, 6], seed: 5", 30, kShells + map_with(2, "rays: 2e7, sampling: aimed, max_depth: 5")),
       .is_counted = true},
      {.name = "aimed-facades",
       .scene = with_mast("blocks: [6, 6], seed: 10", 30, map_with(3, "rays: 2e7, sampling: aimed")),
       .is_counted = true},
      {.name = "few-links",
       .scene = with_mast("blocks: [5, 5], seed: 6", 25, kExpected + receivers_within(30, 200)),
       .is_timed_cold = true,
       .is_counted = true},
      {.name = "facade-links", .scene = with_mast("blocks: [12, 12], seed: 7", 40, receivers_within(1500, 500))},
      {.name = "near-links",
       .scene = with_mast("blocks: [7, 7], seed: 14, height: 30", 20, receivers_within(400, 200) + parked_cars(30))},
      {.name = "shell-links",
       .scene =
           with_mast("blocks: [8, 8], seed: 8", 30, std::string(kShells) + kExpected + receivers_within(500, 300))},
      {.name = "sectors",
       .scene = with_sites("blocks: [8, 6], seed: 9", {{-200, 0}, {0, 150}}, kExpected + map_with(3, "rays: 1e7")),
       .is_counted = true},
      {.name = "default-map",
       .scene = with_mast("blocks: [11, 8], seed: 11, block_size: 70, street_width: 16, height: 26", 38, map_with(5)),
       .held_out = true},
      {.name = "receivers",
       .scene = with_mast("blocks: [9, 9], seed: 12, block_size: 90, height: 18", 27, receivers_within(1000, 350)),
       .held_out = true},
      {.name = "network",
       .scene = with_sites("blocks: [10, 8], seed: 13, street_width: 24", {{-350, 0}, {350, 0}, {0, -280}, {0, 280}},
                           map_with(8)),
       .held_out = true}};
  jobs.insert(jobs.end(), others.begin(), others.end());
  // Maps come first, since they leave the cores free for the driver's compiler.
  std::stable_partition(jobs.begin(), jobs.end(),
                        [](const JobPlan& job) { return job.scene.find("map:") != std::string::npos; });
  return jobs;
}

}  // namespace rfsim::bench
