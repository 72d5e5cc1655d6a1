#pragma once

#include <filesystem>

namespace rfsim {

/// Whether a driver shows an NVIDIA GPU to this process. Unlike asking the driver, it takes no time and no toolkit.
inline bool has_gpu_device_node() {
  std::error_code unknown;
  const auto present = [&](const char* node) { return std::filesystem::exists(node, unknown); };
  // The second is WSL's, and the third a Jetson's.
  return present("/dev/nvidiactl") || present("/dev/dxg") || present("/dev/nvmap");
}

}  // namespace rfsim
