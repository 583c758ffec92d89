#include "kernels/device/modules.hpp"
#include "kernels/device/runtime.hpp"
#include "kernels/gbdt/cuda/cuda_ops.hpp"
#include "kernels/nn/cuda/cuda_ops.hpp"

extern "C" [[gnu::visibility("default")]] const shakedown::device::CudaModule shakedown_cuda{
    shakedown::device::runtime_version, shakedown::device::list_gpus,
    shakedown::device::open_gpu,        shakedown::gbdt::make_cuda_ops,
    shakedown::roofline::make_cuda_ops, shakedown::word2vec::make_cuda_ops,
    shakedown::nn::make_cuda_ops,
};
