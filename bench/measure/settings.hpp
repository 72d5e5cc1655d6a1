#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "bench/record/cards.hpp"
#include "bench/record/statistics.hpp"

namespace rfsim::bench {

/// What sweep.yaml can change.
struct SweepSettings {
  std::vector<std::string> axes = {"scenes",   "rays",  "regimes", "depth", "sms", "policy", "search",
                                   "launches", "cache", "cpu",     "cold",  "jit", "l1",     "jobs"};
  std::vector<uint64_t> triangles = {100, 1'000, 10'000, 100'000, 1'000'000, 10'000'000};
  std::vector<uint64_t> rays = {1'000, 10'000, 100'000, 1'000'000, 10'000'000, 100'000'000};
  bool rays_given = false;  ///< By default, the user's own scene is swept only up to its own rays.
  std::vector<uint64_t> depths = {1, 2, 3, 5, 8, 12};
  std::vector<uint64_t> sms = {16, 56};
  std::vector<uint64_t> launches = {1, 10, 100, 1000};
  std::vector<uint64_t> l1_kb = {28, 60, 124};

  uint64_t reference_triangles = 100'000, reference_rays = 10'000'000;
  uint32_t reference_depth = 5;
  uint64_t seed = 1;
  uint32_t map_side = 256;  ///< Cells along each side of a generated city's map.

  StoppingRule stopping;
  double longest_run_ms = 2000;  ///< A point whose single run is expected to take longer is skipped.
  uint32_t sample_warps = 8192;
  uint64_t dry_run_rays = 2'000'000;  ///< Of the small job that the host runs in place of a whole one.
  bool ncu = false;
  std::filesystem::path ptx_program;  ///< A build for an older card, which has only PTX for this one.
  std::vector<Card> cards = builtin_cards();

  [[nodiscard]] bool has_axis(const std::string& axis) const;
};

SweepSettings quick_settings();

/// Lays a sweep.yaml over `settings`. With the user's own scene, keys that shape generated cities are errors.
SweepSettings read_settings(const std::filesystem::path& file, SweepSettings settings, bool own_scene);

}  // namespace rfsim::bench
