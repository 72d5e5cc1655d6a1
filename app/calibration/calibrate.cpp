#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "app/calibration/calibration.hpp"
#include "app/calibration/model.hpp"
#include "sim/device/progress.hpp"
#include "sim/insides.hpp"
#include "sim/paths/reuse.hpp"
#include "sim/physics/buildings.hpp"
#include "sim/scene/motion.hpp"

namespace rfsim {
namespace {

/// Half are held out, and one antenna with the scene has about ten parameters.
constexpr size_t kLeastCalibrationPoints = 20;

/// Per material, whether it lets anything through and a fair part of it stands upright, unlike the ground. A facade has
/// no thickness.
std::vector<bool> wall_materials(const Scene& scene) {
  const std::shared_ptr<const Mesh> whole = whole_mesh(scene);
  const Mesh& mesh = *whole;
  std::vector<double> standing_less_lying(scene.materials.size());
  for (size_t i = 0; i < mesh.triangles.size(); ++i) {
    const auto corner = [&](int index) { return mesh.vertices[mesh.triangles[i][index]]; };
    const Vec3d normal = cross(corner(1) - corner(0), corner(2) - corner(0));
    standing_less_lying[mesh.materials[i]] += std::hypot(normal.x, normal.y) - 0.1 * std::abs(normal.z);
  }
  std::vector<bool> walls(scene.materials.size());
  for (size_t i = 0; i < walls.size(); ++i) {
    const Material& material = scene.materials[i];
    walls[i] = standing_less_lying[i] > 0 && std::isfinite(material.thickness_m) && material.layers.empty() &&
               material.itu_name != "metal" && !is_facade(material, scene.buildings);
  }
  return walls;
}

void scale_walls(Scene& scene, const std::vector<bool>& walls, double factor) {
  for (size_t i = 0; i < walls.size(); ++i) {
    if (walls[i]) scene.materials[i].thickness_m *= factor;
  }
}

// A wall's reflection ripples with its thickness, which would trap a descent. So a few thicknesses are tried: the
// bounds, and steps of about 3 between.
// The one nearest to the scene's own is first, and wins ties.
std::vector<double> wall_factors(const Scene& scene, const std::vector<bool>& walls,
                                 const CalibrationOptions& options) {
  if (!scene.solver.transmission || std::find(walls.begin(), walls.end(), true) == walls.end()) return {1};
  const Interval bounds = options.bounds_of(Knob::walls, 1);
  std::vector<double> factors{bounds.low, bounds.high};
  for (const double factor : {0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0})
    factors.push_back(std::clamp(factor, bounds.low, bounds.high));
  const auto order = [](double factor) { return std::pair(std::abs(std::log(factor)), factor); };
  std::sort(factors.begin(), factors.end(), [&](double a, double b) { return order(a) < order(b); });
  factors.erase(std::unique(factors.begin(), factors.end()), factors.end());
  return factors;
}

/// Fits one model to sets of points, choosing among the walls with those points alone.
struct Fitter {
  const CalibrationModel& model;
  World& world;
  const std::vector<Scene>& variants;       ///< One for each thickness of the walls.
  const std::vector<PathSamples>& samples;  ///< Likewise.
  SolveControl control;
  size_t fits_planned = 1, fits_done = 0;

  struct Choice {
    size_t variant = 0;
    LeastSquaresFit fit;
  };

  [[nodiscard]] CalibrationModel::Points points_of(size_t variant, const PointSet& points) const {
    const Scene& scene = variants[variant];
    return {points, PointGains(world, scene.measurements.value(), samples[variant], points), scene};
  }

