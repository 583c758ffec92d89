#include "benchmarks/storage/measurement.hpp"

#include <map>

#include "base/text.hpp"
#include "benchmarks/storage/diagnosis.hpp"
#include "benchmarks/storage/generation.hpp"
#include "benchmarks/storage/rules.hpp"
#include "benchmarks/storage/search.hpp"
#include "data/io_queue.hpp"
#include "data/raw_file.hpp"
#include "harness/machine.hpp"
#include "harness/progress.hpp"
#include "harness/telemetry.hpp"
#include "harness/traffic.hpp"
#include "results/flags.hpp"
#include "system/inventory.hpp"
#include "system/usage.hpp"

namespace shakedown::storage {
namespace {

class Measurement {
 public:
  explicit Measurement(Context& context)
      : context_(context),
        settings_(context.settings),
        ranks_(context.ranks),
        team_(context.machine.capacity().team(context.threads)),
        target_(settings_.real("utilisation")),
        data_(agree_on_data_set(ranks_, settings_, team_)) {}

  Outcome run() && {
    if (settings_.text("io") != "none") prepare();
    context_.telemetry.restart();
    if (settings_.text("accelerators") == "max") {
      search_for_most();
    } else {
      run_fixed(least_accelerators(settings_, team_));
    }
    context_.telemetry.stop();
    if (io_ != Io::none && settings_.text("verify") == "sample") verify_sample();
    describe();
    return std::move(outcome_);
  }

 private:
  void prepare() {
    if (!data_.is_complete) {
      generate_data_set(data_, ranks_, context_.threads, context_.progress);
      release_freed_memory();
    }
    raise_open_file_limit();
    bool allows_direct = false;
    ranks_.together([&] { allows_direct = allows_direct_reading(data_.path_of(0)); });
    allows_direct = !ranks_.any(!allows_direct);
    const std::string engine = settings_.text("engine");
    const bool wants_uring =
        engine == "io_uring" || (engine == "auto" && mount_of(data_.folder).protocol() == "local");
    uses_uring_ = !ranks_.any(!wants_uring || make_uring_queue(1) == nullptr);
    ranks_.together([&] {
      io_ =
          use_direct(settings_.text("io"), allows_direct, data_.folder) ? Io::direct : Io::buffered;
      if (engine == "io_uring" && !uses_uring_)
        throw input_error("--engine io_uring: the kernel does not allow it; use --engine pread");
    });
  }

  [[nodiscard]] Load load_of(std::int64_t accelerators) const {
    std::int64_t steps = 0;
    ranks_.together([&] { steps = checked_steps(settings_, data_, accelerators); });
    const std::int64_t last_reader =
        (settings_.count("feeders") > 0 ? settings_.count("feeders") : ranks_.size()) - 1;
    return {&data_,
            accelerators,
            settings_.count("batch"),
            steps,
            settings_.real("step_seconds"),
            settings_.count("readers"),
            settings_.count("prefetch"),
            static_cast<std::size_t>(settings_.count("transfer_bytes")),
            static_cast<std::size_t>(settings_.count("buffer_bytes")),
            io_,
            uses_uring_,
            settings_.text("verify") == "all",
            settings_.text("inject") == "slow" && ranks_.rank() == last_reader ? 0.02 : 0,
            0};
  }

  // Enough that the start and the end of an epoch are not most of it.
  [[nodiscard]] std::int64_t least_steps() const {
    const std::int64_t steps =
        settings_.text("rules") == "mlperf" ? required_steps : 5 * settings_.count("prefetch");
    return settings_.has("steps") ? std::min(steps, settings_.count("steps")) : steps;
  }

  [[nodiscard]] Load shortened(Load load, double seconds) const {
    load.steps = std::min(
        load.steps,
        std::max<std::int64_t>(5 * load.prefetch, std::llround(seconds / load.step_seconds)));
    return load;
  }

  void run_fixed(std::int64_t accelerators) {
    load_ = load_of(accelerators);
    if (settings_.text("rules") == "mlperf" && accelerators % ranks_.size() != 0) {
      throw AgreedError(
          input_error("--rules mlperf needs the same number of accelerators on every rank"));
    }
    run_whole();
    outcome_.figures.insert(outcome_.figures.begin(),
                            {"accelerators", "1", static_cast<double>(accelerators), true});
    if (load_.step_seconds == 0 || holds_target(trial_.utilisation, target_)) return;
    const Limit limit = note_limit(shortened(load_, 10), trial_);
    outcome_.failed_check =
        fmt::format("utilisation is {:.1f}%, below the target of {:g}%; the limit is {}: {}",
                    100 * mean(trial_.utilisation), 100 * target_, limit.name, limit.evidence);
  }

