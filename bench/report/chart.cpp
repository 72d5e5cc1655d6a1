#include "bench/report/chart.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "bench/report/table.hpp"
#include "io/picture/figure.hpp"
#include "io/picture/svg.hpp"

namespace rfsim::bench {
namespace {

constexpr int kChartWidthPx = 1000, kChartHeightPx = 660, kChartMarginPx = 480;
constexpr std::array kLineColours = {0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9, 0x222222, 0x8c564b,
                                     0x7b52ab, 0x8a9a00, 0x888888, 0xb2182b, 0x004d40, 0xf781bf, 0x1a237e, 0x66c2a5};
constexpr std::array kTileColours = {0xd9d9d9, 0xfbd9a5, 0xc7e9c0, 0xa6cee3, 0xcab2d6, 0xb8e0d8};

class SvgPlot final : public Plot {
 public:
  using Plot::Plot;

  [[nodiscard]] Svg& canvas() override { return svg_; }

  void fill(XY low, XY high, Color color) {
    const Pixel from = pixel_of(low.x, high.y), to = pixel_of(high.x, low.y);
    svg_.fill(static_cast<int>(from.x), static_cast<int>(from.y), static_cast<int>(to.x - from.x),
              static_cast<int>(to.y - from.y), color);
  }

  std::string finish(const std::string& title, const std::string& x_label, const std::string& y_label) {
    draw_axes(title, x_label, y_label);
    return svg_.element(title);
  }

 private:
  Svg svg_{width_, height_};
};

/// The same for most legends, so that charts side by side are of one size.
int margin_for(const std::vector<LegendEntry>& legend) {
  return std::max(kChartMarginPx, Plot::legend_margin_px(legend, kChartHeightPx));
}

/// Each name in the middle of a step of 1.
AxisTicks named_ticks(const std::vector<std::string>& names) {
  AxisTicks ticks;
  for (const std::string& name : names) ticks.push_back({static_cast<double>(ticks.size()) + 0.5, name});
  return ticks;
}

/// Whole decades that hold every bar, but for those that are next to nothing.
class BarScale {
 public:
  explicit BarScale(const std::vector<BarChart::Bar>& bars) {
    const auto [least, most] = std::ranges::minmax(bars, {}, &BarChart::Bar::ms);
    last = static_cast<int>(std::ceil(std::log10(std::max(most.ms, 1e-3))));
    first = std::clamp(static_cast<int>(std::floor(std::log10(std::max(least.ms / 2, 1e-9)))), last - 6, last - 1);
  }

  [[nodiscard]] double share(double ms) const {
    return std::max(0.0, (std::log10(std::max(ms, 1e-9)) - first) / (last - first));
  }

  int first = 0, last = 0;
};

/// The logarithms that hold some values, with a margin.
struct LogAxis {
  explicit LogAxis(const std::vector<double>& values) {
    const auto [least, most] = std::ranges::minmax(values);
    const double margin = std::max(0.01, 0.04 * std::log10(most / least));
    low = std::log10(least) - margin;
    high = std::log10(most) + margin;
  }

  /// Powers of ten, with steps between them on a short axis.
  [[nodiscard]] AxisTicks ticks() const {
    AxisTicks ticks;
    const auto add = [&](double value) {
      const std::string label = value < 100 ? fmt::format("{:.3g}", value) : count_text(value);
      const bool is_exact = std::abs(std::stod(label) / value - 1) < 1e-6;
      if (is_exact && std::log10(value) >= low && std::log10(value) <= high)
        ticks.push_back({std::log10(value), label});
    };
    if (high - low < 0.9) {
      for (const AxisTick& tick : axis_ticks(std::pow(10.0, low), std::pow(10.0, high), kChartHeightPx, 60))
        add(tick.value);
      return ticks;
    }
    for (int decade = static_cast<int>(std::floor(low)); decade <= high; ++decade) {
      for (const int step : {1, 2, 5}) {
        if (step == 1 || high - low < 2.4) add(step * std::pow(10.0, decade));
      }
    }
    return ticks;
  }

