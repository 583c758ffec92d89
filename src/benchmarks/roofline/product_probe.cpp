// Matrix products, counted as 2 n^3 operations, over the median pass: a GPU's best pass is a burst
// that its power limit does not let it keep up.
#include <array>

#include "benchmarks/roofline/probes.hpp"
#include "benchmarks/roofline/square_product.hpp"
#include "harness/progress.hpp"
#include "kernels/device/modules.hpp"

namespace shakedown::roofline {
namespace {

constexpr std::array<std::pair<Arithmetic, const char*>, 5> arithmetics{
    {{Arithmetic::fp64, "fp64"},
     {Arithmetic::fp32, "fp32"},
     {Arithmetic::tf32, "tf32"},
     {Arithmetic::bf16, "bf16"},
     {Arithmetic::fp16, "fp16"}}};

}  // namespace

std::vector<MatrixLibrary> libraries_for(const Context& context, device::Workspace& space,
                                         Arithmetic arithmetic) {
  if (context.gpu == nullptr) return cpu_multipliers(arithmetic, context.threads);
  std::vector<MatrixLibrary> one;
  const device::BlasModule& blas = device::blas_module();
  one.push_back(
      {"cuBLASLt " + blas.version(), blas.make_multiplier(*context.gpu, *space.stream())});
  return one;
}

void probe_products(Context& context, std::size_t size, Outcome& outcome) {
  Communicator& ranks = context.ranks;
  device::Workspace space(context.gpu, context.threads);
  for (const auto& [kind, label] : arithmetics) {
    const Arithmetic arithmetic = kind;
    const std::string name = fmt::format("gemm_{}", label);
    context.progress.enter(name);
    std::vector<MatrixLibrary> libraries;
    ranks.together([&] { libraries = libraries_for(context, space, arithmetic); });
    if (ranks.any(libraries.empty())) continue;
    std::optional<SquareProduct> square;
    ranks.together([&] {
      square.emplace(space, arithmetic, size, context.settings.count("seed"), context.threads);
    });

    Pace best;
    for (const MatrixLibrary& library : libraries) {
      const Repeatable multiply = [&](std::int64_t times) {
        for (std::int64_t done = 0; done < times; ++done)
          library.multiplier->multiply(square->product());
        space.finish();
      };
      const Passes passes =
          time_passes(ranks, multiply,
                      context.settings.real("seconds") / static_cast<double>(libraries.size()));
      if (!square->check()) fail_check(outcome, name + " of " + library.description);
      outcome.timed_seconds += passes.timed_seconds;
      if (median(passes.slowest) >= best.slowest) continue;
      best = {median(passes.slowest), median(passes.own)};
      outcome.details[name + "_library"] = library.description;
    }
    add_rate(outcome, ranks,
             {name + "_flops", "FLOP/s", 2 * std::pow(static_cast<double>(size), 3),
              arithmetic == Arithmetic::fp32 || arithmetic == Arithmetic::bf16},
             best);
  }
}

}  // namespace shakedown::roofline
