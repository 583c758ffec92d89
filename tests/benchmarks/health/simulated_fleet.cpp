// simulated_fleet NODES RANKS_PER_NODE SEED FILE.h5: examines made-up nodes, of which one in twenty
// is 10% slow, and stores the results as rank 0 would. It prints NAME=VALUE lines.
#include <boost/serialization/map.hpp>
#include <set>

#include "base/stopwatch.hpp"
#include "benchmarks/health/record.hpp"
#include "harness/machine.hpp"
#include "harness/samples.hpp"
#include "mpi/archives.hpp"
#include "mpi/job.hpp"
#include "results/results_file.hpp"
#include "system/usage.hpp"
#include "tests/benchmarks/health/simulation.hpp"

namespace shakedown::health {
namespace {

// The harness does for one rank what it can, and the arrays by rank are filled in here.
Results results_of(Communicator& alone, const Fleet& fleet, const Verdict& verdict) {
  Outcome outcome;
  record_verdict(fleet, verdict, outcome);
  Results results;
  CaseResult& result = results.cases.emplace_back();
  result.benchmark = "health";
  result.details = outcome.details;
  gather_samples(alone, {&outcome, 1}, result);
  const std::size_t first = result.samples.size();
  const Attributes row = Machine(alone, false).describe_ranks(alone, "avx512").at(0);
  for (std::size_t rank = 0; rank < fleet.ranks.size(); ++rank) {
    results.ranks.push_back(row);
    results.ranks.back()["host"] = fleet.ranks[rank].host;
    result.axes["rank"].push_back(static_cast<std::int64_t>(rank));
    std::size_t next = first;
    for (const Series& series : series_of_rank(fleet, rank)) {
      if (rank == 0) result.samples.push_back({series.name, series.unit, {"repeat", "rank"}, {}});
      result.samples[next++].values.push_back(series.values[0]);
    }
  }
  return results;
}

void simulate(Communicator& alone, const std::vector<std::string>& arguments) {
  const std::size_t ranks_per_node = std::stoul(arguments.at(2));
  Simulation simulation(std::stoul(arguments.at(1)), ranks_per_node, std::stoul(arguments.at(3)));
  std::vector<std::string> gathered;
  gathered.reserve(simulation.fleet.ranks.size());
  for (const Member& member : simulation.fleet.ranks) gathered.push_back(pack(member));
  simulation.fleet.ranks = unpack_each<Member>(gathered);
  const auto is_slow = [](std::size_t node) { return node % 20 == 7; };
  simulation.rank_speed = [&](std::size_t rank) {
    return is_slow(rank / ranks_per_node) ? 0.9 : 1;
  };

  const Stopwatch clock;
  const Verdict verdict = simulation.examine();
  fmt::print("seconds={}\n", clock.seconds());
  std::set<std::string> named(verdict.exclude.begin(), verdict.exclude.end());
  std::size_t slow = 0;
  std::size_t found = 0;
  for (std::size_t node = 0; node < simulation.fleet.leaders().size(); ++node) {
    if (!is_slow(node)) continue;
    ++slow;
    found += named.erase(fmt::format("n{}", node));
  }
  publish_results(arguments.at(4), results_of(alone, simulation.fleet, verdict));
  fmt::print("slow={}\nfound={}\nfalse_alarms={}\nfile_bytes={}\npeak_rss_bytes={}\n", slow, found,
             named.size() + verdict.suspect_links, std::filesystem::file_size(arguments.at(4)),
             peak_resident_bytes());
}

}  // namespace
}  // namespace shakedown::health

int main(int argc, char** argv) {
  using namespace shakedown;
  return static_cast<int>(run_as_job([&](Communicator& alone) {
    health::simulate(alone, {argv, argv + argc});
    return ExitStatus::passed;
  }));
}
