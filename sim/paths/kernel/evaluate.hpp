#pragma once
// The passes that evaluate found paths: first for materials and a frequency, then for antennas. They trace no ray, and
// leave out no path.

#include "sim/kernel/antenna.hpp"
#include "sim/paths/kernel/propagate.hpp"

namespace rfsim {

/// A transmitter or a receiver, where the solver placed it.
struct PathEnd {
  Vec3d position, velocity;
  AntennaModel antenna;
};

/// Found paths from one transmitter. Their targets index `receivers`.
struct PathsView {
  const FoundPath* paths = nullptr;
  const Interaction* vertices = nullptr;
  PathEnd transmitter{};
  const PathEnd* receivers = nullptr;
  double wavelength_m = 0;
};

/// One item is one path.
struct PropagatePass {
  static constexpr bool kPartsWays = true;

  PathMedia media;
  PathsView found;
  PathTransfer* transfers;

  template <class Tracer>
  RF_HD void operator()(const Tracer& /*tracer*/, uint64_t item) const {
    const FoundPath& path = found.paths[item];
    transfers[item] = Propagation<>(media, media.slabs, path, found.vertices + path.first_vertex,
                                    found.transmitter.position, found.receivers[path.target].position)
                          .transfer();
  }
};

/// How much each port of one element sends along, or hears from, each of a device's axes.
struct PortCouplings {
  double of[2][2] = {};  ///< [port][axis]

  RF_HD PortCouplings(const AntennaModel& antenna, Vec3f direction) {
    for (uint32_t port = 0; port < antenna.ports; ++port)
      set(port, radiated_field(antenna, direction.as<double>(), port), direction);
  }

  /// Their derivatives while the antenna turns about an axis, by its length in radians. It then sees the direction
  /// drift, and takes its field round with it.
  RF_HD PortCouplings(const AntennaModel& antenna, Vec3f direction, Vec3d axis) {
    for (uint32_t port = 0; port < antenna.ports; ++port) {
      const Vec3<Dual> field = radiated_field(antenna, seen_while_turning(direction.as<double>(), axis), port);
      set(port, Vec3d{field.x.slope, field.y.slope, field.z.slope} + cross(axis, field.as<double>()), direction);
    }
  }

 private:
  RF_HD void set(uint32_t port, Vec3d field, Vec3f direction) {
    const DeviceAxes axes(direction);
    for (int axis = 0; axis < 2; ++axis) of[port][axis] = dot(field, axes.axis[axis]);
  }
};

/// What a transfer lacks: wavelength / 4 pi, and the carrier's phase.
RF_HD Complex<double> carrier_of(const PathTransfer& path, double wavelength_m) {
  const double cycles = path.length_m / wavelength_m;
  return phasor(-2 * kPi<double> * (cycles - std::floor(cycles))) * (wavelength_m / (4 * kPi<double>));
}

/// From the velocities of its two ends.
RF_HD double doppler_hz_of(const PathTransfer& path, const PathEnd& from, const PathEnd& to, double wavelength_m) {
  return (dot(from.velocity, path.departure.as<double>()) + dot(to.velocity, path.arrival.as<double>())) / wavelength_m;
}

/// A path between one element at each end.
struct PortAmplitudes {
  Complex<double> of[4];  ///< As Path::ports.
  double power = 0;       ///< Summed over the receiver's ports, averaged over the transmitter's.

  RF_HD PortAmplitudes(const PathTransfer& path, const AntennaModel& from, const AntennaModel& to,
                       Complex<double> scale)
      : PortAmplitudes(path, PortCouplings(from, path.departure), PortCouplings(to, path.arrival), scale, from.ports) {}

