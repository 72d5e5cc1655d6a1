#pragma once
// A network's layers, gathered one transmitter at a time in memory that does not grow with their number.

#include "geometry/kernel/portable.hpp"
#include "sim/plan/kernel/cell_window.hpp"
#include "sim/plan/kernel/per_transmitter.hpp"
#include "sim/plan/kernel/radio.hpp"

namespace rfsim {

/// One transmitter's layers.
struct HeardLayers : PerTransmitter<Input> {
  CellWindow window;
  uint32_t map_columns;
  const float* level;        ///< The predicted gain.
  const float* interfering;  ///< The same as others hear it, while it serves with each beam in turn.
  const float* exposing;     ///< The traced gain without the loss in clutter, likewise.

  [[nodiscard]] RF_HD size_t map_cell(uint64_t item) const {
    return size_t{window.row_of(item)} * map_columns + window.column_of(item);
  }
};

/// Of all transmitters on a channel, in one cell.
struct ChannelPower {
  double mw, variance;
  /// People check limits of exposure with the field strength, so no median and no clutter may lower it.
  double traced_mw = 0;

  RF_HD static ChannelPower of(float fed_mw, float gain, float error_db) {
    constexpr float kUnitsPerDb = 0.23025851F;
    const double mw = double{fed_mw} * gain;
    return {mw, square(mw * (kUnitsPerDb * error_db))};
  }
};

/// Adds a transmitter to its channel's power. Items are the cells of its window.
struct HearPass {
  HeardLayers heard;
  float fed_mw;
  Rim rim;
  ChannelPower* totals;
  float* rim_mw;  ///< Null if no window is cut off.

  template <class Tracer>
  RF_HD void operator()(const Tracer& /*tracer*/, uint64_t item) const {
    const ChannelPower own = ChannelPower::of(fed_mw, heard.interfering[item], heard.error_db[item]);
    ChannelPower& total = totals[heard.map_cell(item)];
    total = {total.mw + own.mw, total.variance + own.variance, total.traced_mw + double{fed_mw} * heard.exposing[item]};
    if (rim_mw != nullptr && rim.holds(heard.window.column_of(item), heard.window.row_of(item)))
      rim_mw[heard.map_cell(item)] += static_cast<float>(own.mw);
  }
};

/// What is kept of a cell's best server.
struct Served {
  float path_gain, error_db, level, interfering, prediction_error_db, delay_spread_ns;
  uint16_t beam;
  uint8_t line_of_sight;
};

/// The strongest transmitters of each cell so far. All bits set is none.
struct Ranking {
  size_t cells;
  uint32_t ranks;
  int32_t* transmitters;  ///< [rank, cell]
  float* rsrp_dbm;        ///< [rank, cell]
  Served* served;
};

/// Gives a transmitter its rank. Items are the cells of its window.
struct RankPass {
  HeardLayers heard;
  int32_t transmitter;
  float rsrp_at_unit_gain_dbm;
  Ranking ranking;

  template <class Tracer>
  RF_HD void operator()(const Tracer& /*tracer*/, uint64_t item) const {
    const float level = heard.level[item];
    if (!(level > 0)) return;
    const float rsrp_dbm = rsrp_at_unit_gain_dbm + 10 * std::log10(level);
    const size_t cell = heard.map_cell(item);
    uint32_t rank = ranking.ranks;
    for (; rank > 0; --rank) {
      const size_t above = (rank - 1) * ranking.cells + cell;
      const int32_t other = ranking.transmitters[above];
      const float other_dbm = ranking.rsrp_dbm[above];
      if (other >= 0 && (other_dbm > rsrp_dbm || (other_dbm == rsrp_dbm && other < transmitter))) break;
      if (rank < ranking.ranks) put(above + ranking.cells, other, other_dbm);
    }
    if (rank < ranking.ranks) put(rank * ranking.cells + cell, transmitter, rsrp_dbm);
    if (rank > 0) return;
    ranking.served[cell] = {heard.path_gain[item],
                            heard.error_db[item],
                            level,
                            heard.interfering[item],
                            heard.prediction_error_db == nullptr ? 0 : heard.prediction_error_db[item],
                            heard.delay_spread_ns == nullptr ? 0 : heard.delay_spread_ns[item],
                            heard.beam == nullptr ? uint16_t{0} : heard.beam[item],
                            heard.line_of_sight[item]};
  }

