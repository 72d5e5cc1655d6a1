#include "sim/plan/sites.hpp"

#include <algorithm>
#include <array>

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

}  // namespace

Antenna StandIn::antenna() const {
  Antenna made;
  made.polarization = polarization;
  if (!is_panel) return made;
  made.pattern = Pattern::sector;
  made.sector = {.gain_dbi = 17,
                 .h_beamwidth_deg = INFINITY,
                 .v_beamwidth_deg = 18,
                 .front_to_back_db = 22,
                 .electrical_tilt_deg = 5};
  return made;
}

std::vector<Site> sites_of(const Scene& scene) {
  std::vector<Site> sites;
  std::map<std::array<double, 4>, size_t> site_at;
  for (uint32_t i = 0; i < scene.transmitters.size(); ++i) {
    const Vec3d position = scene.transmitters[i].position;
    const double frequency_hz = scene.transmitters[i].frequency_hz;
    const auto [known, is_new] = site_at.try_emplace({position.x, position.y, position.z, frequency_hz}, sites.size());
    if (is_new) sites.push_back({position, frequency_hz, {}, i});
    sites[known->second].transmitters.push_back(i);
  }
  return sites;
}

std::vector<Site> traces_of(const Scene& scene) {
  std::vector<Site> traces;
  for (const Site& site : sites_of(scene)) add_traces(scene, site, traces);
  return traces;
}

// Two ports at right angles radiate the same mix however they are turned. One port must stand about upright.
std::optional<Polarization> polarization_of_trace(const Antenna& antenna) {
  if (antenna.polarization == Polarization::cross || antenna.polarization == Polarization::dual)
    return Polarization::dual;
  if (antenna.roll_deg != 0 || std::abs(antenna.downtilt_deg) > kMostTiltDeg) return std::nullopt;
  return antenna.polarization;
}

}  // namespace rfsim
