#pragma once
// Impulse and frequency responses, with the axes, port order and phase of Sionna RT's Paths.cir() and Paths.cfr().
// All need `scene.channel`.

#include <functional>
#include <span>

#include "rfsim/paths.hpp"
#include "rfsim/scene.hpp"

namespace rfsim {

/// Devices with fewer ports than the most are padded with zeros.
struct ResponseShape {
  uint64_t receivers = 0, receiver_ports = 0, transmitters = 0, transmitter_ports = 0, paths = 0, subcarriers = 0;

  [[nodiscard]] std::vector<uint64_t> cir_a() const {
    return {receivers, receiver_ports, transmitters, transmitter_ports, paths, 1};
  }
  [[nodiscard]] std::vector<uint64_t> cir_tau() const { return {receivers, transmitters, paths}; }
  [[nodiscard]] std::vector<uint64_t> cfr() const {
    return {receivers, receiver_ports, transmitters, transmitter_ports, 1, subcarriers};
  }
  /// Of the three arrays together.
  [[nodiscard]] double bytes() const;
};

/// Counts a random drop that has not been made yet.
ResponseShape response_shape(const Scene& scene);

/// Takes values from a flat index on, from any thread. Empty if the array is not wanted.
template <class Value>
using ResponseSink = std::function<void(uint64_t, std::span<const Value>)>;

struct ResponseSinks {
  ResponseSink<std::complex<float>> cir_a;
  ResponseSink<float> cir_tau;
  ResponseSink<std::complex<float>> cfr;
};

/// Computes the arrays a link at a time, so that they need not fit in memory.
void emit_responses(const Scene& scene, const PathResults& results, const ResponseSinks& sinks);

/// Fills whole arrays of those shapes in memory; a null one is skipped.
void fill_responses(const Scene& scene, const PathResults& results, std::complex<float>* cir_a, float* cir_tau,
                    std::complex<float>* cfr);

}  // namespace rfsim
