#pragma once

#include <vector>

#include "rfsim/scene.hpp"
#include "sim/kernel/medium.hpp"

namespace rfsim {

/// Oxygen and water vapour, line by line: ITU-R P.676-13 Annex 1. The pressure is the total one.
double gas_db_per_km(const Atmosphere& atmosphere, double frequency_hz);

/// ITU-R P.838-3, for a polarisation halfway between horizontal and vertical. 0 below 1 GHz, where its fit ends.
double rain_db_per_km(double rain_mm_h, double frequency_hz);

/// A power law through the woodland measurements of ITU-R P.833-9 Table 1, which span 0.1 to 2.1 GHz. From 5 GHz on it
/// is the initial slope R0 = 0.2 f of that Recommendation's model for trees in leaf, which its Figure 2 also follows. A
/// power law joins the two.
double woodland_db_per_m(double frequency_hz);

/// The most that woodland costs: ITU-R P.833 equation (2), with its fit to the measurements near Mulhouse. Those end
/// at 2.2 GHz, so it stops at the largest value of Table 1: deep in a wood, waves arrive by scattering, at any
/// frequency.
double woodland_most_db(double frequency_hz);

/// The table for MediumView::vegetation_db_per_m; empty without vegetation.
std::vector<float> vegetation_losses(const Vegetation& vegetation);

/// A medium without vegetation, to which the caller adds the tree and the table.
MediumView open_air(const Atmosphere& atmosphere, double frequency_hz);

}  // namespace rfsim
