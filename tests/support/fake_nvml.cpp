// A libnvidia-ml whose GPUs draw a steady 250 W. FAKE_THROTTLE gives their throttle reasons.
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
  return give(milliwatts, 250'000U);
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

int nvmlDeviceGetCurrentClocksThrottleReasons(void* /*device*/, long long* reasons) {
  const char* text = std::getenv("FAKE_THROTTLE");
  return give(reasons, text == nullptr ? 0 : std::strtoll(text, nullptr, 0));
}
}
// NOLINTEND(readability-identifier-naming)
