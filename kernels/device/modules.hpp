// The code that needs NVIDIA's libraries is in three modules, loaded on first use. So the program
// starts where they are absent, and a case needs only those that it calls.
#pragma once

#include <vector>

#include "kernels/collective.hpp"
#include "kernels/device/gpu.hpp"
#include "kernels/gbdt/ops.hpp"
#include "kernels/matrix_product.hpp"
#include "kernels/roofline/ops.hpp"
#include "kernels/word2vec/ops.hpp"

namespace shakedown::nn {
class Ops;
}

namespace shakedown::device {

using MakeMultiplier = std::unique_ptr<Multiplier> (*)(Gpu&, Stream&);

// The CUDA runtime, and every workload's kernels.
struct CudaModule {
  std::string (*version)();
  // Those that this process may use, in CUDA's order. Throws the reason if there is none.
  std::vector<GpuFacts> (*list_gpus)();
  // It stays open until the process ends.
  Gpu& (*open_gpu)(int index);

  std::unique_ptr<gbdt::Ops> (*make_gbdt_ops)(Gpu&, const gbdt::BinnedData&, const gbdt::Rules&,
                                              gbdt::Batching);
  std::unique_ptr<roofline::Ops> (*make_roofline_ops)(Gpu&, std::size_t elements);
  std::unique_ptr<word2vec::Ops> (*make_word2vec_ops)(Gpu&, const word2vec::Setup&);
  std::unique_ptr<nn::Ops> (*make_nn_ops)(Gpu&, Arithmetic, MakeMultiplier);
};

struct BlasModule {
  static constexpr std::size_t workspace_bytes = std::size_t{32} << 20;
  std::string (*version)();
  // Its products are queued on the stream. A new shape may not be captured in a graph.
  MakeMultiplier make_multiplier;
};

// One rank of a group that exchanges device buffers. No two of its ranks may share a GPU.
class GpuGroup : public Handle {
 public:
  // All ranks queue the same collectives in the same order.
  virtual void queue(const Collective& collective, Stream& stream) = 0;
};

struct NcclModule {
  std::string (*version)();
  // One rank makes the name, and all then join under it.
  std::string (*make_group_name)();
  std::unique_ptr<GpuGroup> (*join)(Gpu& gpu, const std::string& name, int rank, int ranks);
};

// Each throws the reason if it cannot be loaded.
const CudaModule& cuda_module();
const BlasModule& blas_module();
const NcclModule& nccl_module();

}  // namespace shakedown::device
