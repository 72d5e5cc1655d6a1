#include "io/scene/antenna_section.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.hpp"
#include "io/format/output_file.hpp"
#include "io/scene/landscape.hpp"
#include "io/scene/pattern_file.hpp"
#include "sim/scene/checks.hpp"
#include "sim/scene/ranges.hpp"

namespace rfsim {
namespace {

// In the order of the enumerators.
std::vector<std::string> pattern_names() {
  return {"isotropic", "dipole", "half_wave_dipole", "tr38901", "sector"};
}

std::vector<std::string> polarization_names() {
  return {"V", "H", "cross", "VH"};
}

void read_sector(const Node& node, Antenna& antenna) {
  for (const std::string& key : sector_keys()) {
    if (antenna.pattern != Pattern::sector && node.has(key)) node.at(key).fail("only 'pattern: sector' takes this");
  }
  SectorShape& sector = antenna.sector;
  node.read("gain", sector.gain_dbi, ranges::kAntennaGain);
  node.read("h_beamwidth", sector.h_beamwidth_deg, ranges::kHorizontalBeamwidth);
  node.read("v_beamwidth", sector.v_beamwidth_deg, ranges::kVerticalBeamwidth);
  node.read("front_to_back", sector.front_to_back_db, ranges::kFrontToBack);
  node.read("electrical_tilt", sector.electrical_tilt_deg, ranges::kTilt);
}

ArrayLayout read_array(const Node& node) {
  node.allow({"rows", "cols", "spacing"});
  ArrayLayout array;
  node.read("rows", array.rows, ranges::kArraySide);
  node.read("cols", array.columns, ranges::kArraySide);
  node.read("spacing", array.spacing_wavelengths, ranges::kArraySpacing);
  if (const auto fault = array_fault(array)) node.fail(*fault);
  return array;
}

std::vector<std::complex<double>> read_weights(const Node& node, const ArrayLayout& array) {
  std::vector<std::complex<double>> weights;
  for (const Node& item : node.items()) {
    const auto parts =
        item.is_list() ? item.numbers(2, ranges::kWeight) : std::vector{item.number(ranges::kWeight), 0.0};
    weights.emplace_back(parts[0], parts[1]);
  }
  if (const auto fault = weights_fault(weights, array)) node.fail(*fault);
  return weights;
}

}  // namespace

const std::vector<std::string>& sector_keys() {
  static const std::vector<std::string> keys{"gain", "h_beamwidth", "v_beamwidth", "front_to_back", "electrical_tilt"};
  return keys;
}

bool names_pattern_file(const Node& pattern) {
  return pattern.text().find_first_of("./\\") != std::string::npos;
}

void AntennaReader::read_pattern(const Node& node, Antenna& antenna) {
  if (!names_pattern_file(node)) {
    antenna.pattern = static_cast<Pattern>(node.choice(pattern_names()));
    return;
  }
  antenna.pattern = Pattern::file;
  antenna.pattern_file = node.file().string();
  auto& grid = grids_[antenna.pattern_file];
  if (!grid) grid = std::make_shared<GainGrid>(read_pattern_file(antenna.pattern_file, warnings_));
  antenna.grid = grid;
}

Antenna AntennaReader::antenna_of(const Node& owner) {
  Antenna antenna;
  if (!owner.has("antenna")) return antenna;
  const Node& node = owner.at("antenna");
  std::vector<std::string> keys{"pattern", "polarization", "azimuth",  "downtilt",
                                "roll",    "array",        "steering", "weights"};
  keys.insert(keys.end(), sector_keys().begin(), sector_keys().end());
  node.allow(keys);
  if (const Node* pattern = node.find("pattern")) read_pattern(*pattern, antenna);
  read_sector(node, antenna);
  node.read("polarization", antenna.polarization, polarization_names());
  node.read("azimuth", antenna.azimuth_deg, ranges::kAngle);
  node.read("downtilt", antenna.downtilt_deg, ranges::kTilt);
  node.read("roll", antenna.roll_deg, ranges::kAngle);
  if (const Node* array = node.find("array")) antenna.array = read_array(*array);
  if (const Node* weights = node.find("weights")) antenna.weights = read_weights(*weights, antenna.array);
  if (const Node* steering = node.find("steering")) {
    if (node.has("weights")) steering->fail("give either steering or weights, not both");
    if (antenna.array.rows * antenna.array.columns == 1) steering->fail("only an array of several elements can steer");
    steering->allow({"azimuth", "downtilt"});
    Steering& beam = antenna.steering.emplace();
    steering->read("azimuth", beam.azimuth_deg, ranges::kAngle);
    steering->read("downtilt", beam.downtilt_deg, ranges::kTilt);
  }
  return antenna;
}

Node antenna_node(const Antenna& antenna) {
  Node node;
  node.set("pattern", antenna.pattern == Pattern::file ? antenna.pattern_file
                                                       : pattern_names()[static_cast<size_t>(antenna.pattern)]);
  if (antenna.pattern == Pattern::sector) {
    const SectorShape& sector = antenna.sector;
    node.set("gain", sector.gain_dbi).set("h_beamwidth", sector.h_beamwidth_deg);
    node.set("v_beamwidth", sector.v_beamwidth_deg).set("front_to_back", sector.front_to_back_db);
    node.set("electrical_tilt", sector.electrical_tilt_deg);
  }
  node.set("polarization", polarization_names()[static_cast<size_t>(antenna.polarization)]);
  node.set("azimuth", std::fmod(antenna.azimuth_deg, 360)).set("downtilt", antenna.downtilt_deg);
  node.set("roll", antenna.roll_deg);
  const ArrayLayout& array = antenna.array;
  node.set("array",
           Node().set("rows", array.rows).set("cols", array.columns).set("spacing", array.spacing_wavelengths));
  if (const auto& beam = antenna.steering) {
    node.set("steering", Node().set("azimuth", beam->azimuth_deg).set("downtilt", beam->downtilt_deg));
  }
  Node weights = Node::list();
  for (const auto& weight : antenna.weights)
    weights.children().push_back(Node::of(std::vector{weight.real(), weight.imag()}));
  if (!antenna.weights.empty()) node.set("weights", weights);
  return node;
}

void add_antenna(const Antenna& antenna, Checksum& sum) {
  // By binding, so that a new member cannot be forgotten here.
  const auto& [pattern, sector, file, grid, polarization, azimuth, downtilt, roll, array, steering, weights] = antenna;
  const Steering beam = steering.value_or(Steering{NAN, NAN});
  sum.add(bytes_of(std::array<double, 15>{static_cast<double>(pattern), sector.gain_dbi, sector.h_beamwidth_deg,
                                          sector.v_beamwidth_deg, sector.front_to_back_db, sector.electrical_tilt_deg,
                                          static_cast<double>(polarization), azimuth, downtilt, roll,
                                          static_cast<double>(array.rows), static_cast<double>(array.columns),
                                          array.spacing_wavelengths, beam.azimuth_deg, beam.downtilt_deg}));
  sum.add(file);
  sum.add(bytes_of(weights));
}

}  // namespace rfsim
