#pragma once

#include <filesystem>
#include <future>

#include "sim/network/site_layers.hpp"

namespace rfsim {

/// Finished sites as files in a hidden part of the output folder, for as long as their job has not ended.
class SiteFiles final : public SiteStore {
 public:
  /// Removes what a job with another `fingerprint` left. Nothing is saved into the disk's last `spare_bytes`.
  SiteFiles(const std::filesystem::path& out, const std::string& fingerprint, double spare_bytes);
  SiteFiles(const SiteFiles&) = delete;
  SiteFiles& operator=(const SiteFiles&) = delete;
  ~SiteFiles() override { wait(); }

  /// False for a file that is not whole.
  bool has(size_t number) override;
  std::vector<uint64_t> load(size_t number) override;
  void save(size_t number, std::vector<uint64_t> words) override;

  /// Once the results are in place.
  void remove_all();

 private:
  void wait();
  /// Empty unless it is whole.
  [[nodiscard]] std::vector<uint64_t> read(size_t number) const;

  std::filesystem::path root_, folder_;
  double spare_bytes_;
  std::future<void> saving_;
};

}  // namespace rfsim
