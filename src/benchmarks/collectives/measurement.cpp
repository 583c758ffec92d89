#include "benchmarks/collectives/measurement.hpp"

#include <algorithm>

#include "benchmarks/collectives/carrier.hpp"
#include "benchmarks/collectives/pattern.hpp"
#include "harness/progress.hpp"
#include "harness/traffic.hpp"
#include "mpi/shared_all_reduce.hpp"
#include "results/flags.hpp"

namespace shakedown::collectives {
namespace {

class Measurement {
 public:
  explicit Measurement(Context& context)
      : context_(context),
        settings_(context.settings),
        ranks_(context.ranks),
        operation_(settings_, ranks_.size()),
        space_(context.gpu, 1),
        pattern_(space_, operation_, ranks_.size(),
                 static_cast<std::uint64_t>(settings_.count("seed"))),
        carrier_(context, space_, operation_, outcome_),
        takes_part_(!operation_.calls(ranks_.rank(), nullptr, nullptr).empty()) {
    ranks_.together([&] {
      in_ = space_.allocate(operation_.in_bytes());
      out_ = space_.allocate(operation_.out_bytes());
    });
  }

  Outcome run() && {
    const Buffers apart{static_cast<char*>(in_.get()), static_cast<char*>(out_.get())};
    const auto overlay = operation_.in_place(ranks_.rank(), !carrier_.is_nccl());
    prepare(apart);
    const std::int64_t iterations =
        settings_.has("iters")
            ? settings_.count("iters")
            : std::max<std::int64_t>(5, times_within(ranks_, finished(apart), 0.125));
    Traffic traffic(context_.machine);
    time_placement("", apart, iterations);
    time_singly(apart, std::min(iterations, most_single_timings));
    if (overlay) {
      char* larger = operation_.in_bytes() > operation_.out_bytes() ? apart.in : apart.out;
      time_placement("in_place_", {larger + overlay->in, larger + overlay->out}, iterations);
    }
    traffic.add_to(outcome_, ranks_);
    describe(iterations);
    return std::move(outcome_);
  }

 private:
  Repeatable finished(Buffers buffers) {
    return [this, start = carrier_.iterations(buffers)](std::int64_t times) {
      if (takes_part_) start(times);
      space_.finish();
    };
  }

  void prepare(Buffers buffers) {
    pattern_.wipe(buffers.out, operation_.out_bytes());
    pattern_.fill(buffers.in, operation_.in_bytes(), ranks_.rank());
  }

  // Back to back, with one clock round them all. Fresh data then goes through once more, untimed.
  void time_placement(const std::string& prefix, Buffers buffers, std::int64_t iterations) {
    context_.progress.enter(prefix + "timing");
    const Repeatable work = finished(buffers);
    prepare(buffers);
    work(settings_.count("warmup_iters") + 1);
    const double seconds = time_together(ranks_, work, iterations);
    outcome_.timed_seconds += ranks_.all_reduce(seconds, Combine::max);
    const double own =
        takes_part_ ? seconds / static_cast<double>(iterations * operation_.per_iteration()) : 0;
    const double slowest = ranks_.all_reduce(own, Combine::max);
    const double rate = static_cast<double>(operation_.bytes()) / slowest;
    const bool leads = prefix.empty();
    outcome_.of_rank.push_back({prefix + "seconds", "s", {takes_part_ ? own : NAN}});
    outcome_.figures.insert(
        outcome_.figures.end(),
        {{prefix + "seconds", "s", slowest, leads},
         {prefix + "mean_seconds", "s",
          ranks_.all_reduce(own, Combine::sum) / (operation_.is_between_two() ? 2 : ranks_.size()),
          leads},
         {prefix + "algorithm_bytes_per_second", "B/s", rate, leads},
         {prefix + "bus_bytes_per_second", "B/s", rate * operation_.bus_factor(), leads},
         {prefix + "wrong_elements", "1",
          static_cast<double>(ranks_.all_reduce(count_wrong(buffers, work), Combine::sum))}});
  }

  std::int64_t count_wrong(Buffers buffers, const Repeatable& work) {
    prepare(buffers);
    work(1);
    if (settings_.text("inject") == "corrupt") {
      outcome_.flags.emplace_back(flags::injected_fault.name);
      if (ranks_.rank() + 1 == ranks_.size())
        pattern_.wipe(buffers.out, size_of(operation_.type()));
    }
    std::int64_t wrong = 0;
    for (const Expected& part : operation_.expected(ranks_.rank()))
      wrong += pattern_.count_wrong(buffers.out, part);
    if (wrong > 0)
      outcome_.failed_check =
          fmt::format("{} wrong elements arrived on {}", wrong, Communicator::place());
    return wrong;
  }

  // Reading a clock would be a tenth of a small exchange, so this is a pass of its own.
  void time_singly(Buffers buffers, std::int64_t iterations) {
    const Repeatable start = carrier_.iterations(buffers);
    std::vector<double> seconds(takes_part_ ? static_cast<std::size_t>(iterations) : 0);
    std::vector<std::unique_ptr<device::Event>> events(carrier_.is_nccl() ? seconds.size() + 1 : 0);
    for (auto& event : events) event = context_.gpu->make_event();
    ranks_.barrier();
    if (!events.empty()) space_.stream()->record(*events[0]);
    for (std::size_t i = 0; i < seconds.size(); ++i) {
      const Stopwatch clock;
      start(1);
      seconds[i] = clock.seconds();
      if (!events.empty()) space_.stream()->record(*events[i + 1]);
    }
    space_.finish();
    for (std::size_t i = 0; i < seconds.size(); ++i) {
      if (!events.empty()) seconds[i] = events[i + 1]->seconds_since(*events[i]);
      seconds[i] /= operation_.per_iteration();
    }
    outcome_.timings.push_back({"step_seconds", "s", seconds});
    seconds.resize(static_cast<std::size_t>(iterations));
    ranks_.shared_all_reduce().run({Collective::Kind::all_reduce, seconds.data(), seconds.data(),
                                    seconds.size(), DataType::float64, Combine::max});
    outcome_.figures.insert(outcome_.figures.begin() + 2,
                            {"p99_seconds", "s", percentile(seconds, 0.99), true});
  }

  void describe(std::int64_t iterations) {
    outcome_.parameters.insert({{"bytes", static_cast<std::int64_t>(operation_.bytes())},
                                {"root", operation_.has_root() ? settings_.count("root") : -1}});
    if (operation_.is_between_two()) outcome_.parameters["peer"] = std::int64_t{operation_.peer()};
    outcome_.details["reduction"] = operation_.sums() ? "sum" : "none";
    outcome_.figures.push_back({"elements", "1", static_cast<double>(operation_.count())});
    outcome_.figures.push_back({"iterations", "1", static_cast<double>(iterations)});
    outcome_.work_key = fmt::format("collectives op={} type={} bytes={}", settings_.text("op"),
                                    settings_.text("type"), operation_.bytes());
    outcome_.threads_run = 1;
  }

  Context& context_;
  const Settings& settings_;
  Communicator& ranks_;
  Outcome outcome_;
  Operation operation_;
  device::Workspace space_;
  Pattern pattern_;
  Carrier carrier_;
  bool takes_part_;
  std::shared_ptr<void> in_;
  std::shared_ptr<void> out_;
};

}  // namespace

Outcome measure(Context& context) { return Measurement(context).run(); }

}  // namespace shakedown::collectives
