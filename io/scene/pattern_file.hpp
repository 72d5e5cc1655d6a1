#pragma once

#include <filesystem>
#include <string>

#include "rfsim/error.hpp"
#include "sim/physics/antenna.hpp"

namespace rfsim {

/// Reads an antenna pattern in either form below, told apart by what the file holds.
GainGrid read_pattern_file(const std::filesystem::path& file, Warnings& warnings);

/// MSI/Planet: the peak gain, and a horizontal and a vertical cut of losses, which are interpolated to 3D.
GainGrid parse_msi_pattern(const std::string& text, const std::string& name, Warnings& warnings);

/// Gains in dBi on a grid: the columns `azimuth`, `elevation` and `gain`, or a matrix with azimuths along its first
/// row and elevations down its first column.
GainGrid parse_csv_pattern(const std::string& text, const std::string& name, Warnings& warnings);

}  // namespace rfsim
