#pragma once
// The paths to measured points, reduced to what a calibration reweights.

#include <functional>
#include <vector>

#include "rfsim/simulator.hpp"

namespace rfsim {

/// A path, or several that leave in nearly the same direction and are alike in the rest.
struct Arrival {
  Vec3f departure;  ///< A unit vector.
  float gain;       ///< Linear, over both polarisations.
  float length_m;
  uint8_t reflections, scatterings;
};

/// Per measurement.
using Arrivals = std::vector<std::vector<Arrival>>;

/// Traces from each transmitter of `scene` to its own measured points, and adds the work, times and warnings to
/// `totals`. This replaces the simulator's scene.
Arrivals trace_measurements(Simulator& simulator, const Scene& scene, const SolveControl& control, Results& totals);

/// The local mean at a point: the sum of its paths' powers, in which fading has averaged out.
double summed_gain(const std::vector<Arrival>& arrivals);

/// Adds the work, times and warnings of another solve of the same geometry. Empty totals become that solve.
void add_solve(Results& totals, Results part);

/// A control whose progress from 0 to 1 is the `index`-th of `count` equal parts of the given one's.
SolveControl part_of(const SolveControl& control, size_t index, size_t count);

}  // namespace rfsim
