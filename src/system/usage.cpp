#include "system/usage.hpp"

#include <fmt/format.h>
#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <fstream>

#include "base/text.hpp"
#include "base/units.hpp"
#include "system/control_group.hpp"
#include "system/kernel_files.hpp"

namespace shakedown {
namespace {

std::int64_t kibibytes_in(const char* path, std::string_view key) {
  return kernel_number(path, key).value_or(0) * 1024;
}

double stolen_seconds_of(const std::vector<int>& cpus) {
  constexpr std::size_t steal_column = 8;
  double ticks = 0;
  for (const std::string& line : split(read_kernel_file("/proc/stat"), '\n')) {
    if (!line.starts_with("cpu")) break;
    const auto columns = split(line, ' ');
    const auto cpu = parse_count(columns[0].substr(3));
    if (cpu && columns.size() > steal_column && std::ranges::binary_search(cpus, *cpu)) {
      ticks += parse_real(columns[steal_column]).value_or(0);
    }
  }
  return ticks / static_cast<double>(::sysconf(_SC_CLK_TCK)) / static_cast<double>(cpus.size());
}

double seconds_on(clockid_t clock) {
  timespec time{};
  ::clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

}  // namespace

double cpu_seconds() { return seconds_on(CLOCK_PROCESS_CPUTIME_ID); }

double thread_cpu_seconds() { return seconds_on(CLOCK_THREAD_CPUTIME_ID); }

void raise_open_file_limit() {
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

std::int64_t resident_bytes() { return kibibytes_in("/proc/self/status", "VmRSS"); }

std::int64_t peak_resident_bytes() { return kibibytes_in("/proc/self/status", "VmHWM"); }

void release_freed_memory() { ::malloc_trim(0); }

bool reset_peak_resident_bytes() {
  release_freed_memory();
  return static_cast<bool>(std::ofstream("/proc/self/clear_refs") << "5" << std::flush);
}

std::optional<std::int64_t> storage_bytes_read() {
  return kernel_number("/proc/self/io", "read_bytes");
}

ThrottleCounters ThrottleCounters::read(const std::vector<int>& cpus) {
  ThrottleCounters counters{ControlGroup().throttled_seconds(), stolen_seconds_of(cpus), 0};
  for (const int cpu : cpus) {
    for (const char* scope : {"core", "package"}) {
      const auto path = fmt::format(
          "/sys/devices/system/cpu/cpu{}/thermal_throttle/{}_throttle_count", cpu, scope);
      counters.thermal_events += kernel_number(path).value_or(0);
    }
  }
  return counters;
}

bool ThrottleCounters::held_back_since(const ThrottleCounters& before, double seconds) const {
  const double lost = quota_seconds - before.quota_seconds + stolen_seconds - before.stolen_seconds;
  // Stolen time comes in ticks of 10 ms, and a tick or two says nothing.
  return thermal_events > before.thermal_events || lost > std::max(0.02 * seconds, 0.025);
}

std::int64_t total_memory_bytes() { return kibibytes_in("/proc/meminfo", "MemTotal"); }

double addressable_bytes() {
  rlimit limit{};
  if (::getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return HUGE_VAL;
  const std::int64_t unused = kibibytes_in("/proc/self/status", "VmSize") - resident_bytes();
  return static_cast<double>(limit.rlim_cur) - static_cast<double>(unused);
}

std::int64_t available_memory_bytes() {
  const std::int64_t free = kibibytes_in("/proc/meminfo", "MemAvailable");
  return std::min(free, ControlGroup().memory_limit().value_or(free));
}

}  // namespace shakedown
