#pragma once

#include "bench/model/model.hpp"

namespace rfsim::bench {

/// A profile in which each warp takes `steps` node steps, and a share of its sectors misses any cache below `bytes`.
Profile made_up_profile(const Work& work, double steps, double bytes);

/// The record of a GPU that obeys the model exactly, with these coefficients.
Record made_up_sweep(const Card& gpu, const Coefficients& truth = {});

}  // namespace rfsim::bench
