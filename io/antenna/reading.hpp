#pragma once
// What the readers of pattern files share.

#include <optional>
#include <string_view>

#include "io/antenna/cuts.hpp"
#include "io/antenna/pattern_file.hpp"

namespace rfsim {

/// With either decimal mark, and no larger than an angle or a level can be.
std::optional<double> pattern_number(std::string_view word);

/// The numbers of a line, however they are divided; nothing if it holds anything else. A comma is a decimal mark where
/// something else divides the numbers, or where `expected` is 1.
std::optional<std::vector<double>> numbers_of_line(std::string_view line, size_t expected = 0);

/// The index of the frequency to read, of at least one. Warns if that is a choice, and far from the one wanted.
size_t nearest_frequency(const std::vector<double>& frequencies_hz, const PatternText& source);

/// Of a power, with a floor for nulls.
double level_db(double linear);

FilePattern without_losses(GainGrid shape);

}  // namespace rfsim
