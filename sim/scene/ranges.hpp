#pragma once
// What each number of a scene may be. `check_scene` holds every scene to these; readers apply them sooner, where they
// can name the line.

#include "base/limits.hpp"
#include "base/range.hpp"
#include "rfsim/scene.hpp"

namespace rfsim::ranges {

// The solver.
inline constexpr CountRange kRays{1, kMaxRays};
inline constexpr CountRange kDepth{0, kMaxDepth};
inline constexpr Range kSmoothing{Unit::metres, 0, 100};
inline constexpr Range kTargetError{Unit::decibels, 0.001, 20};
inline constexpr Range kTargetFloor{Unit::decibels, -400, 0};
inline constexpr CountRange kPathsPerLink{1, 1'000'000};
inline constexpr Range kPruning{Unit::decibels, 0, INFINITY};
inline constexpr CountRange kBlock{0, 1024};
inline constexpr CountRange kGrid{0, INT32_MAX};
inline constexpr CountRange kBatch{0, kMaxRays};
inline constexpr CountRange kReceiverRays{1, 1'000'000};

// Channels and networks.
inline constexpr CountRange kSubcarriers{1, 1 << 20};
inline constexpr Range kChannelSpacing{Unit::hertz, 100, 1e10};
inline constexpr CountRange kChannelPaths{1, 1 << 20};
inline constexpr CountRange kTimeSteps{1, 1'000'000};
inline constexpr Range kSamplingFrequency{Unit::hertz, 1e-6, 1e12};
inline constexpr Range kTap{Unit::none, -(1 << 20), 1 << 20};
inline constexpr Range kNoiseFigure{Unit::decibels, 0, 100};
inline constexpr Range kLoad{Unit::none, 0, 1};
inline constexpr Range kLocationProbability{Unit::none, 0.001, 0.999};
inline constexpr Range kSubcarrierSpacing{Unit::hertz, 1e3, 1e8};

inline constexpr Range kOverlap{Unit::decibels, 0, 60};
inline constexpr Range kDownlinkShare{Unit::none, 0, 1};
inline constexpr Range kFeederLoss{Unit::decibels, 0, 100};
inline constexpr Range kReach{Unit::metres, 1e-6, INFINITY};
inline constexpr Range kTurn{Unit::degrees, 0, 180};
inline constexpr Range kThreshold{Unit::none, -1e6, 1e6};
inline constexpr CountRange kMapHeights{1, 100};
inline constexpr CountRange kClasses{1, 15};
inline constexpr CountRange kBeams{1, 1024};

// The medium.
inline constexpr Range kTemperature{Unit::celsius, -100, 100};
inline constexpr Range kPressure{Unit::hectopascals, 10, 2000};
inline constexpr Range kWaterVapour{Unit::grams_per_cubic_metre, 0, 100};
inline constexpr Range kRain{Unit::mm_per_hour, 0, 500};
inline constexpr Range kClutterLoss{Unit::db_per_metre, 0, 1};
inline constexpr Range kVegetationLoss{Unit::db_per_metre, 0, 100};
inline constexpr Range kMedianWeight{Unit::none, 0, 1};
inline constexpr Range kPatternDepth{Unit::decibels, 0, 100};
inline constexpr Range kEarthFactor{Unit::none, 0.1, INFINITY};
inline constexpr Range kCoverHeight{Unit::metres, 0, 200};

// Materials.
inline constexpr Range kPermittivity{Unit::none, 1, 1e6};
inline constexpr Range kConductivity{Unit::siemens_per_metre, 0, 1e9};
inline constexpr Range kThickness{Unit::metres, 1e-9, INFINITY};
inline constexpr Range kWallLoss{Unit::decibels, 0.01, 150};
inline constexpr Range kScattering{Unit::none, 0, 1};
inline constexpr Range kCrossPolarization{Unit::none, 0, 1};
inline constexpr CountRange kLobeExponent{1, 100};
inline constexpr Range kForwardShare{Unit::none, 0, 1};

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
inline constexpr Range kTimeStep{Unit::seconds, 1e-12, 1e6};
inline constexpr CountRange kSceneSteps{1, 100'000};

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

}  // namespace rfsim::ranges
