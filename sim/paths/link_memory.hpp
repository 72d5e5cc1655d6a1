#pragma once
// The host memory that receivers and their links take, in bytes.

#include "rfsim/paths.hpp"
#include "rfsim/scene.hpp"

namespace rfsim {

/// With one path to each link. What needs more than this cannot be told before tracing.
double least_link_bytes(const Scene& scene);
/// With as many as links in a town have.
double likely_link_bytes(const Scene& scene);

/// What the search for their paths works in, on the back end, whose batches are to stay within `batch_bytes`.
double likely_search_bytes(const Scene& scene, size_t batch_bytes);

double bytes_held(const Link& link);

/// Throws InputError if the scene's links, which need this much, do not fit the host.
void check_links_fit(const Scene& scene, double bytes);

}  // namespace rfsim
