// Tests with "Gpu" in their name run twice: on a real GPU if there is one, and on the emulator.
#pragma once

#include <gtest/gtest.h>

#include "base/text.hpp"
#include "kernels/device/modules.hpp"

namespace shakedown {

// Why there is none; empty if there is one. Under scripts/gpu-check, having none is a failure.
inline std::string gpu_absence() {
  try {
    device::cuda_module().list_gpus();
    return {};
  } catch (const std::exception& absent) {
    if (environment_variable("SHAKEDOWN_REAL_GPU")) throw;
    return absent.what();
  }
}

inline device::Gpu& test_gpu() { return device::cuda_module().open_gpu(0); }

}  // namespace shakedown

#define SHAKEDOWN_REQUIRE_GPU() \
  if (const std::string absence = gpu_absence(); !absence.empty()) GTEST_SKIP() << absence
