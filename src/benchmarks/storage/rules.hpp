// The arithmetic of MLPerf Storage's written rules.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "base/statistics.hpp"

namespace shakedown::storage {

constexpr std::int64_t required_runs = 5;
constexpr std::int64_t required_steps = 500;
// The data must be this many times the memory that could hold it.
constexpr double memory_multiple = 5;

inline std::int64_t files_for_memory(double memory_bytes, double record_bytes,
                                     std::int64_t samples_per_file) {
  return static_cast<std::int64_t>(memory_multiple * memory_bytes /
                                   (static_cast<double>(samples_per_file) * record_bytes));
}

// An accelerator reads whole files, and as many as any other.
inline std::int64_t files_for_steps(std::int64_t steps, std::int64_t accelerators,
                                    std::int64_t batch, std::int64_t samples_per_file) {
  return accelerators * ((steps * batch + samples_per_file - 1) / samples_per_file);
}

inline std::int64_t steps_of(std::int64_t files, std::int64_t accelerators, std::int64_t batch,
                             std::int64_t samples_per_file) {
  return files / accelerators * samples_per_file / batch;
}

// Nominal compute time over the time taken, both without the first step, if there is another.
inline double utilisation_of(std::int64_t steps, double step_seconds, double epoch_seconds,
                             double first_wait_seconds) {
  if (steps == 1) return step_seconds / epoch_seconds;
  return static_cast<double>(steps - 1) * step_seconds /
         (epoch_seconds - first_wait_seconds - step_seconds);
}

// The first step counts here.
inline double samples_per_second_of(std::int64_t steps, std::int64_t accelerators,
                                    std::int64_t batch, double epoch_seconds) {
  return static_cast<double>(steps) * static_cast<double>(accelerators * batch) / epoch_seconds;
}

// In the population form.
inline double standard_deviation(std::span<const double> values) {
  const double middle = mean(values);
  double squares = 0;
  for (const double value : values) squares += (value - middle) * (value - middle);
  return std::sqrt(squares / static_cast<double>(values.size()));
}

// Single epochs may be below the target.
inline bool holds_target(std::span<const double> epoch_utilisations, double target) {
  return mean(epoch_utilisations) >= target;
}

}  // namespace shakedown::storage
