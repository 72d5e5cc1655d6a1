#include "app/calibration/parameters.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/number.hpp"
#include "base/text.hpp"
#include "rfsim/error.hpp"

namespace rfsim {
namespace {

/// In the order of `Knob`.
constexpr KnobRule kKnobRules[] = {
    {"azimuth", "deg", {-45, 45}, 15, {-180, 180}},
    {"tilt", "deg", {-5, 12}, 6, {-90, 90}},
    {"h_beamwidth", "deg", {25, 120}, 30, {1, 360}},
    {"v_beamwidth", "deg", {4, 70}, 40, {1, 180}},
    {"front_to_back", "dB", {10, 45}, 10, {0, 100}},
    {"clutter", "dB/m", {0, 0.2}, 0.05, {0, 1}},
    {"scattering", "", {0, 0.8}, 0.4, {0, 0.95}},
    {"floor", "dBm", {-160, -90}, 20, {-250, 0}},
    {"offset", "dB", {-80, 80}, 10, {-200, 200}},
    {"walls", "x thickness", {0.1, 3}, 0, {0.01, 100}},
    {"median_weight", "", {0, 0.9}, 0.2, {0, 1}},
    {"pattern_depth", "dB", {10, 50}, 10, {0, 100}},
    {"clutter_density", "", {0, 4}, 2, {0, 100}},
    {"clutter_scattering", "dB", {-15, 15}, 6, {-100, 20}},
    {"in_sight", "", {0, 1}, 3, {0, 1}},
    {"permittivity", "", {1, 30}, 3, {1, 1e6}},
    {"conductivity", "S/m", {0, 10}, 0.3, {0, 1e9}},
};

}  // namespace

const KnobRule& rule_of(Knob knob) {
  return kKnobRules[static_cast<size_t>(knob)];
}

CalibrationOptions CalibrationOptions::parse(const std::vector<std::string>& texts) {
  std::vector<std::string> names;
  for (const KnobRule& rule : kKnobRules) names.emplace_back(rule.name);
  CalibrationOptions options;
  for (const std::string& text : texts) {
    const std::string name = text.substr(0, text.find('=')),
                      value = text.substr(std::min(name.size() + 1, text.size()));
    const size_t row = std::find(names.begin(), names.end(), name) - names.begin();
    if (row == names.size()) {
      throw InputError(
          fmt::format("a calibration fits {}, not {}{}", listed(names), in_quotes(name), suggestion(name, names)));
    }
    std::optional<Interval>& bounds = options.bounds[static_cast<Knob>(row)] = std::nullopt;
    if (value == "fixed") continue;
    const size_t colon = value.find(':');
    const double low = parse_real(value.substr(0, colon)).value_or(NAN);
    const double high = colon == std::string::npos ? NAN : parse_real(value.substr(colon + 1)).value_or(NAN);
    const Interval possible = kKnobRules[row].possible;
    if (!(possible.low <= low && low <= high && high <= possible.high)) {
      throw InputError(fmt::format("{0} should be {1}=fixed, or {1}=LOW:HIGH within {2}:{3}", in_quotes(text), name,
                                   possible.low, possible.high));
    }
    bounds = Interval{low, high};
  }
  return options;
}

bool CalibrationOptions::is_fixed(Knob knob) const {
  return bounds.contains(knob) ? !bounds.at(knob) : knob >= Knob::permittivity;
}

Interval CalibrationOptions::bounds_of(Knob knob, double start) const {
  if (is_fixed(knob)) return {start, start};
  const double center = knob == Knob::azimuth ? start : 0;
  if (const auto given = bounds.find(knob); given != bounds.end()) {
    return {center + given->second->low, center + given->second->high};
  }
  return {std::min(center + rule_of(knob).usual.low, start), std::max(center + rule_of(knob).usual.high, start)};
}

}  // namespace rfsim
