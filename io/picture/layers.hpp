#pragma once

#include <functional>
#include <string>
#include <vector>

#include "io/picture/figure.hpp"
#include "io/picture/map_views.hpp"
#include "rfsim/results.hpp"

namespace rfsim {

/// One [y, x] map as people see it, in pictures, the report and GeoTIFFs.
struct MapLayer {
  std::string name;  ///< Of its files.
  std::string title;
  std::string unit;
  /// Of a cell by its flat index; NaN for none. Refers to the results that the layer was made from.
  std::function<float(size_t)> value;
  /// If not empty, values are indices into this, and `scale` is unused.
  std::vector<LegendEntry> categories{};
  ColorScale scale{};
  double resolution = 1;            ///< The smallest difference worth showing.
  std::string prediction{};         ///< `traced` or `expected`; empty for what is neither.
  const MapResults* map = nullptr;  ///< For its grid and its indoor cells.
  std::string view{};               ///< MapView::label.
  double frequency_hz = 0;          ///< Of its band, if it shows only one.
  bool is_main = false;             ///< Every view has it, and it goes into the KMZ file.

  [[nodiscard]] Color color_of(float of) const {
    return categories.empty() ? scale.at(of) : categories[static_cast<size_t>(of)].color;
  }
  /// Its categories, or its classes from the highest down; none for a continuous scale.
  [[nodiscard]] std::vector<LegendEntry> legend() const;

  [[nodiscard]] std::string heading() const {
    return prediction.empty() || name.starts_with(prediction) ? title : title + ", " + prediction;
  }
};

/// The path gain that the scene predicts comes first.
std::vector<MapLayer> map_layers(const Outcome& outcome);

/// A layer of differences in dB, with a scale that is even about zero.
MapLayer change_layer(const std::string& name, const std::string& title, const MapResults& map,
                      std::function<float(size_t)> value);

/// The values of such a layer. It is NaN where there is a signal neither before nor after.
inline constexpr float kSignalLost = 0, kSignalKept = 1, kSignalGained = 2;
MapLayer coverage_change_layer(const MapResults& map, const std::vector<float>& levels_before,
                               const std::vector<float>& levels_after);

inline constexpr double kWidestScaleDb = 100;

/// A scale with round ends that spans nearly all the values, but at most `widest` below the top.
ColorScale scale_for(std::vector<float> values, double widest);

}  // namespace rfsim
