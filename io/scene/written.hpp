#pragma once

#include "io/scene/override.hpp"

namespace rfsim {

/// `transmitters:` or `receivers:`. Overrides can choose the rows of a table as they do the items of a list.
class DeviceSection {
 public:
  explicit DeviceSection(Node written) : written_(std::move(written)) {}

  /// Of an override whose key leads into the section.
  void apply(const std::shared_ptr<const Override>& change);
  /// Reads a table now, if this is one, and keeps its rows.
  void keep_rows();

  /// The rows, where they are kept; else the section.
  [[nodiscard]] const Node& node() const { return rows_.is_list() ? rows_ : written_; }
  [[nodiscard]] const Node& as_written() const { return written_; }
  [[nodiscard]] bool has_changed_rows() const { return !row_changes_.empty(); }
  /// From reading the rows that are kept.
  [[nodiscard]] const Warnings& warnings() const { return warnings_; }

 private:
  Node written_;
  std::vector<std::shared_ptr<const Override>> row_changes_;
  Node rows_;  ///< Null until they are kept; then with `row_changes_` made.
  Warnings warnings_;
};

/// A scene as its user wrote it, with the overrides so far. Copies share the devices, which may be very many.
struct WrittenScene {
  Node root;  ///< Without the devices.
  std::shared_ptr<const DeviceSection> transmitters, receivers;
  std::filesystem::path file;    ///< Empty if it came as text.
  std::filesystem::path folder;  ///< What file names in overrides are relative to.
  Warnings warnings;             ///< From migrating it.

  void apply(std::vector<Override> changes);
};

}  // namespace rfsim
