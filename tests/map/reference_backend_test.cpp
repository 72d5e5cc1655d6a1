#include "tests/support/reference_backend.hpp"

#include <gtest/gtest.h>

namespace rfsim::test {
namespace {

TEST(ReferenceBackendDeathTest, CatchesTheMistakesThatOnlyAGpuWould) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  ReferenceBackend backend;
  std::vector<uint8_t> host{1, 2, 3};
  const Buffer<uint8_t> copied(backend, host), fresh(backend, 3);
  EXPECT_EQ(copied.to_vector(3), host);
  EXPECT_EQ(fresh.at(0), SealedMemory::kRubbish);
  EXPECT_DEATH(static_cast<void>(*static_cast<volatile uint8_t*>(copied.data())), "");
  EXPECT_THROW(static_cast<void>(copied.to_vector(4)), std::logic_error);
  EXPECT_THROW(backend.copy_in(host.data(), copied.data(), 3), std::logic_error);
}

}  // namespace
}  // namespace rfsim::test
