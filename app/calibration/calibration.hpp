#pragma once

#include "app/calibration/measured_links.hpp"
#include "app/calibration/parameters.hpp"
#include "io/results/comparison.hpp"
#include "rfsim/simulator.hpp"

namespace rfsim {

// Both need a scene with measurements, replace the simulator's scene, and add their work and warnings to `totals`.

/// Predicts the measurements with the scene as it stands. Only offsets that the scene asks for are fitted.
Comparison compare_with_measurements(Simulator& simulator, const Scene& scene, const SolveControl& control,
                                     Results& totals);

/// Fits the scene to its measurements, and scores the fit on points that it did not see.
Comparison calibrate(Simulator& simulator, const Scene& scene, const CalibrationOptions& options,
                     const SolveControl& control, Results& totals);

/// The level that points without a signal are scored at: the scene's, else the noise in one subcarrier or the weakest
/// measurement, whichever is lower.
double measurement_floor_dbm(const Scene& scene);

/// Marks the points that no path reaches, and warns of them.
void note_missing_signal(const std::vector<double>& gains, Comparison& comparison, Warnings& warnings);

}  // namespace rfsim
