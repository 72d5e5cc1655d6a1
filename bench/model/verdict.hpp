#pragma once

#include <string>
#include <vector>

#include "bench/record/record.hpp"

namespace rfsim::bench {

/// `saturated` alone is for the CPU, whose caches are not modelled.
enum class Regime { start_up_bound, underfilled, in_l1, in_l2, in_dram, saturated };

/// In the order of `Regime`.
const std::vector<std::string>& regime_names();

struct Verdict {
  Regime regime = Regime::saturated;
  std::string evidence;

  [[nodiscard]] const std::string& name() const { return regime_names()[static_cast<size_t>(regime)]; }
};

/// What limits a measured point.
Verdict judge(const Record& record, const Point& point);

/// The solver's share of a job that also has to load, build, start the device, upload and download.
double share_of_cold_job(const Record& record, const Point& point);

}  // namespace rfsim::bench
