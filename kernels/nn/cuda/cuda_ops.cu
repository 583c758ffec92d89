#include "kernels/nn/cuda/cuda_ops.hpp"

#include <bit>
#include <map>

#include "kernels/device/buffer.hpp"
#include "kernels/nn/cuda/kernels.cuh"

namespace shakedown::nn {
namespace {

template <class Element>
class CudaLane final : public Lane {
 public:
  CudaLane(device::Gpu& gpu, device::Stream& stream, Multiplier& multiplier, Arithmetic arithmetic)
      : gpu_(gpu), stream_(stream), multiplier_(multiplier), arithmetic_(arithmetic) {}

  template <class... Types, class Kind>
  void launch(const Kind& operation, std::size_t rows, std::size_t columns) {
    using Kernel = kernels::Apply<Kind, Types...>;
    if (rows == 0 || columns == 0) return;
    const std::size_t width = std::bit_ceil(smaller<std::size_t>(columns, Kernel::threads));
    const std::size_t across = divide_up(columns, width);
    const auto filling = static_cast<std::size_t>(gpu_.facts().multiprocessors) * 32;
    const std::size_t down =
        smaller(divide_up(rows, Kernel::threads / width), divide_up(filling, across));
    device::launch(stream_, down * across,
                   Kernel{operation, rows, columns, static_cast<unsigned>(std::countr_zero(width)),
                          static_cast<unsigned>(across)});
  }

  void apply(const Operation& operation, std::size_t rows, std::size_t columns) override {
    if (const auto* sum = std::get_if<SumColumns>(&operation)) {
      device::launch(stream_, columns, kernels::SumInWarps{*sum});
      return;
    }
    std::visit([&](const auto& kind) { this->template launch<Element>(kind, rows, columns); },
               operation);
  }

  void forward(const Pass& pass, std::size_t rows) override {
    multiply(pass, rows, pass.layer.inputs, pass.layer.outputs, false);
  }
  void backward(const Pass& pass, std::size_t rows) override {
    multiply(pass, rows, pass.layer.outputs, pass.layer.back_inputs, true);
  }

  void interact(const Interaction& mix, std::size_t rows) override {
    device::launch(stream_, rows, kernels::Interact<Element>{mix}, kernels::interaction_bytes(mix));
  }
  void interact_back(const Interaction& mix, std::size_t rows) override {
    device::launch(stream_, rows, kernels::InteractBack<Element>{mix},
                   kernels::interaction_bytes(mix));
  }

  // The first time runs as it is, since cuBLASLt cannot choose its algorithms during a capture.
  void repeat(std::size_t key, const std::function<void()>& work) override {
    std::unique_ptr<device::Graph>& graph = graphs_[key];
    if (graph) {
      stream_.replay(*graph);
      return;
    }
    work();
    graph = stream_.capture(work);
  }

 private:
  // Before an activation the product is written as operands, which halves the traffic.
  void multiply(const Pass& pass, std::size_t rows, std::size_t inner, std::size_t columns,
                bool transposed) {
    std::visit(
        [&]<class Kind>(Kind activation) {
          constexpr bool is_plain = std::is_same_v<Kind, std::monostate>;
          Matrix out = pass.out;
          if constexpr (!is_plain) out = activation.sums = activation.to;
          multiplier_.multiply({arithmetic_,
                                rows,
                                columns,
                                inner,
                                {pass.in.data, pass.in.stride},
                                {pass.layer.weights.data, pass.layer.weights.stride, transposed},
                                out.data,
                                out.stride,
                                out.type,
                                pass.accumulate});
          if constexpr (!is_plain)
            this->template launch<Element, Element>(activation, rows, columns);
        },
        pass.activation);
  }

  device::Gpu& gpu_;
  device::Stream& stream_;
  Multiplier& multiplier_;
  Arithmetic arithmetic_;
  std::map<std::size_t, std::unique_ptr<device::Graph>> graphs_;
};

template <class Element>
class CudaOps final : public Ops {
 public:
  CudaOps(device::Gpu& gpu, Arithmetic arithmetic, device::MakeMultiplier make_multiplier)
      : gpu_(gpu),
        arithmetic_(arithmetic),
        workspace_(&gpu, 1),
        stream_(*workspace_.stream()),
        multiplier_(make_multiplier(gpu, stream_)),
        lane_(gpu, stream_, *multiplier_, arithmetic) {}

