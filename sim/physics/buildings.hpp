#pragma once
// What a facade is like at a frequency.

#include "sim/kernel/last_street.hpp"
#include "sim/scene/defaults.hpp"

namespace rfsim {

StreetMechanisms street_mechanisms(const Scene& scene);

/// Whether a material scatters. That does not depend on the frequency.
bool is_rough(const Material& material, const Scene& scene);
/// Whether the scene has such a material, and scattering is on.
bool has_diffuse_rays(const Scene& scene);
/// A material's effective roughness S.
double roughness_of(const Material& material, const Scene& scene, double frequency_hz);

/// Of an outer wall with its windows, met head on: 3GPP TR 38.901 Tables 7.4.3-1 and 7.4.3-2, without the 5 dB that
/// stand there for oblique incidence.
double facade_loss_db(BuildingEntry entry, double frequency_hz);
/// One standard deviation of that loss, from building to building.
double entry_spread_db(BuildingEntry entry);

}  // namespace rfsim
