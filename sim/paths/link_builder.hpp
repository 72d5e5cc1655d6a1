#pragma once

#include "rfsim/paths.hpp"
#include "sim/paths/evaluator.hpp"
#include "sim/physics/antenna.hpp"

namespace rfsim {

/// Diffracted paths with less than this share of their link's power are not kept: 50 dB.
inline constexpr double kFaintestDiffraction = 1e-5;

/// See Target::floor, for a link with this much power between the ends of an evaluator.
float diffraction_floor(double link_power, const PathEvaluator& ends, size_t target);

/// The standard error of a link's summed power. Samples of an integral count in full. So do the paths that few rays
/// found, which stand for those that none did, after Good (Biometrika 40, 1953).
class SamplingError {
 public:
  void add(double power, PathKind kind, bool is_late) {
    total_ += power;
    if (is_late || kind == PathKind::scattered) variance_ += power * power;
    if (is_late) late_ += power;
  }
  [[nodiscard]] double in_db() const {
    return total_ > 0 ? 10 / std::log(10) * std::hypot(std::sqrt(variance_), late_) / total_ : 0;
  }

 private:
  double total_ = 0, variance_ = 0, late_ = 0;
};

/// Gathers the evaluated paths between two devices, and prunes them when it has all.
class LinkBuilder {
 public:
  /// `vertices` is the list that the path's index refers to.
  void add(const EvaluatedPath& evaluated, const Interaction* vertices);

  /// Between single elements. It depends on which paths have been added, but not on their order.
  double sort_and_sum();

  /// Keeps at most `paths_per_link` diffracted paths, and as many scattered ones. Returns the share of the link's power
  /// that went with the diffracted paths over that limit.
  double finish(const SolverSettings& solver, Link& link);

  [[nodiscard]] size_t bytes() const {
    return entries_.size() * sizeof(Entry) + interactions_.size() * sizeof(Interaction);
  }

 private:
  struct Entry {
    Path path;
    double power;  ///< Between single elements; 0 once it is dropped.
    PathKind kind;
    bool is_late;
  };

  std::vector<Entry*> entries_of(PathKind kind);
  double drop_weak_diffraction(uint32_t most, double total);
  void thin_scattering(uint32_t most);

  std::vector<Entry> entries_;
  std::vector<Interaction> interactions_;
};

/// Adds each path to the builder of its target.
void add_to_links(const std::vector<EvaluatedPath>& paths, const std::vector<Interaction>& vertices, Processor& backend,
                  std::vector<LinkBuilder>& builders);

}  // namespace rfsim
