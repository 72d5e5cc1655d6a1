#pragma once

#include <cstdint>
#include <vector>

namespace rfsim {

/// Stands at most `most` samples in for many, and returns what each is then worth: 0 if it is left out. The largest
/// stay as they are. The others are drawn at even steps of their running sum and share it equally, which keeps the
/// total, and its spread over whatever the samples are sorted by. All must be above 0.
std::vector<double> thinned(std::vector<double> samples, uint32_t most);

}  // namespace rfsim
