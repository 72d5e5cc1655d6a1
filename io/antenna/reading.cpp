#include "io/antenna/reading.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/number.hpp"
#include "base/text.hpp"

namespace rfsim {

std::optional<double> pattern_number(std::string_view word) {
  const auto value = parse_real(replace_all(replace_all(word, ",", "."), "\u2212", "-"));
  return value && std::abs(*value) <= 1000 ? value : std::nullopt;
}

std::optional<std::vector<double>> numbers_of_line(std::string_view line, size_t expected) {
  std::string spaced = replace_all(line, "\u2212", "-");
  for (const char* divider : {"\u00A0", ";", "\"", "|", ", ", ",\t"}) spaced = replace_all(spaced, divider, " ");
  std::string_view rest = trimmed(spaced);
  while (rest.ends_with(',')) rest.remove_suffix(1);
  const bool comma_is_decimal = rest.find('.') == std::string_view::npos &&
                                (expected == 1 || rest.find_first_of(" \t") != std::string_view::npos);
  const std::string plain = replace_all(rest, ",", comma_is_decimal ? "." : " ");
  rest = plain;
  std::vector<double> values;
  for (std::string_view word = take_word(rest); !word.empty(); word = take_word(rest)) {
    const auto value = lower_case(word) == "-inf" ? kPatternGainRange.min : parse_real(word);
    if (!value) return std::nullopt;
    values.push_back(*value);
  }
  return values;
}

size_t nearest_frequency(const std::vector<double>& frequencies_hz, const PatternText& source) {
  const auto gap = [&](double hz) { return std::abs(hz - source.frequency_hz); };
  const auto nearest = std::ranges::min_element(frequencies_hz, {}, gap);
  if (frequencies_hz.size() > 1 && gap(*nearest) > 0.1 * source.frequency_hz) {
    source.warnings.add("pattern_frequency", {source.name},
                        fmt::format("the pattern at {:g} MHz is used, as the nearest to {:g} MHz", *nearest / 1e6,
                                    source.frequency_hz / 1e6));
  }
  return nearest - frequencies_hz.begin();
}

double level_db(double linear) {
  return 10 * std::log10(std::clamp(linear, 1e-20, 1e20));
}

FilePattern without_losses(GainGrid shape) {
  set_peak_gain(shape, directivity_dbi(shape));
  return {std::move(shape), false};
}

}  // namespace rfsim
