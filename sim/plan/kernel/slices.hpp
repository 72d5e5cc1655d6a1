#pragma once

#include <cstdint>

namespace rfsim {

/// A stage of guided rays has this many rounds, each an independent slice of the map. Their spread gives the error
/// after smoothing.
inline constexpr uint32_t kSlices = 8;
/// The spread between fewer rounds would say little about the error. Their number is a multiple of this.
inline constexpr uint32_t kLeastRounds = kSlices;
/// A round's sum in a cell is this many 64-bit integers; see ExactSums.
inline constexpr int kBinsPerSum = 4;

}  // namespace rfsim
