// Far fields from HFSS and CST. Theta is measured from z, and phi from x towards y; x is the antenna's boresight.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/number.hpp"
#include "base/text.hpp"
#include "io/antenna/reading.hpp"
#include "io/table/csv.hpp"
#include "rfsim/kernel/vec.hpp"

namespace rfsim {
namespace {

void add_direction(GainRows& rows, double theta_deg, double phi_deg, double level, const Location& where) {
  if (!(std::abs(theta_deg) <= 720 && std::abs(phi_deg) <= 720))
    throw InputError(where, "an angle is beyond 720 degrees");
  // Exports round their angles, and must still meet in one row.
  const double theta = std::round(std::remainder(theta_deg, 360) * 1e3) / 1e3;
  rows[90 - std::abs(theta)].add(std::round((theta < 0 ? 180 - phi_deg : -phi_deg) * 1e3) / 1e3,
                                 std::clamp(level, -200.0, 200.0));
}

FilePattern far_field_pattern(const GainRows& rows, bool states_gain, const PatternText& source) {
  GainGrid grid = interpolated_rows(rows, 60, {source.name}, source.warnings);
  if (states_gain && peak_gain_dbi(grid) > kPatternGainRange.max)
    throw InputError({source.name}, fmt::format("the gain is beyond {:g} dBi", kPatternGainRange.max));
  const auto horizon = grid.gain_dbi.begin() + ptrdiff_t{grid.rows / 2} * grid.columns;
  const double tilt = beam_tilt_deg(grid);
  if (std::abs(tilt) > 60 && *std::max_element(horizon, horizon + grid.columns) < peak_gain_dbi(grid) - 3) {
    source.warnings.add(
        "pattern_axis_suspect", {source.name},
        fmt::format("the beam points along the file's z axis, which is {}; 'downtilt: {}' turns it to the horizon",
                    tilt < 0 ? "up" : "down", tilt < 0 ? 90 : -90));
  }
  return states_gain ? FilePattern{std::move(grid)} : without_losses(std::move(grid));
}

/// A header such as `dB(GainTotal) [] - Freq='3.5GHz' Phi='0deg'` or `Abs(Dir.)[dBi]`, in lower case.
struct FarFieldColumn {
  std::string name, unit, rest;

  explicit FarFieldColumn(std::string header) {
    std::erase_if(header, [](char c) { return c == ' ' || c == '"'; });
    const size_t open = std::min(header.find('['), header.size()),
                 close = std::min(header.find(']', open), header.size());
    name = header.substr(0, open);
    unit = open < close ? header.substr(open + 1, close - open - 1) : "";
    rest = header.substr(close);
    for (const char* plain : {"theta", "phi", "freq"}) {
      if (!name.starts_with(plain + std::string("(")) || !name.ends_with(')')) continue;
      unit = name.substr(name.find('(') + 1, name.size() - name.find('(') - 2);
      name = plain;
    }
    std::erase(unit, '.');
  }

  /// How well it serves as the total gain; 0 if it does not.
  [[nodiscard]] int rank() const {
    int rank = 0, best = 0;
    // Worst first.
    for (const char* pattern : {"*retotal*", "abs(e*)", "abs(v*)", "abs(p)", "*dirtotal*", "abs(dir*", "gain",
                                "*gaintotal*", "abs(gain*", "*realizedgaintotal*", "abs(grlz*"}) {
      ++rank;
      if (matches_pattern(name, pattern)) best = rank;
    }
    return best;
  }
  [[nodiscard]] bool is_gain() const { return rank() > 4; }
  [[nodiscard]] double level(double value) const {
    if (name.starts_with("db") || unit.starts_with("db")) return value;
    return level_db(is_gain() || name == "abs(p)" ? value : value * value);
  }

