#include "kernels/device/workspace.hpp"

#include <cstring>

#include "kernels/host_array.hpp"

namespace shakedown::device {

std::shared_ptr<void> Workspace::allocate(std::size_t bytes) {
  if (gpu_ != nullptr) return gpu_->allocate(bytes, Memory::device);
  return allocate_pages(bytes, threads_);
}

void Workspace::copy(void* to, const void* from, std::size_t bytes) {
  if (!stream_) {
    std::memcpy(to, from, bytes);
    return;
  }
  stream_->copy(to, from, bytes);
  stream_->finish();
}

}  // namespace shakedown::device
