// One thread's loops, compiled for each SIMD target. Operands are fp32 or bf16.
#pragma once

#include "kernels/nn/ops.hpp"

namespace shakedown::nn {

struct Range {
  std::size_t begin;
  std::size_t end;
};

void apply_loop(const Operation& operation, DataType operands, Range rows, std::size_t columns);
void scatter_loop(const Scatter& scatter, Range samples, Range slots);
void interact_loop(const Interaction& interaction, Range samples);
void interact_back_loop(const Interaction& interaction, Range samples);

// Of the embeddings that the interaction's loops take.
constexpr std::size_t most_interaction_width = 256;

}  // namespace shakedown::nn
