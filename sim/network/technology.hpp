#pragma once
// LTE and NR carriers, and which transmitters share spectrum.

#include "rfsim/scene.hpp"
#include "sim/network/kernel/radio.hpp"

namespace rfsim {

/// In the order of the enumerators.
std::vector<std::string> technology_names();

/// What a carrier of this frequency, bandwidth and any spacing most likely is.
Technology usual_technology(const Transmitter& transmitter);

/// Why the transmitter's technology has no such carrier, if it has none.
std::optional<std::string> carrier_fault(const Transmitter& transmitter);

double subcarrier_spacing_hz(const Transmitter& transmitter, const NetworkSettings& network);
/// Those that share its power.
double subcarriers_of(const Transmitter& transmitter, const NetworkSettings& network);

/// A scene's transmitters by their spectrum.
struct Spectrum {
  explicit Spectrum(const Scene& scene);

  /// Channels that overlap.
  struct Band {
    uint32_t first_channel, end_channel;
    double frequency_hz;

    [[nodiscard]] bool holds(const Radio& radio) const {
      return radio.channel >= first_channel && radio.channel < end_channel;
    }
  };

  std::vector<Channel> channels;  ///< Rising.
  std::vector<Band> bands;
  std::vector<Radio> radios;  ///< By transmitter.

  /// The bands that get layers of their own.
  [[nodiscard]] std::vector<Band> bands_shown() const;
};

}  // namespace rfsim
