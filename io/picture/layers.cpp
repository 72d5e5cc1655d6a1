#include "io/picture/layers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/text.hpp"
#include "sim/network/goal.hpp"
#include "sim/plan/memory.hpp"

namespace rfsim {
namespace {

// The cells that the job is about set the colours: deep indoor levels would flatten the streets, and the reverse.
std::vector<float> sample_for_scale(bool indoors, const std::vector<uint8_t>& indoor,
                                    const std::function<float(size_t)>& value) {
  constexpr size_t kSamples = 20'000;
  std::vector<float> wanted, all;
  for (size_t cell = 0; cell < indoor.size(); cell += indoor.size() / kSamples | 1) {
    if (std::isnan(value(cell))) continue;
    all.push_back(value(cell));
    if ((indoor[cell] != 0) == indoors) wanted.push_back(value(cell));
  }
  const auto top = [](const std::vector<float>& some) { return *std::max_element(some.begin(), some.end()); };
  // A transmitter among the other cells shows itself by the highest level.
  return wanted.empty() || top(all) > top(wanted) + 10 ? all : wanted;
}

class LayerList {
 public:
  LayerList(const Scene& scene, const MapView& view)
      : scene_(scene),
        view_(view),
        network_(view.network),
        shown_(network_.expected_gain_db.empty() ? Prediction::traced : Prediction::expected) {
    add_levels();
    add_errors();
    add_classes();
    for (MapLayer& layer : layers_) {
      layer.name += view.suffix;
      layer.map = &view.map;
      layer.view = view.label;
      layer.frequency_hz = network_.frequency_hz;
    }
  }

  std::vector<MapLayer> take() { return std::move(layers_); }

 private:
  static constexpr double kUnlimited = std::numeric_limits<double>::infinity();
  static constexpr float kNoValue = std::numeric_limits<float>::quiet_NaN();

  MapLayer& add(const char* name, const std::string& title, const char* unit, std::function<float(size_t)> value,
                double widest, double resolution, Prediction prediction) {
    ColorScale scale = scale_for(sample_for_scale(scene_.indoor == true, view_.map.indoor, value), widest);
    const auto& classes = scene_.map_options.classes;
    if (const auto found = classes.find(replace_all(name, "assured_", "")); found != classes.end())
      scale.classes = found->second;
    return layers_.emplace_back(
        MapLayer{name, title, unit, std::move(value), {}, std::move(scale), resolution, name_of(prediction)});
  }

  MapLayer& add(const char* name, const char* title, const char* unit, const std::vector<float>& values,
                double resolution, Prediction prediction, double widest = kUnlimited) {
    return add(
        name, title, unit, [&values](size_t cell) { return values[cell]; }, widest, resolution, prediction);
  }

  MapLayer& add(const char* name, const char* title, std::vector<LegendEntry> categories,
                std::function<float(size_t)> value) {
    return layers_.emplace_back(MapLayer{name, title, "", std::move(value), std::move(categories), {}, 1});
  }

  void add_levels() {
    const bool wifi = is_wifi_job(scene_);
    if (shown_ == Prediction::expected)
      add("expected_gain_db", "Expected path gain", "dB", network_.expected_gain_db, 0.1, shown_, kWidestScaleDb);
    add("path_gain_db", "Path gain", "dB", network_.path_gain_db, 0.1, Prediction::traced, kWidestScaleDb);
    add("power_dbm", "Received power", "dBm", network_.power_dbm, 0.1, shown_, kWidestScaleDb).is_main = wifi;
    if (!wifi) add("rsrp_dbm", "RSRP", "dBm", network_.rsrp_dbm, 0.1, shown_, kWidestScaleDb).is_main = true;
    if (network_.deviations != 0 && !wifi) {
      add(
          "assured_rsrp_dbm", fmt::format("RSRP at {:g}% of locations", 100 * scene_.network.location_probability),
          "dBm", [&network = network_](size_t cell) { return network.assured(network.rsrp_dbm, cell); }, kWidestScaleDb,
          0.1, shown_);
    }
    add("sinr_db", "SINR", "dB", network_.sinr_db, 0.1, shown_, kWidestScaleDb).is_main = true;
    if (network_.field_v_m.empty()) return;
    if (!wifi) add("throughput_mbps", "Throughput", "Mbit/s", network_.throughput_mbps, 0.1, shown_).is_main = true;
    if (!wifi) add("uplink_mbps", "Uplink throughput", "Mbit/s", network_.uplink_mbps, 0.1, shown_);
    // It spans decades, which no even scale would show.
    std::vector<double>& levels =
        add("field_v_m", "Field strength", "V/m", network_.field_v_m, 0.001, Prediction::traced).scale.classes;
    if (levels.empty()) levels = {0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 6};
  }

  void add_errors() {
    if (!network_.delay_spread_ns.empty())
      add("delay_spread_ns", "RMS delay spread", "ns", network_.delay_spread_ns, 1, Prediction::traced);
    add("path_gain_error_db", "Standard error", "dB", network_.error_db, 0.01, Prediction::traced);
    if (shown_ == Prediction::expected)
      add("prediction_error_db", "Spread of measurements", "dB", network_.prediction_error_db, 0.1, shown_);
  }

