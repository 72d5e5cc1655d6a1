#pragma once

#include "rfsim/paths.hpp"
#include "rfsim/scene.hpp"
#include "sim/paths/kernel/response.hpp"

namespace rfsim {

/// The places of a link's strongest paths between single elements, rising.
std::vector<uint32_t> strongest_paths(const Link& link, size_t most);

/// All that responses are made of, as plain arrays. See ChannelView.
struct ChannelTable {
  std::vector<ResponseLink> links;
  std::vector<ResponsePath> paths;
  std::vector<PairPath> pairs;
  std::vector<ResponseArray> transmitters, receivers;
  std::vector<Vec3f> elements;
  uint64_t most_paths = 0;
  bool is_exact = false;

  /// `place(array)` gives an array's address.
  template <class Place>
  [[nodiscard]] ChannelView view(bool normalizes_delays, const Place& place) const {
    return {place(links),
            place(paths),
            is_exact ? place(pairs) : nullptr,
            place(transmitters),
            place(receivers),
            place(elements),
            static_cast<uint32_t>(transmitters.size()),
            most_ports(receivers),
            most_ports(transmitters),
            static_cast<uint32_t>(most_paths),
            normalizes_delays};
  }
  [[nodiscard]] ChannelView view(bool normalizes_delays) const {
    return view(normalizes_delays, [](const auto& array) { return array.data(); });
  }

 private:
  static uint32_t most_ports(const std::vector<ResponseArray>& arrays);
};

/// Without a `channel` in the scene, it has all paths.
ChannelTable channel_table(const Scene& scene, const PathResults& results);

}  // namespace rfsim
