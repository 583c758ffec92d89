#include "benchmarks/health/health.hpp"

#include <boost/serialization/map.hpp>

#include "base/text.hpp"
#include "benchmarks/health/arithmetic.hpp"
#include "benchmarks/health/examination.hpp"
#include "benchmarks/health/link_tester.hpp"
#include "benchmarks/health/rank_tester.hpp"
#include "benchmarks/health/record.hpp"
#include "benchmarks/roofline/roofline.hpp"
#include "harness/machine.hpp"
#include "harness/progress.hpp"
#include "harness/traffic.hpp"
#include "mpi/archives.hpp"
#include "results/flags.hpp"

namespace shakedown::health {
namespace {

std::vector<Parameter> parameters() {
  const Benchmark probes = roofline::benchmark();
  return {
      Parameter::text("baseline", Parameter::Kind::input_path,
                      "an earlier results file, or floors in a .toml file"),
      Parameter::real("seconds", "2", 1e-3, 3600, "time that each probe is kept up"),
      Parameter::real("tolerance", to_text(Tolerances().rank), 0.001, widest_tolerance,
                      "the fraction by which a rank may be slower than is usual"),
      Parameter::real("link_tolerance", to_text(Tolerances().link), 0.001, widest_tolerance,
                      "the same for a link"),
      Parameter::count("retests", "5", 0, 100, "most further tests before a suspect is blamed"),
      Parameter::count("link_partners", "127", 2, 1e6,
                       "most nodes that each is paired with; past that, links are sampled"),
      Parameter::real("link_seconds", "0.05", 1e-3, 60, "time for a link in one direction"),
      Parameter::bytes("link_bytes", "8M", 1024, 1 << 30, "size of a message"),
      *probes.find_parameter("array_bytes"),
      *probes.find_parameter("matrix"),
      Parameter::count("model_rows", "200k", 500, 1e8, "of the gbdt training on each rank"),
      Parameter::choice("inject", {"none", "slow-rank", "slow-link", "corrupt"},
                        "plant a fault on the last rank or node, to see it caught"),
  };
}

Rules rules_of(const Settings& settings) {
  const Tolerances tolerances{settings.real("tolerance"), settings.real("link_tolerance")};
  return {tolerances,
          settings.has("baseline") ? Baseline(settings.text("baseline"), tolerances) : Baseline()};
}

Footprint footprint_of(const Settings& settings, Team team) {
  std::ignore = rules_of(settings);  // a bad baseline is refused before any work
  Settings all_probes = settings;
  all_probes.values["probe"] = "all";
  Footprint footprint = roofline::benchmark().footprint(all_probes, team);
  const Footprint training = training_footprint(settings, team.threads);
  const double messages =
      team.nodes > 1 ? 4.0 * static_cast<double>(settings.count("link_bytes")) : 0;
  const auto links = static_cast<double>(
      team.nodes * std::min<std::int64_t>(team.nodes - 1, settings.count("link_partners")));
  constexpr double bytes_for_a_link = 400;  // on rank 0
  footprint.memory_bytes = std::max(
      {footprint.memory_bytes, training.memory_bytes, messages + bytes_for_a_link * links});
  if (settings.on_gpu())
    footprint.device_bytes = std::max({footprint.device_bytes, training.device_bytes, messages});
  footprint.work += ", " + counted(std::llround(links), "link");
  if (settings.text("inject") == "slow-link" && team.nodes == 1)
    footprint.limit = "has no link to slow down on one node";
  return footprint;
}

// Every rank keeps its own readings, and stores the figures that any rank has.
std::vector<Series> own_series(Communicator& world, const Fleet& alone) {
  std::vector<Series> kept;
  for (Series& series : series_of_rank(alone, 0)) {
    if (world.any(!std::isnan(series.values[0]))) kept.push_back(std::move(series));
  }
  return kept;
}

void examine_network(Context& context, Nodes& nodes, const Rules& rules, device::Gpu* gpu,
                     Fleet& fleet, Outcome& outcome) {
  const Settings& settings = context.settings;
  const std::vector<Heat> heats =
      tournament(nodes.hosts.size(), static_cast<std::size_t>(settings.count("link_partners")));
  if (heats.empty()) return;
  const Traffic traffic(context.machine);
  LinkTester tester(context, nodes, gpu);
  fleet.link_setup = tester.setup();
  tester.calibrate(heats[0]);
  examine_links(context.ranks, fleet, rules, settings.count("retests"), heats,
                [&](const std::vector<Heat>& played) { return tester.test(played); });
  traffic.add_to(outcome, context.ranks);
}

Outcome run(Context& context) {
  const Settings& settings = context.settings;
  Communicator& world = context.ranks;
  Outcome outcome;
  const Sizes sizes = roofline::agree_on_sizes(context, outcome);
  roofline::flag_small_arrays(context, sizes, outcome);
  Nodes nodes(world);
  Fleet alone;
  alone.ranks = {describe_member(context, nodes, sizes)};
  Fleet fleet;
  fleet.ranks = unpack_each<Member>(world.gather(pack(alone.ranks[0])));
  const bool takes_turns =
      context.gpu == nullptr && context.machine.is_oversubscribed(world, context.threads);
  Rules rules;
  world.on_root([&] {
    rules = rules_of(settings);
    if (takes_turns) rules.tolerances.rank = widest_tolerance;
    rules.baseline.require_relevance(fleet.ranks);
  });

  const Stopwatch clock;
  const std::vector<Probe> probes = probes_for(context, nodes, sizes);
  bool has_faults = false;
  examine_ranks(world, fleet, rules, settings.count("retests"), [&] {
    if (!alone.tests.empty())
      context.progress.say(fmt::format("  some rank may be slow: retest {}", alone.tests.size()));
    const Reading reading = test_rank(context, probes, sizes);
    alone.tests.push_back({reading});
    has_faults |= !reading.faults.empty();
    return unpack_each<Reading>(world.gather(pack(reading)));
  });
  outcome.of_rank = own_series(world, alone);
  // A broken GPU would take NCCL down, and the verdict with it.
  examine_network(context, nodes, rules, world.any(has_faults) ? nullptr : context.gpu, fleet,
                  outcome);
  outcome.timed_seconds = clock.seconds();
  world.on_root([&] {
    Verdict verdict = judge(fleet, rules);
    if (takes_turns) {
      verdict.evidence.push_back(fmt::format(
          "Ranks took turns on the CPUs, so one {:.0f}% slow could pass", 100 * widest_tolerance));
    }
    record_verdict(fleet, verdict, outcome);
  });

  outcome.work_key = "health";
  outcome.threads_run = context.threads;
  if (settings.text("inject") != "none") outcome.flags.emplace_back(flags::injected_fault.name);
  return outcome;
}

}  // namespace

Benchmark benchmark() {
  Benchmark declared;
  declared.name = "health";
  declared.summary = "names slow or wrong nodes, devices and links, and gives a verdict";
  declared.parameters = with_common_parameters(parameters());
  declared.size_parameter = "array_bytes";
  // There is one verdict, and the retests are its repeats.
  declared.resolve = [](Settings& settings) { settings.values["repeats"] = std::int64_t{1}; };
  declared.footprint = footprint_of;
  declared.run = run;
  return declared;
}

}  // namespace shakedown::health
