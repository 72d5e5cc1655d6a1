#include "sim/network/strips.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "rfsim/backend.hpp"

namespace rfsim {
namespace {

/// Joins the layers of a MapResults or a NetworkMaps, and frees the strips' as it goes.
template <class Maps>
struct LayerJoiner {
  /// A layer is some planes of [y, x].
  template <class T>
  void join(std::vector<T> Maps::*layer) const {
    const size_t planes = (strips.front()->*layer).size() / cells.front();
    std::vector<T> joined;
    joined.reserve(planes * all_cells);
    for (size_t plane = 0; plane < planes; ++plane) {
      for (size_t i = 0; i < strips.size(); ++i) {
        const T* first = (strips[i]->*layer).data() + plane * cells[i];
        joined.insert(joined.end(), first, first + cells[i]);
      }
    }
    for (Maps* strip : strips) strip->*layer = std::vector<T>();
    strips.front()->*layer = std::move(joined);
  }

  template <class... Layers>
  void join_all(Layers... layers) const {
    (join(layers), ...);
  }

  std::vector<Maps*> strips;  ///< The first takes the result.
  std::vector<size_t> cells;
  size_t all_cells;
};

void join_networks(const LayerJoiner<NetworkMaps>& joiner) {
  using N = NetworkMaps;
  joiner.join_all(&N::best_server, &N::path_gain_db, &N::error_db, &N::power_dbm, &N::rsrp_dbm, &N::sinr_db,
                  &N::delay_spread_ns, &N::line_of_sight, &N::expected_gain_db, &N::prediction_error_db,
                  &N::sinr_error_db, &N::best_beam, &N::throughput_mbps, &N::uplink_mbps, &N::field_v_m, &N::overlap,
                  &N::strongest, &N::strongest_rsrp_dbm);
  for (size_t band = 0; band < joiner.strips.front()->bands.size(); ++band) {
    LayerJoiner<NetworkMaps> of_band = joiner;
    for (NetworkMaps*& strip : of_band.strips) strip = &strip->bands[band];
    join_networks(of_band);
  }
}

void add_strip_figures(MapResults& whole, const MapResults& strip) {
  for (size_t i = 0; i < whole.transmitters; ++i) {
    whole.rounds[i] = std::min(whole.rounds[i], strip.rounds[i]);
    whole.accuracy[i] += strip.accuracy[i];
  }
  whole.left_out.median_db = std::max(whole.left_out.median_db, strip.left_out.median_db);
  whole.left_out.percentile_95_db = std::max(whole.left_out.percentile_95_db, strip.left_out.percentile_95_db);
}

}  // namespace

uint32_t strips_needed(const MemoryNeeds& needs, size_t device_bytes) {
  // The context, the guides, the radials and the lit edges. A small card's jobs seldom need all of it.
  constexpr double kMostSetAside = 1.6e9;
  if (device_bytes == 0) return 1;
  const auto present = static_cast<double>(device_bytes);
  const double room = present - needs.geometry - std::min(kMostSetAside, (present - needs.geometry) / 2);
  if (room <= 0) {
    throw OutOfDeviceMemory(fmt::format("the scene's geometry needs about {:.1f} GB, and the GPU has {:.1f}",
                                        needs.geometry / 1e9, present / 1e9));
  }
  return static_cast<uint32_t>(std::clamp(std::ceil(needs.working / room), 1.0, 1e9));
}

MapGrid strip_of(const MapGrid& grid, uint32_t index, uint32_t count) {
  const auto first_row = [&](uint32_t i) { return static_cast<uint32_t>(uint64_t{grid.rows} * i / count); };
  return part_of(grid, {0, first_row(index), grid.columns, first_row(index + 1) - first_row(index)});
}

MapResults join_strips(std::vector<MapResults> strips) {
  if (strips.size() == 1) return std::move(strips.front());
  MapGrid grid = strips.front().grid;
  for (size_t i = 1; i < strips.size(); ++i) grid.rows += strips[i].grid.rows;
  LayerJoiner<MapResults> maps{{}, {}, grid.cells()};
  LayerJoiner<NetworkMaps> networks{{}, {}, grid.cells()};
  MapResults& whole = strips.front();
  double traced_cells = 0;
  for (MapResults& strip : strips) {
    maps.strips.push_back(&strip);
    maps.cells.push_back(strip.grid.cells());
    if (strip.network) networks.strips.push_back(&*strip.network);
    traced_cells += strip.left_out.traced_share * static_cast<double>(strip.grid.cells());
    if (&strip != &whole) add_strip_figures(whole, strip);
  }
  using M = MapResults;
  maps.join_all(&M::path_gain, &M::error_db, &M::delay_spread_ns, &M::line_of_sight, &M::indoor, &M::expected_gain,
                &M::prediction_error_db, &M::beam, &M::mean_beam_gain, &M::mean_beam_path_gain, &M::building);
  // A strip goes without only if it has layers per transmitter, from which the network's follow.
  if (networks.strips.size() == strips.size()) {
    networks.cells = maps.cells;
    join_networks(networks);
  } else {
    whole.network.reset();
  }
  whole.grid = grid;
  whole.left_out.traced_share = traced_cells / static_cast<double>(grid.cells());
  return std::move(whole);
}

}  // namespace rfsim
