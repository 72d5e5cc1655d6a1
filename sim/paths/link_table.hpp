#pragma once

#include "sim/paths/link_builder.hpp"

namespace rfsim {

/// A scene's links as results, filled in a batch at a time.
class LinkTable {
 public:
  /// `placements` is by receiver.
  LinkTable(const Scene& scene, World& world, const std::vector<Placement>& placements);

  /// Prunes the paths to a batch's targets, and stores what is left.
  void store(const FoundBatch& batch, uint32_t transmitter_ports, std::vector<LinkBuilder>& builders);

  /// Sets `results.paths`, and warns of what the limits on paths left out.
  void hand_over(Results& results) const;

 private:
  const Scene& scene_;
  World& world_;
  std::shared_ptr<PathResults> paths_ = std::make_shared<PathResults>();
  std::vector<double> lost_;  ///< By link: the share of its power that the limit on paths cost.
};

}  // namespace rfsim
