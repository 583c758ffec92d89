// Boosted trees on a GPU. The program reaches this through device::cuda_module().
#pragma once

#include "kernels/device/gpu.hpp"
#include "kernels/gbdt/ops.hpp"

namespace shakedown::gbdt {

std::unique_ptr<Ops> make_cuda_ops(device::Gpu& gpu, const BinnedData& data, const Rules& rules,
                                   Batching batching);

}  // namespace shakedown::gbdt
