#include "app/optimization/mast_choice.hpp"

#include <algorithm>

namespace rfsim {
namespace {

/// Adds masts greedily, and then swaps them. What a mast would add seldom rises as others come on the air, so its last
/// trial stands until it is the best offer (Minoux's lazy greedy rule). It does rise when a neighbour goes off.
class MastChooser {
 public:
  MastChooser(std::vector<Mast>& masts, SampledNetwork& network, const std::function<void()>& poll)
      : masts_(masts), network_(network), poll_(poll), offers_(masts.size()) {}

  void choose(size_t count) {
    for (size_t i = 0; i < masts_.size(); ++i) switch_on(i, masts_[i].is_fixed);
    for (size_t on = std::ranges::count_if(masts_, &Mast::is_on); on < count; ++on) add_best();
    constexpr int kMostRounds = 5;
    for (int round = 0, swaps = 1; round < kMostRounds && swaps > 0; ++round) {
      swaps = 0;
      std::ranges::fill(offers_, Offer{});
      for (size_t i = 0; i < masts_.size(); ++i) {
        if (!masts_[i].is_on || masts_[i].is_fixed) continue;
        swaps += replace(i) ? 1 : 0;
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
  const std::function<void()>& poll_;
  std::vector<Offer> offers_;  ///< By mast.
  uint64_t changes_ = 0;
};

}  // namespace

void choose_masts(std::vector<Mast>& masts, size_t count, SampledNetwork& network, const std::function<void()>& poll) {
  MastChooser(masts, network, poll).choose(count);
}

}  // namespace rfsim
