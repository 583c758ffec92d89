// Matrix products through cuBLASLt. It is column-major, and a row-major matrix is its own transpose
// there, so C = A B is asked for as C' = B' A'.
#include <cublasLt.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <stdexcept>

#include "kernels/device/buffer.hpp"
#include "kernels/device/modules.hpp"

namespace shakedown::device {
namespace {

void check(cublasStatus_t status, const char* doing) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw std::runtime_error(
      fmt::format("cuBLASLt failed to {}: {}", doing, cublasLtGetStatusString(status)));
}

template <class Pointer>
using Owned = std::shared_ptr<std::remove_pointer_t<Pointer>>;

template <class Pointer, class... Parameters, class... Arguments>
Owned<Pointer> create(cublasStatus_t (*destroy)(Pointer),
                      cublasStatus_t (*make)(Pointer*, Parameters...), Arguments... arguments) {
  Pointer made = nullptr;
  check(make(&made, static_cast<Parameters>(arguments)...), "make a handle");
  return {made, destroy};
}

cudaDataType cuda_type(DataType type) {
  if (type == DataType::float64) return CUDA_R_64F;
  if (type == DataType::float32) return CUDA_R_32F;
  return type == DataType::bfloat16 ? CUDA_R_16BF : CUDA_R_16F;
}

cublasComputeType_t compute_type(Arithmetic arithmetic) {
  if (arithmetic == Arithmetic::fp64) return CUBLAS_COMPUTE_64F;
  return arithmetic == Arithmetic::tf32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F;
}

// Algorithms assume 256 bytes unless they are told otherwise.
std::uint32_t alignment_of(const void* address) {
  return 1U << std::countr_zero(reinterpret_cast<std::uintptr_t>(address) | 256U);
}

Owned<cublasLtMatrixLayout_t> layout_of(DataType type, std::size_t rows, std::size_t columns,
                                        std::size_t stride, bool transposed) {
  if (transposed) std::swap(rows, columns);
  return create(cublasLtMatrixLayoutDestroy, cublasLtMatrixLayoutCreate, cuda_type(type), columns,
                rows, stride);
}

struct Plan {
  Owned<cublasLtMatmulDesc_t> operation;
  Owned<cublasLtMatrixLayout_t> a;
  Owned<cublasLtMatrixLayout_t> b;
  Owned<cublasLtMatrixLayout_t> c;
  cublasLtMatmulAlgo_t algorithm{};
};

Plan make_plan(cublasLtHandle_t library, const MatrixProduct& product) {
  const DataType type = operand_type(product.arithmetic);
  Plan plan{
      create(cublasLtMatmulDescDestroy, cublasLtMatmulDescCreate, compute_type(product.arithmetic),
             type == DataType::float64 ? CUDA_R_64F : CUDA_R_32F),
      layout_of(type, product.rows, product.inner, product.a.stride, product.a.transposed),
      layout_of(type, product.inner, product.columns, product.b.stride, product.b.transposed),
      layout_of(product.c_type, product.rows, product.columns, product.c_stride, false)};
  for (const auto& [attribute, operand] : {std::pair(CUBLASLT_MATMUL_DESC_TRANSA, product.b),
                                           std::pair(CUBLASLT_MATMUL_DESC_TRANSB, product.a)}) {
    const std::int32_t turn = operand.transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
    check(cublasLtMatmulDescSetAttribute(plan.operation.get(), attribute, &turn, sizeof turn),
          "transpose an operand");
  }

  const auto wishes = create(cublasLtMatmulPreferenceDestroy, cublasLtMatmulPreferenceCreate);
  const auto wish = [&](cublasLtMatmulPreferenceAttributes_t attribute, auto value) {
    check(cublasLtMatmulPreferenceSetAttribute(wishes.get(), attribute, &value, sizeof value),
          "set a preference");
  };
  wish(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, std::uint64_t{BlasModule::workspace_bytes});
  wish(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, alignment_of(product.b.data));
  wish(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, alignment_of(product.a.data));
  wish(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, alignment_of(product.c));
  wish(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, alignment_of(product.c));
  // Partial sums must not pass through a 16-bit output.
  wish(CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK,
       std::uint32_t{CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE});
  cublasLtMatmulHeuristicResult_t best{};
  int found = 0;
  check(cublasLtMatmulAlgoGetHeuristic(library, plan.operation.get(), plan.b.get(), plan.a.get(),
                                       plan.c.get(), plan.c.get(), wishes.get(), 1, &best, &found),
        "choose an algorithm");
  check(found == 0 ? CUBLAS_STATUS_NOT_SUPPORTED : best.state, "find an algorithm");
  plan.algorithm = best.algo;
  return plan;
}

// All that a plan depends on.
auto key_of(const MatrixProduct& product) {
  return std::tuple(product.shape(), alignment_of(product.a.data), alignment_of(product.b.data),
                    alignment_of(product.c));
}

class LtMultiplier final : public Multiplier {
 public:
  LtMultiplier(Gpu& gpu, Stream& stream)
      : stream_(stream),
        workspace_(gpu, BlasModule::workspace_bytes),
        library_(create(cublasLtDestroy, cublasLtCreate)) {}

  void multiply(const MatrixProduct& product) override {
    if (product.rows == 0 || product.columns == 0) return;
    auto* stream = static_cast<cudaStream_t>(stream_.native());
    auto known = plans_.find(key_of(product));
    if (known == plans_.end()) {
      known = plans_.emplace(key_of(product), make_plan(library_.get(), product)).first;
    }
    const Plan& plan = known->second;
    const auto queue = [&](auto one) {
      const decltype(one) kept = product.accumulate ? 1 : 0;
      check(cublasLtMatmul(library_.get(), plan.operation.get(), &one, product.b.data, plan.b.get(),
                           product.a.data, plan.a.get(), &kept, product.c, plan.c.get(), product.c,
                           plan.c.get(), &plan.algorithm, workspace_.data(), workspace_.bytes(),
                           stream),
            "multiply");
    };
    product.arithmetic == Arithmetic::fp64 ? queue(1.0) : queue(1.0F);
  }

 private:
  Stream& stream_;
  Buffer<char> workspace_;  // before the library: allocating selects the GPU
  Owned<cublasLtHandle_t> library_;
  std::map<decltype(key_of({})), Plan> plans_;
};

std::string version() {
  const std::size_t number = cublasLtGetVersion();
  return fmt::format("{}.{}.{}", number / 10000, number / 100 % 100, number % 100);
}

std::unique_ptr<Multiplier> make_multiplier(Gpu& gpu, Stream& stream) {
  return std::make_unique<LtMultiplier>(gpu, stream);
}

}  // namespace

extern "C"
    [[gnu::visibility("default")]] const BlasModule shakedown_cublas{version, make_multiplier};

}  // namespace shakedown::device
