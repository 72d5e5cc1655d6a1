#include "base/units.hpp"

#include <cmath>
#include <numbers>

#include "base/text.hpp"

namespace rfsim {
namespace {

/// value * times / over + plus, in decibels if `to_decibels`. Dividing keeps `15 cm` equal to `0.15`.
struct UnitSpelling {
  Unit unit;
  const char* name;
  double times = 1, over = 1, plus = 0;
  bool to_decibels = false;
};

constexpr double kDipoleGainDbi = 2.15;

constexpr UnitSpelling kUnitSpellings[] = {
    {Unit::hertz, "Hz"},
    {Unit::hertz, "kHz", 1e3},
    {Unit::hertz, "MHz", 1e6},
    {Unit::hertz, "GHz", 1e9},
    {Unit::hertz, "THz", 1e12},
    {Unit::dbm, "dBm"},
    {Unit::dbm, "dBW", 1, 1, 30},
    {Unit::dbm, "mW", 1, 1, 0, true},
    {Unit::dbm, "W", 1e3, 1, 0, true},
    {Unit::dbm, "kW", 1e6, 1, 0, true},
    {Unit::metres, "m"},
    {Unit::metres, "mm", 1, 1000},
    {Unit::metres, "cm", 1, 100},
    {Unit::metres, "km", 1000},
    {Unit::metres, "ft", 0.3048},
    {Unit::metres, "in", 0.0254},
    {Unit::metres, "feet", 0.3048},
    {Unit::metres, "metres"},
    {Unit::metres, "meters"},
    {Unit::degrees, "deg"},
    {Unit::degrees, "°"},
    {Unit::degrees, "degrees"},
    {Unit::degrees, "rad", 180, std::numbers::pi},
    {Unit::decibels, "dB"},
    {Unit::dbi, "dBi"},
    {Unit::dbi, "dB"},
    {Unit::dbi, "dBd", 1, 1, kDipoleGainDbi},
    {Unit::dbsm, "dBsm"},
    {Unit::dbsm, "dBm2"},
    {Unit::dbsm, "m2", 1, 1, 0, true},
    {Unit::dbsm, "m²", 1, 1, 0, true},
    {Unit::db_per_metre, "dB/m"},
    {Unit::db_per_metre, "dB/km", 1, 1000},
    {Unit::seconds, "s"},
    {Unit::seconds, "ms", 1, 1000},
    {Unit::seconds, "min", 60},
    {Unit::metres_per_second, "m/s"},
    {Unit::metres_per_second, "km/h", 1, 3.6},
    {Unit::metres_per_second, "mph", 0.44704},
    {Unit::siemens_per_metre, "S/m"},
    {Unit::siemens_per_metre, "mS/m", 1, 1000},
    {Unit::celsius, "C"},
    {Unit::celsius, "°C"},
    {Unit::celsius, "K", 1, 1, -273.15},
    {Unit::hectopascals, "hPa"},
    {Unit::hectopascals, "kPa", 10},
    {Unit::hectopascals, "Pa", 1, 100},
    {Unit::grams_per_cubic_metre, "g/m3"},
    {Unit::grams_per_cubic_metre, "g/m³"},
    {Unit::mm_per_hour, "mm/h"},
    {Unit::wavelengths, "wavelengths"},
};

}  // namespace

std::optional<double> convert(double value, std::string_view spelled, Unit unit) {
  if (spelled.empty()) return value;
  if (spelled == "MW") return std::nullopt;  // Mega or milli: letter case is all that tells them apart.
  const std::string lower = lower_case(spelled);
  for (const UnitSpelling& row : kUnitSpellings) {
    if (row.unit != unit || lower_case(row.name) != lower) continue;
    const double scaled = value * row.times / row.over + row.plus;
    // Whole hertz, so that `2.01 GHz` and `2010 MHz` are one channel.
    if (unit == Unit::hertz && row.times > 1) return std::round(scaled);
    return row.to_decibels ? 10 * std::log10(scaled) : scaled;
  }
  return std::nullopt;
}

std::vector<std::string> unit_names(Unit unit) {
  std::vector<std::string> names;
  for (const UnitSpelling& row : kUnitSpellings) {
    if (row.unit == unit) names.emplace_back(row.name);
  }
  return names;
}

}  // namespace rfsim
