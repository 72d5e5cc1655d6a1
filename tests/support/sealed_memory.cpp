#include "tests/support/sealed_memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <stdexcept>

#include "rfsim/backend.hpp"

namespace rfsim::test {
namespace {

constexpr size_t kSealedBytes = size_t{8} << 30;  // Addresses only: pages come when they are touched.

}  // namespace

SealedMemory::Key::Key(const SealedMemory& memory)
    : pages_(memory.base_), bytes_(memory.blocks_.empty() ? 0 : memory.blocks_.rbegin()->second - memory.base_) {
  mprotect(pages_, bytes_, PROT_READ | PROT_WRITE);
}

SealedMemory::Key::Key(const SealedMemory& memory, const void* start, size_t bytes) {
  const auto* first = static_cast<const char*>(start);
  const auto after = memory.blocks_.upper_bound(first);
  if (bytes > 0 && (after == memory.blocks_.begin() || first + bytes > std::prev(after)->second))
    throw std::logic_error("this range is not in a block of the back end's memory");
  const ptrdiff_t offset = bytes > 0 ? first - memory.base_ : 0, into_page = offset % getpagesize();
  pages_ = memory.base_ + offset - into_page;
  bytes_ = bytes + into_page;
  mprotect(pages_, bytes_, PROT_READ | PROT_WRITE);
}

SealedMemory::Key::~Key() {
  mprotect(pages_, bytes_, PROT_NONE);
}

SealedMemory::SealedMemory()
    : base_(static_cast<char*>(
          mmap(nullptr, kSealedBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0))) {
  if (base_ == MAP_FAILED) throw std::bad_alloc();
}

SealedMemory::~SealedMemory() {
  munmap(base_, kSealedBytes);
}

std::shared_ptr<void> SealedMemory::allocate(size_t bytes) {
  constexpr size_t kAlignment = 64;
  char* start = base_;
  for (const auto& [begin, end] : blocks_) {
    if (start + bytes < begin) break;
    start = base_ + ((end - base_) / kAlignment + 1) * kAlignment;
  }
  if (bytes > kSealedBytes - (start - base_)) throw OutOfDeviceMemory("the reference back end is full");
  blocks_[start] = start + bytes;
  const Key key(*this, start, bytes);
  std::memset(start, kRubbish, bytes);
  return {start, [self = shared_from_this()](char* block) { self->blocks_.erase(block); }};
}

}  // namespace rfsim::test
