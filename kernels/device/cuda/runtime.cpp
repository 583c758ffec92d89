#include "kernels/device/runtime.hpp"

#include <cuda_runtime_api.h>
#include <fmt/format.h>

#include <map>
#include <stdexcept>
#include <tuple>

namespace shakedown::device {

// Any kernel: if the driver can load one, it can load them all.
const void* probe_kernel();

namespace {

void check(cudaError_t status, std::string_view doing) {
  if (status == cudaSuccess) return;
  std::ignore = cudaGetLastError();  // or the next library to look would take it for its own
  throw std::runtime_error(fmt::format("CUDA failed {}: {} ({})", doing, cudaGetErrorString(status),
                                       cudaGetErrorName(status)));
}

// A destructor cannot throw. A failed device fails its next call too, which does.
void report(cudaError_t status) noexcept {
  if (status != cudaSuccess)
    fmt::print(stderr, "shakedown: CUDA: {}\n", cudaGetErrorString(status));
}

bool is_done(cudaError_t status) {
  if (status == cudaErrorNotReady) return false;
  check(status, "in queued work");
  return true;
}

// The current device belongs to a thread, and instances run on threads of their own.
cudaError_t make_current(int index) {
  thread_local int current = -1;
  if (current == index) return cudaSuccess;
  const cudaError_t status = cudaSetDevice(index);
  current = status == cudaSuccess ? index : -1;  // or a second try would run on GPU 0
  return status;
}

std::string version_text(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

int driver_version() {
  int version = 0;
  check(cudaDriverGetVersion(&version), "to give the driver's version");
  return version;
}

GpuFacts facts_of(int index) {
  cudaDeviceProp about{};
  check(cudaGetDeviceProperties(&about, index), "to describe a GPU");
  std::string uuid = "GPU";
  for (int i = 0; i < 16; ++i) {
    const bool starts_group = i == 0 || (i >= 4 && i <= 10 && i % 2 == 0);
    uuid += fmt::format("{}{:02x}", starts_group ? "-" : "",
                        static_cast<unsigned char>(about.uuid.bytes[i]));
  }
  return {
      about.name,
      uuid,
      fmt::format("{:04x}:{:02x}:{:02x}.0", about.pciDomainID, about.pciBusID, about.pciDeviceID),
      about.totalGlobalMem,
      static_cast<std::size_t>(about.l2CacheSize),
      about.sharedMemPerBlockOptin,
      about.multiProcessorCount,
      10 * about.major + about.minor};
}

class CudaEvent final : public Event {
 public:
  CudaEvent() { check(cudaEventCreate(&event), "to make an event"); }
  ~CudaEvent() override { report(cudaEventDestroy(event)); }

  bool is_reached() override { return is_done(cudaEventQuery(event)); }

  [[nodiscard]] double seconds_since(const Event& earlier) const override {
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, static_cast<const CudaEvent&>(earlier).event, event),
          "to time two events");
    return 1e-3 * milliseconds;
  }

  cudaEvent_t event = nullptr;
};

class CudaGraph final : public Graph {
 public:
  explicit CudaGraph(cudaGraph_t recorded) {
    const cudaError_t status = cudaGraphInstantiateWithFlags(&graph, recorded, 0);
    report(cudaGraphDestroy(recorded));
    check(status, "to prepare a graph");
  }
  ~CudaGraph() override { report(cudaGraphExecDestroy(graph)); }

  cudaGraphExec_t graph = nullptr;
};

class CudaStream final : public Stream {
 public:
  explicit CudaStream(Gpu& gpu) : gpu_(gpu) {
    gpu_.select();
    check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "to make a stream");
  }
  ~CudaStream() override { report(cudaStreamDestroy(stream_)); }

  void launch(const Launch& kernel) override {
    cudaStream_t stream = selected();
    // The limit is the function's, for all threads, so it is always raised as far as it goes.
    if (kernel.shared_bytes > 48 << 10) {
      check(cudaFuncSetAttribute(kernel.entry, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                 static_cast<int>(gpu_.facts().shared_bytes)),
            "to grant shared memory");
    }
    void* argument = const_cast<void*>(kernel.argument);
    check(cudaLaunchKernel(kernel.entry, {kernel.blocks}, {kernel.threads}, &argument,
                           kernel.shared_bytes, stream),
          "to launch a kernel");
  }

