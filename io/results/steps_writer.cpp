#include "io/results/steps_writer.hpp"

#include "io/results/map_arrays.hpp"

namespace rfsim {

bool StepsWriter::has_map_array(std::string_view name) {
  return name == "power_dbm" || name == "rsrp_dbm" || name == "sinr_db" || name == "best_server";
}

void StepsWriter::add(const Outcome& step) {
  if (step.results.paths) {
    if (!channels_) channels_.emplace(folder_, step.scene, time_);
    channels_->add(step);
  }
  if (!step.results.map) return;
  const auto append = [&]<class Value>(const std::string& name, ArrayShape shape, const std::vector<Value>& values) {
    if (!has_map_array(name)) return;
    shape.insert(shape.begin(), time_.count);
    const auto append_to = [&](auto& files) {
      files.try_emplace(name, folder_ / file_of_steps(name + ".npy"), shape).first->second.append(values);
    };
    if constexpr (std::is_same_v<Value, float>) append_to(levels_);
    if constexpr (std::is_same_v<Value, int32_t>) append_to(servers_);
  };
  for_each_map_array(map_views(step).front(), append);
}

void StepsWriter::close() {
  if (channels_) channels_->close();
  for (auto& file : levels_) file.second.close();
  for (auto& file : servers_) file.second.close();
}

}  // namespace rfsim
