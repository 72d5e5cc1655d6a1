#pragma once
// Which transmitters share spectrum.

#include "sim/plan/kernel/radio.hpp"
#include "sim/scene/carriers.hpp"

namespace rfsim {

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
