#pragma once

#include <sys/mman.h>

#include <cstdint>
#include <vector>

#include "geometry/parallel.hpp"

namespace rfsim {

inline constexpr size_t kHugePage = size_t{2} << 20;

/// Asks for huge pages under memory that has not been touched yet. Faulting in small ones, on one thread, would take
/// a quarter of the time of preparing a large scene.
inline void prefer_huge_pages(void* memory, size_t bytes) {
  if (bytes < 2 * kHugePage) return;
  const size_t skipped = kHugePage - reinterpret_cast<uintptr_t>(memory) % kHugePage;
  madvise(static_cast<char*>(memory) + skipped, (bytes - skipped) / kHugePage * kHugePage, MADV_HUGEPAGE);
}

inline void fault_in_on_all_threads(void* memory, size_t bytes) {
  constexpr size_t kPage = 4096;
  parallel_each(
      bytes / kPage, [&](size_t page) { static_cast<volatile char*>(memory)[page * kPage] = 0; }, kHugePage / kPage);
}

template <class T>
void reserve_large(std::vector<T>& array, size_t size) {
  array.reserve(size);
  prefer_huge_pages(array.data(), size * sizeof(T));
}

template <class T>
std::vector<T> large_array(size_t size, const T& value = T()) {
  std::vector<T> array;
  reserve_large(array, size);
  array.resize(size, value);
  return array;
}

}  // namespace rfsim
