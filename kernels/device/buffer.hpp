// Typed arrays in a GPU's memory, or in pinned host memory.
#pragma once

#include <span>
#include <vector>

#include "kernels/device/gpu.hpp"

namespace shakedown::device {

template <class T, Memory Kind = Memory::device>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;
  Buffer(Gpu& gpu, std::size_t size) : memory_(gpu.allocate(size * sizeof(T), Kind)), size_(size) {}
  // Waits until `values` have arrived.
  Buffer(Gpu& gpu, Stream& stream, std::span<const T> values) : Buffer(gpu, values.size()) {
    stream.copy(data(), values.data(), bytes());
    stream.finish();
  }

  [[nodiscard]] T* data() const { return static_cast<T*>(memory_.get()); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t bytes() const { return size_ * sizeof(T); }

  // The values once all the stream's work is done.
  [[nodiscard]] std::vector<T> download(Stream& stream) const {
    std::vector<T> values(size_);
    stream.copy(values.data(), data(), bytes());
    stream.finish();
    return values;
  }

 private:
  std::shared_ptr<void> memory_;
  std::size_t size_ = 0;
};

template <class T>
using PinnedBuffer = Buffer<T, Memory::pinned>;

}  // namespace shakedown::device
