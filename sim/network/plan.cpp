#include "sim/network/plan.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/limits.hpp"
#include "base/memory.hpp"
#include "base/text.hpp"
#include "sim/map/layout.hpp"
#include "sim/network/fold.hpp"
#include "sim/physics/antenna.hpp"

namespace rfsim {
namespace {

constexpr double kMostTiltDeg = 20;

double element_gain(Antenna antenna) {
  antenna.array = {};
  antenna.weights.clear();
  return antenna_model(antenna, nullptr).peak_gain;
}

/// Rays that know of no antenna seldom fall within a dish's beam.
bool is_pencil(const Antenna& antenna) {
  constexpr double kMostElementGain = 250, kMostGain = 1500;
  return element_gain(antenna) > kMostElementGain ||
         element_gain(antenna) * antenna.array.rows * antenna.array.columns > kMostGain;
}

bool is_panel(const Antenna& antenna) {
  constexpr double kLeastGain = 12.5;
  const bool is_flat = element_gain(antenna) > kLeastGain || (antenna.array.rows >= 4 && antenna.beams.empty());
  return is_flat && std::abs(antenna.downtilt_deg) <= kMostTiltDeg;
}

void add_traces(const Scene& scene, const Site& site, std::vector<Site>& traces) {
  const std::optional<bool> asked = scene.solver.shared_trace;
  const bool may_share = asked.value_or(scene.solver.sampling == Sampling::learned && !scene.map_delay_spread);
  std::map<Polarization, std::vector<uint32_t>> sharing;
  const auto add = [&](std::vector<uint32_t> transmitters, std::optional<StandIn> shared) {
    traces.push_back({site.position, site.frequency_hz, std::move(transmitters), site.key, shared});
  };
  for (const uint32_t transmitter : site.transmitters) {
    const Antenna& antenna = scene.transmitters[transmitter].antenna;
    const std::optional<Polarization> polarization = polarization_of_trace(antenna);
    if (!antenna.beams.empty() || (may_share && polarization && (asked || !is_pencil(antenna)))) {
      sharing[polarization.value_or(Polarization::dual)].push_back(transmitter);
    } else {
      add({transmitter}, std::nullopt);
    }
  }
  for (const auto& [polarization, transmitters] : sharing) {
    const bool is_alone = transmitters.size() == 1 && scene.transmitters[transmitters.front()].antenna.beams.empty();
    const bool all_panels =
        std::ranges::all_of(transmitters, [&](uint32_t i) { return is_panel(scene.transmitters[i].antenna); });
    add(transmitters,
        is_alone && !asked.value_or(false) ? std::nullopt : std::optional<StandIn>({polarization, all_panels}));
  }
}

double heights_of(const Scene& scene) {
  return 1 + static_cast<double>(scene.map_options.more_heights_m.size());
}

double bytes_per_layer_value(const Scene& scene) {
  return 9 + (scene.prediction == Prediction::expected ? 8 : 0) + (scene.map_delay_spread ? 4 : 0) +
         (has_beams(scene) ? 10 : 0);
}

double layer_values(const Scene& scene) {
  return static_cast<double>(scene.map->cells()) * static_cast<double>(scene.transmitters.size());
}

double layer_bytes(const Scene& scene) {
  return layer_values(scene) * heights_of(scene) * bytes_per_layer_value(scene);
}

}  // namespace

// Two ports at right angles radiate the same mix however they are turned. One port must stand about upright.
std::optional<Polarization> polarization_of_trace(const Antenna& antenna) {
  if (antenna.polarization == Polarization::cross || antenna.polarization == Polarization::dual)
    return Polarization::dual;
  if (antenna.roll_deg != 0 || std::abs(antenna.downtilt_deg) > kMostTiltDeg) return std::nullopt;
  return antenna.polarization;
}

std::vector<SitePlan> plan_traces(const Scene& scene) {
  std::vector<Site> traces;
  for (const Site& site : sites_of(scene)) add_traces(scene, site, traces);
  std::vector<SitePlan> plans;
  plans.reserve(traces.size());
  for (Site& site : traces) plans.push_back({std::move(site), {0, 0, scene.map->columns, scene.map->rows}});
  return plans;
}

Scene with_rays_for(const Scene& scene, bool on_cpu, const std::vector<SitePlan>& plans) {
  Scene chosen = with_rays_chosen(scene, on_cpu, plans.size());
  // Beyond its focus a site never meets a target, and the short stages that could stop early cost half as much again.
  if (std::ranges::any_of(plans, [](const SitePlan& plan) { return plan.site.focus_m > 0; }))
    chosen.solver.target_error_db = scene.solver.target_error_db;
  return chosen;
}

MapGrid part_of(MapGrid grid, CellWindow window) {
  grid.corner_x += window.first_column * grid.cell_m;
  grid.corner_y += window.first_row * grid.cell_m;
  grid.columns = window.columns;
  grid.rows = window.rows;
  return grid;
}

bool keeps_layers(const Scene& scene) {
  return scene.map_options.per_transmitter.value_or(
      scene.transmitters.size() == 1 || (layer_values(scene) <= limits::kMapValues &&
                                         layer_bytes(scene) < 0.75 * static_cast<double>(host_memory_bytes())));
}

std::vector<Scene> scenes_by_height(const Scene& scene) {
  std::vector<Scene> scenes(1 + scene.map_options.more_heights_m.size(), scene);
  for (size_t i = 1; i < scenes.size(); ++i) scenes[i].map->height_m = scene.map_options.more_heights_m[i - 1];
  return scenes;
}

MemoryNeeds memory_needs(const Scene& scene, const std::vector<SitePlan>& plans) {
  constexpr double kPerTriangle = 300, kPerNetworkCell = 44, kPerRank = 8, kPerFoldedCell = 28,
                   kPerChannel = sizeof(ChannelPower);
  constexpr double kPerTracedCell = 220, kPerSharedCell = 940, kPerRoundOfCell = 32, kMostForRounds = 640 << 20;
  const Spectrum spectrum(scene);
  MemoryNeeds needs{.geometry = kPerTriangle * static_cast<double>(scene.mesh->triangles.size())};
  if (!scene.map) return needs;
  const auto cells = static_cast<double>(scene.map->cells());
  const double views = 1 + static_cast<double>(spectrum.bands_shown().size());
  const double ranks = scene.transmitters.size() > 1 ? kPerRank * ranks_kept(scene.transmitters.size()) : 0;
  needs.results =
      heights_of(scene) * cells * (views * kPerNetworkCell + ranks) + (keeps_layers(scene) ? layer_bytes(scene) : 0);
  const double layer_bytes_per_cell = bytes_per_layer_value(scene);
  for (const SitePlan& plan : plans) {
    const auto traced = static_cast<double>(plan.window.cells());
    const double layers = layer_bytes_per_cell * static_cast<double>(plan.site.transmitters.size());
    const double rounds =
        std::max(traced * kPerRoundOfCell, std::min(kSlices * traced * kPerRoundOfCell, kMostForRounds));
    needs.working =
        std::max(needs.working, rounds + traced * (kPerTracedCell + layers + (plan.site.shared ? kPerSharedCell : 0)));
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

Warnings plan_warnings(const Scene& scene, const std::vector<SitePlan>& plans) {
  constexpr double kManyLayerBytes = 4e9;
  Warnings warnings;
  if (!scene.map_options.per_transmitter && !keeps_layers(scene) && layer_values(scene) <= limits::kMapValues) {
    warnings.add("layers_left_out", {},
                 fmt::format("layers per transmitter would take {:.0f} GB, so only the network's are kept",
                             layer_bytes(scene) / 1e9));
  } else if (!scene.map_options.per_transmitter && keeps_layers(scene) && plans.size() > 1 &&
             layer_bytes(scene) > kManyLayerBytes) {
    warnings.add("layers_large", {},
                 fmt::format("layers per transmitter take {:.0f} GB, and every site is traced over the whole map; "
                             "'per_transmitter: false' in 'map:' is much faster",
                             layer_bytes(scene) / 1e9));
  }
  for (const SitePlan& plan : plans) {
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