  void copy(void* to, const void* from, std::size_t bytes) override {
    if (bytes > 0)
      check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, selected()), "to copy");
  }

  void clear(void* device_memory, std::size_t bytes) override {
    if (bytes > 0) check(cudaMemsetAsync(device_memory, 0, bytes, selected()), "to clear memory");
  }

  void record(Event& event) override {
    check(cudaEventRecord(static_cast<CudaEvent&>(event).event, selected()), "to record an event");
  }

  void follow(const Event& event) override {
    check(cudaStreamWaitEvent(selected(), static_cast<const CudaEvent&>(event).event),
          "to order two streams");
  }

  std::unique_ptr<Graph> capture(const std::function<void()>& work) override {
    check(cudaStreamBeginCapture(selected(), cudaStreamCaptureModeThreadLocal), "to begin a graph");
    cudaGraph_t recorded = nullptr;
    try {
      work();
    } catch (...) {
      if (cudaStreamEndCapture(stream_, &recorded) == cudaSuccess)
        report(cudaGraphDestroy(recorded));
      throw;
    }
    check(cudaStreamEndCapture(stream_, &recorded), "to record a graph");
    return std::make_unique<CudaGraph>(recorded);
  }

  void replay(const Graph& graph) override {
    check(cudaGraphLaunch(static_cast<const CudaGraph&>(graph).graph, selected()),
          "to launch a graph");
  }

  void* native() override { return selected(); }

 private:
  bool is_idle() override { return is_done(cudaStreamQuery(selected())); }

  cudaStream_t selected() {
    gpu_.select();
    return stream_;
  }

  Gpu& gpu_;
  cudaStream_t stream_ = nullptr;
};

class CudaGpu final : public Gpu {
 public:
  explicit CudaGpu(int index) : index_(index), facts_(facts_of(index)) {
    check(make_current(index), "to open " + facts_.name);
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, probe_kernel()),
          fmt::format("to load kernels for {}; build with -DCMAKE_CUDA_ARCHITECTURES={}",
                      facts_.name, facts_.capability));
  }

  [[nodiscard]] const GpuFacts& facts() const override { return facts_; }

  std::size_t free_bytes() override {
    select();
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "to give the free memory");
    return free;
  }

  std::unique_ptr<Stream> make_stream() override { return std::make_unique<CudaStream>(*this); }

  std::unique_ptr<Event> make_event() override {
    select();
    return std::make_unique<CudaEvent>();
  }

  void select() override { check(make_current(index_), "to select a GPU"); }

 private:
  void* acquire(std::size_t bytes, Memory kind) override {
    select();
    void* memory = nullptr;
    const bool pinned = kind == Memory::pinned;
    check(pinned ? cudaMallocHost(&memory, bytes) : cudaMalloc(&memory, bytes),
          fmt::format("to allocate {} bytes {} {}", bytes, pinned ? "of pinned memory for" : "on",
                      facts_.name));
    return memory;
  }

  void release(void* memory, Memory kind) noexcept override {
    report(make_current(index_));
    report(kind == Memory::pinned ? cudaFreeHost(memory) : cudaFree(memory));
  }

  int index_;
  GpuFacts facts_;
};

}  // namespace

std::string runtime_version() {
  return fmt::format("{}, driver {}", version_text(CUDART_VERSION), version_text(driver_version()));
}

std::vector<GpuFacts> list_gpus() {
  if (driver_version() == 0) throw std::runtime_error("no NVIDIA driver is installed");
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorInsufficientDriver) {
    throw std::runtime_error(fmt::format("the driver is for CUDA {}, and this build needs {}",
                                         version_text(driver_version()),
                                         version_text(CUDART_VERSION)));
  }
  if (status == cudaErrorNoDevice) {
    throw std::runtime_error("no GPU is visible; see CUDA_VISIBLE_DEVICES and the job's request");
  }
  check(status, "to count the GPUs");
  std::vector<GpuFacts> gpus(static_cast<std::size_t>(count));
  for (int index = 0; index < count; ++index)
    gpus[static_cast<std::size_t>(index)] = facts_of(index);
  return gpus;
}

Gpu& open_gpu(int index) {
  static std::map<int, CudaGpu> opened;
  return opened.try_emplace(index, index).first->second;
}

}  // namespace shakedown::device
