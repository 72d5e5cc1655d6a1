#pragma once
// The rays of a wave, kept in groups: rays that have met the same surfaces in the same way, and so stay side by side.

#include <memory>
#include <vector>

#include "sim/cpu/wave/packet.hpp"
#include "sim/cpu/wave/wave.hpp"

namespace rfsim::RFSIM_WAVE {

/// Collects rays into packets, group by group. A packet's spare lanes repeat one of its rays.
class RayGroups {
 public:
  struct Entry {
    RayPacket* packet;
    int rays;
    bool ends_group;
  };

  /// Adds some rays of a packet to the open group called `name`, or to a new one.
  RF_HD void add(int32_t name, const RayPacket& packet, Lanes lanes) {
    size_t index = open_.size();
    while (index > 0 && open_[index - 1].name != name) --index;
    if (index == 0) open_.push_back({name, used_, used_, 0});
    OpenGroup& group = index == 0 ? open_.back() : open_[index - 1];
    const Ints from = numbers_of(lanes);
    const int count = count_of(lanes), room = index == 0 ? 0 : kLanes - group.in_last;
    if (room > 0) {
      packets_[group.last].take(first_lanes(count) << group.in_last, packet, moved(from, -group.in_last));
      group.in_last += min_of(count, room);
    }
    if (count <= room) return;
    following_[group.last] = used_;
    group.last = used_++;
    group.in_last = count - room;
    const Ints rest = select(first_lanes(group.in_last), moved(from, room), all(from[room]));
    packets_[group.last].take(first_lanes(kLanes), packet, rest);
  }

  /// Lists the open groups' packets. Their names can then be used again.
  void close() {
    for (const OpenGroup& group : open_) {
      for (uint32_t i = group.first; i != group.last; i = following_[i])
        listed_.push_back({&packets_[i], kLanes, false});
      listed_.push_back({&packets_[group.last], group.in_last, true});
    }
    open_.clear();
  }

  [[nodiscard]] const std::vector<Entry>& listed() const { return listed_; }

  void clear() {
    open_.clear();
    listed_.clear();
    used_ = 0;
  }

 private:
  struct OpenGroup {
    int32_t name;
    uint32_t first, last;
    int in_last;
  };

  RF_HD static Ints moved(Ints values, int by) { return Ints(permuted(Floats(values), lane_numbers() + by)); }

  // Room for every ray to be alone. Pages that are never reached cost nothing.
  std::unique_ptr<RayPacket[]> packets_{new RayPacket[kWaveRays]};
  std::vector<uint32_t> following_ = std::vector<uint32_t>(kWaveRays);
  uint32_t used_ = 0;
  std::vector<OpenGroup> open_;
  std::vector<Entry> listed_;
};

}  // namespace rfsim::RFSIM_WAVE
