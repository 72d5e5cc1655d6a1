#pragma once
// Finds what a job would ask of a GPU, without one: the host solves a scaled-down copy of it as a GPU would.

#include <functional>

#include "bench/record/record.hpp"
#include "rfsim/scene.hpp"

namespace rfsim::bench {

/// Fills in all of a job that needs no GPU, from about `rays` rays. A map's result does not depend on `threads`,
/// apart from `prepare_ms`. That of receivers varies slightly with more than one, since their filter of repeats may
/// forget. `poll` may throw to stop it.
void dry_run(const Scene& scene, uint64_t rays, unsigned threads, const std::function<void()>& poll, Job& job);

}  // namespace rfsim::bench
