#include "sim/paths/beams.hpp"

namespace rfsim {

double power_from_port(const std::array<std::complex<float>, 4>& ports, size_t port) {
  return std::norm(std::complex<double>(ports[port])) + std::norm(std::complex<double>(ports[2 + port]));
}

void choose_beam(const HostAntenna& antenna, Link& link) {
  const bool has_two_sets = antenna.model().port_stride > 0;
  if (!antenna.has_beams() && !has_two_sets) return;
  double most = 0;
  for (uint32_t beam = 0; beam < antenna.beams(); ++beam) {
    double gain = 0;
    for (const Path& path : link.paths) {
      gain += (power_from_port(path.ports, 0) + power_from_port(path.ports, 1)) *
              array_gain(antenna.model(beam), path.departure.as<double>());
    }
    if (gain <= most) continue;
    most = gain;
    link.beam = beam;
  }
  for (Path& path : link.paths) {
    const auto factor = [&](uint32_t port) {
      const Complex<double> z = array_factor(antenna.model(link.beam), path.departure.as<double>(), port);
      return std::complex<float>(static_cast<float>(z.re), static_cast<float>(z.im));
    };
    path.beam = factor(0);
    if (has_two_sets) path.second_beam = factor(1);
    path.gain = 0;
    for (uint32_t port = 0; port < link.transmitter_ports; ++port)
      path.gain += power_from_port(path.ports, port) * std::norm(std::complex<double>(path.beam_of(port))) /
                   link.transmitter_ports;
  }
}

}  // namespace rfsim
