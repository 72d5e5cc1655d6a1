#pragma once

#include "io/table/table.hpp"

namespace rfsim {

/// Reads a table with a position in each row, besides the `other` columns.
Table read_positions_table(const Node& section, std::vector<ColumnSpec> other, Warnings& warnings);

/// Takes a row's position out of it, in the form that Landscape::position reads. A row with neither `z` nor `height`
/// gets the section's `height`.
Node take_position(Node& row, const Node& section);

enum class HeightsOf { masts, devices, measurements };

/// Phones and planning tools also call the altitude above the sea `Height`.
class HeightColumn {
 public:
  HeightColumn(const Table& table, const Node& section, HeightsOf kind);

  /// Whether the section's `height` holds in its place.
  [[nodiscard]] bool gives_way() const { return gives_way_; }
  void warn(Warnings& warnings) const;

 private:
  Location where_;
  std::string doubt_;
  bool gives_way_ = false;
};

}  // namespace rfsim
