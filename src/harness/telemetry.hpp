// Samples the sensors while a repeat's timed work runs.
#pragma once

#include <optional>
#include <thread>

#include "base/stopwatch.hpp"
#include "harness/benchmark.hpp"
#include "system/cpu_energy.hpp"
#include "system/gpu_sensors.hpp"

namespace shakedown {

class Telemetry {
 public:
  static constexpr std::int64_t tick_milliseconds = 100;

  // One rank speaks for each GPU, and one for each node. `gpu_uuid` is empty on the others.
  Telemetry(const std::string& gpu_uuid, bool for_node);

  // It runs from construction to add_to(), unless the benchmark marks a shorter time with these.
  void restart();
  void stop();

  // Collective. The figures are those of the whole job, on rank 0.
  void add_to(Outcome& outcome, Communicator& world);

 private:
  void sample();

  std::optional<GpuSensors> gpu_;
  std::optional<CpuEnergy> cpus_;
  bool for_gpu_;
  bool for_node_;
  std::vector<GpuReading> readings_;
  double cpu_joules_ = NAN;
  Stopwatch clock_;
  std::optional<double> seconds_;  // once stopped
  std::jthread sampler_;
};

}  // namespace shakedown
