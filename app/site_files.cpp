#include "app/site_files.hpp"

#include <array>
#include <fstream>
#include <future>

#include "io/format/checksum.hpp"
#include "io/format/output_file.hpp"

namespace rfsim {
namespace {

constexpr const char* kSitesFolder = ".rfsim-sites";

uint64_t checksum_of_words(const std::vector<uint64_t>& words) {
  Checksum sum;
  sum.add(bytes_of(words));
  return sum.value();
}

class SiteFiles final : public SiteStore {
 public:
  SiteFiles(const std::filesystem::path& out, const std::string& fingerprint, double spare_bytes)
      : out_(out), folder_(out / kSitesFolder / fingerprint), spare_bytes_(spare_bytes) {
    if (!std::filesystem::exists(folder_)) remove_site_files(out);
  }

  bool has(size_t number) override { return !read(number).empty(); }

  std::vector<uint64_t> load(size_t number) override {
    std::vector<uint64_t> words = read(number);
    if (words.empty()) throw std::runtime_error(folder_.string() + " was changed during the run");
    return words;
  }

  void save(size_t number, std::vector<uint64_t> words) override {
    if (saving_.valid()) saving_.wait();
    // A site that cannot be saved is only traced again, so no failure here is passed on.
    saving_ = std::async(std::launch::async, [this, number, words = std::move(words)] {
      const double needed_bytes = spare_bytes_ + static_cast<double>(bytes_of(words).size());
      if (static_cast<double>(std::filesystem::space(out_).available) < needed_bytes) return;
      std::filesystem::create_directory(folder_.parent_path());
      std::filesystem::create_directory(folder_);
      OutputFile file(folder_ / std::to_string(number));
      file.append(bytes_of(words));
      file.append(bytes_of(std::array{checksum_of_words(words)}));
      file.close();
    });
  }

 private:
  /// Empty unless the file is whole.
  [[nodiscard]] std::vector<uint64_t> read(size_t number) const {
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

  std::filesystem::path out_, folder_;
  double spare_bytes_;
  std::future<void> saving_;  ///< Last, since its destructor waits for a task that uses the others.
};

}  // namespace

std::unique_ptr<SiteStore> open_site_files(const std::filesystem::path& out, const std::string& fingerprint,
                                           double spare_bytes) {
  return std::make_unique<SiteFiles>(out, fingerprint, spare_bytes);
}

void remove_site_files(const std::filesystem::path& out) {
  std::error_code ignored;
  std::filesystem::remove_all(out / kSitesFolder, ignored);
}

}  // namespace rfsim
