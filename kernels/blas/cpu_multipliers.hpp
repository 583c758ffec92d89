// The libraries that multiply matrices on the CPU, each held to the selected SIMD target.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "kernels/matrix_product.hpp"

namespace shakedown {

struct MatrixLibrary {
  std::string description;  // the library, its version, and the instruction set that it reports
  std::unique_ptr<Multiplier> multiplier;
};

// All that have this arithmetic in hardware; none if the CPU or the target lacks it.
std::vector<MatrixLibrary> cpu_multipliers(Arithmetic arithmetic, int threads);

// fp32, and bf16 if onednn_has_bf16().
MatrixLibrary make_onednn_multiplier(int threads);
bool onednn_has_bf16();

// fp64 and fp32.
struct OpenBlasModule {
  MatrixLibrary (*make_multiplier)(int threads);
};

}  // namespace shakedown
