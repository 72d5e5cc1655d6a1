// One program for all targets: RFSIM_FUZZ names the one to run.

#include <cstdint>
#include <cstdlib>

#include "rfsim/error.hpp"
#include "tests/fuzz/targets.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const char* const name = std::getenv("RFSIM_FUZZ");
  static const rfsim::test::FuzzTarget target = rfsim::test::fuzz_targets().at(name == nullptr ? "" : name);
  try {
    target(std::string(reinterpret_cast<const char*>(data), size));
  } catch (const rfsim::InputError&) {
    // A refusal is a right answer.
  }
  return 0;
}
