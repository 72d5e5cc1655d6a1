#include "io/antenna/cuts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "rfsim/kernel/vec.hpp"

namespace rfsim {
namespace {

double within_one_turn(double angle_deg) {
  const double angle = std::fmod(angle_deg, 360);
  return angle < 0 ? std::fmod(angle + 360, 360) : angle;
}

/// Chooses the fewest steps per degree that keep the samples of some cuts.
class Resolution {
 public:
  /// What lies more than 40 dB below the peak is the noise of the measurement.
  void keep(const PatternCut& cut, double peak) {
    while (miss_db(cut, peak) > 0.05 && choice_ + 1 < std::size(kStepsPerDegree)) ++choice_;
    worst_db_ = std::max(worst_db_, miss_db(cut, peak));
  }
  [[nodiscard]] uint32_t steps() const { return kStepsPerDegree[choice_]; }

  void warn_if_coarse(const Location& where, Warnings& warnings) const {
    if (worst_db_ < 1) return;
    warnings.add("pattern_coarsened", where,
                 fmt::format("the pattern is kept in steps of {:g} degrees, which miss its detail by up to {:.1f} dB",
                             1.0 / steps(), worst_db_));
  }

 private:
  [[nodiscard]] double miss_db(const PatternCut& cut, double peak) const {
    double worst = 0;
    for (const auto& [angle, value] : cut.samples) {
      if (std::abs(value - peak) > 40) continue;
      const double below = std::floor(angle * steps());
      const double kept = std::lerp(cut.at(below / steps()), cut.at((below + 1) / steps()), angle * steps() - below);
      worst = std::max(worst, std::abs(kept - value));
    }
    return worst;
  }

