// What a back end does for word2vec.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "kernels/device/gpu.hpp"
#include "kernels/word2vec/merge_plan.hpp"

namespace shakedown::word2vec {

// Two rows of the model, whose product is wanted.
struct RowPair {
  std::uint32_t input;
  std::uint32_t output;
};

struct Counts {
  std::int64_t words = 0;  // that came past, kept or not
  std::int64_t windows = 0;
  std::int64_t pairs = 0;  // of a word and one of its contexts
};

// Floats that ranks add up in place.
struct Changes {
  float* values;
  std::size_t count;
  device::Stream* stream;  // null on the host
};

struct Setup {
  Shape shape;
  Tables tables;
  Shares shares;
  double kept_share;   // of all words
  double all_windows;  // that the model will be trained on
  int workers;         // threads of all the ranks that share the model
  std::span<const RowPair> probes;
  std::size_t most_tokens;       // of a load
  std::size_t most_merged_rows;  // 0 if there is only one replica
};

class Ops : public Handle {
 public:
  // Gives rows [first, last) their start values, and the counts 0.
  virtual void reset(std::uint64_t key, std::size_t first, std::size_t last) = 0;

  // Returns where the back end has them. They must last until the next call of scores().
  virtual const std::uint32_t* load(std::span<const std::uint32_t> tokens) = 0;
  virtual void train(const Stretch& stretch) = 0;
  // Returns once all training has ended.
  virtual void wait() = 0;
  virtual Counts counts() = 0;
  // Of the probes.
  virtual std::span<const float> scores() = 0;

  // What these rows have changed by since they were last merged. Training may go on meanwhile.
  virtual Changes start_merge(std::span<const MergedRow> rows) = 0;
  // Given the sums over all replicas, it brings the others' changes into the rows. If `is_last`,
  // there was no training meanwhile, and the rows come out the same on all replicas.
  virtual void finish_merge(bool is_last) = 0;

  // The input rows, on the host.
  virtual std::span<float> vectors() = 0;
};

// `model` has room for the model, and for it again if there are replicas. Other ranks may share it.
std::unique_ptr<Ops> make_cpu_ops(const Setup& setup, float* model, int threads);
// The program reaches this through device::cuda_module().
std::unique_ptr<Ops> make_cuda_ops(device::Gpu& gpu, const Setup& setup);

}  // namespace shakedown::word2vec
