// A libnvidia-ml whose GPUs draw a steady 250 W. FAKE_THROTTLE gives their throttle reasons,
// and FAKE_CELSIUS a temperature.
#include <chrono>
#include <cstdlib>

namespace {

template <class Number>
int give(Number* to, Number value) {
  *to = value;
  return 0;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): NVML's names
extern "C" {

int nvmlInit_v2() { return 0; }
int nvmlDeviceGetHandleByUUID(const char* /*uuid*/, void** device) {
  return give(device, static_cast<void*>(device));
}
int nvmlDeviceGetUtilizationRates(void* /*device*/, unsigned* rates) {
  return give(rates, 80U) + give(rates + 1, 30U);
}
int nvmlDeviceGetClockInfo(void* /*device*/, int clock, unsigned* megahertz) {
  return give(megahertz, clock == 1 ? 1700U : 2600U);
}
int nvmlDeviceGetPowerUsage(void* /*device*/, unsigned* milliwatts) {
  // The sensor averages, so at first it still shows some of the idle time.
  static const auto first = std::chrono::steady_clock::now();
  const bool lags = std::chrono::steady_clock::now() - first < std::chrono::milliseconds(500);
  return give(milliwatts, lags ? 150'000U : 250'000U);
}

int nvmlDeviceGetTotalEnergyConsumption(void* /*device*/, long long* millijoules) {
  return give<long long>(millijoules, std::chrono::steady_clock::now().time_since_epoch() /
                                          std::chrono::microseconds(4));
}

int nvmlDeviceGetMemoryInfo(void* /*device*/, long long* bytes) {
  return give(bytes, 8000LL) + give(bytes + 1, 5000LL) + give(bytes + 2, 3000LL);
}

int nvmlDeviceGetTemperature(void* /*device*/, int /*sensor*/, unsigned* /*celsius*/) {
  constexpr int not_supported = 3;
  return not_supported;
}

int nvmlDeviceGetTemperatureV(void* /*device*/, int* asked) {
  constexpr int refused = 2;
  const char* text = std::getenv("FAKE_CELSIUS");
  if (text == nullptr || asked[0] != 0x0100000C || asked[1] != 0) return refused;
  return give(asked + 2, static_cast<int>(std::strtol(text, nullptr, 0)));
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void* /*device*/, long long* reasons) {
  const char* text = std::getenv("FAKE_THROTTLE");
  return give(reasons, text == nullptr ? 0 : std::strtoll(text, nullptr, 0));
}
}
// NOLINTEND(readability-identifier-naming)
