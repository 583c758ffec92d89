// A thread's own copy of the commonest words' rows. Shared, their cache lines would change cores at
// nearly every use, and two threads on different chiplets would be slower than one.
#pragma once

#include "kernels/host_array.hpp"
#include "kernels/word2vec/merge_plan.hpp"

namespace shakedown::word2vec::cpu {

// Where a thread finds a word's rows.
struct RowFinder {
  float* shared;
  float* own;
  std::size_t own_words;
  std::size_t stride;
  std::size_t shared_outputs;  // floats from a word's input row to its output row
  std::size_t own_outputs;

  [[nodiscard]] float* input(std::size_t word) const {
    return (word < own_words ? own : shared) + word * stride;
  }
  [[nodiscard]] float* output(std::size_t word) const {
    return (word < own_words ? own + own_outputs : shared + shared_outputs) + word * stride;
  }
};

class OwnRows {
 public:
  OwnRows(const Shape& shape, float* model) : shape_(shape), model_(model) {}

  // With none of the plan's words, the thread works on the shared rows alone.
  void take(const MergePlan& plan);
  [[nodiscard]] RowFinder finder();
  // After each block: adds some rows' changes to the shared ones, and takes the others' in.
  void merge_some(float rate);
  void give_back(float rate);

 private:
  void merge_rows();

  Shape shape_;
  float* model_;
  MergePlan plan_{};
  HostArray<float> values_;  // inputs and outputs, and both again as they were last merged
  std::int64_t merges_ = 0;
  std::vector<MergedRow> rows_;
  std::vector<float> directions_;
};

}  // namespace shakedown::word2vec::cpu
