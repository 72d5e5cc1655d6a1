#pragma once

#include "rfsim/job.hpp"

namespace rfsim {

enum class JobKind { plain, calibration, optimization };

JobKind kind_of(const Outcome& outcome);

struct PlannedFile {
  std::string name;
  double bytes = 0;  ///< 0 where the size depends on the results.
};

/// The files that a run of this scene will write.
std::vector<PlannedFile> planned_files(const Scene& scene, JobKind kind);

}  // namespace rfsim
