#include "io/format/npy.hpp"

#include <fmt/core.h>

#include <bit>
#include <fstream>
#include <numeric>
#include <stdexcept>
#include <string>
#include <type_traits>

#include "base/files.hpp"

namespace rfsim {
namespace {

static_assert(std::endian::native == std::endian::little);

template <class Value>
constexpr char npy_kind() {
  if (std::is_floating_point_v<Value>) return 'f';
  if (std::is_integral_v<Value>) return std::is_signed_v<Value> ? 'i' : 'u';
  return 'c';
}

std::string npy_header(char kind, size_t value_bytes, const ArrayShape& shape) {
  constexpr size_t kPrefixBytes = 10, kAlignment = 64;
  std::string extents;
  for (const uint64_t extent : shape) extents += fmt::format("{}, ", extent);
  std::string text = fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({}), }}",
                                 value_bytes == 1 ? '|' : '<', kind, value_bytes, extents);
  text.append(kAlignment - 1 - (kPrefixBytes + text.size()) % kAlignment, ' ');
  text += '\n';
  return std::string("\x93NUMPY\x01\x00", 8) + static_cast<char>(text.size() & 0xff) +
         static_cast<char>(text.size() >> 8) + text;
}

}  // namespace

template <class Value>
NpyWriter<Value>::NpyWriter(const std::filesystem::path& path, const ArrayShape& shape) : file_(path) {
  const std::string header = npy_header(npy_kind<Value>(), sizeof(Value), shape);
  file_.append(header);
  header_bytes_ = header.size();
  for (const uint64_t extent : shape) size_ *= extent;
}

template <class Value>
void NpyWriter<Value>::append(std::span<const Value> values) {
  write_at(written_, values);
}

template <class Value>
void NpyWriter<Value>::write_at(uint64_t index, std::span<const Value> values) {
  if (index + values.size() > size_) throw std::logic_error("values written past the end of an array");
  file_.write_at(header_bytes_ + index * sizeof(Value), bytes_of(values));
  written_ += values.size();
}

template <class Value>
void NpyWriter<Value>::close() {
  if (written_ != size_) throw std::logic_error(fmt::format("an array got {} of {} values", written_.load(), size_));
  file_.close();
}

template <class Value>
std::vector<Value> read_npy(const std::filesystem::path& path, const ArrayShape& shape) {
  const std::string header = npy_header(npy_kind<Value>(), sizeof(Value), shape);
  const double count = std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies<double>());
  const auto bytes = static_cast<double>(checked_file_size(path, UINT64_MAX));
  if (read_start(path, header.size()) != header || bytes != static_cast<double>(header.size()) + count * sizeof(Value))
    throw InputError({path.string()}, "this is not the array that rfsim wrote with the summary.json beside it");
  std::vector<Value> values(static_cast<size_t>(count));
  std::ifstream file(path, std::ios::binary);
  if (!file.seekg(std::ssize(header)).read(reinterpret_cast<char*>(values.data()), std::ssize(bytes_of(values))))
    throw InputError({path.string()}, "it cannot be read");
  return values;
}

std::string npy_bytes(const ArrayShape& shape, const std::vector<int32_t>& values) {
  return npy_header(npy_kind<int32_t>(), sizeof(int32_t), shape).append(bytes_of(values));
}

template std::vector<float> read_npy(const std::filesystem::path&, const ArrayShape&);
template std::vector<uint8_t> read_npy(const std::filesystem::path&, const ArrayShape&);
template std::vector<int32_t> read_npy(const std::filesystem::path&, const ArrayShape&);

template class NpyWriter<float>;
template class NpyWriter<double>;
template class NpyWriter<std::complex<float>>;
template class NpyWriter<std::complex<double>>;
template class NpyWriter<uint8_t>;
template class NpyWriter<int32_t>;

}  // namespace rfsim
