#pragma once

#include "rfsim/scene.hpp"
#include "sim/device/world.hpp"
#include "sim/paths/kernel/passes.hpp"
#include "sim/scene/defaults.hpp"

namespace rfsim {

/// The scene as the passes that find paths see it, at one frequency at a time.
class PathSetup {
 public:
  PathSetup(const Scene& scene, World& world);

  void tune(double frequency_hz);

  [[nodiscard]] World& world() const { return world_; }
  [[nodiscard]] const Scene& scene() const { return scene_; }
  [[nodiscard]] const PathScene& view() const { return view_; }
  [[nodiscard]] const Slab<float>* ray_slabs() const { return ray_slabs_; }

  // Whether a mechanism is switched on and has something to act on.
  [[nodiscard]] bool diffracts() const { return view_.edges.count > 0; }
  [[nodiscard]] bool diffracts_twice() const { return diffracts() && view_.max_depth > 1; }
  [[nodiscard]] bool goes_deep() const { return view_.surface_apertures != nullptr && mirrors_are_free(scene_.solver); }
  [[nodiscard]] bool has_echoes() const { return view_.bodies.count > 0 && scene_.solver.reflection; }
  [[nodiscard]] bool mirrors_echoes() const { return has_echoes() && view_.max_depth > 1; }
  [[nodiscard]] bool scatters() const { return view_.patch_apertures != nullptr; }
  [[nodiscard]] bool passes_over_roofs() const { return !view_.ridges.empty(); }

  template <class Pass>
  void run(const Pass& pass, uint64_t count, uint64_t first = 0) const {
    world_.run(PathPass{pass}, Launch{count, first});
  }

 private:
  void add_rough_patches();

  const Scene& scene_;
  World& world_;
  Uploads lasting_, tuned_;
  PathScene view_;
  const Slab<float>* ray_slabs_ = nullptr;
};

}  // namespace rfsim
