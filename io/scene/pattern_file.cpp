#include "io/scene/pattern_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "base/files.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "io/scene/csv.hpp"
#include "io/scene/table.hpp"

namespace rfsim {
namespace {

constexpr Range kPatternGainRange{Unit::dbi, -1000, 80};

double within_one_turn(double angle_deg) {
  const double angle = std::fmod(angle_deg, 360);
  return angle < 0 ? std::fmod(angle + 360, 360) : angle;
}

/// Decibels against an angle that goes once round.
struct PatternCut {
  std::map<double, double> samples;

  [[nodiscard]] double at(double angle_deg) const {
    const double angle = within_one_turn(angle_deg);
    const auto above = samples.upper_bound(angle);
    const auto& next = above == samples.end() ? *samples.begin() : *above;
    const auto& last = above == samples.begin() ? *samples.rbegin() : *std::prev(above);
    const double step = within_one_turn(next.first - last.first);
    return step == 0 ? last.second
                     : last.second + (next.second - last.second) * within_one_turn(angle - last.first) / step;
  }

  /// The angle of the least value within `reach` of 0; of equal ones, the nearest to 0.
  [[nodiscard]] double angle_of_least(double reach_deg) const {
    std::pair<double, double> least{at(0), 0};
    double found = 0;
    for (const auto& [angle, value] : samples) {
      const double from_zero = std::remainder(angle, 360);
      if (std::abs(from_zero) > reach_deg || std::pair(value, std::abs(from_zero)) >= least) continue;
      least = {value, std::abs(from_zero)};
      found = from_zero;
    }
    return found;
  }

  [[nodiscard]] double greatest() const {
    return std::max_element(samples.begin(), samples.end(), [](auto a, auto b) { return a.second < b.second; })->second;
  }

