#include "harness/trainer.hpp"

#include <algorithm>

#include "harness/instances.hpp"
#include "harness/telemetry.hpp"
#include "harness/training_loop.hpp"
#include "kernels/device/modules.hpp"
#include "mpi/gpu_exchange.hpp"
#include "mpi/shared_all_reduce.hpp"
#include "results/flags.hpp"
#include "system/interruption.hpp"

namespace shakedown {
namespace {

using MakeTrainer = decltype(TrainerDeclaration::make);

std::vector<Parameter> training_parameters() {
  using Kind = Parameter::Kind;
  return {
      Parameter::text("train", Kind::input_path, "training data; without it, data is generated"),
      Parameter::text("test", Kind::input_path, "validation data"),
      Parameter::text("save_model", Kind::output_path, "where to write the trained model"),
      Parameter::real("stop_at", "", 0, 1e38, "stop when the validation figure reaches this"),
      Parameter::choice("scaling", {"strong", "weak"},
                        "weak: sizes are for each rank, not for the whole job"),
      Parameter::count("instances", "1", 1, 1e6, "independent trainings side by side"),
      Parameter::choice("inject", {"none", "hang", "crash", "corrupt"},
                        "plant a fault on the last rank, to see it caught"),
  };
}

struct Instance {
  std::unique_ptr<Trainer> trainer;
  double setup_seconds = 0;
  TrainingRecord record;
  Outcome outcome;
};

class TrainingRun {
 public:
  explicit TrainingRun(Context& context)
      : context_(context),
        settings_(context.settings),
        world_(context.ranks),
        layout_(world_, settings_.count("instances"), context.threads),
        instances_(layout_.on_this_rank()) {}

  Outcome run(const MakeTrainer& make) {
    set_up(make);
    context_.telemetry.restart();
    train_all();
    context_.telemetry.stop();
    context_.progress.enter("checking the model");
    layout_.run_each(
        [&](std::size_t i) { instances_[i].trainer->conclude(instances_[i].outcome); });
    Outcome outcome = combined_outcome();
    if (settings_.has("save_model")) {
      context_.progress.enter("saving the model");
      const Stopwatch clock;
      world_.agree_patiently(world_.attempt([&] {
        const Trainer& first = *instances_[0].trainer;
        const int savers = first.work().saves_together ? layout_.ranks(0).size() : 1;
        if (world_.rank() < savers) first.save_model(settings_.text("save_model"));
      }),
                             clock.seconds());
      outcome.figures.push_back({"save_seconds", "s", clock.seconds()});
    }
    double job_seconds = 0;
    for (const Figure& part : outcome.figures) {
      if (part.name == "setup_seconds" || part.name == "train_seconds" ||
          part.name == "save_seconds")
        job_seconds += part.value;
    }
    outcome.figures.push_back({"job_seconds", "s", job_seconds});
    return outcome;
  }

 private:
  // Outside the set-up's time: a job pays for this once, not for each training.
  void connect(Communicator& ranks, Outcome& outcome) const {
    if (ranks.size() == 1) return;
    if (context_.gpu != nullptr && ranks.connect(*context_.gpu).nccl() != nullptr) {
      outcome.details["nccl_version"] = device::nccl_module().version();
    } else if (!ranks.shared_all_reduce().has_window()) {
      outcome.flags.emplace_back(flags::no_shared_memory.name);
    }
  }

  void set_up(const MakeTrainer& make) {
    context_.progress.enter("setting up");
    const double memory = context_.memory_bytes / static_cast<double>(instances_.size());
    layout_.run_each([&](std::size_t i) {
      connect(layout_.ranks(i), instances_[i].outcome);
      const Stopwatch clock;
      instances_[i].trainer =
          make({settings_, layout_.ranks(i), layout_.threads(), memory, context_.gpu});
      instances_[i].setup_seconds = clock.seconds();
    });
    if (world_.any(interruption_requested())) {
      throw AgreedError(Error(ExitStatus::interrupted, "interrupted before training began"));
    }
    context_.progress.enter("warming up");
    layout_.run_each([&](std::size_t i) {
      instances_[i].trainer->step();
      instances_[i].trainer->restart();
    });
  }

