#pragma once

#include <cstdint>
#include <string_view>

namespace rfsim {

/// A CRC-32 of all that is added, to notice accidental differences.
class Checksum {
 public:
  void add(uint64_t word);
  /// With their count, so that it matters where one piece ends and the next begins.
  void add(std::string_view bytes);
  [[nodiscard]] uint32_t value() const { return value_; }

 private:
  uint32_t value_ = 0;
};

}  // namespace rfsim
