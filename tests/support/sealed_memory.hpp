#pragma once

#include <cstddef>
#include <map>
#include <memory>

namespace rfsim::test {

/// Memory that ends the program when it is touched without a Key, as a GPU's does when the host touches it.
class SealedMemory : public std::enable_shared_from_this<SealedMemory> {
 public:
  /// Opens the memory while it lives.
  class Key {
   public:
    /// For all blocks.
    explicit Key(const SealedMemory& memory);
    /// For a range. Throws std::logic_error unless that lies within one block.
    Key(const SealedMemory& memory, const void* start, size_t bytes);
    Key(const Key&) = delete;
    Key& operator=(const Key&) = delete;
    ~Key();

   private:
    char* pages_;
    size_t bytes_;
  };

  /// What a new block is full of: as an index or a sum it is far too large.
  static constexpr unsigned char kRubbish = 0x7B;

  SealedMemory();
  SealedMemory(const SealedMemory&) = delete;
  SealedMemory& operator=(const SealedMemory&) = delete;
  ~SealedMemory();

  std::shared_ptr<void> allocate(size_t bytes);

 private:
  char* base_;
  std::map<const char*, const char*> blocks_;  ///< The end of each, by its start.
};

}  // namespace rfsim::test
