#include "benchmarks/health/rank_tester.hpp"

#include "base/activity.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "benchmarks/health/arithmetic.hpp"
#include "harness/machine.hpp"
#include "harness/passes.hpp"
#include "harness/progress.hpp"
#include "system/gpu_sensors.hpp"
#include "system/interruption.hpp"
#include "system/kernel_files.hpp"
#include "system/usage.hpp"

namespace shakedown::health {
namespace {

// Such a file may go on with a unit: "16.0 GT/s PCIe".
double leading_number(const std::string& path) {
  const std::string text = read_kernel_file(path);
  return parse_real(text.substr(0, text.find(' '))).value_or(NAN);
}

class RankTester {
 public:
  explicit RankTester(Context& context) : context_(context) {
    if (context.gpu != nullptr) sensors_ = GpuSensors::open(context.gpu->facts().uuid);
  }

  void run(const Probe& probe) {
    context_.progress.enter(probe.rate.name);
    std::optional<Load> load;
    attempt(probe.rate.name, [&] { load = probe.make(); });
    // Partners of a rank that has no load would wait for it for ever.
    const bool has_failed_anywhere = context_.ranks.any(has_failed_);
    if (load && load->partners.size() > 1 && has_failed_anywhere) load.reset();
    if (load && !attempt(probe.rate.name, load->pass)) load.reset();
    start_together(context_.ranks);
    if (load) attempt(probe.rate.name, [&] { sustain(probe.rate, *load); });
    // A slow rank is still at its last pass.
    context_.ranks.agree_patiently(std::nullopt, context_.settings.real("seconds"));
  }

  bool attempt(std::string_view what, const std::function<void()>& work) {
    const std::optional<Error> error = Communicator().attempt(work);
    if (error) reading_.faults.push_back(fmt::format("{} failed: {}", what, error->what()));
    has_failed_ |= error.has_value();
    return !error;
  }

  Reading& reading() { return reading_; }

 private:
  // All work over all time. The best or the median pass would hide a rank that is stalled at times.
  double rate_over(Load& load, double seconds) const {
    // Partners could not follow a rank that made passes of its own.
    const bool is_slowed = has_planted(context_, "slow-rank") && load.partners.size() == 1;
    const Stopwatch clock;
    double passes = 0;
    do {
      for (int i = 0; i < (is_slowed ? planted_slowdown : 1); ++i) load.pass();
      ++passes;
      activity().beat();
    } while (!load.partners.any(clock.seconds() >= seconds || interruption_requested()));
    return passes * load.work / clock.seconds();
  }

  // The first half heats the hardware, and the second is the figure.
  void sustain(const Quantity& rate, Load& load) {
    const double half = context_.settings.real("seconds") / 2;
    const double early = rate_over(load, half);
    const Stopwatch clock;
    const double cpu_before = cpu_seconds();
    const double late = rate_over(load, half);
    if (context_.gpu == nullptr)
      keep_least(cpu_share, (cpu_seconds() - cpu_before) / clock.seconds() / context_.threads);
    read_gauges(rate);
    keep_least(late_over_early, late / early);
    reading_.figures[rate.name] = late;
    if (!load.is_right())
      reading_.faults.push_back(fmt::format("the probe of {} gave a wrong result", rate.name));
  }

  void read_gauges(const Quantity& rate) {
    if (context_.gpu == nullptr) {
      keep_least(cpu_clock, 1e3 * leading_number(fmt::format(
                                      "/sys/devices/system/cpu/cpu{}/cpufreq/scaling_cur_freq",
                                      context_.machine.cpus()[0])));
      return;
    }
    // An idle PCIe link slows down to save power.
    if (std::string_view(rate.name) == to_device.name) {
      const std::string folder = "/sys/bus/pci/devices/" + context_.gpu->facts().pci_address;
      keep_least(pcie_lanes, leading_number(folder + "/current_link_width"));
      keep_least(pcie_speed, 1e9 * leading_number(folder + "/current_link_speed"));
    }
    if (!sensors_) return;
    const GpuReading now = sensors_->read();
    keep_least(gpu_clock, now.clock_hz);
    keep_least(gpu_memory_clock, now.memory_clock_hz);
    if (is_abnormal_throttling(now.throttle_reasons))
      reading_.throttling = throttle_reason_names(now.throttle_reasons);
  }

  void keep_least(const Quantity& gauge, double value) {
    if (!(value > 0)) return;
    double& kept = reading_.figures.try_emplace(gauge.name, value).first->second;
    kept = std::min(kept, value);
  }

  Context& context_;
  std::optional<GpuSensors> sensors_;
  Reading reading_;
  bool has_failed_ = false;
};

}  // namespace

Reading test_rank(Context& context, const std::vector<Probe>& probes, Sizes sizes) {
  RankTester tester(context);
  for (const Probe& probe : probes) tester.run(probe);
  start_together(context.ranks);  // a signal may have cut the last probe short
  context.progress.enter("checking arithmetic");
  Reading& reading = tester.reading();
  tester.attempt("the checked product", [&] { check_product(context, sizes.matrix, reading); });
  tester.attempt("gbdt", [&] { check_training(context, reading); });
  return reading;
}

}  // namespace shakedown::health
