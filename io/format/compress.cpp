#include "io/format/compress.hpp"

#include <libdeflate.h>

#include <memory>
#include <new>

namespace rfsim {

std::string zlib_compressed(std::string_view bytes) {
  const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> compressor(
      libdeflate_alloc_compressor(1), libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  const size_t bound = libdeflate_zlib_compress_bound(compressor.get(), bytes.size());
  const auto buffer = std::make_unique_for_overwrite<char[]>(bound);
  return {buffer.get(), libdeflate_zlib_compress(compressor.get(), bytes.data(), bytes.size(), buffer.get(), bound)};
}

}  // namespace rfsim
