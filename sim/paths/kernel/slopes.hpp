#pragma once
// The passes that differentiate evaluated paths. Each item is one path and one parameter that it depends on, so the
// work does not grow with the parameters that a path never meets.

#include "sim/paths/kernel/evaluate.hpp"

namespace rfsim {

/// The derivatives of Path::ports.
struct PortSlopes {
  Complex<float> of[4];

  RF_HD static PortSlopes from(const PortAmplitudes& slopes) {
    return {{slopes.of[0].as<float>(), slopes.of[1].as<float>(), slopes.of[2].as<float>(), slopes.of[3].as<float>()}};
  }
};

struct SlopeItem {
  uint32_t path, parameter;
};

/// What a parameter does to the scene, as a derivative.
struct ParameterEffect {
  SlabSlope slab{};
  Vec3d axis{};               ///< That an antenna turns about, in radians.
  uint32_t material = kNone;  ///< Or a layer: an index into the table of slabs.
  bool turns_receiver = false;
};

struct SlopeContext {
  PathsView found;
  const PathTransfer* transfers;
  const SlopeItem* items;
  const ParameterEffect* effects;  ///< By parameter.
  PortSlopes* slopes;
};

struct MaterialSlopePass : SlopeContext {
  PathMedia media;

  template <class Tracer>
  RF_HD void operator()(const Tracer& /*tracer*/, uint64_t item) const {
    const FoundPath& path = found.paths[items[item].path];
    const ParameterEffect& effect = effects[items[item].parameter];
    const PathEnd &from = found.transmitter, &to = found.receivers[path.target];
    const PathTransfer slope = Propagation<Dual>(media, {media.slabs, effect.material, &effect.slab}, path,
                                                 found.vertices + path.first_vertex, from.position, to.position)
                                   .transfer();
    slopes[item] = PortSlopes::from({slope, from.antenna, to.antenna, carrier_of(slope, found.wavelength_m)});
  }
};

struct TurnSlopePass : SlopeContext {
  template <class Tracer>
  RF_HD void operator()(const Tracer& /*tracer*/, uint64_t item) const {
    const PathTransfer path = transfers[items[item].path];
    const ParameterEffect& effect = effects[items[item].parameter];
    const AntennaModel& from = found.transmitter.antenna;
    const AntennaModel& to = found.receivers[found.paths[items[item].path].target].antenna;
    const bool at_receiver = effect.turns_receiver;
    const PortCouplings turning(at_receiver ? to : from, at_receiver ? path.arrival : path.departure, effect.axis);
    const PortCouplings still(at_receiver ? from : to, at_receiver ? path.departure : path.arrival);
    slopes[item] = PortSlopes::from({path, at_receiver ? still : turning, at_receiver ? turning : still,
                                     carrier_of(path, found.wavelength_m), from.ports});
  }
};

}  // namespace rfsim
