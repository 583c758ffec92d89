#include "benchmarks/roofline/roofline.hpp"

#include <algorithm>

#include "base/units.hpp"
#include "benchmarks/roofline/probes.hpp"
#include "harness/machine.hpp"
#include "kernels/device/modules.hpp"
#include "kernels/roofline/ops.hpp"
#include "kernels/simd.hpp"
#include "results/flags.hpp"

namespace shakedown::roofline {
namespace {

// STREAM's rule: each array, over all the ranks of a node, is four times all of its caches.
std::int64_t least_array_bytes(int ranks_on_node) { return 4 * cache_bytes() / ranks_on_node; }

std::int64_t array_bytes(const Settings& settings, int ranks_on_node) {
  const std::int64_t by_default =
      settings.on_gpu()
          ? 1 << 30
          : std::max<std::int64_t>(least_array_bytes(ranks_on_node), (256 << 20) / ranks_on_node);
  return round_up<std::int64_t>(
      settings.has("array_bytes") ? settings.count("array_bytes") : by_default,
      block_elements * sizeof(double));
}

// By default, large enough for every thread to have whole blocks of its own.
std::int64_t matrix_size(const Settings& settings, int threads) {
  if (settings.has("matrix")) return settings.count("matrix");
  if (settings.on_gpu()) return 8192;
  const std::int64_t size = threads > 32 ? 9216 : threads > 4 ? 6144 : 3072;
  return selected_simd_target() == "scalar" ? size / 6 : size;
}

bool runs(const Settings& settings, const char* probe) {
  return settings.text("probe") == "all" || settings.text("probe") == probe;
}

void resolve(Settings& settings) {
  if (settings.text("probe") != "transfer") return;
  if (settings.text("device") == "cpu") throw input_error("--probe transfer needs --device cuda");
  settings.values["device"] = "cuda";
}

Footprint footprint_of(const Settings& settings, Team team) {
  const std::int64_t array = array_bytes(settings, divide_up(team.ranks, team.nodes));
  const std::int64_t size = matrix_size(settings, team.threads);
  const double arrays = runs(settings, "memory") ? 3.0 * static_cast<double>(array) : 0;
  const double matrices =
      runs(settings, "gemm") ? 3.0 * sizeof(double) * static_cast<double>(size * size) : 0;
  const double moved = runs(settings, "transfer")
                           ? static_cast<double>(transfer_bytes(static_cast<std::size_t>(array)))
                           : 0;
  Footprint footprint;
  if (settings.on_gpu()) {
    footprint.device_bytes =
        std::max({arrays, matrices + device::BlasModule::workspace_bytes, moved});
    footprint.memory_bytes = std::max(matrices, 2 * moved);
  } else {
    constexpr double library_bytes = 40 << 20;
    footprint.memory_bytes = std::max(arrays, matrices + library_bytes);
  }
  footprint.work =
      fmt::format("arrays of {}, matrices of {}", format_bytes(static_cast<double>(array)), size);
  return footprint;
}

Outcome run(Context& context) {
  const Settings& settings = context.settings;
  Outcome outcome;
  const Sizes sizes = agree_on_sizes(context, outcome);
  outcome.work_key = "roofline probe=" + settings.text("probe");
  outcome.threads_run = context.threads;
  if (runs(settings, "memory")) {
    probe_memory(context, sizes.array_bytes, outcome);
    flag_small_arrays(context, sizes, outcome);
  }
  if (runs(settings, "gemm")) probe_products(context, sizes.matrix, outcome);
  if (runs(settings, "transfer") && context.gpu != nullptr) {
    probe_transfers(context, transfer_bytes(sizes.array_bytes), outcome);
  }
  return outcome;
}

}  // namespace

Sizes agree_on_sizes(Context& context, Outcome& outcome) {
  const Settings& settings = context.settings;
  const std::int64_t array = context.ranks.all_reduce(
      array_bytes(settings, context.machine.ranks_on_node()), Combine::max);
  const std::int64_t size =
      context.ranks.all_reduce(matrix_size(settings, context.threads), Combine::max);
  outcome.parameters = {{"array_bytes", array}, {"matrix", size}};
  return {static_cast<std::size_t>(array), static_cast<std::size_t>(size)};
}

void flag_small_arrays(Context& context, Sizes sizes, Outcome& outcome) {
  const auto least = context.gpu != nullptr
                         ? 4 * static_cast<std::int64_t>(context.gpu->facts().cache_bytes)
                         : least_array_bytes(context.machine.ranks_on_node());
  if (context.ranks.any(std::cmp_less(sizes.array_bytes, least)))
    outcome.flags.emplace_back(flags::fits_in_cache.name);
}

Benchmark benchmark() {
  Benchmark declared;
  declared.name = "roofline";
  declared.summary = "memory bandwidth and matrix products, on every rank at once";
  declared.parameters = with_common_parameters({
      Parameter::choice("probe", {"all", "memory", "gemm", "transfer"},
                        "transfer is to and from a GPU"),
      Parameter::bytes("array_bytes", "", 8192, 0x1p40,
                       "of each of a rank's three arrays; by default from the caches"),
      Parameter::count("matrix", "", 1, 65536,
                       "rows and columns of the matrices; by default from the threads"),
      Parameter::real("seconds", "1", 1e-3, 3600, "time for each figure"),
  });
  declared.size_parameter = "array_bytes";
  declared.resolve = resolve;
  declared.footprint = footprint_of;
  declared.run = run;
  return declared;
}

}  // namespace shakedown::roofline