  void train_all() {
    context_.progress.enter("training", instances_[0].trainer->work().steps);
    std::optional<double> target;
    if (settings_.has("stop_at")) target = settings_.real("stop_at");
    const bool is_last_rank = world_.rank() + 1 == world_.size();
    layout_.run_each([&](std::size_t i) {
      instances_[i].record = train(*instances_[i].trainer, layout_.ranks(i), target,
                                   is_last_rank && i == 0 ? settings_.text("inject") : "none",
                                   i == 0 ? &context_.progress : nullptr);
    });
  }

  // Over all instances on all ranks.
  template <class Measure>
  double most(const Measure& measure) {
    double largest = 0;
    for (const Instance& one : instances_)
      largest = std::max(largest, static_cast<double>(measure(one)));
    return world_.all_reduce(largest, Combine::max);
  }

  Outcome combined_outcome() {
    Outcome outcome = std::move(instances_[0].outcome);
    for (const Instance& other : std::span(instances_).subspan(1)) {
      if (outcome.failed_check.empty()) outcome.failed_check = other.outcome.failed_check;
    }
    outcome.interrupted = most([](const Instance& one) { return one.record.interrupted; }) > 0;
    std::vector<Figure> own = std::exchange(outcome.figures, {});
    add_times(outcome);
    outcome.figures.insert(outcome.figures.end(), own.begin(), own.end());

    if (settings_.text("inject") != "none") outcome.flags.emplace_back(flags::injected_fault.name);
    outcome.threads_run = layout_.threads() * static_cast<int>(instances_.size());
    const Trainer::Work work = instances_[0].trainer->work();
    for (Figure& figure : outcome.figures) figure.is_headline |= figure.name == work.quality;
    const TrainingRecord& record = instances_[0].record;
    if (work.evaluation_interval > 0) {
      outcome.evaluations = {{work.quality, "1", record.quality},
                             {"evaluated_step", "1", record.evaluated_steps}};
      outcome.curves.push_back({"train_loss", "1", record.train_loss});
    } else {
      outcome.curves.push_back({work.quality, "1", record.quality});
    }
    if (settings_.count("instances") > 1) {
      outcome.work_key += fmt::format(" instances={}", settings_.count("instances"));
    }
    if (settings_.has("stop_at")) outcome.work_key += " stop_at=" + settings_.text("stop_at");
    return outcome;
  }

