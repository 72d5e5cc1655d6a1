#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "io/antenna/reading.hpp"
#include "io/table/csv.hpp"
#include "io/table/table.hpp"

namespace rfsim {
namespace {

std::optional<GainRows> read_gain_matrix(const std::string& text, const std::string& name) {
  std::vector<std::string> azimuths, cells;
  for (const char delimiter : {';', '\t', ','}) {
    if (text.find(delimiter) == std::string::npos) continue;
    CsvReader reader(text, delimiter, {name, 1});
    while (reader.next(azimuths) && azimuths.size() < 3) {
    }
    if (azimuths.size() < 4 || pattern_number(azimuths[0]) ||
        !std::all_of(azimuths.begin() + 1, azimuths.end(), pattern_number))
      continue;
    GainRows rows;
    while (reader.next(cells)) {
      const double elevation = pattern_number(cells[0]).value_or(NAN);
      if (cells.size() != azimuths.size() || !(std::abs(elevation) <= 90) || rows.contains(elevation)) {
        throw InputError(reader.where(),
                         fmt::format("expected a new elevation from -90 to 90, and {} gains", azimuths.size() - 1));
      }
      for (size_t i = 1; i < cells.size(); ++i) {
        const double gain = pattern_number(cells[i]).value_or(NAN);
        if (!(gain <= kPatternGainRange.max))
          throw InputError(reader.where(), in_quotes(cells[i]) + " is not a gain in dBi");
        rows[elevation].add(pattern_number(azimuths[i]).value_or(0), gain);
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
                "the columns azimuth, elevation and gain");
  GainRows rows;
  table.for_each_row([&](const Node& row) {
    rows[row.at("elevation").number({Unit::degrees, -90, 90})].add(row.at("azimuth").number({Unit::degrees, -360, 360}),
                                                                   row.at("gain").number(kPatternGainRange));
  });
  return rows;
}

}  // namespace

bool is_gain_table(const std::string& text) {
  const std::string start = lower_case(text.substr(0, 100'000));
  LineReader lines(start);
  for (std::string_view line; lines.next(line);) {
    if (matches_pattern(line, "*az*") && matches_pattern(line, "*el*")) return true;
    const auto azimuths = numbers_of_line(line.substr(std::min(line.find_first_of(",;\t"), line.size())));
    if (azimuths && azimuths->size() >= 3) return true;
  }
  return false;
}

GainGrid parse_csv_pattern(const std::string& text, const std::string& name, Warnings& warnings) {
  auto matrix = read_gain_matrix(text, name);
  return interpolated_rows(matrix ? std::move(*matrix) : read_gain_list(text, name), 120, {name}, warnings);
}

}  // namespace rfsim