  double low = 0, high = 0;
};

bool on_log_axes(XY p) {
  return p.x > 0 && p.y > 0 && std::isfinite(p.x) && std::isfinite(p.y);
}

void draw_series(SvgPlot& plot, const Series& series, Color colour) {
  const auto pixel_of = [&](double x, double y) { return plot.pixel_of(std::log10(x), std::log10(y)); };
  const bool is_predicted = series.style == Series::Style::predicted;
  Svg& svg = plot.canvas();
  std::vector<Pixel> curve;
  for (size_t i = 0; i < series.points.size(); ++i) {
    const XY p = series.points[i];
    if (!on_log_axes(p)) continue;
    curve.push_back(pixel_of(p.x, p.y));
    svg.with_tooltip(fmt::format("{}: {:.3g} at {:.3g}", series.name, p.y, p.x),
                     [&] { svg.disc(curve.back(), is_predicted ? 3.5 : 7, colour); });
    if (i >= series.spreads.size()) continue;
    const double factor = 1 + series.spreads[i];
    svg.line(pixel_of(p.x, p.y * factor), pixel_of(p.x, p.y / factor), 2, colour);
  }
  if (series.style != Series::Style::dots) svg.curve(curve, 4, colour, is_predicted);
}

}  // namespace

std::string Chart::svg() const {
  std::vector<Series> shown = series;
  std::erase_if(shown, [](const Series& line) { return line.points.empty(); });
  if (std::ranges::none_of(shown,
                           [](const Series& line) { return std::ranges::count_if(line.points, on_log_axes) > 1; }))
    return "";
  std::vector<double> xs, ys;
  std::vector<LegendEntry> legend;
  size_t hue = 0;
  for (const Series& line : shown) {
    if (!legend.empty() && !line.shares_colour) ++hue;
    legend.push_back({line.name, rgb(kLineColours[hue % kLineColours.size()]), line.style == Series::Style::predicted});
    for (const XY p : line.points) {
      if (!on_log_axes(p)) continue;
      xs.push_back(p.x);
      ys.push_back(p.y);
    }
  }
  for (const Level& level : levels) ys.push_back(level.y);

  const LogAxis x(xs), y(ys);
  SvgPlot plot({x.low, y.low, x.high, y.high, kChartWidthPx, kChartHeightPx}, margin_for(legend), x.ticks(), y.ticks());
  plot.draw_grid();
  for (const Level& level : levels) {
    const Pixel left = plot.pixel_of(x.low, std::log10(level.y)), right{left.x + kChartWidthPx, left.y};
    plot.canvas().curve({left, right}, 2, rgb(0x777777), true);
    // The curves rise, so high levels have room on the left.
    const bool on_left = level.y > 1e6;
    plot.canvas().text({on_left ? left.x + 10 : right.x - 10, left.y - 15}, level.name,
                       {22, on_left ? Anchor::start : Anchor::end});
  }
  for (size_t i = 0; i < shown.size(); ++i) draw_series(plot, shown[i], legend[i].color);
  plot.draw_legend(legend);
  return plot.finish(title, x_label, y_label);
}

std::string BarChart::svg() const {
  if (bars.empty()) return "";
  constexpr double kRoomForTimes = 1.3;
  constexpr int kWidthPx = 1200;
  const BarScale scale(bars);
  const int rows = static_cast<int>(bars.size());
  AxisTicks times, names;
  for (int decade = scale.first; decade <= scale.last; ++decade)
    times.push_back({scale.share(std::pow(10.0, decade)), time_text(std::pow(10.0, decade))});
  for (int row = 0; row < rows; ++row) names.push_back({-row - 0.5, bars[row].label});
  SvgPlot plot({0, -static_cast<double>(rows), kRoomForTimes, 0, kWidthPx, 64 * rows}, Plot::kPlainMarginPx, times,
               names);
  plot.draw_grid();
  for (int row = 0; row < rows; ++row) {
    const Bar& bar = bars[row];
    const double end = scale.share(bar.ms), middle = names[row].value;
    plot.fill({0, middle - 0.3}, {end, middle + 0.3}, rgb(bar.is_predicted ? 0xf3cd7f : kLineColours[0]));
    plot.canvas().text(plot.pixel_of(end + 0.015, middle), time_text(bar.ms) + (bar.is_predicted ? ", predicted" : ""),
                       {.size_px = 28, .halo = true});
  }
  return plot.finish(title, "", "");
}

std::string BarChart::text() const {
  if (bars.empty()) return "";
  constexpr double kColumns = 36;
  const BarScale scale(bars);
  size_t widest = 0;
  for (const Bar& bar : bars) widest = std::max(widest, bar.label.size());
  std::string out = fmt::format("{} (logarithmic, from {})\n", title, time_text(std::pow(10.0, scale.first)));
  for (const Bar& bar : bars) {
    out += fmt::format("  {:{}} |{} {}{}\n", bar.label, widest,
                       std::string(std::lround(kColumns * scale.share(bar.ms)), bar.is_predicted ? '-' : '#'),
                       time_text(bar.ms), bar.is_predicted ? ", predicted" : "");
  }
  return out;
}

std::string TileChart::svg() const {
  if (tiles.size() < 2) return "";
  const auto colour_of = [](size_t kind) { return rgb(kTileColours[kind % kTileColours.size()]); };
  std::vector<LegendEntry> legend;
  for (size_t kind = 0; kind < kinds.size(); ++kind) {
    if (std::ranges::count(tiles, kind, &Tile::kind) > 0) legend.push_back({kinds[kind], colour_of(kind)});
  }
  SvgPlot plot(
      {0, 0, static_cast<double>(columns.size()), static_cast<double>(rows.size()), kChartWidthPx, kChartHeightPx},
      margin_for(legend), named_ticks(columns), named_ticks(rows));
  for (const Tile& tile : tiles) {
    const auto x = static_cast<double>(tile.column), y = static_cast<double>(tile.row);
    const Pixel middle = plot.pixel_of(x + 0.5, y + 0.5);
    plot.canvas().with_tooltip(tile.tooltip, [&] {
      plot.fill({x + 0.02, y + 0.02}, {x + 0.98, y + 0.98}, colour_of(tile.kind));
      plot.canvas().text({middle.x, middle.y - 14}, tile.text, {26, Anchor::middle});
      plot.canvas().text({middle.x, middle.y + 18}, tile.subtext, {22, Anchor::middle});
    });
  }
  plot.draw_legend(legend);
  return plot.finish(title, x_label, y_label);
}

}  // namespace rfsim::bench
