#include <vector>

#include "kernels/host_array.hpp"
#include "kernels/parallel.hpp"
#include "kernels/roofline/cpu_loops.hpp"
#include "kernels/roofline/ops.hpp"

namespace shakedown::roofline {
namespace {

// Each thread allocates its own share and keeps to it, so that its memory is in its NUMA node.
class CpuOps final : public Ops {
 public:
  CpuOps(std::size_t elements, int threads)
      : threads_(threads), shares_(static_cast<std::size_t>(threads)) {
    on_every_thread(threads_, [&](std::size_t thread) {
      const auto start = [&](std::size_t index) {
        return elements / block_elements * index / shares_.size() * block_elements;
      };
      Share& share = shares_[thread];
      share.first = start(thread);
      const std::size_t size = start(thread + 1) - share.first;
      // Arrays a power of two apart would compete for the same sets of the caches.
      const std::size_t apart = size + 1096;
      share.memory = HostArray<double>(3 * apart);
      double* x = share.memory.data();
      share.arrays = {x, x + apart, x + 2 * apart, size};
      for (std::size_t i = 0; i < size; ++i) {
        share.arrays.x[i] = x_at(share.first + i);
        share.arrays.y[i] = y_at(share.first + i);
      }
    });
  }

  [[nodiscard]] int ways(Loop loop) const override { return loop == Loop::dot ? 1 : 2; }

  void run(Loop loop, int way, std::int64_t times) override {
    for (std::int64_t time = 0; time < times; ++time) {
      on_every_thread(threads_, [&](std::size_t thread) {
        shares_[thread].sum = run_loop(loop, shares_[thread].arrays, way == 1);
      });
    }
  }

  bool check(Loop loop) override {
    std::atomic<bool> is_right = true;
    on_every_thread(threads_, [&](std::size_t thread) {
      Share& share = shares_[thread];
      double sum = 0;
      bool all_equal = true;
      for (std::size_t i = 0; i < share.arrays.elements; ++i) {
        const double expected = expected_term(loop, share.first + i);
        sum += expected;
        all_equal &= std::exchange(share.arrays.out[i], 0) == expected;
      }
      if (loop == Loop::dot ? std::exchange(share.sum, 0) != sum : !all_equal) is_right = false;
    });
    return is_right;
  }

 private:
  struct Share {
    HostArray<double> memory;
    Arrays arrays{};
    std::size_t first = 0;
    double sum = 0;
  };

  int threads_;
  std::vector<Share> shares_;
};

}  // namespace

std::unique_ptr<Ops> make_cpu_ops(std::size_t elements, int threads) {
  return std::make_unique<CpuOps>(elements, threads);
}

}  // namespace shakedown::roofline
