#pragma once

#include <deque>
#include <optional>

#include "io/format/npy.hpp"
#include "rfsim/job.hpp"

namespace rfsim {

/// The name of the file that holds all time steps of what another has for time 0.
inline std::string file_of_steps(const std::string& name) {
  return "steps_" + name;
}

/// paths.csv, receivers.csv and, with a channel, its responses: of one outcome, or of each of some time steps in turn.
class ChannelFiles {
 public:
  ChannelFiles(const std::filesystem::path& folder, const Scene& scene, std::optional<TimeSteps> time);

  void add(const Outcome& outcome);
  void close();

 private:
  void add_responses(const Outcome& outcome);

  std::optional<TimeSteps> time_;
  uint32_t added_ = 0;
  OutputFile paths_, receivers_;
  std::optional<NpyWriter<float>> delays_;
  std::deque<NpyWriter<std::complex<float>>> responses_;
};

/// Those files for one outcome.
void write_channel_files(const std::filesystem::path& folder, const Outcome& outcome);

}  // namespace rfsim
