#include "kernels/device/buffer.hpp"
#include "kernels/device/kernel.cuh"
#include "kernels/roofline/ops.hpp"

namespace shakedown::roofline {
namespace {

using namespace device;

// The widest load that a thread can make.
struct alignas(16) Pair {
  double first;
  double second;
};

struct Verdict {
  std::int64_t sum;  // of whole numbers, so it is exact
  std::int64_t expected_sum;
  std::int64_t wrong;
};

struct ArrayKernel {
  static constexpr unsigned threads = 256;
  Pair* x;
  Pair* y;
  Pair* out;
  std::size_t pairs;
  Verdict* verdict;
};

struct FillArrays : ArrayKernel {
  SHAKEDOWN_DEVICE void operator()() const {
    for (std::size_t i = grid_thread(); i < pairs; i += grid_threads()) {
      x[i] = {x_at(2 * i), x_at(2 * i + 1)};
      y[i] = {y_at(2 * i), y_at(2 * i + 1)};
      out[i] = {};
    }
  }
};

template <Loop Kind>
struct RunLoop : ArrayKernel {
  SHAKEDOWN_DEVICE void operator()() const {
    double sum = 0;
    for (std::size_t i = grid_thread(); i < pairs; i += grid_threads()) {
      const Pair a = x[i];
      const Pair b = Kind == Loop::copy || Kind == Loop::scale ? a : y[i];
      const Pair terms{term_of(Kind, a.first, b.first), term_of(Kind, a.second, b.second)};
      if constexpr (Kind == Loop::dot) {
        sum += terms.first + terms.second;
      } else {
        out[i] = terms;
      }
    }
    if constexpr (Kind == Loop::dot) {
      sum = warp_sum(sum);
      if (lane_index() == 0) atomic_add(&verdict->sum, static_cast<std::int64_t>(sum));
    }
  }
};

struct CheckLoop : ArrayKernel {
  Loop loop;

  SHAKEDOWN_DEVICE void operator()() const {
    double sum = 0;
    std::int64_t wrong = 0;
    for (std::size_t i = grid_thread(); i < pairs; i += grid_threads()) {
      const Pair expected{expected_term(loop, 2 * i), expected_term(loop, 2 * i + 1)};
      sum += expected.first + expected.second;
      wrong += out[i].first == expected.first && out[i].second == expected.second ? 0 : 1;
      out[i] = {};
    }
    atomic_add(&verdict->expected_sum, static_cast<std::int64_t>(sum));
    atomic_add(&verdict->wrong, wrong);
  }
};

class CudaOps final : public Ops {
 public:
  CudaOps(Gpu& gpu, std::size_t elements)
      : gpu_(gpu),
        stream_(gpu.make_stream()),
        memory_(gpu, 3 * elements / 2),
        verdict_(gpu, 1),
        arrays_{memory_.data(), memory_.data() + elements / 2, memory_.data() + elements,
                elements / 2, verdict_.data()} {
    launch_over(gpu_, *stream_, arrays_.pairs, FillArrays{arrays_});
    stream_->clear(verdict_.data(), verdict_.bytes());
    stream_->finish();
  }

  // A grid that just fills the GPU, or one with a thread for each pair.
  [[nodiscard]] int ways(Loop loop) const override { return loop == Loop::dot ? 1 : 2; }

  void run(Loop loop, int way, std::int64_t times) override {
    for (std::int64_t time = 0; time < times; ++time) {
      if (loop == Loop::copy) queue<Loop::copy>(way);
      if (loop == Loop::scale) queue<Loop::scale>(way);
      if (loop == Loop::add) queue<Loop::add>(way);
      if (loop == Loop::triad) queue<Loop::triad>(way);
      if (loop == Loop::dot) queue<Loop::dot>(way);
    }
    stream_->finish();
  }

  bool check(Loop loop) override {
    launch_over(gpu_, *stream_, arrays_.pairs, CheckLoop{arrays_, loop});
    const Verdict verdict = verdict_.download(*stream_)[0];
    stream_->clear(verdict_.data(), verdict_.bytes());
    return loop == Loop::dot ? verdict.sum == verdict.expected_sum : verdict.wrong == 0;
  }

 private:
  template <Loop Kind>
  void queue(int way) {
    if (Kind == Loop::dot) stream_->clear(verdict_.data(), verdict_.bytes());
    if (way == 0) {
      launch_over(gpu_, *stream_, arrays_.pairs, RunLoop<Kind>{arrays_});
    } else {
      launch(*stream_, arrays_.pairs / ArrayKernel::threads, RunLoop<Kind>{arrays_});
    }
  }

  Gpu& gpu_;
  std::unique_ptr<Stream> stream_;
  Buffer<Pair> memory_;
  Buffer<Verdict> verdict_;
  ArrayKernel arrays_;
};

}  // namespace

std::unique_ptr<Ops> make_cuda_ops(device::Gpu& gpu, std::size_t elements) {
  return std::make_unique<CudaOps>(gpu, elements);
}

}  // namespace shakedown::roofline
