// Linked in place of the loader of modules. Plain loops stand in for cuBLASLt, and MPI for NCCL.
#include "kernels/device/modules.hpp"

#include <boost/mpi/communicator.hpp>
#include <boost/mpi/group.hpp>
#include <numeric>
#include <stdexcept>

#include "kernels/blas/plain_product.hpp"
#include "mpi/mpi_collective.hpp"
#include "tests/support/emulator/stream.hpp"

extern "C" const shakedown::device::CudaModule shakedown_cuda;

namespace shakedown::device {
namespace {

emulator::Stream& emulated(Stream& stream) { return static_cast<emulator::Stream&>(stream); }

// Stored rows may not overlap, and only 16-bit operands may differ in type from the result.
bool suits_cublas(const MatrixProduct& product) {
  const DataType type = operand_type(product.arithmetic);
  return product.a.stride >= (product.a.transposed ? product.rows : product.inner) &&
         product.b.stride >= (product.b.transposed ? product.inner : product.columns) &&
         product.c_stride >= product.columns &&
         (product.c_type == type || (size_of(type) == 2 && product.c_type == DataType::float32));
}

class PlainMultiplier final : public Multiplier {
 public:
  PlainMultiplier(Gpu& gpu, Stream& stream)
      : stream_(emulated(stream)),
        workspace_(gpu.allocate(BlasModule::workspace_bytes, Memory::device)) {}

  void multiply(const MatrixProduct& product) override {
    for (const void* matrix :
         {product.a.data, product.b.data, static_cast<const void*>(product.c)}) {
      emulator::require_device_memory(matrix);
    }
    if (product.rows > 0 && product.columns > 0 && !suits_cublas(product))
      throw std::runtime_error("emulator: a product that cuBLASLt would refuse");
    stream_.queue([product] { multiply_plainly(product, 1); });
  }

 private:
  emulator::Stream& stream_;
  std::shared_ptr<void> workspace_;
};

// A group's ranks are consecutive in the job, and its name is the first of them.
class MpiGroup final : public GpuGroup {
 public:
  MpiGroup(const std::string& name, int rank, int ranks) : rank_(rank) {
    if (ranks == 1) return;
    const boost::mpi::communicator world;
    std::vector<int> members(static_cast<std::size_t>(ranks));
    std::iota(members.begin(), members.end(), std::stoi(name));
    MPI_Comm made = MPI_COMM_NULL;
    MPI_Comm_create_group(world, world.group().include(members.begin(), members.end()), 0, &made);
    ranks_ = {made, boost::mpi::comm_take_ownership};
  }

  // It runs at once: a lazy rank could otherwise keep the others waiting for ever.
  void queue(const Collective& call, Stream& stream) override {
    if (call.count > 0) emulator::require_device_memory(call.out);
    emulated(stream).queue([this, call] { run_with_mpi(call, ranks_, rank_); });
    if (!emulated(stream).is_capturing()) stream.finish();
  }

 private:
  int rank_;
  boost::mpi::communicator ranks_{MPI_COMM_SELF, boost::mpi::comm_attach};
};

std::string version() { return "emulated"; }

}  // namespace

const CudaModule& cuda_module() { return shakedown_cuda; }

const BlasModule& blas_module() {
  static const BlasModule module{version,
                                 [](Gpu& gpu, Stream& stream) -> std::unique_ptr<Multiplier> {
                                   return std::make_unique<PlainMultiplier>(gpu, stream);
                                 }};
  return module;
}

const NcclModule& nccl_module() {
  static const NcclModule module{
      version, [] { return std::to_string(boost::mpi::communicator().rank()); },
      [](Gpu&, const std::string& name, int rank, int ranks) -> std::unique_ptr<GpuGroup> {
        return std::make_unique<MpiGroup>(name, rank, ranks);
      }};
  return module;
}

}  // namespace shakedown::device
