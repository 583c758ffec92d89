#include "kernels/device/kernel.cuh"

namespace shakedown::device {
namespace {

struct DoNothing {
  static constexpr unsigned threads = 1;
  SHAKEDOWN_DEVICE void operator()() const {}
};

}  // namespace

const void* probe_kernel() { return entry_of<DoNothing>(); }

}  // namespace shakedown::device