  /// A variable that the header holds fixed.
  [[nodiscard]] std::optional<double> fixed(const std::string& variable, Unit in) const {
    const size_t start = rest.find(variable + "='");
    if (start == std::string::npos) return std::nullopt;
    const std::string tail = rest.substr(start + variable.size() + 2), value = tail.substr(0, tail.find('\''));
    const auto number = parse_typed_number(value);
    return number ? convert(number->value, number->unit, in) : std::nullopt;
  }
};

std::vector<FarFieldColumn> far_field_columns(std::string_view line) {
  std::vector<std::string> headers;
  if (const size_t divider = line.find_first_of(",;\t|"); divider != std::string_view::npos) {
    CsvReader(line, line[divider], {}).next(headers);
  } else if (line.find(']') == std::string_view::npos || trimmed(line).starts_with('"')) {
    CsvReader(line, ' ', {}).next(headers);
  } else {
    const std::string divided = replace_all(line, "]", "];");
    CsvReader(divided, ';', {}).next(headers);
  }
  return {headers.begin(), headers.end()};
}

class FarFieldTable {
 public:
  explicit FarFieldTable(const PatternText& source) : source_(source) {}

  FilePattern read() {
    const std::string text = lower_case(source_.text);
    LineReader lines(text);
    for (std::string_view line; lines.next(line);) {
      where_.line = lines.number();
      if (columns_.empty()) {
        if (matches_pattern(line, "*theta*") && matches_pattern(line, "*phi*") && !trimmed(line).starts_with("# "))
          read_header(line);
      } else if (line.find_first_of("0123456789") != std::string_view::npos && !trimmed(line).starts_with('#')) {
        read_row(line);
      }
    }
    if (patterns_.empty()) throw InputError({source_.name}, "the table has no rows of theta, phi and a gain");
    std::vector<double> frequencies;
    frequencies.reserve(patterns_.size());
    for (const auto& pattern : patterns_) frequencies.push_back(pattern.first);
    const FarFieldColumn& gain = columns_[gains_.front()];
    return far_field_pattern(patterns_.at(frequencies[nearest_frequency(frequencies, source_)]),
                             gain.is_gain() && gain.name.find("normalize") == std::string::npos, source_);
  }

 private:
  void read_header(std::string_view line) {
    try {
      columns_ = far_field_columns(line);
    } catch (const InputError& error) {
      throw InputError(where_, error.what());
    }
    int best = 1;
    for (size_t i = 0; i < columns_.size(); ++i) {
      if (columns_[i].rank() > best) gains_.clear();
      best = std::max(best, columns_[i].rank());
      if (columns_[i].rank() == best && (gains_.empty() || columns_[i].name == columns_[gains_[0]].name))
        gains_.push_back(i);
    }
    if (gains_.empty()) {
      throw InputError(
          where_, "no column is a total gain; export GainTotal or RealizedGainTotal from HFSS, or Abs(Gain) from CST");
    }
    for (size_t i = columns_.size(); i-- > 0;) index_by_name_[columns_[i].name] = i;
  }

  [[nodiscard]] std::optional<double> variable(const std::string& name, Unit unit, const std::vector<double>& row,
                                               size_t gain) const {
    const auto found = index_by_name_.find(name);
    if (found == index_by_name_.end()) return columns_[gain].fixed(name, unit);
    return convert(row[found->second], columns_[found->second].unit, unit);
  }

  void read_row(std::string_view line) {
    const auto row = numbers_of_line(line);
    if (!row || row->size() != columns_.size())
      throw InputError(where_, fmt::format("expected {} numbers, found {}", columns_.size(), in_quotes(trimmed(line))));
    for (const size_t gain : gains_) {
      const auto theta = variable("theta", Unit::degrees, *row, gain), phi = variable("phi", Unit::degrees, *row, gain);
      if (!theta || !phi) throw InputError(where_, "the header does not give both theta and phi, in deg or rad");
      const double frequency_hz = variable("freq", Unit::hertz, *row, gain).value_or(0);
      add_direction(patterns_[frequency_hz], *theta, *phi, columns_[gain].level((*row)[gain]), where_);
    }
  }

  const PatternText& source_;
  Location where_{source_.name};
  std::vector<FarFieldColumn> columns_;
  std::map<std::string, size_t> index_by_name_;
  std::vector<size_t> gains_;
  std::map<double, GainRows> patterns_;  ///< By frequency.
};

/// Of the last four numbers: the real and imaginary parts of both polarisations.
double field_level_db(const std::vector<double>& values) {
  double power = 0;
  for (size_t i = values.size() - 4; i < values.size(); ++i) power += square(values[i]);
  return level_db(power);
}

/// The lines of numbers in a file of fields, where words only label them.
class FieldLines {
 public:
  explicit FieldLines(const PatternText& source) : lines_(source.text), where_{source.name} {}

