#include "io/format/checksum.hpp"

#include <libdeflate.h>

namespace rfsim {

void Checksum::add(uint64_t word) {
  value_ = libdeflate_crc32(value_, &word, sizeof word);
}

void Checksum::add(std::string_view bytes) {
  add(bytes.size());
  if (!bytes.empty()) value_ = libdeflate_crc32(value_, bytes.data(), bytes.size());  // A null pointer would reset it.
}

}  // namespace rfsim
