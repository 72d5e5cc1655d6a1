#include "sim/network/reach.hpp"

#include <algorithm>

#include "base/statistics.hpp"
#include "geometry/parallel.hpp"
#include "sim/paths/expected_links.hpp"
#include "sim/scene/defaults.hpp"

namespace rfsim {
namespace {

/// Cells spread over a map, one at a random place in each square: a lattice could fall in step with the streets.
struct Probes {
  Probes(const MapGrid& grid, double wanted)
      : step(static_cast<uint32_t>(std::ceil(std::sqrt(static_cast<double>(grid.cells()) / wanted)))) {
    for (uint32_t row = 0; row < grid.rows; row += step) {
      for (uint32_t column = 0; column < grid.columns; column += step) {
        const uint32_t key = subkey(row, column);
        cells.push_back({column + high_product(key, std::min(step, grid.columns - column)),
                         row + high_product(scramble(key), std::min(step, grid.rows - row))});
      }
    }
  }

  struct Cell {
    uint32_t column, row;
  };
  uint32_t step;
  std::vector<Cell> cells;
};

/// The most of its class by 3GPP TS 38.104 Table 6.2.1-1: local area, medium range, and else wide area.
double class_power_dbm(const Scene& scene, const Site& site) {
  double most_dbm = -kFar;
  for (const uint32_t transmitter : site.transmitters)
    most_dbm = std::max(most_dbm, scene.transmitters[transmitter].power_dbm);
  for (const double limit : {24, 38, 52}) {
    if (most_dbm <= limit) return limit;
  }
  return std::ceil(most_dbm / 10) * 10;
}

/// What each site is likely to bring to each probe, in milliwatts; 0 where the surroundings say nothing.
std::vector<std::vector<float>> likely_powers(const Scene& scene, World& world, const SolveControl& control,
                                              const MapPlan& map, const Probes& probes) {
  constexpr double kUsualAntennaDbi = 17;
  const MapGrid& grid = map.grid;
  std::vector<Vec3d> points;
  for (const auto [column, row] : probes.cells) {
    const double x = grid.center_x(column), y = grid.center_y(row);
    points.push_back(world.to_local({x, y, grid.height_m + (scene.terrain ? scene.terrain->height_at(x, y) : 0)}));
  }
  std::vector<std::vector<float>> powers_mw;
  for (const SitePlan& plan : map.sites) {
    if (control.progress) control.progress(0);
    const Vec3d source = world.to_local(plan.site.position);
    const std::vector<Expectation> found = expectations_at(scene, world, plan.site.frequency_hz, source, points);
    const double sent_dbm = class_power_dbm(scene, plan.site) + kUsualAntennaDbi;
    std::vector<float>& own = powers_mw.emplace_back(points.size());
    parallel_each(
        points.size(),
        [&](size_t i) {
          if (found[i].guess_db != 0) own[i] = static_cast<float>(std::pow(10, (sent_dbm + found[i].guess_db) / 10));
        },
        1024);
  }
  return powers_mw;
}

}  // namespace

Rim site_in_cells(const Site& site, const MapGrid& grid) {
  return {static_cast<float>((site.position.x - grid.corner_x) / grid.cell_m - 0.5),
          static_cast<float>((site.position.y - grid.corner_y) / grid.cell_m - 0.5)};
}

void set_window(SitePlan& plan, const MapGrid& grid, const Box<double>& in_cells) {
  constexpr float kInnerShare = 0.6F;
  const auto within = [](double place, uint32_t count) {
    return static_cast<uint32_t>(std::clamp<double>(place, 0, count - 1));
  };
  const uint32_t west = within(std::floor(in_cells.min.x), grid.columns),
                 east = within(std::ceil(in_cells.max.x), grid.columns);
  const uint32_t south = within(std::floor(in_cells.min.y), grid.rows),
                 north = within(std::ceil(in_cells.max.y), grid.rows);
  plan.window = {west, south, east - west + 1, north - south + 1};
  Rim& rim = plan.rim = site_in_cells(plan.site, grid);
  const auto cut_at = [&](bool is_cut, uint32_t side, float own) {
    if (is_cut) rim.inner_radius = std::min(rim.inner_radius, kInnerShare * std::abs(static_cast<float>(side) - own));
  };
  cut_at(west > 0, west, rim.column);
  cut_at(east + 1 < grid.columns, east, rim.column);
  cut_at(south > 0, south, rim.row);
  cut_at(north + 1 < grid.rows, north, rim.row);
}

MapPlan where_sites_matter(const Scene& scene, World& world, const SolveControl& control, MapPlan map,
                           double active_share) {
  // A site matters where it is this much of noise and interference, and may serve where it is this much of the best.
  constexpr double kLeastShare = 0.01, kServingShare = 0.5;
  // Of the farthest place that it may serve. Attention fades slowly beyond a focus, and most served cells lie well
  // inside.
  constexpr double kFocusShare = 0.7;
  constexpr double kProbesPerSite = 25, kFewestProbes = 1024, kMostPairs = 3e7;
  const MapGrid& grid = map.grid;
  std::vector<SitePlan>& plans = map.sites;
  const auto sites = static_cast<double>(plans.size());
  const Probes probes(grid, std::max(std::min(kProbesPerSite * sites, kMostPairs / sites), kFewestProbes));
  const std::vector<std::vector<float>> powers_mw = likely_powers(scene, world, control, map, probes);

  struct Heard {
    float total = 0, best = 0;
  };
  std::map<double, std::vector<Heard>> by_frequency;
  for (size_t site = 0; site < plans.size(); ++site) {
    std::vector<Heard>& heard =
        by_frequency.try_emplace(plans[site].site.frequency_hz, probes.cells.size()).first->second;
    // Several traces of one mast are one source here.
    if (site > 0 && plans[site - 1].site.key == plans[site].site.key) continue;
    for (size_t i = 0; i < heard.size(); ++i)
      heard[i] = {heard[i].total + powers_mw[site][i], std::max(heard[i].best, powers_mw[site][i])};
  }
  parallel_each(
      plans.size(),
      [&](size_t site) {
        SitePlan& plan = plans[site];
        if (std::ranges::max(powers_mw[site]) == 0) return;
        const Transmitter& first = scene.transmitters[plan.site.transmitters.front()];
        const double noise_mw = std::pow(10, noise_power_dbm(first.bandwidth_hz, 0) / 10),
                     thinning = square(active_share);
        const std::vector<Heard>& heard = by_frequency.at(plan.site.frequency_hz);
        const Rim own = site_in_cells(plan.site, grid);
        Box<double> box;
        box.add({own.column, own.row, 0});
        float focus = 0;
        for (size_t i = 0; i < heard.size(); ++i) {
          const auto [column, row] = probes.cells[i];
          const double power_mw = powers_mw[site][i];
          if (power_mw < kLeastShare * (noise_mw + thinning * (heard[i].total - heard[i].best))) continue;
          box.add({static_cast<double>(column), static_cast<double>(row), 0});
          if (power_mw >= kServingShare * thinning * heard[i].best)
            focus = std::max(focus, own.squared_distance(column, row));
        }
        const Vec3d margin = Vec3d{0.5, 0.5, 0} * static_cast<double>(probes.step);
        set_window(plan, grid, {box.min - margin * 2.0, box.max + margin * 2.0});
        plan.site.focus_m = kFocusShare * (std::sqrt(focus) + margin.x) * grid.cell_m;
      },
      1);
  return map;
}

bool saves_enough(const MapPlan& narrowed) {
  constexpr double kMostShare = 0.5;
  return narrowed.traced_share() < kMostShare;
}

void narrow_windows(const Scene& scene, World& world, const SolveControl& control, MapPlan& map, double active_share) {
  const MapGrid& grid = map.grid;
  if (const std::optional<double> reach_m = scene.map_options.reach_m) {
    const double cells = std::min(*reach_m / grid.cell_m, double{kFar});
    for (SitePlan& plan : map.sites) {
      const Rim own = site_in_cells(plan.site, grid);
      set_window(plan, grid, {{own.column - cells, own.row - cells, 0}, {own.column + cells, own.row + cells, 0}});
    }
    return;
  }
  if (map.keeps_layers || map.sites.size() == 1) return;
  const Phase phase(world.backend(), "reach");
  MapPlan narrowed = where_sites_matter(scene, world, control, map, active_share);
  if (saves_enough(narrowed)) map = std::move(narrowed);
}

void add_spread_powers(const std::vector<SitePlan>& plans, const Spectrum& spectrum, uint32_t column, uint32_t row,
                       double* on_rim, double* beyond) {
  for (const SitePlan& plan : plans) {
    const bool is_traced = plan.window.holds(column, row);
    if (is_traced && !plan.rim.holds(column, row)) continue;
    for (const uint32_t transmitter : plan.site.transmitters) {
      const Radio& radio = spectrum.radios[transmitter];
      (is_traced ? on_rim : beyond)[radio.channel] +=
          radio.fed_mw / std::max(plan.rim.squared_distance(column, row), 1.F);
    }
  }
}

LeftOut judge_left_out(const Scene& scene, const MapPlan& plan, const MapResults& map,
                       const std::vector<float>& rim_mw) {
  constexpr double kProbes = 8192;
  const MapGrid& grid = map.grid;
  const NetworkMaps& network = *map.network;
  const Spectrum spectrum(scene);
  const size_t channels = spectrum.channels.size();
  const auto cell_of = [&](Probes::Cell probe) { return size_t{probe.row} * grid.columns + probe.column; };
  std::vector<Probes::Cell> probes = Probes(grid, kProbes).cells;
  const bool is_about_rooms = is_indoor(scene);
  std::erase_if(probes, [&](Probes::Cell probe) {
    return (map.indoor[cell_of(probe)] != 0) != is_about_rooms || network.best_server[cell_of(probe)] < 0;
  });

  // Powers over squared distances, [probe, channel].
  std::vector<double> on_rim(probes.size() * channels), beyond(on_rim.size());
  parallel_each(
      probes.size(),
      [&](size_t i) {
        add_spread_powers(plan.sites, spectrum, probes[i].column, probes[i].row, &on_rim[i * channels],
                          &beyond[i * channels]);
      },
      16);
  const auto heard_on_rim = [&](size_t probe, size_t channel) {
    return rim_mw[channel * grid.cells() + cell_of(probes[probe])] / on_rim[probe * channels + channel];
  };
  // For the probes that lie on no rim.
  std::vector<double> usual(channels), counts(channels);
  for (size_t i = 0; i < on_rim.size(); ++i) {
    if (on_rim[i] > 0)
      usual[i % channels] += (heard_on_rim(i / channels, i % channels) - usual[i % channels]) / ++counts[i % channels];
  }
  std::vector<float> losses_db;
  for (size_t i = 0; i < probes.size(); ++i) {
    const size_t cell = cell_of(probes[i]);
    const Channel& own = spectrum.channels[spectrum.radios[network.best_server[cell]].channel];
    double left_out_mw = 0;
    for (size_t channel = 0; channel < channels; ++channel) {
      left_out_mw += (on_rim[i * channels + channel] > 0 ? heard_on_rim(i, channel) : usual[channel]) *
                     beyond[i * channels + channel] * spectrum.channels[channel].share_within(own);
    }
    const double counted_mw = std::pow(10.0, (network.power_dbm[cell] - network.sinr_db[cell]) / 10);
    losses_db.push_back(static_cast<float>(10 * std::log10(1 + scene.network.load * left_out_mw / counted_mw)));
  }
  if (losses_db.empty()) return {plan.traced_share()};
  return {plan.traced_share(), quantile_of(losses_db, 0.5), quantile_of(losses_db, 0.95)};
}

}  // namespace rfsim
