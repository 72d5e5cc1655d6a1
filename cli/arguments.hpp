#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "rfsim/job.hpp"

namespace rfsim {

enum class Command { print, run, check, export_geometry, sweep, compare, difference, devices, keys, init };

struct Arguments {
  Command command = Command::run;
  std::string text;  ///< For Command::print: the help or the version.
  /// The scene, the sweep's settings, the sweeps to compare, or the scene to create.
  std::vector<std::filesystem::path> files;
  std::optional<std::filesystem::path> sweep_scene;
  std::vector<std::string> overrides;
  std::filesystem::path out;  ///< A folder, or the file to export geometry to.
  BackendOptions backend{};
  std::string gpus;
  std::optional<CalibrationOptions> calibration;
  bool quick = false, optimize = false;
};

/// Throws InputError for anything that is wrong, or that would have no effect.
Arguments parse_arguments(int argc, const char* const* argv);

}  // namespace rfsim
