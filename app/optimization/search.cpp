#include "app/optimization/search.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "app/optimization/sampled_network.hpp"
#include "base/text.hpp"
#include "sim/device/progress.hpp"
#include "sim/scene/defaults.hpp"

namespace rfsim {
namespace {

bool is_fixed(const Transmitter& transmitter, const OptimizeSettings& settings) {
  return std::ranges::any_of(settings.fixed,
                             [&](const std::string& pattern) { return matches_pattern(transmitter.name, pattern); });
}

bool can_be_aimed(const Transmitter& transmitter, const OptimizeSettings& settings) {
  const Antenna& antenna = transmitter.antenna;
  const bool is_directive = antenna.pattern == Pattern::sector || antenna.pattern == Pattern::tr38901 ||
                            antenna.pattern == Pattern::file || antenna.array.rows * antenna.array.columns > 1;
  return is_directive && !is_fixed(transmitter, settings) && (settings.tilts || settings.most_turn_deg > 0);
}

/// The transmitters at one place in plan, whatever their heights and bands.
struct Mast {
  Vec3d position;  ///< Of the first.
  std::vector<uint32_t> transmitters{};
  bool is_fixed = false, is_on = true;
};

std::vector<Mast> masts_of(const Scene& scene, const OptimizeSettings& settings) {
  // Tables often give a mast's sectors the corners of its roof.
  constexpr double kSameMastM = 10, kSameIndoorsM = 0.5;
  std::vector<Mast> masts;
  for (uint32_t i = 0; i < scene.transmitters.size(); ++i) {
    auto mast = std::ranges::find_if(masts, [&](const Mast& known) {
      const Vec3d gap = known.position - scene.transmitters[i].position;
      return is_indoor(scene) ? length(gap) < kSameIndoorsM : std::hypot(gap.x, gap.y) < kSameMastM;
    });
    if (mast == masts.end()) mast = masts.insert(mast, {scene.transmitters[i].position});
    mast->transmitters.push_back(i);
    mast->is_fixed = mast->is_fixed || is_fixed(scene.transmitters[i], settings);
  }
  return masts;
}

/// Adds masts greedily, and then swaps them. What a mast would add seldom rises as others come on the air, so its last
/// trial stands until it is the best offer (Minoux's lazy greedy rule). It does rise when a neighbour goes off.
class MastChooser {
 public:
  /// `poll` is called between trials.
  MastChooser(std::vector<Mast>& masts, SampledNetwork& network, std::function<void()> poll)
      : masts_(masts), network_(network), poll_(std::move(poll)), offers_(masts.size()) {}

  /// Leaves `count` masts on the air, the fixed ones among them.
  void choose(size_t count) {
    for (size_t i = 0; i < masts_.size(); ++i) switch_on(i, masts_[i].is_fixed);
    for (size_t on = std::ranges::count_if(masts_, &Mast::is_on); on < count; ++on) add_best();
    constexpr int kMostRounds = 5;
    for (int round = 0, swaps = 1; round < kMostRounds && swaps > 0; ++round) {
      swaps = 0;
      std::ranges::fill(offers_, Offer{});
      for (size_t i = 0; i < masts_.size(); ++i) {
        if (masts_[i].is_on && !masts_[i].is_fixed && replace(i)) ++swaps;
      }
    }
  }

 private:
  struct Offer {
    double gain = kFar;  ///< Until it has been tried.
    uint64_t tried_at = 0;
  };

  void switch_on(size_t mast, bool on) {
    masts_[mast].is_on = on;
    for (const uint32_t transmitter : masts_[mast].transmitters) network_.switch_on(transmitter, on);
    ++changes_;
  }

  [[nodiscard]] std::vector<size_t> those_off() const {
    std::vector<size_t> off;
    for (size_t i = 0; i < masts_.size(); ++i) {
      if (!masts_[i].is_on) off.push_back(i);
    }
    return off;
  }