  void run_whole() {
    const Traffic traffic(context_.machine);
    trial_ = run_trial(context_, load_, settings_.count("epochs"),
                       counted(load_.accelerators, "accelerator"));
    outcome_ = {};
    add_figures();
    traffic.add_to(outcome_, ranks_);
    std::erase(outcome_.flags, flags::sockets.name);  // much storage is reached that way
  }

  // The written rule can be trusted alone only over as many steps as it asks for.
  [[nodiscard]] Attempt judge(const Load& load, const Trial& trial) const {
    const double reached =
        std::min(mean(trial.utilisation), load.steps < required_steps ? mean(trial.delivery) : 1);
    context_.progress.say(
        fmt::format("  {}: {:.1f}%", counted(load.accelerators, "accelerator"), 100 * reached));
    return {reached >= target_, reached * static_cast<double>(load.accelerators)};
  }

  void search_for_most() {
    const std::int64_t files_each =
        files_for_steps(least_steps(), 1, settings_.count("batch"), data_.samples_per_file);
    // With fewer files than readers, an accelerator would have fewer reads in flight.
    const std::int64_t limit =
        std::max<std::int64_t>(1, data_.files / std::max(files_each, settings_.count("readers")));
    std::map<std::int64_t, Trial> failures;
    std::vector<std::string> tried;
    const auto record = [&](const Load& load, const Trial& trial) {
      const Attempt attempt = judge(load, trial);
      if (!attempt.holds) failures[load.accelerators] = trial;
      tried.push_back(fmt::format("{}:{:.3f}", load.accelerators,
                                  attempt.fed / static_cast<double>(load.accelerators)));
      return attempt;
    };
    const auto short_load = [&](std::int64_t count) {
      return shortened(load_of(count), settings_.real("trial_seconds"));
    };
    const Found found = search(
        limit, target_,
        [&](std::int64_t count) {
          return record(short_load(count), run_trial(context_, short_load(count), 1,
                                                     "trying " + counted(count, "accelerator")));
        },
        [&](std::int64_t count) {
          load_ = load_of(count);
          run_whole();
          return record(load_, trial_);
        });

    outcome_.figures.insert(outcome_.figures.begin(),
                            {"accelerators", "1", static_cast<double>(found.most), true});
    outcome_.details["trials"] = join(tried, " ");
    const auto next = failures.upper_bound(found.most);
    const Limit stop =
        next != failures.end()
            ? note_limit(short_load(next->first), next->second)
            : note({"data_set",
                    fmt::format("{} give no more accelerators {} each; use more --files",
                                counted(data_.files, "file"), counted(least_steps(), "step")),
                    true});
    outcome_.details["verdict"] =
        fmt::format("{}{}{}", stop.is_client ? "at least " : "", counted(found.most, "accelerator"),
                    may_be_cached() ? ", as an upper bound" : "");
    if (stop.is_client) outcome_.flags.emplace_back(flags::lower_bound.name);
    if (found.most == 0)
      outcome_.failed_check =
          fmt::format("not even one accelerator holds the target; the limit is {}: {}", stop.name,
                      stop.evidence);
  }

  Limit note_limit(const Load& load, const Trial& failed) {
    return note(diagnose(context_, load, failed, target_));
  }

  Limit note(Limit limit) {
    outcome_.details["limit"] = limit.name;
    outcome_.details["limit_evidence"] = limit.evidence;
    return limit;
  }

  [[nodiscard]] bool may_be_cached() const {
    return io_ != Io::none &&
           data_.files < files_for_memory(caching_bytes(settings_, team_), data_.record_bytes,
                                          data_.samples_per_file);
  }

