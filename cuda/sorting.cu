#include <thrust/execution_policy.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/reduce.h>
#include <thrust/remove.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include "cuda/cuda_backend.hpp"
#include "sim/kernel/limits.hpp"

namespace rfsim {
namespace {

/// Gives Thrust its scratch memory from the pool.
struct ScratchAllocator {
  using value_type = char;

  char* allocate(std::ptrdiff_t bytes) {
    return static_cast<char*>(blocks.emplace_back(backend.allocate(static_cast<size_t>(bytes) + 1)).get());
  }
  void deallocate(char* /*block*/, size_t /*bytes*/) {}

  Processor& backend;
  std::vector<std::shared_ptr<void>> blocks;
};

struct HasNoKey {
  template <class Pair>
  __host__ __device__ bool operator()(const Pair& pair) const {
    return thrust::get<0>(pair) == kNoKey;
  }
};

struct SameKey {
  __host__ __device__ bool operator()(uint64_t a, uint64_t b) const { return a == b; }
};

struct Smaller {
  __host__ __device__ uint64_t operator()(uint64_t a, uint64_t b) const { return a < b ? a : b; }
};

size_t keep_unique(Processor& backend, cudaStream_t stream, uint64_t* keys, uint64_t* values, size_t count) {
  ScratchAllocator scratch{backend, {}};
  const auto policy = thrust::cuda::par(scratch).on(stream);
  const auto pairs = thrust::make_zip_iterator(thrust::make_tuple(keys, values));
  count = thrust::remove_if(policy, pairs, pairs + count, HasNoKey{}) - pairs;
  if (count == 0) return 0;
  thrust::sort_by_key(policy, keys, keys + count, values);

  const Buffer<uint64_t> unique_keys(backend, count), least_values(backend, count);
  const auto ends = thrust::reduce_by_key(policy, keys, keys + count, values, unique_keys.data(), least_values.data(),
                                          SameKey{}, Smaller{});
  count = ends.first - unique_keys.data();
  RF_CUDA(cudaMemcpyAsync(keys, unique_keys.data(), count * sizeof *keys, cudaMemcpyDeviceToDevice, stream));
  RF_CUDA(cudaMemcpyAsync(values, least_values.data(), count * sizeof *values, cudaMemcpyDeviceToDevice, stream));
  return count;
}

}  // namespace

size_t CudaBackend::sort_unique(uint64_t* keys, uint64_t* values, size_t count) {
  if (count > 0) run_booked("sort_unique", count, [&] { count = keep_unique(*this, stream(), keys, values, count); });
  return count;
}

void CudaBackend::sort(uint64_t* numbers, size_t count) {
  ScratchAllocator scratch{*this, {}};
  run_booked("sort", count,
             [&] { thrust::sort(thrust::cuda::par(scratch).on(cudaStream_t{stream()}), numbers, numbers + count); });
}

void CudaBackend::accumulate(uint64_t* numbers, size_t count) {
  ScratchAllocator scratch{*this, {}};
  run_booked("accumulate", count, [&] {
    thrust::inclusive_scan(thrust::cuda::par(scratch).on(cudaStream_t{stream()}), numbers, numbers + count, numbers);
  });
}

}  // namespace rfsim
