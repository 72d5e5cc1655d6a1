#include "io/sections/antenna_section.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.hpp"
#include "io/antenna/cuts.hpp"
#include "io/antenna/pattern_file.hpp"
#include "io/format/output_file.hpp"
#include "io/sections/plain_keys.hpp"
#include "io/sections/route.hpp"
#include "sim/physics/antenna.hpp"
#include "sim/scene/checks.hpp"
#include "sim/scene/ranges.hpp"

namespace rfsim {
namespace {

void read_sector(const Node& node, Antenna& antenna) {
  for (const std::string& key : sector_keys()) {
    if (antenna.pattern == Pattern::sector || !node.has(key) ||
        (antenna.pattern == Pattern::file && suits_pattern_file(key)))
      continue;
    node.at(key).fail(std::string("only 'pattern: sector' takes this") +
                      (suits_pattern_file(key) ? ", or a pattern file" : "") +
                      (node.has("pattern") ? ""
                                           : "; none is given. For a table, write 'defaults: {pattern: sector}', or a "
                                             "pattern for each model under 'patterns:'"));
  }
  if (antenna.pattern == Pattern::sector) read_keys(node, keys::sector(), antenna.sector);
}

ArrayLayout read_array(const Node& node) {
  static const std::vector<std::string> allowed = names_of(keys::array(), {"positions"});
  node.allow(allowed);
  ArrayLayout array;
  read_keys(node, keys::array(), array);
  if (const Node* positions = node.find("positions")) {
    if (node.entries().size() > 1) positions->fail("they replace rows, columns and spacings; give one or the other");
    if (!ranges::kArraySide.holds(positions->items().size()))
      positions->fail("their number must be " + ranges::kArraySide.text());
    for (const Node& item : positions->items()) array.positions.push_back(read_vector(item, ranges::kElementPosition));
    array.columns = static_cast<uint32_t>(array.positions.size());
  }
  if (const auto fault = array_fault(array)) node.fail(*fault);
  return array;
}

Node array_node(const ArrayLayout& array) {
  Node node, positions = Node::list();
  for (const Vec3d position : array.positions) positions.children().push_back(vector_node(position));
  return array.positions.empty() ? with_keys({}, keys::array(), array) : node.set("positions", positions);
}

std::shared_ptr<const LookAt> read_look_at(const Node& antenna, Landscape& land) {
  const Node* target = antenna.find("look_at");
  if (target == nullptr) return nullptr;
  for (const char* key : {"azimuth", "downtilt"}) {
    if (antenna.has(key)) antenna.at(key).fail("look_at gives this; leave out one of the two");
  }
  if (!target->is_scalar()) return std::make_shared<LookAt>(LookAt{"", land.position(*target)});
  if (target->text().empty()) target->fail("give a name or a position");
  return std::make_shared<LookAt>(LookAt{target->text()});
}

Steering read_steering(const Node& node) {
  node.allow(names_of(keys::steering()));
  Steering beam;
  read_keys(node, keys::steering(), beam);
  return beam;
}

void read_weights(const Node& node, Antenna& antenna) {
  for (const Node& item : node.items()) {
    const auto parts =
        item.is_list() ? item.numbers(2, ranges::kWeight) : std::vector{item.number(ranges::kWeight), 0.0};
    antenna.weights.emplace_back(parts[0], parts[1]);
  }
  if (const auto fault = weights_fault(antenna)) node.fail(*fault);
}

}  // namespace

std::vector<std::string> pattern_names() {
  return {"isotropic", "dipole", "half_wave_dipole", "tr38901", "sector"};
}

const std::vector<std::string>& sector_keys() {
  static const std::vector<std::string> names = names_of(keys::sector());
  return names;
}

bool suits_pattern_file(const std::string& sector_key) {
  return sector_key == "gain" || sector_key == "electrical_tilt";
}

bool names_pattern_file(const Node& pattern) {
  return pattern.text().find_first_of("./\\") != std::string::npos;
}

GainGrid AntennaReader::changed(const FilePattern& pattern, const Antenna& antenna, const Node& node) {
  const std::string name = in_quotes(std::filesystem::path(antenna.pattern_file).filename().string());
  const auto warn = [&](const char* kind, const std::string& message) {
    if (warned_.insert(kind + name).second) warnings_.add(kind, node.where(), message);
  };
  GainGrid grid = pattern.grid;
  const double own_gain = peak_gain_dbi(grid);
  if (!pattern.states_gain && !antenna.file_gain_dbi) {
    warn("gain_assumed", fmt::format("{} states no gain, so it gets the {:.1f} dBi that its shape has without losses; "
                                     "'gain:' beside 'pattern:' sets it",
                                     name, own_gain));
  }
  if (antenna.file_tilt_deg) {
    // A measured beam is seldom just where its data sheet has it.
    constexpr double kSameTiltDeg = 1;
    const double own = beam_tilt_deg(grid), more = *antenna.file_tilt_deg - own;
    if (own == 0 || std::abs(more) > kSameTiltDeg) grid = tilted_down(grid, more);
    if (std::abs(own) > kSameTiltDeg && std::abs(more) > kSameTiltDeg) {
      warn("pattern_changed",
           fmt::format("the beam of {} is tilted by {:g} degrees, and is moved to the electrical tilt of {:g}", name,
                       own, *antenna.file_tilt_deg));
    }
  }
  if (!antenna.file_gain_dbi) return grid;
  set_peak_gain(grid, *antenna.file_gain_dbi);
  if (pattern.states_gain && std::abs(own_gain - *antenna.file_gain_dbi) > 1) {
    warn("pattern_changed",
         fmt::format("{} has a gain of {:.1f} dBi, and gets {:g} dBi", name, own_gain, *antenna.file_gain_dbi));
  }
  return grid;
}

void AntennaReader::read_file(const Node& node, double frequency_hz, Antenna& antenna) {
  antenna.pattern = Pattern::file;
  antenna.pattern_file = node.at("pattern").file().string();
  node.read("gain", antenna.file_gain_dbi, ranges::kAntennaGain);
  node.read("electrical_tilt", antenna.file_tilt_deg, ranges::kTilt);
  const auto [file, is_new] = files_.try_emplace({antenna.pattern_file, frequency_hz});
  if (is_new) {
    Warnings found;
    file->second = read_pattern_file(antenna.pattern_file, frequency_hz, found);
    Warnings kept;
    const bool is_turned = node.has("downtilt") && is_turned_on_end(node.at("downtilt").number(ranges::kTilt));
    for (const Warning& warning : found.details()) {
      if (!is_turned || warning.kind != "pattern_axis_suspect") kept.add(warning);
    }
    warnings_.merge(kept);
  }
  auto& grid = grids_[{&file->second, antenna.file_gain_dbi, antenna.file_tilt_deg}];
  if (!grid) grid = std::make_shared<GainGrid>(changed(file->second, antenna, node));
  antenna.grid = grid;
}

Antenna AntennaReader::antenna_of(const Node& owner, double frequency_hz, Landscape& land) {
  Antenna antenna;
  if (!owner.has("antenna")) return antenna;
  const Node& node = owner.at("antenna");
  static const std::vector<std::string> allowed = names_of(
      keys::antenna(), names_of(keys::sector(), {"pattern", "array", "steering", "weights", "beams", "look_at"}));
  node.allow(allowed);
  if (node.has("pattern") && names_pattern_file(node.at("pattern"))) {
    read_file(node, frequency_hz, antenna);
  } else {
    node.read("pattern", antenna.pattern, pattern_names());
  }
  read_sector(node, antenna);
  read_keys(node, keys::antenna(), antenna);
  antenna.look_at = read_look_at(node, land);
  if (const Node* array = node.find("array")) antenna.array = read_array(*array);
  if (const Node* weights = node.find("weights")) read_weights(*weights, antenna);
  if (const Node* steering = node.find("steering")) {
    if (node.has("weights")) steering->fail("give either steering or weights, not both");
    if (antenna.array.rows * antenna.array.columns == 1) steering->fail("only an array of several elements can steer");
    antenna.steering = read_steering(*steering);
  }
  if (const Node* beams = node.find("beams")) {
    if (node.has("weights") || node.has("steering")) beams->fail("give only one of beams, steering and weights");
    if (antenna.array.rows * antenna.array.columns == 1) beams->fail("only an array of several elements has beams");
    if (!ranges::kBeams.holds(beams->items().size())) beams->fail("their number must be " + ranges::kBeams.text());
    for (const Node& beam : beams->items()) antenna.beams.push_back(read_steering(beam));
  }
  return antenna;
}

Node antenna_node(const Antenna& antenna) {
  Node node;
  node.set("pattern", antenna.pattern == Pattern::file ? antenna.pattern_file
                                                       : pattern_names()[static_cast<size_t>(antenna.pattern)]);
  if (antenna.pattern == Pattern::sector) node = with_keys(std::move(node), keys::sector(), antenna.sector);
  if (antenna.pattern == Pattern::file && antenna.file_gain_dbi) node.set("gain", *antenna.file_gain_dbi);
  if (antenna.pattern == Pattern::file && antenna.file_tilt_deg) node.set("electrical_tilt", *antenna.file_tilt_deg);
  node = with_keys(std::move(node), keys::antenna(), antenna);
  if (const auto& target = antenna.look_at) {
    node.erase("azimuth");
    node.erase("downtilt");
    node.set("look_at", target->name.empty() ? vector_node(target->point) : Node::of(target->name));
  }
  node.set("array", array_node(antenna.array));
  if (antenna.steering) node.set("steering", with_keys({}, keys::steering(), *antenna.steering));
  Node beams = Node::list();
  for (const Steering& beam : antenna.beams) beams.children().push_back(with_keys({}, keys::steering(), beam));
  if (!antenna.beams.empty()) node.set("beams", beams);
  Node weights = Node::list();
  for (const auto& weight : antenna.weights)
    weights.children().push_back(Node::of(std::vector{weight.real(), weight.imag()}));
  if (!antenna.weights.empty()) node.set("weights", weights);
  return node;
}

void add_antenna(const Antenna& antenna, Checksum& sum) {
  if (antenna.look_at) return sum.add(to_json(antenna_node(antenna)));
  sum.add(bytes_of(antenna_numbers(antenna)));
  sum.add(antenna.pattern_file);
}

}  // namespace rfsim
