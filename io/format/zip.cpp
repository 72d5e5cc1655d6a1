#include "io/format/zip.hpp"

#include <minizip/zip.h>

#include <cerrno>

namespace rfsim {

void write_zip(const std::filesystem::path& file, const ZipEntries& entries) {
  zipFile zip = zipOpen64(file.c_str(), APPEND_STATUS_CREATE);
  bool is_whole = zip != nullptr;
  zip_fileinfo info{};
  info.tmz_date = {0, 0, 0, 1, 0, 1980};  // So that a run repeats to the bit.
  for (const auto& [name, bytes] : entries) {
    is_whole = is_whole &&
               zipOpenNewFileInZip(zip, name.c_str(), &info, nullptr, 0, nullptr, 0, nullptr,
                                   name.ends_with(".png") ? 0 : Z_DEFLATED, 1) == ZIP_OK &&
               zipWriteInFileInZip(zip, bytes.data(), static_cast<unsigned>(bytes.size())) == ZIP_OK &&
               zipCloseFileInZip(zip) == ZIP_OK;
  }
  if (zip == nullptr || zipClose(zip, nullptr) != ZIP_OK || !is_whole)
    throw std::system_error(errno, std::generic_category(), "cannot write " + file.string());
}

}  // namespace rfsim
