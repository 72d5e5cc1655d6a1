#pragma once
// LTE and NR carriers, and which transmitters share spectrum.

#include "rfsim/scene.hpp"
#include "sim/network/kernel/radio.hpp"

namespace rfsim {

/// In the order of the enumerators.
std::vector<std::string> technology_names();

/// Why the transmitter's technology has no such carrier, if it has none.
std::optional<std::string> carrier_fault(const Transmitter& transmitter);

struct Carrier {
  Technology technology;  ///< Never automatic.
  double spacing_hz;
  double subcarriers;  ///< Those that share the power.

  [[nodiscard]] std::string name() const { return technology_names()[static_cast<size_t>(technology)]; }
};

Carrier carrier_of(const Transmitter& transmitter, const NetworkSettings& network);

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
