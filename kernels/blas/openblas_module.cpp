#include <cblas.h>

#include "kernels/blas/cpu_multipliers.hpp"

namespace shakedown {
namespace {

class OpenBlasMultiplier final : public Multiplier {
 public:
  explicit OpenBlasMultiplier(int threads) : threads_(threads) {}

  void multiply(const MatrixProduct& product) override {
    openblas_set_num_threads(threads_);
    if (product.arithmetic == Arithmetic::fp64) {
      call<double>(cblas_dgemm, product);
    } else {
      call<float>(cblas_sgemm, product);
    }
  }

 private:
  template <class Real>
  static void call(const auto& gemm, const MatrixProduct& product) {
    const auto turn = [](MatrixProduct::Operand operand) {
      return operand.transposed ? CblasTrans : CblasNoTrans;
    };
    const auto size = [](std::size_t count) { return static_cast<blasint>(count); };
    gemm(CblasRowMajor, turn(product.a), turn(product.b), size(product.rows), size(product.columns),
         size(product.inner), Real{1}, static_cast<const Real*>(product.a.data),
         size(product.a.stride), static_cast<const Real*>(product.b.data), size(product.b.stride),
         product.accumulate ? Real{1} : Real{0}, static_cast<Real*>(product.c),
         size(product.c_stride));
  }

  int threads_;
};

MatrixLibrary make_multiplier(int threads) {
  const std::string build = openblas_get_config();  // "OpenBLAS 0.3.21 NO_LAPACKE ..."
  return {build.substr(0, build.find(' ', build.find(' ') + 1)) + ' ' + openblas_get_corename(),
          std::make_unique<OpenBlasMultiplier>(threads)};
}

}  // namespace

extern "C" [[gnu::visibility("default")]] const OpenBlasModule shakedown_openblas{make_multiplier};

}  // namespace shakedown
