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
  bool quick = false;
  JobRequest job;  ///< The options, of which other commands take some. For an export, `out` is the file.
};

/// Throws InputError for anything that is wrong, or that would have no effect.
Arguments parse_arguments(int argc, const char* const* argv);

}  // namespace rfsim
