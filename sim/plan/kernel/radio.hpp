#pragma once
// From gains to what a planner reads: RSRP, SINR and rates.

#include "rfsim/kernel/vec.hpp"

namespace rfsim {

/// A stretch of spectrum, which any number of transmitters use.
struct Channel {
  double low_hz, high_hz;

  /// The share of this channel's power that falls in another.
  [[nodiscard]] RF_HD double share_within(const Channel& other) const {
    return max_of(0.0, min_of(high_hz, other.high_hz) - max_of(low_hz, other.low_hz)) / (high_hz - low_hz);
  }
};

/// The attenuated and truncated Shannon bound of 3GPP TR 36.942 Annex A, in bit/s/Hz.
struct ShannonBound {
  static constexpr float kLeastSinr = 0.1F;
  float attenuation, most;

  [[nodiscard]] RF_HD float at(float sinr) const {
    return sinr < kLeastSinr ? 0 : min_of(attenuation * std::log2(1 + sinr), most);
  }
};

/// A transmitter, but for its place and its antenna.
struct Radio {
  uint32_t channel;
  float fed_dbm, fed_mw;
  float rsrp_offset_db;  ///< RSRP is the power of one subcarrier (3GPP TS 36.214, 5.1.1).
  double noise_mw;       ///< Of a handset, in the occupied bandwidth.
  ShannonBound down, up;
  float down_mhz;      ///< Occupied, times the downlink's share of the time.
  float up_block_mhz;  ///< The same of one resource block.
  float blocks;
  double up_sinr_per_gain;  ///< With all of a handset's power in one block.

  [[nodiscard]] RF_HD float downlink_mbps(double sinr) const { return down_mhz * down.at(static_cast<float>(sinr)); }

  /// A handset spreads its power over as many blocks as can still be decoded.
  [[nodiscard]] RF_HD float uplink_mbps(float gain) const {
    const auto in_one = static_cast<float>(up_sinr_per_gain * gain);
    const float used = min_of(std::floor(in_one / ShannonBound::kLeastSinr), blocks);
    return used < 1 ? 0 : used * up_block_mhz * up.at(max_of(in_one / used, ShannonBound::kLeastSinr));
  }
};

}  // namespace rfsim
