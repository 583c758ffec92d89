// Usage: ceilings ARRAY_BYTES MATRIX HAS_BF16. Prints the rates of plain triad loops, of the matrix
// libraries called directly, and of fused multiply-adds in registers, on all of OpenMP's threads.
#include <cblas.h>
#include <fmt/format.h>
#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include <oneapi/dnnl/dnnl.hpp>

#include "base/statistics.hpp"
#include "base/stopwatch.hpp"
#include "kernels/data_type.hpp"
#include "kernels/host_array.hpp"
#include "kernels/parallel.hpp"
#include "kernels/random.hpp"

namespace shakedown {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class Work>
std::vector<double> passes_of(const Work& work) {
  work();
  std::vector<double> seconds;
  while (total(seconds) < 0.5 || seconds.size() < 3) {
    const Stopwatch clock;
    work();
    seconds.push_back(clock.seconds());
  }
  return seconds;
}

void time_triads(std::size_t count) {
  HostArray<double> memory(3 * count + 4096, omp_get_max_threads());
  std::ranges::fill(memory.span(), 1.5);
  double* a = memory.data();
  const double* b = a + count + 1096;
  const double* c = b + count + 1096;
  const auto print = [&](const char* name, const auto& loop) {
    fmt::print("{}={}\n", name,
               24.0 * static_cast<double>(count) / std::ranges::min(passes_of(loop)));
  };
  print("triad_plain", [&] {
#pragma omp parallel for simd schedule(static)
    for (std::size_t i = 0; i < count; ++i) a[i] = b[i] + 3 * c[i];
  });
  print("triad_non_temporal", [&] {
    const hn::ScalableTag<double> d;
    const std::size_t lanes = hn::Lanes(d);
#pragma omp parallel for schedule(static)
    for (std::size_t i = 0; i < count; i += lanes) {
      hn::Stream(hn::MulAdd(hn::Set(d, 3), hn::Load(d, c + i), hn::Load(d, b + i)), d, a + i);
    }
    hwy::FlushStream();
  });
}

void time_fused_multiply_adds() {
  constexpr std::size_t chains = 12;
  constexpr int steps = 20'000'000;
  const hn::ScalableTag<float> d;
  volatile float kept = 0.25F;
  const double seconds = median(passes_of([&] {
    on_every_thread(omp_get_max_threads(), [&](std::size_t) {
      hn::Vec<decltype(d)> sums[chains];
      for (auto& sum : sums) sum = hn::Set(d, kept);
      const auto factor = hn::Set(d, kept);
      for (int step = 0; step < steps; ++step) {
#pragma GCC unroll 12
        for (auto& sum : sums) sum = hn::MulAdd(sum, factor, factor);
      }
      for (const auto& sum : sums) kept = hn::GetLane(sum);
    });
  }));
  fmt::print("fma_fp32={}\n", 2.0 * chains * steps * static_cast<double>(hn::Lanes(d)) *
                                  omp_get_max_threads() / seconds);
}

template <class Element, class Multiply>
void time_product(const char* name, int size, const Multiply& multiply) {
  const auto count = static_cast<std::size_t>(size) * static_cast<std::size_t>(size);
  HostArray<Element> values(3 * count);
  for (std::size_t i = 0; i < 2 * count; ++i)
    values[i] = Element(uniform(random_bits(1, i)) - 0.5F);
  const double seconds =
      median(passes_of([&] { multiply(&values[0], &values[count], &values[2 * count]); }));
  fmt::print("{}={}\n", name, 2 * std::pow(size, 3) / seconds);
}

void time_bf16_product(int n) {
  using dnnl::memory;
  const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
  dnnl::stream stream(engine);
  const memory::desc rows({n, n}, memory::data_type::bf16, memory::format_tag::ab);
  const memory::desc columns({n, n}, memory::data_type::bf16, memory::format_tag::ba);
#if DNNL_VERSION_MAJOR < 3
  const dnnl::matmul product({{rows, columns, rows}, engine});
#else
  const dnnl::matmul product({engine, rows, columns, rows});
#endif
  time_product<Bfloat16>("onednn_bf16", n, [&](Bfloat16* a, Bfloat16* b, Bfloat16* c) {
    product.execute(stream, {{DNNL_ARG_SRC, {rows, engine, a}},
                             {DNNL_ARG_WEIGHTS, {columns, engine, b}},
                             {DNNL_ARG_DST, {rows, engine, c}}});
  });
}

}  // namespace
}  // namespace shakedown

int main(int /*argc*/, char** argv) {
  using namespace shakedown;
  time_triads(std::stoul(argv[1]) / sizeof(double));
  time_fused_multiply_adds();
  const int n = std::stoi(argv[2]);
  time_product<double>("openblas_fp64", n, [&](double* a, double* b, double* c) {
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, n, n, n, 1, a, n, b, n, 0, c, n);
  });
  time_product<float>("openblas_fp32", n, [&](float* a, float* b, float* c) {
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, n, n, n, 1, a, n, b, n, 0, c, n);
  });
  time_product<float>("onednn_fp32", n, [&](float* a, float* b, float* c) {
    dnnl::sgemm('N', 'T', n, n, n, 1, a, n, b, n, 0, c, n);
  });
  if (std::stoi(argv[3]) != 0) time_bf16_product(n);
}
