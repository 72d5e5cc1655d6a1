#include "sim/network/level_trace.hpp"

#include <algorithm>
#include <utility>

#include "geometry/parallel.hpp"
#include "sim/device/progress.hpp"
#include "sim/map/kernel/passes.hpp"
#include "sim/network/reach.hpp"

namespace rfsim {
namespace {

std::vector<uint32_t> buildings_of_cells(const PlacedSurface& surface, World& world) {
  const Buffer<uint32_t> triangles(world.backend(), surface.view().cells());
  world.run(MapPass{CoverPass{surface.view(), world.geometry().tolerance(), triangles.data()}}, {triangles.size()});
  std::vector<uint32_t> found = triangles.to_vector(triangles.size());
  parallel_each(found.size(), [&](size_t cell) {
    if (found[cell] != kNone) found[cell] = world.geometry().object_of[found[cell]];
  });
  return found;
}

}  // namespace

std::vector<uint8_t> indoor_cells(const PlacedSurface& surface, World& world) {
  const Buffer<uint8_t> indoor(world.backend(), surface.view().cells());
  world.run(MapPass{IndoorPass{surface.view(), world.geometry().tolerance(), indoor.data()}}, {indoor.size()});
  return indoor.to_vector(indoor.size());
}

LevelTrace::LevelTrace(const Scene& scene, MapPlan plan, size_t height, World& world, SolveControl control,
                       TraceCache* cache, TraceNotes& notes)
    : scene_(scene),
      plan_(std::move(plan)),
      height_(height),
      world_(world),
      backend_(world.backend()),
      control_(std::move(control)),
      cache_(control_.team == nullptr ? cache : nullptr),
      notes_(notes),
      uploads_(backend_),
      surface_(scene, plan_.grid, world, uploads_),
      layers_(scene, plan_, backend_),
      is_cut_off_(plan_.traced_share() < 1),
      is_stored_(plan_.sites.size()) {
  if (scene.transmitters.size() > 1 || !plan_.keeps_layers || is_cut_off_)
    fold_.emplace(scene, plan_.grid, backend_, &world, is_cut_off_);
  const size_t sites = plan_.sites.size(), workers = control_.team != nullptr ? control_.team->size() : 1;
  const bool any_shared =
      std::ranges::any_of(plan_.sites, [](const SitePlan& each) { return each.site.shared.has_value(); });
  merges_sites_ = scene.solver.sampling != Sampling::learned && plan_.keeps_layers && !any_shared && !is_cut_off_;
  deals_out_sites_ = !merges_sites_ && workers > 1 && (any_shared || sites >= workers);
  // One trace alone is not worth storing, and workers that split its rays cannot skip it.
  if (!merges_sites_ && sites > 1 && (workers == 1 || (deals_out_sites_ && control_.team->rank() == 0)))
    store_ = control_.store;
  for (size_t site = 0; site < sites && store_ != nullptr; ++site)
    is_stored_[site] = store_->has(number_of(site)) ? 1 : 0;
  if (deals_out_sites_) control_.team->sum(is_stored_.data(), is_stored_.size());
}

void LevelTrace::begin_tracer(size_t site, size_t count, const SolveControl& control) {
  tracer_.emplace(scene_, plan_, std::span(plan_.sites).subspan(site, count), surface_, world_, control);
}

std::optional<MapWindow> LevelTrace::advance_tracer() {
  std::optional<MapWindow> window = tracer_->advance();
  if (tracer_->is_finished()) {
    cost_.work += tracer_->work();
    tracer_.reset();
  }
  return window;
}

/// Sites are folded in the plan's order, whoever traced them and whenever, which keeps the bytes the same.
void LevelTrace::take(const MapWindow& window, Origin origin) {
  notes_.take(window);
  if (fold_) fold_->add(window, plan_.sites[sites_done_].rim);
  layers_.take(window);
  for (size_t i = 0; i < (merges_sites_ ? window.transmitters.size() : 1); ++i, ++sites_done_) {
    accuracy_.push_back(window.accuracy[i]);
    if (origin == Origin::traced) cost_.rays += window.accuracy[i].rays;
    ++(origin == Origin::traced ? counts_.traced : (origin == Origin::reused ? counts_.reused : counts_.resumed));
  }
}

void LevelTrace::advance() {
  if (deals_out_sites_) return advance_as_team();
  if (!merges_sites_) return advance_alone();
  if (!tracer_) begin_tracer(0, plan_.sites.size(), control_);
  if (const std::optional<MapWindow> window = advance_tracer()) take(*window, Origin::traced);
}

void LevelTrace::advance_alone() {
  const size_t site = sites_done_;
  const SitePlan& plan = plan_.sites[site];
  if (is_stored_[site] != 0)
    return take(unpack_window(store_->load(number_of(site)), plan.site, backend_), Origin::resumed);
  const MapWindow* known = tracer_ || cache_ == nullptr ? nullptr : cache_->find(plan_, plan);
  if (known == nullptr && !tracer_) begin_tracer(site, 1, part_of(control_, site, plan_.sites.size()));
  const std::optional<MapWindow> trace = known != nullptr ? *known : advance_tracer();
  if (!trace) return;
  if (cache_ != nullptr) cache_->keep(plan_, plan, *trace);
  const MapWindow window = apply_antennas(scene_, plan.site, *trace, world_);
  take(window, known != nullptr ? Origin::reused : Origin::traced);
  if (store_ != nullptr) store_->save(number_of(site), pack_window(window));
}

void LevelTrace::advance_as_team() {
  Team& team = *control_.team;
  const size_t sites = plan_.sites.size();
  const Work before = std::exchange(cost_.work += backend_.take_work(), {});
  size_t own_site = sites, end = sites_done_;
  for (uint32_t dealt = 0; end < sites && dealt < team.size(); ++end) {
    if (is_stored_[end] == 0 && dealt++ == team.rank()) own_site = end;
  }
  std::vector<uint64_t> own;
  if (own_site < end) begin_tracer(own_site, 1, {.progress = part_of(control_, own_site, sites).progress});
  while (tracer_) {
    if (const auto trace = advance_tracer())
      own = pack_window(apply_antennas(scene_, plan_.sites[own_site].site, *trace, world_));
  }
  for (size_t site = sites_done_; site < end; ++site) {
    const bool is_stored = is_stored_[site] != 0;
    std::vector<uint64_t> words;
    if (site == own_site) words.swap(own);
    if (is_stored && store_ != nullptr) words = store_->load(number_of(site));
    send_to_all(words);
    take(unpack_window(words, plan_.sites[site].site, backend_), is_stored ? Origin::resumed : Origin::traced);
    if (!is_stored && store_ != nullptr) store_->save(number_of(site), std::move(words));
  }
  cost_.work += backend_.take_work();
  team.sum(&cost_.work.segments, 1);
  team.sum(&cost_.work.ray_segments, 1);
  cost_.work += before;
}

/// From the one worker that has any.
void LevelTrace::send_to_all(std::vector<uint64_t>& words) const {
  uint64_t size = words.size();
  control_.team->sum(&size, 1);
  words.resize(size);
  control_.team->sum(words.data(), size);
}

void LevelTrace::add_cell_facts(MapResults& map) {
  map.sites = counts_;
  map.indoor = indoor_cells(surface_, world_);
  if (scene_.map_options.by_building) map.building = buildings_of_cells(surface_, world_);
}

MapResults LevelTrace::so_far() {
  std::optional<NetworkFold> fold = fold_ ? std::optional(fold_->branch()) : std::nullopt;
  if (const std::optional<MapWindow> trace = tracer_ ? tracer_->so_far() : std::nullopt) {
    const SitePlan& plan = plan_.sites[sites_done_];
    const MapWindow window = apply_antennas(scene_, plan.site, *trace, world_);
    if (fold) fold->add(window, plan.rim);
    layers_.take(window);
  }
  MapResults map = layers_.so_far();
  if (fold) fold->finish(map.network.emplace(), plan_.grid.cells());
  add_cell_facts(map);
  return map;
}

std::vector<MapAccuracy> LevelTrace::accuracy() {
  std::vector<MapAccuracy> all = tracer_ ? tracer_->accuracy() : std::vector<MapAccuracy>();
  all.insert(all.begin(), accuracy_.begin(), accuracy_.end());
  return all;
}

MapResults LevelTrace::finish(MapCost& cost) {
  if (control_.progress) control_.progress(1);
  // First, as the room for the layers may still be in the making.
  std::optional<NetworkMaps> network;
  if (fold_) cost.download_ms += fold_->finish(network.emplace(), plan_.grid.cells());
  MapResults map = layers_.finish();
  map.network = std::move(network);
  add_cell_facts(map);
  if (is_cut_off_) map.left_out = judge_left_out(scene_, plan_, map, fold_->rim_mw());
  cost.work += cost_.work;
  cost.rays += cost_.rays;
  cost.download_ms += layers_.download_ms();
  return map;
}

}  // namespace rfsim
