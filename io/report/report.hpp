#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "io/report/packing.hpp"
#include "io/results/summary.hpp"
#include "rfsim/job.hpp"

namespace rfsim {

/// report.html: one page that works offline and stays under 15 MB.
class Report {
 public:
  /// Does the slow part, so that it can run beside other writing. The arguments must outlive the report.
  Report(const Outcome& outcome, const PlanView& plan, const std::vector<MapLayer>& layers);

  /// Pictures of the measurements are taken from the same folder.
  void write(const std::filesystem::path& path, const Json& summary) const;

 private:
  void pack_layers(uint32_t step);
  [[nodiscard]] size_t packed_bytes() const;
  [[nodiscard]] std::vector<std::string> thinning_notes() const;
  [[nodiscard]] Json page_data(const Json& summary) const;

  const Outcome& outcome_;
  const std::vector<MapLayer>& layers_;
  PlotArea area_;
  ThinnedGrid grid_;
  std::vector<std::string> packed_layers_;
  PackedShapes triangles_, walls_, receivers_;
  std::string terrain_;
};

}  // namespace rfsim
