#pragma once

#include <cstdint>
#include <string_view>

#include "rfsim/scene.hpp"

namespace rfsim {

/// A quick 64-bit hash, to notice accidental differences.
class Checksum {
 public:
  void add(uint64_t word) {
    value_ = (value_ ^ word) * 0x9E3779B97F4A7C15;
    value_ ^= value_ >> 29;
  }
  void add(std::string_view bytes);
  [[nodiscard]] uint64_t value() const { return value_; }

 private:
  uint64_t value_ = 1;
};

/// Equal for scenes that ask for the same work apart from rays, depth and launch sizes, wherever their files lie.
uint64_t scene_fingerprint(const Scene& scene);

}  // namespace rfsim
