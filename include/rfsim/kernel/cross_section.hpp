#pragma once

namespace rfsim {

/// The sensing targets of 3GPP TR 38.901, after `constant`.
enum class SensingTarget { constant, human, car, agv, small_uav, large_uav };

/// A radar cross-section that is given, in place of what an object's faces would echo.
struct CrossSection {
  SensingTarget target = SensingTarget::constant;
  double dbsm = 0;  ///< Of a constant one.

  friend bool operator==(const CrossSection& a, const CrossSection& b) {
    return a.target == b.target && a.dbsm == b.dbsm;
  }
};

}  // namespace rfsim
