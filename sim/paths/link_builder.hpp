#pragma once

#include "rfsim/paths.hpp"
#include "sim/paths/evaluator.hpp"
#include "sim/physics/antenna.hpp"

namespace rfsim {

/// Diffracted paths with less than this share of their link's power are not kept.
inline double faintest_share(const SolverSettings& solver) {
  return std::pow(10, -solver.pruning_db / 10);
}

/// See Target::floor, for a link with this much power between the ends of an evaluator.
float diffraction_floor(const SolverSettings& solver, double link_power, const PathEvaluator& ends, size_t target);

/// What becomes of the path that meets nothing.
enum class DirectPath {
  counts,
  /// It is kept, and the link's power for pruning is that of the others: it would hide the echoes of a radar.
  leaks,
  dropped
};

DirectPath direct_path_between(const SolverSettings& solver, Vec3d from, Vec3d to);

/// A path that pruning has left.
struct KeptPath {
  uint32_t found;  ///< The number that it was added with.
  uint32_t place;  ///< Among the link's paths. kNone for a diffuse sample that others stand for.
  float scale;     ///< Of its amplitudes there.
};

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
  explicit LinkBuilder(DirectPath direct = DirectPath::counts) : direct_(direct) {}

  /// Adds the `chosen` paths, with their indices as their numbers. Both lists must outlive the builder's use.
  void add(std::span<const EvaluatedPath> paths, std::span<const Interaction> vertices,
           std::span<const uint32_t> chosen);

  /// The link's power for pruning, between single elements. It depends on which paths have been added, but not on their
  /// order.
  [[nodiscard]] double summed_power() const { return total_; }

  /// Keeps at most `paths_per_link` diffracted paths, and as many scattered ones. Returns the share of the link's power
  /// that went with the diffracted paths over that limit.
  double finish(const SolverSettings& solver, Link& link, std::vector<KeptPath>* kept = nullptr);

  [[nodiscard]] size_t bytes() const { return entries_.size() * sizeof(Entry); }

 private:
  /// Most paths are pruned, so none is copied before that.
  struct Entry {
    const EvaluatedPath* evaluated;
    const Interaction* vertices;
    double delay_s;
    double power;  ///< Between single elements; 0 once it is dropped.
    uint32_t number;
    double scale = 1;  ///< From thinning.

    [[nodiscard]] bool comes_before(const Entry& other) const;
    [[nodiscard]] double gain() const;
    void append_to(Link& link) const;
  };

  std::vector<Entry*> entries_of(PathKind kind);
  double drop_weak_diffraction(const SolverSettings& solver, double total);
  void thin_scattering(uint32_t most);

  DirectPath direct_;
  bool line_of_sight_ = false;
  double total_ = 0;
  std::vector<Entry> entries_;  ///< By delay.
};

/// One for each of a batch's targets.
std::vector<LinkBuilder> builders_for(const Scene& scene, const FoundBatch& batch);

/// Adds each path to the builder of its target.
void add_to_links(std::span<const EvaluatedPath> paths, std::span<const Interaction> vertices, Processor& backend,
                  std::vector<LinkBuilder>& builders);

}  // namespace rfsim
