#include "bench/record/cards.hpp"

#include <algorithm>

namespace rfsim::bench {

const std::vector<Card>& builtin_cards() {
  constexpr uint32_t kWide = 2147483647;
  // docs/sweep.md gives the sources. The K40's L1 is its 48 KB read-only cache, the only one that holds global loads
  // by default; its 192 cores sustain about four warp instructions a cycle, not six.
  // clang-format off
  static const std::vector<Card> cards = {
  //  name        CC   SMs  MHz   L2    GB/s  GB   threads blocks registers grid issue L1  parts  ALU L1   L2   DRAM
      {"GTX 480",  2.0, 15,  1401, 0.75, 177,  1.5, 1536,   8,     32768, 65535, 1,    48,  1,    18, 80,  360, 600},
      {"K40",      3.5, 15,  876,  1.5,  288,  12,  2048,   16,    65536, kWide, 4,    48,  1,    9,  112, 188, 331},
      {"Titan X",  5.2, 24,  1075, 3,    336,  12,  2048,   32,    65536, kWide, 4,    48,  1,    6,  82,  225, 375},
      {"P100",     6.0, 56,  1480, 4,    732,  16,  2048,   32,    65536, kWide, 2,    24,  1,    6,  81,  252, 486},
      {"V100",     7.0, 80,  1530, 6,    900,  16,  2048,   32,    65536, kWide, 2,    128, 1,    4,  36,  221, 460},
      {"T4",       7.5, 40,  1590, 4,    320,  16,  1024,   16,    65536, kWide, 2,    64,  1,    4,  39,  214, 570},
      {"A100",     8.0, 108, 1410, 40,   1555, 40,  2048,   32,    65536, kWide, 2,    192, 2,    4,  38,  260, 560},
      {"RTX 4090", 8.9, 128, 2520, 72,   1008, 24,  1536,   24,    65536, kWide, 4,    128, 1,    4,  40,  296, 636},
      {"H100",     9.0, 132, 1980, 50,   3352, 80,  2048,   32,    65536, kWide, 4,    256, 2,    4,  40,  281, 690},
      {"H200",     9.0, 132, 1980, 60,   4800, 141, 2048,   32,    65536, kWide, 4,    256, 2,    4,  40,  281, 690},
  };
  // clang-format on
  return cards;
}

Card card_of_architecture(double compute_capability) {
  // 8.6 has the SM of 8.9, not of 8.0, and so have the consumer cards from 12.0.
  if ((compute_capability > 8.0 && compute_capability < 8.9) || compute_capability >= 12) compute_capability = 8.9;
  Card like = builtin_cards().front();
  for (const Card& card : builtin_cards()) {
    if (card.compute_capability <= compute_capability + 0.01) like = card;
  }
  return like;
}

bool is_plausible(const Card& card) {
  return card.threads_per_sm >= 256 && card.registers_per_sm >= 32768 &&
         std::min<double>({double(card.sms), double(card.blocks_per_sm), double(card.max_grid),
                           double(card.l2_partitions), card.clock_mhz, card.l1_kb, card.l2_mb, card.bandwidth_gb_s,
                           card.issue_per_cycle}) > 0;
}

const Card* find_card(const std::vector<Card>& cards, const std::string& name) {
  const auto found = std::find_if(cards.begin(), cards.end(), [&](const Card& card) { return card.name == name; });
  return found == cards.end() ? nullptr : &*found;
}

}  // namespace rfsim::bench
