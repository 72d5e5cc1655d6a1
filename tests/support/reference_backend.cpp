#include "tests/support/reference_backend.hpp"

#include <cstring>

#include "sim/backend/emulation.hpp"
#include "sim/device/world.hpp"

namespace rfsim::test {

class ReferenceBackend::Runner final : public PassRunner {
 public:
  Runner(ReferenceBackend& backend, World& world) : backend_(backend), world_(world) {}

  void run(const MapPass& pass, const Launch& launch) override { run_any(pass, launch); }
  void run(const PathPass& pass, const Launch& launch) override { run_any(pass, launch); }

 private:
  template <class Family>
  void run_any(const Family& family, const Launch& launch) {
    const BvhView bvh = world_.bvh();
    const SealedMemory::Key key(*backend_.memory_);
    backend_.cores_.run_pieces(launch, 32,
                               [&](uint64_t begin, uint64_t end) { return run_as_on_gpu(family, bvh, begin, end); });
  }

  ReferenceBackend& backend_;
  World& world_;
};

void ReferenceBackend::copy_in(void* device, const void* host, size_t bytes) {
  const SealedMemory::Key key(*memory_, device, bytes);
  std::memcpy(device, host, bytes);
}

void ReferenceBackend::copy_out(void* host, const void* device, size_t bytes) {
  const SealedMemory::Key key(*memory_, device, bytes);
  std::memcpy(host, device, bytes);
}

void ReferenceBackend::fill(void* device, uint8_t byte, size_t bytes) {
  const SealedMemory::Key key(*memory_, device, bytes);
  std::memset(device, byte, bytes);
}

std::unique_ptr<PassRunner> ReferenceBackend::runner_for(World& world) {
  return std::make_unique<Runner>(*this, world);
}

size_t ReferenceBackend::sort_unique(uint64_t* keys, uint64_t* values, size_t count) {
  const SealedMemory::Key for_keys(*memory_, keys, count * sizeof *keys);
  const SealedMemory::Key for_values(*memory_, values, count * sizeof *values);
  return cores_.sort_unique(keys, values, count);
}

void ReferenceBackend::sort(uint64_t* numbers, size_t count) {
  const SealedMemory::Key key(*memory_, numbers, count * sizeof *numbers);
  cores_.sort(numbers, count);
}

void ReferenceBackend::accumulate(uint64_t* numbers, size_t count) {
  const SealedMemory::Key key(*memory_, numbers, count * sizeof *numbers);
  cores_.accumulate(numbers, count);
}

}  // namespace rfsim::test
