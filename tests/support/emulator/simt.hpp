// Enough of CUDA's vocabulary to compile our kernels as C++. Each CUDA thread is a fiber; blocks
// run one at a time, and threads in a new order after every barrier. Include it before any kernel.
//
// It checks indexing, barriers and arithmetic. Fibers switch only at barriers and warp exchanges,
// so it cannot see an update that should have been atomic.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "kernels/device/gpu.hpp"

namespace shakedown::emulator {

struct Index {
  unsigned x = 0;
};

void run_grid(const device::Launch& launch);

void wait_for_block();
struct WarpAnswer {
  std::uint64_t value;  // that lane `source` gave
  unsigned ballot;      // of the lanes that gave anything but 0
};
WarpAnswer exchange_in_warp(unsigned mask, std::uint64_t value, unsigned source);

template <class T>
T shuffle(unsigned mask, T value, unsigned source) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  bits = exchange_in_warp(mask, bits, source).value;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

}  // namespace shakedown::emulator

namespace shakedown::device {

void* shared_start();

template <class Kernel>
const void* entry_of() {
  return reinterpret_cast<const void*>(
      +[](const void* kernel) { (*static_cast<const Kernel*>(kernel))(); });
}

}  // namespace shakedown::device

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): CUDA's names
#define __device__
#define __forceinline__ inline

inline shakedown::emulator::Index threadIdx, blockIdx, blockDim, gridDim;

inline void __syncthreads() { shakedown::emulator::wait_for_block(); }
inline void __syncwarp(unsigned mask = ~0U) { shakedown::emulator::exchange_in_warp(mask, 0, 0); }
inline int __popc(unsigned bits) { return std::popcount(bits); }

inline unsigned __ballot_sync(unsigned mask, bool vote) {
  return shakedown::emulator::exchange_in_warp(mask, vote ? 1 : 0, 0).ballot;
}

template <class T>
T __ldcg(const T* address) {
  return *address;
}

template <class T>
T __shfl_sync(unsigned mask, T value, int lane) {
  return shakedown::emulator::shuffle(mask, value, static_cast<unsigned>(lane) % 32);
}

template <class T>
T __shfl_xor_sync(unsigned mask, T value, int flipped) {
  return shakedown::emulator::shuffle(mask, value,
                                      threadIdx.x % 32 ^ static_cast<unsigned>(flipped));
}

template <class T>
T __shfl_up_sync(unsigned mask, T value, unsigned apart) {
  const unsigned lane = threadIdx.x % 32;
  return shakedown::emulator::shuffle(mask, value, lane >= apart ? lane - apart : lane);
}

template <class T>
T atomicAdd(T* to, T value) {
  const T before = *to;
  *to = before + value;
  return before;
}

template <class T>
T atomicMax(T* to, T value) {
  const T before = *to;
  *to = std::max(before, value);
  return before;
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
