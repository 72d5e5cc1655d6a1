#pragma once

#include "sim/device/download.hpp"
#include "sim/paths/kernel/records.hpp"

namespace rfsim {

/// Makes a buffer at least this long, without keeping its contents.
template <class Item>
void ensure_size(Processor& backend, Buffer<Item>& buffer, size_t size) {
  if (buffer.size() >= size) return;
  buffer = {};
  buffer = Buffer<Item>(backend, size + size / 4);
}

/// The host's side of an AppendList.
template <class Item>
class ListBuffer {
 public:
  explicit ListBuffer(Processor& backend) : backend_(backend), count_(backend, 1) {}

  /// An empty list with room for at least `capacity` items.
  AppendList<Item> start(size_t capacity) {
    ensure_size(backend_, items_, capacity);
    count_.fill_bytes(0);
    return {items_.data(), count_.data(), items_.size()};
  }

  /// Calls `append(list)`, and once more if the list was too short. Returns the number of items.
  template <class Append>
  size_t refill(size_t expected, const Append& append) {
    append(start(expected));
    const size_t count = count_.at(0);
    if (count <= items_.size()) return count;
    const Phase phase(backend_, "list again");
    append(start(count));
    return count;
  }

  [[nodiscard]] const Item* data() const { return items_.data(); }
  /// Waits for the back end.
  [[nodiscard]] size_t size() const { return count_.at(0); }
  [[nodiscard]] Download<Item> download(size_t count) const { return {backend_, items_, count}; }

 private:
  Processor& backend_;
  Buffer<Item> items_;
  Buffer<uint64_t> count_;
};

}  // namespace rfsim
