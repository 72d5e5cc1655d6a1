#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/number.hpp"
#include "base/text.hpp"
#include "io/antenna/reading.hpp"

namespace rfsim {
namespace {

double read_msi_gain(const std::string& keyword, std::string_view rest, const Location& where, Warnings& warnings) {
  // The unit may follow the number or, in brackets, the keyword.
  const std::string line = lower_case(keyword + std::string(rest));
  std::string bare = line.substr(4);
  for (const char* noise : {"dbi", "dbd", "db", "(", ")"}) bare = replace_all(bare, noise, " ");
  const auto value = pattern_number(trimmed(bare));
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
    const auto angle = pattern_number(take_word(rest));
    if (!angle && std::isalpha(static_cast<unsigned char>(trimmed(spaced)[0])) != 0) break;
    const auto loss = pattern_number(take_word(rest));
    if (!angle || !loss)
      throw InputError({name, ahead.number()}, "expected an angle and a loss, found " + in_quotes(line));
    cut.add(*angle, *loss);
    ++count;
  }
  if (count < std::max<int64_t>(stated, 1)) {
    throw InputError(heading, fmt::format("this cut should have {} values, but has {}", stated, count));
  }
  if (cut.greatest() <= 0) {  // Some makers list gains relative to the peak instead of losses.
    for (auto& sample : cut.samples) sample.second = -sample.second;
  }
}

}  // namespace

GainGrid parse_msi_pattern(const std::string& text, const std::string& name, Warnings& warnings) {
  LossCuts msi;
  std::optional<double> gain_dbi;
  LineReader lines(text);
  for (std::string_view line; lines.next(line);) {
    const std::string spaced = replace_all(line, "\u00A0", " ");
    std::string_view rest = spaced;
    const std::string keyword = lower_case(take_word(rest));
    if (keyword == "gain" || keyword.starts_with("gain(")) {
      gain_dbi = read_msi_gain(keyword, rest, {name, lines.number()}, warnings);
    }
    if (keyword == "horizontal") read_msi_cut(lines, rest, name, msi.horizontal);
    if (keyword == "vertical") read_msi_cut(lines, rest, name, msi.vertical);
  }
  if (!gain_dbi) throw InputError({name}, "the pattern has no GAIN line");
  if (msi.horizontal.samples.empty()) throw InputError({name}, "the pattern has no HORIZONTAL cut");
  if (msi.vertical.samples.empty()) throw InputError({name}, "the pattern has no VERTICAL cut");
  return interpolated_cuts(msi, *gain_dbi, {name}, warnings);
}

}  // namespace rfsim
