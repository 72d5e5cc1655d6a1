#pragma once

#include "sim/map/tracer.hpp"
#include "sim/map/transmitter_layers.hpp"
#include "sim/network/fold.hpp"
#include "sim/network/notes.hpp"
#include "sim/network/trace_cache.hpp"

namespace rfsim {

/// What tracing has cost.
struct MapCost {
  Work work;  ///< Taken from the back end's tally; the rest is still there.
  uint64_t rays = 0;
  double download_ms = 0;
};

/// Traces the map at one height, or a strip of it, site by site.
class LevelTrace {
 public:
  /// `height` counts the map's, and numbers the sites in the control's store. The cache may be null.
  LevelTrace(const Scene& scene, MapPlan plan, size_t height, World& world, SolveControl control, TraceCache* cache,
             TraceNotes& notes);

  /// One step of one site. Workers that deal out whole sites take one site each.
  void advance();
  [[nodiscard]] bool is_finished() const { return sites_done_ == plan_.sites.size(); }

  /// Sites that have not been begun have no signal.
  MapResults so_far();
  /// One for each trace so far.
  std::vector<MapAccuracy> accuracy();

  /// Call it once, when it is finished.
  MapResults finish(MapCost& cost);

 private:
  enum class Origin : uint8_t { traced, reused, resumed };

  [[nodiscard]] size_t number_of(size_t site) const { return height_ * plan_.sites.size() + site; }
  void begin_tracer(size_t site, size_t count, const SolveControl& control);
  std::optional<MapWindow> advance_tracer();
  void take(const MapWindow& window, Origin origin);
  void advance_alone();
  void advance_as_team();
  void send_to_all(std::vector<uint64_t>& words) const;
  void add_cell_facts(MapResults& map);

  const Scene& scene_;
  MapPlan plan_;
  size_t height_;
  World& world_;
  Processor& backend_;
  SolveControl control_;
  TraceCache* cache_;
  TraceNotes& notes_;
  Uploads uploads_;
  PlacedSurface surface_;
  TransmitterLayers layers_;
  bool is_cut_off_;
  bool merges_sites_;  ///< Sites without a guide may be small enough to share their launches.
  bool deals_out_sites_;
  SiteStore* store_ = nullptr;
  std::vector<uint64_t> is_stored_;  ///< By site.
  std::optional<NetworkFold> fold_;
  std::optional<SiteTracer> tracer_;
  size_t sites_done_ = 0;
  std::vector<MapAccuracy> accuracy_;
  SiteCounts counts_;
  MapCost cost_;
};

/// 1 for each cell with geometry above it.
std::vector<uint8_t> indoor_cells(const PlacedSurface& surface, World& world);

}  // namespace rfsim
