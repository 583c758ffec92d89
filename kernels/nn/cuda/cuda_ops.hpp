#pragma once

#include "kernels/device/modules.hpp"
#include "kernels/nn/ops.hpp"

namespace shakedown::nn {

std::unique_ptr<Ops> make_cuda_ops(device::Gpu& gpu, Arithmetic arithmetic,
                                   device::MakeMultiplier make_multiplier);

}  // namespace shakedown::nn
