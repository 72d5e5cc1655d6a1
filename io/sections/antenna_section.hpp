#pragma once

#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "io/antenna/pattern_file.hpp"
#include "io/format/checksum.hpp"
#include "io/sections/landscape.hpp"
#include "sim/physics/antenna.hpp"

namespace rfsim {

/// Reads `antenna:` sections, and each pattern file only once.
class AntennaReader {
 public:
  explicit AntennaReader(Warnings& warnings) : warnings_(warnings) {}

  /// The antenna of a section that may have one. The frequency chooses among those of a pattern file.
  Antenna antenna_of(const Node& owner, double frequency_hz, Landscape& land);

 private:
  void read_file(const Node& node, double frequency_hz, Antenna& antenna);
  [[nodiscard]] GainGrid changed(const FilePattern& pattern, const Antenna& antenna, const Node& node);

  Warnings& warnings_;
  std::map<std::pair<std::string, double>, FilePattern> files_;  ///< By name and frequency.
  std::map<std::tuple<const FilePattern*, std::optional<double>, std::optional<double>>,
           std::shared_ptr<const GainGrid>>
      grids_;
  std::set<std::string> warned_;
};

/// Whether the value of `pattern:` is a file rather than a built-in name.
bool names_pattern_file(const Node& pattern);

/// Whoever tilts a pattern file so far knows that its beam does not lie along the boresight, and needs no warning.
inline bool is_turned_on_end(double downtilt_deg) {
  return std::abs(downtilt_deg) > 45;
}

/// The keys of `pattern: sector`.
const std::vector<std::string>& sector_keys();
bool suits_pattern_file(const std::string& sector_key);

/// In the order of the enumerators.
std::vector<std::string> pattern_names();

Node antenna_node(const Antenna& antenna);
/// Adds all that antenna_node() writes, in a fraction of its time.
void add_antenna(const Antenna& antenna, Checksum& sum);

}  // namespace rfsim
