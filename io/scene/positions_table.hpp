#pragma once

#include "io/scene/table.hpp"

namespace rfsim {

/// Reads a table with a position in each row, besides the `other` columns.
Table read_positions_table(const Node& section, std::vector<ColumnSpec> other, Warnings& warnings);

/// Takes a row's position out of it, in the form that Landscape::position reads. A row with neither `z` nor `height`
/// gets the section's `height`.
Node take_position(Node& row, const Node& section);

}  // namespace rfsim
