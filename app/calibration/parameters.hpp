#pragma once

#include "rfsim/calibration.hpp"

namespace rfsim {

struct KnobRule {
  const char* name;
  const char* unit;
  double low, high;  ///< The default bounds. Those of the azimuth are about the value given.
  /// How far from its start a value is expected to lie. Holds back what the measurements say little about.
  double spread;
};

const KnobRule& rule_of(Knob knob);

}  // namespace rfsim
