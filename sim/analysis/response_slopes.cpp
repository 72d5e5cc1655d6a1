#include "sim/analysis/response_slopes.hpp"

#include "geometry/parallel.hpp"
#include "sim/paths/slopes.hpp"

namespace rfsim {

ResponseSlopes::ResponseSlopes(const Scene& scene, const std::vector<Parameter>& parameters,
                               const std::vector<LinkSlopes>& links, const ChannelTable& table,
                               const ChannelSettings& channel)
    : links_(links),
      table_(table),
      effects_(effects_of(scene, parameters, scene.transmitters.front().frequency_hz)),  // For their axes alone.
      channels_(table.view(channel.normalize_delays)),
      axes_(ResponseRequest{ResponseKind::cir, channel}.axes()) {
  if (table.is_exact)
    throw InputError("the responses of exact arrays have no derivatives; set channel.exact_arrays to false");
}

template <class Use>
void ResponseSlopes::for_each_value(size_t link, const PathSlope& slope, const Use& use) const {
  const size_t receivers = table_.receivers.size();
  ChannelView::Ports ports{static_cast<uint32_t>(link % receivers), 0, static_cast<uint32_t>(link / receivers), 0};
  const ResponseLink& row = channels_.link_of(ports);
  const std::span paths(channels_.paths + row.first_path, row.paths);
  const auto path = std::ranges::lower_bound(paths, slope.path, {}, &ResponsePath::link_path);
  if (path == paths.end() || path->link_path != slope.path) return;
  const auto index = static_cast<uint32_t>(path - paths.begin());

  // An array that turns also carries its elements along the path.
  const ParameterEffect& effect = effects_[slope.parameter];
  const ResponseArray& turning =
      effect.turns_receiver ? table_.receivers[ports.receiver] : table_.transmitters[ports.transmitter];
  const Vec3f drift = cross(effect.turns_receiver ? path->arrival : path->departure, effect.axis.as<float>());
  for (ports.receiver_port = 0; ports.receiver_port < channels_.receiver_ports; ++ports.receiver_port) {
    const uint64_t block =
        (uint64_t{ports.receiver} * channels_.receiver_ports + ports.receiver_port) * channels_.transmitter_count +
        ports.transmitter;
    for (ports.transmitter_port = 0; ports.transmitter_port < channels_.transmitter_ports; ++ports.transmitter_port) {
      const ChannelView::Elements at = channels_.elements_of(ports);
      if (at.polarizations == kNone) continue;
      const float lead =
          dot(table_.elements[turning.first_element + (effect.turns_receiver ? at.hearing : at.sending)], drift);
      Complex<float> changed[4];
      const std::complex<float> own = slope.ports[at.polarizations];
      changed[at.polarizations] =
          Complex<float>{own.real(), own.imag()} + path->ports[at.polarizations] * Complex<float>{0, lead};
      const PortPath between = channels_.between(ports, index, changed);
      const uint64_t first =
          ((block * channels_.transmitter_ports + ports.transmitter_port) * channels_.most_paths + index) * axes_.times;
      for (uint32_t time = 0; time < axes_.times; ++time) use(first + time, axes_.at_time(between, time));
    }
  }
}

void ResponseSlopes::add_jacobian(uint32_t parameter, std::complex<float>* slopes) const {
  const auto add_link = [&](size_t link) {
    for (const PathSlope& slope : links_[link].paths) {
      if (slope.parameter != parameter) continue;
      for_each_value(link, slope,
                     [&](uint64_t index, Complex<float> value) { slopes[index] += std::complex(value.re, value.im); });
    }
  };
  parallel_each(links_.size(), add_link, 8);
}

std::vector<double> ResponseSlopes::pull_back(const std::complex<float>* by_amplitudes) const {
  // Summed in order afterwards, so that threads change no bit.
  std::vector<std::vector<double>> parts(links_.size());
  const auto pull_link = [&](size_t link) {
    for (const PathSlope& slope : links_[link].paths) {
      double& sum = parts[link].emplace_back();
      for_each_value(link, slope, [&](uint64_t index, Complex<float> value) {
        sum += double{by_amplitudes[index].real()} * value.re + double{by_amplitudes[index].imag()} * value.im;
      });
    }
  };
  parallel_each(links_.size(), pull_link, 8);
  std::vector<double> sums(effects_.size());
  for (size_t link = 0; link < parts.size(); ++link) {
    for (size_t i = 0; i < parts[link].size(); ++i) sums[links_[link].paths[i].parameter] += parts[link][i];
  }
  return sums;
}

}  // namespace rfsim
