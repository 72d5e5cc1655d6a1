#pragma once
// Where each site can matter, and what leaving out the rest costs.

#include "rfsim/simulator.hpp"
#include "sim/network/plan.hpp"
#include "sim/network/technology.hpp"

namespace rfsim {

/// Narrows each plan's window to the scene's reach, or to where the site can matter. `active_share` of the sites will
/// be on the air. Antennas have no say in this, and powers only by their class, so traces outlive changes to them.
void narrow_windows(const Scene& scene, World& world, const SolveControl& control, std::vector<SitePlan>& plans,
                    double active_share = 1);

/// Sets a plan's window to the cells within a box of columns and rows, and one cell at least.
void set_window(SitePlan& plan, const MapGrid& grid, const Box<double>& in_cells);

/// The site's place among the cells, without a radius.
Rim site_in_cells(const Site& site, const MapGrid& grid);

/// The plans, each narrowed to where its site can matter among the others.
std::vector<SitePlan> where_sites_matter(const Scene& scene, World& world, const SolveControl& control,
                                         std::vector<SitePlan> plans, double active_share);

/// Whether narrowed plans save enough to be worth leaving anything out.
bool saves_enough(const std::vector<SitePlan>& narrowed, const MapGrid& grid);

/// Of sites times cells.
double traced_share(const std::vector<SitePlan>& plans, const MapGrid& grid);

/// Adds up, by channel, the transmitters' powers over their squared distances from one cell: of those that have it on
/// the rim of their window, and of those that have it beyond.
void add_spread_powers(const std::vector<SitePlan>& plans, const Spectrum& spectrum, uint32_t column, uint32_t row,
                       double* on_rim, double* beyond);

/// Takes a site beyond its window to be heard as those on the rims of theirs are, and to fade only as in free space.
/// `rim_mw` is NetworkFold's.
LeftOut judge_left_out(const Scene& scene, const std::vector<SitePlan>& plans, const MapResults& map,
                       const std::vector<float>& rim_mw);

}  // namespace rfsim
