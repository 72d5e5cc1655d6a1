#include "app/calibration/model.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "io/results/summary.hpp"
#include "io/sections/materials.hpp"
#include "sim/physics/material.hpp"
#include "sim/scene/defaults.hpp"

namespace rfsim {
namespace {

// Paths are found and sampled with this roughness, so it must leave power in both kinds.
constexpr double kSearchedScattering = 0.4;
// The shadowing that no model explains; sets how much one measurement counts against a starting value.
constexpr double kMeasurementSpreadDb = 6;
constexpr size_t kAntennaKnobs = 5;
// Those that need no evaluation first, then those that need only antennas applied.
constexpr std::array kContinuousKnobs{Knob::floor,
                                      Knob::offset,
                                      Knob::azimuth,
                                      Knob::tilt,
                                      Knob::h_beamwidth,
                                      Knob::v_beamwidth,
                                      Knob::front_to_back,
                                      Knob::median_weight,
                                      Knob::pattern_depth,
                                      Knob::clutter,
                                      Knob::in_sight,
                                      Knob::clutter_density,
                                      Knob::clutter_scattering,
                                      Knob::scattering};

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

/// A building that no path met takes what was fitted for its class, as it will when the scene is read again.
void hand_down_to_buildings(std::vector<Material>& materials) {
  std::map<std::string, const Material*> classes;
  for (const Material& material : materials) classes[material.name] = &material;
  for (Material& own : materials) {
    const auto found = classes.find(own.name.substr(0, own.name.find(kOwnerMark)));
    if (found == classes.end()) continue;
    if (!own.permittivity) own.permittivity = found->second->permittivity;
    if (!own.conductivity) own.conductivity = found->second->conductivity;
  }
}

double& setting_of(Antenna& antenna, size_t knob) {
  return *std::array{&antenna.azimuth_deg, &antenna.downtilt_deg, &antenna.sector.h_beamwidth_deg,
                     &antenna.sector.v_beamwidth_deg, &antenna.sector.front_to_back_db}[knob];
}

}  // namespace

CalibrationModel::CalibrationModel(const Scene& scene, const CalibrationOptions& options, double floor_dbm,
                                   const std::vector<uint32_t>& materials)
    : scene_(scene), measurements_(scene.measurements.value()) {
  std::vector<bool> measured(scene.transmitters.size());
  for (const Measurement& point : measurements_.points) measured[point.transmitter] = true;
  antenna_unknowns_.assign(scene.transmitters.size(), {-1, -1, -1, -1, -1});
  for (uint32_t tx = 0; tx < scene.transmitters.size(); ++tx) {
    if (measured[tx]) add_antenna_unknowns(tx, options);
  }
  const auto add = [&](Knob knob, double start, bool may_move = true) {
    return add_unknown(knob, "", start, may_move ? options.bounds_of(knob, start) : Interval{start, start});
  };
  clutter_ = add(Knob::clutter, scene.atmosphere.clutter_db_per_m);
  const Clutter clutter = clutter_of(scene);
  density_ = add(Knob::clutter_density, scene.clutter_model.density, clutter != Clutter::none);
  clutter_scattering_ = add(Knob::clutter_scattering, scene.clutter_model.scattering_db,
                            clutter != Clutter::none && scene.solver.scattering);
  // One roughness is fitted for all materials, so those that the user made differ are left alone.
  fits_scattering_ = scene.solver.scattering && !scene.materials.empty() && !options.is_fixed(Knob::scattering) &&
                     std::all_of(scene.materials.begin(), scene.materials.end(), [&](const Material& material) {
                       return material.scattering == scene.materials.front().scattering;
                     });
  scattering_ = add(Knob::scattering, kSearchedScattering, fits_scattering_);
  first_material_ = unknowns_.size();
  for (const uint32_t material : materials) add_material_unknowns(material, options);
  const bool expects = scene.prediction == Prediction::expected;
  median_weight_ = add(Knob::median_weight, scene.blend.median_weight, expects);
  pattern_depth_ = add(Knob::pattern_depth, scene.blend.pattern_depth_db, expects);
  in_sight_ = add(Knob::in_sight, scene.blend.in_sight, expects);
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

// Metal is a mirror whatever its figures, and a wall that is given by its loss has been measured.
void CalibrationModel::add_material_unknowns(uint32_t index, const CalibrationOptions& options) {
  const Material& material = scene_.materials[index];
  if (material.itu_name == "metal" || material.loss_db) return;
  const double frequency_hz = scene_.transmitters[measurements_.points.front().transmitter].frequency_hz;
  const auto add = [&](Knob knob, Parameter::Kind kind, double start) {
    if (options.is_fixed(knob)) return;
    add_unknown(knob, material.name, start, options.bounds_of(knob, start));
    of_materials_.push_back({Parameter::Owner::material, index, kind});
  };
  add(Knob::permittivity, Parameter::Kind::permittivity, relative_permittivity(material, frequency_hz).real());
  add(Knob::conductivity, Parameter::Kind::conductivity, conductivity_of(material, frequency_hz));
}

Scene CalibrationModel::scene_to_search() const {
  Scene scene = scene_;
  for (Transmitter& tx : scene.transmitters) {
    const Polarization polarization = tx.antenna.polarization;
    tx.antenna = {};
    tx.antenna.polarization = polarization;
  }
  if (fits_scattering_) {
    for (Material& material : scene.materials) material.scattering = kSearchedScattering;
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

void CalibrationModel::set_values(const std::vector<double>& values, Scene& scene) const {
  for (uint32_t tx = 0; tx < scene.transmitters.size(); ++tx) scene.transmitters[tx].antenna = antenna_at(tx, values);
  scene.atmosphere.clutter_db_per_m = values[clutter_];
  scene.clutter_model.density = values[density_];
  scene.clutter_model.scattering_db = values[clutter_scattering_];
  scene.blend = {values[median_weight_], values[pattern_depth_], values[in_sight_]};
  for (size_t i = 0; i < of_materials_.size(); ++i) {
    Material& material = scene.materials[of_materials_[i].index];
    (of_materials_[i].kind == Parameter::Kind::permittivity ? material.permittivity : material.conductivity) =
        values[first_material_ + i];
  }
  if (!fits_scattering_) return;
  for (Material& material : scene.materials) {
    material.scattering = values[scattering_];
    material.automatic_scattering = false;
  }
}

const std::vector<double>& CalibrationModel::gains_at(Points& points, const std::vector<double>& values) const {
  // The unknowns are in this order: antennas, clutter, scattering, materials, the blend, and then those that only shift
  // levels.
  const std::vector<double> of_paths(values.begin(), values.begin() + floor_),
      of_media(values.begin() + clutter_, values.begin() + median_weight_);
  if (of_paths == points.gains_for) return points.gains;
  set_values(values, points.scene);
  const bool expects = scene_.prediction == Prediction::expected;
  if (const auto before = std::exchange(points.propagated_for, of_media); before != of_media) {
    points.paths.propagate(points.scene);
    const bool is_other_land =
        before.empty() || before[0] != values[clutter_] || before[density_ - clutter_] != values[density_];
    if (expects && is_other_land) points.paths.survey(points.scene);
  }
  points.gains_for = of_paths;
  points.gains = points.traced = points.paths.gains(points.scene);
  if (expects)
    std::ranges::transform(points.paths.expected(points.scene, points.traced), points.gains.begin(),
                           &ExpectedLevel::gain);
  return points.gains;
}

std::vector<double> CalibrationModel::predict_dbm(Points& points, const std::vector<double>& values) const {
  return readings_dbm(points.indices, gains_at(points, values), values);
}

std::vector<double> CalibrationModel::traced_dbm(Points& points, const std::vector<double>& values) const {
  gains_at(points, values);
  return readings_dbm(points.indices, points.traced, values);
}

std::vector<double> CalibrationModel::errors_db(Points& points, const std::vector<double>& values) const {
  gains_at(points, values);
  points.paths.survey(points.scene);
  std::vector<double> errors(points.indices.size());
  std::ranges::transform(points.paths.expected(points.scene, points.traced), errors.begin(), &ExpectedLevel::error_db);
  return errors;
}

std::vector<double> CalibrationModel::readings_dbm(const PointSet& points, std::vector<double> gains,
                                                   const std::vector<double>& values) const {
  for (size_t i = 0; i < gains.size(); ++i) {
    const Measurement& point = measurements_.points[points[i]];
    const double sent_dbm = scene_.transmitters[point.transmitter].fed_dbm() + offset_db(values, point.group);
    gains[i] = 10 * std::log10(gains[i] * ratio_of_db(sent_dbm) + ratio_of_db(values[floor_]));
  }
  return gains;
}

int CalibrationModel::unknown_of(Knob knob, const Measurement& point) const {
  if (knob <= Knob::front_to_back) return antenna_unknowns_[point.transmitter][static_cast<size_t>(knob)];
  if (knob == Knob::offset) return static_cast<int>(first_offset_ + point.group);
  // Of every other kind the scene has one.
  return static_cast<int>(std::ranges::find(unknowns_, knob, &Unknown::knob) - unknowns_.begin());
}

// The paths give the slope of the traced gain. What a reading makes of that gain is a function of one number.
std::vector<std::vector<Residuals::Slope>> CalibrationModel::material_slopes(Points& points,
                                                                             const std::vector<double>& values) const {
  std::vector<std::vector<Residuals::Slope>> slopes(points.indices.size());
  if (of_materials_.empty()) return slopes;
  constexpr double kNudge = 1e-2;
  const auto readings_at = [&](double factor) {
    std::vector<double> gains = points.traced;
    for (double& gain : gains) gain *= factor;
    if (scene_.prediction == Prediction::expected)
      std::ranges::transform(points.paths.expected(points.scene, gains), gains.begin(), &ExpectedLevel::gain);
    return readings_dbm(points.indices, std::move(gains), values);
  };
  const std::vector<double> above = readings_at(1 + kNudge), below = readings_at(1 - kNudge);
  const auto of_gains = points.paths.slopes(points.scene, of_materials_);
  for (size_t i = 0; i < slopes.size(); ++i) {
    if (!(points.traced[i] > 0)) continue;
    for (const auto& [parameter, slope] : of_gains[i])
      slopes[i].push_back(
          {first_material_ + parameter, slope / points.traced[i] * (above[i] - below[i]) / (2 * kNudge)});
  }
  return slopes;
}

// Of the other kinds, a point depends on one unknown each, so moving all of a kind at once gives every point its own
// derivative.
Residuals CalibrationModel::linearize(Points& training, const std::vector<double>& values, bool with_slopes) const {
  const auto nudge = [](Knob knob) { return rule_of(knob).spread * 1e-3; };
  const std::vector<double> predicted = predict_dbm(training, values);
  std::vector<std::vector<Residuals::Slope>> of_points(predicted.size());
  if (with_slopes) of_points = material_slopes(training, values);
  std::vector<std::pair<Knob, std::vector<double>>> nudged;
  for (const Knob knob : kContinuousKnobs) {
    std::vector<double> moved = values;
    for (size_t i = 0; with_slopes && i < unknowns_.size(); ++i) {
      if (unknowns_[i].knob == knob && unknowns_[i].is_free()) moved[i] += nudge(knob);
    }
    if (moved != values) nudged.emplace_back(knob, predict_dbm(training, moved));
  }
  Residuals residuals(unknowns_.size());
  for (size_t i = 0; i < training.indices.size(); ++i) {
    const Measurement& point = measurements_.points[training.indices[i]];
    std::vector<Residuals::Slope>& slopes = of_points[i];
    for (const auto& [knob, moved] : nudged) {
      const int unknown = unknown_of(knob, point);
      if (unknown >= 0) slopes.push_back({static_cast<uint32_t>(unknown), (moved[i] - predicted[i]) / nudge(knob)});
    }
    residuals.add(predicted[i] - point.power_dbm, slopes);
  }
  return residuals;
}

// Offsets are drawn towards each other rather than to zero, which also gives one to a group with no training points.
void CalibrationModel::add_priors(Residuals& residuals, const std::vector<double>& values, double spread_db) const {
  const double mean_offset_db = mean_of({values.begin() + first_offset_, values.end()});
  for (uint32_t i = 0; i < unknowns_.size(); ++i) {
    const double weight = spread_db / rule_of(unknowns_[i].knob).spread;
    const double expected = i < first_offset_ ? unknowns_[i].start : mean_offset_db;
    residuals.add(weight * (values[i] - expected), {{i, weight}});
  }
}

// Sets the offsets so that the mean level is right. From far off, the floor would hide the way there.
std::vector<double> CalibrationModel::levelled(Points& training, std::vector<double> values) const {
  constexpr double kOutOfTheWayDbm = -1000;
  const double floor_dbm = std::exchange(values[floor_], kOutOfTheWayDbm);
  const std::vector<double> predicted = predict_dbm(training, values);
  values[floor_] = floor_dbm;
  std::vector<double> shortfall_db;
  for (size_t i = 0; i < training.indices.size(); ++i) {
    if (training.gains[i] > 0)
      shortfall_db.push_back(measurements_.points[training.indices[i]].power_dbm - predicted[i]);
  }
  if (shortfall_db.empty()) return values;
  const double median_db = median_of(std::move(shortfall_db));
  for (size_t i = first_offset_; i < values.size(); ++i) values[i] += median_db;
  return values;
}

LeastSquaresFit CalibrationModel::fit(Points& training, const std::vector<double>* start,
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
  const double crowding = std::sqrt(points_per_independent_sample(measurements_, training.indices));
  double spread_db = kMeasurementSpreadDb * crowding;
  const auto fit_from = [&](const std::vector<double>& first) {
    const auto residuals_at = [&](const std::vector<double>& values, bool with_slopes) {
      poll();
      Residuals residuals = linearize(training, values, with_slopes);
      add_priors(residuals, values, spread_db);
      return residuals;
    };
    return minimize(residuals_at, levelled(training, first), low, high);
  };
  LeastSquaresFit best = fit_from(start != nullptr ? *start : as_given);
  if (start == nullptr && narrow != as_given)
    best = std::min(best, fit_from(narrow), [](const auto& a, const auto& b) { return a.cost < b.cost; });
  // A material moves levels by little, so it shows only in measurements that are better than a drive test's. What the
  // fit leaves tells how good they are.
  constexpr double kLeastSpreadDb = 0.05, kNotableFall = 0.8;
  while (!of_materials_.empty()) {
    const double left_db =
        std::sqrt(linearize(training, best.values, false).cost() / static_cast<double>(training.indices.size()));
    if (!(std::max(left_db, kLeastSpreadDb) * crowding < kNotableFall * spread_db)) break;
    spread_db = std::max(left_db, kLeastSpreadDb) * crowding;
    best = fit_from(best.values);
  }
  return best;
}

std::vector<FittedParameter> CalibrationModel::describe(const std::vector<double>& values) const {
  std::vector<FittedParameter> parameters;
  for (size_t i = 0; i < unknowns_.size(); ++i) {
    const Unknown& unknown = unknowns_[i];
    if (!unknown.is_free()) continue;
    const KnobRule& rule = rule_of(unknown.knob);
    const auto [low, high] = unknown.bounds;
    const double margin = 1e-3 * (high - low);
    const bool on_bound = values[i] < low + margin || values[i] > high - margin;
    parameters.push_back({rule.name, unknown.owners, rule.unit, values[i], low, high, on_bound});
  }
  return parameters;
}

Scene CalibrationModel::fitted_scene(std::vector<double> values) const {
  for (size_t i = 0; i < values.size(); ++i) {
    if (unknowns_[i].knob == Knob::azimuth) values[i] = std::fmod(values[i], 360);
    values[i] = rounded(values[i], 4);  // People read the file.
  }
  Scene scene = scene_;
  set_values(values, scene);
  hand_down_to_buildings(scene.materials);
  std::vector<std::vector<double>> offsets_db(scene.transmitters.size());
  for (const Measurement& point : measurements_.points)
    offsets_db[point.transmitter].push_back(offset_db(values, point.group));
  for (uint32_t tx = 0; tx < scene.transmitters.size(); ++tx) {
    if (offsets_db[tx].empty()) continue;
    Transmitter& transmitter = scene.transmitters[tx];
    transmitter.power_dbm = std::round((transmitter.power_dbm + mean_of(offsets_db[tx])) * 100) / 100;
  }
  scene.measurements.value().floor_dbm = values[floor_];
  return scene;
}

}  // namespace rfsim
