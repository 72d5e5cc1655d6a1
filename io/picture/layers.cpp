#include "io/picture/layers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/statistics.hpp"
#include "base/text.hpp"
#include "sim/network/goal.hpp"
#include "sim/network/layer_table.hpp"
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

/// None for a layer of numbers, or if there is nothing to tell apart.
std::vector<LegendEntry> categories_of(const LayerLook& look, const Scene& scene) {
  std::vector<LegendEntry> entries;
  for (const auto& [text, color] : look.labels) {
    if (text != nullptr) entries.push_back({text, rgb(color)});
  }
  for (const Transmitter& tx : scene.transmitters) {
    if (look.colors == LayerLook::kServers) entries.push_back({short_label(tx.name), category_color(entries.size())});
    while (look.colors == LayerLook::kBeams && entries.size() < tx.antenna.beams.size())
      entries.push_back({fmt::format("beam {}", entries.size()), category_color(entries.size())});
  }
  const size_t servers = scene.transmitters.size(), most = ranks_kept(servers);
  for (size_t count = 0; look.colors == LayerLook::kRanks && most > 1 && count <= most; ++count)
    entries.push_back({fmt::format("{}{}", count, count == most && most < servers ? " or more" : ""),
                       count == 0 ? kPaperColor : sequential_ramp()[255 - 255 * (count - 1) / (most - 1)]});
  return entries;
}

ColorScale scale_of(const LayerRecord& record, const Scene& scene, const MapLayer& layer) {
  ColorScale scale = scale_for(sample_for_scale(scene.indoor == true, layer.map->indoor, layer.value),
                               record.look.colors == LayerLook::kLevels ? kWidestScaleDb : INFINITY);
  if (record.look.colors == LayerLook::kDecades) scale.classes = {0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 6};
  if (scene.map_options.classes.contains(record.name)) scale.classes = scene.map_options.classes.at(record.name);
  return scale;
}

/// Null if the view lacks the layer. A negative index is no value.
std::function<float(size_t)> values_of(const LayerRecord& record, const MapView& view) {
  std::function<float(size_t)> value;
  const auto read = [&]<class T>(const std::vector<T>& values) {
    if (values.empty()) return;
    value = [&values](size_t cell) {
      const auto number = static_cast<float>(values[cell]);
      return std::is_integral_v<T> && number < 0 ? NAN : number;
    };
  };
  record.visit(read, view.network, view.map);
  return value;
}

const char* prediction_shown(const LayerRecord& record, const NetworkMaps& network) {
  if (record.is(LayerRecord::kGeometric)) return "";
  const bool is_traced = record.is(LayerRecord::kTraced) || network.expected_gain_db.empty();
  return name_of(is_traced ? Prediction::traced : Prediction::expected);
}

/// All but the first view have only the main layers.
void add_layers_of(const Scene& scene, const MapView& view, std::vector<MapLayer>& layers) {
  const bool wifi = is_wifi_job(scene), is_first = view.suffix.empty();
  for (const LayerRecord& record : layer_table()) {
    const LayerLook& look = record.look;
    const bool is_main = record.is(LayerRecord::kMain) || (wifi && record.is(LayerRecord::kMainForWifi));
    if (look.title == nullptr || (wifi && record.is(LayerRecord::kNotForWifi)) || !(is_first || is_main)) continue;
    MapLayer layer;
    layer.name = (look.name != nullptr ? look.name : record.name) + view.suffix;
    layer.title = look.title;
    layer.unit = look.unit;
    layer.value = values_of(record, view);
    layer.categories = categories_of(look, scene);
    layer.resolution = look.resolution;
    layer.prediction = prediction_shown(record, view.network);
    layer.map = &view.map;
    layer.view = view.label;
    layer.frequency_hz = view.network.frequency_hz;
    layer.is_main = is_main;
    if (!layer.value || (look.colors == LayerLook::kRanks && layer.categories.empty())) continue;
    if (layer.categories.empty()) layer.scale = scale_of(record, scene, layer);
    layers.push_back(layer);
    if (!record.is(LayerRecord::kDrawnAssured) || !is_first || view.network.deviations == 0) continue;
    layer.name = "assured_" + layer.name;
    layer.title += fmt::format(" at {:g}% of locations", 100 * scene.network.location_probability);
    layer.value = [&network = view.network, &levels = record.floats(view.network)](size_t cell) {
      return network.assured(levels, cell);
    };
    layer.scale = scale_of(record, scene, layer);
    layer.is_main = false;
    layers.push_back(std::move(layer));
  }
}

/// Of the main levels.
void add_before_and_after(const NetworkMaps& before, const MapView& after, std::vector<MapLayer>& layers) {
  for (const LayerRecord& record : layer_table()) {
    const auto found = std::ranges::find(layers, std::string_view(record.name), &MapLayer::name);
    if (found == layers.end() || !found->is_main || record.look.colors != LayerLook::kLevels) continue;
    const std::vector<float>&old = record.floats(before), &now = record.floats(after.network);
    MapLayer earlier = *found;
    layers.push_back(change_layer(earlier.name.substr(0, earlier.name.rfind('_')) + "_change_db",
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
  const double high = quantile_of(values, 0.999), low = std::max(quantile_of(values, 0.01), high - widest);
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
  for (const MapView& view : views) add_layers_of(outcome.scene, view, layers);
  if (outcome.optimization) add_before_and_after(outcome.optimization->network_before, views.front(), layers);
  return layers;
}

}  // namespace rfsim
