// A GPU's sensors, through NVML where the driver has brought it.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace shakedown {

// In base units. NaN for what this GPU does not report.
struct GpuReading {
  double utilisation = NAN;  // the share of the last moments in which a kernel ran
  double clock_hz = NAN;
  double memory_clock_hz = NAN;
  double power_watts = NAN;
  double energy_joules = NAN;  // since the driver was loaded
  double memory_bytes = NAN;   // of all processes, and the driver
  double temperature_celsius = NAN;
  std::uint64_t throttle_reasons = 0;
};

class GpuSensors {
 public:
  // Nothing if there is no NVML, or it does not know this GPU.
  static std::optional<GpuSensors> open(const std::string& uuid);
  [[nodiscard]] GpuReading read() const;

 private:
  explicit GpuSensors(void* device) : device_(device) {}
  void* device_;
};

// Those that held the clocks down at some time in these consecutive readings.
std::uint64_t throttle_reasons_in(std::span<const GpuReading> readings);
// "power_cap,heat"; empty if the clocks were not held down.
std::string throttle_reason_names(std::uint64_t reasons);
// Any but the power cap, which a healthy GPU reaches under heavy work.
bool is_abnormal_throttling(std::uint64_t reasons);

}  // namespace shakedown
