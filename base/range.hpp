#pragma once

#include <cstdint>
#include <limits>
#include <string>

#include "base/units.hpp"

namespace rfsim {

/// The unit and the allowed values of a number, ends included.
struct Range {
  Unit unit = Unit::none;
  double min = std::numeric_limits<double>::lowest();
  double max = std::numeric_limits<double>::max();

  [[nodiscard]] bool holds(double value) const { return value >= min && value <= max; }
  /// Such as `from 0 to 100 dB`.
  [[nodiscard]] std::string text() const;
};

/// The same for a whole number.
struct CountRange {
  uint64_t min = 0, max = UINT64_MAX;

  [[nodiscard]] bool holds(uint64_t value) const { return value >= min && value <= max; }
  [[nodiscard]] std::string text() const;
};

}  // namespace rfsim
