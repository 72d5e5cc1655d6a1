#pragma once

#include <gtest/gtest.h>

#include "rfsim/simulator.hpp"
#include "sim/device/processor.hpp"

namespace rfsim::test {

/// The first GPU, opened once for all tests; null if there is none.
std::shared_ptr<Backend> shared_gpu();

/// The base of suites that run on the CPU, the reference back end and the GPU. Without a GPU, that part is skipped.
class OnEveryBackend : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override;

  [[nodiscard]] bool on_cpu() const { return GetParam() == "cpu"; }
  /// A real one, which has time for many more rays.
  [[nodiscard]] bool on_gpu() const { return GetParam() == "gpu"; }
  [[nodiscard]] std::shared_ptr<Backend> open_another() const;
  /// Without warnings about the back end itself, such as that its code had to be compiled.
  [[nodiscard]] Results solve(const Scene& scene) const;

  std::shared_ptr<Backend> backend;
};

}  // namespace rfsim::test

#define RUN_ON_EVERY_BACKEND(Suite)                                                                                    \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values(std::string("cpu"), std::string("reference"), std::string("gpu")), \
                           [](const auto& backend) { return backend.param; })
