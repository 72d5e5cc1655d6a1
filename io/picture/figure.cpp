#include "io/picture/figure.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "io/picture/font.hpp"

namespace rfsim {
namespace {

constexpr float kLabelSizePx = 32, kTickSizePx = 28, kLegendSizePx = 24;
constexpr int kTickLengthPx = 10, kRulePx = 2, kLegendRowPx = 36, kLegendSwatchPx = 26, kSideGapPx = 36;
// A long, thin map still gets a readable colour bar and title.
constexpr int kLeastSideHeightPx = 420, kLeastFigureWidthPx = 1000;

AxisTicks upright_ticks(double low, double high, int length_px) {
  return axis_ticks(low, high, length_px, 90);
}

int widest_tick_px(const AxisTicks& ticks) {
  int widest = 0;
  for (const AxisTick& tick : ticks) widest = std::max(widest, text_width_px(tick.label, kTickSizePx));
  return widest;
}

/// Wide labels get wide gaps.
AxisTicks level_ticks(const PlotArea& area) {
  const int label_px = widest_tick_px(axis_ticks(area.min_x, area.max_x, area.width, 120));
  return axis_ticks(area.min_x, area.max_x, area.width, std::max(120, label_px + 40));
}

float size_to_fit(const std::string& title, int room_px) {
  const int width_px = std::max(text_width_px(title, kLabelSizePx), room_px);
  return kLabelSizePx * static_cast<float>(room_px) / static_cast<float>(width_px);
}

int side_height_px(int plot_height_px) {
  return std::max(plot_height_px, kLeastSideHeightPx);
}

size_t legend_rows(int plot_height_px) {
  return side_height_px(plot_height_px) / kLegendRowPx;
}

int legend_column_px(const std::vector<LegendEntry>& entries) {
  int widest = 0;
  for (const LegendEntry& entry : entries) widest = std::max(widest, text_width_px(entry.label, kLegendSizePx));
  return widest + kLegendSwatchPx + 34;
}

}  // namespace

AxisTicks axis_ticks(double low, double high, int length_px, int least_gap_px) {
  const double step = round_step((high - low) * std::min(1.0, static_cast<double>(least_gap_px) / length_px));
  const int decimals = std::max(0, -static_cast<int>(std::floor(std::log10(step) + 1e-9)));
  const double first = std::ceil(low / step - 1e-9);
  AxisTicks ticks;
  for (int i = 0; i <= length_px && (first + i) * step <= high + step * 1e-9; ++i) {
    const double value = (first + i) * step;
    ticks.push_back({value, fmt::format("{}{:.{}f}", value < 0 ? "\u2212" : "", std::abs(value), decimals)});
  }
  return ticks;
}

double round_step(double at_least) {
  const double decade = std::pow(10.0, std::floor(std::log10(at_least)));
  for (const double multiple : {1, 2, 5}) {
    if (multiple * decade >= at_least) return multiple * decade;
  }
  return 10 * decade;
}

std::string short_label(const std::string& name) {
  size_t letters = 0;
  for (size_t i = 0; i < name.size(); ++i) {
    if ((name[i] & 0xc0) != 0x80 && ++letters > 24) return name.substr(0, i) + "\u2026";
  }
  return name;
}

Plot::Plot(const PlotArea& area, int right_margin_px)
    : Plot(area, right_margin_px, level_ticks(area), upright_ticks(area.min_y, area.max_y, area.height)) {}

Plot::Plot(const PlotArea& area, int right_margin_px, AxisTicks x_ticks, AxisTicks y_ticks)
    : area_(area),
      x_ticks_(std::move(x_ticks)),
      y_ticks_(std::move(y_ticks)),
      left_(90 + widest_tick_px(y_ticks_)),
      width_(std::max(left_ + area.width + right_margin_px, kLeastFigureWidthPx)),
      height_(kTopMarginPx + std::max(area.height + kBottomMarginPx, kLeastSideHeightPx + 30)) {}

Pixel Plot::pixel_of(double x, double y) const {
  const Pixel inside = area_.pixel_of(x, y);
  return {left_ + inside.x, kTopMarginPx + inside.y};
}

void Plot::draw_box(int left, int top, int width, int height) {
  for (const int y : {top - kRulePx, top + height})
    canvas().fill(left - kRulePx, y, width + 2 * kRulePx, kRulePx, kInkColor);
  for (const int x : {left - kRulePx, left + width}) canvas().fill(x, top, kRulePx, height, kInkColor);
}

void Plot::draw_grid() {
  constexpr Color kGridColor = rgb(0xe6e6e6);
  for (const AxisTick& tick : x_ticks_)
    canvas().line(pixel_of(tick.value, area_.min_y), pixel_of(tick.value, area_.max_y), kRulePx, kGridColor);
  for (const AxisTick& tick : y_ticks_)
    canvas().line(pixel_of(area_.min_x, tick.value), pixel_of(area_.max_x, tick.value), kRulePx, kGridColor);
}

void Plot::draw_axes(const std::string& title, const std::string& x_label, const std::string& y_label) {
  const int bottom = kTopMarginPx + area_.height;
  draw_box(left_, kTopMarginPx, area_.width, area_.height);
  for (const AxisTick& tick : x_ticks_) {
    const double x = pixel_of(tick.value, 0).x;
    canvas().fill(static_cast<int>(std::lround(x)) - 1, bottom, kRulePx, kTickLengthPx, kInkColor);
    canvas().text({x, bottom + 34.0}, tick.label, {kTickSizePx, Anchor::middle});
  }
  for (const AxisTick& tick : y_ticks_) {
    const double y = pixel_of(0, tick.value).y;
    canvas().fill(left_ - kTickLengthPx, static_cast<int>(std::lround(y)) - 1, kTickLengthPx, kRulePx, kInkColor);
    canvas().text({left_ - 16.0, y}, tick.label, {kTickSizePx, Anchor::end});
  }
  canvas().text({left_ + area_.width / 2.0, bottom + 86.0}, x_label, {kLabelSizePx, Anchor::middle});
  canvas().text({36, kTopMarginPx + area_.height / 2.0}, y_label, {kLabelSizePx, Anchor::middle, true});
  canvas().text({left_ - 2.0, 40}, title, {size_to_fit(title, width_ - left_ - kSideGapPx)});
}

void Plot::draw_color_bar(const ColorScale& scale, const std::string& label) {
  constexpr int kBarPx = 36;
  const int left = left_ + area_.width + kSideGapPx, height = side_height_px(area_.height);
  const double per_pixel = (scale.high - scale.low) / height;
  for (int y = 0; y < height; ++y) {
    canvas().fill(left, kTopMarginPx + y, kBarPx, 1, scale.at(scale.high - (y + 0.5) * per_pixel));
  }
  draw_box(left, kTopMarginPx, kBarPx, height);
  const AxisTicks ticks = upright_ticks(scale.low, scale.high, height);
  for (const AxisTick& tick : ticks) {
    const double y = kTopMarginPx + (scale.high - tick.value) / per_pixel;
    canvas().fill(left + kBarPx, static_cast<int>(std::lround(y)) - 1, kTickLengthPx, kRulePx, kInkColor);
    canvas().text({left + kBarPx + 16.0, y}, tick.label, {kTickSizePx});
  }
  canvas().text({left + kBarPx + 50.0 + widest_tick_px(ticks), kTopMarginPx + height / 2.0}, label,
                {kLabelSizePx, Anchor::middle, true});
}

int Plot::legend_margin_px(const std::vector<LegendEntry>& entries, int plot_height_px) {
  const size_t rows = legend_rows(plot_height_px);
  return kSideGapPx + static_cast<int>((entries.size() + rows - 1) / rows) * legend_column_px(entries);
}

void Plot::draw_legend(const std::vector<LegendEntry>& entries) {
  const size_t rows = legend_rows(area_.height);
  const int column_px = legend_column_px(entries);
  for (size_t i = 0; i < entries.size(); ++i) {
    const int left = left_ + area_.width + kSideGapPx + static_cast<int>(i / rows) * column_px;
    const int top = kTopMarginPx + static_cast<int>(i % rows) * kLegendRowPx;
    canvas().fill(left, top, kLegendSwatchPx, kLegendSwatchPx, entries[i].color);
    if (entries[i].is_hollow) canvas().fill(left + 6, top + 6, kLegendSwatchPx - 12, kLegendSwatchPx - 12, kPaperColor);
    draw_box(left, top, kLegendSwatchPx, kLegendSwatchPx);
    canvas().text({left + kLegendSwatchPx + 10.0, top + kLegendSwatchPx / 2.0}, entries[i].label, {kLegendSizePx});
  }
}

}  // namespace rfsim
