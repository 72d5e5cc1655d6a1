#pragma once
// A sweep in words and tables.

#include <string>
#include <vector>

#include "bench/model/model.hpp"
#include "bench/record/statistics.hpp"
#include "bench/report/table.hpp"

namespace rfsim::bench {

/// Plain sentences. Those that rest on the model begin with "Predicted".
std::vector<std::string> findings(const Record& record, const Model& model);

/// The time of `a` over that of `b` against rays, where both were measured.
std::vector<XY> time_ratio_along_rays(const Record& record, const Setup& a, const Setup& b);

/// For each searched job, the adaptive launch's time over that of the best one found.
std::vector<double> adaptive_over_best(const Record& record);

/// For each cold job timed on both back ends, the time of `--backend auto`'s choice over that of the faster.
std::vector<double> auto_over_best(const Record& record);

// A table without rows has nothing to show.

/// The scene and ray axes on the main back end.
Table overview_table(const Record& record);
Table all_points_table(const Record& record);
Table start_up_table(const Record& record);
Table cold_table(const Record& record);
Table launch_table(const Record& record);
Table model_error_table(const Model& model);
Table counter_table(const Record& record);

}  // namespace rfsim::bench
