#include "app/calibration/path_samples.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <tuple>

#include "app/calibration/measured_links.hpp"
#include "geometry/parallel.hpp"
#include "sim/insides.hpp"
#include "sim/paths/expected_links.hpp"
#include "sim/paths/link_builder.hpp"
#include "sim/paths/reuse.hpp"
#include "sim/paths/solver.hpp"
#include "sim/paths/thinning.hpp"
#include "sim/physics/town.hpp"

namespace rfsim {
namespace {

/// A fit's time is proportional to it. docs/validation.md gives the error that it leaves.
constexpr uint32_t kPathsPerPoint = 32;
/// Of 30 degrees each, about the narrowest beam that a fit tries.
constexpr size_t kBearings = 12;

size_t bearing_of(const EvaluatedPath& path) {
  return static_cast<size_t>(azimuth_deg(path.departure) / 360 * kBearings) % kBearings;
}

/// Behind an antenna, faint paths that leave through its beam carry the signal. So each bearing's paths get samples
/// by the root of their power rather than by their power. Returns the link's power.
double sample_link(std::vector<const EvaluatedPath*> paths, const EvaluatedPath* first, const PathList& found,
                   SampledLink& link) {
  const auto place = [](const EvaluatedPath* path) {
    return std::tuple(bearing_of(*path), path->kind, path->departure.z, path->departure.x, path->length_m, path->power);
  };
  std::ranges::sort(paths, {}, place);
  std::array<double, kBearings> power_by_bearing{};
  double total = 0;
  SamplingError error;
  for (const EvaluatedPath* path : paths) {
    power_by_bearing[bearing_of(*path)] += path->power;
    total += path->power;
    error.add(path->power, path->kind, path->is_late);
  }
  link.sampling_error_db = error.in_db();
  std::vector<double> worth(paths.size());
  for (size_t i = 0; i < paths.size(); ++i)
    worth[i] = paths[i]->power / std::sqrt(power_by_bearing[bearing_of(*paths[i])]);
  const std::vector<double> drawn = thinned(worth, kPathsPerPoint);
  for (size_t i = 0; i < paths.size(); ++i) {
    if (drawn[i] == 0) continue;
    link.list.add(found.paths[paths[i] - first], found.vertices);
    link.weights.push_back(drawn[i] / worth[i]);
  }
  return total;
}

/// `one_transmitter` is the scene that the batch was found in, and `points` are those of its receivers.
void sample_batch(const FoundBatch& batch, const Scene& one_transmitter, const PointSet& points,
                  const std::vector<Scene>& scenes, World& world, std::vector<PathSamples>& samples) {
  const Transmitter& transmitter = one_transmitter.transmitters.front();
  PathEvaluator evaluator(world);
  evaluator.set_transmitter(transmitter, batch.position);
  evaluator.set_receivers(one_transmitter.receivers, batch.targets);
  for (size_t variant = 0; variant < scenes.size(); ++variant) {
    evaluator.set_media(scenes[variant], transmitter);
    const Download<EvaluatedPath> evaluated = evaluator.evaluate(batch.list);
    std::vector<std::vector<const EvaluatedPath*>> by_target(batch.targets.size());
    for (const EvaluatedPath& path : evaluated) {
      if (!path.is_stopped && path.power > 0) by_target[path.target].push_back(&path);
    }
    const auto sample = [&](size_t i) {
      SampledLink& link = samples[variant][points[batch.targets[i].receiver]];
      link.from = batch.position;
      link.to = batch.targets[i].position;
      link.receiver = one_transmitter.receivers[batch.targets[i].receiver];
      ReceivingGain receiving(link.receiver.antenna);
      for (const EvaluatedPath* path : by_target[i]) receiving.add(path->power, path->arrival);
      link.receiving_gain = receiving.mean();
      const double power = sample_link(std::move(by_target[i]), evaluated.data(), batch.list, link);
      link.misses_edges = misses_edges(one_transmitter.solver, batch.targets[i], power, evaluator, i);
    };
    world.backend().with_threads([&] { parallel_each(by_target.size(), sample, 1); });
  }
}

}  // namespace

std::vector<PathSamples> sample_paths(Simulator& simulator, const std::vector<Scene>& scenes,
                                      const SolveControl& control, Results& totals) {
  std::vector<PathSamples> samples(scenes.size(), PathSamples(scenes.front().measurements.value().points.size()));
  for_each_measured_batch(
      simulator, scenes.front(), control, totals, [&](const PointSet& points, const SolveControl& part) {
        return SimulatorInsides::run(simulator, [&](const Scene& scene, World& world, Results& results) {
          find_paths(make_plan(scene, {}), world, part, results,
                     [&](const FoundBatch& batch) { sample_batch(batch, scene, points, scenes, world, samples); });
          return Work{};
        });
      });
  return samples;
}

std::vector<uint32_t> materials_met(const Scene& scene, World& world, const PathSamples& samples) {
  std::vector<Parameter> one_each(scene.materials.size());
  for (uint32_t i = 0; i < one_each.size(); ++i) one_each[i].index = i;
  const MaterialParameters parameters(scene, world, one_each);
  std::set<uint32_t> met;
  for (const SampledLink& link : samples) {
    std::vector<SlopeItem> items;
    for (uint32_t path = 0; path < link.list.paths.size(); ++path) parameters.add_items(link.list, path, items);
    for (const SlopeItem& item : items) met.insert(item.parameter);
  }
  return {met.begin(), met.end()};
}

PointGains::PointGains(World& world, const Measurements& measurements, const PathSamples& samples,
                       const PointSet& points)
    : world_(world), points_(points.size()) {
  for (uint32_t place = 0; place < points.size(); ++place) {
    const uint32_t transmitter = measurements.points[points[place]].transmitter;
    const SampledLink& link = samples[points[place]];
    receivers_.push_back(link.receiver);
    receiving_gains_.push_back(link.receiving_gain);
    Surveyed& surveyed = surveyed_[transmitter];
    surveyed.source = link.from;
    surveyed.places.push_back(place);
    surveyed.points.push_back(link.to);
    if (!link.weights.empty()) by_transmitter_.try_emplace(transmitter, world).first->second.places.push_back(place);
  }
  for (auto& [transmitter, own] : by_transmitter_) {
    PathList& all = own.list;
    std::vector<FoundTarget> targets;
    std::vector<uint32_t> first_path{0};
    std::vector<double>& weights = own.path_weights;
    for (const uint32_t place : own.places) {
      const SampledLink& link = samples[points[place]];
      for (const FoundPath& path : link.list.paths) all.add(path, link.list.vertices).target = targets.size();
      targets.push_back({place, link.to});
      first_path.push_back(all.paths.size());
      weights.insert(weights.end(), link.weights.begin(), link.weights.end());
      own.position = link.from;
    }
    own.evaluator.set_receivers(receivers_, targets);
    own.paths = {world.backend(), all.paths};
    own.vertices = {world.backend(), all.vertices};
    own.first_path = {world.backend(), first_path};
    own.weights = {world.backend(), weights};
  }
}

void PointGains::propagate(const Scene& scene) {
  for (auto& [transmitter, own] : by_transmitter_) {
    own.evaluator.set_media(scene, scene.transmitters[transmitter]);
    own.evaluator.set_transmitter(scene.transmitters[transmitter], own.position);
    own.evaluator.propagate(own.paths.data(), own.vertices.data(), own.paths.size());
  }
}

void PointGains::survey(const Scene& scene) {
  for (auto& [transmitter, own] : surveyed_)
    own.expectations =
        expectations_at(scene, world_, scene.transmitters[transmitter].frequency_hz, own.source, own.points);
}

std::vector<ExpectedLevel> PointGains::expected(const Scene& scene, const std::vector<double>& gains) const {
  std::vector<ExpectedLevel> levels(points_);
  const LevelBlend blend = level_blend(scene);
  for (const auto& [transmitter, own] : surveyed_) {
    const HostAntenna antenna(scene.transmitters[transmitter].antenna);
    for (size_t i = 0; i < own.places.size(); ++i) {
      const Vec3f direction = ray_between(own.source.as<float>(), own.points[i].as<float>()).direction;
      levels[own.places[i]] = own.expectations[i].level(
          blend, gains[own.places[i]],
          blend.gain_in_clutter(antenna.model(), direction) * receiving_gains_[own.places[i]]);
    }
  }
  return levels;
}

std::vector<std::map<uint32_t, double>> PointGains::slopes(const Scene& scene,
                                                           const std::vector<Parameter>& of_materials) {
  std::vector<std::map<uint32_t, double>> all(points_);
  const MaterialParameters parameters(scene, world_, of_materials);
  for (auto& [index, own] : by_transmitter_) {
    const Transmitter& transmitter = scene.transmitters[index];
    std::vector<SlopeItem> items;
    for (uint32_t path = 0; path < own.list.paths.size(); ++path) parameters.add_items(own.list, path, items);
    const Download<EvaluatedPath> evaluated = own.evaluator.apply_antennas();
    const std::vector<PortSlopes> slopes =
        own.evaluator.slopes(items, effects_of(scene, of_materials, transmitter.frequency_hz));
    const HostAntenna antenna(transmitter.antenna);
    for (size_t i = 0; i < items.size(); ++i) {
      const EvaluatedPath& path = evaluated[items[i].path];
      all[own.places[path.target]][items[i].parameter] +=
          own.path_weights[items[i].path] * gain_slope(path, slopes[i], antenna.model());
    }
  }
  return all;
}

std::vector<double> PointGains::gains(const Scene& scene) {
  std::vector<double> all(points_);
  for (auto& [transmitter, own] : by_transmitter_) {
    own.evaluator.set_transmitter(scene.transmitters[transmitter], own.position);
    const std::vector<double> gains = own.evaluator.sum_gains(own.first_path.data(), own.weights.data());
    for (size_t i = 0; i < gains.size(); ++i) all[own.places[i]] = gains[i];
  }
  return all;
}

}  // namespace rfsim
