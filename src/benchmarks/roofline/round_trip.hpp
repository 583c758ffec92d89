// Copies between pinned host memory and the GPU, and their check.
#pragma once

#include "kernels/device/buffer.hpp"

namespace shakedown::roofline {

class RoundTrip {
 public:
  RoundTrip(device::Gpu& gpu, std::size_t bytes, std::uint64_t seed);

  // Each returns once it is done.
  void upload(std::int64_t times) { copy(on_device_.data(), sent_.data(), times); }
  void download(std::int64_t times) { copy(received_.data(), on_device_.data(), times); }
  [[nodiscard]] bool came_back_whole();

 private:
  void copy(void* to, const void* from, std::int64_t times);

  std::size_t words_;
  std::unique_ptr<device::Stream> stream_;
  device::PinnedBuffer<std::uint64_t> sent_;
  device::PinnedBuffer<std::uint64_t> received_;
  device::Buffer<std::uint64_t> on_device_;
};

}  // namespace shakedown::roofline
