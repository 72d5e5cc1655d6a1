#pragma once
// A fit evaluates the paths to each measured point thousands of times, so a few dozen of them stand in for all.

#include "app/calibration/statistics.hpp"
#include "sim/paths/slopes.hpp"

namespace rfsim {

/// Some of the found paths to one measured point.
struct SampledLink {
  Vec3d from{}, to{};  ///< Where the solver placed its ends.
  PathList list;
  std::vector<double> weights;   ///< By path: what its power counts for, with that of those left out.
  double sampling_error_db = 0;  ///< Of all its paths.
  bool misses_edges = false;
  Receiver receiver{};        ///< As the solver turned it.
  double receiving_gain = 1;  ///< See ReceivingGain.
};

/// By measured point.
using PathSamples = std::vector<SampledLink>;

/// Finds the paths to the measured points once, in the first of some scenes that differ only in their materials, and
/// samples them for each. Adds to `totals`, and replaces the simulator's scene.
std::vector<PathSamples> sample_paths(Simulator& simulator, const std::vector<Scene>& scenes,
                                      const SolveControl& control, Results& totals);

/// The materials that any of these paths meets, rising.
std::vector<uint32_t> materials_met(const Scene& scene, World& world, const PathSamples& samples);

/// Keeps the sampled paths of some points on the back end, and gives their local mean gains in scene after scene.
class PointGains {
 public:
  PointGains(World& world, const Measurements& measurements, const PathSamples& samples, const PointSet& points);

  /// For the scene's materials and medium, which is most of the work.
  void propagate(const Scene& scene);
  /// The same for the expected levels.
  void survey(const Scene& scene);
  /// With those, for the scene's antennas. In the order of the points.
  std::vector<double> gains(const Scene& scene);
  /// Their derivatives, after `gains`: by point, and then by the index of each parameter that it depends on.
  std::vector<std::map<uint32_t, double>> slopes(const Scene& scene, const std::vector<Parameter>& of_materials);
  /// From such gains to the expected levels.
  [[nodiscard]] std::vector<ExpectedLevel> expected(const Scene& scene, const std::vector<double>& gains) const;

 private:
  struct FromTransmitter {
    explicit FromTransmitter(World& world) : evaluator(world) {}

    PathEvaluator evaluator;
    Vec3d position{};
    std::vector<uint32_t> places;  ///< Of its points among all.
    PathList list;
    std::vector<double> path_weights;
    Buffer<FoundPath> paths;
    Buffer<Interaction> vertices;
    Buffer<uint32_t> first_path;
    Buffer<double> weights;
  };
  /// All points of a transmitter, with or without paths.
  struct Surveyed {
    Vec3d source{};
    std::vector<uint32_t> places;
    std::vector<Vec3d> points;
    std::vector<Expectation> expectations;
  };

  World& world_;
  size_t points_;
  std::vector<Receiver> receivers_;      ///< By point.
  std::vector<double> receiving_gains_;  ///< Likewise.
  std::map<uint32_t, FromTransmitter> by_transmitter_;
  std::map<uint32_t, Surveyed> surveyed_;
};

}  // namespace rfsim
