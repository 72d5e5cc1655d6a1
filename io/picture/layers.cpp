#include "io/picture/layers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace rfsim {
namespace {

// The cells that the job is about set the colours: deep indoor levels would flatten the streets, and the reverse.
std::vector<float> sample_for_scale(const Scene& scene, const std::vector<float>& values,
                                    const std::vector<uint8_t>& indoor) {
  constexpr size_t kSamples = 20'000;
  std::vector<float> wanted, all;
  for (size_t cell = 0; cell < values.size(); cell += values.size() / kSamples | 1) {
    if (std::isnan(values[cell])) continue;
    all.push_back(values[cell]);
    if ((indoor[cell] != 0) == scene.indoor) wanted.push_back(values[cell]);
  }
  const auto top = [](const std::vector<float>& some) { return *std::max_element(some.begin(), some.end()); };
  // A transmitter among the other cells shows itself by the highest level.
  return wanted.empty() || top(all) > top(wanted) + 10 ? all : wanted;
}

}  // namespace

bool is_wifi_job(const Scene& scene) {
  const auto in_wifi_band = [](const Transmitter& transmitter) {
    // The 2.4, 5 and 6, and 60 GHz bands of IEEE 802.11.
    const double ghz = transmitter.frequency_hz / 1e9;
    return (ghz >= 2.4 && ghz <= 2.495) || (ghz >= 5 && ghz <= 7.125) || (ghz >= 57 && ghz <= 71);
  };
  return scene.indoor && std::ranges::all_of(scene.transmitters, in_wifi_band);
}

ColorScale scale_for(std::vector<float> values, double widest) {
  if (values.empty()) return {};
  const auto quantile = [&](double share) {
    const auto at = values.begin() + static_cast<ptrdiff_t>(share * static_cast<double>(values.size() - 1));
    std::nth_element(values.begin(), at, values.end());
    return double{*at};
  };
  const double high = quantile(0.999), low = std::max(quantile(0.01), high - widest);
  const double step = round_step(std::max(high - low, 0.1) / 20);
  const double round_low = std::floor(low / step) * step;
  return {round_low, std::max(std::ceil(high / step) * step, round_low + step)};
}

std::vector<MapLayer> map_layers(const Scene& scene, const MapResults& map, const NetworkMaps& network) {
  constexpr double kUnlimited = std::numeric_limits<double>::infinity();
  constexpr float kNone = std::numeric_limits<float>::quiet_NaN();
  std::vector<MapLayer> layers;
  const auto add_levels = [&](const char* name, const char* title, const char* unit, const std::vector<float>& values,
                              double widest, double resolution, Prediction prediction) {
    layers.push_back({name,
                      title,
                      unit,
                      [&values](size_t cell) { return values[cell]; },
                      {},
                      scale_for(sample_for_scale(scene, values, map.indoor), widest),
                      resolution,
                      name_of(prediction)});
  };
  const auto add_classes = [&](const char* name, const char* title, std::vector<LegendEntry> categories,
                               std::function<float(size_t)> value) {
    layers.push_back({name, title, "", std::move(value), std::move(categories), {}, 1});
  };

  const Prediction traced = Prediction::traced, shown = map.expected_gain.empty() ? traced : Prediction::expected;
  if (shown != traced)
    add_levels("expected_gain_db", "Expected path gain", "dB", network.expected_gain_db, kWidestScaleDb, 0.1, shown);
  add_levels("path_gain_db", "Path gain", "dB", network.path_gain_db, kWidestScaleDb, 0.1, traced);
  add_levels("power_dbm", "Received power", "dBm", network.power_dbm, kWidestScaleDb, 0.1, shown);
  if (!is_wifi_job(scene)) add_levels("rsrp_dbm", "RSRP", "dBm", network.rsrp_dbm, kWidestScaleDb, 0.1, shown);
  if (network.deviations != 0 && !is_wifi_job(scene)) {
    MapLayer assured = layers.back();
    assured.name = "assured_rsrp_dbm";
    assured.title = fmt::format("RSRP at {:g}% of locations", 100 * scene.network.location_probability);
    assured.value = [&network](size_t cell) { return network.assured(network.rsrp_dbm, cell); };
    std::vector<float> levels(map.indoor.size());
    for (size_t cell = 0; cell < levels.size(); ++cell) levels[cell] = assured.value(cell);
    assured.scale = scale_for(sample_for_scale(scene, levels, map.indoor), kWidestScaleDb);
    layers.push_back(std::move(assured));
  }
  add_levels("sinr_db", "SINR", "dB", network.sinr_db, kWidestScaleDb, 0.1, shown);
  if (!network.delay_spread_ns.empty()) {
    add_levels("delay_spread_ns", "RMS delay spread", "ns", network.delay_spread_ns, kUnlimited, 1, traced);
  }
  add_levels("path_gain_error_db", "Standard error", "dB", network.error_db, kUnlimited, 0.01, traced);
  if (shown != traced)
    add_levels("prediction_error_db", "Spread of measurements", "dB", network.prediction_error_db, kUnlimited, 0.1,
               shown);

  std::vector<LegendEntry> servers;
  for (const Transmitter& tx : scene.transmitters)
    servers.push_back({short_label(tx.name), category_color(servers.size())});
  add_classes("best_server", "Best server", std::move(servers), [&network](size_t cell) {
    return network.best_server[cell] < 0 ? kNone : static_cast<float>(network.best_server[cell]);
  });
  layers.back().prediction = name_of(shown);
  add_classes("line_of_sight", "Line of sight", {{"out of sight", rgb(0x6c7fa8)}, {"in sight", rgb(0xfde725)}},
              [&network](size_t cell) { return network.line_of_sight[cell]; });
  add_classes("indoor", "Indoor cells", {{"outdoor", kPaperColor}, {"indoor", kEmptyIndoorColor}},
              [&map](size_t cell) { return map.indoor[cell]; });
  return layers;
}

}  // namespace rfsim