 private:
  RF_HD void put(size_t place, int32_t which, float rsrp_dbm) const {
    ranking.transmitters[place] = which;
    ranking.rsrp_dbm[place] = rsrp_dbm;
  }
};

/// Makes the layers of NetworkMaps. Items are cells.
struct ServePass {
  // The planes that it writes, for each type of value.
  enum Level : uint32_t {
    kPathGain,
    kError,
    kPower,
    kSinr,
    kSinrError,
    kThroughput,
    kUplink,
    kField,
    kExpectedGain,
    kPredictionError,
    kDelaySpread,
    kLevels
  };
  enum Index : uint32_t { kBestBeam, kIndices };
  enum Count : uint32_t { kLineOfSight, kOverlap, kCounts };

  Ranking ranking;
  const Radio* radios;
  const Channel* channels;
  uint32_t first_channel, end_channel;  ///< Those of the ranked transmitters.
  const ChannelPower* totals;           ///< [channel, cell]
  double load;
  float overlap_db;

  // [plane, cell]
  float* levels;
  int32_t* indices;
  uint8_t* counts;

  template <class Tracer>
  RF_HD void operator()(const Tracer& /*tracer*/, uint64_t cell) const {
    const auto set = [&](Level plane, float value) { levels[plane * ranking.cells + cell] = value; };
    const auto none = bits_as<float>(0x7FC00000U);
    const int32_t server = ranking.transmitters[cell];
    if (server < 0) {
      for (uint32_t plane = 0; plane < kLevels; ++plane) levels[plane * ranking.cells + cell] = none;
      for (uint32_t plane = 0; plane < kIndices; ++plane) indices[plane * ranking.cells + cell] = -1;
      for (uint32_t plane = 0; plane < kCounts; ++plane) counts[plane * ranking.cells + cell] = 0;
      return;
    }
    const Served served = ranking.served[cell];
    const Radio& radio = radios[server];
    const Channel own = channels[radio.channel];
    const ChannelPower own_power = ChannelPower::of(radio.fed_mw, served.interfering, served.error_db);
    double interference_mw = 0, variance = 0, squared_field = 0;
    for (uint32_t i = first_channel; i < end_channel; ++i) {
      const ChannelPower total = totals[i * ranking.cells + cell],
                         spared = i == radio.channel ? own_power : ChannelPower{};
      const double share = load * channels[i].share_within(own);
      interference_mw += max_of(total.mw - spared.mw, 0.0) * share;
      variance += max_of(total.variance - spared.variance, 0.0) * square(share);
      squared_field += total.traced_mw * squared_field_per_mw(channels[i]);
    }
    const double unwanted_mw = radio.noise_mw + interference_mw,
                 sinr = double{radio.fed_mw} * served.level / unwanted_mw;
    const double gain_db = 10 * std::log10(double{served.level});
    const bool is_traced = served.path_gain > 0;
    set(kPathGain, is_traced ? static_cast<float>(10 * std::log10(double{served.path_gain})) : none);
    set(kError, is_traced ? served.error_db : none);
    set(kPower, static_cast<float>(gain_db + radio.fed_dbm));
    set(kSinr, static_cast<float>(10 * std::log10(sinr)));
    constexpr double kDbPerUnit = 4.3429448;
    set(kSinrError,
        static_cast<float>(std::sqrt(square(served.error_db) + variance * square(kDbPerUnit / unwanted_mw))));
    set(kThroughput, radio.downlink_mbps(sinr));
    set(kUplink, radio.uplink_mbps(served.level));
    set(kField, static_cast<float>(std::sqrt(squared_field)));
    set(kExpectedGain, static_cast<float>(gain_db));
    set(kPredictionError, served.prediction_error_db);
    set(kDelaySpread, served.delay_spread_ns);
    indices[kBestBeam * ranking.cells + cell] = served.beam;
    counts[kLineOfSight * ranking.cells + cell] = served.line_of_sight;
    counts[kOverlap * ranking.cells + cell] = count_overlapping(cell, own);
  }

 private:
  /// E^2 = Z0 P / A, where an isotropic antenna has the effective area A = wavelength^2 / (4 pi).
  RF_HD static double squared_field_per_mw(const Channel& channel) {
    constexpr double kImpedanceOhm = 376.730313, kLightMPerS = 299'792'458;
    return kImpedanceOhm * 1e-3 * 4 * kPi<double> * square((channel.low_hz + channel.high_hz) / (2 * kLightMPerS));
  }

  [[nodiscard]] RF_HD uint8_t count_overlapping(uint64_t cell, const Channel& own) const {
    uint8_t count = 0;
    for (size_t place = cell; place < ranking.ranks * ranking.cells; place += ranking.cells) {
      const int32_t other = ranking.transmitters[place];
      if (other < 0 || ranking.rsrp_dbm[place] < ranking.rsrp_dbm[cell] - overlap_db) break;
      if (channels[radios[other].channel].share_within(own) > 0) ++count;
    }
    return count;
  }
};

}  // namespace rfsim
