#pragma once
// Takes a wave through its life one depth at a time: trace, deposit, bounce, and sort what is left into new groups.

#include "sim/cpu/wave/launch.hpp"
#include "sim/cpu/wave/packet_tracer.hpp"
#include "sim/cpu/wave/ray_groups.hpp"

namespace rfsim::RFSIM_WAVE {

/// Holds deposits back until their cells have come into the cache.
class DepositQueue {
 public:
  RF_HD void add(const ExactSums& sums, uint32_t cell, float term) {
    if (size_ == kSize) flush();
    __builtin_prefetch(sums.find(0, ExactSums::bin_of(term), cell), 1);
    waiting_[size_++] = {&sums, cell, term};
  }

  void flush() {
    for (size_t i = 0; i < size_; ++i) waiting_[i].sums->add(0, waiting_[i].cell, waiting_[i].term);
    size_ = 0;
  }

 private:
  struct Deposit {
    const ExactSums* sums;
    uint32_t cell;
    float term;
  };
  static constexpr size_t kSize = 512;
  Deposit waiting_[kSize];
  size_t size_ = 0;
};

class Wave {
 public:
  Wave(const RoundBatch& batch, const WaveScene& scene, RayGroups& current, RayGroups& next)
      : batch_(batch), scene_(scene), current_(&current), next_(&next) {
    next.clear();
  }

  /// Numbers rays as RoundBatch::locate does.
  uint64_t run(uint64_t begin, uint64_t end) {
    const uint32_t slots = kRayGranule >> batch_.bundle_bits;
    uint32_t launched = 0;
    for (uint64_t item = begin; item < end; item += kRayGranule) {
      const uint32_t granule = batch_.granule_of(item);
      if (granule >= batch_.granules) break;
      const Round* bundle = batch_.rounds + (granule / batch_.granules_per_bundle << batch_.bundle_bits);
      if (bundle != bundle_ || launched == kWaveRays) {
        finish();
        bundle_ = bundle;
        launched = 0;
      }
      launch(granule % batch_.granules_per_bundle * slots, slots);
      launched += kRayGranule;
    }
    finish();
    deposits_.flush();
    return segments_;
  }

 private:
  void launch(uint32_t first_slot, uint32_t slots) {
    for (uint32_t slot = first_slot; slot < first_slot + slots; slot += kLanes) {
      for (int32_t member = 0; member < 1 << batch_.bundle_bits; ++member) {
        RayPacket packet;
        packet.member = all(member);
        const Lanes alive = launch_packet(bundle_[member], batch_.walls, slot, packet);
        if (alive != 0) next_->add(0, packet, alive);
      }
    }
  }

  void finish() {
    next_->close();
    for (depth_ = 0; !next_->listed().empty(); ++depth_) {
      std::swap(current_, next_);
      next_->clear();
      const std::vector<RayGroups::Entry>& entries = current_->listed();
      for (size_t first = 0; first < entries.size(); first += kLanes) {
        step(entries.data() + first, static_cast<int>(min_of<size_t>(kLanes, entries.size() - first)));
      }
    }
  }

  void step(const RayGroups::Entry* entries, int count) {
    const bool last = depth_ == batch_.walls.max_depth;
    PacketQuery queries[kLanes];
    for (int i = 0; i < count; ++i) {
      const RayPacket& packet = *entries[i].packet;
      queries[i] = {&packet.origin, &packet.direction, last ? last_reach(batch_.surface, packet) : all(kFar), all(-1)};
      segments_ += entries[i].rays;
    }
    trace_packets(scene_.tree, queries, count);
    for (int i = 0; i < count; ++i) {
      const Lanes rays = first_lanes(entries[i].rays);
      // The direct path is evaluated per cell instead.
      if (depth_ > 0) deposit(*entries[i].packet, queries[i], rays);
      if (!last) bounce(*entries[i].packet, queries[i], rays);
      if (entries[i].ends_group) next_->close();
    }
  }

