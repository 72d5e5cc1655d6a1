#include "app/calibration/measured_links.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "app/solve_outcome.hpp"
#include "sim/device/progress.hpp"
#include "sim/plan/plan.hpp"
#include "sim/scene/motion.hpp"

namespace rfsim {
namespace {

// Bounds the memory that the paths of one solve take.
constexpr size_t kMeasurementsPerSolve = 5000;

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

Receiver measuring_receiver(const Measurements& measurements, uint32_t point) {
  const Measurement& measured = measurements.points[point];
  Receiver receiver;
  receiver.name = fmt::format("measurement {}", point + 1);
  receiver.position = measured.position;
  receiver.antenna.polarization = Polarization::dual;
  if (!measurements.antenna) return receiver;
  Antenna& antenna = receiver.antenna = *measurements.antenna;
  antenna.azimuth_deg = measured.azimuth_deg.value_or(antenna.azimuth_deg);
  antenna.downtilt_deg = measured.downtilt_deg.value_or(antenna.downtilt_deg);
  return receiver;
}

Scene scene_of_batch(Scene scene, const std::vector<uint32_t>& batch) {
  const Measurements measurements = std::exchange(scene.measurements, std::nullopt).value();
  scene.transmitters = {scene.transmitters[measurements.points[batch.front()].transmitter]};
  stop_looking(scene);
  scene.map.reset();
  remove_links(scene);
  // A local mean hardly needs the faint paths that a channel does, so few rays may mean few from the receivers too.
  constexpr uint64_t kRaysPerReceiverRay = 2500, kFewestReceiverRays = 512, kUsualReceiverRays = 4096;
  if (const uint64_t share = plan_paths(scene.solver).rays / kRaysPerReceiverRay;
      !scene.solver.receiver_rays && share < kUsualReceiverRays)
    scene.solver.receiver_rays = static_cast<uint32_t>(std::max(share, kFewestReceiverRays));
  for (const uint32_t i : batch) scene.receivers.push_back(measuring_receiver(measurements, i));
  return scene;
}

}  // namespace

void for_each_measured_batch(Simulator& simulator, const Scene& scene, const SolveControl& control, Results& totals,
                             const std::function<Results(const std::vector<uint32_t>&, const SolveControl&)>& solve) {
  const auto batches = measurement_batches(scene.measurements.value());
  for (size_t index = 0; index < batches.size(); ++index) {
    simulator.set_scene(scene_of_batch(scene, batches[index]));
    Results results = solve(batches[index], part_of(control, index, batches.size()));
    results.paths.reset();
    add_solve(totals, std::move(results));
  }
}

}  // namespace rfsim
