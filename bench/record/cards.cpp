#include "bench/record/cards.hpp"

#include <algorithm>

namespace rfsim::bench {

const std::vector<Card>& builtin_cards() {
  constexpr uint32_t kWide = 2147483647;
  // docs/sweep-model.md gives the sources. The K40's L1 is its 48 KB read-only cache, the only one that holds global
  // loads by default. From 7.0 on, each of four schedulers issues an instruction a cycle; the P100 has two.
  // clang-format off
  static const std::vector<Card> cards = {
  //  name            CC    SMs  MHz   L2    GB/s   GB   threads blocks registers grid issue L1 parts ALU L1  L2   DRAM FP64
      {"GTX 480",     2.0,  15,  1401, 0.75, 177,   1.5, 1536,   8,     32768, 65535, 1,   48,  1,   18, 80,  360, 600, 4},
      {"K40",         3.5,  15,  875,  1.5,  288,   12,  2048,   16,    65536, kWide, 4,   48,  1,   9,  112, 188, 331, 64},
      {"Titan X",     5.2,  24,  1075, 3,    336,   12,  2048,   32,    65536, kWide, 4,   24,  1,   6,  82,  225, 375, 4},
      {"P100",        6.0,  56,  1480, 4,    732,   16,  2048,   32,    65536, kWide, 2,   24,  1,   6,  81,  252, 486, 32},
      {"GTX 1080 Ti", 6.1,  28,  1582, 2.75, 484,   11,  2048,   32,    65536, kWide, 4,   48,  1,   6,  82,  225, 400, 4},
      {"V100",        7.0,  80,  1530, 6,    900,   16,  2048,   32,    65536, kWide, 4,   128, 1,   4,  36,  221, 460, 32},
      {"T4",          7.5,  40,  1590, 4,    320,   16,  1024,   16,    65536, kWide, 4,   64,  1,   4,  39,  214, 570, 2},
      {"A100",        8.0,  108, 1410, 40,   1555,  40,  2048,   32,    65536, kWide, 4,   192, 2,   4,  38,  260, 560, 32},
      {"RTX 3060",    8.6,  28,  1777, 2.25, 360,   12,  1536,   16,    65536, kWide, 4,   128, 1,   4,  38,  260, 560, 2},
      {"AGX Orin",    8.7,  16,  1300, 4,    204.8, 64,  1536,   16,    65536, kWide, 4,   192, 1,   4,  38,  260, 560, 2},
      {"L4",          8.9,  58,  2040, 48,   300,   24,  1536,   24,    65536, kWide, 4,   128, 1,   4,  40,  296, 636, 2},
      {"L40S",        8.9,  142, 2520, 96,   864,   48,  1536,   24,    65536, kWide, 4,   128, 1,   4,  40,  296, 636, 2},
      {"RTX 4090",    8.9,  128, 2520, 72,   1008,  24,  1536,   24,    65536, kWide, 4,   128, 1,   4,  40,  296, 636, 2},
      {"H100",        9.0,  132, 1980, 50,   3352,  80,  2048,   32,    65536, kWide, 4,   256, 2,   4,  40,  281, 690, 64},
      {"H200",        9.0,  132, 1980, 60,   4800,  141, 2048,   32,    65536, kWide, 4,   256, 2,   4,  40,  281, 690, 64},
      {"RTX 5090",    12.0, 170, 2407, 96,   1792,  32,  1536,   24,    65536, kWide, 4,   128, 1,   4,  40,  296, 636, 2},
  };
  // clang-format on
  return cards;
}

Card card_of_architecture(double compute_capability) {
  // Jetson Thor's SM holds as many threads as a consumer card's.
  if (compute_capability > 10.95) compute_capability = 12;
  Card like = builtin_cards().front();
  for (const Card& card : builtin_cards()) {
    if (card.compute_capability <= compute_capability + 0.01) like = card;
  }
  return like;
}

std::vector<uint32_t> carve_outs_kb(double compute_capability) {
  // CUDA C++ Programming Guide, "Compute Capabilities": the sections on shared memory.
  const Card like = card_of_architecture(compute_capability);
  if (like.compute_capability < 7) return {};
  if (like.compute_capability == 7) return {8, 16, 32, 64, 96};
  if (like.compute_capability == 7.5) return {};  // Its L1 is 64 or 32 KB of 96, which `l1_kb` does not tell.
  std::vector<uint32_t> sizes = {8, 16, 32, 64, 100, 132, 164, 196, 228};
  std::erase_if(sizes, [&](uint32_t kb) { return kb >= like.l1_kb; });
  return sizes;
}

bool is_plausible(const Card& card) {
  return card.threads_per_sm >= 256 && card.registers_per_sm >= 32768 &&
         std::min<double>({double(card.sms), double(card.blocks_per_sm), double(card.max_grid),
                           double(card.l2_partitions), card.clock_mhz, card.l1_kb, card.l2_mb, card.bandwidth_gb_s,
                           card.issue_per_cycle, card.fp64_lanes}) > 0;
}

const Card* find_card(const std::vector<Card>& cards, const std::string& name) {
  const auto found = std::find_if(cards.begin(), cards.end(), [&](const Card& card) { return card.name == name; });
  return found == cards.end() ? nullptr : &*found;
}

}  // namespace rfsim::bench
