#include <omp.h>

#include <oneapi/dnnl/dnnl_debug.h>
#include <map>
#include <oneapi/dnnl/dnnl.hpp>

#include "kernels/blas/block_multiplier.hpp"
#include "kernels/blas/cpu_multipliers.hpp"
#include "kernels/host_array.hpp"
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

memory::desc describe_b(const MatrixProduct& product) {
  return describe(operand_type(product.arithmetic), product.inner, product.columns,
                  product.b.stride, product.b.transposed);
}

dnnl::matmul::primitive_desc choose(const MatrixProduct& product, const memory::desc& b) {
  const auto a = describe(operand_type(product.arithmetic), product.rows, product.inner,
                          product.a.stride, product.a.transposed);
  const auto c = describe(product.c_type, product.rows, product.columns, product.c_stride, false);
  dnnl::primitive_attr attributes;
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
  dnnl::post_ops after;
  if (product.accumulate) after.append_sum();
  attributes.set_post_ops(after);
#if DNNL_VERSION_MAJOR < 3
  return {{a, b, c}, attributes, engine()};
#else
  return {engine(), a, b, c, attributes};
#endif
}

class Plan {
 public:
  explicit Plan(const dnnl::matmul::primitive_desc& chosen)
      : primitive_(chosen),
        arguments_{{DNNL_ARG_SRC, {chosen.src_desc(), engine(), nullptr}},
                   {DNNL_ARG_WEIGHTS, {chosen.weights_desc(), engine(), nullptr}},
                   {DNNL_ARG_DST, {chosen.dst_desc(), engine(), nullptr}},
                   {DNNL_ARG_SCRATCHPAD, {chosen.scratchpad_desc(), engine()}}} {}

  void run(const MatrixProduct& product, dnnl::stream& stream) {
    arguments_[DNNL_ARG_SRC].set_data_handle(const_cast<void*>(product.a.data));
    arguments_[DNNL_ARG_WEIGHTS].set_data_handle(const_cast<void*>(product.b.data));
    arguments_[DNNL_ARG_DST].set_data_handle(product.c);
    primitive_.execute(stream, arguments_);
    stream.wait();
  }

 private:
  dnnl::matmul primitive_;
  std::unordered_map<int, memory> arguments_;
};

using Plans = std::map<decltype(MatrixProduct().shape()), Plan>;

Plan& plan_for(const MatrixProduct& product, memory::desc (*layout_of_b)(const MatrixProduct&),
               Plans& plans) {
  auto known = plans.find(product.shape());
  if (known == plans.end())
    known = plans.emplace(product.shape(), choose(product, layout_of_b(product))).first;
  return known->second;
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
    plan_for(product, describe_b, plans_).run(product, stream_);
  }

 private:
  int threads_;
  dnnl::stream stream_;
  Plans plans_;
};

// The layout that oneDNN likes best for a usual number of rows.
memory::desc describe_packed_b(const MatrixProduct& product) {
  MatrixProduct usual = product;
  usual.rows = 64;
  usual.a = {nullptr, product.inner};
  usual.c_stride = product.columns;
  usual.accumulate = false;
  const memory::desc any(
      {static_cast<memory::dim>(product.inner), static_cast<memory::dim>(product.columns)},
      product.arithmetic == Arithmetic::bf16 ? memory::data_type::bf16 : memory::data_type::f32,
      memory::format_tag::any);
  return choose(usual, any).weights_desc();
}

std::string description() {
  const dnnl::version_t& version = *dnnl::version();
  return "oneDNN " + std::to_string(version.major) + '.' + std::to_string(version.minor) + '.' +
         std::to_string(version.patch) + ' ' + instruction_set();
}

class OneDnnBlockMultiplier final : public BlockMultiplier {
 public:
  [[nodiscard]] std::string description() const override { return shakedown::description(); }
  void multiply(const MatrixProduct& product) override { unpacked_.multiply(product); }

  std::size_t packed_bytes(const MatrixProduct& product) override {
    omp_set_num_threads(1);
    return describe_packed_b(product).get_size();
  }

  void pack_b(const MatrixProduct& product, void* packed) override {
    omp_set_num_threads(1);
    auto known = packers_.find(product.shape());
    if (known == packers_.end()) {
      const memory from(describe_b(product), engine(), nullptr);
      const memory to(describe_packed_b(product), engine(), nullptr);
      known = packers_.emplace(product.shape(), Packer{{from, to}, from, to}).first;
    }
    Packer& packer = known->second;
    packer.from.set_data_handle(const_cast<void*>(product.b.data));
    packer.to.set_data_handle(packed);
    packer.primitive.execute(stream_, packer.from, packer.to);
    stream_.wait();
  }

  // With a packed B and gaps between the rows of A or C, oneDNN 2 takes its reference loops.
  void multiply_packed(const MatrixProduct& product) override {
    omp_set_num_threads(1);
    const std::size_t size = size_of(operand_type(product.arithmetic));
    const std::size_t a_bytes = product.inner * size;
    const std::size_t c_bytes = product.columns * sizeof(float);
    const std::size_t c_start = round_up<std::size_t>(product.rows * a_bytes, 64);
    if (room_.size() < c_start + product.rows * c_bytes)
      room_ = HostArray<char>(c_start + product.rows * c_bytes);
    const auto copy = [&](void* to, std::size_t to_step, const void* from, std::size_t from_step,
                          std::size_t bytes) {
      for (std::size_t row = 0; row < product.rows; ++row) {
        std::memcpy(static_cast<char*>(to) + row * to_step,
                    static_cast<const char*>(from) + row * from_step, bytes);
      }
    };
    MatrixProduct gapless = product;
    gapless.a = {room_.data(), product.inner};
    gapless.c = room_.data() + c_start;
    gapless.c_stride = product.columns;
    const std::size_t c_step = product.c_stride * sizeof(float);
    copy(room_.data(), a_bytes, product.a.data, product.a.stride * size, a_bytes);
    if (product.accumulate) copy(gapless.c, c_bytes, product.c, c_step, c_bytes);
    plan_for(gapless, describe_packed_b, plans_).run(gapless, stream_);
    copy(product.c, c_step, gapless.c, c_bytes, c_bytes);
  }

 private:
  struct Packer {
    dnnl::reorder primitive;
    memory from;
    memory to;
  };

  HostArray<char> room_;
  OneDnnMultiplier unpacked_{1};
  dnnl::stream stream_{engine()};
  Plans plans_;
  std::map<Plans::key_type, Packer> packers_;
};

}  // namespace

// On earlier AVX-512 it would emulate bf16, more slowly than it does fp32.
bool onednn_has_bf16() {
  const std::string name = instruction_set();
  return name.find("bf16") != std::string::npos || name.find("fp16") != std::string::npos ||
         name.find("amx") != std::string::npos || name.starts_with("avx10");
}

bool onednn_may_be_faster() {
  return instruction_set().find("amx") != std::string::npos || selected_simd_target() == "neon";
}

MatrixLibrary make_onednn_multiplier(int threads) {
  return {description(), std::make_unique<OneDnnMultiplier>(threads)};
}

std::unique_ptr<BlockMultiplier> make_onednn_block_multiplier() {
  return std::make_unique<OneDnnBlockMultiplier>();
}

}  // namespace shakedown
