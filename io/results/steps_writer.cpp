#include "io/results/steps_writer.hpp"

#include "io/results/map_arrays.hpp"

namespace rfsim {

void StepsWriter::add(const Outcome& step) {
  if (step.results.paths) {
    if (!channels_) channels_.emplace(folder_, step.scene, time_);
    channels_->add(step);
  }
  if (!step.results.map) return;
  const auto append = [&]<class Value>(MapArray array, const std::vector<Value>& values) {
    if (!array.is_in_steps) return;
    array.shape.insert(array.shape.begin(), time_.count);
    const auto file = maps_
                          .try_emplace(array.name, std::in_place_type<NpyWriter<Value>>,
                                       folder_ / file_of_steps(array.name + ".npy"), array.shape)
                          .first;
    std::get<NpyWriter<Value>>(file->second).append(values);
  };
  for_each_map_array(map_views(step).front(), append);
}

void StepsWriter::close() {
  if (channels_) channels_->close();
  for (auto& file : maps_) std::visit([](auto& writer) { writer.close(); }, file.second);
}

}  // namespace rfsim
