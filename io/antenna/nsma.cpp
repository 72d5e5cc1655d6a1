// NSMA WG16.99.050: lines of `KEYWORD:,value`, and after each PATCUT its angles and levels. Elevation is positive
// upwards.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/number.hpp"
#include "base/text.hpp"
#include "io/antenna/reading.hpp"

namespace rfsim {
namespace {

struct NsmaCut {
  double frequency_hz = 0;
  std::string plane, polarization = "v/v";
  int line = 0;
  int64_t stated_points = 1, points = 0;
  PatternCut levels{};  ///< In the file's unit.

  [[nodiscard]] bool is_copolar() const {
    const size_t slash = polarization.find('/');
    return slash == std::string::npos || polarization.substr(0, slash) == polarization.substr(slash + 1);
  }
};

class NsmaReader {
 public:
  explicit NsmaReader(const PatternText& source) : source_(source) {}

  FilePattern read() {
    const std::string text = lower_case(source_.text);
    LineReader lines(text);
    for (std::string_view line; lines.next(line);)
      read_line(line.substr(0, line.find('!')), {source_.name, lines.number()});
    if (cuts_.empty()) throw InputError({source_.name}, "the pattern has no PATCUT");
    std::vector<double> frequencies;
    for (const NsmaCut& cut : cuts_) {
      if (frequencies.empty() || frequencies.back() != cut.frequency_hz) frequencies.push_back(cut.frequency_hz);
    }
    frequency_hz_ = frequencies[nearest_frequency(frequencies, source_)];
    const NsmaCut *horizontal = chosen("h", "az"), *vertical = chosen("v", "el");
    if (horizontal == nullptr) throw InputError({source_.name}, "the pattern has no co-polar cut H or AZ");
    if (vertical == nullptr) {
      source_.warnings.add("pattern_incomplete", {source_.name},
                           "the pattern has no cut V or EL, so it is taken to be as in azimuth, like that of a dish");
    }
    LossCuts cuts{losses(*horizontal, 1), losses(vertical == nullptr ? *horizontal : *vertical, -1)};
    const double highest = -std::min(cuts.horizontal.least(), cuts.vertical.least());
    cuts.pass_through_peak();
    if (cuts.vertical.samples.upper_bound(90) == cuts.vertical.samples.lower_bound(270)) cuts.mirror_to_back();
    return {interpolated_cuts(cuts, peak_dbi(highest), {source_.name}, source_.warnings)};
  }

 private:
  void read_line(std::string_view line, const Location& where) {
    const size_t colon = line.find(':');
    if (colon == std::string_view::npos) return read_point(line, where);
    const std::string keyword(trimmed(replace_all(line.substr(0, colon), "\"", "")));
    std::string value(line.substr(colon + 1));
    std::erase_if(value, [](char c) { return std::string_view(" \t;|\"").find(c) != std::string_view::npos; });
    value.erase(0, value.find_first_not_of(','));
    value.erase(value.find_last_not_of(',') + 1);
    const auto number = [&] {
      const auto typed = parse_typed_number(replace_all(value, ",", "."));
      if (!typed) throw InputError(where, "expected a number, found " + in_quotes(value));
      return typed->value;
    };
    if (value.empty()) return;
    if (keyword == "gunits") read_units(value, where);
    if (keyword == "mdgain") gain_ = number();
    if (keyword == "patfre") frequency_hz_ = number() * 1e6;
    if (keyword == "patcut") cuts_.push_back({.frequency_hz = frequency_hz_, .plane = value, .line = where.line});
    if (keyword == "polari" && !cuts_.empty()) cuts_.back().polarization = value;
    if (keyword == "nupoin" && !cuts_.empty()) cuts_.back().stated_points = parse_integer(value).value_or(1);
  }

  void read_units(const std::string& value, const Location& where) {
    gain_unit_ = value.substr(0, 3);
    level_unit_ = value.size() > 4 ? value.substr(4) : "dbr";
    const auto is_absolute = [](const std::string& unit) { return unit == "dbi" || unit == "dbd"; };
    if (!is_absolute(gain_unit_) || (!is_absolute(level_unit_) && level_unit_ != "dbr" && level_unit_ != "lin"))
      throw InputError(where, "expected DBI or DBD, then /DBR, /DBI, /DBD or /LIN; found " + in_quotes(value));
  }

  void read_point(std::string_view line, const Location& where) {
    const auto values = numbers_of_line(line);
    if (cuts_.empty() || (values && values->empty()) || trimmed(line).starts_with('#')) return;
    if (!values || values->size() < 2 || std::abs((*values)[0]) > 360 || std::abs((*values)[1]) > 1000)
      throw InputError(where, "expected an angle and a level, found " + in_quotes(trimmed(line)));
    cuts_.back().levels.add((*values)[0], (*values)[1]);
    ++cuts_.back().points;
  }

  /// Of several polarisations, the vertical one.
  [[nodiscard]] const NsmaCut* chosen(const char* level_plane, const char* tilted_plane) const {
    const NsmaCut* best = nullptr;
    for (const NsmaCut& cut : cuts_) {
      if (cut.frequency_hz != frequency_hz_ || !cut.is_copolar() ||
          (cut.plane != level_plane && cut.plane != tilted_plane))
        continue;
      if (best == nullptr || (cut.polarization == "v/v" && best->polarization != "v/v")) best = &cut;
    }
    return best;
  }

  [[nodiscard]] PatternCut losses(const NsmaCut& cut, double direction) const {
    // The standard's own example is one short.
    if (cut.points == 0 || cut.points + 1 < cut.stated_points) {
      throw InputError({source_.name, cut.line},
                       fmt::format("this cut should have {} values, but has {}", cut.stated_points, cut.points));
    }
    // An envelope may give one side alone.
    const bool one_sided = cut.levels.samples.rbegin()->first <= 180;
    PatternCut result;
    for (const auto& [angle, level] : cut.levels.samples) {
      const double loss = level_unit_ == "lin" ? -level_db(level * level) : -level;
      result.add(direction * angle, loss);
      if (one_sided) result.add(-direction * angle, loss);
    }
    return result;
  }

  [[nodiscard]] double peak_dbi(double highest_level) const {
    const bool is_absolute = level_unit_ == "dbi" || level_unit_ == "dbd";
    if (gain_unit_.empty()) throw InputError({source_.name}, "the pattern has no GUNITS line");
    if (!is_absolute && !gain_) throw InputError({source_.name}, "the pattern has no MDGAIN line");
    const auto peak = is_absolute ? convert(highest_level, level_unit_, Unit::dbi)
                                  : convert(gain_.value_or(0), gain_unit_, Unit::dbi);
    if (!peak || std::abs(*peak) > kPatternGainRange.max)
      throw InputError({source_.name}, fmt::format("the gain is beyond {:g} dBi", kPatternGainRange.max));
    return *peak;
  }

  const PatternText& source_;
  std::string gain_unit_, level_unit_;
  std::optional<double> gain_;
  double frequency_hz_ = 0;
  std::vector<NsmaCut> cuts_;
};

}  // namespace

FilePattern parse_nsma_pattern(const PatternText& source) {
  return NsmaReader(source).read();
}

}  // namespace rfsim
