#include "sim/paths/expected_links.hpp"

#include "geometry/parallel.hpp"
#include "sim/device/placement.hpp"
#include "sim/paths/kernel/passes.hpp"
#include "sim/physics/material.hpp"
#include "sim/physics/town.hpp"

namespace rfsim {

ReceivingGain::ReceivingGain(Antenna antenna) {
  if (antenna.pattern == Pattern::isotropic) return;
  antenna.array = {};
  antenna.weights.clear();
  element_.emplace(antenna);
}

void ReceivingGain::add(double power, Vec3f arrival) {
  if (!element_) return;
  const double gain = beam_gain(element_->model(), arrival.as<double>());
  heard_ += power;
  if (gain > 0) arriving_ += power / gain;
}

std::vector<Expectation> expectations_at(const Scene& scene, World& world, double frequency_hz, Vec3d source,
                                         const std::vector<Vec3d>& points) {
  Uploads uploads(world.backend());
  const Buffer<Expectation> expectations(world.backend(), points.size());
  ExpectLinksPass pass{.land = world.surroundings(scene),
                       .medium = world.medium(scene, frequency_hz, uploads),
                       .source = source.as<float>(),
                       .wavelength_m = static_cast<float>(kSpeedOfLight / frequency_hz),
                       .points = uploads.share(points),
                       .expectations = expectations.data()};
  pass.land.facades.slabs = uploads.copy(make_slabs<float>(scene, frequency_hz));
  world.run(PathPass{pass}, {points.size()});
  return expectations.to_vector(points.size());
}

void expect_links(const Scene& scene, World& world, PathResults& paths) {
  const LevelBlend blend = level_blend(scene);
  const BvhView bvh = world.host_bvh().view();
  const auto placed = [&](const Device& device) { return place_device(device, world.geometry(), bvh, {}).position; };
  std::vector<Vec3d> points(scene.receivers.size());
  const auto place = [&](size_t i) { points[i] = placed(scene.receivers[i]); };
  world.backend().with_threads([&] { parallel_each(points.size(), place, 8); });
  for (size_t index = 0; index < scene.transmitters.size(); ++index) {
    const Transmitter& transmitter = scene.transmitters[index];
    const Vec3d source = placed(transmitter);
    const std::vector<Expectation> expectations =
        expectations_at(scene, world, transmitter.frequency_hz, source, points);
    const HostAntenna antenna(transmitter.antenna);
    const auto expect = [&](size_t i) {
      const Receiver& receiver = scene.receivers[i];
      if (length(receiver.position - transmitter.position) < kSamePlaceM) return;
      Link& link = paths.links[index * points.size() + i];
      const Vec3d direction = normalized(points[i] - source);
      double traced = 0;
      ReceivingGain receiving(receiver.antenna);
      for (const Path& path : link.paths) {
        traced += path.gain;
        receiving.add(path.gain, path.arrival);
      }
      const ExpectedLevel level = expectations[i].level(
          blend, traced, blend.gain_in_clutter(antenna.model(link.beam), direction) * receiving.mean());
      link.expected_gain = level.gain;
      link.prediction_error_db = level.error_db;
    };
    world.backend().with_threads([&] { parallel_each(points.size(), expect, 256); });
  }
}

}  // namespace rfsim
