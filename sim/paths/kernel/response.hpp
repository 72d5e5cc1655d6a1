#pragma once
// Channels between single ports, with the axes, port order and phase of Sionna RT's cir(), cfr() and taps().

#include "sim/kernel/complex.hpp"

namespace rfsim {

/// A path as responses need it.
struct ResponsePath {
  Complex<float> ports[4];
  Vec3f departure, arrival;
  double delay_s;
  float doppler_hz;
  uint32_t link_path;  ///< Its place among all of its link's.
};

/// As ElementPath.
struct PairPath {
  Complex<float> ports[4];
  float more_delay_s, more_doppler_hz;
};

struct ResponseLink {
  uint64_t first_path, first_pair;  ///< With exact arrays, each path has the same number of pairs.
  double first_delay_s;             ///< Of any path between any elements.
  uint32_t paths, unused;
};

struct ResponseArray {
  double frequency_hz;
  uint32_t polarizations, elements;
  uint64_t first_element;
};

/// A path between two ports. Without a path, the delay is -1.
struct PortPath {
  Complex<float> amplitude{};
  double delay_s = -1;
  float doppler_hz = 0;
};

/// exp(j 2 pi turns), whose whole turns are dropped before it is rounded.
RF_HD Complex<float> phasor_of_turns(double turns) {
  return phasor(static_cast<float>(turns - rint(turns)) * (2 * kPi<float>));
}

enum class ResponseKind : uint32_t { cir, cfr, taps };

/// The last two axes of a response.
struct ResponseAxes {
  ResponseKind kind = ResponseKind::cir;
  uint32_t times = 1, columns = 0;
  double time_step_s = 0;
  const double* frequencies_hz = nullptr;  ///< From the carrier.
  double bandwidth_hz = 0;
  int first_tap = 0;

  [[nodiscard]] RF_HD Complex<float> at_time(const PortPath& path, uint32_t time) const {
    return time == 0 ? path.amplitude : path.amplitude * phasor_of_turns(path.doppler_hz * (time * time_step_s));
  }

  /// What a path of unit amplitude adds to a frequency, or to a tap: Tse and Viswanath, Fundamentals of Wireless
  /// Communication, equation (2.34).
  [[nodiscard]] RF_HD Complex<float> in_column(double delay_s, uint32_t column) const {
    if (kind == ResponseKind::cfr) return phasor_of_turns(-frequencies_hz[column] * delay_s);
    const double samples = first_tap + static_cast<double>(column) - delay_s * bandwidth_hz;
    const auto angle = static_cast<float>(samples) * kPi<float>;
    if (abs(angle) > 0.5F) return {phasor_of_turns(samples / 2).im / angle, 0};
    // A GPU's sine has too few digits near 0 to be divided by its angle.
    const float squared = square(angle);
    return {1 - squared / 6 * (1 - squared / 20 * (1 - squared / 42)), 0};
  }
};

/// Links are [receiver, transmitter]. Devices with fewer ports than the most are padded with zeros.
struct ChannelView {
  const ResponseLink* links = nullptr;
  const ResponsePath* paths = nullptr;
  const PairPath* pairs = nullptr;  ///< Null unless arrays are exact.
  const ResponseArray *transmitters = nullptr, *receivers = nullptr;
  const Vec3f* elements = nullptr;  ///< As `element_offset`.
  uint32_t transmitter_count = 0, receiver_ports = 0, transmitter_ports = 0, most_paths = 0;
  bool normalizes_delays = true;

  /// Where the first four axes of a response lead.
  struct Ports {
    uint32_t receiver, receiver_port, transmitter, transmitter_port;
  };

  [[nodiscard]] RF_HD Ports ports_at(uint64_t index) const {
    const uint64_t block = index / transmitter_ports, row = block / transmitter_count;
    return {static_cast<uint32_t>(row / receiver_ports), static_cast<uint32_t>(row % receiver_ports),
            static_cast<uint32_t>(block % transmitter_count), static_cast<uint32_t>(index % transmitter_ports)};
  }

  [[nodiscard]] RF_HD const ResponseLink& link_of(const Ports& ports) const {
    return links[uint64_t{ports.receiver} * transmitter_count + ports.transmitter];
  }

  /// The elements of two ports, and where Path::ports has their polarisations; kNone for padding.
  struct Elements {
    uint32_t sending, hearing, polarizations;
  };

  [[nodiscard]] RF_HD Elements elements_of(const Ports& ports) const {
    const ResponseArray &from = transmitters[ports.transmitter], &to = receivers[ports.receiver];
    const uint32_t sent = ports.transmitter_port / from.elements, heard = ports.receiver_port / to.elements;
    return {ports.transmitter_port % from.elements, ports.receiver_port % to.elements,
            sent < from.polarizations && heard < to.polarizations ? 2 * heard + sent : kNone};
  }

  /// One of the link's paths. `own_ports` stand in for those that it has between the centres.
  [[nodiscard]] RF_HD PortPath between(const Ports& ports, uint32_t index,
                                       const Complex<float>* own_ports = nullptr) const {
    const ResponseLink& link = link_of(ports);
    const Elements at = elements_of(ports);
    if (index >= link.paths || at.polarizations == kNone) return {};
    const ResponseArray &from = transmitters[ports.transmitter], &to = receivers[ports.receiver];
    const ResponsePath& path = paths[link.first_path + index];
    const double zero_s = normalizes_delays ? link.first_delay_s : 0;
    PortPath out{(own_ports != nullptr ? own_ports : path.ports)[at.polarizations], path.delay_s - zero_s,
                 path.doppler_hz};
    double turns = from.frequency_hz * zero_s;
    if (pairs != nullptr) {
      const PairPath& pair =
          pairs[link.first_pair + (uint64_t{index} * to.elements + at.hearing) * from.elements + at.sending];
      out = {pair.ports[at.polarizations], max_of(out.delay_s + pair.more_delay_s, 0.0),
             out.doppler_hz + pair.more_doppler_hz};
    } else {
      turns += (dot(elements[from.first_element + at.sending], path.departure) +
                dot(elements[to.first_element + at.hearing], path.arrival)) /
               (2 * kPi<double>);
    }
    out.amplitude = out.amplitude * phasor_of_turns(turns);
    return out;
  }
};

/// One item is one value of the response.
struct ResponsePass {
  ChannelView channels;
  ResponseAxes axes;
  Complex<float>* values;

  template <class Tracer>
  RF_HD void operator()(const Tracer& /*tracer*/, uint64_t item) const {
    if (axes.kind == ResponseKind::cir) {
      const uint64_t row = item / axes.times;
      values[item] = axes.at_time(
          channels.between(channels.ports_at(row / channels.most_paths), row % channels.most_paths), item % axes.times);
      return;
    }
    const uint64_t row = item / axes.columns;
    const ChannelView::Ports ports = channels.ports_at(row / axes.times);
    Complex<float> sum{0, 0};
    for (uint32_t i = 0; i < channels.link_of(ports).paths; ++i) {
      const PortPath path = channels.between(ports, i);
      sum = sum + axes.at_time(path, row % axes.times) * axes.in_column(path.delay_s, item % axes.columns);
    }
    values[item] = sum;
  }
};

}  // namespace rfsim
