#include "io/picture/plan.hpp"

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <array>
#include <cstring>
#include <map>
#include <numbers>

namespace rfsim {
namespace {

constexpr double kPlanSidePx = 1100, kLongestPlanSidePx = 1600;

using PlanTriangle = std::array<Vec3d, 3>;

void add_cut_line(const PlanTriangle& corners, const Scene& scene, double height_m, std::vector<WallLine>& lines) {
  std::array<double, 3> above{};
  for (int i = 0; i < 3; ++i) {
    above[i] = corners[i].z - height_m - (scene.terrain ? scene.terrain->height_at(corners[i].x, corners[i].y) : 0);
  }
  std::array<Vec3d, 2> ends{};
  int found = 0;
  for (int i = 0; i < 3; ++i) {
    const int j = (i + 1) % 3;
    if ((above[i] > 0) == (above[j] > 0)) continue;
    ends[found++] = corners[i] + (corners[j] - corners[i]) * (above[i] / (above[i] - above[j]));
  }
  if (found == 2) lines.push_back({ends[0].x, ends[0].y, ends[1].x, ends[1].y});
}

void add_upright_outline(const PlanTriangle& corners, std::vector<WallLine>& lines) {
  const Vec3d normal = cross(corners[1] - corners[0], corners[2] - corners[0]);
  if (std::abs(normal.z) >= 0.1 * length(normal)) return;
  for (int i = 1; i < 3; ++i) lines.push_back({corners[0].x, corners[0].y, corners[i].x, corners[i].y});
}

template <class Add>
std::vector<WallLine> lines_from_triangles(const Mesh& mesh, const PlotArea& area, const Add& add) {
  constexpr size_t kBatch = 16384;
  std::vector<std::vector<WallLine>> batches((mesh.triangles.size() + kBatch - 1) / kBatch);
  tbb::parallel_for(size_t{0}, batches.size(), [&](size_t batch) {
    for (size_t i = batch * kBatch; i < std::min((batch + 1) * kBatch, mesh.triangles.size()); ++i) {
      const auto& at = mesh.triangles[i];
      add(PlanTriangle{mesh.vertices[at[0]], mesh.vertices[at[1]], mesh.vertices[at[2]]}, batches[batch]);
    }
    std::erase_if(batches[batch], [&](const WallLine& line) {
      return std::max(line.x0, line.x1) < area.min_x || std::min(line.x0, line.x1) > area.max_x ||
             std::max(line.y0, line.y1) < area.min_y || std::min(line.y0, line.y1) > area.max_y;
    });
  });
  std::vector<WallLine> lines;
  for (const auto& batch : batches) lines.insert(lines.end(), batch.begin(), batch.end());
  return lines;
}

// A whole number of pixels per cell where the map is small enough, so that all cells look alike.
PlotArea area_of_grid(const MapGrid& grid) {
  const double longest = std::max(grid.columns, grid.rows);
  double per_cell = std::max(1.0, std::round(kPlanSidePx / longest));
  if (per_cell * longest > kLongestPlanSidePx) per_cell = kLongestPlanSidePx / longest;
  const auto pixels = [&](uint32_t cells) { return std::max(1, static_cast<int>(std::lround(cells * per_cell))); };
  return {grid.corner_x,
          grid.corner_y,
          grid.corner_x + grid.columns * grid.cell_m,
          grid.corner_y + grid.rows * grid.cell_m,
          pixels(grid.columns),
          pixels(grid.rows)};
}

PlotArea area_of_points(const Scene& scene, const std::vector<PlanPoint>& points) {
  Box<double> box;
  for (const PlanPoint& point : points) box.add(point.position);
  for (const Transmitter& tx : scene.transmitters) box.add(tx.position);
  const double longest = std::max({box.size().x, box.size().y, 10.0});
  const double half_x = std::max(box.size().x / 2 + longest * 0.08, longest * 0.3);
  const double half_y = std::max(box.size().y / 2 + longest * 0.08, longest * 0.3);
  const double per_metre = kPlanSidePx / std::max(half_x, half_y);
  const Vec3d center = box.center();
  return {center.x - half_x,
          center.y - half_y,
          center.x + half_x,
          center.y + half_y,
          static_cast<int>(half_x * per_metre),
          static_cast<int>(half_y * per_metre)};
}

double typical_height_m(const Scene& scene, const std::vector<PlanPoint>& points) {
  if (points.empty()) return MapGrid{}.height_m;
  const Vec3d middle = points[points.size() / 2].position;
  return middle.z - (scene.terrain ? scene.terrain->height_at(middle.x, middle.y) : 0);
}

/// What the names of a site's sectors have in common, as `West` for `West 1` and `West 2`.
std::string site_label(const std::vector<std::string>& names) {
  if (names.size() == 1) return short_label(names.front());
  std::string common = names.front();
  for (const std::string& name : names) {
    common.erase(std::mismatch(common.begin(), common.end(), name.begin(), name.end()).first, common.end());
  }
  common.erase(common.find_last_not_of(" _-/.") + 1);
  const bool whole_letters = (names.front()[common.size()] & 0xc0) != 0x80;
  return !common.empty() && whole_letters ? short_label(common)
                                          : fmt::format("{} +{}", short_label(names.front()), names.size() - 1);
}

/// As lit from the north-west. Gentle country is steepened until its hills show.
std::vector<int8_t> relief_of(const Terrain& terrain, const PlotArea& area) {
  const double pixel_m = (area.max_x - area.min_x) / area.width, step_m = std::max({pixel_m, terrain.dx, terrain.dy});
  std::vector<float> slopes(static_cast<size_t>(area.width) * area.height);
  tbb::parallel_for(0, area.height, [&](int row) {
    for (int column = 0; column < area.width; ++column) {
      const double x = area.min_x + (column + 0.5) * pixel_m, y = area.max_y - (row + 0.5) * pixel_m;
      slopes[static_cast<size_t>(row) * area.width + column] = static_cast<float>(
          (terrain.height_at(x + step_m / 2, y - step_m / 2) - terrain.height_at(x - step_m / 2, y + step_m / 2)) /
          step_m);
    }
  });
  double squares = 0;
  for (const float slope : slopes) squares += slope * slope;
  constexpr double kGentlestSlope = 0.03;
  const double full = 2 * std::max(std::sqrt(squares / static_cast<double>(slopes.size())), kGentlestSlope);
  std::vector<int8_t> relief(slopes.size());
  std::ranges::transform(slopes, relief.begin(),
                         [&](float slope) { return static_cast<int8_t>(127 * std::clamp(slope / full, -1.0, 1.0)); });
  return relief;
}

// Indoor cells are hatched rather than tinted, so that their colours can still be read off the bar.
void draw_layer_cells(Figure& figure, const PlotArea& area, const MapLayer& layer, bool hatched) {
  const MapResults& map = *layer.map;
  const MapGrid& grid = map.grid;
  const auto cell_at = [](int pixel, int pixels, uint32_t cells) {
    return (2 * pixel + 1) * size_t{cells} / (2 * pixels);
  };
  std::vector<size_t> columns(area.width);
  for (int x = 0; x < area.width; ++x) columns[x] = cell_at(x, area.width, grid.columns);
  tbb::parallel_for(0, area.height, [&](int y) {
    const size_t row_start = cell_at(area.height - 1 - y, area.height, grid.rows) * grid.columns;
    Color* pixels = figure.plot_row(y);
    for (int x = 0; x < area.width; ++x) {
      const size_t cell = row_start + columns[x];
      const float value = layer.value(cell);
      const bool indoor = map.indoor[cell] != 0;
      if (std::isnan(value)) {
        pixels[x] = indoor ? kEmptyIndoorColor : kPaperColor;
      } else {
        pixels[x] = layer.color_of(value);
      }
      if (hatched && indoor && (x + y) % 5 == 0) pixels[x] = mixed(pixels[x], kInkColor, 0.55F);
    }
  });
}

}  // namespace

std::vector<WallLine> wall_lines(const Scene& scene, double height_m, const PlotArea& area) {
  const std::shared_ptr<const Mesh> mesh = whole_mesh(scene);
  std::vector<WallLine> lines =
      lines_from_triangles(*mesh, area, [&](const PlanTriangle& corners, std::vector<WallLine>& found) {
        add_cut_line(corners, scene, height_m, found);
      });
  return lines.empty() ? lines_from_triangles(*mesh, area, add_upright_outline) : lines;
}

PlanView::PlanView(const Scene& scene, const MapGrid& grid) : PlanView(scene, area_of_grid(grid), grid.height_m) {}

PlanView::PlanView(const Scene& scene, const std::vector<PlanPoint>& points)
    : PlanView(scene, area_of_points(scene, points), typical_height_m(scene, points)) {}

PlanView::PlanView(const Scene& scene, const PlotArea& area, double height_m)
    : scene_(scene),
      area_(area),
      walls_(wall_lines(scene, height_m, area)),
      wall_coverage_(static_cast<size_t>(area.width) * area.height) {
  if (scene.terrain) relief_ = relief_of(*scene.terrain, area);
  // Thinner lines as the scale shrinks, or a whole city would be black.
  const double thickness = std::clamp(area.width / (area.max_x - area.min_x), 0.2, 2.5);
  for (const WallLine& wall : walls_) {
    for_pixels_of_line(area.pixel_of(wall.x0, wall.y0), area.pixel_of(wall.x1, wall.y1), thickness, area.width,
                       area.height, [&](int x, int y, float coverage) {
                         uint8_t& pixel = wall_coverage_[static_cast<size_t>(y) * area.width + x];
                         pixel = std::max(pixel, static_cast<uint8_t>(coverage * 255));
                       });
  }
}

void PlanView::draw_relief(Figure& figure) const {
  // Faint enough that colours can still be read off the legend.
  constexpr float kMostOpacity = 0.25F;
  for (int y = 0; y < area_.height && !relief_.empty(); ++y) {
    Color* pixels = figure.plot_row(y);
    for (int x = 0; x < area_.width; ++x) {
      const int8_t light = relief_[static_cast<size_t>(y) * area_.width + x];
      pixels[x] = mixed(pixels[x], light > 0 ? kPaperColor : kInkColor,
                        kMostOpacity * static_cast<float>(std::abs(light)) / 127);
    }
  }
}

void PlanView::draw_walls(Figure& figure) const {
  draw_relief(figure);
  for (int y = 0; y < area_.height; ++y) {
    const uint8_t* coverage = &wall_coverage_[static_cast<size_t>(y) * area_.width];
    Color* pixels = figure.plot_row(y);
    for (int x = 0; x < area_.width; ++x) {
      if (coverage[x] != 0) pixels[x] = mixed(pixels[x], kInkColor, static_cast<float>(coverage[x]) / 280);
    }
  }
}

void PlanView::draw_transmitters(Figure& figure) const {
  constexpr size_t kMostLabels = 12;
  Canvas& canvas = figure.canvas();
  // A city's markers would hide its map.
  const double size = std::clamp(12 / std::sqrt(static_cast<double>(scene_.transmitters.size())), 0.25, 1.0);
  std::map<std::pair<double, double>, std::vector<std::string>> sites;
  for (const Transmitter& tx : scene_.transmitters) {
    if (!area_.contains(tx.position.x, tx.position.y)) continue;
    sites[{tx.position.x, tx.position.y}].push_back(tx.name);
    const Pattern pattern = tx.antenna.pattern;
    if (pattern != Pattern::tr38901 && pattern != Pattern::sector && pattern != Pattern::file) continue;
    const double azimuth = tx.antenna.azimuth_deg * std::numbers::pi / 180;
    const Pixel at = figure.pixel_of(tx.position.x, tx.position.y);
    const Pixel tip{at.x + 28 * size * std::sin(azimuth), at.y - 28 * size * std::cos(azimuth)};
    canvas.line(at, tip, 9 * size, kPaperColor);
    canvas.line(at, tip, 4.5 * size, kMarkerColor);
  }
  for (const auto& [position, names] : sites) {
    const Pixel at = figure.pixel_of(position.first, position.second);
    canvas.disc(at, 12 * size, kPaperColor);
    canvas.disc(at, 9 * size, kMarkerColor);
    if (sites.size() > kMostLabels) continue;
    const bool on_left = area_.pixel_of(position.first, position.second).x > 0.7 * area_.width;
    canvas.text({at.x + (on_left ? -34 : 34), at.y}, site_label(names),
                {.size_px = 26, .anchor = on_left ? Anchor::end : Anchor::start, .halo = true});
  }
}

void PlanView::finish(Figure& figure, const std::filesystem::path& path, const std::string& title) const {
  figure.draw_axes(title, "x, east (m)", "y, north (m)");
  draw_transmitters(figure);
  figure.canvas().write_png(path);
}

void PlanView::write_layer(const std::filesystem::path& path, const MapLayer& layer) const {
  constexpr size_t kLongestLegend = 90;
  const std::vector<LegendEntry> legend = layer.legend();
  const bool has_legend = !legend.empty() && legend.size() <= kLongestLegend;
  const int plain_margin_px = legend.empty() ? Figure::kColorBarMarginPx : Figure::kPlainMarginPx;
  Figure figure(area_, has_legend ? Figure::legend_margin_px(legend, area_.height) : plain_margin_px);
  // Where a pixel holds more than a cell, hatching would only darken the picture.
  draw_layer_cells(figure, area_, layer,
                   scene_.indoor != true && area_.width >= static_cast<int>(layer.map->grid.columns));
  draw_walls(figure);
  if (has_legend) figure.draw_legend(legend);
  if (legend.empty()) figure.draw_color_bar(layer.scale, fmt::format("{} ({})", layer.title, layer.unit));

  double frequency_hz = scene_.transmitters.empty() ? 0 : scene_.transmitters.front().frequency_hz;
  if (std::ranges::any_of(scene_.transmitters, [&](const Transmitter& tx) { return tx.frequency_hz != frequency_hz; }))
    frequency_hz = layer.frequency_hz;
  finish(figure, path,
         layer.heading() + (frequency_hz > 0 ? fmt::format(", {:g} GHz", frequency_hz / 1e9) : "") +
             fmt::format(fmt::runtime(scene_.terrain ? ", {:g} m above ground" : ", z = {:g} m"),
                         layer.map->grid.height_m));
}

void PlanView::write_points(const std::filesystem::path& path, const std::vector<PlanPoint>& points,
                            const ColorScale& scale, const std::string& title, const std::string& label) const {
  Figure figure(area_, Figure::kColorBarMarginPx);
  draw_walls(figure);
  const double radius = std::clamp(250 / std::sqrt(static_cast<double>(points.size())), 1.5, 9.0);
  for (const PlanPoint& point : points) {
    const Pixel at = figure.pixel_of(point.position.x, point.position.y);
    if (radius > 5 || std::isnan(point.value)) figure.canvas().disc(at, radius + 1, kInkColor);
    figure.canvas().disc(at, radius, std::isnan(point.value) ? kPaperColor : scale.at(point.value));
  }
  figure.draw_color_bar(scale, label);
  finish(figure, path, title);
}

}  // namespace rfsim