  Choice fit(const PointSet& training) {
    const double share = static_cast<double>(fits_done++) / static_cast<double>(fits_planned);
    const auto poll = [&] {
      if (control.progress) control.progress(share);
    };
    Choice best;
    for (size_t variant = 0; variant < variants.size(); ++variant) {
      CalibrationModel::Points points = points_of(variant, training);
      // Other walls move the best antennas little, so those fits start from the best so far.
      LeastSquaresFit candidate = model.fit(points, variant == 0 ? nullptr : &best.fit.values, poll);
      if (variant == 0 || candidate.cost < best.fit.cost) best = {variant, std::move(candidate)};
    }
    return best;
  }
};

void cross_validate(const Scene& scene, const Checkerboard& board, Fitter& fitter, Comparison& comparison,
                    Calibration& calibration) {
  const Measurements& measurements = scene.measurements.value();
  for (const Fold& fold : board.placements) {
    std::vector<double> predicted_dbm(measurements.points.size()), baseline_dbm(predicted_dbm.size());
    std::vector<double> traced_dbm(predicted_dbm.size()), errors_db(predicted_dbm.size());
    for (const auto& [training, unseen] : {std::pair(&fold.black, &fold.white), std::pair(&fold.white, &fold.black)}) {
      const Fitter::Choice choice = fitter.fit(*training);
      CalibrationModel::Points points = fitter.points_of(choice.variant, *unseen);
      const auto fill = [&](std::vector<double>& all, const std::vector<double>& some) {
        for (size_t i = 0; i < some.size(); ++i) all[points.indices[i]] = some[i];
      };
      fill(predicted_dbm, fitter.model.predict_dbm(points, choice.fit.values));
      fill(traced_dbm, fitter.model.traced_dbm(points, choice.fit.values));
      fill(errors_db, fitter.model.errors_db(points, choice.fit.values));
      const LogDistanceModel baseline(scene, *training);
      for (const uint32_t point : *unseen) baseline_dbm[point] = baseline.predict_dbm(point);
    }
    const Score score = score_of("held_out", measurements, predicted_dbm);
    const Score baseline_score = score_of("baseline_held_out", measurements, baseline_dbm);
    calibration.held_out_rmse_db.push_back(score.rmse_db);
    calibration.baseline_held_out_rmse_db.push_back(baseline_score.rmse_db);
    if (&fold != &board.placements.front()) continue;
    comparison.scores = {score, baseline_score};
    comparison.predicted_dbm = predicted_dbm;
    comparison.baseline_dbm = std::move(baseline_dbm);
    comparison.traced_dbm = std::move(traced_dbm);
    comparison.prediction_error_db = std::move(errors_db);
  }
}

void warn_of_weaknesses(const Calibration& calibration, Warnings& warnings) {
  if (calibration.square_m < kCheckerboardSquareM) {
    warnings.add("held_out_squares_small", {},
                 fmt::format("the measurements cover too small an area for squares of {:g} m; those of {:g} m were "
                             "held out instead, which flatters the fit",
                             kCheckerboardSquareM, calibration.square_m));
  }
  for (const FittedParameter& parameter : calibration.parameters) {
    if (!parameter.on_bound) continue;
    warnings.add("parameter_on_bound", {},
                 fmt::format("the fitted {} ended on its bound, at {} (of {:g} to {:g}); it may stand in for "
                             "something that the scene lacks",
                             parameter.label(), parameter.value_text(), parameter.low, parameter.high));
  }
}

}  // namespace

Comparison calibrate(Simulator& simulator, const Scene& scene, const CalibrationOptions& options,
                     const SolveControl& control, Results& totals) {
  Scene grouped = scene;
  stop_looking(grouped);
  const Measurements& measurements = grouped.measurements.emplace(with_groups(scene));
  if (measurements.points.size() < kLeastCalibrationPoints) {
    throw InputError(fmt::format("a calibration needs at least {} measurements, and the scene has {}",
                                 kLeastCalibrationPoints, measurements.points.size()));
  }
  const Checkerboard board = checkerboard_of(measurements);
  const double floor_dbm = measurement_floor_dbm(scene);
  const std::vector<bool> walls = wall_materials(scene);
  const std::vector<double> factors = wall_factors(scene, walls, options);

  std::vector<Scene> variants(factors.size(), CalibrationModel(grouped, options, floor_dbm).scene_to_search());
  for (size_t i = 0; i < factors.size(); ++i) scale_walls(variants[i], walls, factors[i]);
  const std::vector<PathSamples> samples = sample_paths(simulator, variants, part_of(control, 0, 2), totals);
  World& world = SimulatorInsides::world(simulator);
  const CalibrationModel model(grouped, options, floor_dbm, materials_met(grouped, world, samples.front()));
  Fitter fitter{.model = model,
                .world = world,
                .variants = variants,
                .samples = samples,
                .control = part_of(control, 1, 2),
                .fits_planned = 2 * board.placements.size() + 1};

  Comparison comparison;
  Calibration& calibration = comparison.calibration.emplace();
  calibration.square_m = board.square_m;
  cross_validate(grouped, board, fitter, comparison, calibration);

  const PointSet all = all_points(measurements);
  const Fitter::Choice best = fitter.fit(all);
  comparison.floor_dbm = model.floor_dbm(best.fit.values);
  comparison.baseline_exponent = LogDistanceModel(grouped, all).exponent();
  for (uint32_t group = 0; group < measurements.group_names.size(); ++group) {
    comparison.offsets_db.emplace_back(measurements.group_names[group], model.offset_db(best.fit.values, group));
  }
  calibration.parameters = model.describe(best.fit.values);
  const double factor = factors[best.variant];
  if (factors.size() > 1) {
    const Interval bounds = options.bounds_of(Knob::walls, 1);
    const KnobRule& rule = rule_of(Knob::walls);
    const bool on_bound = factor == bounds.low || factor == bounds.high;
    calibration.parameters.insert(calibration.parameters.begin(),
                                  {rule.name, "", rule.unit, factor, bounds.low, bounds.high, on_bound});
  }
  calibration.fitted_scene = model.fitted_scene(best.fit.values);
  calibration.fitted_scene.measurements.value().group_names = scene.measurements.value().group_names;
  calibration.fitted_scene.measurements.value().points = scene.measurements.value().points;
  scale_walls(calibration.fitted_scene, walls, factor);
  const PathSamples& links = samples[best.variant];
  for (const SampledLink& link : links) comparison.sampling_error_db.push_back(link.sampling_error_db);
  warn_of_unfound_paths(variants.front(), variants[best.variant], world,
                        std::ranges::count_if(links, &SampledLink::misses_edges), totals.warnings);
  CalibrationModel::Points points = fitter.points_of(best.variant, all);
  comparison.scores.push_back(score_of("in_sample", measurements, model.predict_dbm(points, best.fit.values)));
  note_missing_signal(points.gains, comparison, totals.warnings);
  warn_of_weaknesses(calibration, totals.warnings);
  return comparison;
}

}  // namespace rfsim
