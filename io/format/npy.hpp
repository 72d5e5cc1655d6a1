#pragma once
// NumPy's .npy format, version 1.0: little-endian, C order.

#include <atomic>
#include <complex>
#include <span>
#include <vector>

#include "io/format/output_file.hpp"

namespace rfsim {

using ArrayShape = std::vector<uint64_t>;

/// Writes an array piece by piece, so that it never has to fit in memory. Value is float, double, their complex
/// types, uint8_t or int32_t.
template <class Value>
class NpyWriter {
 public:
  NpyWriter(const std::filesystem::path& path, const ArrayShape& shape);

  /// Adds the next values in C order.
  void append(std::span<const Value> values);
  /// Instead of `append`: writes values from a flat index on. Threads may write separate ranges at once.
  void write_at(uint64_t index, std::span<const Value> values);
  /// Throws unless as many values were written as the shape holds.
  void close();

 private:
  OutputFile file_;
  uint64_t header_bytes_ = 0;
  uint64_t size_ = 1;
  std::atomic<uint64_t> written_ = 0;
};

/// Reads what `write_npy` wrote, of float, uint8_t or int32_t. Throws InputError unless it has this type and shape.
template <class Value>
std::vector<Value> read_npy(const std::filesystem::path& path, const ArrayShape& shape);

/// The whole of such a file.
std::string npy_bytes(const ArrayShape& shape, const std::vector<int32_t>& values);

template <class Value>
void write_npy(const std::filesystem::path& path, const ArrayShape& shape, const std::vector<Value>& values) {
  NpyWriter<Value> writer(path, shape);
  writer.append(values);
  writer.close();
}

}  // namespace rfsim
