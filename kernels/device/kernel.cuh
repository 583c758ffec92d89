// How kernels are written, so that nvcc and the tests' emulator compile the same source. A kernel
// is a struct: its members are its arguments, `threads` is its block size, and operator() is what
// each thread runs. Grids and blocks have one dimension, and all shared memory is dynamic.
#pragma once

#include "kernels/device/gpu.hpp"
#include "kernels/portable.hpp"

#define SHAKEDOWN_DEVICE __device__ __forceinline__

namespace shakedown::device {

constexpr unsigned warp_lanes = 32;
constexpr unsigned all_lanes = 0xFFFFFFFF;

// A kernel may ask for `resident` blocks on a multiprocessor, which caps its registers.
template <class Kernel>
constexpr unsigned resident_blocks = 1;
template <class Kernel>
  requires(Kernel::resident > 0)
constexpr unsigned resident_blocks<Kernel> = Kernel::resident;

// The emulator defines these two before it includes this file.
#ifdef __CUDACC__
template <class Kernel>
__global__ void __launch_bounds__(Kernel::threads, resident_blocks<Kernel>)
    run_kernel(const __grid_constant__ Kernel kernel) {
  kernel();
}

template <class Kernel>
const void* entry_of() {
  return reinterpret_cast<const void*>(&run_kernel<Kernel>);
}

SHAKEDOWN_DEVICE void* shared_start() {
  extern __shared__ __align__(16) unsigned char start[];
  return start;
}
#endif

template <class T>
SHAKEDOWN_DEVICE T* shared_memory() {
  return static_cast<T*>(shared_start());
}

// Its block has a Kernel::Shared, if it declares one, and then `shared_bytes` more.
template <class Kernel>
void launch(Stream& stream, std::size_t blocks, const Kernel& kernel,
            std::size_t shared_bytes = 0) {
  static_assert(std::is_trivially_copyable_v<Kernel>);
  if constexpr (requires { typename Kernel::Shared; })
    shared_bytes += sizeof(typename Kernel::Shared);
  if (blocks == 0) return;
  stream.launch({entry_of<Kernel>(), static_cast<unsigned>(blocks), Kernel::threads, shared_bytes,
                 &kernel, sizeof kernel});
}

// For a kernel that steps through `items` by the width of its grid: as many blocks as fill the GPU.
template <class Kernel>
void launch_over(const Gpu& gpu, Stream& stream, std::size_t items, const Kernel& kernel) {
  const auto most = static_cast<std::size_t>(gpu.facts().multiprocessors) * 2048 / Kernel::threads;
  launch(stream, smaller(divide_up<std::size_t>(items, Kernel::threads), most), kernel);
}

SHAKEDOWN_DEVICE std::size_t grid_thread() {
  return std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
}
SHAKEDOWN_DEVICE std::size_t grid_threads() { return std::size_t{gridDim.x} * blockDim.x; }
SHAKEDOWN_DEVICE unsigned lane_index() { return threadIdx.x % warp_lanes; }
SHAKEDOWN_DEVICE unsigned warp_index() { return threadIdx.x / warp_lanes; }

// Past the multiprocessor's own cache, which does not see what the others write.
SHAKEDOWN_DEVICE float load_fresh(const float* address) { return __ldcg(address); }

// CUDA's 64-bit atomics take long long, which std::int64_t is not. Returns the value before.
SHAKEDOWN_DEVICE std::int64_t atomic_add(std::int64_t* to, std::int64_t value) {
  return static_cast<std::int64_t>(
      atomicAdd(reinterpret_cast<unsigned long long*>(to), static_cast<unsigned long long>(value)));
}

SHAKEDOWN_DEVICE void atomic_raise(std::int64_t* to, std::int64_t value) {
  atomicMax(reinterpret_cast<long long*>(to), static_cast<long long>(value));
}

// Over the lanes of a warp, all of which must call them. Each gets the result.
template <class Number>
SHAKEDOWN_DEVICE Number warp_sum(Number value) {
  for (int apart = 16; apart > 0; apart /= 2) value += __shfl_xor_sync(all_lanes, value, apart);
  return value;
}

template <class Number>
SHAKEDOWN_DEVICE Number warp_max(Number value) {
  for (int apart = 16; apart > 0; apart /= 2) {
    value = larger(value, __shfl_xor_sync(all_lanes, value, apart));
  }
  return value;
}

// The sum over this thread and those before it. All threads of the block must call it, once.
// `warp_totals` is shared, with a place for each warp.
SHAKEDOWN_DEVICE std::int64_t block_running_sum(std::int64_t value, std::int64_t* warp_totals) {
  for (unsigned apart = 1; apart < warp_lanes; apart *= 2) {
    const std::int64_t below = __shfl_up_sync(all_lanes, value, apart);
    if (lane_index() >= apart) value += below;
  }
  if (lane_index() == warp_lanes - 1) warp_totals[warp_index()] = value;
  __syncthreads();
  for (unsigned warp = 0; warp < warp_index(); ++warp) value += warp_totals[warp];
  return value;
}

}  // namespace shakedown::device
