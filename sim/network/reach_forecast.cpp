#include "sim/network/reach_forecast.hpp"

#include <algorithm>

#include "sim/network/reach.hpp"

namespace rfsim {
namespace {

constexpr size_t kSampledSites = 5, kFirstNeighbours = 64;

/// The part of a map that lies among some sites.
CellWindow part_among(const MapGrid& grid, const std::vector<SitePlan>& sites) {
  Box<double> spanned;
  for (const SitePlan& plan : sites) {
    const Rim place = site_in_cells(plan.site, grid);
    spanned.add({place.column, place.row, 0});
  }
  // Beyond the outermost sites of a network, the map goes on for a way.
  const double margin = std::max(spanned.size().x, spanned.size().y) / 8;
  SitePlan cut = sites.front();
  set_window(cut, grid, {spanned.min - Vec3d{margin, margin, 0}, spanned.max + Vec3d{margin, margin, 0}});
  return cut.window;
}

/// A site's window in columns and rows from the site, as far as `count` of its neighbours tell. Nothing if it reaches
/// beyond them.
std::optional<Box<double>> window_among(const Scene& scene, World& world, const std::vector<SitePlan>& nearest,
                                        size_t count) {
  const std::vector<SitePlan> sites(nearest.begin(), nearest.begin() + static_cast<ptrdiff_t>(count));
  const CellWindow part = part_among(*scene.map, sites);
  const MapPlan local{.grid = part_of(*scene.map, part), .sites = sites};
  const CellWindow own = where_sites_matter(scene, world, {}, local, 1).sites.front().window;
  const auto is_cut = [](uint32_t first, uint32_t size, uint32_t part_first, uint32_t part_size, uint32_t whole) {
    return (first == 0 && part_first > 0) || (first + size >= part_size && part_first + part_size < whole);
  };
  if (is_cut(own.first_column, own.columns, part.first_column, part.columns, scene.map->columns) ||
      is_cut(own.first_row, own.rows, part.first_row, part.rows, scene.map->rows))
    return std::nullopt;
  const Rim place = site_in_cells(sites.front().site, local.grid);
  const Vec3d low{static_cast<double>(own.first_column) - place.column, static_cast<double>(own.first_row) - place.row,
                  0};
  const Vec3d high = low + Vec3d{own.columns - 1.0, own.rows - 1.0, 0};
  // The map's border may have cut one side off.
  const Vec3d half{std::max(-low.x, high.x), std::max(-low.y, high.y), 0};
  return Box<double>{-half, half};
}

Box<double> sampled_window(const Scene& scene, World& world, std::vector<SitePlan> plans, const Site& site) {
  std::erase_if(plans, [&](const SitePlan& plan) { return plan.site.frequency_hz != site.frequency_hz; });
  std::ranges::stable_sort(plans, {}, [&](const SitePlan& plan) { return length(plan.site.position - site.position); });
  for (const size_t count : {kFirstNeighbours, 3 * kFirstNeighbours}) {
    if (const auto window = window_among(scene, world, plans, std::min(count, plans.size()))) return *window;
  }
  return {{-kFar, -kFar, 0}, {kFar, kFar, 0}};
}

}  // namespace

void foresee_windows(const Scene& scene, World& world, MapPlan& map) {
  const std::vector<SitePlan>& plans = map.sites;
  if (scene.map_options.reach_m || map.keeps_layers || plans.size() <= 2 * kFirstNeighbours)
    return narrow_windows(scene, world, {}, map);
  std::vector<std::pair<Vec3d, Box<double>>> samples;
  for (uint32_t i = 1; i <= kSampledSites; ++i) {
    const Site& site = plans[high_product(i * kGoldenStep, static_cast<uint32_t>(plans.size()))].site;
    samples.emplace_back(site.position, sampled_window(scene, world, plans, site));
  }
  MapPlan narrowed = map;
  for (SitePlan& plan : narrowed.sites) {
    const Box<double> window = std::ranges::min(samples, {}, [&](const auto& sample) {
                                 return length(sample.first - plan.site.position);
                               }).second;
    const Rim place = site_in_cells(plan.site, *scene.map);
    const Vec3d middle{place.column, place.row, 0};
    set_window(plan, *scene.map, {middle + window.min, middle + window.max});
    plan.site.focus_m = window.max.x * scene.map->cell_m;
  }
  if (saves_enough(narrowed)) map = std::move(narrowed);
}

}  // namespace rfsim
