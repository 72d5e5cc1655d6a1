#pragma once
// LTE and NR carriers.

#include "rfsim/scene.hpp"

namespace rfsim {

/// Why the transmitter's technology has no such carrier, if it has none.
std::optional<std::string> carrier_fault(const Transmitter& transmitter);

struct Carrier {
  Technology technology;  ///< Never automatic.
  double spacing_hz;
  double subcarriers;  ///< Those that share the power.

  [[nodiscard]] std::string name() const;
};

Carrier carrier_of(const Transmitter& transmitter, const NetworkSettings& network);

}  // namespace rfsim
