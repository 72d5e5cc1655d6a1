#pragma once

#include <functional>
#include <string>
#include <vector>

#include "io/picture/figure.hpp"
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
  std::vector<LegendEntry> categories;
  ColorScale scale;
  double resolution = 1;     ///< The smallest difference worth showing.
  std::string prediction{};  ///< `traced` or `expected`; empty for what is neither.

  [[nodiscard]] std::string heading() const {
    return prediction.empty() || name.starts_with(prediction) ? title : title + ", " + prediction;
  }
};

/// The path gain that the scene predicts comes first.
std::vector<MapLayer> map_layers(const Scene& scene, const MapResults& map, const NetworkMaps& network);

inline constexpr double kWidestScaleDb = 100;

/// A scale with round ends that spans nearly all the values, but at most `widest` below the top.
ColorScale scale_for(std::vector<float> values, double widest);

/// Such a job has no reference signal, so people are shown its received power in place of RSRP.
bool is_wifi_job(const Scene& scene);

}  // namespace rfsim
