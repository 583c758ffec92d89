// Emulated streams are as lazy as CUDA allows: work runs only when something waits for it, and
// device memory is poisoned in between. So a missing wait gives a wrong result every time.
#pragma once

#include <deque>
#include <vector>

#include "kernels/device/gpu.hpp"

namespace shakedown::emulator {

class Stream final : public device::Stream {
 public:
  using Work = std::function<void()>;

  explicit Stream(const device::GpuFacts& facts);
  ~Stream() override;

  void queue(Work work);
  [[nodiscard]] bool is_capturing() const { return recording_ != nullptr; }
  // Runs queued work until `done` says so, or none is left.
  void run_until(const std::function<bool()>& done);

  void launch(const device::Launch& kernel) override;
  void copy(void* to, const void* from, std::size_t bytes) override;
  void clear(void* device_memory, std::size_t bytes) override;
  void record(device::Event& event) override;
  void follow(const device::Event& event) override;
  std::unique_ptr<device::Graph> capture(const std::function<void()>& work) override;
  void replay(const device::Graph& graph) override;
  void* native() override { return this; }

 private:
  bool is_idle() override;

  const device::GpuFacts& facts_;
  std::deque<Work> queued_;
  std::vector<Work>* recording_ = nullptr;
};

std::unique_ptr<device::Event> make_event();

void* allocate(std::size_t bytes, device::Memory kind);
void release(void* memory);
// Throws unless it points into an allocation on the device.
void require_device_memory(const void* address);

}  // namespace shakedown::emulator
