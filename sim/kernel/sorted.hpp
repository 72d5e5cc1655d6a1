#pragma once

#include "geometry/kernel/portable.hpp"

namespace rfsim {

/// The index of the first of the sorted keys that is not below `key`.
RF_HD uint32_t first_not_below(const uint64_t* keys, uint32_t count, uint64_t key) {
  uint32_t low = 0;
  while (low < count) {
    const uint32_t middle = low + (count - low) / 2;
    if (keys[middle] < key) {
      low = middle + 1;
    } else {
      count = middle;
    }
  }
  return low;
}

}  // namespace rfsim
