#include "kernels/device/modules.hpp"

#include "kernels/module_loader.hpp"

namespace shakedown::device {

const CudaModule& cuda_module() {
  static const void* const table = load_module("cuda", "CUDA");
  return *static_cast<const CudaModule*>(table);
}

const BlasModule& blas_module() {
  static const void* const table = load_module("cublas", "cuBLASLt");
  return *static_cast<const BlasModule*>(table);
}

const NcclModule& nccl_module() {
  static const void* const table = load_module("nccl", "NCCL");
  return *static_cast<const NcclModule*>(table);
}

}  // namespace shakedown::device
