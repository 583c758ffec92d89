// What a back end does to measure its memory: three arrays of doubles, and loops over them.
#pragma once

#include <memory>

#include "kernels/device/gpu.hpp"
#include "kernels/roofline/math.hpp"

namespace shakedown::roofline {

// An array's length is a multiple of this.
constexpr std::size_t block_elements = 1024;

class Ops : public Handle {
 public:
  // How many ways it has to run the loop. The fastest is the ceiling.
  [[nodiscard]] virtual int ways(Loop loop) const = 0;
  // Returns once it is done.
  virtual void run(Loop loop, int way, std::int64_t times) = 0;
  // Compares the last run's result with what it should be, and wipes it.
  virtual bool check(Loop loop) = 0;
};

std::unique_ptr<Ops> make_cpu_ops(std::size_t elements, int threads);
// The program reaches this through device::cuda_module().
std::unique_ptr<Ops> make_cuda_ops(device::Gpu& gpu, std::size_t elements);

}  // namespace shakedown::roofline
