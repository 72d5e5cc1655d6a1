#include "sim/analysis/responses.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <functional>

#include "geometry/parallel.hpp"
#include "sim/physics/antenna.hpp"

namespace rfsim {
namespace {

using ResponseMatrix = Eigen::Matrix<std::complex<float>, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// Ports and element positions need no gains or weights.
AntennaModel array_geometry(Antenna antenna) {
  antenna.pattern = Pattern::isotropic;
  antenna.weights.clear();
  return antenna_model(antenna, nullptr);
}

uint64_t port_count(const Antenna& antenna) {
  const AntennaModel model = array_geometry(antenna);
  return uint64_t{model.ports} * model.elements();
}

/// The strongest paths between single elements, by delay.
std::vector<const Path*> strongest_paths(const Link& link, size_t most) {
  std::vector<const Path*> paths;
  paths.reserve(link.paths.size());
  for (const Path& path : link.paths) paths.push_back(&path);
  const auto power = [](const Path* path) {
    double sum = 0;
    for (const auto& port : path->ports) sum += std::norm(std::complex<double>(port));
    return sum;
  };
  std::stable_sort(paths.begin(), paths.end(), [&](const Path* a, const Path* b) { return power(a) > power(b); });
  paths.resize(std::min(most, paths.size()));
  std::sort(paths.begin(), paths.end());
  return paths;
}

/// [element, path]
ResponseMatrix element_phasors(const AntennaModel& array, const std::vector<const Path*>& paths, Vec3f Path::*end) {
  ResponseMatrix phasors(array.elements(), paths.size());
  for (uint32_t element = 0; element < array.elements(); ++element) {
    for (size_t i = 0; i < paths.size(); ++i)
      phasors(element, i) = std::polar(1.F, element_phase(array, paths[i]->*end, element));
  }
  return phasors;
}

/// [path, subcarrier], with the carrier at index subcarriers / 2.
ResponseMatrix subcarrier_phasors(const ChannelSettings& channel, const std::vector<const Path*>& paths,
                                  double zero_s) {
  ResponseMatrix phasors(paths.size(), channel.subcarriers);
  const uint32_t below = channel.subcarriers / 2;
  for (size_t i = 0; i < paths.size(); ++i) {
    const double step = -2 * kPi<double> * channel.spacing_hz * (paths[i]->delay_s - zero_s);
    const Complex<double> turn = phasor(step);
    Complex<double> value = phasor(-step * below);
    for (uint32_t k = 0; k < channel.subcarriers; ++k, value = value * turn) {
      phasors(i, k) = {static_cast<float>(value.re), static_cast<float>(value.im)};
    }
  }
  return phasors;
}

void emit_link(const Scene& scene, const ResponseShape& shape, const Link& link, const ResponseSinks& sinks) {
  const Transmitter& transmitter = scene.transmitters[link.transmitter];
  const AntennaModel from = array_geometry(transmitter.antenna);
  const AntennaModel to = array_geometry(scene.receivers[link.receiver].antenna);
  const std::vector<const Path*> paths = strongest_paths(link, shape.paths);
  const double zero_s = scene.channel->normalize_delays && !paths.empty() ? link.paths.front().delay_s : 0;

  std::vector<float> delays(shape.paths, -1);
  for (size_t i = 0; i < paths.size(); ++i) delays[i] = paths[i]->delay_s - zero_s;
  if (sinks.cir_tau) sinks.cir_tau((link.receiver * shape.transmitters + link.transmitter) * shape.paths, delays);

  const ResponseMatrix departures = element_phasors(from, paths, &Path::departure);
  const ResponseMatrix arrivals =
      element_phasors(to, paths, &Path::arrival) *
      std::complex<float>(std::polar(1.0, 2 * kPi<double> * transmitter.frequency_hz * zero_s));
  const ResponseMatrix tones = sinks.cfr ? subcarrier_phasors(*scene.channel, paths, zero_s) : ResponseMatrix();
  ResponseMatrix taps(shape.transmitter_ports, shape.paths), response(shape.transmitter_ports, tones.cols());
  for (uint32_t port = 0; port < shape.receiver_ports; ++port) {
    taps.setZero();
    const uint32_t slant = port / to.elements();
    for (size_t i = 0; i < paths.size() && slant < to.ports; ++i) {
      for (uint32_t sent = 0; sent < from.ports; ++sent) {
        taps.col(i).segment(sent * from.elements(), from.elements()) =
            departures.col(i) * (paths[i]->ports[2 * slant + sent] * arrivals(port % to.elements(), i));
      }
    }
    const uint64_t block = (link.receiver * shape.receiver_ports + port) * shape.transmitters + link.transmitter;
    if (sinks.cir_a) sinks.cir_a(block * taps.size(), {taps.data(), static_cast<size_t>(taps.size())});
    if (!sinks.cfr) continue;
    response.noalias() = taps.leftCols(paths.size()) * tones;
    sinks.cfr(block * response.size(), {response.data(), static_cast<size_t>(response.size())});
  }
}

template <class Value>
ResponseSink<Value> memory_sink(Value* array) {
  if (array == nullptr) return {};
  return [array](uint64_t index, std::span<const Value> values) {
    std::copy(values.begin(), values.end(), array + index);
  };
}

}  // namespace

double ResponseShape::bytes() const {
  const double per_link = 8.0 * receiver_ports * transmitter_ports * (paths + subcarriers) + 4.0 * paths;
  return per_link * receivers * transmitters;
}

ResponseShape response_shape(const Scene& scene) {
  ResponseShape shape{scene.receivers.size(),    0, scene.transmitters.size(), 0, scene.channel->max_paths,
                      scene.channel->subcarriers};
  for (const Receiver& each : scene.receivers)
    shape.receiver_ports = std::max(shape.receiver_ports, port_count(each.antenna));
  for (const Transmitter& each : scene.transmitters)
    shape.transmitter_ports = std::max(shape.transmitter_ports, port_count(each.antenna));
  if (scene.random_receivers) {
    shape.receivers += scene.random_receivers->count;
    shape.receiver_ports = std::max(shape.receiver_ports, port_count(scene.random_receivers->antenna));
  }
  return shape;
}

void emit_responses(const Scene& scene, const PathResults& results, const ResponseSinks& sinks) {
  const ResponseShape shape = response_shape(scene);
  const auto emit = [&](size_t i) {
    emit_link(scene, shape, results.link(i % results.transmitters, i / results.transmitters), sinks);
  };
  parallel_each(results.links.size(), emit, 1);
}

void fill_responses(const Scene& scene, const PathResults& results, std::complex<float>* cir_a, float* cir_tau,
                    std::complex<float>* cfr) {
  emit_responses(scene, results, {memory_sink(cir_a), memory_sink(cir_tau), memory_sink(cfr)});
}

}  // namespace rfsim
