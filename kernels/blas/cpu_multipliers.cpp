#include "kernels/blas/cpu_multipliers.hpp"

#include <cstdlib>
#include <map>

#include "kernels/blas/plain_product.hpp"
#include "kernels/module_loader.hpp"
#include "kernels/simd.hpp"

namespace shakedown {
namespace {

class PlainMultiplier final : public Multiplier {
 public:
  explicit PlainMultiplier(int threads) : threads_(threads) {}
  void multiply(const MatrixProduct& product) override { multiply_plainly(product, threads_); }

 private:
  int threads_;
};

// OpenBLAS chooses its kernels as it is loaded, and by the CPU's model: on one newer than itself
// it takes those of 2004. So it is told first.
const OpenBlasModule& openblas() {
  static const void* const table = [] {
    const std::map<std::string, const char*> cores{
        {"avx512", "SkylakeX"}, {"avx2", "Haswell"}, {"sse4", "Nehalem"}};
    if (const auto core = cores.find(selected_simd_target()); core != cores.end()) {
      ::setenv("OPENBLAS_CORETYPE", core->second, 1);
    }
    return load_module("openblas", "OpenBLAS");
  }();
  return *static_cast<const OpenBlasModule*>(table);
}

}  // namespace

std::vector<MatrixLibrary> cpu_multipliers(Arithmetic arithmetic, int threads) {
  std::vector<MatrixLibrary> found;
  const bool is_wide = arithmetic == Arithmetic::fp64 || arithmetic == Arithmetic::fp32;
  if (selected_simd_target() == "scalar") {
    if (is_wide) found.push_back({"plain loops", std::make_unique<PlainMultiplier>(threads)});
    return found;
  }
  if (is_wide) found.push_back(openblas().make_multiplier(threads));
  if (arithmetic == Arithmetic::fp32 || (arithmetic == Arithmetic::bf16 && onednn_has_bf16())) {
    found.push_back(make_onednn_multiplier(threads));
  }
  return found;
}

}  // namespace shakedown