  static constexpr uint32_t kStepsPerDegree[] = {1, 2, 4, 5, 10, 20};
  size_t choice_ = 0;
  double worst_db_ = 0;
};

GainGrid empty_grid(const Resolution& down, const Resolution& round, const Location& where, Warnings& warnings) {
  down.warn_if_coarse(where, warnings);
  round.warn_if_coarse(where, warnings);
  GainGrid grid{180 * down.steps() + 1, 360 * round.steps(), {}};
  grid.gain_dbi.reserve(size_t{grid.rows} * grid.columns);
  return grid;
}

double row_tilt_deg(const GainGrid& grid, size_t row) {
  return 180.0 * static_cast<double>(row) / (grid.rows - 1) - 90;
}

std::vector<double> sampled_round(const PatternCut& cut, const GainGrid& grid) {
  std::vector<double> values(grid.columns);
  for (uint32_t column = 0; column < grid.columns; ++column) values[column] = cut.at(360.0 * column / grid.columns);
  return values;
}

}  // namespace

void PatternCut::add(double angle_deg, double value) {
  samples.emplace(within_one_turn(angle_deg), value);
}

double PatternCut::at(double angle_deg) const {
  const double angle = within_one_turn(angle_deg);
  const auto above = samples.upper_bound(angle);
  const auto& next = above == samples.end() ? *samples.begin() : *above;
  const auto& last = above == samples.begin() ? *samples.rbegin() : *std::prev(above);
  const double step = within_one_turn(next.first - last.first);
  return step == 0 ? last.second
                   : last.second + (next.second - last.second) * within_one_turn(angle - last.first) / step;
}

double PatternCut::angle_of_least(double reach_deg) const {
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

double PatternCut::greatest() const {
  return std::max_element(samples.begin(), samples.end(), [](auto a, auto b) { return a.second < b.second; })->second;
}

double PatternCut::widest_gap_deg() const {
  double widest = 0, last = samples.rbegin()->first - 360;
  for (const auto& sample : samples) widest = std::max(widest, sample.first - std::exchange(last, sample.first));
  return widest;
}

double PatternCut::least() const {
  return at(angle_of_least(180));
}

void LossCuts::pass_through_peak() {
  for (PatternCut* cut : {&horizontal, &vertical}) {
    const double least = cut->least();
    for (auto& sample : cut->samples) sample.second -= least;
  }
}

void LossCuts::mirror_to_back() {
  for (const auto& [angle, loss] : std::map(vertical.samples)) vertical.add(180 - angle, loss);
}

// Both cuts pass through the peak of the beam. The vertical one, its front half giving way to its back half with
// azimuth, is added to the horizontal one, so that each is kept and the front-to-back ratio counts once.
GainGrid interpolated_cuts(const LossCuts& cuts, double peak_dbi, const Location& where, Warnings& warnings) {
  const PatternCut &horizontal = cuts.horizontal, &vertical = cuts.vertical;
  const double beam_azimuth = horizontal.angle_of_least(180), beam_tilt = vertical.angle_of_least(89);
  const double deepest = std::max(horizontal.greatest(), vertical.greatest());
  Resolution rows, columns;
  rows.keep(vertical, vertical.least());
  columns.keep(horizontal, horizontal.least());
  GainGrid grid = empty_grid(rows, columns, where, warnings);
  const std::vector<double> round = sampled_round(horizontal, grid);
  std::vector<double> backwards(grid.columns);
  for (uint32_t column = 0; column < grid.columns; ++column)
    backwards[column] = std::abs(std::remainder(360.0 * column / grid.columns - beam_azimuth, 360)) / 180;
  for (uint32_t row = 0; row < grid.rows; ++row) {
    const double down = row_tilt_deg(grid, row);
    const double front = vertical.at(down) - vertical.at(beam_tilt);
    const double back = std::max(0.0, vertical.at(180 - down) - vertical.at(180 - beam_tilt));
    // Straight up and straight down, azimuth means nothing.
    const double polar = std::pow((down - beam_tilt) / (std::copysign(90, down - beam_tilt) - beam_tilt), 4);
    const double at_pole = horizontal.at(beam_azimuth) + front;
    for (uint32_t column = 0; column < grid.columns; ++column) {
      const double loss = round[column] + std::lerp(front, back, backwards[column]);
      grid.gain_dbi.push_back(static_cast<float>(peak_dbi - std::min(deepest, std::lerp(loss, at_pole, polar))));
    }
  }
  return grid;
}

GainGrid interpolated_rows(const GainRows& rows, double widest_gap_deg, const Location& where, Warnings& warnings) {
  if (rows.empty()) throw InputError(where, "the pattern has no gains");
  bool partial = rows.begin()->first > -80 || rows.rbegin()->first < 80;
  PatternCut ridge;
  for (const auto& [elevation, cut] : rows) {
    partial = partial || (std::abs(elevation) < 90 && cut.widest_gap_deg() > widest_gap_deg);
    ridge.add(elevation, cut.greatest());
  }
  if (partial)
    warnings.add("pattern_incomplete", where,
                 "the pattern leaves out part of the sphere, which is filled in from its borders");
  const double peak = ridge.greatest();
  Resolution down, round;
  down.keep(ridge, peak);
  for (const auto& row : rows) round.keep(row.second, peak);

  GainGrid grid = empty_grid(down, round, where, warnings);
  const PatternCut *last_above = nullptr, *last_below = nullptr;
  std::vector<double> upper, lower;
  for (uint32_t row = 0; row < grid.rows; ++row) {
    const double elevation = -row_tilt_deg(grid, row);
    const auto next = rows.upper_bound(elevation);
    const auto above = next == rows.end() ? std::prev(next) : next,
               below = next == rows.begin() ? next : std::prev(next);
    if (std::exchange(last_above, &above->second) != &above->second) upper = sampled_round(above->second, grid);
    if (std::exchange(last_below, &below->second) != &below->second) lower = sampled_round(below->second, grid);
    const double share = above == below ? 0 : (elevation - below->first) / (above->first - below->first);
    for (uint32_t column = 0; column < grid.columns; ++column)
      grid.gain_dbi.push_back(static_cast<float>(std::lerp(lower[column], upper[column], share)));
  }
  return grid;
}

float peak_gain_dbi(const GainGrid& grid) {
  return std::ranges::max(grid.gain_dbi);
}

void set_peak_gain(GainGrid& grid, double gain_dbi) {
  const auto more = static_cast<float>(gain_dbi - peak_gain_dbi(grid));
  for (float& gain : grid.gain_dbi) gain += more;
}

// Balanis, Antenna Theory, equation (2-22): the peak over the mean of the sphere.
double directivity_dbi(const GainGrid& grid) {
  const float peak = peak_gain_dbi(grid);
  double sum = 0, weights = 0;
  for (size_t row = 0; row < grid.rows; ++row) {
    const double weight = std::cos(row_tilt_deg(grid, row) * kPi<double> / 180);
    for (size_t column = 0; column < grid.columns; ++column)
      sum += weight * std::pow(10.0F, (grid.gain_dbi[row * grid.columns + column] - peak) / 10);
    weights += weight * grid.columns;
  }
  return std::min(10 * std::log10(weights / sum), kPatternGainRange.max);
}

double beam_tilt_deg(const GainGrid& grid) {
  const float peak = peak_gain_dbi(grid);
  double nearest = kFar;
  for (size_t i = 0; i < grid.gain_dbi.size(); ++i) {
    if (grid.gain_dbi[i] != peak) continue;
    if (const double tilt = row_tilt_deg(grid, i / grid.columns); std::abs(tilt) < std::abs(nearest)) nearest = tilt;
  }
  return nearest;
}

GainGrid tilted_down(const GainGrid& grid, double by_deg) {
  GainGrid tilted = grid;
  for (size_t row = 0; row < grid.rows; ++row) {
    const double from = std::clamp(static_cast<double>(row) - by_deg * (grid.rows - 1) / 180, 0.0, grid.rows - 1.0);
    const size_t upper = std::min<size_t>(static_cast<size_t>(from), grid.rows - 2);
    for (size_t column = 0; column < grid.columns; ++column) {
      const float* gain = &grid.gain_dbi[upper * grid.columns + column];
      tilted.gain_dbi[row * grid.columns + column] =
          std::lerp(gain[0], gain[grid.columns], static_cast<float>(from - static_cast<double>(upper)));
    }
  }
  return tilted;
}

}  // namespace rfsim
