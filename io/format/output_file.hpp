#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

namespace rfsim {

/// A new file, written without buffering. Every failure throws, naming the file and the cause.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void append(std::string_view bytes);
  /// May be called from several threads at once. It does not move the end that `append` writes at.
  void write_at(uint64_t offset, std::string_view bytes) const;
  /// Call this last: some file systems report a full disk only here.
  void close();

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  int descriptor_ = -1;
  uint64_t appended_ = 0;
};

void write_file(const std::filesystem::path& path, std::string_view bytes);

/// The memory of a vector or span.
template <class Values>
std::string_view bytes_of(const Values& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(typename Values::value_type)};
}

}  // namespace rfsim
