#pragma once
// Where each site can matter, and what leaving out the rest costs.

#include "rfsim/simulator.hpp"
#include "sim/device/world.hpp"
#include "sim/plan/plan.hpp"
#include "sim/plan/spectrum.hpp"

namespace rfsim {

/// Narrows each site's window to the scene's reach, or to where the site can matter. `active_share` of the sites will
/// be on the air. Antennas have no say in this, and powers only by their class, so traces outlive changes to them.
void narrow_windows(const Scene& scene, World& world, const SolveControl& control, MapPlan& map,
                    double active_share = 1);

/// Sets a plan's window to the cells within a box of columns and rows, and one cell at least.
void set_window(SitePlan& plan, const MapGrid& grid, const Box<double>& in_cells);

/// The site's place among the cells, without a radius.
Rim site_in_cells(const Site& site, const MapGrid& grid);

/// The plan with each window narrowed to where its site can matter among the others.
MapPlan where_sites_matter(const Scene& scene, World& world, const SolveControl& control, MapPlan map,
                           double active_share);

/// Whether a narrowed plan saves enough to be worth leaving anything out.
bool saves_enough(const MapPlan& narrowed);

/// Adds up, by channel, the transmitters' powers over their squared distances from one cell: of those that have it on
/// the rim of their window, and of those that have it beyond.
void add_spread_powers(const std::vector<SitePlan>& plans, const Spectrum& spectrum, uint32_t column, uint32_t row,
                       double* on_rim, double* beyond);

/// Takes a site beyond its window to be heard as those on the rims of theirs are, and to fade only as in free space.
/// `rim_mw` is NetworkFold's.
LeftOut judge_left_out(const Scene& scene, const MapPlan& plan, const MapResults& map,
                       const std::vector<float>& rim_mw);

}  // namespace rfsim
