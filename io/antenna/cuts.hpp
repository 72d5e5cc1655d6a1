#pragma once
// From the cuts and rows that pattern files hold to a grid over the sphere.

#include <map>

#include "base/range.hpp"
#include "rfsim/antenna.hpp"
#include "rfsim/error.hpp"

namespace rfsim {

inline constexpr Range kPatternGainRange{Unit::dbi, -1000, 80};

/// Decibels against an angle that goes once round.
struct PatternCut {
  std::map<double, double> samples;

  /// Of two values at one angle, the first stays.
  void add(double angle_deg, double value);
  [[nodiscard]] double at(double angle_deg) const;
  /// The angle of the least value within `reach` of 0; of equal ones, the nearest to 0.
  [[nodiscard]] double angle_of_least(double reach_deg) const;
  [[nodiscard]] double least() const;
  [[nodiscard]] double greatest() const;
  [[nodiscard]] double widest_gap_deg() const;
};

/// Losses below the peak. The horizontal angle runs clockwise from the boresight, the vertical one downwards from the
/// horizon. Neither cut is empty.
struct LossCuts {
  PatternCut horizontal, vertical;

  /// For formats whose horizontal cut is level, and so misses a tilted beam.
  void pass_through_peak();
  /// For formats with only the front half of the vertical cut.
  void mirror_to_back();
};

/// The grid is as fine as the cuts need.
GainGrid interpolated_cuts(const LossCuts& cuts, double peak_dbi, const Location& where, Warnings& warnings);

/// Gains in a cut of azimuth for each elevation.
using GainRows = std::map<double, PatternCut>;

/// Likewise. Warns of a part of the sphere that is left out, or a gap in azimuth over `widest_gap_deg`.
GainGrid interpolated_rows(const GainRows& rows, double widest_gap_deg, const Location& where, Warnings& warnings);

float peak_gain_dbi(const GainGrid& grid);
void set_peak_gain(GainGrid& grid, double gain_dbi);
/// The peak gain that the shape has without losses.
double directivity_dbi(const GainGrid& grid);
/// How far the peak lies below the horizon; of equal peaks, the nearest to it.
double beam_tilt_deg(const GainGrid& grid);
/// Lowers the pattern at every azimuth, as an electrical tilt does.
GainGrid tilted_down(const GainGrid& grid, double by_deg);

}  // namespace rfsim
