#pragma once
// Charts as self-contained SVG.

#include <string>
#include <vector>

#include "bench/record/statistics.hpp"

namespace rfsim::bench {

struct Series {
  enum class Style { measured, predicted, dots };

  std::string name;
  std::vector<XY> points{};
  Style style = Style::measured;  ///< Predictions are dashed.
  std::vector<double> spreads{};  ///< Relative, one per point, drawn as bars; may be empty.
  bool shares_colour = false;     ///< With the series before it.
};

/// A labelled horizontal line.
struct Level {
  std::string name;
  double y = 0;
};

/// Both axes are logarithmic.
struct Chart {
  std::string title, x_label, y_label;
  std::vector<Series> series{};
  std::vector<Level> levels{};

  /// Empty if no series has two points.
  [[nodiscard]] std::string svg() const;
};

/// Times as bars on a logarithmic axis.
struct BarChart {
  struct Bar {
    std::string label;
    double ms = 0;
    bool is_predicted = false;
  };

  std::string title;
  std::vector<Bar> bars{};

  // Empty without bars.
  [[nodiscard]] std::string svg() const;
  [[nodiscard]] std::string text() const;
};

/// A grid of coloured tiles.
struct TileChart {
  struct Tile {
    size_t column = 0, row = 0, kind = 0;
    std::string text, subtext, tooltip;
  };

  std::string title, x_label, y_label;
  std::vector<std::string> columns{}, rows{};  ///< Row 0 is at the bottom.
  std::vector<std::string> kinds{};
  std::vector<Tile> tiles{};

  [[nodiscard]] std::string svg() const;
};

}  // namespace rfsim::bench