  size_t add_best() {
    const std::vector<size_t> off = those_off();
    while (true) {
      const size_t best = std::ranges::max(off, {}, [&](size_t i) { return offers_[i].gain; });
      if (offers_[best].tried_at == changes_) {
        switch_on(best, true);
        return best;
      }
      poll_();
      offers_[best] = {network_.gain_of_adding(masts_[best].transmitters), changes_};
    }
  }

  /// Whether another mast took its place.
  bool replace(size_t mast) {
    constexpr size_t kNeighbours = 12;
    switch_on(mast, false);
    std::vector<size_t> near = those_off();
    std::ranges::stable_sort(near, {}, [&](size_t i) { return length(masts_[i].position - masts_[mast].position); });
    near.resize(std::min(near.size(), 1 + kNeighbours));
    for (const size_t i : near) offers_[i] = {};
    return add_best() != mast;
  }

  std::vector<Mast>& masts_;
  SampledNetwork& network_;
  std::function<void()> poll_;
  std::vector<Offer> offers_;  ///< By mast.
  uint64_t changes_ = 0;
};

class NetworkSearch {
 public:
  NetworkSearch(Simulator& simulator, const OptimizeSettings& settings, const SolveControl& control, Results& totals)
      : settings_(settings),
        control_(part_of(control, 1, 2)),
        given_(simulator.scene().transmitters),
        transmitters_(given_),
        masts_(masts_of(simulator.scene(), settings)),
        network_(simulator, settings, settings.sites ? *settings.sites / static_cast<double>(masts_.size()) : 1,
                 part_of(control, 0, 2), totals) {}

  SearchResult run() {
    SearchResult result;
    if (settings_.sites) MastChooser(masts_, network_, [&] { report(0); }).choose(*settings_.sites);
    for (const Mast& mast : masts_) {
      if (mast.is_on)
        std::ranges::copy_if(mast.transmitters, std::back_inserter(aimed_),
                             [&](uint32_t i) { return can_be_aimed(given_[i], settings_); });
    }
    if (settings_.tilts && !aimed_.empty()) start_from_common_tilt(result);
    constexpr int kMostSweeps = 12;
    for (int sweep = 0; sweep < kMostSweeps; ++sweep) {
      size_t moved = 0;
      for (const uint32_t transmitter : aimed_) {
        report(0.2 + 0.8 * sweep / kMostSweeps);
        moved += improve(transmitter) ? 1 : 0;
      }
      if (moved == 0) break;
    }
    result.best = those_on();
    result.score = network_.score();
    return result;
  }

 private:
  void report(double share) const {
    if (control_.progress) control_.progress(share);
  }

  [[nodiscard]] std::vector<Transmitter> those_on() const {
    std::vector<uint32_t> indices;
    for (const Mast& mast : masts_) {
      if (mast.is_on) indices.insert(indices.end(), mast.transmitters.begin(), mast.transmitters.end());
    }
    std::ranges::sort(indices);
    std::vector<Transmitter> kept(indices.size());
    std::ranges::transform(indices, kept.begin(), [&](uint32_t i) { return transmitters_[i]; });
    return kept;
  }

  [[nodiscard]] double& tilt_of(Antenna& antenna) const {
    return settings_.electrical ? antenna.sector.electrical_tilt_deg : antenna.downtilt_deg;
  }

  /// Without a tilt, each gets its own, within the bounds.
  void tilt_all(std::optional<double> tilt_deg) {
    for (const uint32_t i : aimed_) {
      report(0.1);
      Antenna& antenna = transmitters_[i].antenna = given_[i].antenna;
      tilt_of(antenna) =
          std::clamp(tilt_deg.value_or(tilt_of(antenna)), settings_.least_tilt_deg, settings_.most_tilt_deg);
      network_.set_levels(i, network_.levels_with(i, antenna));
    }
  }

  void start_from_common_tilt(SearchResult& result) {
    double most = -1;
    for (int step = 0; step < settings_.most_tilt_deg - settings_.least_tilt_deg + 1; ++step) {
      const double tilt_deg = std::min(settings_.least_tilt_deg + step, settings_.most_tilt_deg);
      tilt_all(tilt_deg);
      const double score = network_.score();
      if (score <= most) continue;
      most = score;
      result.common_tilt_deg = tilt_deg;
      result.with_common_tilt = those_on();
    }
    tilt_all(std::nullopt);
    if (network_.score() < most) tilt_all(result.common_tilt_deg);
  }

