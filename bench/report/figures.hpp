#pragma once
// The charts of a sweep's report. One without data draws nothing.

#include "bench/model/model.hpp"
#include "bench/report/chart.hpp"

namespace rfsim::bench {

/// Measured segments per second against rays, or against the triangles of a family of scenes.
Series throughput_by_rays(const Record& record, const Setup& setup, const std::string& name);
Series throughput_by_size(const Record& record, const std::string& family, const Setup& setup, const std::string& name);
/// Seconds from a cold start against rays.
Series whole_job_by_rays(const Record& record, const std::string& mode, const std::string& name);

Chart rays_chart(const Record& record);
Chart size_chart(const Record& record);
TileChart regime_chart(const Record& record);
Chart working_set_chart(const Record& record);
Chart policy_chart(const Record& record);
Chart launches_chart(const Record& record);
Chart depth_chart(const Record& record);
Chart whole_job_chart(const Record& record);
Chart cards_chart(const Record& record, const Model& model);
Chart duel_chart(const Record& record, const Model& model);
Chart validation_chart(const Model& model);

}  // namespace rfsim::bench
