#include "bench/measure/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "bench/report/table.hpp"
#include "rfsim/scene_file.hpp"

namespace rfsim::bench {
namespace {

/// Each further back end prepares the scene again, which above this size would take most of the sweep's time.
constexpr uint64_t kLargestOnEveryBackend = 1'000'000;

std::string scene_name(const std::string& family, uint64_t triangles) {
  const std::string rounded = count_text(static_cast<double>(triangles));
  const bool exact = std::stod(rounded) == static_cast<double>(triangles);
  return family + "-" + (exact ? rounded : std::to_string(triangles));
}

class PointList {
 public:
  PointList(const SweepSettings& settings, const Record& record) : settings_(settings), record_(record) {}

  void add(const std::string& axis, const Work& work, const Setup& setup) {
    if (axis != "reference" && !settings_.has_axis(axis)) return;
    if (setup.gpu && !record_.machine.gpu) return;
    std::vector<std::string>& axes = axes_[{setup, work}];
    if (std::find(axes.begin(), axes.end(), axis) == axes.end()) axes.push_back(axis);
  }

  /// A point that differs from the main setup, and the point it is compared with.
  void add_variant(const std::string& axis, const Work& work, const Setup& setup) {
    if (setup.gpu && !record_.machine.gpu) return;
    add(axis, work, record_.main_setup());
    add(axis, work, setup);
  }

  [[nodiscard]] std::vector<Point> points() const {
    std::vector<Point> points;
    for (const auto& [key, axes] : axes_) points.push_back({.work = key.second, .setup = key.first, .axes = axes});
    std::stable_partition(points.begin(), points.end(), [&](const Point& p) {
      return p.setup.gpu ? p.setup.sms == 0 : p.setup == record_.main_setup();
    });
    return points;
  }

