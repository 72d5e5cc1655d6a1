#pragma once
// Which materials are facades, and what a facade is like at a frequency.

#include "rfsim/scene.hpp"
#include "sim/kernel/last_street.hpp"

namespace rfsim {

bool is_facade(const Material& material, const Buildings& buildings);
bool has_facades(const Scene& scene);
bool has_terrain_material(const Scene& scene);

StreetMechanisms street_mechanisms(const Scene& scene);

/// Whether a material scatters. That does not depend on the frequency.
bool is_rough(const Material& material, const Buildings& buildings);
/// Its effective roughness S.
double roughness_of(const Material& material, const Buildings& buildings, double frequency_hz);

/// Of an outer wall with its windows, met head on: 3GPP TR 38.901 Tables 7.4.3-1 and 7.4.3-2, without the 5 dB that
/// stand there for oblique incidence.
double facade_loss_db(BuildingEntry entry, double frequency_hz);
/// One standard deviation of that loss, from building to building.
double entry_spread_db(BuildingEntry entry);

}  // namespace rfsim