  void deposit(const RayPacket& packet, const PacketQuery& query, Lanes rays) {
    PacketCrossings crossings;
    cross_packet(batch_.surface, packet, crossings);
    Lanes skimming = rays & equal(crossings.skims, all(1));
    const Lanes piercing = below(Floats{}, crossings.distance) & at_most(crossings.distance, query.distance);
    for (rays &= piercing & ~skimming; rays != 0; rays &= rays - 1) {
      const int lane = first_of(rays);
      const uint32_t cell = batch_.surface.cell_at(crossings.point.at(lane));
      if (cell != kNone) deposits_.add(bundle_[packet.member[lane]].sums, cell, crossings.term[lane]);
    }
    for (; skimming != 0; skimming &= skimming - 1) {
      const int lane = first_of(skimming);
      MapRay<1> ray = packet.ray(lane, depth_, bundle_ + packet.member[lane]);
      batch_.deposit<false, false>(ray, {query.distance[lane], kNone},
                                   [&](Vec3f, float) { return ray.field[0].power(); });
    }
  }

  void bounce(RayPacket& packet, const PacketQuery& query, Lanes rays) {
    rays &= ~below(query.triangle, Ints{});
    if (rays == 0) return;
    PacketWalls walls{};
    find_walls(packet, query, rays, walls);
    const Vectors before = packet.direction;
    rays &= bounce_packet(batch_, depth_, walls, query.distance, packet);
    Lanes straight = rays;
    for (int i = 0; i < 3; ++i) straight &= equal(Ints(before.axis[i]), Ints(packet.direction.axis[i]));
    // The next groups: one for each surface, and for each way off it. Rays that went through take its complement.
    const Ints names = select(straight, ~walls.surface, walls.surface);
    while (rays != 0) {
      const int32_t name = names[first_of(rays)];
      const Lanes alike = rays & equal(names, all(name));
      next_->add(name, packet, alike);
      rays &= ~alike;
    }
  }

  RF_HD void find_walls(const RayPacket& packet, const PacketQuery& query, Lanes rays, PacketWalls& walls) const {
    const auto set = [&](Lanes lanes, uint32_t triangle) {
      walls.set(lanes, wall_of(batch_.walls.faces, bundle_->slabs, triangle), scene_.tree.surface_of[triangle]);
    };
    while (rays != 0) {
      const int lane = first_of(rays);
      const auto triangle = static_cast<uint32_t>(query.triangle[lane]);
      if (scene_.overlaps.has_rival(triangle)) {
        set(1U << lane, scene_.overlaps.settle(packet.line(lane), {query.distance[lane], triangle}).triangle);
        rays &= rays - 1;
      } else {
        const Lanes alike = equal(query.triangle, all(query.triangle[lane]));
        set(alike, triangle);
        rays &= ~alike;
      }
    }
  }

  const RoundBatch batch_;
  const WaveScene& scene_;
  RayGroups *current_, *next_;
  const Round* bundle_ = nullptr;
  uint32_t depth_ = 0;
  uint64_t segments_ = 0;
  DepositQueue deposits_;
};

/// The powers of fields behind thick walls underflow, and subnormal numbers are very slow on some processors.
class FlushToZero {
 public:
  FlushToZero() { _mm_setcsr(mode_ | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON); }
  FlushToZero(const FlushToZero&) = delete;
  FlushToZero& operator=(const FlushToZero&) = delete;
  ~FlushToZero() { _mm_setcsr(mode_); }

 private:
  unsigned mode_ = _mm_getcsr();
};

inline uint64_t run_waves(const RoundBatch& batch, const WaveScene& scene, uint64_t begin, uint64_t end) {
  thread_local RayGroups current, next;
  const FlushToZero mode;
  return Wave(batch, scene, current, next).run(begin, end);
}

}  // namespace rfsim::RFSIM_WAVE
