#pragma once
// The paths between transmitters and receivers.

#include <array>
#include <complex>
#include <optional>
#include <string>
#include <vector>

#include "kernel/interaction.hpp"

namespace rfsim {

struct Path {
  /// The amplitude between the polarisation ports of one element at the centre of each array, as
  /// [2 * receiver's port + transmitter's port]. It includes the carrier's phase over the delay.
  std::array<std::complex<float>, 4> ports{};
  /// The transmitting array's factor for this path; 1 for a single element.
  std::complex<float> beam{1};
  /// Linear power gain with that beam: summed over the receiver's ports, averaged over the transmitter's.
  double gain = 0;
  double delay_s = 0;
  Vec3f departure{};  ///< A unit vector, away from the transmitter.
  Vec3f arrival{};    ///< A unit vector, away from the receiver.
  float doppler_hz = 0;
  uint32_t first_interaction = 0, interaction_count = 0;  ///< In the link's list.
  /// As `beam`, for the transmitter's second port, if that has weights of its own.
  std::optional<std::complex<float>> second_beam{};
  /// With exact arrays, if the link's responses hold this path: where its [receiver's element, transmitter's element]
  /// begin in the link's `element_paths`.
  uint32_t first_element_path = kNone;

  [[nodiscard]] std::complex<float> beam_of(size_t port) const { return port == 0 ? beam : second_beam.value_or(beam); }
  /// Of the first port at each end.
  [[nodiscard]] double phase_deg() const;
};

/// A path between one element of each array.
struct ElementPath {
  std::array<std::complex<float>, 4> ports{};
  float more_delay_s = 0, more_doppler_hz = 0;  ///< Than between the centres.
};

/// Clockwise from north, 0 to 360.
double azimuth_deg(Vec3f direction);
/// Above the horizon.
double elevation_deg(Vec3f direction);

/// Everything between one transmitter and one receiver.
struct Link {
  uint32_t transmitter = 0, receiver = 0;
  uint32_t transmitter_ports = 1;
  bool indoor = false;         ///< The receiver has geometry straight above it.
  bool line_of_sight = false;  ///< Nothing stands on the straight line.
  std::vector<Path> paths;     ///< By delay.
  std::vector<Interaction> interactions;
  Vec3d origin{};  ///< Of the local frame.
  /// Linear: what a measurement of the local mean is likely to read, and one standard deviation about that. The scene's
  /// `prediction` does not change them.
  double expected_gain = 0, prediction_error_db = 0;
  double sampling_error_db = 0;  ///< One standard error of the paths' summed power, which more rays lower.

  uint32_t beam = 0;  ///< Of the transmitter's `beams`, the one that its paths have: that with the most power.
  std::vector<ElementPath> element_paths{};

  /// `LOS`, or letters O, R, T, D and S in order from the transmitter. One O stands for all bends over roofs.
  [[nodiscard]] std::string letters(const Path& path) const;
  /// Of the interactions, in the input's coordinates.
  [[nodiscard]] std::vector<Vec3d> points(const Path& path) const;
};

/// Without paths, all are 0.
struct LinkStatistics {
  double gain = 0;           ///< Linear: the paths' powers summed, which is the local mean.
  double coherent_gain = 0;  ///< Linear: their fields summed.
  double delay_spread_s = 0;
  /// Circular spreads, 3GPP TR 38.901 equation.
  double departure_azimuth_spread_deg = 0, departure_elevation_spread_deg = 0;
  double arrival_azimuth_spread_deg = 0, arrival_elevation_spread_deg = 0;
  /// Linear: the strongest path's power over that of all others; 0 if there are no others.
  double k_factor = 0;
};

LinkStatistics link_statistics(const Link& link);

struct PathResults {
  size_t transmitters = 0, receivers = 0;
  std::vector<Link> links;  ///< [transmitter, receiver]

  [[nodiscard]] const Link& link(size_t transmitter, size_t receiver) const {
    return links[transmitter * receivers + receiver];
  }
  [[nodiscard]] size_t path_count() const;
};

}  // namespace rfsim