  void add_classes() {
    const auto indices = [](const std::vector<int32_t>& layer) {
      return [&layer](size_t cell) { return layer[cell] < 0 ? kNoValue : static_cast<float>(layer[cell]); };
    };
    const NetworkMaps& network = network_;
    std::vector<LegendEntry> servers, beams, counts;
    for (const Transmitter& tx : scene_.transmitters) {
      servers.push_back({short_label(tx.name), category_color(servers.size())});
      while (beams.size() < std::max<size_t>(tx.antenna.beams.size(), 1))
        beams.push_back({fmt::format("beam {}", beams.size()), category_color(beams.size())});
    }
    MapLayer& server = add("best_server", "Best server", servers, indices(network.best_server));
    server.prediction = name_of(shown_);
    server.is_main = true;
    if (!network.best_beam.empty())
      add("best_beam", "Best beam", beams, indices(network.best_beam)).prediction = name_of(shown_);
    if (const size_t most = ranks_kept(servers.size()); most > 1 && !network.overlap.empty()) {
      for (size_t count = 0; count <= most; ++count)
        counts.push_back({fmt::format("{}{}", count, count == most && most < servers.size() ? " or more" : ""),
                          count == 0 ? kPaperColor : sequential_ramp()[255 - 255 * (count - 1) / (most - 1)]});
      add("overlap", "Overlapping cells", counts, [&network](size_t cell) {
        return network.overlap[cell];
      }).prediction = name_of(shown_);
    }
    add("line_of_sight", "Line of sight", {{"out of sight", rgb(0x6c7fa8)}, {"in sight", rgb(0xfde725)}},
        [&network](size_t cell) { return network.line_of_sight[cell]; });
    add("indoor", "Indoor cells", {{"outdoor", kPaperColor}, {"indoor", kEmptyIndoorColor}},
        [&map = view_.map](size_t cell) { return map.indoor[cell]; });
  }

  const Scene& scene_;
  const MapView& view_;
  const NetworkMaps& network_;
  Prediction shown_;
  std::vector<MapLayer> layers_;
};

void add_before_and_after(const NetworkMaps& before, const MapView& after, std::vector<MapLayer>& layers) {
  for (const auto& [name, member] : {std::pair{"rsrp_dbm", &NetworkMaps::rsrp_dbm},
                                     {"power_dbm", &NetworkMaps::power_dbm},
                                     {"sinr_db", &NetworkMaps::sinr_db}}) {
    const auto found = std::ranges::find(layers, std::string_view(name), &MapLayer::name);
    if (found == layers.end() || !found->is_main) continue;
    const std::vector<float>&old = before.*member, &now = after.network.*member;
    MapLayer earlier = *found;
    layers.push_back(change_layer(earlier.name.substr(0, earlier.name.find('_')) + "_change_db",
                                  "Change of " + earlier.title, after.map,
                                  [&old, &now](size_t cell) { return now[cell] - old[cell]; }));
    earlier.name += "_before";
    earlier.title += " before";
    earlier.is_main = false;
    earlier.value = [&old](size_t cell) { return old[cell]; };
    layers.push_back(std::move(earlier));
  }
  layers.push_back(coverage_change_layer(after.map, before.rsrp_dbm, after.network.rsrp_dbm));
}

}  // namespace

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

std::vector<LegendEntry> MapLayer::legend() const {
  std::vector<LegendEntry> entries = categories;
  const auto level = [&](size_t i) {
    return replace_all(fmt::format("{:g} {}", scale.classes[i], unit), "-", "\u2212");
  };
  for (size_t i = scale.classes.size(); i > 0; --i) entries.push_back({"from " + level(i - 1), scale.of_class(i)});
  if (!scale.classes.empty()) entries.push_back({"below " + level(0), scale.of_class(0)});
  return entries;
}

MapLayer change_layer(const std::string& name, const std::string& title, const MapResults& map,
                      std::function<float(size_t)> value) {
  const std::vector<float> sizes =
      sample_for_scale(false, map.indoor, [&](size_t cell) { return std::abs(value(cell)); });
  const double end = round_step(std::max(scale_for(sizes, kWidestScaleDb).high / 2, 1.0));
  return {name, title, "dB", std::move(value), {}, {-end, end, &diverging_ramp()}, 0.1, "", &map};
}

MapLayer coverage_change_layer(const MapResults& map, const std::vector<float>& levels_before,
                               const std::vector<float>& levels_after) {
  const auto value = [&](size_t cell) {
    if (std::isnan(levels_before[cell])) return std::isnan(levels_after[cell]) ? levels_after[cell] : kSignalGained;
    return std::isnan(levels_after[cell]) ? kSignalLost : kSignalKept;
  };
  const ColorRamp& ramp = diverging_ramp();
  std::vector<LegendEntry> kinds{
      {"signal lost", ramp.front()}, {"kept", ramp[ramp.size() / 2]}, {"gained", ramp.back()}};
  return {"coverage_change", "Change of coverage", "", value, std::move(kinds), {}, 1, "", &map};
}

std::vector<MapLayer> map_layers(const Outcome& outcome) {
  std::vector<MapLayer> layers;
  const std::vector<MapView> views = map_views(outcome);
  for (const MapView& view : views) {
    for (MapLayer& layer : LayerList(outcome.scene, view).take()) {
      if (layer.is_main || view.suffix.empty()) layers.push_back(std::move(layer));
    }
  }
  if (outcome.optimization) add_before_and_after(outcome.optimization->network_before, views.front(), layers);
  return layers;
}

}  // namespace rfsim