  [[nodiscard]] double widest_gap_deg() const {
    double widest = 0, last = samples.rbegin()->first - 360;
    for (const auto& sample : samples) widest = std::max(widest, sample.first - std::exchange(last, sample.first));
    return widest;
  }
};

template <class GainAt>
GainGrid sampled_grid(uint32_t steps_per_degree, const GainAt& gain_dbi) {
  GainGrid grid{180 * steps_per_degree + 1, 360 * steps_per_degree, {}};
  for (uint32_t row = 0; row < grid.rows; ++row) {
    for (uint32_t column = 0; column < grid.columns; ++column) {
      const double gain = gain_dbi(1.0 * column / steps_per_degree, 90 - 1.0 * row / steps_per_degree);
      grid.gain_dbi.push_back(static_cast<float>(gain));
    }
  }
  return grid;
}

/// Losses. The horizontal angle runs clockwise from the boresight, the vertical one downwards from the horizon.
struct MsiFile {
  std::optional<double> gain_dbi;
  PatternCut horizontal, vertical;
};

std::optional<double> msi_number(std::string_view word) {
  const auto value = parse_real(replace_all(word, ",", "."));
  return value && std::abs(*value) <= 1000 ? value : std::nullopt;
}

double read_msi_gain(const std::string& keyword, std::string_view rest, const Location& where, Warnings& warnings) {
  // The unit may follow the number or, in brackets, the keyword.
  const std::string line = lower_case(keyword + std::string(rest));
  std::string bare = line.substr(4);
  for (const char* noise : {"dbi", "dbd", "db", "(", ")"}) bare = replace_all(bare, noise, " ");
  const auto value = msi_number(trimmed(bare));
  if (!value || *value > kPatternGainRange.max) {
    throw InputError(where, "expected a gain such as 'GAIN 17 dBi', found " + in_quotes(trimmed(rest)));
  }
  if (line.find("dbi") != std::string::npos) return *value;
  if (line.find("dbd") == std::string::npos) {
    warnings.add("unit_assumed", where, "GAIN has no unit, and is taken as dBd, as the format has it");
  }
  return convert(*value, "dBd", Unit::dbi).value_or(*value);
}

void read_msi_cut(LineReader& lines, std::string_view heading_rest, const std::string& name, PatternCut& cut) {
  const Location heading{name, lines.number()};
  if (!cut.samples.empty()) throw InputError(heading, "a second pattern starts here; give each its own file");
  const int64_t stated = parse_integer(take_word(heading_rest)).value_or(360);
  int64_t count = 0;
  LineReader ahead = lines;
  for (std::string_view line; ahead.next(line); lines = ahead) {
    const std::string spaced = replace_all(line, ";", " ");
    std::string_view rest = trimmed(spaced);
    if (rest.empty() || rest[0] == '#') continue;
    const auto angle = msi_number(take_word(rest));
    if (!angle && std::isalpha(static_cast<unsigned char>(trimmed(spaced)[0])) != 0) break;
    const auto loss = msi_number(take_word(rest));
    if (!angle || !loss)
      throw InputError({name, ahead.number()}, "expected an angle and a loss, found " + in_quotes(line));
    cut.samples.emplace(within_one_turn(*angle), *loss);
    ++count;
  }
  if (count < std::max<int64_t>(stated, 1)) {
    throw InputError(heading, fmt::format("this cut should have {} values, but has {}", stated, count));
  }
  if (cut.greatest() <= 0) {  // Some makers list gains relative to the peak instead of losses.
    for (auto& sample : cut.samples) sample.second = -sample.second;
  }
}

/// Both cuts pass through the peak of the beam. The vertical one, its front half giving way to its back half with
/// azimuth, is added to the horizontal one, so that each is kept and the front-to-back ratio counts once.
GainGrid interpolated_cuts(const MsiFile& msi, double peak_dbi) {
  const PatternCut &horizontal = msi.horizontal, &vertical = msi.vertical;
  const double beam_azimuth = horizontal.angle_of_least(180), beam_tilt = vertical.angle_of_least(89);
  const double deepest = std::max(horizontal.greatest(), vertical.greatest());
  return sampled_grid(1, [&](double azimuth, double elevation) {
    const double down = -elevation;
    const double front = vertical.at(down) - vertical.at(beam_tilt);
    const double back = std::max(0.0, vertical.at(180 - down) - vertical.at(180 - beam_tilt));
    const double loss =
        horizontal.at(azimuth) + std::lerp(front, back, std::abs(std::remainder(azimuth - beam_azimuth, 360)) / 180);
    // Straight up and straight down, azimuth means nothing.
    const double polar = std::pow((down - beam_tilt) / (std::copysign(90, down - beam_tilt) - beam_tilt), 4);
    return peak_dbi - std::min(deepest, std::lerp(loss, horizontal.at(beam_azimuth) + front, polar));
  });
}

/// A cut in azimuth for each elevation.
using GainRows = std::map<double, PatternCut>;

std::optional<GainRows> read_gain_matrix(const std::string& text, const std::string& name) {
  const auto number = [](const std::string& cell) { return msi_number(replace_all(cell, "\u2212", "-")); };
  std::vector<std::string> azimuths, cells;
  for (const char delimiter : {';', '\t', ','}) {
    if (text.find(delimiter) == std::string::npos) continue;
    CsvReader reader(text, delimiter, {name, 1});
    while (reader.next(azimuths) && azimuths.size() < 3) {
    }
    if (azimuths.size() < 4 || number(azimuths[0]) || !std::all_of(azimuths.begin() + 1, azimuths.end(), number))
      continue;
    GainRows rows;
    while (reader.next(cells)) {
      const double elevation = number(cells[0]).value_or(NAN);
      if (cells.size() != azimuths.size() || !(std::abs(elevation) <= 90) || rows.contains(elevation)) {
        throw InputError(reader.where(),
                         fmt::format("expected a new elevation from -90 to 90, and {} gains", azimuths.size() - 1));
      }
      for (size_t i = 1; i < cells.size(); ++i) {
        const double gain = number(cells[i]).value_or(NAN);
        if (!(gain <= kPatternGainRange.max))
          throw InputError(reader.where(), in_quotes(cells[i]) + " is not a gain in dBi");
        rows[elevation].samples.emplace(within_one_turn(number(azimuths[i]).value_or(0)), gain);
      }
    }
    return rows;
  }
  return std::nullopt;
}

GainRows read_gain_list(const std::string& text, const std::string& name) {
  const Table table(text, name,
                    {{"azimuth", Unit::degrees, {"az"}}, {"elevation", Unit::degrees, {"el"}}, {"gain", Unit::dbi}});
  table.require(table.has("azimuth") && table.has("elevation") && table.has("gain"),
                "the columns azimuth, elevation and gain, unless it is an MSI file with HORIZONTAL and VERTICAL cuts");
  GainRows rows;
  table.for_each_row([&](const Node& row) {
    rows[row.at("elevation").number({Unit::degrees, -90, 90})].samples.emplace(
        within_one_turn(row.at("azimuth").number({Unit::degrees, -360, 360})),
        row.at("gain").number(kPatternGainRange));
  });
  return rows;
}

}  // namespace

GainGrid parse_msi_pattern(const std::string& text, const std::string& name, Warnings& warnings) {
  MsiFile msi;
  LineReader lines(text);
  for (std::string_view line; lines.next(line);) {
    const std::string spaced = replace_all(line, "\u00A0", " ");
    std::string_view rest = spaced;
    const std::string keyword = lower_case(take_word(rest));
    if (keyword == "gain" || keyword.starts_with("gain(")) {
      msi.gain_dbi = read_msi_gain(keyword, rest, {name, lines.number()}, warnings);
    }
    if (keyword == "horizontal") read_msi_cut(lines, rest, name, msi.horizontal);
    if (keyword == "vertical") read_msi_cut(lines, rest, name, msi.vertical);
  }
  if (!msi.gain_dbi) throw InputError({name}, "the pattern has no GAIN line");
  if (msi.horizontal.samples.empty()) throw InputError({name}, "the pattern has no HORIZONTAL cut");
  if (msi.vertical.samples.empty()) throw InputError({name}, "the pattern has no VERTICAL cut");
  return interpolated_cuts(msi, *msi.gain_dbi);
}

GainGrid parse_csv_pattern(const std::string& text, const std::string& name, Warnings& warnings) {
  auto matrix = read_gain_matrix(text, name);
  const GainRows rows = matrix ? std::move(*matrix) : read_gain_list(text, name);
  if (rows.empty()) throw InputError({name}, "the pattern has azimuths and no gains");
  size_t most_azimuths = 0;
  bool partial = rows.begin()->first > -80 || rows.rbegin()->first < 80;
  for (const auto& [elevation, cut] : rows) {
    most_azimuths = std::max(most_azimuths, cut.samples.size());
    partial = partial || (std::abs(elevation) < 90 && cut.widest_gap_deg() > 120);
  }
  if (partial) {
    warnings.add("pattern_incomplete", Location{name},
                 "the pattern leaves out part of the sphere, which is filled in from its borders");
  }
  return sampled_grid(rows.size() > 181 || most_azimuths > 360 ? 4 : 1, [&](double azimuth, double elevation) {
    const auto above = rows.upper_bound(elevation);
    if (above == rows.begin()) return above->second.at(azimuth);
    const auto below = std::prev(above);
    if (above == rows.end()) return below->second.at(azimuth);
    return std::lerp(below->second.at(azimuth), above->second.at(azimuth),
                     (elevation - below->first) / (above->first - below->first));
  });
}

GainGrid read_pattern_file(const std::filesystem::path& file, Warnings& warnings) {
  const std::string text = read_text(file, limits::kPatternFileBytes);
  const std::string extension = extension_of(file);
  const bool is_msi = extension == ".msi" || extension == ".pln" ||
                      (extension != ".csv" && lower_case(text).find("horizontal") != std::string::npos);
  return is_msi ? parse_msi_pattern(text, file.string(), warnings) : parse_csv_pattern(text, file.string(), warnings);
}

}  // namespace rfsim
