#pragma once

#include <map>
#include <optional>
#include <variant>

#include "io/results/path_tables.hpp"

namespace rfsim {

/// Writes the files that hold all time steps of a run. It takes a step at a time, so that none need be kept.
class StepsWriter {
 public:
  StepsWriter(std::filesystem::path folder, TimeSteps time) : folder_(std::move(folder)), time_(time) {}

  /// From time 0 on.
  void add(const Outcome& step);
  void close();

 private:
  std::filesystem::path folder_;
  TimeSteps time_;
  std::optional<ChannelFiles> channels_;
  std::map<std::string, std::variant<NpyWriter<float>, NpyWriter<int32_t>, NpyWriter<uint8_t>>> maps_;
};

}  // namespace rfsim
