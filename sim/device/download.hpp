#pragma once

#include <span>

#include "sim/device/processor.hpp"

namespace rfsim {

/// The start of a buffer, copied to the host memory that its back end copies to fastest. Copies share it.
template <class T>
class Download : public std::span<const T> {
 public:
  Download(Processor& backend, const Buffer<T>& buffer, size_t count)
      : memory_(backend.allocate_for_download(count * sizeof(T))) {
    auto* items = static_cast<T*>(memory_.get());
    buffer.read(items, count);
    std::span<const T>::operator=({items, count});
  }

 private:
  std::shared_ptr<void> memory_;
};

}  // namespace rfsim
