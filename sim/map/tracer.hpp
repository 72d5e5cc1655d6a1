#pragma once

#include "sim/map/finisher.hpp"
#include "sim/map/guided_estimator.hpp"
#include "sim/map/site_placer.hpp"

namespace rfsim {

/// Traces some sites over one window, a step of their schedule at a time.
class SiteTracer {
 public:
  /// `sites` are as for `plan_trace`, and `surface` is that of the whole map. Those and the scene must outlive it.
  SiteTracer(const Scene& scene, const MapPlan& map, std::span<const SitePlan> sites, const PlacedSurface& surface,
             World& world, SolveControl control);
  SiteTracer(const SiteTracer&) = delete;
  SiteTracer& operator=(const SiteTracer&) = delete;

  /// Takes the next step. Gives the layers of the sources that are finished by it, if any are. Each transmitter is in
  /// one window, except that a shared site's window is that of its stand-in.
  std::optional<MapWindow> advance();
  [[nodiscard]] bool is_finished() const { return sources_done_ == sites_.size(); }

  /// The layers of the sources that are under way, if any are. They are good until the next step.
  std::optional<MapWindow> so_far();
  /// Of the same sources.
  std::vector<MapAccuracy> accuracy();

  /// What it has taken from the back end's tally; the rest is still there.
  [[nodiscard]] const Work& work() const { return launcher_.work(); }

 private:
  [[nodiscard]] size_t group_size() const;
  [[nodiscard]] bool has_rounds() const { return launches_rays_ && !schedule_.guides_specular; }
  void join(const Site& site);
  void begin_group();
  void take_step(const Step& step);
  void end_guided_rays();
  void finish_layers();
  MapWindow whole_window();
  void expect(MapWindow& window);

  const Scene& scene_;
  World& world_;
  Processor& backend_;
  SolveControl control_;
  TracePlan plan_;
  const RaySchedule& schedule_ = plan_.schedule;
  CellWindow cells_;
  std::span<const SitePlan> sites_;
  Uploads uploads_;
  PlacedSurface surface_;
  Buffer<uint8_t> indoor_;
  SitePlacer placer_;
  Launcher launcher_;
  Finisher finisher_;
  bool launches_rays_;
  size_t sources_done_ = 0;
  uint32_t placed_key_ = kNone;  ///< Of the last site. The antennas of one mast follow each other.
  SiteView placed_{};

  // Of the sources that are under way.
  SourceGroup group_;
  bool has_stages_ = false;
  std::optional<GuidedEstimator> guided_;
  std::vector<Step> steps_;
  size_t steps_taken_ = 0;
  MapWindow window_;
  bool window_is_current_ = false;
};

}  // namespace rfsim
