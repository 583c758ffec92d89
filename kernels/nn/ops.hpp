// What a back end does for a neural network. On a GPU, calls only queue their work.
#pragma once

#include <functional>
#include <span>
#include <variant>

#include "kernels/device/workspace.hpp"
#include "kernels/matrix_product.hpp"
#include "kernels/nn/embedding_math.hpp"
#include "kernels/nn/lstm_math.hpp"

namespace shakedown::nn {

using Operation =
    std::variant<Fill, Convert, Rectify, RectifyBack, Loss, Descend, Adam, AndConvert<Descend>,
                 AndConvert<Adam>, AdvanceMoments, FindOverflow, Cell, CellBack, Randomise, Gather,
                 Concatenate, CrossTerm, SumColumns, CrossForward, CrossBack, CrossBiasBack>;

// A linear layer. Its bias is the weights of an input that is always 1, so the products add it and
// find its gradient too.
struct Layer {
  std::size_t index = 0;
  std::size_t inputs = 0;
  std::size_t outputs = 0;
  std::size_t back_inputs = 0;  // the first ones, whose gradient is wanted
  Matrix weights;               // operands, a row for each input
};

// A product with a layer's weights, forwards or backwards, and what is done to it on the way out.
struct Pass {
  const Layer& layer;
  Matrix in;  // operands
  // fp32, unless an activation follows. That names `to` itself, and the back end sets its `sums`.
  Matrix out;
  std::variant<std::monostate, Rectify, RectifyBack> activation = {};
  bool accumulate = false;
};

// Where a slice of a batch is computed: one thread, all threads, or a GPU.
class Lane : public Handle {
 public:
  virtual void apply(const Operation& operation, std::size_t rows, std::size_t columns) = 0;
  virtual void forward(const Pass& pass, std::size_t rows) = 0;
  virtual void backward(const Pass& pass, std::size_t rows) = 0;
  virtual void interact(const Interaction& interaction, std::size_t rows) = 0;
  virtual void interact_back(const Interaction& interaction, std::size_t rows) = 0;
  // For `work` that makes the very same calls whenever `key` is the same: a GPU replays them.
  virtual void repeat(std::size_t /*key*/, const std::function<void()>& work) { work(); }
};

// to[places[sample][slot]] += from[sample][slot], for vectors of `width`. Slots share no place.
struct Scatter {
  Matrix from;
  const std::uint32_t* places;
  std::size_t samples;
  std::size_t slots;
  std::size_t width;
  Matrix to;
  bool is_one_to_one = false;  // no place is named twice
};

class Ops : public Handle {
 public:
  [[nodiscard]] virtual std::string matrix_library() const = 0;
  virtual device::Workspace& workspace() = 0;
  virtual void clear(void* memory, std::size_t bytes) = 0;

  virtual Lane& whole() = 0;
  // Calls work(lane, first, count) for slices that cover `rows`, side by side. `cached_rows` is as
  // many as one thread should take through the network at once.
  using SliceWork = std::function<void(Lane&, std::size_t, std::size_t)>;
  virtual void in_slices(std::size_t rows, std::size_t cached_rows, const SliceWork& work) = 0;

  // After every change of their weights.
  virtual void prepare(std::span<const Layer> layers) = 0;
  // to = left' right, for operands of `rows` rows, which may be none. `to` has no gaps.
  virtual void multiply_over_rows(Matrix left, Matrix right, std::size_t rows, std::size_t inputs,
                                  std::size_t outputs, float* to) = 0;
  virtual void scatter(const Scatter& scatter) = 0;

  // Starts moving host memory to where the kernels can read it, beside their work. It and the
  // result must stay until the work that reads them is finished; `shelf` may then be used again.
  virtual const void* stage(std::size_t shelf, std::span<const std::byte> bytes) = 0;
  // Later work waits for all that has been staged.
  virtual void await_staged() = 0;
  // Runs `work` on the host. idle_seconds() then waits for the back end, and says for how much of
  // that time it had nothing to do.
  virtual void count_idling(const std::function<void()>& work) = 0;
  virtual double idle_seconds() = 0;
  // For collectives that run beside later work; it waits for all work so far. Null on the host.
  virtual device::Stream* exchange_stream() = 0;
};

// Products are oneDNN's, or our own tiles'. A GPU's come from device::cuda_module().
std::unique_ptr<Ops> make_cpu_ops(Arithmetic arithmetic, int threads, bool use_onednn);

}  // namespace shakedown::nn
