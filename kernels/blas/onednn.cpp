#include <omp.h>

#include <oneapi/dnnl/dnnl_debug.h>
#include <map>
#include <oneapi/dnnl/dnnl.hpp>

#include "kernels/blas/cpu_multipliers.hpp"
#include "kernels/simd.hpp"

namespace shakedown {
namespace {

using dnnl::memory;

// The instruction set can be capped only before oneDNN first looks at it.
const dnnl::engine& engine() {
  static const dnnl::engine only = [] {
    if (selected_simd_target() == "avx2") dnnl::set_max_cpu_isa(dnnl::cpu_isa::avx2);
    if (selected_simd_target() == "sse4") dnnl::set_max_cpu_isa(dnnl::cpu_isa::sse41);
    return dnnl::engine(dnnl::engine::kind::cpu, 0);
  }();
  return only;
}

std::string instruction_set() {
  std::ignore = engine();
  const std::string name = dnnl_cpu_isa2str(dnnl_get_effective_cpu_isa());
  return name.substr(name.find("isa_") + 4);
}

memory::desc describe(DataType type, std::size_t rows, std::size_t columns, std::size_t stride,
                      bool transposed) {
  const auto step = static_cast<memory::dim>(stride);
  return {{static_cast<memory::dim>(rows), static_cast<memory::dim>(columns)},
          type == DataType::bfloat16 ? memory::data_type::bf16 : memory::data_type::f32,
          transposed ? memory::dims{1, step} : memory::dims{step, 1}};
}

struct Plan {
  dnnl::matmul primitive;
  std::unordered_map<int, memory> arguments;
};

Plan make_plan(const MatrixProduct& product) {
  const DataType type = operand_type(product.arithmetic);
  const auto a =
      describe(type, product.rows, product.inner, product.a.stride, product.a.transposed);
  const auto b =
      describe(type, product.inner, product.columns, product.b.stride, product.b.transposed);
  const auto c = describe(product.c_type, product.rows, product.columns, product.c_stride, false);
  dnnl::primitive_attr attributes;
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
  dnnl::post_ops after;
  if (product.accumulate) after.append_sum();
  attributes.set_post_ops(after);
#if DNNL_VERSION_MAJOR < 3
  const dnnl::matmul::primitive_desc chosen({a, b, c}, attributes, engine());
#else
  const dnnl::matmul::primitive_desc chosen(engine(), a, b, c, attributes);
#endif
  return {dnnl::matmul(chosen),
          {{DNNL_ARG_SRC, {a, engine(), nullptr}},
           {DNNL_ARG_WEIGHTS, {b, engine(), nullptr}},
           {DNNL_ARG_DST, {c, engine(), nullptr}},
           {DNNL_ARG_SCRATCHPAD, {chosen.scratchpad_desc(), engine()}}}};
}

class OneDnnMultiplier final : public Multiplier {
 public:
  explicit OneDnnMultiplier(int threads) : threads_(threads), stream_(engine()) {}

  void multiply(const MatrixProduct& product) override {
    omp_set_num_threads(threads_);
    if (product.arithmetic == Arithmetic::fp32) {  // its older interface is the faster
      const auto size = [](std::size_t count) { return static_cast<dnnl_dim_t>(count); };
      const dnnl::status status = dnnl::sgemm(
          product.a.transposed ? 'T' : 'N', product.b.transposed ? 'T' : 'N', size(product.rows),
          size(product.columns), size(product.inner), 1, static_cast<const float*>(product.a.data),
          size(product.a.stride), static_cast<const float*>(product.b.data), size(product.b.stride),
          product.accumulate ? 1 : 0, static_cast<float*>(product.c), size(product.c_stride));
      dnnl::error::wrap_c_api(static_cast<dnnl_status_t>(status), "oneDNN failed to multiply");
      return;
    }
    auto known = plans_.find(product.shape());
    if (known == plans_.end()) known = plans_.emplace(product.shape(), make_plan(product)).first;
    Plan& plan = known->second;
    plan.arguments[DNNL_ARG_SRC].set_data_handle(const_cast<void*>(product.a.data));
    plan.arguments[DNNL_ARG_WEIGHTS].set_data_handle(const_cast<void*>(product.b.data));
    plan.arguments[DNNL_ARG_DST].set_data_handle(product.c);
    plan.primitive.execute(stream_, plan.arguments);
    stream_.wait();
  }

 private:
  int threads_;
  dnnl::stream stream_;
  std::map<decltype(MatrixProduct().shape()), Plan> plans_;
};

}  // namespace

// On earlier AVX-512 it would emulate bf16, more slowly than it does fp32.
bool onednn_has_bf16() {
  const std::string name = instruction_set();
  return name.find("bf16") != std::string::npos || name.find("fp16") != std::string::npos ||
         name.find("amx") != std::string::npos || name.starts_with("avx10");
}

MatrixLibrary make_onednn_multiplier(int threads) {
  const dnnl::version_t& version = *dnnl::version();
  return {"oneDNN " + std::to_string(version.major) + '.' + std::to_string(version.minor) + '.' +
              std::to_string(version.patch) + ' ' + instruction_set(),
          std::make_unique<OneDnnMultiplier>(threads)};
}

}  // namespace shakedown