  // Every rank of a training ends at the same moment, so the one that computed longest is the one
  // the others waited for. Its time is what gets divided into parts.
  void add_times(Outcome& outcome) {
    const auto seconds_of = [](const Instance& one) { return total(one.record.step_seconds); };
    const TrainingRecord& record = std::ranges::max_element(instances_, {}, seconds_of)->record;
    const double communication = total(record.communication_seconds);
    const double compute = total(record.step_seconds) - communication - record.input_wait_seconds;
    const double most_compute = world_.all_reduce(compute, Combine::max);
    const auto of_busiest = [&](double value) {
      return world_.all_reduce(compute == most_compute ? value : 0.0, Combine::max);
    };
    const double seconds = most(seconds_of);
    const double setup = most([](const Instance& one) { return one.setup_seconds; });
    const double steps = most([](const Instance& one) { return one.record.step_seconds.size(); });
    double samples = 0;
    Trainer::Effort effort;
    for (std::size_t i = 0; i < instances_.size(); ++i) {
      if (!layout_.ranks(i).is_root()) continue;
      samples += instances_[i].trainer->work().samples_per_step *
                 static_cast<double>(instances_[i].record.step_seconds.size());
      effort.operations += instances_[i].trainer->effort().operations;
      effort.memory_bytes += instances_[i].trainer->effort().memory_bytes;
    }
    const double busiest_communication = of_busiest(communication);
    outcome.timed_seconds = seconds;
    outcome.figures = {
        {"train_seconds", "s", seconds, true},
        {"steps", "1", steps},
        {"seconds_per_step", "s", seconds / steps, true},
        {instances_[0].trainer->work().sample_name + "_per_second", "1/s",
         world_.all_reduce(samples, Combine::sum) / seconds, true},
        {"operations_per_second", "1/s",
         world_.all_reduce(effort.operations, Combine::sum) / seconds},
        {"memory_bytes_per_second", "B/s",
         world_.all_reduce(effort.memory_bytes, Combine::sum) / seconds},
        {"compute_seconds", "s", most_compute},
        {"communication_seconds", "s", busiest_communication},
        {"input_wait_seconds", "s", of_busiest(record.input_wait_seconds)},
        {"imbalance_seconds", "s", most_compute + world_.all_reduce(-compute, Combine::max)},
        {"setup_seconds", "s", setup},
    };
    outcome.timings = {{"step_seconds", "s", record.step_seconds},
                       {"communication_seconds", "s", record.communication_seconds}};
    const double evaluation =
        most([](const Instance& one) { return one.record.evaluation_seconds; });
    if (evaluation > 0) outcome.figures.push_back({"evaluation_seconds", "s", evaluation});
    if (outcome.interrupted) return;
    const auto models = static_cast<double>(settings_.count("instances"));
    outcome.figures.push_back({"models_per_hour", "1/h", 3600 * models / (setup + seconds)});
    if (!settings_.has("stop_at")) return;
    if (most([](const Instance& one) { return !one.record.reached_target; }) > 0) {
      outcome.flags.emplace_back(flags::target_missed.name);
    } else {
      outcome.figures.push_back({"seconds_to_target", "s", seconds + evaluation});
    }
  }

  Context& context_;
  const Settings& settings_;
  Communicator& world_;
  Instances layout_;
  std::vector<Instance> instances_;
};

}  // namespace

Benchmark make_training_benchmark(TrainerDeclaration declaration) {
  Benchmark benchmark = std::move(declaration.benchmark);
  std::ranges::copy(with_common_parameters(training_parameters()),
                    std::back_inserter(benchmark.parameters));
  benchmark.resolve = [resolve = benchmark.resolve](Settings& settings) {
    if (settings.has("test") && !settings.has("train")) throw input_error("--test needs --train");
    if (settings.has("train") && settings.text("scaling") == "weak") {
      throw input_error("--scaling weak needs generated data: a file does not grow with the ranks");
    }
    resolve(settings);
  };
  benchmark.footprint = [of_one = benchmark.footprint](const Settings& settings, Team job) {
    const InstanceShape shape = shape_of_instances(settings.count("instances"), job);
    Footprint footprint = of_one(settings, shape.team);
    footprint.memory_bytes *= shape.per_rank;
    footprint.device_bytes *= shape.per_rank;
    return footprint;
  };
  benchmark.run = [make = std::move(declaration.make)](Context& context) {
    return TrainingRun(context).run(make);
  };
  return benchmark;
}

void keep_one_source(Settings& settings, std::initializer_list<const char*> of_generator,
                     std::initializer_list<const char*> of_files) {
  const bool from_file = settings.has("train");
  for (const char* name : from_file ? of_generator : of_files) {
    if (settings.given.contains(name)) {
      throw input_error("{} {}", flag_of(name),
                        from_file ? "describes generated data and cannot go with --train"
                                  : "describes a file and needs --train");
    }
    settings.values.erase(name);
  }
}

std::int64_t scaled_count(const Settings& settings, std::int64_t count, int ranks) {
  return settings.text("scaling") == "weak" ? count * ranks : count;
}

}  // namespace shakedown
