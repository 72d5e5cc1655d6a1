#pragma once

#include <nanobind/nanobind.h>

#include "rfsim/job.hpp"
#include "sim/analysis/responses.hpp"

namespace rfsim {

/// A back end, and the number that CUDA has for it if it is a GPU.
struct PythonDevice {
  std::shared_ptr<Backend> backend;
  int gpu = 0;
};

/// Throws InputError for an outcome without receivers.
ChannelTable channels_of(const Outcome& outcome);

/// From the keys of a scene's `channel`, with bare numbers. Throws InputError if one is out of range.
ChannelSettings channel_settings(const nanobind::dict& keys);
nanobind::dict channel_keys(const ChannelSettings& channel);

/// `Channels` and `Device`.
void bind_channels(nanobind::module_& module);

}  // namespace rfsim