  void add_figures() {
    std::vector<Figure>& figures = outcome_.figures;
    if (load_.step_seconds > 0) {
      figures.push_back({"utilisation", "1", mean(trial_.utilisation), true});
      figures.push_back({"utilisation_stdev", "1", standard_deviation(trial_.utilisation)});
      if (mean(trial_.utilisation) > mean(trial_.delivery) + 0.02)
        outcome_.flags.emplace_back(flags::few_steps.name);
    }
    figures.push_back({"samples_per_second", "1/s", mean(trial_.samples_per_second), true});
    figures.push_back({"steps_per_epoch", "1", static_cast<double>(load_.steps)});
    figures.push_back({"run_seconds", "s", trial_.seconds});
    figures.push_back({"client_cpu_seconds", "s", trial_.cpu_seconds});
    outcome_.by_epoch = trial_.by_epoch;
    outcome_.timed_seconds = trial_.seconds;
    if (io_ == Io::none) return;
    figures.push_back({"bytes_per_second", "B/s", mean(trial_.bytes_per_second), true});
    figures.push_back({"bytes_read", "B", trial_.bytes});
    trial_.cache.add_to(outcome_, ranks_, data_.folder);
    for (auto [kind, latencies] :
         {std::pair("read", trial_.tally.reads), std::pair("open", trial_.tally.opens)}) {
      latencies.add_up_over(ranks_);
      for (const auto& [name, share] :
           {std::pair("p50", 0.5), std::pair("p99", 0.99), std::pair("p999", 0.999)}) {
        figures.push_back(
            {fmt::format("{}_{}_seconds", name, kind), "s", latencies.percentile(share)});
      }
    }
  }

  // Afterwards, so that it neither takes the run's CPU time nor warms a cache for it.
  void verify_sample() {
    context_.progress.enter("verifying a sample of the files");
    const auto affordable = static_cast<std::int64_t>(0x1p28 / data_.bytes_of(1));
    const std::int64_t count =
        std::min(data_.files, ranks_.size() * std::clamp<std::int64_t>(affordable, 1, 64));
    const Share own = share_of(count, ranks_.rank(), ranks_.size());
    const Shuffle order(data_.files, static_cast<std::uint64_t>(settings_.count("seed")));
    ranks_.together([&] {
      const auto parser = format_named(data_.format).make_parser({true, data_.is_ours});
      for (std::int64_t i = own.begin; i < own.end; ++i)
        parse_file(*parser, data_.path_of(order[i]), io_ == Io::direct);
    });
    if (data_.is_ours || data_.format != "jpeg")
      outcome_.figures.push_back({"files_verified", "1", static_cast<double>(count)});
  }

  void describe() {
    const Topology topology{ranks_.size(), static_cast<int>(settings_.count("feeders"))};
    const auto readers = topology.read_by(ranks_.rank(), load_.accelerators).size() * load_.readers;
    outcome_.threads_run = static_cast<int>(std::clamp<std::int64_t>(readers, 1, context_.threads));
    outcome_.parameters = {{"files", data_.files},
                           {"samples_per_file", data_.samples_per_file},
                           {"record_bytes", data_.record_bytes},
                           {"record_stdev", data_.record_stdev},
                           {"subfolders", data_.subfolders}};
    if (!settings_.has("accelerators")) outcome_.parameters["accelerators"] = load_.accelerators;
    outcome_.work_key = fmt::format("storage format={} record_bytes={} samples_per_file={}",
                                    data_.format, data_.record_bytes, data_.samples_per_file);
    for (const char* name : {"batch", "step_seconds", "utilisation"})
      outcome_.work_key += fmt::format(" {}={}", name, settings_.text(name));
    outcome_.work_key +=
        " accelerators=" + (settings_.has("accelerators") ? settings_.text("accelerators")
                                                          : std::to_string(load_.accelerators));
    if (io_ == Io::none) {
      outcome_.work_key += " io=none";
      return;
    }
    outcome_.parameters["io"] = io_ == Io::direct ? "direct" : "buffered";
    outcome_.parameters["engine"] = uses_uring_ ? "io_uring" : "pread";
    describe_storage(context_, data_.folder, readers > 0, outcome_);
    outcome_.work_key += ' ' + text_of(outcome_.details, "client_class");
    if (may_be_cached()) outcome_.flags.emplace_back(flags::upper_bound.name);
    if (settings_.text("inject") != "none") outcome_.flags.emplace_back(flags::injected_fault.name);
  }

  Context& context_;
  const Settings& settings_;
  Communicator& ranks_;
  Team team_;
  double target_;
  DataSet data_;
  Io io_ = Io::none;
  bool uses_uring_ = false;
  Load load_{};  // of the run that is reported
  Trial trial_;
  Outcome outcome_;
};

}  // namespace

Outcome measure(Context& context) { return Measurement(context).run(); }

}  // namespace shakedown::storage
