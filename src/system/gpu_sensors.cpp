// NVML ships with the driver and its header does not, so the few calls used are declared here.
// They are part of its stable interface, and all return 0 on success.
#include "system/gpu_sensors.hpp"

#include <dlfcn.h>

#include <array>
#include <vector>

#include "base/text.hpp"

namespace shakedown {
namespace {

constexpr std::uint64_t power_cap = 0x4;
constexpr std::uint64_t hardware_slowdown = 0x8;
constexpr std::array<std::pair<std::uint64_t, const char*>, 4> reason_names{
    {{power_cap, "power_cap"},
     {hardware_slowdown, "hardware_slowdown"},
     {0x20 | 0x40, "heat"},
     {0x80, "power_brake"}}};

template <class... Arguments>
bool call(const char* name, Arguments... arguments) {
  static void* const library = ::dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
  void* function = library == nullptr ? nullptr : ::dlsym(library, name);
  return function != nullptr &&
         reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
}

// The call's last argument is an array or a struct of `Count` numbers, of which one is wanted.
template <class Number, std::size_t Count = 1, std::size_t Wanted = 0, class... Arguments>
double reading(const char* name, Arguments... arguments) {
  std::array<Number, Count> numbers{};
  return call(name, arguments..., numbers.data()) ? static_cast<double>(numbers[Wanted]) : NAN;
}

// CUDA 13 deprecates the second call, and older drivers lack the first.
double temperature_of(void* device) {
  constexpr int die = 0;
  struct {
    unsigned version = 1U << 24 | 12;  // and its size
    int sensor = die;
    int celsius = 0;
  } asked;
  if (call("nvmlDeviceGetTemperatureV", device, &asked)) return asked.celsius;
  return reading<unsigned>("nvmlDeviceGetTemperature", device, die);
}

}  // namespace

std::optional<GpuSensors> GpuSensors::open(const std::string& uuid) {
  static const bool started = call("nvmlInit_v2");
  void* device = nullptr;
  if (!started || !call("nvmlDeviceGetHandleByUUID", uuid.c_str(), &device)) return std::nullopt;
  return GpuSensors(device);
}

GpuReading GpuSensors::read() const {
  using Long = unsigned long long;
  constexpr int multiprocessor_clock = 1;
  constexpr int memory_clock = 2;
  Long reasons = 0;
  if (!call("nvmlDeviceGetCurrentClocksEventReasons", device_, &reasons)) {
    call("nvmlDeviceGetCurrentClocksThrottleReasons", device_, &reasons);  // before driver 535
  }
  return {reading<unsigned, 2>("nvmlDeviceGetUtilizationRates", device_) / 100,
          reading<unsigned>("nvmlDeviceGetClockInfo", device_, multiprocessor_clock) * 1e6,
          reading<unsigned>("nvmlDeviceGetClockInfo", device_, memory_clock) * 1e6,
          reading<unsigned>("nvmlDeviceGetPowerUsage", device_) / 1000,
          reading<Long>("nvmlDeviceGetTotalEnergyConsumption", device_) / 1000,
          reading<Long, 3, 2>("nvmlDeviceGetMemoryInfo", device_),
          temperature_of(device_),
          reasons};
}

// NVML may also report a hardware slowdown while clocks change, as they do when work starts, so
// that one has to be seen twice in a row.
std::uint64_t throttle_reasons_in(std::span<const GpuReading> readings) {
  std::uint64_t seen = 0;
  std::uint64_t before = 0;
  for (const GpuReading& now : readings) {
    seen |= now.throttle_reasons & (before | ~hardware_slowdown);
    before = now.throttle_reasons;
  }
  return seen;
}

std::string throttle_reason_names(std::uint64_t reasons) {
  std::vector<std::string> names;
  for (const auto& [bits, name] : reason_names) {
    if ((reasons & bits) != 0) names.emplace_back(name);
  }
  return join(names, ",");
}

bool is_abnormal_throttling(std::uint64_t reasons) {
  return !throttle_reason_names(reasons & ~power_cap).empty();
}

}  // namespace shakedown
