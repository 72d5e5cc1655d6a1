#pragma once

#include <map>
#include <optional>

#include "io/results/path_tables.hpp"

namespace rfsim {

/// Writes the files that hold all time steps of a run. It takes a step at a time, so that none need be kept.
class StepsWriter {
 public:
  StepsWriter(std::filesystem::path folder, TimeSteps time) : folder_(std::move(folder)), time_(time) {}

  /// Whether a map array gets such a file.
  static bool has_map_array(std::string_view name);

  /// From time 0 on.
  void add(const Outcome& step);
  void close();

 private:
  template <class Value>
  using ArrayFiles = std::map<std::string, NpyWriter<Value>>;

  std::filesystem::path folder_;
  TimeSteps time_;
  std::optional<ChannelFiles> channels_;
  ArrayFiles<float> levels_;
  ArrayFiles<int32_t> servers_;
};

}  // namespace rfsim
