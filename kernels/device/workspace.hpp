// Memory on the host or on a GPU, for code that only hands it to a library.
#pragma once

#include "kernels/device/gpu.hpp"

namespace shakedown::device {

class Workspace {
 public:
  // With no GPU it is the host's.
  Workspace(Gpu* gpu, int threads)
      : gpu_(gpu), threads_(threads), stream_(gpu != nullptr ? gpu->make_stream() : nullptr) {}

  // Null on the host.
  [[nodiscard]] Stream* stream() const { return stream_.get(); }

  std::shared_ptr<void> allocate(std::size_t bytes);
  // Between it and the host, either way. The copy is done on return.
  void copy(void* to, const void* from, std::size_t bytes);
  // Waits for the work that has been queued.
  void finish() {
    if (stream_) stream_->finish();
  }

 private:
  Gpu* gpu_;
  int threads_;
  std::unique_ptr<Stream> stream_;
};

}  // namespace shakedown::device
