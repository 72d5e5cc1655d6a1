#pragma once
// The small CSV files of a run.

#include <array>

#include "rfsim/job.hpp"

namespace rfsim {

std::string transmitters_csv(const Scene& scene);
std::string profiles_csv(const Scene& scene, const std::vector<LinkProfile>& profiles);
std::string profile_picture_name(size_t transmitter, size_t receiver);

struct TransmitterChange {
  std::string name;
  bool kept;
  std::array<double, 2> before, after;  ///< The azimuth, and the tilt that was chosen.
};

/// Of an outcome with an optimisation: one for each transmitter that it started from.
std::vector<TransmitterChange> transmitter_changes(const Outcome& outcome);
std::string changes_csv(const Outcome& outcome);

}  // namespace rfsim
