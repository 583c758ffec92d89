// What a benchmark declares, is given, and hands back.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "base/statistics.hpp"
#include "harness/parameters.hpp"
#include "mpi/communicator.hpp"

namespace shakedown {

class Machine;
class Progress;
class Telemetry;

// The ranks that share one piece of work, and the threads of each.
struct Team {
  int ranks = 1;
  int threads = 1;
  int nodes = 1;
  double memory_bytes = 0;  // that all its nodes have, in use or not
};

struct Footprint {
  double memory_bytes = 0;  // of the fullest rank, on top of the idle program
  double device_bytes = 0;  // of the fullest rank, on its GPU
  double disk_bytes = 0;    // of its own outputs
  // What it will write on the storage that it measures. Cases with the same `name` share it.
  struct Data {
    std::filesystem::path folder;
    std::string name;
    double bytes = 0;
  } data;
  std::int64_t steps = 0;  // that will be timed
  std::string limit;       // of the benchmark itself, if the case is past one
  std::string work;        // in a few words
};

struct Context {
  const Settings& settings;
  Communicator& ranks;
  int threads;
  double memory_bytes;  // that this rank may take
  device::Gpu* gpu;     // null unless the case runs on one
  const Machine& machine;
  Progress& progress;
  Telemetry& telemetry;
};

struct Figure {
  std::string name;
  std::string unit;
  double value;
  bool is_headline = false;  // shown even where a report has room for only a few
};

// One value for each step.
struct Series {
  std::string name;
  std::string unit;
  std::vector<double> values;
};

// One repeat of a case. Rank 0's is the one that is stored, with every rank's `timings`.
struct Outcome {
  std::vector<Figure> figures;
  std::vector<Series> timings;      // this rank's
  std::vector<Series> curves;       // the same on all ranks
  std::vector<Series> evaluations;  // curves with a value for only some of the steps
  std::vector<Series> of_rank;      // this rank's, of one value each
  std::vector<Series> by_epoch;     // this rank's
  std::vector<Series> telemetry;    // this rank's, by tick
  Attributes parameters;            // those that only the run could resolve, such as a file's rows
  Attributes details;
  std::string work_key;
  std::vector<std::string> flags;
  std::string failed_check;  // empty if all passed; any rank's fails the case
  double timed_seconds = 0;  // of the region that the headline figure rests on
  int threads_run = 0;       // by this rank at once
  bool interrupted = false;
};

constexpr std::size_t most_cases = 10000;

struct Benchmark {
  std::string name;
  std::string summary;
  std::vector<Parameter> parameters;
  // Memory grows with it, so the plan can name the value that would fit.
  std::string size_parameter;
  bool has_threads = true;

  // Checks the parameters against each other, and drops those that play no part in this case.
  std::function<void(Settings&)> resolve;
  // For a case that is a sweep: one quick case for each of its points. They are saved together.
  std::function<std::vector<Settings>(const Settings&)> points;
  // May look at input files, and throws if the case cannot run on such a team.
  std::function<Footprint(const Settings&, Team)> footprint;
  // Runs one repeat, on all ranks.
  std::function<Outcome(Context&)> run;

  struct Generation {
    std::filesystem::path output;  // empty for the default
    bool force;
    Communicator& ranks;
    Team team;  // with this rank's threads
    Progress& progress;
  };
  // On all ranks: writes the synthetic input. Rank 0 returns the flags that make `run` read it.
  std::function<std::string(const Settings&, const Generation&)> generate;

  [[nodiscard]] const Parameter* find_parameter(std::string_view wanted) const;
};

// For a generator that needs only one rank.
decltype(Benchmark::generate) on_root(decltype(Benchmark::generate) generate);

// A benchmark's own parameters, and then those that all have.
std::vector<Parameter> with_common_parameters(std::vector<Parameter> own);
// The same without --device, for one that has no use for a GPU.
std::vector<Parameter> with_host_parameters(std::vector<Parameter> own);

}  // namespace shakedown
