#pragma once

#include <string>
#include <vector>

#include "io/picture/canvas.hpp"

namespace rfsim {

/// The values that a plot spans, and its size in pixels.
struct PlotArea {
  double min_x = 0, min_y = 0, max_x = 1, max_y = 1;
  int width = 0, height = 0;

  /// Relative to the plot's top left corner.
  [[nodiscard]] Pixel pixel_of(double x, double y) const {
    return {(x - min_x) / (max_x - min_x) * width, (max_y - y) / (max_y - min_y) * height};
  }
  [[nodiscard]] bool contains(double x, double y) const { return x >= min_x && x <= max_x && y >= min_y && y <= max_y; }
};

struct AxisTick {
  double value;
  std::string label;
};
using AxisTicks = std::vector<AxisTick>;

struct LegendEntry {
  std::string label;
  Color color;
  bool is_hollow = false;
};

/// A plot with room around it for a title, axes, and a colour bar or legend on the right.
class Plot {
 public:
  /// With ticks at round numbers.
  Plot(const PlotArea& area, int right_margin_px);
  Plot(const PlotArea& area, int right_margin_px, AxisTicks x_ticks, AxisTicks y_ticks);
  virtual ~Plot() = default;

  [[nodiscard]] virtual Drawing& canvas() = 0;
  [[nodiscard]] Pixel pixel_of(double x, double y) const;

  void draw_grid();
  void draw_axes(const std::string& title, const std::string& x_label, const std::string& y_label);
  void draw_color_bar(const ColorScale& scale, const std::string& label);
  void draw_legend(const std::vector<LegendEntry>& entries);

  static constexpr int kColorBarMarginPx = 240, kPlainMarginPx = 60;
  static int legend_margin_px(const std::vector<LegendEntry>& entries, int plot_height_px);

 protected:
  static constexpr int kTopMarginPx = 80, kBottomMarginPx = 125;

  PlotArea area_;
  AxisTicks x_ticks_, y_ticks_;
  int left_, width_, height_;

 private:
  void draw_box(int left, int top, int width, int height);
};

/// A plot in pixels.
class Figure final : public Plot {
 public:
  using Plot::Plot;

  [[nodiscard]] Canvas& canvas() override { return canvas_; }
  /// The pixels of one row of the plot, counted from its top.
  [[nodiscard]] Color* plot_row(int y) { return canvas_.row(kTopMarginPx + y) + left_; }

 private:
  Canvas canvas_{width_, height_};
};

/// Round numbers between two values, at least `least_gap_px` apart.
AxisTicks axis_ticks(double low, double high, int length_px, int least_gap_px);

/// The smallest of 1, 2 and 5 times a power of ten that is at least `at_least`.
double round_step(double at_least);

/// A name cut to a length that fits a label.
std::string short_label(const std::string& name);

}  // namespace rfsim
