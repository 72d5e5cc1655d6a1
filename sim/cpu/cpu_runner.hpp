#pragma once

#include "geometry/embree_tracer.hpp"
#include "sim/cpu/cpu_backend.hpp"
#include "sim/cpu/wave/packet_tree.hpp"
#include "sim/device/world.hpp"

namespace rfsim {

/// Traces with Embree, or in waves where a pass suits them. Each tree is built when it is first needed.
class CpuRunner final : public PassRunner {
 public:
  CpuRunner(CpuBackend& backend, World& world) : backend_(backend), world_(world) {}

  void run(const MapPass& pass, const Launch& launch) override;
  void run(const PathPass& pass, const Launch& launch) override;
  Hit closest(World& /*world*/, const Ray& ray) override { return embree().closest(ray); }

 private:
  const EmbreeTracer& embree() {
    if (!embree_)
      world_.build([&] { embree_ = std::make_unique<EmbreeTracer>(world_.fixed_geometry(), &world_.loose_tree()); });
    return *embree_;
  }
  /// False if the pass does not suit them.
  bool run_in_waves(const MapPass& pass, const Launch& launch);

  CpuBackend& backend_;
  World& world_;
  std::unique_ptr<EmbreeTracer> embree_;
  std::unique_ptr<PacketTree> packet_tree_;
};

}  // namespace rfsim
