#pragma once
// Impulse responses, frequency responses and taps. sim/paths/kernel/response.hpp has their formulas.

#include <algorithm>
#include <functional>
#include <span>

#include "sim/paths/channel_table.hpp"

namespace rfsim {

class Processor;

struct ResponseShape {
  uint64_t receivers = 0, receiver_ports = 0, transmitters = 0, transmitter_ports = 0, paths = 0;
  bool is_exact = false;

  /// Counts a random drop that has not been made yet. The scene needs a channel.
  static ResponseShape of(const Scene& scene);
  static ResponseShape of(const ChannelTable& table);

  [[nodiscard]] std::vector<uint64_t> delays() const;
};

/// One response of a table.
struct ResponseRequest {
  ResponseKind kind;
  ChannelSettings channel;               ///< Taps need their settings.
  std::vector<double> frequencies_hz{};  ///< From the carrier. Empty for the channel's subcarriers.

  [[nodiscard]] uint64_t columns() const;
  [[nodiscard]] std::vector<uint64_t> extents(const ResponseShape& shape) const;
  /// With a frequency for each column, if it has none. The axes point into it.
  ResponseAxes axes();
};

/// The responses that a scene with a channel asks for, by the names of their files.
std::vector<std::pair<std::string, ResponseRequest>> responses_asked(const ChannelSettings& channel);

uint64_t size_of_extents(const std::vector<uint64_t>& extents);

/// Takes values from a flat index on, from any thread.
template <class Value>
using ResponseSink = std::function<void(uint64_t, std::span<const Value>)>;

/// Computes a link at a time, so that the whole need not fit in memory.
void emit_response(const ChannelTable& table, ResponseRequest request, const ResponseSink<std::complex<float>>& sink);
void emit_delays(const ChannelTable& table, bool normalizes, const ResponseSink<float>& sink);

template <class Value>
ResponseSink<Value> memory_sink(Value* array) {
  return [array](uint64_t index, std::span<const Value> values) { std::ranges::copy(values, array + index); };
}

/// The same values, computed on a back end and left in its memory.
std::shared_ptr<void> compute_response(const std::shared_ptr<Processor>& backend, const ChannelTable& table,
                                       ResponseRequest request);

}  // namespace rfsim
