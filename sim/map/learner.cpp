#include "sim/map/learner.hpp"

#include <algorithm>
#include <numeric>

#include "sim/map/kernel/passes.hpp"

namespace rfsim {

uint32_t Learner::boxes_for(uint32_t rays) {
  constexpr uint32_t kRaysPerBox = 8, kMostBoxes = 1 << 20;  // With the even ones, their masses fit in 64 bits.
  return std::clamp<uint32_t>(rays / kRaysPerBox, 1, kMostBoxes / kStagesRemembered);
}

Learner::Learner(World& world, const Curve& curve, uint32_t most_rays)
    : world_(world), guide_{curve}, room_(boxes_for(most_rays) * kStagesRemembered) {}

void Learner::learn(const Round* rounds, const uint64_t* running_importance, uint32_t rays, uint32_t key) {
  Processor& backend = world_.backend();
  if (of_stages_.empty()) {
    ring_ = {backend, size_t{2} * room_};
    ends_ = {backend, ring_.size() + 2};
    masses_ = {backend, ends_.size()};
  }
  const uint32_t added = boxes_for(rays);
  world_.run(MapPass{BoxPass{rounds, running_importance, rays, added, key, {ring_.data(), room_, next_}}}, {added});
  next_ = (next_ + added) % room_;
  of_stages_.push_back(added);
  if (of_stages_.size() > kStagesRemembered) of_stages_.pop_front();

  const uint32_t boxes = std::accumulate(of_stages_.begin(), of_stages_.end(), 0U), count = 2 * boxes + 2;
  world_.run(MapPass{ListEndsPass{{ring_.data(), room_, (next_ + room_ - boxes) % room_}, ends_.data()}}, {count});
  backend.sort(ends_.data(), count);
  // A fifth of the rays stay even. They find what is still unknown, and no ray weighs more than five without a guide.
  const uint32_t more_even = boxes / 4;
  for (const bool has_densities : {false, true}) {
    world_.run(MapPass{MassPass{ends_.data(), count, more_even, has_densities, masses_.data()}}, {count});
    backend.accumulate(masses_.data(), count);
  }
  guide_ = {guide_.curve, ends_.data(), masses_.data(), count, boxes + more_even + 1};
}

}  // namespace rfsim
