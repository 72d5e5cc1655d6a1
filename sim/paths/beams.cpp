#include "sim/paths/beams.hpp"

#include "geometry/parallel.hpp"
#include "sim/physics/antenna.hpp"

namespace rfsim {
namespace {

double power_between_elements(const Link& link, const Path& path) {
  double power = 0;
  for (const std::complex<float> amplitude : path.ports) power += std::norm(std::complex<double>(amplitude));
  return power / link.transmitter_ports;
}

void choose_beam(const std::vector<AntennaModel>& beams, Link& link) {
  double most = 0;
  for (uint32_t beam = 0; beam < beams.size(); ++beam) {
    double gain = 0;
    for (const Path& path : link.paths)
      gain += power_between_elements(link, path) * array_gain(beams[beam], path.departure.as<double>());
    if (gain <= most) continue;
    most = gain;
    link.beam = beam;
  }
  for (Path& path : link.paths) {
    const Complex<double> factor = array_factor(beams[link.beam], path.departure.as<double>());
    path.beam = {static_cast<float>(factor.re), static_cast<float>(factor.im)};
    path.gain = power_between_elements(link, path) * norm(factor);
  }
}

}  // namespace

void choose_beams(const Scene& scene, PathResults& paths) {
  for (size_t index = 0; index < scene.transmitters.size(); ++index) {
    const Antenna& antenna = scene.transmitters[index].antenna;
    if (antenna.beams.empty()) continue;
    const std::vector<AntennaModel> beams = beam_models(antenna, nullptr);  // Array factors need no table.
    parallel_each(
        paths.receivers, [&](size_t i) { choose_beam(beams, paths.links[index * paths.receivers + i]); }, 16);
  }
}

}  // namespace rfsim