  /// The next line, which must have `count` numbers. They may follow a word.
  std::vector<double> take(size_t count) {
    for (std::string_view line; lines_.next(line);) {
      where_.line = lines_.number();
      line = trimmed(line.substr(0, std::min(line.find("//"), line.find('#'))));
      const size_t start = line.find_first_of("0123456789+-.");
      if (start == std::string_view::npos) continue;
      const auto values = numbers_of_line(line.substr(start), count);
      if (values && values->size() == count) return *values;
      throw InputError(where_, fmt::format("expected {} number(s), found {}", count, in_quotes(line)));
    }
    throw InputError(where_, "the file is cut short");
  }

  [[nodiscard]] size_t counted(double number) const {
    if (number < 1 || number > 1e6) throw InputError(where_, "expected a count from 1 to 1 million");
    return static_cast<size_t>(number);
  }
  [[nodiscard]] const Location& where() const { return where_; }

 private:
  LineReader lines_;
  Location where_;
};

}  // namespace

FilePattern parse_far_field_table(const PatternText& source) {
  return FarFieldTable(source).read();
}

// The first, last and number of theta, then of phi; then for each frequency the fields, with phi running fastest. The
// power that was fed in is not in the file.
FilePattern parse_hfss_fields(const PatternText& source) {
  FieldLines lines(source);
  const std::vector<double> thetas = lines.take(3), phis = lines.take(3);
  const size_t theta_count = lines.counted(thetas[2]), phi_count = lines.counted(phis[2]);
  const auto angle = [](const std::vector<double>& range, size_t i) {
    return std::lerp(range[0], range[1], static_cast<double>(i) / std::max(std::floor(range[2]) - 1, 1.0));
  };
  const bool has_frequencies = lower_case(source.text.substr(0, 4096)).find("frequencies") != std::string::npos;
  std::vector<double> frequencies;
  std::vector<GainRows> patterns;
  for (size_t left = has_frequencies ? lines.counted(lines.take(1)[0]) : 1; left > 0; --left) {
    frequencies.push_back(has_frequencies ? lines.take(1)[0] : 0);
    GainRows& rows = patterns.emplace_back();
    for (size_t i = 0; i < theta_count * phi_count; ++i) {
      const double level = field_level_db(lines.take(4));
      add_direction(rows, angle(thetas, i / phi_count), angle(phis, i % phi_count), level, lines.where());
    }
  }
  return far_field_pattern(patterns[nearest_frequency(frequencies, source)], false, source);
}

// The version, the number of frequencies, a position and two axes; for each frequency the radiated, accepted and
// stimulated power and the frequency; then for each the numbers of phi and theta, and a line for each direction.
FilePattern parse_cst_fields(const PatternText& source) {
  FieldLines lines(source);
  lines.take(1);
  const size_t count = lines.counted(lines.take(1)[0]);
  for (int vector = 0; vector < 3; ++vector) lines.take(3);
  std::vector<double> frequencies, efficiencies;
  for (size_t i = 0; i < count; ++i) {
    const double radiated = lines.take(1)[0];
    lines.take(1);
    const double stimulated = lines.take(1)[0];
    efficiencies.push_back(radiated > 0 && stimulated > 0 ? std::min(radiated / stimulated, 1.0) : 0);
    frequencies.push_back(lines.take(1)[0]);
  }
  const size_t chosen = nearest_frequency(frequencies, source);
  GainRows rows;
  for (size_t i = 0; i <= chosen; ++i) {
    rows.clear();
    const std::vector<double> samples = lines.take(2);
    for (size_t left = lines.counted(samples[0]) * lines.counted(samples[1]); left > 0; --left) {
      const std::vector<double> values = lines.take(6);
      add_direction(rows, values[1], values[0], field_level_db(values), lines.where());
    }
  }
  FilePattern pattern = far_field_pattern(rows, false, source);
  pattern.states_gain = efficiencies[chosen] > 0;
  if (pattern.states_gain) set_peak_gain(pattern.grid, peak_gain_dbi(pattern.grid) + level_db(efficiencies[chosen]));
  return pattern;
}

}  // namespace rfsim
