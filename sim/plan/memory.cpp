#include "sim/plan/memory.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "sim/plan/spectrum.hpp"
#include "sim/scene/defaults.hpp"

namespace rfsim {
namespace {

double heights_of(const Scene& scene) {
  return 1 + static_cast<double>(scene.map_options.more_heights_m.size());
}

double bytes_per_layer_value(const Scene& scene) {
  const PerTransmitter<Input> layers;
  size_t bytes = 0;
  const auto add = [&, options = layer_options(scene)](TransmitterRecord record, const auto* layer) {
    if (options.meet(record.need)) bytes += sizeof *layer;
  };
  for_each_transmitter_layer(add, layers);
  return static_cast<double>(bytes);
}

double layer_values(const Scene& scene) {
  return static_cast<double>(scene.map->cells()) * static_cast<double>(scene.transmitters.size());
}

double layer_bytes(const Scene& scene) {
  return layer_values(scene) * heights_of(scene) * bytes_per_layer_value(scene);
}

}  // namespace

bool keeps_layers(const Scene& scene, uint64_t host_bytes) {
  return scene.map_options.per_transmitter.value_or(
      scene.transmitters.size() == 1 ||
      (layer_values(scene) <= limits::kMapValues && layer_bytes(scene) < 0.75 * static_cast<double>(host_bytes)));
}

uint32_t ranks_kept(size_t transmitters) {
  constexpr size_t kMostRanks = 6;
  return static_cast<uint32_t>(std::min(transmitters, kMostRanks));
}

LayerOptions layer_options(const Scene& scene) {
  const auto has_beams = [](const Transmitter& each) { return !each.antenna.beams.empty(); };
  return {.delay_spread = scene.map_delay_spread,
          .expected = prediction_of(scene) == Prediction::expected,
          .beams = std::ranges::any_of(scene.transmitters, has_beams),
          .clutter = clutter_of(scene) != Clutter::none};
}

MemoryNeeds memory_needs(const Scene& scene, const std::vector<SitePlan>& sites) {
  constexpr double kPerTriangle = 300, kPerNetworkCell = 44, kPerRank = 8, kPerFoldedCell = 28, kPerChannel = 24;
  constexpr double kPerTracedCell = 220, kPerSharedCell = 940, kPerRoundOfCell = 32, kMostForRounds = 640 << 20;
  constexpr double kPerClutteredCell = 44;
  const Spectrum spectrum(scene);
  MemoryNeeds needs{.geometry = kPerTriangle * static_cast<double>(scene.mesh->triangles.size())};
  if (!scene.map) return needs;
  const auto cells = static_cast<double>(scene.map->cells());
  const double views = 1 + static_cast<double>(spectrum.bands_shown().size());
  const double ranks = scene.transmitters.size() > 1 ? kPerRank * ranks_kept(scene.transmitters.size()) : 0;
  needs.results =
      heights_of(scene) * cells * (views * kPerNetworkCell + ranks) + (keeps_layers(scene) ? layer_bytes(scene) : 0);
  const double layer_bytes_per_cell = bytes_per_layer_value(scene);
  const double taken = layer_options(scene).clutter ? kPerClutteredCell : 0;
  for (const SitePlan& plan : sites) {
    const auto traced = static_cast<double>(plan.window.cells());
    const double layers = layer_bytes_per_cell * static_cast<double>(plan.site.transmitters.size());
    const double rounds =
        std::max(traced * kPerRoundOfCell, std::min(kSlices * traced * kPerRoundOfCell, kMostForRounds));
    needs.working = std::max(
        needs.working, rounds + traced * (kPerTracedCell + taken + layers + (plan.site.shared ? kPerSharedCell : 0)));
  }
  if (scene.transmitters.size() > 1)
    needs.working +=
        cells * (views * (kPerFoldedCell + ranks) + kPerChannel * static_cast<double>(spectrum.channels.size()));
  return needs;
}

void check_fits(const Scene& scene, const MemoryNeeds& needs, bool works_on_device) {
  const double needed = needs.geometry + needs.results + (works_on_device ? 0 : needs.working);
  const bool may_drop_layers = keeps_layers(scene) && scene.transmitters.size() > 1;
  check_host_memory(needed, "the map needs about",
                    fmt::format("use a larger map.cell or a smaller map.size{}",
                                may_drop_layers ? ", or 'per_transmitter: false'" : ""));
}

Warnings plan_warnings(const Scene& scene, const MapPlan& map) {
  constexpr double kManyLayerBytes = 4e9;
  Warnings warnings;
  if (!scene.map_options.per_transmitter && !map.keeps_layers && layer_values(scene) <= limits::kMapValues) {
    warnings.add("layers_left_out", {},
                 fmt::format("layers per transmitter would take {:.0f} GB, so only the network's are kept",
                             layer_bytes(scene) / 1e9));
  } else if (!scene.map_options.per_transmitter && map.keeps_layers && map.sites.size() > 1 &&
             layer_bytes(scene) > kManyLayerBytes) {
    warnings.add("layers_large", {},
                 fmt::format("layers per transmitter take {:.0f} GB, and every site is traced over the whole map; "
                             "'per_transmitter: false' in 'map:' is much faster",
                             layer_bytes(scene) / 1e9));
  }
  for (const SitePlan& plan : map.sites) {
    for (const uint32_t index : plan.site.transmitters) {
      const Transmitter& transmitter = scene.transmitters[index];
      const bool is_turned = !polarization_of_trace(transmitter.antenna);
      if (!plan.site.shared || !(is_turned || scene.map_delay_spread)) continue;
      warnings.add("trace_shared", transmitter.where,
                   fmt::format("the map of transmitter {} and any like it is traced without the antenna, so it has {}",
                               in_quotes(transmitter.name),
                               is_turned ? "the mean of both polarisations" : "the delay spread of all azimuths"));
      return warnings;
    }
  }
  return warnings;
}

}  // namespace rfsim
