// Emulated GPUs. EMULATED_GPUS lists those that this process sees, as CUDA_VISIBLE_DEVICES would.
#include "kernels/device/runtime.hpp"

#include <map>
#include <stdexcept>

#include "base/text.hpp"
#include "tests/support/emulator/stream.hpp"

// MPI keeps memory until the process ends.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" const char* __asan_default_options() { return "detect_leaks=0"; }

namespace shakedown::device {
namespace {

class EmulatedGpu final : public Gpu {
 public:
  explicit EmulatedGpu(GpuFacts facts) : facts_(std::move(facts)) {}

  [[nodiscard]] const GpuFacts& facts() const override { return facts_; }
  std::size_t free_bytes() override { return facts_.memory_bytes; }
  std::unique_ptr<Stream> make_stream() override {
    return std::make_unique<emulator::Stream>(facts_);
  }
  std::unique_ptr<Event> make_event() override { return emulator::make_event(); }
  void select() override {}

 private:
  void* acquire(std::size_t bytes, Memory kind) override { return emulator::allocate(bytes, kind); }
  void release(void* memory, Memory /*kind*/) noexcept override { emulator::release(memory); }

  GpuFacts facts_;
};

}  // namespace

std::string runtime_version() { return "emulated"; }

std::vector<GpuFacts> list_gpus() {
  std::vector<GpuFacts> gpus;
  for (const std::string& name :
       split(environment_variable("EMULATED_GPUS").value_or("0,1,2,3,4,5,6,7"), ',')) {
    gpus.push_back(
        {"emulated GPU", "GPU-" + name, "", std::size_t{1} << 30, 1 << 16, 99 << 10, 3, 86});
  }
  if (gpus.empty()) throw std::runtime_error("no GPU is visible");
  return gpus;
}

Gpu& open_gpu(int index) {
  static std::map<int, EmulatedGpu> opened;
  return opened.try_emplace(index, list_gpus().at(static_cast<std::size_t>(index))).first->second;
}

}  // namespace shakedown::device
