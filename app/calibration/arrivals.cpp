#include "app/calibration/arrivals.hpp"

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <map>

#include <utility>

#include "base/number.hpp"
#include "base/text.hpp"
#include "rfsim/paths.hpp"

namespace rfsim {
namespace {

constexpr size_t kExactArrivals = 12, kMergedArrivals = 20;
// Bounds the memory that the paths of one solve take.
constexpr size_t kMeasurementsPerSolve = 5000;

std::vector<Arrival> merged_arrivals(const std::vector<Arrival>& arrivals, double coarseness) {
  std::map<std::array<int, 5>, Arrival> bins;
  for (const Arrival& arrival : arrivals) {
    const auto bin = [&](double value, double width) { return static_cast<int>(value / (width * coarseness)); };
    const std::array<int, 5> key{bin(azimuth_deg(arrival.departure), 2),
                                 bin(elevation_deg(arrival.departure) + 90, 0.5), bin(arrival.length_m, 20),
                                 bin(arrival.reflections, 0.5), arrival.scatterings};
    const auto [place, is_new] = bins.try_emplace(key, arrival);
    if (is_new) continue;
    Arrival& sum = place->second;
    sum.gain += arrival.gain;
    const float share = arrival.gain / sum.gain;
    sum.departure = normalized(sum.departure * (1 - share) + arrival.departure * share);
    sum.length_m = std::lerp(sum.length_m, arrival.length_m, share);
  }
  std::vector<Arrival> merged;
  merged.reserve(bins.size());
  for (const auto& entry : bins) merged.push_back(entry.second);
  return merged;
}

// The strongest paths stay as they are. The rest are merged until few are left, which keeps their power.
std::vector<Arrival> arrivals_of(const Link& link) {
  std::vector<Arrival> arrivals;
  for (const Path& path : link.paths) {
    const std::string letters = link.letters(path);
    const auto count = [&](char letter) {
      return static_cast<uint8_t>(letters == "LOS" ? 0 : std::count(letters.begin(), letters.end(), letter));
    };
    const auto gain = static_cast<float>(path.gain);
    if (gain > 0)
      arrivals.push_back(
          {path.departure, gain, static_cast<float>(path.delay_s * kSpeedOfLight), count('R'), count('S')});
  }
  std::stable_sort(arrivals.begin(), arrivals.end(),
                   [](const Arrival& a, const Arrival& b) { return a.gain > b.gain; });
  if (arrivals.size() <= kExactArrivals) return arrivals;
  std::vector<Arrival> weaker(arrivals.begin() + kExactArrivals, arrivals.end());
  for (int coarseness = 1; weaker.size() > kMergedArrivals && coarseness < 256; coarseness *= 2) {
    weaker = merged_arrivals(weaker, coarseness);
  }
  arrivals.resize(kExactArrivals);
  arrivals.insert(arrivals.end(), weaker.begin(), weaker.end());
  arrivals.shrink_to_fit();
  return arrivals;
}

/// Each holds points of one transmitter.
std::vector<std::vector<uint32_t>> measurement_batches(const Measurements& measurements) {
  std::vector<std::vector<uint32_t>> batches;
  std::map<uint32_t, size_t> open_batch;
  for (uint32_t i = 0; i < measurements.points.size(); ++i) {
    size_t& batch = open_batch.try_emplace(measurements.points[i].transmitter, batches.size()).first->second;
    if (batch < batches.size() && batches[batch].size() == kMeasurementsPerSolve) batch = batches.size();
    if (batch == batches.size()) batches.emplace_back();
    batches[batch].push_back(i);
  }
  return batches;
}

Scene scene_of_batch(Scene scene, const std::vector<uint32_t>& batch) {
  const Measurements measurements = std::exchange(scene.measurements, std::nullopt).value();
  scene.transmitters = {scene.transmitters[measurements.points[batch.front()].transmitter]};
  scene.map.reset();
  scene.channel.reset();
  scene.random_receivers.reset();
  scene.receivers.clear();
  // A local mean hardly needs the faint paths that a channel does, so few rays may mean few from the receivers too.
  constexpr uint64_t kRaysPerReceiverRay = 2500, kFewestReceiverRays = 512, kUsualReceiverRays = 4096;
  if (const uint64_t share = scene.solver.rays / kRaysPerReceiverRay;
      !scene.solver.receiver_rays && share < kUsualReceiverRays)
    scene.solver.receiver_rays = static_cast<uint32_t>(std::max(share, kFewestReceiverRays));
  for (const uint32_t i : batch) {
    Receiver& receiver = scene.receivers.emplace_back();
    receiver.name = fmt::format("measurement {}", i + 1);
    receiver.position = measurements.points[i].position;
    receiver.antenna.polarization = Polarization::dual;
  }
  return scene;
}

}  // namespace

void add_solve(Results& totals, Results part) {
  if (totals.backend.empty()) {
    totals = std::move(part);
    return;
  }
  totals.rays += part.rays;
  totals.segments += part.segments;
  for (double Timings::*time : {&Timings::trace, &Timings::ray_kernel, &Timings::cell_passes, &Timings::download}) {
    totals.timing_ms.*time += part.timing_ms.*time;
  }
  totals.warnings.merge(part.warnings);
}

SolveControl part_of(const SolveControl& control, size_t index, size_t count) {
  SolveControl part = control;
  if (control.progress) {
    part.progress = [whole = control.progress, index, count](double share) {
      whole((static_cast<double>(index) + share) / static_cast<double>(count));
    };
  }
  return part;
}

Arrivals trace_measurements(Simulator& simulator, const Scene& scene, const SolveControl& control, Results& totals) {
  const Measurements& measurements = scene.measurements.value();
  const auto batches = measurement_batches(measurements);
  Arrivals arrivals(measurements.points.size());
  for (size_t index = 0; index < batches.size(); ++index) {
    const std::vector<uint32_t>& batch = batches[index];
    simulator.set_scene(scene_of_batch(scene, batch));
    Results results = simulator.solve(part_of(control, index, batches.size()));
    const std::shared_ptr<const PathResults> paths = std::move(results.paths);
    if (paths)
      tbb::parallel_for(size_t{0}, batch.size(),
                        [&](size_t i) { arrivals[batch[i]] = arrivals_of(paths->link(0, i)); });
    add_solve(totals, std::move(results));
  }
  return arrivals;
}

double summed_gain(const std::vector<Arrival>& arrivals) {
  double sum = 0;
  for (const Arrival& arrival : arrivals) sum += arrival.gain;
  return sum;
}

}  // namespace rfsim
