#pragma once
// The tables of a sweep's report. One without rows has nothing to show.

#include "bench/model/model.hpp"
#include "bench/report/table.hpp"

namespace rfsim::bench {

/// The scene and ray axes on the main back end.
Table overview_table(const Record& record);
Table all_points_table(const Record& record);
Table start_up_table(const Record& record);
Table cold_table(const Record& record);
Table launch_table(const Record& record);
Table model_error_table(const Model& model);
Table counter_table(const Record& record);

/// The user's job on each card.
Table forecast_table(const Record& record, const Model& model);
/// Measured and predicted, for the jobs that the model was not fitted to.
Table job_error_table(const Record& record, const Model& model);
/// The solver of each generated job on some cards.
Table jobs_by_card_table(const Record& record, const Model& model);
/// Where the time of the held-out jobs goes.
Table pass_table(const Record& record, const Model& model);
Table pass_search_table(const Record& record);

}  // namespace rfsim::bench
