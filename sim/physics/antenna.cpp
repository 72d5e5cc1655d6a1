#include "sim/physics/antenna.hpp"

#include <algorithm>

#include "rfsim/error.hpp"
#include "sim/scene/checks.hpp"

namespace rfsim {
namespace {

constexpr double kAntennaDegree = kPi<double> / 180;

void orient_antenna(const Antenna& antenna, AntennaModel& model) {
  const double azimuth = antenna.azimuth_deg * kAntennaDegree;
  const double tilt = antenna.downtilt_deg * kAntennaDegree;
  const double roll = antenna.roll_deg * kAntennaDegree;
  const Vec3d forward{std::sin(azimuth) * std::cos(tilt), std::cos(azimuth) * std::cos(tilt), -std::sin(tilt)};
  const Vec3d left{-std::cos(azimuth), std::sin(azimuth), 0};
  const Vec3d up = cross(forward, left);
  model.forward = forward.as<float>();
  model.left = (left * std::cos(roll) + up * std::sin(roll)).as<float>();
  model.up = (up * std::cos(roll) - left * std::sin(roll)).as<float>();
}

void polarize_antenna(Polarization polarization, AntennaModel& model) {
  if (polarization == Polarization::horizontal) {
    model.slant_cos[0] = 0;
    model.slant_sin[0] = 1;
  } else if (polarization == Polarization::cross) {
    model.slant_cos[0] = model.slant_cos[1] = model.slant_sin[1] = std::sqrt(0.5F);
    model.slant_sin[0] = -std::sqrt(0.5F);
  }
}

void shape_sector(const SectorShape& sector, AntennaModel& model) {
  model.shape = ElementShape::sector;
  model.boresight_dbi = sector.gain_dbi;
  model.front_to_back_db = sector.front_to_back_db;
  model.horizontal_curvature = 12 / square(sector.h_beamwidth_deg * kAntennaDegree);
  model.vertical_curvature = 12 / square(sector.v_beamwidth_deg * kAntennaDegree);
  model.electrical_tilt_rad = sector.electrical_tilt_deg * kAntennaDegree;
  model.peak_gain = std::pow(10.0, sector.gain_dbi / 10);
}

const GainGrid& checked_grid(const Antenna& antenna) {
  const GainGrid* grid = antenna.grid.get();
  if (grid == nullptr || grid->gain_dbi.empty() || grid->gain_dbi.size() != size_t{grid->rows} * grid->columns) {
    throw InputError("antenna pattern '" + antenna.pattern_file + "' has no complete grid of gains");
  }
  return *grid;
}

/// Remembers the last grid, which many thousands of receivers may share.
float peak_dbi(const std::shared_ptr<const GainGrid>& grid) {
  thread_local std::weak_ptr<const GainGrid> known;
  thread_local float peak = 0;
  if (known.lock() != grid) {
    known = grid;
    peak = *std::max_element(grid->gain_dbi.begin(), grid->gain_dbi.end());
  }
  return peak;
}

void shape_element(const Antenna& antenna, const float* table, AntennaModel& model) {
  switch (antenna.pattern) {
    case Pattern::isotropic:
      return;
    case Pattern::dipole:
      model.shape = ElementShape::dipole;
      model.peak_gain = 1.5F;
      return;
    case Pattern::half_wave_dipole:
      model.shape = ElementShape::half_wave_dipole;
      model.peak_gain = 1.641F;
      return;
    case Pattern::tr38901:
      return shape_sector(kTr38901Shape, model);
    case Pattern::sector:
      return shape_sector(antenna.sector, model);
    case Pattern::file:
      const GainGrid& grid = checked_grid(antenna);
      model.shape = ElementShape::table;
      model.table_rows = grid.rows;
      model.table_columns = grid.columns;
      model.table_dbi = table;
      model.peak_gain = std::pow(10.0F, peak_dbi(antenna.grid) / 10);
  }
}

/// How many numbers the weights take in the table.
size_t weight_numbers(const Antenna& antenna) {
  return 2 * (antenna.weights.empty() ? antenna.array.positions.size() : antenna.weights.size());
}

void arrange_array(const Antenna& antenna, const float* table, AntennaModel& model) {
  const ArrayLayout& array = antenna.array;
  model.array_rows = array.positions.empty() ? array.rows : 1;
  model.array_columns = array.elements() / model.array_rows;
  model.row_spacing_rad = 2 * kPi<double> * array.row_spacing_wavelengths.value_or(array.spacing_wavelengths);
  model.column_spacing_rad = 2 * kPi<double> * array.column_spacing_wavelengths.value_or(array.spacing_wavelengths);
  model.peak_gain *= std::max<size_t>(model.elements(), antenna.weights.size());
  if (weight_numbers(antenna) > 0) model.weights = table + size_t{model.table_rows} * model.table_columns;
  if (!array.positions.empty()) model.positions = model.weights + weight_numbers(antenna);
  if (antenna.weights.size() > model.elements()) model.port_stride = 2 * model.elements();
  if (!antenna.weights.empty()) {
    model.steering_forward = 0;
  } else if (antenna.steering) {
    const double azimuth = antenna.steering->azimuth_deg * kAntennaDegree;
    const double tilt = antenna.steering->downtilt_deg * kAntennaDegree;
    model.steering_forward = std::cos(azimuth) * std::cos(tilt);
    model.steering_left = -std::sin(azimuth) * std::cos(tilt);
    model.steering_up = -std::sin(tilt);
  }
}

}  // namespace

std::vector<float> antenna_table(const Antenna& antenna) {
  std::vector<float> table;
  if (antenna.pattern == Pattern::file) table = checked_grid(antenna).gain_dbi;
  const std::vector<Vec3d>& positions = antenna.array.positions;
  if (weight_numbers(antenna) == 0) return table;

  const std::vector<std::complex<double>> weights =
      antenna.weights.empty() ? std::vector<std::complex<double>>(positions.size(), 1) : antenna.weights;
  if (const Fault fault = antenna.weights.empty() ? Fault() : weights_fault(antenna))
    throw InputError("weights: " + *fault);
  const double scale = weight_scale(weights, antenna.array);
  for (const auto& weight : weights) {
    table.push_back(weight.real() * scale);
    table.push_back(weight.imag() * scale);
  }
  for (const Vec3d position : positions) {
    for (int axis = 0; axis < 3; ++axis) table.push_back(2 * kPi<double> * position[axis]);
  }
  return table;
}

double weight_scale(const std::vector<std::complex<double>>& weights, const ArrayLayout& array) {
  double power = 0;
  for (const auto& weight : weights) power += std::norm(weight);
  return std::sqrt(static_cast<double>(weights.size()) / array.elements() / power);
}

HostAntenna::HostAntenna(const Antenna& antenna)
    : table_(antenna_table(antenna)), beams_(beam_models(antenna, table_.data())), has_beams_(!antenna.beams.empty()) {}

std::vector<Vec3d> element_offsets(const Antenna& antenna) {
  Antenna bare = antenna;
  bare.pattern = Pattern::isotropic;  // Spares a copy of its gains.
  bare.beams.clear();
  const HostAntenna host(bare);
  std::vector<Vec3d> offsets(antenna.array.elements());
  for (uint32_t element = 0; element < offsets.size(); ++element)
    offsets[element] = element_offset(host.model(), element);
  return offsets;
}

std::vector<double> antenna_numbers(const Antenna& antenna) {
  // By binding, so that a new member cannot be forgotten here.
  const auto& [pattern, sector, file, grid, polarization, azimuth, downtilt, roll, array, steering, weights, file_gain,
               file_tilt, beams, look_at] = antenna;
  constexpr double kUnset = 1e300;
  const Steering beam = steering.value_or(Steering{kUnset, kUnset});
  std::vector<double> numbers{static_cast<double>(pattern),
                              sector.gain_dbi,
                              sector.h_beamwidth_deg,
                              sector.v_beamwidth_deg,
                              sector.front_to_back_db,
                              sector.electrical_tilt_deg,
                              static_cast<double>(polarization),
                              azimuth,
                              downtilt,
                              roll,
                              static_cast<double>(array.rows),
                              static_cast<double>(array.columns),
                              array.spacing_wavelengths,
                              array.row_spacing_wavelengths.value_or(kUnset),
                              array.column_spacing_wavelengths.value_or(kUnset),
                              static_cast<double>(array.positions.size()),
                              beam.azimuth_deg,
                              beam.downtilt_deg,
                              file_gain.value_or(kUnset),
                              file_tilt.value_or(kUnset),
                              static_cast<double>(weights.size())};
  for (const auto& weight : weights) numbers.insert(numbers.end(), {weight.real(), weight.imag()});
  for (const Vec3d place : array.positions) numbers.insert(numbers.end(), {place.x, place.y, place.z});
  for (const Steering& each : beams) numbers.insert(numbers.end(), {each.azimuth_deg, each.downtilt_deg});
  return numbers;
}

AntennaModel antenna_model(const Antenna& antenna, const float* table) {
  AntennaModel model;
  orient_antenna(antenna, model);
  model.ports = antenna.polarizations();
  polarize_antenna(antenna.polarization, model);
  shape_element(antenna, table, model);
  arrange_array(antenna, table, model);
  model.plain = antenna.pattern == Pattern::isotropic && antenna.polarization == Polarization::vertical &&
                antenna.downtilt_deg == 0 && antenna.roll_deg == 0;
  return model;
}

std::vector<AntennaModel> beam_models(const Antenna& antenna, const float* table) {
  if (antenna.beams.empty()) return {antenna_model(antenna, table)};
  std::vector<AntennaModel> models;
  Antenna steered = antenna;
  for (const Steering& beam : antenna.beams) {
    steered.steering = beam;
    models.push_back(antenna_model(steered, table));
  }
  return models;
}

}  // namespace rfsim
