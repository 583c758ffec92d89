// The CUDA module's own sources, unchanged, as C++.
#include "tests/support/emulator/simt.hpp"
// NOLINTBEGIN(bugprone-suspicious-include)
#include "kernels/device/cuda/module.cpp"
#include "kernels/gbdt/cuda/cuda_ops.cu"
#include "kernels/nn/cuda/cuda_ops.cu"
#include "kernels/roofline/cuda/cuda_ops.cu"
#include "kernels/word2vec/cuda/cuda_ops.cu"
// NOLINTEND(bugprone-suspicious-include)
