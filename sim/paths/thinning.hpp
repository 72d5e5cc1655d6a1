#pragma once

#include <cstdint>
#include <vector>

namespace rfsim {

/// Keeps at most `most` of the samples, and returns the new weight of each: 0 if it is left out. The largest stay
/// as they are. The others are drawn at even steps of their running sum and share it equally, which keeps the
/// total, and its spread over whatever the samples are sorted by. All must be above 0.
std::vector<double> thinned(std::vector<double> samples, uint32_t most);

}  // namespace rfsim
