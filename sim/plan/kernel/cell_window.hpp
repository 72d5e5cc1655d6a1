#pragma once

#include "geometry/kernel/portable.hpp"

namespace rfsim {

/// A rectangle of a map's cells.
struct CellWindow {
  uint32_t first_column = 0, first_row = 0, columns = 0, rows = 0;

  [[nodiscard]] RF_HD size_t cells() const { return size_t{columns} * rows; }
  [[nodiscard]] RF_HD uint32_t column_of(uint64_t own) const {
    return first_column + static_cast<uint32_t>(own) % columns;
  }
  [[nodiscard]] RF_HD uint32_t row_of(uint64_t own) const { return first_row + static_cast<uint32_t>(own) / columns; }
  [[nodiscard]] RF_HD bool holds(uint32_t column, uint32_t row) const {
    return column - first_column < columns && row - first_row < rows;
  }
};

/// The outer part of a window that was cut off, from which what lies beyond is judged. In cells.
struct Rim {
  float column = 0, row = 0, inner_radius = kFar;

  [[nodiscard]] RF_HD float squared_distance(uint32_t x, uint32_t y) const {
    return square(static_cast<float>(x) - column) + square(static_cast<float>(y) - row);
  }
  [[nodiscard]] RF_HD bool holds(uint32_t x, uint32_t y) const {
    return std::sqrt(squared_distance(x, y)) > inner_radius;
  }
};

}  // namespace rfsim
