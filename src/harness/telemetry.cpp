#include "harness/telemetry.hpp"

#include <algorithm>
#include <array>
#include <condition_variable>

#include "results/flags.hpp"

namespace shakedown {
namespace {

// Sensors average over as much as a second, so a shorter time would mostly show what came before.
constexpr double shortest_seconds = 1;

enum class Fold : std::uint8_t { mean, late_mean, sum, least, most, growth };

double folded(const std::vector<double>& values, Fold how) {
  if (values.empty() || std::ranges::any_of(values, [](double value) { return std::isnan(value); }))
    return NAN;
  if (how == Fold::least) return std::ranges::min(values);
  if (how == Fold::most) return std::ranges::max(values);
  if (how == Fold::growth) return values.back() - values.front();
  if (how == Fold::late_mean) {  // without the readings that reach back to before the work
    constexpr auto early =
        static_cast<std::ptrdiff_t>(1000 * shortest_seconds) / Telemetry::tick_milliseconds;
    return mean(
        std::vector(values.begin() + std::min(early, std::ssize(values) - 1), values.end()));
  }
  return how == Fold::sum ? total(values) : mean(values);
}

struct Sensor {
  const char* name;
  const char* unit;
  double GpuReading::* reading;
  Fold over_time;
  Fold over_gpus;
};

constexpr std::array<Sensor, 7> sensors{{
    {"gpu_utilisation", "1", &GpuReading::utilisation, Fold::late_mean, Fold::mean},
    {"gpu_clock_hz", "Hz", &GpuReading::clock_hz, Fold::mean, Fold::least},
    {"gpu_memory_clock_hz", "Hz", &GpuReading::memory_clock_hz, Fold::mean, Fold::least},
    {"gpu_power_watts", "W", &GpuReading::power_watts, Fold::late_mean, Fold::sum},
    {"gpu_energy_joules", "J", &GpuReading::energy_joules, Fold::growth, Fold::sum},
    {"gpu_memory_bytes", "B", &GpuReading::memory_bytes, Fold::most, Fold::most},
    {"gpu_temperature_celsius", "°C", &GpuReading::temperature_celsius, Fold::most, Fold::most},
}};

struct Summary {
  bool for_gpu;
  bool for_node;
  std::array<double, sensors.size()> of_gpu;
  double cpu_joules;
  std::uint64_t throttle_reasons;
};

// A figure that lacks some GPU or node would be wrong, so it is left out.
void add_figures(Outcome& outcome, const std::vector<Summary>& ranks) {
  const auto add = [&](const char* name, const char* unit, Fold how, bool Summary::* speaks,
                       const auto& value_of) {
    std::vector<double> values;
    for (const Summary& rank : ranks) {
      if (rank.*speaks) values.push_back(value_of(rank));
    }
    if (const double value = folded(values, how); !std::isnan(value))
      outcome.figures.push_back({name, unit, value});
  };
  for (std::size_t i = 0; i < sensors.size(); ++i) {
    add(sensors[i].name, sensors[i].unit, sensors[i].over_gpus, &Summary::for_gpu,
        [&](const Summary& rank) { return rank.of_gpu[i]; });
  }
  add("cpu_energy_joules", "J", Fold::sum, &Summary::for_node,
      [](const Summary& rank) { return rank.cpu_joules; });

  std::uint64_t reasons = 0;
  for (const Summary& rank : ranks) reasons |= rank.throttle_reasons;
  if (const std::string names = throttle_reason_names(reasons); !names.empty()) {
    outcome.details["gpu_throttle_reasons"] = names;
  }
  if (is_abnormal_throttling(reasons)) outcome.flags.emplace_back(flags::throttled.name);
}

}  // namespace

Telemetry::Telemetry(const std::string& gpu_uuid, bool for_node)
    : for_gpu_(!gpu_uuid.empty()), for_node_(for_node) {
  if (for_gpu_) gpu_ = GpuSensors::open(gpu_uuid);
  restart();
}

void Telemetry::restart() {
  sampler_ = {};
  readings_.clear();
  seconds_.reset();
  if (for_node_ && !cpus_.emplace().is_readable()) cpus_.reset();
  clock_ = {};
  if (!gpu_ && !cpus_) return;
  sample();
  sampler_ = std::jthread([this](const std::stop_token& stop) {
    std::mutex mutex;
    std::condition_variable_any woken;
    std::unique_lock lock(mutex);
    auto next = std::chrono::steady_clock::now();
    while (!woken.wait_until(lock, stop, next += std::chrono::milliseconds(tick_milliseconds),
                             [&] { return stop.stop_requested(); })) {
      sample();
    }
  });
}

void Telemetry::sample() {
  if (gpu_) readings_.push_back(gpu_->read());
  if (cpus_) cpu_joules_ = cpus_->joules();
}

void Telemetry::stop() {
  if (seconds_) return;
  sampler_ = {};
  sample();
  seconds_ = clock_.seconds();
}

void Telemetry::add_to(Outcome& outcome, Communicator& world) {
  stop();
  const bool is_long = seconds_ >= shortest_seconds;
  const bool has_readings = world.any(!readings_.empty());
  // A hypervisor may show counters that never move.
  Summary own{for_gpu_, for_node_, {}, is_long && cpu_joules_ > 0 ? cpu_joules_ : NAN, 0};
  own.throttle_reasons = throttle_reasons_in(readings_);
  for (std::size_t i = 0; i < sensors.size(); ++i) {
    const Sensor& sensor = sensors[i];
    std::vector<double> values(readings_.size());
    std::ranges::transform(readings_, values.begin(), sensor.reading);
    own.of_gpu[i] =
        is_long || sensor.over_time == Fold::most ? folded(values, sensor.over_time) : NAN;
    if (has_readings && sensor.over_time != Fold::growth)
      outcome.telemetry.push_back({sensor.name, sensor.unit, values});
  }
  add_figures(outcome, world.concatenate_on_root(std::vector{own}));
}

}  // namespace shakedown
