#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "rfsim/antenna.hpp"
#include "rfsim/error.hpp"

namespace rfsim {

struct FilePattern {
  GainGrid grid;
  /// If the format gives only a shape, the grid has that of an antenna without losses.
  bool states_gain = true;
};

/// The text of a pattern file, and what its reader needs besides.
struct PatternText {
  const std::string& text;
  std::string name;
  double frequency_hz;  ///< Of a file with several frequencies, the nearest is read.
  Warnings& warnings;
};

/// Reads an antenna pattern in any form below, told apart by what the file holds.
FilePattern read_pattern_file(const std::filesystem::path& file, double frequency_hz, Warnings& warnings);

/// Those that a pattern file may have, with the dot.
const std::vector<std::string>& pattern_extensions();

/// MSI/Planet: the peak gain, and a horizontal and a vertical cut of losses, which are interpolated to 3D.
GainGrid parse_msi_pattern(const std::string& text, const std::string& name, Warnings& warnings);

/// Gains in dBi on a grid: the columns `azimuth`, `elevation` and `gain`, or a matrix with azimuths along its first
/// row and elevations down its first column.
GainGrid parse_csv_pattern(const std::string& text, const std::string& name, Warnings& warnings);

/// Whether the text starts as one of those two does.
bool is_gain_table(const std::string& text);

/// NSMA WG16.99.050, and TIA/EIA-804-B.
FilePattern parse_nsma_pattern(const PatternText& source);
/// Radio Mobile's three versions: 360, 540 or 720 levels in dB.
FilePattern parse_radio_mobile_pattern(const PatternText& source);
/// SPLAT's .az and .el files of field strengths. Either may be null.
FilePattern parse_splat_pattern(const PatternText* azimuths, const PatternText* elevations);

/// A table of gains by theta and phi, as HFSS and CST export it.
FilePattern parse_far_field_table(const PatternText& source);
/// HFSS's .ffd.
FilePattern parse_hfss_fields(const PatternText& source);
/// CST's .ffs.
FilePattern parse_cst_fields(const PatternText& source);

}  // namespace rfsim
