#include "benchmarks/storage/diagnosis.hpp"

#include "base/units.hpp"

namespace shakedown::storage {
namespace {

// A rank whose requests take over twice as long for each byte as those of the others.
std::string slow_rank(Communicator& ranks, const Trial& trial) {
  const double own = trial.tally.bytes > 0
                         ? trial.tally.request_seconds / static_cast<double>(trial.tally.bytes)
                         : 0;
  std::vector<double> others = ranks.concatenate(std::vector{own});
  std::erase(others, 0);
  if (others.size() < 2) return {};
  std::ranges::sort(others);
  const double slowest = others.back();
  others.pop_back();
  const double times = slowest / median(others);
  return ranks.first_text(
      own == slowest && times > 2
          ? fmt::format("reads on {} take {:.1f} times as long as on the others",
                        Communicator::place(), times)
          : "");
}

}  // namespace

Limit diagnose(Context& context, const Load& load, const Trial& failed, double target) {
  Communicator& ranks = context.ranks;
  Load control = load;
  control.io = Io::none;
  control.steps = std::clamp<std::int64_t>(std::llround(2 / load.step_seconds), 2,
                                           std::max<std::int64_t>(load.steps, 2));
  if (const double reached = run_trial(context, control, 1, "control").utilisation[0];
      reached < target) {
    return {"barrier", fmt::format("with no I/O at all, utilisation is {:.1f}%", 100 * reached),
            true};
  }
  if (std::string evidence = slow_rank(ranks, failed); !evidence.empty())
    return {"slow_rank", std::move(evidence), false};

  const auto most_share = [&](double seconds) {
    return ranks.all_reduce(seconds / failed.seconds, Combine::max);
  };
  if (const double busy = most_share(failed.reading_thread_seconds); busy > 0.85) {
    return {"client_cpu",
            fmt::format(
                "a reading thread is busy {:.0f}% of the time; use more threads, ranks or nodes",
                100 * busy),
            true};
  }

  Load unpaced = load;
  unpaced.step_seconds = 0;
  unpaced.readers *= 4;
  unpaced.prefetch *= 4;
  unpaced.buffer_bytes = static_cast<std::size_t>(-ranks.all_reduce(
      -std::min(4.0 * static_cast<double>(load.buffer_bytes),
                std::max(context.memory_bytes / 2, static_cast<double>(load.buffer_bytes))),
      Combine::max));
  const double most =
      run_trial(context, unpaced, 1, "with more reads in flight").bytes_per_second[0];
  const double got = mean(failed.bytes_per_second);
  const std::string rates = fmt::format("it gave {}, and {} with four times the reads in flight",
                                        format_quantity(got, "B/s"), format_quantity(most, "B/s"));
  const double needed = got * target / std::min(mean(failed.utilisation), mean(failed.delivery));
  if (most < 1.2 * needed) return {"bandwidth", rates, false};
  if (most_share(failed.tally.starved_seconds) > 0.5) {
    return {"client_buffers", rates + "; raise --buffer-bytes or use more ranks", true};
  }
  return {"latency", rates, false};
}

}  // namespace shakedown::storage
