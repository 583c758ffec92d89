#include "kernels/combine.hpp"
#include "kernels/nn/cpu/crew.hpp"
#include "kernels/nn/cpu/loops.hpp"

namespace shakedown::nn {
namespace {

// How a weight gradient is shared out: blocks of the result, and if it is small, parts of the sum.
struct Split {
  std::size_t input_step;
  std::size_t output_step;
  std::size_t parts;
};

Split split_of(std::size_t rows, std::size_t inputs, std::size_t outputs, std::size_t threads) {
  constexpr std::size_t cached_side = 528;
  std::size_t down = divide_up(inputs, cached_side);
  std::size_t across = divide_up(outputs, cached_side);
  const bool is_small = inputs * outputs <= 160'000;
  const std::size_t parts = is_small ? std::clamp<std::size_t>(rows / 128, 1, threads) : 1;
  const auto is_uneven = [&](std::size_t tasks) {
    return tasks % threads != 0 && tasks < 4 * threads;
  };
  while (parts < threads && is_uneven(down * across * parts) &&
         larger(inputs / down, outputs / across) > 64) {
    ++(inputs / down > outputs / across ? down : across);
  }
  return {round_up(divide_up(inputs, down), input_multiple),
          round_up(divide_up(outputs, across), output_multiple), parts};
}

class CpuOps final : public Ops {
 public:
  CpuOps(Arithmetic arithmetic, int threads, bool use_onednn)
      : threads_(threads), workspace_(nullptr, threads) {
    crew_.arithmetic = arithmetic;
    crew_.members.resize(static_cast<std::size_t>(threads));
    for (std::size_t i = 0; i < crew_.members.size(); ++i) {
      crew_.members[i].multiplier =
          use_onednn ? make_onednn_block_multiplier() : make_tiled_multiplier();
      lanes_.push_back(make_cpu_lane(crew_, i, 1));
    }
    whole_ = make_cpu_lane(crew_, 0, threads);
  }

  [[nodiscard]] std::string matrix_library() const override {
    return crew_.members[0].multiplier->description();
  }
  device::Workspace& workspace() override { return workspace_; }

  void clear(void* memory, std::size_t bytes) override {
    parallel_ranges(threads_, bytes, 256 << 10, [&](std::size_t begin, std::size_t end, int) {
      std::memset(static_cast<char*>(memory) + begin, 0, end - begin);
    });
  }

  Lane& whole() override { return *whole_; }

  // A thread that keeps its slice to itself needs no barriers, but reads all the weights. With few
  // rows, the threads do better to share out each product.
  void in_slices(std::size_t rows, std::size_t cached_rows, const SliceWork& work) override {
    if (rows == 0) return;
    const std::size_t threads = lanes_.size();
    const std::size_t least_rows = packed_bytes_ > 16 << 20 ? 32 : packed_bytes_ > 1 << 20 ? 8 : 0;
    if (threads > 1 && rows < least_rows * threads) {
      work(*whole_, 0, rows);
      return;
    }
    const std::size_t slices = round_up(divide_up(rows, cached_rows), threads);
    const std::size_t step = round_up<std::size_t>(divide_up(rows, slices), 8);
    run_tasks(threads_, divide_up(rows, step), [&](std::size_t slice, std::size_t thread) {
      work(*lanes_[thread], slice * step, smaller(step, rows - slice * step));
    });
  }

  void prepare(std::span<const Layer> layers) override {
    if (crew_.forward.empty()) lay_out(layers);
    run_tasks(threads_, blocks_.size(), [&](std::size_t task, std::size_t thread) {
      const auto [weights, index] = blocks_[task];
      MatrixProduct product = weights->block(index);
      const std::size_t skipped =
          index * weights->block_columns * (product.b.transposed ? product.b.stride : 1);
      product.b.data = static_cast<const char*>(product.b.data) +
                       skipped * size_of(operand_type(crew_.arithmetic));
      crew_.members[thread].multiplier->pack_b(
          product, weights->bytes.data() + index * weights->block_bytes);
    });
  }

