#pragma once

#include "io/results/summary.hpp"
#include "rfsim/job.hpp"

namespace rfsim {

/// What differs between the summaries of two runs, with a warning for each setting that changes what their levels mean.
DifferenceNotes compare_settings(const Json& before, const Json& after);

/// On one line, with long values cut short.
std::string change_in_words(const SettingChange& change);

}  // namespace rfsim
