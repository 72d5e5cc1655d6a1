#pragma once
// Where each site can matter, and what leaving out the rest costs.

#include "rfsim/simulator.hpp"
#include "sim/network/plan.hpp"

namespace rfsim {

/// Narrows each plan's window to the scene's reach, or to where the site can matter. `active_share` of the sites will
/// be on the air. Antennas have no say in this, and powers only by their class, so traces outlive changes to them.
void narrow_windows(const Scene& scene, World& world, const SolveControl& control, std::vector<SitePlan>& plans,
                    double active_share = 1);

/// Of sites times cells.
double traced_share(const std::vector<SitePlan>& plans, const MapGrid& grid);

/// Takes a site beyond its window to be heard as those on the rims of theirs are, and to fade only as in free space.
/// `rim_mw` is NetworkFold's.
LeftOut judge_left_out(const Scene& scene, const std::vector<SitePlan>& plans, const MapResults& map,
                       const std::vector<float>& rim_mw);

}  // namespace rfsim
