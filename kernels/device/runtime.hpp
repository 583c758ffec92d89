// The thin layer under the CUDA module: NVIDIA's runtime in the program, an emulator in the tests.
#pragma once

#include <vector>

#include "kernels/device/gpu.hpp"

namespace shakedown::device {

std::string runtime_version();
std::vector<GpuFacts> list_gpus();
Gpu& open_gpu(int index);

}  // namespace shakedown::device
