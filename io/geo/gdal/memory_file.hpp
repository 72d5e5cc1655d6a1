#pragma once

#include <cpl_vsi.h>
#include <fmt/core.h>

#include <atomic>
#include <cstdint>
#include <string>

namespace rfsim {

/// A file in GDAL's memory.
class MemoryFile {
 public:
  /// For GDAL to write. It remembers archives by name, so none is used twice.
  explicit MemoryFile(const std::string& extension) {
    static std::atomic<uint64_t> count = 0;
    name_ = fmt::format("/vsimem/rfsim_{}{}", ++count, extension);
  }
  MemoryFile(std::string content, const std::string& extension) : MemoryFile(extension) {
    content_ = std::move(content);
    VSIFCloseL(VSIFileFromMemBuffer(name_.c_str(), reinterpret_cast<GByte*>(content_.data()), content_.size(), FALSE));
  }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { VSIUnlink(name_.c_str()); }

  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  std::string content_, name_;
};

}  // namespace rfsim
