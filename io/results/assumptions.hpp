#pragma once
// What a run says of its clutter: which data placed it, and what was assumed beyond that.

#include "rfsim/scene.hpp"

namespace rfsim {

struct ClutterAccount {
  std::string kind;  ///< As a scene spells it.
  std::vector<std::string> from_data;
  std::string assumed;  ///< "" for nothing.

  /// In one line, for a scene that has clutter.
  [[nodiscard]] std::string text() const;
};

ClutterAccount clutter_account(const Scene& scene);

}  // namespace rfsim
