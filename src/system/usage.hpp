// What this process has used, and what the machine has left.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

namespace shakedown {

// User and system time of all threads.
double cpu_seconds();
double thread_cpu_seconds();

// As far as this user may.
void raise_open_file_limit();

std::int64_t resident_bytes();
std::int64_t peak_resident_bytes();
// Hands the allocator's free pages back to the operating system.
void release_freed_memory();
// Starts the peak again from the present size. False if the kernel does not allow it.
bool reset_peak_resident_bytes();

// What this process has had fetched from storage rather than from the page cache.
std::optional<std::int64_t> storage_bytes_read();

// Running counts of the ways in which the CPUs are held back.
struct ThrottleCounters {
  double quota_seconds = 0;
  double stolen_seconds = 0;  // by a hypervisor, from the average CPU
  std::int64_t thermal_events = 0;

  static ThrottleCounters read(const std::vector<int>& cpus);
  [[nodiscard]] bool held_back_since(const ThrottleCounters& before, double seconds) const;
};

std::int64_t total_memory_bytes();
// What the job can take on this node without swapping or passing its control group's limit.
std::int64_t available_memory_bytes();
// What `ulimit -v` lets this process hold; infinite if it sets no limit.
double addressable_bytes();

}  // namespace shakedown
