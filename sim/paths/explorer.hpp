#pragma once

#include <functional>

#include "sim/paths/direct_edge_index.hpp"
#include "sim/paths/lists.hpp"
#include "sim/paths/setup.hpp"

namespace rfsim {

/// What rays from some sources discover, in the back end's memory. Its buffers serve one run after another.
class Explorer {
 public:
  /// A source stops launching once it has made this many discoveries.
  static constexpr size_t kMostDiscoveries = 10'000'000;
  /// Of rays, in one launch.
  static constexpr uint64_t kMostRoundsTogether = 16;

  /// Of a transmitter; or, given that one, of receivers, who then pass over the edges that it does not reach.
  explicit Explorer(const PathSetup& setup, const Explorer* transmitter = nullptr,
                    size_t most_discoveries = kMostDiscoveries);

  /// Launches `rays` from each source, and returns how many each launched. `progress` takes the share done.
  uint64_t run(const std::vector<Vec3d>& sources, const std::vector<uint8_t>& in_building, uint64_t rays,
               const std::function<void(double)>& progress);

  [[nodiscard]] bool was_cut_short() const { return cut_short_; }
  [[nodiscard]] const Chain* chains() const { return chains_.data(); }
  [[nodiscard]] uint32_t chain_count() const { return chain_count_; }
  /// The most steps that a chain has, and at least the depth.
  [[nodiscard]] uint32_t longest_chain() const { return longest_chain_; }
  /// A transmitter's are sorted, and all in sight.
  [[nodiscard]] SightingIndex sightings() const { return {sightings_.data(), order_.data(), sighting_count_}; }
  /// Of a transmitter.
  [[nodiscard]] DirectPairs direct_pairs(const Target* targets, size_t count) const {
    return {sightings_.data(), direct_.data(), direct_count_, targets, static_cast<uint32_t>(count)};
  }
  /// Of a transmitter. Null sightings: there are none.
  [[nodiscard]] DirectEdges direct_edges() const { return direct_edges_ ? direct_edges_->view() : DirectEdges{}; }
  /// Of receivers.
  [[nodiscard]] Discoveries discoveries() const {
    return {keys_.data(), values_.data(), static_cast<uint32_t>(size_), 0, 0};
  }
  /// What it has taken from the back end's tally, in all runs.
  [[nodiscard]] const Work& work() const { return work_; }
  /// What the last run needed.
  [[nodiscard]] size_t bytes() const { return bytes_; }

 private:
  uint64_t discover(uint32_t sources, uint64_t rays, const std::function<void(double)>& progress);
  /// False, with nothing kept or counted, if they are several and may together have passed the limit.
  bool launch_rounds(DiscoverPass pass, const std::vector<Lattice>& lattices, uint32_t sources);
  /// Returns the length that the list of discoveries would then have, if there were room.
  uint64_t launch(DiscoverPass pass, uint64_t items);
  void make_room(size_t capacity);
  void drop_repeats();
  Discoveries build_chains(uint32_t sources);
  void build_sightings(const Discoveries& found);
  void index_direct_edges();

  const PathSetup& setup_;
  Processor& backend_;
  const Explorer* transmitter_;
  size_t most_discoveries_;
  Work work_;
  Buffer<Vec3d> sources_;
  Buffer<uint8_t> in_building_;
  Buffer<uint64_t> keys_, values_, order_, filter_, counter_;
  Buffer<uint8_t> edge_depths_;
  Buffer<Chain> chains_;
  Buffer<Sighting> sightings_;
  ListBuffer<uint32_t> direct_;
  std::unique_ptr<DirectEdgeIndex> direct_edges_;
  uint64_t size_ = 0;
  uint32_t chain_count_ = 0, longest_chain_ = 0, sighting_count_ = 0;
  size_t direct_count_ = 0, bytes_ = 0;
  bool cut_short_ = false;
};

}  // namespace rfsim
