#pragma once

#include "rfsim/kernel/vec.hpp"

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

}  // namespace rfsim
