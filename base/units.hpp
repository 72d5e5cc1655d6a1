#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rfsim {

/// What a number measures. A bare number is in the unit named here.
enum class Unit {
  none,
  hertz,
  dbm,
  metres,
  degrees,
  decibels,
  dbi,
  dbsm,
  db_per_metre,
  seconds,
  metres_per_second,
  siemens_per_metre,
  celsius,
  hectopascals,
  grams_per_cubic_metre,
  mm_per_hour,
  wavelengths,
};

/// A value given in the unit `spelled` (in any letter case; "" is bare) as a value in `unit`. Nothing if the two
/// do not measure the same thing.
std::optional<double> convert(double value, std::string_view spelled, Unit unit);

/// The spellings that `convert` takes, the bare unit first.
std::vector<std::string> unit_names(Unit unit);

}  // namespace rfsim
