#pragma once
// Which points a sweep measures.

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "bench/measure/settings.hpp"
#include "bench/record/record.hpp"
#include "rfsim/scene.hpp"

namespace rfsim::bench {

struct ScenePlan {
  std::string name, family;
  uint64_t triangles = 0;  ///< Asked of the generator.
  bool held_out = false;
};

/// The reference scene first, so that a sweep that is stopped early has the most telling points; then by size.
std::vector<ScenePlan> plan_scenes(const SweepSettings& settings);

/// A square map that covers a mesh with `side` cells along each edge.
MapGrid map_over(const Mesh& mesh, uint32_t side);

/// A generated city with one transmitter above its central crossing, and a map of fixed shape that covers it.
Scene make_city_scene(const ScenePlan& plan, const SweepSettings& settings);

/// The sizes nearest to those wanted that a carve-out for shared memory can leave of a card's L1.
std::set<uint32_t> l1_sizes_kb(const Card& card, const std::vector<uint64_t>& wanted_kb);

/// The unmeasured points of one scene, grouped by the back end they need and with fewer rays first.
std::vector<Point> plan_points(const ScenePlan& scene, const SweepSettings& settings, const Record& record);

/// The ray counts at which whole jobs are timed on a scene.
std::vector<uint64_t> plan_cold_rays(const ScenePlan& scene, const SweepSettings& settings, const Record& record);

/// The job, of over 1 ms, on which to search a measured scene for the best launch. Only every second city has one.
std::optional<Work> plan_search(const ScenePlan& scene, const Record& record);

// How long one run should take, scaled up from the nearest smaller one that was measured; 0 if there is none.
double expected_solve_ms(const Record& record, const Point& point);
double expected_cold_ms(const Record& record, const Work& work, const std::string& mode);

}  // namespace rfsim::bench
