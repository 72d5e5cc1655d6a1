#pragma once
// A network at a sample of its cells, in host memory, on which antennas are tried without tracing.

#include "rfsim/simulator.hpp"
#include "sim/device/world.hpp"
#include "sim/map/kernel/antenna_pass.hpp"
#include "sim/plan/plan.hpp"
#include "sim/plan/spectrum.hpp"

namespace rfsim {

/// A transmitter's predicted gain at one sample: of its best beam, and as it interferes.
struct SampleLevel {
  float serving = 0, interfering = 0;
};

class SampledNetwork {
 public:
  /// Traces every site of the simulator's scene. `active_share` of them will be on the air.
  SampledNetwork(Simulator& simulator, const OptimizeSettings& settings, double active_share,
                 const SolveControl& control, Results& totals);

  /// At the samples that its site reaches.
  [[nodiscard]] std::vector<SampleLevel> levels_with(uint32_t transmitter, const Antenna& antenna) const;
  /// This puts it on the air.
  void set_levels(uint32_t transmitter, std::vector<SampleLevel> levels);
  void switch_on(uint32_t transmitter, bool on);

  /// As `goal_score` has it, but with thresholds softened by a decibel, so that small steps show.
  [[nodiscard]] double score() const;
  /// By how much each of these levels of a transmitter on the air would raise the score.
  [[nodiscard]] std::vector<double> gains_of(uint32_t transmitter,
                                             const std::vector<std::vector<SampleLevel>>& candidates) const;
  /// The same for switching on transmitters that are off.
  [[nodiscard]] double gain_of_adding(const std::vector<uint32_t>& transmitters) const;

 private:
  struct SiteSamples {
    AntennaModel traced;
    std::vector<uint32_t> samples;
    std::vector<CellDepartures> departures;
    std::vector<float> gains;
    std::vector<Expectation> expectations;  ///< Empty if the prediction is traced.
  };
  struct Heard {
    uint32_t transmitter, place;  ///< Among its site's samples.
  };
  struct Server {
    uint32_t transmitter = kNone;
    double rsrp_mw = 0;
    SampleLevel level{};
  };

  void choose_samples(const std::vector<float>& weights);
  Work trace_sites(const Scene& scene, World& world, const OptimizeSettings& settings, double active_share,
                   const SolveControl& control, Results& totals);
  void add_distant_interference(uint32_t map_columns, double active_share);

  [[nodiscard]] Server as_server(uint32_t transmitter, SampleLevel level) const;
  /// The best of those on the air but one.
  [[nodiscard]] Server server_without(uint32_t sample, uint32_t transmitter) const;
  /// In the server's channel, of all on the air.
  [[nodiscard]] double power_heard_mw(uint32_t sample, Server server) const;
  /// `heard_mw` includes the server's own.
  [[nodiscard]] double worth_of(Server server, double heard_mw) const;
  [[nodiscard]] double share_heard(uint32_t from, uint32_t by) const;

  Spectrum spectrum_;
  LevelBlend blend_;
  Goal goal_;
  bool is_wifi_;
  double threshold_, load_;
  std::vector<double> rsrp_per_gain_mw_;  ///< By transmitter.
  std::vector<SitePlan> plans_;
  std::vector<uint32_t> cells_;            ///< By sample.
  std::vector<double> weights_;            ///< By sample; they add up to 1.
  std::vector<std::vector<Heard>> heard_;  ///< By sample.
  // Kept up as transmitters change, so that a trial costs the same however many others a sample hears.
  std::vector<Server> servers_;    ///< By sample.
  std::vector<double> totals_mw_;  ///< [sample, channel]
  std::vector<SiteSamples> sites_;
  // By transmitter.
  std::vector<uint32_t> site_of_;
  std::vector<std::vector<SampleLevel>> levels_;
  std::vector<uint8_t> is_on_;
};

}  // namespace rfsim
