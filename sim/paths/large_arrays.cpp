#include "sim/paths/large_arrays.hpp"

#include <algorithm>

#include "geometry/kernel/traversal.hpp"
#include "sim/kernel/medium.hpp"
#include "sim/paths/channel_table.hpp"

namespace rfsim {
namespace {

/// The two elements that lie farthest apart, or nearly, in wavelengths from the centre.
Segment span_of(const Antenna& antenna) {
  if (antenna.array.elements() == 1) return {};
  const std::vector<Vec3d> offsets = element_offsets(antenna);
  const auto farthest_from = [&](Vec3d point) {
    return std::ranges::max(offsets, {}, [&](Vec3d offset) { return length(offset - point); });
  };
  const Vec3d first = farthest_from({});
  return {first / (2 * kPi<double>), farthest_from(first) / (2 * kPi<double>)};
}

}  // namespace

void add_element_paths(const Scene& scene, const Echoes& echoes, const PrunedBatch& batch) {
  const uint64_t sending = batch.evaluator.transmitter().antenna.elements();
  std::vector<uint32_t> chosen;
  std::vector<uint64_t> ends;
  std::vector<std::pair<Link*, KeptPath>> owners;
  const auto evaluate_chosen = [&] {
    const std::vector<EvaluatedPair> pairs = batch.evaluator.element_pairs(chosen, ends);
    for (size_t i = 0, next = 0; i < owners.size(); ++i) {
      const auto& [link, kept] = owners[i];
      Path& centre = link->paths[kept.place];
      centre.first_element_path = static_cast<uint32_t>(link->element_paths.size());
      const double closing = echoes.closing_speed(*link, centre, centre.departure, centre.arrival);
      for (; next < ends[i]; ++next) {
        const auto& [own, departure, arrival] = pairs[next];
        const double more_hz =
            (echoes.closing_speed(*link, centre, departure, arrival) - closing) / batch.evaluator.wavelength_m();
        ElementPath& path = link->element_paths.emplace_back(
            ElementPath{{}, own.more_delay_s, own.more_doppler_hz + static_cast<float>(more_hz)});
        for (size_t port = 0; port < path.ports.size(); ++port)
          path.ports[port] = std::complex(own.ports[port].re, own.ports[port].im) * kept.scale;
      }
    }
    chosen.clear();
    ends.clear();
    owners.clear();
  };
  for (size_t target = 0; target < batch.links.size(); ++target) {
    Link& link = *batch.links[target];
    const std::vector<uint32_t> strongest = strongest_paths(link, scene.channel.value().max_paths);
    const uint64_t pairs = sending * batch.evaluator.receiver(target).antenna.elements();
    if (pairs * strongest.size() >= kNone)
      throw InputError(scene.receivers[link.receiver].where,
                       "its arrays are too large to be exact; lower channel.max_paths");
    link.element_paths.reserve(pairs * strongest.size());
    for (const KeptPath& kept : batch.kept[target]) {
      if (!std::ranges::binary_search(strongest, kept.place)) continue;
      chosen.push_back(kept.found);
      ends.push_back((ends.empty() ? 0 : ends.back()) + pairs);
      owners.emplace_back(&link, kept);
      constexpr uint64_t kPairsAtOnce = 1 << 21;
      if (ends.back() > kPairsAtOnce) evaluate_chosen();
    }
  }
  evaluate_chosen();
}

void warn_of_large_arrays(const Scene& scene, World& world, Warnings& warnings) {
  const bool is_exact = scene.channel && scene.channel->exact_arrays;
  const BvhTracer tracer{world.host_bvh().view()};
  // Without a channel, a receiving array counts as one element.
  std::vector<Segment> hearing(scene.receivers.size());
  for (size_t i = 0; i < hearing.size() && scene.channel; ++i) hearing[i] = span_of(scene.receivers[i].antenna);
  uint64_t near = 0, partly_hidden = 0;
  double farthest_m = 0;
  for (const Transmitter& transmitter : scene.transmitters) {
    const Antenna& antenna = transmitter.antenna;
    const Segment sending = span_of(antenna);
    const double wavelength_m = kSpeedOfLight / transmitter.frequency_hz;
    const bool has_beam = antenna.steering || !antenna.weights.empty() || !antenna.beams.empty();
    for (size_t i = 0; i < hearing.size(); ++i) {
      const Vec3d from = world.to_local(transmitter.position), to = world.to_local(scene.receivers[i].position);
      const double across = length(sending.to - sending.from) + length(hearing[i].to - hearing[i].from);
      if (across == 0 || length(to - from) < kSamePlaceM) continue;
      // Fraunhofer's distance, at which a plane wave is 22.5 degrees off at the rim.
      if (const double reach_m = 2 * square(across) * wavelength_m;
          length(to - from) < reach_m && (!is_exact || has_beam)) {
        ++near;
        farthest_m = std::max(farthest_m, reach_m);
      }
      if (!is_exact) continue;
      const auto is_hidden = [&](Vec3d sent_at, Vec3d heard_at) {
        return tracer.blocked(
            ray_between((from + sent_at * wavelength_m).as<float>(), (to + heard_at * wavelength_m).as<float>()));
      };
      const bool centre = is_hidden({}, {});
      partly_hidden +=
          is_hidden(sending.from, hearing[i].from) != centre || is_hidden(sending.to, hearing[i].to) != centre ? 1 : 0;
    }
  }
  if (near > 0) {
    const std::string remedy =
        is_exact ? "the responses are exact, but gain_db takes the beam's far field; apply the weights to the responses"
                 : "waves are taken as plane across it; 'channel: {{exact_arrays: true}}' gives each element its own "
                   "distances";
    warnings.add(Warning::counting(
        "near_field",
        {"{0} link(s) lie in the near field of an array, which reaches {1:.1f} m; " + remedy, near, farthest_m}));
  }
  if (partly_hidden > 0) {
    warnings.add(Warning::counting("array_partly_hidden",
                                   {"on {0} link(s), an end of an array does not see what its centre sees, and still "
                                    "gets the centre's paths; split such an array into several devices",
                                    partly_hidden}));
  }
}

}  // namespace rfsim
