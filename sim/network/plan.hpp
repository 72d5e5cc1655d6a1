#pragma once
// Which traces a map takes, over which cells, and in how much memory.

#include "sim/map/sites.hpp"
#include "sim/network/kernel/serve_pass.hpp"

namespace rfsim {

/// One trace: that of a shared site, or of one transmitter with its antenna.
struct SitePlan {
  Site site;
  CellWindow window;
  Rim rim{};
};

/// That of a shared trace which suits the antenna, if any does.
std::optional<Polarization> polarization_of_trace(const Antenna& antenna);

/// Each over the whole map, in the order in which they are folded.
std::vector<SitePlan> plan_traces(const Scene& scene);

/// The scene with the rays that each of these traces gets.
Scene with_rays_for(const Scene& scene, bool on_cpu, const std::vector<SitePlan>& plans);

/// The grid of a window.
MapGrid part_of(MapGrid grid, CellWindow window);

/// Whether the map has layers per transmitter.
bool keeps_layers(const Scene& scene);

/// The scene for each of its map's heights.
std::vector<Scene> scenes_by_height(const Scene& scene);

/// Estimates, in bytes.
struct MemoryNeeds {
  double geometry = 0;
  double results = 0;  ///< On the host.
  double working = 0;  ///< On the back end.
};

MemoryNeeds memory_needs(const Scene& scene, const std::vector<SitePlan>& plans);

/// Throws InputError if that is more than the host has.
void check_fits(const Scene& scene, const MemoryNeeds& needs, bool works_on_device = false);

/// Of what the plan gives up.
Warnings plan_warnings(const Scene& scene, const std::vector<SitePlan>& plans);

}  // namespace rfsim
