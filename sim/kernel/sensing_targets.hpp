#pragma once
// The mean radar cross-sections of 3GPP TR 38.901, Release 19, section 7.9.2.1, each from one scattering point.

#include "geometry/kernel/portable.hpp"
#include "rfsim/kernel/cross_section.hpp"

namespace rfsim {

namespace target_detail {

/// A row of Tables 7.9.2.1-2, -4 and -6, in degrees and dBsm. It points along the middle of its quarter of the
/// azimuths.
struct TargetSide {
  float azimuth_width, zenith, zenith_width, peak, range;
};

struct TargetSides {
  TargetSide front, flank, back, top;  ///< A UAV's bottom is as its top.
  float top_until;                     ///< As a zenith angle.
  float k1, k2;
};

RF_HD TargetSides sides_of(SensingTarget target) {
  // clang-format off
  if (target == SensingTarget::car) {
    return {{40.54F, 71.75F, 29.13F, 15.52F, 8.45F}, {26.90F, 79.70F, 44.42F, 20.75F, 13.68F},
            {36.32F, 79.65F, 36.73F, 14.56F, 7.50F}, {kFar, 0, 18.13F, 21.26F, 14.19F}, 30, 6, 1.65F};
  }
  if (target == SensingTarget::agv) {
    return {{13.68F, 90, 13.68F, 13.02F, 23.29F}, {15.53F, 75, 20.03F, 7.33F, 17.60F},
            {12.49F, 90, 11.89F, 11.01F, 21.28F}, {kFar, 0, 11.44F, 11.79F, 22.06F}, 30, 12, 1.45F};
  }
  return {{14.19F, 90, 16.53F, 1.02F, 7.89F}, {7.13F, 90, 8.68F, 7.43F, 14.30F},
          {10.09F, 90, 11.43F, 3.99F, 10.86F}, {kFar, 0, 4.93F, 13.55F, 20.42F}, 45, 6.05F, 1.33F};
  // clang-format on
}

}  // namespace target_detail

/// In square metres, between unit vectors towards the two ends. They are in the target's frame, whose front is +x.
RF_HD_OUTLINED inline float cross_section_m2(CrossSection given, Vec3f to_source, Vec3f to_receiver) {
  using namespace target_detail;
  constexpr float kDegree = kPi<float> / 180, kNepers = 0.230258509F;
  if (given.target == SensingTarget::constant) return exp(kNepers * static_cast<float>(given.dbsm));
  const Vec3f bisector = to_source + to_receiver;
  const float half_cosine = length(bisector) / 2, half_sine = length(to_source - to_receiver) / 2;
  // Equation (7.9.2-2), with Table 7.9.2.1-1.
  if (given.target == SensingTarget::human || given.target == SensingTarget::small_uav)
    return exp(kNepers * ((given.target == SensingTarget::human ? -1.37F : -12.81F) - 3 * half_sine));

  // Equation (7.9.2-3).
  const TargetSides sides = sides_of(given.target);
  const bool has_bottom = given.target == SensingTarget::large_uav;
  const float zenith =
      atan2(length(Vec3f{bisector.x, bisector.y, 0}), has_bottom ? abs(bisector.z) : bisector.z) / kDegree;
  const float azimuth = atan2(abs(bisector.y), bisector.x) / kDegree, quarter = rint(azimuth / 90);
  const TargetSide side =
      zenith < sides.top_until ? sides.top : (quarter == 0 ? sides.front : (quarter == 1 ? sides.flank : sides.back));
  const float off_peak =
      12 * (square((zenith - side.zenith) / side.zenith_width) + square((azimuth - 90 * quarter) / side.azimuth_width));
  const float bistatic =
      sides.k1 * sin(sides.k2 * atan2(half_sine, half_cosine)) - 5 * std::log10(max_of(half_cosine, 1e-12F));
  return exp(kNepers * (side.peak - min_of(min_of(off_peak, side.range) + bistatic, side.range)));
}

}  // namespace rfsim
