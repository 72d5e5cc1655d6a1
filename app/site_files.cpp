#include "app/site_files.hpp"

#include <fstream>

#include "io/format/checksum.hpp"
#include "io/format/output_file.hpp"

namespace rfsim {
namespace {

uint64_t checksum_of_words(const std::vector<uint64_t>& words) {
  Checksum sum;
  sum.add(bytes_of(words));
  return sum.value();
}

}  // namespace

SiteFiles::SiteFiles(const std::filesystem::path& out, const std::string& fingerprint, double spare_bytes)
    : root_(out / ".rfsim-sites"), folder_(root_ / fingerprint), spare_bytes_(spare_bytes) {
  if (!std::filesystem::exists(folder_)) remove_all();
}

void SiteFiles::wait() {
  if (saving_.valid()) saving_.wait();
}

std::vector<uint64_t> SiteFiles::read(size_t number) const {
  const std::filesystem::path file = folder_ / std::to_string(number);
  std::error_code absent;
  const uintmax_t bytes = std::filesystem::file_size(file, absent);
  if (absent || bytes < sizeof(uint64_t)) return {};
  std::vector<uint64_t> words(bytes / sizeof(uint64_t));
  std::ifstream(file, std::ios::binary)
      .read(reinterpret_cast<char*>(words.data()), static_cast<std::streamsize>(bytes_of(words).size()));
  const uint64_t checksum = words.back();
  words.pop_back();
  if (checksum != checksum_of_words(words)) words.clear();
  return words;
}

bool SiteFiles::has(size_t number) {
  return !read(number).empty();
}

std::vector<uint64_t> SiteFiles::load(size_t number) {
  std::vector<uint64_t> words = read(number);
  if (words.empty()) throw std::runtime_error(folder_.string() + " was changed during the run");
  return words;
}

void SiteFiles::save(size_t number, std::vector<uint64_t> words) {
  wait();
  // A site that cannot be saved is only traced again, so no failure here is passed on.
  saving_ = std::async(std::launch::async, [this, number, words = std::move(words)] {
    if (static_cast<double>(std::filesystem::space(root_.parent_path()).available) <
        spare_bytes_ + static_cast<double>(bytes_of(words).size()))
      return;
    std::filesystem::create_directory(root_);
    std::filesystem::create_directory(folder_);
    OutputFile file(folder_ / std::to_string(number));
    file.append(bytes_of(words));
    file.append(bytes_of(std::array{checksum_of_words(words)}));
    file.close();
  });
}

void SiteFiles::remove_all() {
  wait();
  std::error_code ignored;
  std::filesystem::remove_all(root_, ignored);
}

}  // namespace rfsim
