#pragma once

#include "sim/device/processor.hpp"

namespace rfsim {

/// A back end's copy of an array that changes mostly at its end. On the CPU it is the array itself.
class Mirror {
 public:
  /// The items from the second to the `lasting`-th are as they were in any earlier call that said so of them.
  template <class T>
  const T* update(Processor& backend, const T* host, size_t size, size_t lasting) {
    if (backend.is_host()) return host;
    if (size == 0) return nullptr;
    if (size > room_) {
      memory_ = nullptr;
      room_ = lasting_ = 0;
      const size_t room = 2 * size - lasting;
      memory_ = backend.allocate(room * sizeof(T));
      room_ = room;
    }
    auto* device = static_cast<T*>(memory_.get());
    const size_t known = std::min(lasting_, lasting);
    if (known > 0) backend.copy_in(device, host, sizeof(T));
    if (known < size) backend.copy_in(device + known, host + known, (size - known) * sizeof(T));
    lasting_ = lasting;
    return device;
  }

 private:
  std::shared_ptr<void> memory_;
  size_t room_ = 0, lasting_ = 0;
};

}  // namespace rfsim
