#pragma once
// Evaluating paths in another scene than the one that they were found in.

#include "sim/paths/link_table.hpp"

namespace rfsim {

/// Sets `results.paths`. Throws InputError if the scenes differ in anything that paths are found by.
void evaluate_paths(const FoundPaths::Data& found, const Scene& scene, World& world, const SolveControl& control,
                    Results& results, const PrunedSink& sink = {});

/// Whether a link has become so much weaker that the edges which finding skipped could matter.
bool misses_edges(const SolverSettings& solver, const FoundTarget& found, double link_power, const PathEvaluator& ends,
                  size_t target);

/// Warns of what finding had no reason to look for: behind materials that were opaque, from those that were smooth,
/// and on a number of links that miss edges.
void warn_of_unfound_paths(const Scene& found_in, const Scene& scene, const World& world, uint64_t links_missing_edges,
                           Warnings& warnings);

}  // namespace rfsim