  RF_HD PortAmplitudes(const PathTransfer& path, const PortCouplings& sent, const PortCouplings& heard,
                       Complex<double> scale, uint32_t sending_ports) {
    for (int ports = 0; ports < 4; ++ports) {
      Complex<double> sum{0, 0};
      for (int axes = 0; axes < 4; ++axes) {
        const Complex<double> part = path.coupling[axes / 2][axes % 2].as<double>();
        sum = sum + part * (heard.of[ports / 2][axes / 2] * sent.of[ports % 2][axes % 2]);
      }
      of[ports] = sum * scale;
      power += norm(of[ports]) / sending_ports;
    }
  }
};

/// What a Path is made of; see there.
struct EvaluatedPath {
  Complex<float> ports[4], beam;
  double power;  ///< Between single elements.
  double length_m;
  Vec3f departure, arrival;
  float doppler_hz;
  bool is_stopped;  ///< Its walls let nothing by, whatever the antennas.
  // As found.
  bool is_late;
  uint16_t vertex_count;
  uint32_t first_vertex, target;
  PathKind kind;
};

/// Below this power, 600 dB down, single precision no longer holds an amplitude's digits.
inline constexpr double kFaintestTransfer = 1e-60;

/// One item is one path.
struct ApplyAntennasPass {
  PathsView found;
  const PathTransfer* transfers;
  EvaluatedPath* evaluated;

  template <class Tracer>
  RF_HD void operator()(const Tracer& /*tracer*/, uint64_t item) const {
    const FoundPath& path = found.paths[item];
    const PathTransfer transfer = transfers[item];
    const PathEnd &from = found.transmitter, &to = found.receivers[path.target];
    const PortAmplitudes amplitudes(transfer, from.antenna, to.antenna, carrier_of(transfer, found.wavelength_m));

    EvaluatedPath out;
    double bare_power = 0;
    for (int i = 0; i < 4; ++i) {
      bare_power += norm(transfer.coupling[i / 2][i % 2].as<double>());
      out.ports[i] = amplitudes.of[i].as<float>();
    }
    out.beam = array_factor(from.antenna, transfer.departure.as<double>()).as<float>();
    out.power = amplitudes.power;
    out.length_m = transfer.length_m;
    out.departure = transfer.departure;
    out.arrival = transfer.arrival;
    out.doppler_hz =
        static_cast<float>(doppler_hz_of(transfer, from, to, found.wavelength_m) + 0.0);  // Never minus zero.
    out.is_stopped = !(bare_power > kFaintestTransfer);
    out.vertex_count = path.vertex_count;
    out.first_vertex = path.first_vertex;
    out.target = path.target;
    out.is_late = path.is_late;
    // Those of the last street are samples of an integral, as scattered paths are, unless a mirror sent them.
    const bool is_sample = path.kind == PathKind::street &&
                           path.towards_street(found.vertices + path.first_vertex)[path.street.bends].kind() !=
                               InteractionKind::reflection;
    out.kind = is_sample ? PathKind::scattered : path.kind;
    // An echo is pruned as a diffracted path is, but for the straight one of a target, which the user has asked for.
    if (path.kind == PathKind::echo)
      out.kind = path.is_of_target && path.vertex_count == 1 ? PathKind::specular : PathKind::diffracted;
    evaluated[item] = out;
  }
};

/// The same for a caller that wants only each link's summed gain. One item is one receiver.
struct SumGainsPass {
  PathsView found;
  const PathTransfer* transfers;
  const uint32_t* first_path;  ///< By receiver, and one more: paths are in the order of their receivers.
  const double* weights;       ///< By path.
  double* gains;

  template <class Tracer>
  RF_HD void operator()(const Tracer& /*tracer*/, uint64_t item) const {
    const AntennaModel& from = found.transmitter.antenna;
    double sum = 0;
    for (uint32_t i = first_path[item]; i < first_path[item + 1]; ++i) {
      const PortAmplitudes amplitudes(transfers[i], from, found.receivers[item].antenna,
                                      {found.wavelength_m / (4 * kPi<double>), 0});
      sum += weights[i] * amplitudes.power * array_gain(from, transfers[i].departure.as<double>());
    }
    gains[item] = sum;
  }
};

}  // namespace rfsim
