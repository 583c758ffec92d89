#include "harness/resumption.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "harness/build_info.hpp"
#include "harness/fingerprint.hpp"
#include "results/results_file.hpp"

namespace shakedown {
namespace {

// What must not change between the parts of a run. The hosts may: a requeued job gets other ones.
std::string shape_of(const std::vector<Attributes>& ranks) {
  std::map<std::string, std::int64_t> counts;
  std::set<std::string> hosts;
  for (const Attributes& rank : ranks) {
    hosts.insert(text_of(rank, "host"));
    ++counts[std::string(trim(fmt::format(
        "{} threads, {}, on {} {}", text_of(rank, "default_threads"), text_of(rank, "simd"),
        text_of(rank, "cpu_model"), text_of(rank, "device_name"))))];
  }
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [kind, count] : counts) parts.push_back(counted(count, "rank") + " of " + kind);
  return fmt::format("{} ({})", counted(std::ssize(hosts), "node"), join(parts, "; "));
}

}  // namespace

std::string cases_key(const std::vector<Case>& cases, std::vector<std::string> more) {
  for (const Case& one : cases) {
    more.push_back(one.benchmark->name);
    for (const auto& [name, value] : one.settings.values)
      more.push_back(name + '=' + to_text(value));
  }
  return fmt::format("{:016x}", fingerprint(more));
}

bool is_done(const CaseResult& result) {
  return result.status != "interrupted" && !result.metrics.empty();
}

ExitStatus status_of_done(const Results& results) {
  const bool any_failed = std::ranges::any_of(
      results.cases, [](const CaseResult& one) { return is_done(one) && one.status != "passed"; });
  return any_failed ? ExitStatus::check_failed : ExitStatus::passed;
}

Results read_to_resume(const std::filesystem::path& file, const std::string& key) {
  Results earlier = read_results(file);
  const auto about = [&](const char* name) { return text_of(earlier.run, name); };
  if (about("version") != build_info().version || about("commit") != build_info().commit) {
    throw input_error("--resume: {} is from shakedown {} ({}); resume it with that build",
                      file.string(), about("version"), about("commit"));
  }
  if (about("cases_key") != key) {
    throw input_error("--resume: {} holds other cases than these. Its command was: {}",
                      file.string(), about("command"));
  }
  return earlier;
}

void carry_over(const Results& earlier, Results& fresh) {
  std::ranges::copy_if(earlier.cases, std::back_inserter(fresh.cases), is_done);
  if (fresh.cases.empty()) return;
  if (shape_of(earlier.ranks) != shape_of(fresh.ranks)) {
    throw input_error("--resume: the run began on {}, and this job has {}; launch it as before",
                      shape_of(earlier.ranks), shape_of(fresh.ranks));
  }
  fresh.run["resumed"] =
      std::string(trim(fmt::format("{}\n{} {}", text_of(earlier.run, "resumed"),
                                   text_of(fresh.run, "start_time"), text_of(fresh.run, "job"))));
  for (const char* name : {"label", "command", "start_time", "job"})
    fresh.run[name] = text_of(earlier.run, name);
  fresh.environment = earlier.environment;
  fresh.ranks = earlier.ranks;
}

}  // namespace shakedown
