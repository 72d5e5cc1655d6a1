#include "sim/paths/link_builder.hpp"

#include <algorithm>
#include <numeric>
#include <span>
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

bool LinkBuilder::Entry::comes_before(const Entry& other) const {
  if (delay_s != other.delay_s) return delay_s < other.delay_s;
  const auto place = [](const EvaluatedPath& path) {
    return std::tie(path.vertex_count, path.power, path.kind, path.departure.x, path.departure.y, path.departure.z,
                    path.arrival.x, path.arrival.y, path.arrival.z, path.is_late);
  };
  if (place(*evaluated) != place(*other.evaluated)) return place(*evaluated) < place(*other.evaluated);
  // Two paths may differ only in between, as when they meet a corner's walls in either order.
  const auto vertex = [](const Interaction& each) {
    return std::tie(each.letter, each.face, each.offset.x, each.offset.y, each.offset.z);
  };
  return std::ranges::lexicographical_compare(std::span(vertices, evaluated->vertex_count),
                                              std::span(other.vertices, evaluated->vertex_count), {}, vertex, vertex);
}

double LinkBuilder::Entry::gain() const {
  return power * std::norm(std::complex<double>(evaluated->beam.re, evaluated->beam.im));
}

void LinkBuilder::Entry::append_to(Link& link) const {
  Path& path = link.paths.emplace_back();
  for (size_t i = 0; i < path.ports.size(); ++i)
    path.ports[i] = std::complex<double>(evaluated->ports[i].re, evaluated->ports[i].im) * scale;
  path.beam = {evaluated->beam.re, evaluated->beam.im};
  path.gain = gain();
  path.delay_s = delay_s;
  path.departure = evaluated->departure;
  path.arrival = evaluated->arrival;
  path.doppler_hz = evaluated->doppler_hz;
  path.first_interaction = static_cast<uint32_t>(link.interactions.size());
  path.interaction_count = evaluated->vertex_count;
  link.interactions.insert(link.interactions.end(), vertices, vertices + path.interaction_count);
}

void LinkBuilder::add(std::span<const EvaluatedPath> paths, std::span<const Interaction> vertices,
                      std::span<const uint32_t> chosen) {
  const ptrdiff_t sorted = std::ssize(entries_);
  entries_.reserve(entries_.size() + chosen.size());
  for (const uint32_t number : chosen) {
    const EvaluatedPath& path = paths[number];
    if (path.is_stopped) continue;
    line_of_sight_ = line_of_sight_ || path.vertex_count == 0;
    if (path.vertex_count == 0 && direct_ == DirectPath::dropped) continue;
    entries_.push_back({&path, vertices.data() + path.first_vertex, path.length_m / kSpeedOfLight, path.power, number});
  }
  const auto in_order = [](const Entry& a, const Entry& b) { return a.comes_before(b); };
  std::sort(entries_.begin() + sorted, entries_.end(), in_order);
  std::inplace_merge(entries_.begin(), entries_.begin() + sorted, entries_.end(), in_order);
  total_ = 0;
  for (const Entry& entry : entries_)
    total_ += direct_ == DirectPath::counts || entry.evaluated->vertex_count > 0 ? entry.power : 0;
}

std::vector<LinkBuilder::Entry*> LinkBuilder::entries_of(PathKind kind) {
  std::vector<Entry*> chosen;
  for (Entry& entry : entries_) {
    if (entry.evaluated->kind == kind && entry.power > 0) chosen.push_back(&entry);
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
    scattered[i]->scale = std::sqrt(powers[i] / scattered[i]->power);
    scattered[i]->power = powers[i];
  }
}

double LinkBuilder::finish(const SolverSettings& solver, Link& link, std::vector<KeptPath>* kept) {
  const double total = total_, faintest = faintest_share(solver) * total;
  SamplingError error;
  for (const Entry& entry : entries_) error.add(entry.gain(), entry.evaluated->kind, entry.evaluated->is_late);
  link.sampling_error_db = error.in_db();
  const double over_limit = drop_weak_diffraction(solver, total);
  // Beyond the depth there are very many paths that matter only where there is no other.
  for (Entry* entry : entries_of(PathKind::specular)) {
    if (entry->evaluated->vertex_count > solver.depth() && entry->power < faintest) entry->power = 0;
  }
  thin_scattering(solver.paths_per_link);
  link.line_of_sight = line_of_sight_;
  for (uint32_t i = 0, place = 0; kept != nullptr && i < entries_.size(); ++i) {
    const Entry& entry = entries_[i];
    if (entry.power > 0 || entry.scale == 0)
      kept->push_back({entry.number, entry.power > 0 ? place++ : kNone, static_cast<float>(entry.scale)});
  }
  std::erase_if(entries_, [](const Entry& entry) { return entry.power == 0; });
  size_t points = 0;
  for (const Entry& entry : entries_) points += entry.evaluated->vertex_count;
  link.paths.reserve(entries_.size());
  link.interactions.reserve(points);
  for (const Entry& entry : entries_) entry.append_to(link);
  return over_limit;
}

void add_to_links(std::span<const EvaluatedPath> paths, std::span<const Interaction> vertices, Processor& backend,
                  std::vector<LinkBuilder>& builders) {
  std::vector<uint32_t> ends(builders.size() + 1), by_target(paths.size());
  for (const EvaluatedPath& path : paths) ++ends[path.target + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  for (uint32_t i = 0; i < paths.size(); ++i) by_target[ends[paths[i].target]++] = i;
  const auto add_to_link = [&](size_t target) {
    const uint32_t first = target == 0 ? 0 : ends[target - 1];
    if (first < ends[target]) builders[target].add(paths, vertices, {&by_target[first], ends[target] - first});
  };
  // Waking a thread takes as long as adding this many paths.
  constexpr size_t kPathsPerThread = 512;
  const size_t grain = std::max<size_t>(builders.size() * kPathsPerThread / (paths.size() + 1), 1);
  backend.with_threads([&] { parallel_each(builders.size(), add_to_link, grain); });
}

}  // namespace rfsim
