#pragma once
// The ranges that several keys share, or that a reader of its own or a calibration needs beside the table of keys.

#include "base/limits.hpp"
#include "base/range.hpp"
#include "rfsim/scene.hpp"

namespace rfsim::ranges {

inline constexpr Range kShare{Unit::none, 0, 1};
inline constexpr Range kSmoothing{Unit::metres, 0, 100};

// Channels and networks.
inline constexpr Range kTap{Unit::none, -(1 << 20), 1 << 20};
inline constexpr Range kNoiseFigure{Unit::decibels, 0, 100};
inline constexpr Range kSubcarrierSpacing{Unit::hertz, 1e3, 1e8};

inline constexpr Range kTurn{Unit::degrees, 0, 180};
inline constexpr Range kThreshold{Unit::none, -1e6, 1e6};
inline constexpr CountRange kMapHeights{1, 100};
inline constexpr CountRange kClasses{1, 15};
inline constexpr CountRange kBeams{1, 1024};

// The medium.
inline constexpr Range kVegetationLoss{Unit::db_per_metre, 0, 100};
inline constexpr Range kMedianWeight{Unit::none, 0, 1};
inline constexpr Range kPatternDepth{Unit::decibels, 0, 100};
inline constexpr Range kCoverHeight{Unit::metres, 0, 200};

// Materials.
inline constexpr Range kPermittivity{Unit::none, 1, 1e6};
inline constexpr Range kConductivity{Unit::siemens_per_metre, 0, 1e9};
inline constexpr Range kThickness{Unit::metres, 1e-9, INFINITY};
inline constexpr Range kWallLoss{Unit::decibels, 0.01, 150};
inline constexpr CountRange kLobeExponent{1, 100};
inline constexpr Range kCrossSection{Unit::dbsm, -80, 80};

// Antennas.
inline constexpr Range kAntennaGain{Unit::dbi, -50, 80};
inline constexpr Range kHorizontalBeamwidth{Unit::degrees, 0.1, 360};
inline constexpr Range kVerticalBeamwidth{Unit::degrees, 0.1, 180};
inline constexpr Range kFrontToBack{Unit::decibels, 0, 100};
inline constexpr CountRange kArraySide{1, limits::kArrayElements};
inline constexpr Range kArraySpacing{Unit::wavelengths, 0.001, 1000};
inline constexpr Range kElementPosition{Unit::wavelengths, -1e5, 1e5};

// Motion.
inline constexpr Range kRouteSpeed{Unit::metres_per_second, 0, 1e5};

// Devices and places.
inline constexpr Range kPower{Unit::dbm, -200, 150};
inline constexpr Range kFrequency{Unit::hertz, 1e6, 1e12};
inline constexpr Range kBandwidth{Unit::hertz, 1e3, 1e11};
inline constexpr Range kSpeed{Unit::metres_per_second, -1e5, 1e5};
inline constexpr Range kTilt{Unit::degrees, -90, 90};
inline constexpr Range kWeight{Unit::none, -1e30, 1e30};
inline constexpr Range kReceived{Unit::dbm, -250, 60};
inline constexpr Range kCoordinate{Unit::metres, -limits::kCoordinateM, limits::kCoordinateM};
/// A position that was worked out from several coordinates, such as a height above ground or the corner of a map.
inline constexpr Range kPlace{Unit::metres, -2 * limits::kCoordinateM, 2 * limits::kCoordinateM};
inline constexpr Range kExtent{Unit::metres, 1e-6, limits::kCoordinateM};
inline constexpr Range kAngle{Unit::degrees, -360, 360};

/// Of an angle that a program may count on past a whole turn.
inline bool is_whole_turn(const Range& range) {
  return range.unit == kAngle.unit && range.min == kAngle.min && range.max == kAngle.max;
}

}  // namespace rfsim::ranges