 private:
  const SweepSettings& settings_;
  const Record& record_;
  std::map<std::pair<Setup, Work>, std::vector<std::string>> axes_;
};

void add_device_variants(PointList& list, const Work& work, const SweepSettings& settings, bool other_backends,
                         const Record& record) {
  list.add_variant("policy", work, {.gpu = true, .policy = Policy::fixed_grid});
  list.add_variant("policy", work, {.gpu = true, .policy = Policy::thread_per_ray});
  list.add_variant("cache", work, {.gpu = true, .flushed = true});
  if (!other_backends) return;
  for (const uint64_t sms : settings.sms)
    list.add_variant("sms", work, {.gpu = true, .sms = static_cast<uint32_t>(sms)});
  list.add_variant("cpu", work, record.all_threads());
}

}  // namespace

std::vector<ScenePlan> plan_scenes(const SweepSettings& settings) {
  std::set<uint64_t> sizes = {settings.reference_triangles};
  if (settings.has_axis("scenes") || settings.has_axis("regimes")) {
    sizes.insert(settings.triangles.begin(), settings.triangles.end());
  }
  std::vector<ScenePlan> scenes;
  // Every second size is kept from the fit, counting from the reference.
  bool held_out = std::distance(sizes.begin(), sizes.find(settings.reference_triangles)) % 2 == 1;
  for (const uint64_t size : sizes) {
    const ScenePlan city{scene_name("city", size), "city", size, held_out};
    scenes.insert(size == settings.reference_triangles ? scenes.begin() : scenes.end(), city);
    if (settings.has_axis("scenes")) scenes.push_back({scene_name("detail", size), "detail", size, held_out});
    held_out = !held_out;
  }
  return scenes;
}

MapGrid map_over(const Mesh& mesh, uint32_t side) {
  if (mesh.triangles.empty()) return {.columns = side, .rows = side};
  const Box<double> bounds = mesh.bounds();
  const double extent = std::max({bounds.max.x - bounds.min.x, bounds.max.y - bounds.min.y, 1.0});
  return {.corner_x = bounds.min.x, .corner_y = bounds.min.y, .cell_m = extent / side, .columns = side, .rows = side};
}

Scene make_city_scene(const ScenePlan& plan, const SweepSettings& settings) {
  const std::string text = fmt::format(
      "frequency: 3.5 GHz\n"
      "technology: other\nbuildings: {{model: shell}}\natmosphere: {{gas: false}}\n"
      "geometry: [{{city: {{{}triangles: {}, seed: {}}}}}]\n"
      "transmitters: [{{name: tx, position: [0, 0, 40]}}]\n"
      "map: {{center: [0, 0], size: [100, 100], cell: 10, height: 1.5}}\n"
      "solver: {{rays: {}, max_depth: {}, reflection: true, transmission: true, scattering: false, diffraction: false, "
      "over_roof: false, sampling: aimed}}\n",
      plan.family == "detail" ? "blocks: [3, 3], " : "", plan.triangles, settings.seed, settings.reference_rays,
      settings.reference_depth);
  Scene scene = parse_scene(text, plan.name, {});
  scene.map = map_over(*scene.mesh, settings.map_side);
  return scene;
}

std::set<uint32_t> l1_sizes_kb(const Card& card, const std::vector<uint64_t>& wanted_kb) {
  std::set<uint32_t> sizes;
  const std::vector<uint32_t> carve_outs = carve_outs_kb(card.compute_capability);
  if (carve_outs.empty()) return sizes;
  for (const uint64_t wanted : wanted_kb) {
    const auto miss = [&](uint32_t kb) { return std::abs(card.l1_kb - kb - static_cast<double>(wanted)); };
    sizes.insert(static_cast<uint32_t>(card.l1_kb) - std::ranges::min(carve_outs, {}, miss));
  }
  return sizes;
}

std::vector<Point> plan_points(const ScenePlan& scene, const SweepSettings& settings, const Record& record) {
  PointList list(settings, record);
  const Setup main = record.main_setup();
  const Work base = record.reference_on(scene.name);
  if (scene.family == "city") {
    for (const uint64_t rays : settings.rays) list.add("regimes", {scene.name, rays, base.depth}, main);
  }
  if (scene.family != "user" && settings.has_axis("scenes")) {
    list.add("scenes", base, main);
    add_device_variants(list, base, settings, scene.triangles <= kLargestOnEveryBackend, record);
  }
  if (record.machine.gpu) {
    for (const uint32_t kb : l1_sizes_kb(*record.machine.gpu, settings.l1_kb))
      list.add_variant("l1", base, {.gpu = true, .l1_kb = kb});
  }
  if (scene.name != record.reference.scene) return list.points();

  list.add("reference", base, main);
  std::set<uint64_t> counts(settings.rays.begin(), settings.rays.end());
  counts.insert(base.rays);
  for (const uint64_t rays : counts) {
    const Work work{scene.name, rays, base.depth};
    list.add("rays", work, main);
    add_device_variants(list, work, settings, true, record);
    list.add_variant("cpu", work, {.threads = 1});
  }
  for (const uint64_t depth : settings.depths)
    list.add("depth", {scene.name, base.rays, static_cast<uint32_t>(depth)}, main);
  for (const uint64_t launches : settings.launches) {
    list.add_variant("launches", base, {.gpu = true, .launches = static_cast<uint32_t>(launches)});
  }
  return list.points();
}

std::vector<uint64_t> plan_cold_rays(const ScenePlan& scene, const SweepSettings& settings, const Record& record) {
  if (!settings.has_axis("cold")) return {};
  std::set<uint64_t> counts;
  if (scene.name == record.reference.scene) {
    counts.insert(settings.rays.begin(), settings.rays.end());
    counts.insert(record.reference.rays);
  } else if (scene.family == "city" && scene.held_out && scene.triangles <= kLargestOnEveryBackend) {
    counts = {std::max<uint64_t>(1, record.reference.rays / 10), record.reference.rays};
  }
  return {counts.begin(), counts.end()};
}

std::optional<Work> plan_search(const ScenePlan& scene, const Record& record) {
  constexpr double kShortestMs = 1.2, kLongestMs = 40;
  Work work = record.reference_on(scene.name);
  const Point* known = record.point(work, {.gpu = true});
  if (!known || known->launch.grid == 0 || scene.held_out || scene.family == "detail") return std::nullopt;
  double ms = known->kernel_ms();
  for (; ms < kShortestMs; ms *= 10) work.rays *= 10;
  for (; ms > kLongestMs && work.rays >= 10; ms /= 10) work.rays /= 10;
  return ms <= kLongestMs ? std::optional(work) : std::nullopt;
}

double expected_solve_ms(const Record& record, const Point& point) {
  // The same work on any back end is at least known to be no faster than on the main one.
  const Point* on_main = record.point(point.work, record.main_setup());
  const Point* nearest = nullptr;
  for (const Point& p : record.points) {
    const bool same_line = p.measured() && p.setup == point.setup && p.work.rays <= point.work.rays;
    // Failing a smaller job of this scene, the reference scene's is the best guide.
    if (!same_line || (p.work.scene != point.work.scene && p.work.scene != record.reference.scene)) continue;
    const auto rank = [&](const Point& q) { return std::pair(q.work.scene == point.work.scene, q.work.rays); };
    if (!nearest || rank(p) > rank(*nearest)) nearest = &p;
  }
  const double floor_ms = on_main ? median(on_main->trace_ms) : 0;
  if (!nearest) return floor_ms;
  const double growth = static_cast<double>(point.work.rays) / static_cast<double>(nearest->work.rays);
  // A job that leaves the GPU idle says little about one that fills it.
  const double fill = point.setup.gpu ? std::max(nearest->launch.fill, 1e-3) : 1;
  return std::max(floor_ms, median(nearest->trace_ms) + nearest->kernel_ms() * std::max(0.0, growth * fill - 1));
}

double expected_cold_ms(const Record& record, const Work& work, const std::string& mode) {
  const ColdRun *fewest = nullptr, *nearest = nullptr;
  for (const ColdRun& run : record.cold_runs) {
    if (run.wall_ms.empty() || run.mode != mode || run.work.scene != work.scene) continue;
    if (!fewest) fewest = &run;
    nearest = &run;
  }
  if (!nearest) return 0;
  // What the run with the fewest rays took does not grow with them.
  const double growth = static_cast<double>(work.rays) / static_cast<double>(nearest->work.rays);
  return (nearest->timing_ms.trace - fewest->timing_ms.trace) * growth;
}

}  // namespace rfsim::bench
