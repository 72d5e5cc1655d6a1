#include "app/calibration/model.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "sim/physics/antenna.hpp"

namespace rfsim {
namespace {

// Paths are traced with this roughness and then reweighted, so it must leave power in both kinds.
constexpr double kTracedScattering = 0.4;
// The shadowing that no model explains; sets how much one measurement counts against a starting value.
constexpr double kMeasurementSpreadDb = 6;
constexpr size_t kAntennaKnobs = 5;
constexpr std::array kReweightedKnobs{Knob::azimuth,     Knob::tilt,          Knob::h_beamwidth,
                                      Knob::v_beamwidth, Knob::front_to_back, Knob::clutter,
                                      Knob::scattering,  Knob::floor,         Knob::offset};

double ratio_of_db(double db) {
  return std::exp(db * 0.23025850929940457);
}

// Neighbours share their shadowing, so a dense drive test says less than its count of points suggests. The distance
// is that of 3GPP TR 38.901 Table 7.5-6, urban macro cells without line of sight.
double points_per_independent_sample(const Measurements& measurements, const PointSet& points) {
  constexpr double kCorrelationDistanceM = 50;
  std::set<std::pair<double, double>> squares;
  for (const uint32_t i : points) {
    const Vec3d at = measurements.points[i].position / kCorrelationDistanceM;
    squares.emplace(std::floor(at.x), std::floor(at.y));
  }
  return static_cast<double>(points.size()) / static_cast<double>(squares.size());
}

bool is_parametric(const Antenna& antenna) {
  return antenna.pattern == Pattern::sector || antenna.pattern == Pattern::tr38901;
}

SectorShape shape_of(const Antenna& antenna) {
  return antenna.pattern == Pattern::tr38901 ? kTr38901Shape : antenna.sector;
}

bool same_make(const Antenna& a, const Antenna& b) {
  const SectorShape x = shape_of(a), y = shape_of(b);
  return a.pattern == b.pattern && a.pattern_file == b.pattern_file && x.h_beamwidth_deg == y.h_beamwidth_deg &&
         x.v_beamwidth_deg == y.v_beamwidth_deg && x.front_to_back_db == y.front_to_back_db;
}

bool same_mount(const Transmitter& a, const Transmitter& b) {
  return length(a.position - b.position) < 1 && a.antenna.azimuth_deg == b.antenna.azimuth_deg &&
         a.antenna.downtilt_deg == b.antenna.downtilt_deg &&
         shape_of(a.antenna).electrical_tilt_deg == shape_of(b.antenna).electrical_tilt_deg;
}

double& setting_of(Antenna& antenna, size_t knob) {
  return *std::array{&antenna.azimuth_deg, &antenna.downtilt_deg, &antenna.sector.h_beamwidth_deg,
                     &antenna.sector.v_beamwidth_deg, &antenna.sector.front_to_back_db}[knob];
}

}  // namespace

/// The unknowns in the form that predictions use.
struct CalibrationModel::Weighting {
  std::vector<double> values;
  std::vector<AntennaModel> antennas;
  std::array<float, kMaxDepth + 1> by_reflections{};
  float per_scattering = 1;
};

CalibrationModel::CalibrationModel(const Scene& scene, const CalibrationOptions& options, double floor_dbm)
    : scene_(scene), measurements_(scene.measurements.value()) {
  std::vector<bool> measured(scene.transmitters.size());
  for (const Measurement& point : measurements_.points) measured[point.transmitter] = true;
  antenna_unknowns_.assign(scene.transmitters.size(), {-1, -1, -1, -1, -1});
  for (uint32_t tx = 0; tx < scene.transmitters.size(); ++tx) {
    antenna_tables_.push_back(antenna_table(scene.transmitters[tx].antenna));
    if (measured[tx]) add_antenna_unknowns(tx, options);
  }
  const auto add = [&](Knob knob, double start) {
    return add_unknown(knob, "", start, options.bounds_of(knob, start));
  };
  clutter_ = add(Knob::clutter, scene.atmosphere.clutter_db_per_m);
  // One roughness is fitted for all materials, so those that the user made differ are left alone.
  fits_scattering_ = scene.solver.scattering && !scene.materials.empty() && !options.is_fixed(Knob::scattering) &&
                     std::all_of(scene.materials.begin(), scene.materials.end(), [&](const Material& material) {
                       return material.scattering == scene.materials.front().scattering;
                     });
  scattering_ =
      fits_scattering_
          ? add_unknown(Knob::scattering, "", kTracedScattering, options.bounds_of(Knob::scattering, kTracedScattering))
          : add_unknown(Knob::scattering, "", kTracedScattering, {kTracedScattering, kTracedScattering});
  floor_ = add(Knob::floor, floor_dbm);
  first_offset_ = unknowns_.size();
  for (const std::string& group : measurements_.group_names)
    add_unknown(Knob::offset, group, 0, options.bounds_of(Knob::offset, 0));
}

uint32_t CalibrationModel::add_unknown(Knob knob, std::string owners, double start, Interval bounds) {
  unknowns_.push_back({knob, std::move(owners), std::clamp(start, bounds.low, bounds.high), bounds});
  return unknowns_.size() - 1;
}

void CalibrationModel::add_antenna_unknowns(uint32_t transmitter, const CalibrationOptions& options) {
  const Transmitter& tx = scene_.transmitters[transmitter];
  Antenna antenna = tx.antenna;
  antenna.sector = is_parametric(antenna) ? shape_of(antenna) : SectorShape{};
  const bool directive = antenna.pattern == Pattern::file || antenna.array.rows * antenna.array.columns > 1;
  const size_t knobs = is_parametric(antenna) ? kAntennaKnobs : (directive ? 2 : 0);
  for (size_t index = 0; index < knobs; ++index) {
    const auto knob = static_cast<Knob>(index);
    int& unknown = antenna_unknowns_[transmitter][index];
    for (uint32_t earlier = 0; earlier < transmitter && unknown < 0; ++earlier) {
      const Transmitter& other = scene_.transmitters[earlier];
      if (same_make(other.antenna, tx.antenna) && (knob > Knob::tilt || same_mount(other, tx))) {
        unknown = antenna_unknowns_[earlier][index];
      }
    }
    if (unknown >= 0) {
      unknowns_[unknown].owners += ", " + tx.name;
      continue;
    }
    // The bounds of the tilt hold for the mechanical and the electrical together.
    const double built_in = knob == Knob::tilt ? antenna.sector.electrical_tilt_deg : 0;
    const double start = setting_of(antenna, index);
    const Interval bounds = options.bounds_of(knob, start + built_in);
    unknown = static_cast<int>(add_unknown(knob, tx.name, start, {bounds.low - built_in, bounds.high - built_in}));
  }
}

Scene CalibrationModel::scene_to_trace() const {
  Scene scene = scene_;
  for (Transmitter& tx : scene.transmitters) {
    const Polarization polarization = tx.antenna.polarization;
    tx.antenna = {};
    tx.antenna.polarization = polarization;
  }
  scene.atmosphere.clutter_db_per_m = 0;
  if (fits_scattering_) {
    for (Material& material : scene.materials) material.scattering = kTracedScattering;
  }
  return scene;
}

Antenna CalibrationModel::antenna_at(uint32_t transmitter, const std::vector<double>& values) const {
  Antenna antenna = scene_.transmitters[transmitter].antenna;
  const auto& unknowns = antenna_unknowns_[transmitter];
  if (unknowns.back() >= 0) {
    antenna.sector = shape_of(antenna);
    antenna.pattern = Pattern::sector;
  }
  for (size_t knob = 0; knob < kAntennaKnobs; ++knob) {
    if (unknowns[knob] >= 0) setting_of(antenna, knob) = values[unknowns[knob]];
  }
  return antenna;
}

CalibrationModel::Weighting CalibrationModel::weighting_at(const std::vector<double>& values) const {
  Weighting weighting{values, {}};
  for (uint32_t tx = 0; tx < scene_.transmitters.size(); ++tx) {
    weighting.antennas.push_back(antenna_model(antenna_at(tx, values), antenna_tables_[tx].data()));
  }
  // Effective roughness: S^2 of the reflected power is diffuse, and 1 - S^2 specular.
  const double diffuse = square(values[scattering_]), traced = square(kTracedScattering);
  weighting.per_scattering = static_cast<float>(diffuse / traced);
  for (uint32_t count = 0; count <= kMaxDepth; ++count) {
    weighting.by_reflections[count] = static_cast<float>(std::pow((1 - diffuse) / (1 - traced), count));
  }
  return weighting;
}

double CalibrationModel::predict_one(const Arrivals& arrivals, const Weighting& weighting, uint32_t point) const {
  const Measurement& measurement = measurements_.points[point];
  const AntennaModel& antenna = weighting.antennas[measurement.transmitter];
  const std::vector<double>& values = weighting.values;
  double gain = 0;
  for (const Arrival& arrival : arrivals[point]) {
    const Vec3f field = radiated_field(antenna, arrival.departure, 0);
    double weight =
        dot(field, field) * array_gain(antenna, arrival.departure) * weighting.by_reflections[arrival.reflections];
    for (int i = 0; i < arrival.scatterings; ++i) weight *= weighting.per_scattering;
    gain += weight * arrival.gain * ratio_of_db(-values[clutter_] * arrival.length_m);
  }
  const double sent_dbm = scene_.transmitters[measurement.transmitter].power_dbm + offset_db(values, measurement.group);
  return 10 * std::log10(gain * ratio_of_db(sent_dbm) + ratio_of_db(values[floor_]));
}

std::vector<double> CalibrationModel::predict_dbm(const Arrivals& arrivals, const std::vector<double>& values,
                                                  const PointSet& points) const {
  const Weighting weighting = weighting_at(values);
  std::vector<double> predicted(points.size());
  tbb::parallel_for(size_t{0}, points.size(),
                    [&](size_t i) { predicted[i] = predict_one(arrivals, weighting, points[i]); });
  return predicted;
}

int CalibrationModel::unknown_of(Knob knob, const Measurement& point) const {
  if (knob <= Knob::front_to_back) return antenna_unknowns_[point.transmitter][static_cast<size_t>(knob)];
  if (knob == Knob::offset) return static_cast<int>(first_offset_ + point.group);
  return static_cast<int>(knob == Knob::clutter ? clutter_ : (knob == Knob::scattering ? scattering_ : floor_));
}

// A point depends on one unknown of each kind, so moving all of a kind at once gives every point its own derivative.
NormalEquations CalibrationModel::linearize(const Arrivals& arrivals, const PointSet& training,
                                            const std::vector<double>& values, bool with_slopes) const {
  const auto nudge = [](Knob knob) { return rule_of(knob).spread * 1e-3; };
  const std::vector<double> predicted = predict_dbm(arrivals, values, training);
  std::vector<std::pair<Knob, std::vector<double>>> nudged;
  for (const Knob knob : kReweightedKnobs) {
    std::vector<double> moved = values;
    for (size_t i = 0; with_slopes && i < unknowns_.size(); ++i) {
      if (unknowns_[i].knob == knob && unknowns_[i].is_free()) moved[i] += nudge(knob);
    }
    if (moved != values) nudged.emplace_back(knob, predict_dbm(arrivals, moved, training));
  }
  NormalEquations equations(unknowns_.size());
  std::vector<NormalEquations::Slope> slopes;
  for (size_t i = 0; i < training.size(); ++i) {
    const Measurement& point = measurements_.points[training[i]];
    slopes.clear();
    for (const auto& [knob, moved] : nudged) {
      const int unknown = unknown_of(knob, point);
      if (unknown >= 0) slopes.push_back({static_cast<uint32_t>(unknown), (moved[i] - predicted[i]) / nudge(knob)});
    }
    equations.add(predicted[i] - point.power_dbm, slopes);
  }
  return equations;
}

// Offsets are drawn towards each other rather than to zero, which also gives one to a group with no training points.
void CalibrationModel::add_priors(NormalEquations& equations, const std::vector<double>& values,
                                  double spread_db) const {
  const double mean_offset_db = mean_of({values.begin() + first_offset_, values.end()});
  for (uint32_t i = 0; i < unknowns_.size(); ++i) {
    const double weight = spread_db / rule_of(unknowns_[i].knob).spread;
    const double expected = i < first_offset_ ? unknowns_[i].start : mean_offset_db;
    equations.add(weight * (values[i] - expected), {{i, weight}});
  }
}

// Sets the offsets so that the mean level is right. From far off, the floor would hide the way there.
std::vector<double> CalibrationModel::levelled(const Arrivals& arrivals, const PointSet& training,
                                               std::vector<double> values) const {
  constexpr double kOutOfTheWayDbm = -1000;
  const double floor_dbm = std::exchange(values[floor_], kOutOfTheWayDbm);
  const std::vector<double> predicted = predict_dbm(arrivals, values, training);
  values[floor_] = floor_dbm;
  std::vector<double> shortfall_db;
  for (size_t i = 0; i < training.size(); ++i) {
    if (!arrivals[training[i]].empty())
      shortfall_db.push_back(measurements_.points[training[i]].power_dbm - predicted[i]);
  }
  if (shortfall_db.empty()) return values;
  const double median_db = median_of(std::move(shortfall_db));
  for (size_t i = first_offset_; i < values.size(); ++i) values[i] += median_db;
  return values;
}

LeastSquaresFit CalibrationModel::fit(const Arrivals& arrivals, const PointSet& training,
                                      const std::function<void()>& poll) const {
  std::vector<double> as_given, low, high, narrow;
  for (const Unknown& unknown : unknowns_) {
    as_given.push_back(unknown.start);
    low.push_back(unknown.bounds.low);
    high.push_back(unknown.bounds.high);
    // A second start, as a common macro-cell panel: a wide beam gives little hint of which way to tilt.
    const double panel = unknown.knob == Knob::v_beamwidth ? SectorShape{}.v_beamwidth_deg
                                                           : (unknown.knob == Knob::tilt ? 6 : unknown.start);
    narrow.push_back(std::clamp(panel, low.back(), high.back()));
  }
  const double spread_db = kMeasurementSpreadDb * std::sqrt(points_per_independent_sample(measurements_, training));
  const auto fit_from = [&](const std::vector<double>& start) {
    const auto equations_at = [&](const std::vector<double>& values, bool with_slopes) {
      poll();
      NormalEquations equations = linearize(arrivals, training, values, with_slopes);
      add_priors(equations, values, spread_db);
      return equations;
    };
    return minimize(equations_at, levelled(arrivals, training, start), low, high);
  };
  const LeastSquaresFit first = fit_from(as_given), second = narrow == as_given ? first : fit_from(narrow);
  return second.cost < first.cost ? second : first;
}

std::vector<FittedParameter> CalibrationModel::describe(const std::vector<double>& values) const {
  std::vector<FittedParameter> parameters;
  for (size_t i = 0; i < unknowns_.size(); ++i) {
    const Unknown& unknown = unknowns_[i];
    if (!unknown.is_free()) continue;
    const KnobRule& rule = rule_of(unknown.knob);
    const double margin = 1e-3 * (unknown.bounds.high - unknown.bounds.low);
    parameters.push_back({rule.name, unknown.owners, rule.unit, values[i], unknown.bounds.low, unknown.bounds.high,
                          values[i] < unknown.bounds.low + margin || values[i] > unknown.bounds.high - margin});
  }
  return parameters;
}

Scene CalibrationModel::fitted_scene(std::vector<double> values) const {
  for (double& value : values) value = std::round(value * 1e4) / 1e4;  // People read the file.
  Scene scene = scene_;
  std::vector<std::vector<double>> offsets_db(scene.transmitters.size());
  for (const Measurement& point : measurements_.points)
    offsets_db[point.transmitter].push_back(offset_db(values, point.group));
  for (uint32_t tx = 0; tx < scene.transmitters.size(); ++tx) {
    if (offsets_db[tx].empty()) continue;
    Transmitter& transmitter = scene.transmitters[tx];
    transmitter.antenna = antenna_at(tx, values);
    transmitter.power_dbm = std::round((transmitter.power_dbm + mean_of(offsets_db[tx])) * 100) / 100;
  }
  scene.atmosphere.clutter_db_per_m = values[clutter_];
  scene.measurements.value().floor_dbm = values[floor_];
  if (fits_scattering_) {
    for (Material& material : scene.materials) material.scattering = values[scattering_];
  }
  return scene;
}

}  // namespace rfsim