  void multiply_over_rows(Matrix left, Matrix right, std::size_t rows, std::size_t inputs,
                          std::size_t outputs, float* to) override {
    const std::size_t size = inputs * outputs;
    if (rows == 0) {
      clear(to, size * sizeof(float));
      return;
    }
    const Split split = split_of(rows, inputs, outputs, lanes_.size());
    if (partial_.size() < (split.parts - 1) * size)
      partial_ = HostArray<float>((split.parts - 1) * size, threads_);
    const std::size_t across = divide_up(outputs, split.output_step);
    const std::size_t blocks = across * divide_up(inputs, split.input_step);
    run_tasks(threads_, blocks * split.parts, [&](std::size_t task, std::size_t thread) {
      const std::size_t part = task / blocks;
      const std::size_t row = rows * part / split.parts;
      const std::size_t input = task % blocks / across * split.input_step;
      const std::size_t output = task % across * split.output_step;
      float* sums = part == 0 ? to : &partial_[(part - 1) * size];
      crew_.members[thread].multiplier->multiply({crew_.arithmetic,
                                                  smaller(split.input_step, inputs - input),
                                                  smaller(split.output_step, outputs - output),
                                                  rows * (part + 1) / split.parts - row,
                                                  {left.from(row, input).data, left.stride, true},
                                                  {right.from(row, output).data, right.stride},
                                                  sums + input * outputs + output,
                                                  outputs});
    });
    if (split.parts > 1) add_parts(split.parts, size, to);
  }

  void scatter(const Scatter& scatter) override {
    if (scatter.is_one_to_one) {
      parallel_ranges(threads_, scatter.samples, 2048,
                      [&](std::size_t begin, std::size_t end, int) {
                        scatter_loop(scatter, {begin, end}, {0, scatter.slots});
                      });
      return;
    }
    const std::size_t step = divide_up(scatter.slots, lanes_.size());
    parallel_ranges(threads_, scatter.slots, step, [&](std::size_t begin, std::size_t end, int) {
      scatter_loop(scatter, {0, scatter.samples}, {begin, end});
    });
  }

  const void* stage(std::size_t /*shelf*/, std::span<const std::byte> bytes) override {
    return bytes.data();
  }
  void await_staged() override {}
  void count_idling(const std::function<void()>& work) override {
    const double start = omp_get_wtime();
    work();
    idle_seconds_ = omp_get_wtime() - start;
  }
  double idle_seconds() override { return idle_seconds_; }
  device::Stream* exchange_stream() override { return nullptr; }

 private:
  void lay_out(std::span<const Layer> layers) {
    for (const Layer& layer : layers) {
      crew_.forward.push_back(room_for(layer.weights, layer.inputs, layer.outputs, false));
      crew_.backward.push_back(room_for(layer.weights, layer.outputs, layer.back_inputs, true));
    }
    for (auto* direction : {&crew_.backward, &crew_.forward}) {
      for (PackedWeights& weights : *direction) {
        packed_bytes_ += weights.bytes.size();
        for (std::size_t i = 0; i < weights.blocks(); ++i) blocks_.emplace_back(&weights, i);
      }
    }
  }

  PackedWeights room_for(Matrix weights, std::size_t inner, std::size_t columns, bool transposed) {
    PackedWeights packed;
    packed.product = {
        crew_.arithmetic, 0, columns, inner, {}, {weights.data, weights.stride, transposed}};
    if (columns == 0) return packed;
    packed.block_columns =
        std::clamp<std::size_t>(columns / lanes_.size() / 48 * 48, 48, Crew::most_block_columns);
    BlockMultiplier& multiplier = *crew_.members[0].multiplier;
    packed.block_bytes =
        round_up<std::size_t>(larger(multiplier.packed_bytes(packed.block(0)),
                                     multiplier.packed_bytes(packed.block(packed.blocks() - 1))),
                              64);
    packed.bytes = HostArray<char>(packed.blocks() * packed.block_bytes, threads_);
    return packed;
  }

  void add_parts(std::size_t parts, std::size_t size, float* to) {
    parallel_ranges(threads_, size, 16384, [&](std::size_t begin, std::size_t end, int) {
      std::vector<const void*> terms{to + begin};
      for (std::size_t part = 1; part < parts; ++part)
        terms.push_back(&partial_[(part - 1) * size + begin]);
      combine(DataType::float32, Combine::sum, terms, end - begin, to + begin);
    });
  }

  int threads_;
  device::Workspace workspace_;
  Crew crew_;
  std::vector<std::unique_ptr<Lane>> lanes_;
  std::unique_ptr<Lane> whole_;
  std::vector<std::pair<PackedWeights*, std::size_t>> blocks_;
  std::size_t packed_bytes_ = 0;
  HostArray<float> partial_;
  double idle_seconds_ = 0;
};

}  // namespace

std::unique_ptr<Ops> make_cpu_ops(Arithmetic arithmetic, int threads, bool use_onednn) {
  return std::make_unique<CpuOps>(arithmetic, threads, use_onednn);
}

}  // namespace shakedown::nn
