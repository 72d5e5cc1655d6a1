#pragma once

#include "io/format/npy.hpp"
#include "rfsim/job.hpp"

namespace rfsim {

/// The outcomes that one file holds: one alone, or all the time steps of a run.
struct Steps {
  std::vector<const Outcome*> outcomes;
  std::optional<double> step_s{};  ///< Set for time steps.

  static Steps of(const Outcome& first) {
    Steps steps{{&first}, first.scene.time.value().step_s};
    for (const Outcome& later : first.later_steps) steps.outcomes.push_back(&later);
    return steps;
  }
  static std::string file_of_steps(const std::string& name) { return "steps_" + name; }
  /// Those of the map arrays that get a file for all steps.
  static bool has_map_array(std::string_view name) {
    return name == "power_dbm" || name == "rsrp_dbm" || name == "sinr_db" || name == "best_server";
  }

  [[nodiscard]] std::string file(const std::string& name) const { return step_s ? file_of_steps(name) : name; }
  [[nodiscard]] ArrayShape shape_of(ArrayShape one) const {
    if (step_s) one.insert(one.begin(), outcomes.size());
    return one;
  }
};

}  // namespace rfsim
