// The patterns of Radio Mobile and SPLAT, which give a shape and leave the gain to the user.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "io/antenna/reading.hpp"
#include "rfsim/kernel/vec.hpp"

namespace rfsim {
namespace {

struct NumberLine {
  std::vector<double> values;
  int line;
};

/// The lines that are neither blank nor comments. Throws InputError for one that is not numbers.
std::vector<NumberLine> number_lines(const PatternText& source, size_t expected = 0) {
  std::vector<NumberLine> all;
  LineReader lines(source.text);
  for (std::string_view line; lines.next(line);) {
    if (trimmed(line).starts_with('#') || trimmed(line).starts_with("//")) continue;
    auto values = numbers_of_line(line, expected);
    if (values && values->empty()) continue;
    if (!values || (expected > 0 && values->size() != expected)) {
      throw InputError(
          {source.name, lines.number()},
          fmt::format("expected {}, found {}", expected == 1 ? "one number" : "numbers", in_quotes(trimmed(line))));
    }
    all.push_back({std::move(*values), lines.number()});
  }
  return all;
}

void warn_of_missing_cut(const PatternText& source, const char* plane) {
  source.warnings.add("pattern_incomplete", {source.name},
                      fmt::format("the pattern has no {} cut, and is taken to be even in that plane", plane));
}

struct SplatFile {
  std::vector<double> heading;
  std::vector<std::pair<double, double>> losses;
};

SplatFile read_splat_file(const PatternText& source, size_t heading_size, double widest_deg) {
  const std::vector<NumberLine> lines = number_lines(source);
  if (lines.size() < 2)
    throw InputError({source.name}, "expected a line with the rotation or tilt, then angles and field strengths");
  SplatFile file{lines[0].values, {}};
  if (file.heading.size() != heading_size || std::abs(file.heading[0]) > 360) {
    throw InputError({source.name, lines[0].line},
                     heading_size == 1 ? "expected the rotation of the pattern" : "expected the tilt and its azimuth");
  }
  for (size_t i = 1; i < lines.size(); ++i) {
    const std::vector<double>& values = lines[i].values;
    if (values.size() != 2 || std::abs(values[0]) > widest_deg || values[1] < 0 || values[1] > 1.05)
      throw InputError({source.name, lines[i].line}, "expected an angle, and a field strength from 0 to 1");
    constexpr double kDeepestDb = 60;
    file.losses.emplace_back(values[0], std::min(-level_db(square(values[1])), kDeepestDb));
  }
  return file;
}

/// Leans a pattern towards an azimuth, as a mechanical tilt does.
GainGrid leaning(const GainGrid& grid, double tilt_deg, double towards_deg) {
  GainGrid result = grid;
  for (size_t column = 0; column < grid.columns; ++column) {
    GainGrid slice{grid.rows, 1, {}};
    for (size_t row = 0; row < grid.rows; ++row) slice.gain_dbi.push_back(grid.gain_dbi[row * grid.columns + column]);
    const double away_deg = std::remainder(360.0 * static_cast<double>(column) / grid.columns - towards_deg, 360);
    slice = tilted_down(slice, tilt_deg * std::cos(away_deg * kPi<double> / 180));
    for (size_t row = 0; row < grid.rows; ++row) result.gain_dbi[row * grid.columns + column] = slice.gain_dbi[row];
  }
  return result;
}

}  // namespace

// First 360 azimuths, then elevations from straight up, down the front and up the back.
FilePattern parse_radio_mobile_pattern(const PatternText& source) {
  const std::vector<NumberLine> lines = number_lines(source, 1);
  const size_t count = lines.size();
  if (count != 360 && count != 540 && count != 541 && count != 720) {
    throw InputError({source.name},
                     fmt::format("a Radio Mobile pattern has 360, 540, 541 or 720 values, and this has {}", count));
  }
  LossCuts cuts;
  for (size_t i = 0; i < count; ++i) {
    const double level = lines[i].values[0], index = static_cast<double>(i);
    if (std::abs(level) > 1000) throw InputError({source.name, lines[i].line}, "expected a level in dB");
    (i < 360 ? cuts.horizontal : cuts.vertical).add(i < 360 ? index : index - 450, -level);
  }
  if (count == 360) {
    warn_of_missing_cut(source, "vertical");
    cuts.vertical.add(0, 0);
  }
  if (count < 720) cuts.mirror_to_back();
  cuts.pass_through_peak();
  return without_losses(interpolated_cuts(cuts, 0, {source.name}, source.warnings));
}

// Elevations run from -10 degrees, above the horizon, to 90.
FilePattern parse_splat_pattern(const PatternText* azimuths, const PatternText* elevations) {
  const PatternText& source = azimuths != nullptr ? *azimuths : *elevations;
  const SplatFile even{{0, 0}, {{0, 0}}};
  const SplatFile round = azimuths != nullptr ? read_splat_file(*azimuths, 1, 360) : even;
  const SplatFile down = elevations != nullptr ? read_splat_file(*elevations, 2, 90) : even;
  if (azimuths == nullptr) warn_of_missing_cut(source, "horizontal");
  if (elevations == nullptr) warn_of_missing_cut(source, "vertical");
  LossCuts cuts;
  for (const auto& [angle, loss] : round.losses) cuts.horizontal.add(angle + round.heading[0], loss);
  for (const auto& [angle, loss] : down.losses) cuts.vertical.add(angle, loss);
  // The sky is not in the file. It mirrors the ground about the beam.
  const double highest = std::ranges::min(down.losses).first, beam = cuts.vertical.angle_of_least(89);
  for (const auto& [angle, loss] : down.losses) {
    if (const double above = 2 * beam - angle; above < highest - 1 && above >= -90) cuts.vertical.add(above, loss);
  }
  cuts.mirror_to_back();
  cuts.pass_through_peak();
  const GainGrid upright = interpolated_cuts(cuts, 0, {source.name}, source.warnings);
  return without_losses(leaning(upright, down.heading[0], down.heading[1]));
}

}  // namespace rfsim
