#pragma once

#include <memory>

#include "geometry/kernel/ray.hpp"
#include "geometry/overlaps.hpp"

struct RTCSceneTy;

namespace rfsim {

/// The CPU's tracer for all but waves. Unlike BvhTracer it does not give equal distances to the lowest triangle id.
class EmbreeTracer {
 public:
  /// `loose` is a tree of further triangles, which may change between queries; it has none while it has no nodes.
  explicit EmbreeTracer(const PreparedGeometry& geometry, const BvhView* loose = nullptr);

  [[nodiscard]] Hit closest(const Ray& ray) const;
  [[nodiscard]] bool blocked(const Ray& ray) const;

  /// Traces neighbouring rays together. How ties fall can depend on which rays are in one call.
  void closest(const Ray* rays, size_t count, Hit* hits) const;
  void blocked(const Ray* rays, size_t count, bool* blocked) const;

  [[nodiscard]] const Overlaps& overlaps() const { return overlaps_; }

  /// Calls `use(ray, blocked)` for the rays `ray_of(i)`, i below `count`, in order.
  template <class RayOf, class Use>
  void test_each(uint32_t count, RayOf&& ray_of, Use&& use) const {
    constexpr uint32_t kAtOnce = 16;
    Ray rays[kAtOnce];
    bool results[kAtOnce];
    for (uint32_t first = 0; first < count; first += kAtOnce) {
      const uint32_t size = min_of(kAtOnce, count - first);
      for (uint32_t i = 0; i < size; ++i) rays[i] = ray_of(first + i);
      if (size == 1) {
        results[0] = blocked(rays[0]);
      } else {
        blocked(rays, size, results);
      }
      for (uint32_t i = 0; i < size; ++i) use(rays[i], results[i]);
    }
  }

 private:
  [[nodiscard]] bool has_loose() const { return loose_ != nullptr && loose_->nodes != nullptr; }
  [[nodiscard]] Hit or_loose(const Ray& ray, Hit hit) const;
  [[nodiscard]] bool meets_loose(const Ray& ray) const;

  const BvhView* loose_;
  Overlaps overlaps_;
  std::shared_ptr<RTCSceneTy> scene_;
};

/// Names the instruction set Embree picks here. Results repeat only among machines that agree on it.
const char* embree_instruction_set();

}  // namespace rfsim
