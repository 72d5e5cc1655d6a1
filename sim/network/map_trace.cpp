#include "sim/network/map_trace.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "sim/device/progress.hpp"
#include "sim/map/building_heights.hpp"
#include "sim/network/reach.hpp"
#include "sim/network/strips.hpp"

namespace rfsim {
namespace {

size_t room_for_traces(Processor& backend) {
  constexpr size_t kMostOnDevice = size_t{16} << 30, kMostOnHost = size_t{2} << 30;
  return backend.own_memory() > 0 ? std::min(backend.own_memory() / 4, kMostOnDevice)
                                  : std::min<size_t>(host_memory_bytes() / 8, kMostOnHost);
}

/// Workers must split a map alike, so the smallest of them decides.
size_t least_memory(Processor& backend, Team* team) {
  if (team == nullptr || team->size() == 1) return backend.own_memory();
  std::vector<uint64_t> sizes(team->size());
  sizes[team->rank()] = backend.own_memory();
  team->sum(sizes.data(), sizes.size());
  return std::ranges::min(sizes);
}

void warn_of_strips(uint32_t count, bool ran_out, Warnings& warnings) {
  warnings.add("map_split", {},
               fmt::format("{}, so the map was traced in {} strips, each with rays of its own; that takes up to {} "
                           "times as long, and its noise differs from that of a map traced whole",
                           ran_out ? "the GPU ran out of free memory" : "the GPU's memory is too small", count, count));
}

void warn_of_left_out(const LeftOut& left_out, Warnings& warnings) {
  constexpr double kMostMedianDb = 1.5;
  if (left_out.median_db <= kMostMedianDb) return;
  warnings.add(
      "interference_left_out", {},
      fmt::format(
          "sites beyond their reach may lower the SINR of half the pixels by over {:.1f} dB; set a larger map.reach",
          left_out.median_db));
}

}  // namespace

MapTrace::MapTrace(const Plan& plan, World& world, const SolveControl& control, TraceCache& cache)
    : plan_(plan),
      scene_(plan.scene),
      world_(world),
      control_(control),
      cache_(cache),
      notes_(scene_, scene_.solver.target_error_db && launches_rays(scene_) && !world.geometry().triangles.empty()),
      warnings_(plan_warnings(scene_, plan.map.value())) {
  // What no narrowing can lessen is checked before it.
  check_fits(scene_, memory_needs(scene_, {}), world.backend().own_memory() > 0);
  cache.begin(scene_, control.keeps_traces ? room_for_traces(world.backend()) : 0);
}

/// The one under way, which is begun if there is none.
LevelTrace& MapTrace::level() {
  if (level_) return *level_;
  const size_t height = maps_.size();
  MapGrid grid = plan_.map->grid;
  grid.height_m = plan_.heights_m[height];
  SolveControl control = part_of(control_, height, plan_.heights_m.size());
  const auto narrowed_over = [&](const MapGrid& cells) {
    MapPlan map = plan_.map->over(cells);
    narrow_windows(scene_, world_, control, map);
    return map;
  };
  if (strip_count_ == 0) {
    MapPlan whole = narrowed_over(grid);
    const MemoryNeeds needs = memory_needs(scene_, whole.sites);
    const size_t device_bytes = least_memory(world_.backend(), control.team);
    check_fits(scene_, needs, device_bytes > 0);
    strip_count_ = std::min(strips_needed(needs, device_bytes), grid.rows);
    if (strip_count_ == 1) return level_.emplace(scene_, std::move(whole), height, world_, control, &cache_, notes_);
  }
  const auto strip = static_cast<uint32_t>(strips_.size());
  control = part_of(control, strip, strip_count_);
  control.store = nullptr;
  return level_.emplace(scene_, narrowed_over(strip_of(grid, strip, strip_count_)), height, world_, control, nullptr,
                        notes_);
}

void MapTrace::finish_level() {
  std::ranges::copy(level_->accuracy(), std::back_inserter(strips_accuracy_));
  strips_.push_back(level_->finish(cost_));
  level_.reset();
  if (strips_.size() < strip_count_) return;
  if (maps_.empty() && strip_count_ > 1) warn_of_strips(strip_count_, retries_ > 0, warnings_);
  maps_.push_back(join_strips(std::exchange(strips_, {})));
  std::ranges::copy(std::exchange(strips_accuracy_, {}), std::back_inserter(accuracy_));
  strip_count_ = retries_ = 0;
  rays_before_ = cost_.rays;
  if (maps_.size() == 1 && scene_.map_options.building_height)
    maps_.front().building_height_m = building_heights(scene_, world_);
}

void MapTrace::advance() {
  constexpr uint32_t kMostRetries = 4;
  try {
    level().advance();
    if (level_->is_finished()) finish_level();
  } catch (const OutOfDeviceMemory&) {
    // Other programs may hold some of the memory, so the height starts again in more strips. The workers of a team
    // could not turn back together.
    const uint32_t rows = plan_.map->grid.rows;
    const bool is_shared = control_.team != nullptr && control_.team->size() > 1;
    if (strip_count_ == 0 || strip_count_ == rows || retries_++ == kMostRetries || is_shared) throw;
    level_.reset();
    strips_.clear();
    strips_accuracy_.clear();
    strip_count_ = std::min(2 * strip_count_, rows);
    cost_.rays = rays_before_;
    cache_.clear();
  }
}

void MapTrace::check_has_come_to(size_t height) const {
  if (height >= plan_.heights_m.size())
    throw InputError(fmt::format("the map has {} height(s)", plan_.heights_m.size()));
  if (height > maps_.size()) throw InputError(fmt::format("the trace has not come to height {} yet", height));
}

MapResults MapTrace::layers(size_t height) {
  if (height < maps_.size()) return maps_[height];
  std::vector<MapResults> strips = strips_;
  strips.push_back(level().so_far());
  return join_strips(std::move(strips));
}

MapAccuracy MapTrace::accuracy() {
  MapAccuracy sum{.target_error_db = scene_.solver.target_error_db.value_or(kUsualTargetDb)};
  for (const auto& part : {accuracy_, strips_accuracy_, level_ ? level_->accuracy() : std::vector<MapAccuracy>()}) {
    for (const MapAccuracy& each : part) sum += each;
  }
  return sum;
}

Work MapTrace::finish(Results& results) {
  cache_.end();
  results.map = std::move(maps_.front());
  results.more_heights.assign(std::move_iterator(maps_.begin() + 1), std::move_iterator(maps_.end()));
  results.rays += cost_.rays;
  results.timing_ms.download += cost_.download_ms;
  results.warnings.append(warnings_);
  results.warnings.append(notes_.warnings());
  warn_of_left_out(results.map->left_out, results.warnings);
  return cost_.work;
}

}  // namespace rfsim
