#include "sim/paths/link_builder.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "geometry/parallel.hpp"
#include "sim/paths/thinning.hpp"

namespace rfsim {

DirectPath direct_path_between(const SolverSettings& solver, Vec3d from, Vec3d to) {
  constexpr double kSideBySideM = 1;
  const double apart_m = length(to - from);
  if (!solver.direct || apart_m < kSamePlaceM) return DirectPath::dropped;
  return apart_m <= kSideBySideM ? DirectPath::leaks : DirectPath::counts;
}

std::vector<LinkBuilder> builders_for(const Scene& scene, const FoundBatch& batch) {
  std::vector<LinkBuilder> builders;
  builders.reserve(batch.targets.size());
  for (const FoundTarget& target : batch.targets) {
    builders.emplace_back(direct_path_between(scene.solver, scene.transmitters[batch.transmitter].position,
                                              scene.receivers[target.receiver].position));
  }
  return builders;
}

float diffraction_floor(const SolverSettings& solver, double link_power, const PathEvaluator& ends, size_t target) {
  const auto peak_element_gain = [](const PathEnd& end) {
    return double{end.antenna.peak_gain} / end.antenna.elements();
  };
  const double best_antennas = peak_element_gain(ends.transmitter()) * peak_element_gain(ends.receiver(target));
  return static_cast<float>(faintest_share(solver) * link_power /
                            (best_antennas * square(ends.wavelength_m() / (4 * kPi<double>))));
}

void LinkBuilder::add(const EvaluatedPath& evaluated, const Interaction* vertices, uint32_t number) {
  if (evaluated.is_stopped) return;
  line_of_sight_ = line_of_sight_ || evaluated.vertex_count == 0;
  if (evaluated.vertex_count == 0 && direct_ == DirectPath::dropped) return;
  Entry entry{{}, evaluated.power, evaluated.kind, evaluated.is_late, number};
  Path& path = entry.path;
  for (size_t i = 0; i < path.ports.size(); ++i) path.ports[i] = {evaluated.ports[i].re, evaluated.ports[i].im};
  path.beam = {evaluated.beam.re, evaluated.beam.im};
  path.delay_s = evaluated.length_m / kSpeedOfLight;
  path.departure = evaluated.departure;
  path.arrival = evaluated.arrival;
  path.doppler_hz = evaluated.doppler_hz;
  path.first_interaction = static_cast<uint32_t>(interactions_.size());
  path.interaction_count = evaluated.vertex_count;
  const Interaction* first = vertices + evaluated.first_vertex;
  interactions_.insert(interactions_.end(), first, first + evaluated.vertex_count);
  entries_.push_back(entry);
}

double LinkBuilder::sort_and_sum() {
  const auto place = [](const Entry& entry) {
    const Path& path = entry.path;
    return std::tie(path.delay_s, path.interaction_count, entry.power, entry.kind, path.departure.x, path.departure.y,
                    path.departure.z, path.arrival.x, path.arrival.y, path.arrival.z, entry.is_late);
  };
  std::sort(entries_.begin(), entries_.end(), [&](const Entry& a, const Entry& b) { return place(a) < place(b); });
  total_ = 0;
  for (const Entry& entry : entries_)
    total_ += direct_ == DirectPath::counts || entry.path.interaction_count > 0 ? entry.power : 0;
  return total_;
}

std::vector<LinkBuilder::Entry*> LinkBuilder::entries_of(PathKind kind) {
  std::vector<Entry*> chosen;
  for (Entry& entry : entries_) {
    if (entry.kind == kind && entry.power > 0) chosen.push_back(&entry);
  }
  return chosen;
}

double LinkBuilder::drop_weak_diffraction(const SolverSettings& solver, double total) {
  const uint32_t most = solver.paths_per_link;
  const double faintest = faintest_share(solver) * total;
  std::vector<Entry*> diffracted = entries_of(PathKind::diffracted);
  std::ranges::stable_sort(diffracted, std::greater(), &Entry::power);
  double over_limit = 0;
  for (size_t i = 0; i < diffracted.size(); ++i) {
    double& power = diffracted[i]->power;
    const bool faint = power < faintest;
    if (!faint && i >= most) over_limit += power / total;
    if (faint || i >= most) power = 0;
  }
  return over_limit;
}

/// The entries are in order of delay, so the delay profile keeps its shape.
void LinkBuilder::thin_scattering(uint32_t most) {
  const std::vector<Entry*> scattered = entries_of(PathKind::scattered);
  std::vector<double> powers(scattered.size());
  std::ranges::transform(scattered, powers.begin(), &Entry::power);
  powers = thinned(std::move(powers), most);
  for (size_t i = 0; i < powers.size(); ++i) {
    const double scale = std::sqrt(powers[i] / scattered[i]->power);
    for (auto& port : scattered[i]->path.ports) port = std::complex<double>(port) * scale;
    scattered[i]->power = powers[i];
    scattered[i]->scale = static_cast<float>(scale);
  }
}

double LinkBuilder::finish(const SolverSettings& solver, Link& link, std::vector<KeptPath>* kept) {
  const double total = sort_and_sum(), faintest = faintest_share(solver) * total;
  SamplingError error;
  for (const Entry& entry : entries_)
    error.add(entry.power * std::norm(std::complex<double>(entry.path.beam)), entry.kind, entry.is_late);
  link.sampling_error_db = error.in_db();
  const double over_limit = drop_weak_diffraction(solver, total);
  // Free walls give very many paths that matter only where there is no other.
  for (Entry* entry : entries_of(PathKind::specular)) {
    if (entry->path.interaction_count > solver.max_depth && entry->power < faintest) entry->power = 0;
  }
  thin_scattering(solver.paths_per_link);
  link.line_of_sight = line_of_sight_;
  for (uint32_t i = 0, place = 0; kept != nullptr && i < entries_.size(); ++i) {
    const Entry& entry = entries_[i];
    if (entry.power > 0 || entry.scale == 0)
      kept->push_back({entry.number, entry.power > 0 ? place++ : kNone, entry.scale});
  }
  std::erase_if(entries_, [](const Entry& entry) { return entry.power == 0; });
  size_t points = 0;
  for (const Entry& entry : entries_) points += entry.path.interaction_count;
  link.paths.reserve(entries_.size());
  link.interactions.reserve(points);
  for (const Entry& entry : entries_) {
    Path& path = link.paths.emplace_back(entry.path);
    path.gain = entry.power * std::norm(std::complex<double>(path.beam));
    const auto first = interactions_.begin() + path.first_interaction;
    path.first_interaction = static_cast<uint32_t>(link.interactions.size());
    link.interactions.insert(link.interactions.end(), first, first + path.interaction_count);
  }
  return over_limit;
}

void add_to_links(const std::vector<EvaluatedPath>& paths, const std::vector<Interaction>& vertices, Processor& backend,
                  std::vector<LinkBuilder>& builders) {
  std::vector<uint32_t> ends(builders.size() + 1), by_target(paths.size());
  for (const EvaluatedPath& path : paths) ++ends[path.target + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  for (uint32_t i = 0; i < paths.size(); ++i) by_target[ends[paths[i].target]++] = i;
  const auto add_to_link = [&](size_t target) {
    for (uint32_t i = target == 0 ? 0 : ends[target - 1]; i < ends[target]; ++i)
      builders[target].add(paths[by_target[i]], vertices.data(), by_target[i]);
  };
  backend.with_threads([&] { parallel_each(builders.size(), add_to_link, 2); });
}

}  // namespace rfsim
