#include "harness/neural/settings.hpp"

#include <algorithm>
#include <array>

#include "kernels/blas/block_multiplier.hpp"
#include "kernels/blas/cpu_multipliers.hpp"
#include "kernels/device/modules.hpp"
#include "kernels/simd.hpp"

namespace shakedown::neural {
namespace {

constexpr std::array arithmetic_names{"fp64", "fp32", "tf32", "bf16", "fp16"};

bool cpu_has_bf16() { return selected_simd_target() == "avx512" && onednn_has_bf16(); }

bool uses_onednn(const Settings& settings, Arithmetic arithmetic) {
  const std::string wanted = settings.text("matrix_library");
  if (wanted != "auto" && settings.on_gpu()) throw input_error("--matrix-library is for CPUs");
  if (wanted == "onednn" && selected_simd_target() == "scalar")
    throw input_error("--matrix-library onednn has no scalar code");
  if (wanted != "auto") return wanted == "onednn";
  return !settings.on_gpu() && selected_simd_target() != "scalar" && onednn_may_be_faster() &&
         onednn_is_faster(arithmetic);
}

}  // namespace

std::vector<Parameter> with_network_parameters(std::vector<Parameter> own, const char* epsilon) {
  own.insert(
      own.end(),
      {
          Parameter::choice("optimiser", {"auto", "adam", "sgd"}, "auto is the model's own"),
          Parameter::real("learning_rate", "", 0, 1e6, "by default, the model's own"),
          Parameter::real("epsilon", epsilon, 1e-20, 1, "Adam's"),
          Parameter::count("warmup_steps", "0", 0, 1e12, "over which the rate rises in a line"),
          Parameter::count("decay_start", "0", 0, 1e12, "the step after which the rate falls"),
          Parameter::count("decay_steps", "0", 0, 1e12, "over which it falls to 0, as a square"),
          Parameter::count("evaluate_every", "", 1, 1e12,
                           "steps; by default only the last, or a 25th of them with --stop-at"),
          Parameter::choice("precision", {"auto", "fp32", "tf32", "bf16", "fp16"},
                            "of the products; auto is bf16 where the hardware has it"),
          Parameter::real("loss_scale", "1024", 1, 1e30, "that fp16 starts with"),
          Parameter::choice("matrix_library", {"auto", "own", "onednn"},
                            "on a CPU; auto tries oneDNN with AMX and on Arm"),
      });
  return own;
}

std::string name_of(Arithmetic arithmetic) {
  return arithmetic_names.at(static_cast<std::size_t>(arithmetic));
}

Arithmetic arithmetic_of(const Settings& settings, const device::Gpu* gpu) {
  const std::string wanted = settings.text("precision");
  const bool is_old_gpu = gpu != nullptr && gpu->facts().capability < 80;
  const bool has_bf16 = settings.on_gpu() ? !is_old_gpu : cpu_has_bf16();
  if (wanted == "auto") return has_bf16 ? Arithmetic::bf16 : Arithmetic::fp32;
  if (is_old_gpu && (wanted == "bf16" || wanted == "tf32"))
    throw input_error("--precision {}: a {} has none; try fp16", wanted, gpu->facts().name);
  if (wanted == "bf16" && !has_bf16) {
    throw input_error("--precision bf16: this CPU has no instructions for it at --simd {}",
                      selected_simd_target());
  }
  if ((wanted == "tf32" || wanted == "fp16") && !settings.on_gpu())
    throw input_error("--precision {} needs a GPU", wanted);
  return static_cast<Arithmetic>(std::ranges::find(arithmetic_names, wanted) -
                                 arithmetic_names.begin());
}

Arithmetic agree_on_arithmetic(const TrainerContext& context) {
  Arithmetic own{};
  context.ranks.together([&] { own = arithmetic_of(context.settings, context.gpu); });
  std::string first = name_of(own) + " on " + Communicator::place();
  context.ranks.broadcast(first);
  context.ranks.together([&] {
    if (first.starts_with(name_of(own))) return;
    throw input_error("--precision auto is {}, but {} on {}; give --precision fp32", first,
                      name_of(own), Communicator::place());
  });
  return own;
}

std::unique_ptr<nn::Ops> make_ops(const TrainerContext& context, Arithmetic arithmetic) {
  std::unique_ptr<nn::Ops> ops;
  context.ranks.together([&] {
    const bool on_onednn = uses_onednn(context.settings, arithmetic);
    ops = context.gpu == nullptr
              ? nn::make_cpu_ops(arithmetic, context.threads, on_onednn)
              : device::cuda_module().make_nn_ops(*context.gpu, arithmetic,
                                                  device::blas_module().make_multiplier);
  });
  return ops;
}

std::size_t global_batch(const Settings& settings, int ranks) {
  return static_cast<std::size_t>(scaled_count(settings, settings.count("batch"), ranks));
}

std::size_t local_batch(const Settings& settings, int ranks) {
  return divide_up(global_batch(settings, ranks), static_cast<std::size_t>(ranks));
}

// On a CPU, the readers take their time from the threads that train.
Feeding feeding_of(const Settings& settings, int threads, double batch_bytes) {
  return {static_cast<std::size_t>(std::clamp(2e5 / batch_bytes, 1.0, 32.0)),
          settings.on_gpu() ? std::max(1, threads - 1) : divide_up(threads, 8)};
}

Footprint footprint_of(const Settings& settings, Team team, const Arena& arena, Network& network,
                       double batch_bytes) {
  const auto weights = static_cast<double>(network.dense().offset(network.dense().layers()));
  const Feeding feeding = feeding_of(settings, team.threads, batch_bytes);
  const auto batches =
      static_cast<double>(2 * (feeding.together * (BatchFeed::depth_for(feeding.workers) + 1) + 2));
  Footprint footprint;
  footprint.memory_bytes = batches * batch_bytes + weights * sizeof(float);
  if (settings.on_gpu()) {
    footprint.device_bytes =
        arena.bytes() + 2.5 * batch_bytes + device::BlasModule::workspace_bytes;
  } else {
    constexpr double each_thread = 1e6;
    const double packed = 2 * weights * static_cast<double>(size_of(arena.operand()));
    footprint.memory_bytes += arena.bytes() + packed + each_thread * team.threads + 12e6;
  }
  if (settings.has("save_model")) footprint.disk_bytes = weights * sizeof(float);
  return footprint;
}

}  // namespace shakedown::neural
