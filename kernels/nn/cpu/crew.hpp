// The threads of a training, what each has of its own, and the packed weights that they share.
#pragma once

#include <vector>

#include "kernels/blas/block_multiplier.hpp"
#include "kernels/host_array.hpp"
#include "kernels/nn/ops.hpp"
#include "kernels/parallel.hpp"

#ifdef __SSE__
#include <xmmintrin.h>
#endif

namespace shakedown::nn {

// Vanishing gradients would otherwise slow some CPUs several times over.
class FlushSubnormals {
#ifdef __SSE__
 public:
  FlushSubnormals() { _mm_setcsr(before_ | 0x8040U); }
  FlushSubnormals(const FlushSubnormals&) = delete;
  FlushSubnormals& operator=(const FlushSubnormals&) = delete;
  ~FlushSubnormals() { _mm_setcsr(before_); }

 private:
  unsigned before_ = _mm_getcsr();
#endif
};

// Calls body(task, thread).
template <class Body>
void run_tasks(int threads, std::size_t tasks, const Body& body) {
  parallel_tasks(threads, tasks, [&](std::size_t task, int thread) {
    [[maybe_unused]] const FlushSubnormals flushed;
    body(task, static_cast<std::size_t>(thread));
  });
}

// A layer's weights for one direction, in blocks of columns.
struct PackedWeights {
  MatrixProduct product;  // of the whole, with no rows
  std::size_t block_columns = 0;
  std::size_t block_bytes = 0;
  HostArray<char> bytes;

  [[nodiscard]] std::size_t blocks() const {
    return product.columns == 0 ? 0 : divide_up(product.columns, block_columns);
  }
  [[nodiscard]] MatrixProduct block(std::size_t index) const {
    MatrixProduct part = product;
    part.columns = smaller(block_columns, product.columns - index * block_columns);
    return part;
  }
};

struct Crew {
  static constexpr std::size_t block_rows = 128;
  static constexpr std::size_t most_block_columns = 192;
  static constexpr std::size_t sums_stride = most_block_columns + 16;

  struct Member {
    std::unique_ptr<BlockMultiplier> multiplier;
    HostArray<float> sums{block_rows * sums_stride};  // of a block, before its activation
  };

  Arithmetic arithmetic;
  std::vector<Member> members;
  std::vector<PackedWeights> forward;  // by layer
  std::vector<PackedWeights> backward;
};

// On `threads` members of the crew, from `first` on.
std::unique_ptr<Lane> make_cpu_lane(Crew& crew, std::size_t first, int threads);

}  // namespace shakedown::nn
