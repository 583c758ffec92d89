#include "kernels/device/gpu.hpp"

#include <thread>

#include "kernels/parallel.hpp"

namespace shakedown::device {

// Polling, as NCCL asks: a blocking wait would never learn that a peer has gone.
void Stream::wait_until(const std::function<bool()>& done) {
  while (!done()) {
    if (check_) check_();
    std::this_thread::yield();
  }
}

void Stream::finish() {
  wait_until([&] { return is_idle(); });
}

void Stream::finish_through(Event& event) {
  wait_until([&] { return event.is_reached(); });
}

std::shared_ptr<void> Gpu::allocate(std::size_t bytes, Memory kind) {
  if (bytes == 0) return nullptr;
  void* start = acquire(bytes, kind);
  const std::size_t counted = kind == Memory::device ? bytes : 0;
  raise_to(peak_bytes_, held_bytes_ += counted);
  return {start, [this, kind, counted](void* memory) {
            release(memory, kind);
            held_bytes_ -= counted;
          }};
}

}  // namespace shakedown::device
