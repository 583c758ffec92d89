#include "benchmarks/collectives/collectives.hpp"

#include "base/units.hpp"
#include "benchmarks/collectives/measurement.hpp"
#include "benchmarks/collectives/operation.hpp"

namespace shakedown::collectives {
namespace {

std::vector<Parameter> parameters() {
  constexpr double most_bytes = 0x1p40;
  return {
      Parameter::choice("op", operation_names(),
                        "latency and bandwidth are between --root and --peer"),
      Parameter::choice(
          "via", {"auto", "mpi", "nccl", "shared"},
          "auto is NCCL on GPUs and otherwise MPI; shared is the trainers' all_reduce"),
      Parameter::choice("type", type_names(), "of the elements").also("-d,--datatype"),
      Parameter::bytes("min_bytes", "8", 1, most_bytes, "the first size").also("-b,--minbytes"),
      Parameter::bytes("max_bytes", "", 1, most_bytes, "the last size; 128M by default")
          .also("-e,--maxbytes"),
      Parameter::count("step_factor", "2", 2, 1e6, "each size is this many times the last")
          .also("-f,--stepfactor"),
      Parameter::bytes("step_bytes", "", 1, most_bytes, "or this much more than the last")
          .also("-i,--stepbytes"),
      Parameter::bytes("bytes", "", 1, most_bytes, "sizes of your own, in place of those steps"),
      Parameter::count("iters", "", 1, 1e9,
                       "timed operations; by default enough to time, and 5 at least")
          .also("-n"),
      Parameter::count("warmup_iters", "1", 0, 1e9, "untimed operations before them")
          .also("-w,--warmup_iters"),
      Parameter::count("root", "0", 0, 1e9, "of broadcast and reduce").also("-r"),
      Parameter::count("peer", "", 0, 1e9, "the other end from --root; the last rank by default"),
      Parameter::count("ngpus", "", 1, 1, "GPUs of a rank; start a rank for each").also("-g"),
      Parameter::choice("inject", {"none", "corrupt"},
                        "plant a fault on the last rank, to see it caught"),
  };
}

void resolve(Settings& settings) {
  const std::string via = settings.text("via");
  if (via == "shared" && settings.text("op") != "all_reduce")
    throw input_error("--via shared has only --op all_reduce");
  if (via == "nccl" && settings.text("device") == "cpu")
    throw input_error("--via nccl needs --device cuda");
  if (via != "auto" && settings.text("device") == "auto")
    settings.values["device"] = via == "nccl" ? "cuda" : "cpu";
}

std::vector<Settings> one_for_each_size(const Settings& sweep) {
  Settings point = sweep;
  for (const char* name : {"min_bytes", "max_bytes", "step_factor", "step_bytes", "ngpus"})
    point.values.erase(name);
  if (sweep.text("op") == "barrier") point.values["bytes"] = std::int64_t{0};
  if (point.has("bytes")) return {point};
  const std::int64_t first = sweep.count("min_bytes");
  const std::int64_t last =
      sweep.has("max_bytes") ? sweep.count("max_bytes") : std::max<std::int64_t>(first, 128 << 20);
  if (last < first) throw input_error("--max-bytes is below --min-bytes");
  const bool adds = sweep.has("step_bytes") && !sweep.given.contains("step_factor");
  point.given.insert("bytes");
  std::vector<Settings> points;
  for (std::int64_t bytes = first; bytes <= last && points.size() <= most_cases;
       bytes = adds ? bytes + sweep.count("step_bytes") : bytes * sweep.count("step_factor")) {
    point.values["bytes"] = bytes;
    points.push_back(point);
  }
  return points;
}

Footprint footprint_of(const Settings& settings, Team team) {
  const Operation operation(settings, team.ranks);
  const auto buffers = static_cast<double>(operation.in_bytes() + operation.out_bytes());
  const bool is_mpi =
      settings.text("via") == "mpi" || (settings.text("via") == "auto" && !settings.on_gpu());
  const bool is_on_host = is_mpi || settings.text("via") == "shared";
  Footprint footprint;
  footprint.device_bytes = settings.on_gpu() ? buffers : 0;
  // MPI's reductions take temporary buffers of their own.
  footprint.memory_bytes =
      (is_on_host ? buffers : 0) +
      (is_mpi && operation.sums() && team.ranks > 1 ? static_cast<double>(operation.bytes()) : 0);
  footprint.steps = most_single_timings;
  footprint.work = fmt::format("{} of {}", settings.text("op"),
                               format_bytes(static_cast<double>(operation.bytes())));
  if (is_mpi && operation.is_divided() && operation.count() >> 31 != 0) {
    footprint.limit =
        "has shares of over 2^31 elements, which MPI cannot count; use a wider --type";
  }
  return footprint;
}

}  // namespace

Benchmark benchmark() {
  Benchmark declared;
  declared.name = "collectives";
  declared.summary = "time and bandwidth of exchanges between ranks, by size";
  declared.parameters = with_common_parameters(parameters());
  declared.size_parameter = "bytes";
  declared.has_threads = false;
  declared.resolve = resolve;
  declared.points = one_for_each_size;
  declared.footprint = footprint_of;
  declared.run = measure;
  return declared;
}

}  // namespace shakedown::collectives