  [[nodiscard]] std::string matrix_library() const override { return "cuBLASLt"; }
  device::Workspace& workspace() override { return workspace_; }
  void clear(void* memory, std::size_t bytes) override { stream_.clear(memory, bytes); }

  Lane& whole() override { return lane_; }
  void in_slices(std::size_t rows, std::size_t /*cached_rows*/, const SliceWork& work) override {
    if (rows > 0) work(lane_, 0, rows);
  }

  void prepare(std::span<const Layer> /*layers*/) override {}

  void multiply_over_rows(Matrix left, Matrix right, std::size_t rows, std::size_t inputs,
                          std::size_t outputs, float* to) override {
    if (rows == 0) {
      clear(to, inputs * outputs * sizeof(float));
      return;
    }
    multiplier_->multiply({arithmetic_,
                           inputs,
                           outputs,
                           rows,
                           {left.data, left.stride, true},
                           {right.data, right.stride},
                           to,
                           outputs});
  }

  void scatter(const Scatter& scatter) override {
    lane_.template launch<float>(kernels::AddAtomically{scatter}, scatter.samples * scatter.slots,
                                 scatter.width);
  }

  const void* stage(std::size_t index, std::span<const std::byte> bytes) override {
    Shelf& shelf = shelves_[index];
    if (shelf.pinned.size() < bytes.size()) {
      const std::size_t size = bytes.size() + bytes.size() / 4;
      shelf = {{gpu_, size}, {gpu_, size}};
    }
    if (bytes.empty()) return shelf.on_device.data();
    std::memcpy(shelf.pinned.data(), bytes.data(), bytes.size());
    copies_->copy(shelf.on_device.data(), shelf.pinned.data(), bytes.size());
    return shelf.on_device.data();
  }

  void await_staged() override {
    copies_->record(*mark_);
    stream_.follow(*mark_);
  }

  void count_idling(const std::function<void()>& work) override {
    stream_.record(*ran_dry_);
    work();
    stream_.record(*resumed_);
  }
  double idle_seconds() override {
    stream_.finish_through(*resumed_);
    return resumed_->seconds_since(*ran_dry_);
  }

  device::Stream* exchange_stream() override {
    stream_.record(*mark_);
    exchanges_->follow(*mark_);
    return exchanges_.get();
  }

 private:
  struct Shelf {
    device::PinnedBuffer<std::byte> pinned;
    device::Buffer<std::byte> on_device;
  };

  device::Gpu& gpu_;
  Arithmetic arithmetic_;
  device::Workspace workspace_;
  device::Stream& stream_;
  std::unique_ptr<device::Stream> copies_ = gpu_.make_stream();
  std::unique_ptr<device::Stream> exchanges_ = gpu_.make_stream();
  std::unique_ptr<device::Event> mark_ = gpu_.make_event();
  std::unique_ptr<device::Event> ran_dry_ = gpu_.make_event();
  std::unique_ptr<device::Event> resumed_ = gpu_.make_event();
  std::unique_ptr<Multiplier> multiplier_;
  CudaLane<Element> lane_;
  std::map<std::size_t, Shelf> shelves_;
};

}  // namespace

std::unique_ptr<Ops> make_cuda_ops(device::Gpu& gpu, Arithmetic arithmetic,
                                   device::MakeMultiplier make_multiplier) {
  if (arithmetic == Arithmetic::bf16)
    return std::make_unique<CudaOps<Brain>>(gpu, arithmetic, make_multiplier);
  if (arithmetic == Arithmetic::fp16)
    return std::make_unique<CudaOps<Half>>(gpu, arithmetic, make_multiplier);
  return std::make_unique<CudaOps<float>>(gpu, arithmetic, make_multiplier);
}

}  // namespace shakedown::nn
