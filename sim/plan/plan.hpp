#pragma once
// What solving a scene takes: which traces, over which cells, with how many rays. The solvers, `--check` and the sweep
// all read it.

#include <span>

#include "base/memory.hpp"
#include "sim/plan/kernel/cell_window.hpp"
#include "sim/plan/schedule.hpp"
#include "sim/plan/sites.hpp"

namespace rfsim {

/// All that a plan knows of where it will run.
struct Machine {
  bool is_cpu = true;
  uint64_t host_bytes = host_memory_bytes();
};

/// One trace: that of a shared site, or of one transmitter with its antenna.
struct SitePlan {
  Site site;
  CellWindow window;
  Rim rim{};
};

/// The map at one height, or a strip of that.
struct MapPlan {
  MapGrid grid;
  bool keeps_layers = true;  ///< Per transmitter.
  /// In the order in which they are folded. Their windows are the whole grid until they are narrowed, which takes the
  /// prepared geometry.
  std::vector<SitePlan> sites;
  uint64_t rays = 0;  ///< The most for each trace.

  /// The same traces over all of another grid.
  [[nodiscard]] MapPlan over(const MapGrid& other) const;
  /// Of sites times cells.
  [[nodiscard]] double traced_share() const;
};

struct PathPlan {
  uint64_t rays = 0;  ///< From each transmitter.
  uint32_t receiver_rays = 0;
};

struct Plan {
  const Scene& scene;
  PathPlan paths;
  std::optional<MapPlan> map;     ///< At the first height.
  std::vector<double> heights_m;  ///< Of the map.
};

/// Depends on nothing but its arguments. The scene has its defaults, and must outlive the plan.
Plan make_plan(const Scene& scene, const Machine& machine);
/// The part of that for paths.
PathPlan plan_paths(const SolverSettings& solver);

/// How the estimators trace some sites over one window.
struct TracePlan {
  MapGrid grid;  ///< Of the window.
  Sampling sampling;
  std::optional<double> target_error_db;
  RaySchedule schedule;
  bool has_gas;  ///< The scene has gases that absorb, and enough to show.
  /// Whether rays need the kernels with terrain, lossy air, facades and the like compiled in.
  bool has_general_edge_rays, has_general_source_rays;
};

/// `sites` are some of the map's, with one window. A shared one must be alone.
TracePlan plan_trace(const Scene& scene, const MapPlan& map, std::span<const SitePlan> sites, bool has_bodies = false);

/// Whether launched rays have anything to do, if the scene has geometry.
bool launches_rays(const Scene& scene);

/// The grid of a window.
MapGrid part_of(MapGrid grid, CellWindow window);

}  // namespace rfsim
