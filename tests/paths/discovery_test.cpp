#include "sim/paths/kernel/discovery.hpp"

#include <gtest/gtest.h>

namespace rfsim::test {
namespace {

// Sorting sees only the bits, and the compiler chooses where a bit-field lies.
TEST(Discovery, SortsByInteractionsAndThenByPower) {
  Discovery worst{};
  worst.index = INT32_MAX;
  worst.is_late = 1;
  worst.source = Discovery::kMaxSources - 1;
  worst.reflections = kMaxDepth;
  Discovery weaker{};
  weaker.halvings = 1;
  EXPECT_LT(bits_as<uint64_t>(worst), bits_as<uint64_t>(weaker));

  worst.halvings = 126;
  Discovery deeper{};
  deeper.interactions = 1;
  EXPECT_LT(bits_as<uint64_t>(worst), bits_as<uint64_t>(deeper));
  EXPECT_EQ(worst.strength(), 0x1p-126F);
}

}  // namespace
}  // namespace rfsim::test
