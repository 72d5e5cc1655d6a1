#pragma once

#include <map>

#include "io/format/checksum.hpp"
#include "io/scene/yaml.hpp"
#include "sim/physics/antenna.hpp"

namespace rfsim {

/// Reads `antenna:` sections, and each pattern file only once.
class AntennaReader {
 public:
  explicit AntennaReader(Warnings& warnings) : warnings_(warnings) {}

  /// The antenna of a section that may have one.
  Antenna antenna_of(const Node& owner);

 private:
  void read_pattern(const Node& node, Antenna& antenna);

  Warnings& warnings_;
  std::map<std::string, std::shared_ptr<const GainGrid>> grids_;
};

/// Whether the value of `pattern:` is a file rather than a built-in name.
bool names_pattern_file(const Node& pattern);

/// Keys that only `pattern: sector` takes.
const std::vector<std::string>& sector_keys();

Node antenna_node(const Antenna& antenna);
/// Adds all that antenna_node() writes, in a fraction of its time.
void add_antenna(const Antenna& antenna, Checksum& sum);

}  // namespace rfsim
