#include "sim/network/trace_cache.hpp"

#include <utility>

#include "sim/physics/antenna.hpp"
#include "sim/scene/changes.hpp"

namespace rfsim {

void TraceCache::begin(Scene scene, size_t most_bytes) {
  earlier_ = std::exchange(kept_, {});
  if (!scene_ || stale_by(kMapTraces, *scene_, scene)) earlier_.clear();
  scene_ = std::move(scene);
  scene_->receivers = {};
  room_ = most_bytes;
}

std::vector<double> TraceCache::key_of(const MapPlan& map, const SitePlan& plan) const {
  const TracePlan trace = plan_trace(*scene_, map, {&plan, 1});
  const Site& site = plan.site;
  std::vector<double> key{site.position.x,
                          site.position.y,
                          site.position.z,
                          site.frequency_hz,
                          site.focus_m,
                          map.grid.height_m,
                          static_cast<double>(map.rays),
                          trace.target_error_db.value_or(0),
                          site.shared ? 1.0 : 0.0};
  for (const uint32_t number :
       {site.key, plan.window.first_column, plan.window.first_row, plan.window.columns, plan.window.rows})
    key.push_back(number);
  const std::vector<double> own =
      antenna_numbers(site.shared ? site.shared->antenna() : scene_->transmitters[site.transmitters.front()].antenna);
  key.insert(key.end(), own.begin(), own.end());
  return key;
}

std::shared_ptr<const GainGrid> TraceCache::grid_of(const SitePlan& plan) const {
  return plan.site.shared ? nullptr : scene_->transmitters[plan.site.transmitters.front()].antenna.grid;
}

const MapWindow* TraceCache::find(const MapPlan& map, const SitePlan& plan) const {
  const std::shared_ptr<const GainGrid> grid = grid_of(plan);
  for (auto [at, end] = earlier_.equal_range(key_of(map, plan)); at != end; ++at) {
    const std::shared_ptr<const GainGrid>& known = at->second.grid;
    if (known == grid || (known && grid && known->rows == grid->rows && known->gain_dbi == grid->gain_dbi))
      return &at->second.trace;
  }
  return nullptr;
}

void TraceCache::keep(const MapPlan& map, const SitePlan& plan, const MapWindow& trace) {
  size_t bytes = trace.departures.size() * sizeof(CellDepartures) + trace.expectations.size() * sizeof(Expectation);
  for_each_transmitter_layer(
      [&](TransmitterRecord, const auto& layer) { bytes += layer.size() * sizeof *layer.data(); }, trace);
  if (bytes > room_) return;
  room_ -= bytes;
  kept_.emplace(key_of(map, plan), Entry{grid_of(plan), trace});
}

}  // namespace rfsim
