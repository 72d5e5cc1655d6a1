#pragma once

#include "rfsim/simulator.hpp"

namespace rfsim {

/// A control whose progress from 0 to 1 is the `index`-th of `count` equal parts of the given one's.
inline SolveControl part_of(const SolveControl& control, size_t index, size_t count) {
  SolveControl part = control;
  if (control.progress) {
    part.progress = [whole = control.progress, index, count](double share) {
      whole((static_cast<double>(index) + share) / static_cast<double>(count));
    };
  }
  return part;
}

}  // namespace rfsim
