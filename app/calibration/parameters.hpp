#pragma once

#include "rfsim/calibration.hpp"

namespace rfsim {

struct KnobRule {
  const char* name;
  const char* unit;
  Interval usual;  ///< The default bounds. Those of the azimuth are about the value given.
  /// How far from its start a value is expected to lie. Holds back what the measurements say little about.
  double spread;
  Interval possible;  ///< What a user's bounds must lie within.
};

const KnobRule& rule_of(Knob knob);

}  // namespace rfsim
