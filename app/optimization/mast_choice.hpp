#pragma once

#include <functional>

#include "app/optimization/sampled_network.hpp"

namespace rfsim {

/// The transmitters at one place in plan, whatever their heights and bands.
struct Mast {
  Vec3d position;  ///< Of the first.
  std::vector<uint32_t> transmitters{};
  bool is_fixed = false, is_on = true;
};

/// Leaves `count` masts on the air, the fixed ones among them. `poll` is called between trials.
void choose_masts(std::vector<Mast>& masts, size_t count, SampledNetwork& network, const std::function<void()>& poll);

}  // namespace rfsim
