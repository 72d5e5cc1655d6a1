#pragma once

#include <map>

#include "sim/device/download.hpp"
#include "sim/device/world.hpp"
#include "sim/paths/found_paths.hpp"
#include "sim/paths/kernel/element_pairs.hpp"
#include "sim/paths/kernel/slopes.hpp"

namespace rfsim {

/// Evaluates found paths from one transmitter, on the world's back end. The scenes that it is given must have the
/// geometry and the mechanisms that the paths were found with.
class PathEvaluator {
 public:
  explicit PathEvaluator(World& world);

  /// Takes the scene's materials and medium, and the transmitter's frequency.
  void set_media(const Scene& scene, const Transmitter& transmitter);
  /// Takes its antenna and velocity. Positions are in the local frame.
  void set_transmitter(const Transmitter& transmitter, Vec3d position);
  /// The same for the paths' targets. `receivers` must outlive the evaluator.
  void set_receivers(const std::vector<Receiver>& receivers, const std::vector<FoundTarget>& targets);

  /// The first half, for paths in the back end's memory, which must stay there for the second.
  void propagate(const FoundPath* paths, const Interaction* vertices, size_t count);
  /// The second half. It may be repeated for other antennas.
  Download<EvaluatedPath> apply_antennas();
  /// The second half as SumGainsPass does it, with its arrays in the back end's memory.
  std::vector<double> sum_gains(const uint32_t* first_path, const double* weights);

  /// Both halves, for paths in host memory, which must stay there for the calls below.
  Download<EvaluatedPath> evaluate(const PathList& list);

  // Of the paths that were propagated last.
  /// By item. Their parameters are all materials', or all antennas'.
  std::vector<PortSlopes> slopes(const std::vector<SlopeItem>& items, const std::vector<ParameterEffect>& effects);
  /// `ends` is as in ElementPairPass.
  std::vector<EvaluatedPair> element_pairs(const std::vector<uint32_t>& chosen, const std::vector<uint64_t>& ends);

  [[nodiscard]] const PathEnd& transmitter() const { return view_.transmitter; }
  [[nodiscard]] const PathEnd& receiver(size_t target) const { return receivers_[target]; }
  [[nodiscard]] double wavelength_m() const { return view_.wavelength_m; }
  [[nodiscard]] double download_ms() const { return download_ms_; }

 private:
  World& world_;
  Processor& backend_;
  Uploads media_tables_, transmitter_table_, receiver_tables_, list_;
  std::map<const void*, const float*> table_of_;  ///< Receivers with only a pattern file in common share its gains.
  PathMedia media_;
  PathsView view_;
  std::vector<PathEnd> receivers_;
  Buffer<PathEnd> device_receivers_;
  Buffer<PathTransfer> transfers_;
  Buffer<EvaluatedPath> evaluated_;
  size_t count_ = 0;
  double download_ms_ = 0;
};

}  // namespace rfsim
