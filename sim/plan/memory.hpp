#pragma once
// What a planned map takes of memory, and what it gives up to fit.

#include "sim/plan/kernel/per_transmitter.hpp"
#include "sim/plan/plan.hpp"

namespace rfsim {

/// Whether the map has layers per transmitter, on a host with so much memory.
bool keeps_layers(const Scene& scene, uint64_t host_bytes = host_memory_bytes());

/// How many of a cell's strongest transmitters are kept.
uint32_t ranks_kept(size_t transmitters);

LayerOptions layer_options(const Scene& scene);

/// Estimates, in bytes.
struct MemoryNeeds {
  double geometry = 0;
  double results = 0;  ///< On the host.
  double working = 0;  ///< On the back end.
};

/// `sites` may be empty, for what no narrowing of their windows can lessen.
MemoryNeeds memory_needs(const Scene& scene, const std::vector<SitePlan>& sites);

/// Throws InputError if that is more than the host has.
void check_fits(const Scene& scene, const MemoryNeeds& needs, bool works_on_device = false);

/// Of what the plan gives up.
Warnings plan_warnings(const Scene& scene, const MapPlan& map);

}  // namespace rfsim
