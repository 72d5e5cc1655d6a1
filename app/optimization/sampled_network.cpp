#include "app/optimization/sampled_network.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/statistics.hpp"
#include "geometry/parallel.hpp"
#include "sim/device/progress.hpp"
#include "sim/device/pulse.hpp"
#include "sim/insides.hpp"
#include "sim/network/goal.hpp"
#include "sim/network/level_trace.hpp"
#include "sim/network/reach.hpp"
#include "sim/physics/antenna.hpp"
#include "sim/physics/town.hpp"
#include "sim/plan/memory.hpp"

namespace rfsim {
namespace {

/// Adds in a fixed order, so that no choice depends on the threads.
template <class Term>
double sum_of_terms(size_t count, const Term& term) {
  std::vector<double> terms(count);
  parallel_each(
      count, [&](size_t i) { terms[i] = term(i); }, 256);
  return std::accumulate(terms.begin(), terms.end(), 0.0);
}

template <class T>
std::vector<T> fetch_some(const Buffer<T>& layer, const std::vector<uint32_t>& cells) {
  if (layer.size() == 0) return {};
  const std::vector<T> all = layer.to_vector(layer.size());
  std::vector<T> some(cells.size());
  std::ranges::transform(cells, some.begin(), [&](uint32_t cell) { return all[cell]; });
  return some;
}

Scene with_shared_traces(Scene scene) {
  scene.solver.shared_trace = true;
  scene.map_delay_spread = false;
  scene.map_options.per_transmitter = false;
  for (Transmitter& transmitter : scene.transmitters)
    transmitter.antenna.polarization = polarization_of_trace(transmitter.antenna).value_or(Polarization::dual);
  return scene;
}

}  // namespace

SampledNetwork::SampledNetwork(Simulator& simulator, const OptimizeSettings& settings, double active_share,
                               const SolveControl& control, Results& totals)
    : spectrum_(simulator.scene()),
      blend_(level_blend(simulator.scene())),
      goal_(settings.goal),
      is_wifi_(is_wifi_job(simulator.scene())),
      threshold_(settings.threshold),
      load_(simulator.scene().network.load),
      site_of_(spectrum_.radios.size()),
      levels_(site_of_.size()),
      is_on_(site_of_.size()) {
  constexpr double kUsualSpreadDb = 7;
  threshold_ += normal_quantile(simulator.scene().network.location_probability) * kUsualSpreadDb;
  for (const Radio& radio : spectrum_.radios)
    rsrp_per_gain_mw_.push_back(std::pow(10.0, (radio.fed_dbm + radio.rsrp_offset_db) / 10));
  totals = SimulatorInsides::run(simulator, [&](const Scene& scene, World& world, Results& own) {
    const Pulse pulse(world.backend(), control);
    return trace_sites(with_shared_traces(scene), world, settings, active_share, pulse.control(), own);
  });
  for (uint32_t i = 0; i < levels_.size(); ++i)
    set_levels(i, levels_with(i, simulator.scene().transmitters[i].antenna));
  if (settings.sites) add_distant_interference(simulator.scene().map->columns, active_share);
}

/// Each cell is taken with a chance in proportion to its weight.
void SampledNetwork::choose_samples(const std::vector<float>& weights) {
  constexpr double kFewest = 8000, kPerTransmitter = 300;
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  if (!(total > 0)) throw InputError("optimize: the map has none of the pixels or people that the goal is about");
  const double per_sample = total / std::max(kFewest, kPerTransmitter * static_cast<double>(levels_.size()));
  for (uint32_t cell = 0; cell < weights.size(); ++cell) {
    if (!(weights[cell] > unit_float(scramble(cell)) * per_sample)) continue;
    cells_.push_back(cell);
    weights_.push_back(std::max<double>(weights[cell], per_sample));
  }
  const double taken = std::accumulate(weights_.begin(), weights_.end(), 0.0);
  for (double& weight : weights_) weight /= taken;
  heard_.resize(cells_.size());
  servers_.resize(cells_.size());
  totals_mw_.resize(cells_.size() * spectrum_.channels.size());
}

Work SampledNetwork::trace_sites(const Scene& scene, World& world, const OptimizeSettings& settings,
                                 double active_share, const SolveControl& control, Results& totals) {
  MapPlan map = *make_plan(scene, {.is_cpu = world.backend().is_host()}).map;
  narrow_windows(scene, world, control, map, active_share);
  plans_ = map.sites;
  check_fits(scene, memory_needs(scene, plans_), world.backend().own_memory() > 0);
  Uploads uploads(world.backend());
  const PlacedSurface surface(scene, map.grid, world, uploads);
  choose_samples(goal_weights(scene, settings, indoor_cells(surface, world)));
  Work work;
  for (const SitePlan& plan : plans_) {
    SiteTracer tracer(scene, map, {&plan, 1}, surface, world, part_of(control, sites_.size(), plans_.size()));
    std::optional<MapWindow> finished;
    while (!finished) finished = tracer.advance();
    const MapWindow& trace = *finished;
    work += tracer.work();
    totals.rays += trace.accuracy.front().rays;
    std::vector<uint32_t> samples, own_cells;
    for (uint32_t sample = 0; sample < cells_.size(); ++sample) {
      const uint32_t column = cells_[sample] % scene.map->columns, row = cells_[sample] / scene.map->columns;
      if (!plan.window.holds(column, row)) continue;
      for (const uint32_t transmitter : plan.site.transmitters)
        heard_[sample].push_back({transmitter, static_cast<uint32_t>(samples.size())});
      samples.push_back(sample);
      own_cells.push_back((row - plan.window.first_row) * plan.window.columns + column - plan.window.first_column);
    }
    for (const uint32_t transmitter : plan.site.transmitters)
      site_of_[transmitter] = static_cast<uint32_t>(sites_.size());
    sites_.push_back({antenna_model(plan.site.shared.value().antenna(), nullptr), samples,
                      fetch_some(trace.departures, own_cells), fetch_some(trace.path_gain, own_cells),
                      fetch_some(trace.expectations, own_cells)});
  }
  return work;
}

// Without this, a choice of sites would empty whole districts to be rid of interference that the windows merely cut
// off. As in `judge_left_out`, sites beyond their windows are heard as those on the rims of theirs are.
void SampledNetwork::add_distant_interference(uint32_t map_columns, double active_share) {
  const size_t channels = spectrum_.channels.size();
  const auto add_at_sample = [&](size_t sample) {
    const uint32_t column = cells_[sample] % map_columns, row = cells_[sample] / map_columns;
    std::vector<double> on_rim(channels), beyond(channels);
    add_spread_powers(plans_, spectrum_, column, row, on_rim.data(), beyond.data());
    for (const auto [transmitter, place] : heard_[sample]) {
      if (!plans_[site_of_[transmitter]].rim.holds(column, row)) continue;
      const Radio& radio = spectrum_.radios[transmitter];
      totals_mw_[sample * channels + radio.channel] += active_share * radio.fed_mw *
                                                       levels_[transmitter][place].interfering * beyond[radio.channel] /
                                                       on_rim[radio.channel];
    }
  };
  parallel_each(cells_.size(), add_at_sample, 128);
}

std::vector<SampleLevel> SampledNetwork::levels_with(uint32_t transmitter, const Antenna& antenna) const {
  const SiteSamples& site = sites_[site_of_[transmitter]];
  const std::vector<float> table = antenna_table(antenna);
  const std::vector<AntennaModel> beams = beam_models(antenna, table.data());
  std::vector<SampleLevel> levels(site.samples.size());
  const auto find_level = [&](size_t i) {
    const CellDepartures& cell = site.departures[i];
    for (const AntennaModel& beam : beams) {
      const float level = beam_level(cell, site.gains[i], HeardShares(cell, beam, site.traced).total(),
                                     site.expectations.empty() ? nullptr : &site.expectations[i], blend_, beam)
                              .level;
      levels[i] = {std::max(levels[i].serving, level),
                   levels[i].interfering + level / static_cast<float>(beams.size())};
    }
  };
  parallel_each(levels.size(), find_level, 128);
  return levels;
}

double SampledNetwork::share_heard(uint32_t from, uint32_t by) const {
  const Radio& radio = spectrum_.radios[from];
  const uint32_t channel = spectrum_.radios[by].channel;
  return radio.fed_mw *
         (radio.channel == channel ? 1 : spectrum_.channels[radio.channel].share_within(spectrum_.channels[channel]));
}

SampledNetwork::Server SampledNetwork::as_server(uint32_t transmitter, SampleLevel level) const {
  return {transmitter, rsrp_per_gain_mw_[transmitter] * level.serving, level};
}

SampledNetwork::Server SampledNetwork::server_without(uint32_t sample, uint32_t transmitter) const {
  if (servers_[sample].transmitter != transmitter) return servers_[sample];
  Server best;
  for (const auto [other, place] : heard_[sample]) {
    if (other == transmitter || is_on_[other] == 0) continue;
    if (const Server rival = as_server(other, levels_[other][place]); rival.rsrp_mw > best.rsrp_mw) best = rival;
  }
  return best;
}

void SampledNetwork::switch_on(uint32_t transmitter, bool on) {
  if ((std::exchange(is_on_[transmitter], on ? 1 : 0) != 0) == on) return;
  const std::vector<uint32_t>& samples = sites_[site_of_[transmitter]].samples;
  const Radio& radio = spectrum_.radios[transmitter];
  const auto update_sample = [&](size_t i) {
    const SampleLevel level = levels_[transmitter][i];
    totals_mw_[samples[i] * spectrum_.channels.size() + radio.channel] +=
        (on ? 1.0 : -1.0) * radio.fed_mw * level.interfering;
    const Server own = as_server(transmitter, level), rival = server_without(samples[i], transmitter);
    servers_[samples[i]] = on && own.rsrp_mw > rival.rsrp_mw ? own : rival;
  };
  parallel_each(samples.size(), update_sample, 2048);
}

void SampledNetwork::set_levels(uint32_t transmitter, std::vector<SampleLevel> levels) {
  switch_on(transmitter, false);
  levels_[transmitter] = std::move(levels);
  switch_on(transmitter, true);
}

double SampledNetwork::power_heard_mw(uint32_t sample, Server server) const {
  double sum = 0;
  if (server.transmitter == kNone || goal_ == Goal::rsrp) return sum;
  const std::vector<Channel>& channels = spectrum_.channels;
  const uint32_t own = spectrum_.radios[server.transmitter].channel;
  for (size_t i = 0; i < channels.size(); ++i)
    sum += totals_mw_[sample * channels.size() + i] * (i == own ? 1 : channels[i].share_within(channels[own]));
  return sum;
}

double SampledNetwork::worth_of(Server server, double heard_mw) const {
  if (server.transmitter == kNone) return 0;
  const Radio& radio = spectrum_.radios[server.transmitter];
  const double power_mw = double{radio.fed_mw} * server.level.serving;
  const double interference_mw = std::max(heard_mw - double{radio.fed_mw} * server.level.interfering, 0.0);
  const double sinr = power_mw / (radio.noise_mw + load_ * interference_mw);
  if (goal_ == Goal::throughput) return radio.downlink_mbps(sinr);
  const double level = goal_ == Goal::sinr ? sinr : (is_wifi_ ? power_mw : server.rsrp_mw);
  return 100 / (1 + std::exp(threshold_ - 10 * std::log10(level)));
}

double SampledNetwork::score() const {
  return sum_of_terms(weights_.size(), [&](uint32_t sample) {
    return weights_[sample] * worth_of(servers_[sample], power_heard_mw(sample, servers_[sample]));
  });
}

std::vector<double> SampledNetwork::gains_of(uint32_t transmitter,
                                             const std::vector<std::vector<SampleLevel>>& candidates) const {
  const std::vector<uint32_t>& samples = sites_[site_of_[transmitter]].samples;
  std::vector<double> changes(samples.size() * candidates.size());
  const auto try_candidates = [&](size_t i) {
    const SampleLevel present = levels_[transmitter][i];
    const Server rival = server_without(samples[i], transmitter);
    const auto worth_with = [&](SampleLevel level) {
      const Server own = as_server(transmitter, level), server = own.rsrp_mw > rival.rsrp_mw ? own : rival;
      if (server.transmitter == kNone) return 0.0;
      const double more_mw =
          share_heard(transmitter, server.transmitter) * (double{level.interfering} - present.interfering);
      return worth_of(server, power_heard_mw(samples[i], server) + more_mw);
    };
    const double now = worth_with(present);
    for (size_t c = 0; c < candidates.size(); ++c)
      changes[i * candidates.size() + c] = weights_[samples[i]] * (worth_with(candidates[c][i]) - now);
  };
  parallel_each(samples.size(), try_candidates, 128);
  std::vector<double> gains(candidates.size());
  for (size_t i = 0; i < changes.size(); ++i) gains[i % gains.size()] += changes[i];
  return gains;
}

double SampledNetwork::gain_of_adding(const std::vector<uint32_t>& transmitters) const {
  // A mast's transmitters may have several traces, each with its own window.
  std::vector<uint32_t> samples;
  for (const uint32_t transmitter : transmitters) {
    const std::vector<uint32_t>& own = sites_[site_of_[transmitter]].samples;
    if (own == samples) continue;
    const std::vector<uint32_t> others = std::exchange(samples, {});
    std::ranges::set_union(others, own, std::back_inserter(samples));
  }
  const auto level_at = [&](uint32_t transmitter, size_t i) {
    const std::vector<uint32_t>& own = sites_[site_of_[transmitter]].samples;
    if (own.size() == samples.size()) return levels_[transmitter][i];
    const auto place = std::ranges::lower_bound(own, samples[i]);
    return place != own.end() && *place == samples[i] ? levels_[transmitter][place - own.begin()] : SampleLevel{};
  };
  return sum_of_terms(samples.size(), [&](size_t i) {
    const Server before = servers_[samples[i]];
    Server after = before;
    for (const uint32_t transmitter : transmitters) {
      if (const Server own = as_server(transmitter, level_at(transmitter, i)); own.rsrp_mw > after.rsrp_mw) after = own;
    }
    if (after.transmitter == kNone) return 0.0;
    double heard_mw = power_heard_mw(samples[i], after);
    for (const uint32_t transmitter : transmitters)
      heard_mw += share_heard(transmitter, after.transmitter) * level_at(transmitter, i).interfering;
    return weights_[samples[i]] * (worth_of(after, heard_mw) - worth_of(before, power_heard_mw(samples[i], before)));
  });
}

}  // namespace rfsim