  /// Whole degrees of tilt and fives of azimuth away, as riggers set them.
  [[nodiscard]] std::vector<Antenna> neighbours_of(uint32_t transmitter) const {
    const Antenna& now = transmitters_[transmitter].antenna;
    std::vector<Antenna> tried;
    for (const double step : {-1, 1, -3, 3, -7, 7}) {
      Antenna tilted = now, turned = now;
      double& tilt_deg = tilt_of(tilted);
      tilt_deg += step;
      if (settings_.tilts && tilt_deg >= settings_.least_tilt_deg && tilt_deg <= settings_.most_tilt_deg)
        tried.push_back(tilted);
      const double given_deg = given_[transmitter].antenna.azimuth_deg,
                   turn_deg = std::remainder(now.azimuth_deg + 5 * step - given_deg, 360);
      turned.azimuth_deg = given_deg + turn_deg - 360 * std::floor((given_deg + turn_deg) / 360);
      if (std::abs(turn_deg) <= settings_.most_turn_deg + 1e-9) tried.push_back(turned);
    }
    return tried;
  }

  bool improve(uint32_t transmitter) {
    // Less than this share of a transmitter's part in the score is noise, and not worth a climb.
    constexpr double kLeastGain = 1e-3;
    const std::vector<Antenna> tried = neighbours_of(transmitter);
    if (tried.empty()) return false;
    std::vector<std::vector<SampleLevel>> levels(tried.size());
    std::ranges::transform(tried, levels.begin(),
                           [&](const Antenna& antenna) { return network_.levels_with(transmitter, antenna); });
    const std::vector<double> gains = network_.gains_of(transmitter, levels);
    if (!first_score_) first_score_ = network_.score();
    const size_t best = std::ranges::max_element(gains) - gains.begin();
    if (gains[best] <= kLeastGain * *first_score_ / static_cast<double>(given_.size())) return false;
    transmitters_[transmitter].antenna = tried[best];
    network_.set_levels(transmitter, std::move(levels[best]));
    return true;
  }

  const OptimizeSettings& settings_;
  SolveControl control_;
  std::vector<Transmitter> given_, transmitters_;
  std::vector<Mast> masts_;
  SampledNetwork network_;
  std::vector<uint32_t> aimed_;
  std::optional<double> first_score_;
};

}  // namespace

void check_can_optimize(const Scene& scene, const OptimizeSettings& settings) {
  if (!scene.map) throw InputError("an optimisation needs a scene with a `map:`");
  const std::vector<Mast> masts = masts_of(scene, settings);
  const size_t fixed = std::ranges::count_if(masts, &Mast::is_fixed);
  if (settings.sites && (*settings.sites > masts.size() || *settings.sites < fixed)) {
    throw InputError(fmt::format("optimize: sites: {} cannot be kept of {} sites, of which {} are fixed",
                                 *settings.sites, masts.size(), fixed));
  }
  bool any_aimed = false;
  for (const Transmitter& transmitter : scene.transmitters) {
    if (!can_be_aimed(transmitter, settings)) continue;
    any_aimed = true;
    if (!settings.tilts || !settings.electrical || transmitter.antenna.pattern == Pattern::sector) continue;
    throw InputError(transmitter.where, fmt::format("optimize: electrical: only 'pattern: sector' has a tilt that can "
                                                    "be chosen so, and transmitter {} has another",
                                                    in_quotes(transmitter.name)));
  }
  if (!any_aimed && !settings.sites) {
    throw InputError(
        "optimize: there is nothing to choose; it takes directive antennas that are not fixed, or 'optimize: {sites: "
        "N}'");
  }
}

SearchResult search_network(Simulator& simulator, const OptimizeSettings& settings, const SolveControl& control,
                            Results& totals) {
  return NetworkSearch(simulator, settings, control, totals).run();
}

}  // namespace rfsim
