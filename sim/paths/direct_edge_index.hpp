#pragma once

#include <future>

#include "sim/paths/kernel/candidates.hpp"
#include "sim/paths/neighbours.hpp"

namespace rfsim {

/// The edges that a transmitter lights directly, indexed for the search. The host does that while a GPU gets on.
class DirectEdgeIndex {
 public:
  /// `edges` must outlast this. Sightings of other features are passed over.
  DirectEdgeIndex(Processor& backend, std::vector<Sighting> lit, const std::vector<Edge>& edges, uint32_t max_depth);

  /// In the back end's memory.
  const DirectEdges& view();

 private:
  struct Index {
    std::vector<Sighting> sightings;
    std::vector<LitStretch> stretches;
    HostBoxRuns runs;
    std::vector<uint32_t> behind_at_most;
  };
  static Index index(std::vector<Sighting> lit, const std::vector<Edge>& edges, uint32_t max_depth);

  std::future<Index> index_;
  Uploads arrays_;
  DirectEdges view_{};
};

}  // namespace rfsim
