// The sections on how far the figures can be trusted, and on what they were measured.
#include <fmt/format.h>

#include <set>

#include "analysis/sections/sections.hpp"
#include "analysis/wording.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace shakedown {
namespace {

std::vector<std::string> labels_of(const Entries& entries) {
  std::vector<std::string> labels;
  for (const Entry* entry : entries) add_once(labels, entry->label);
  return labels;
}

Table table_of_flags(const Entries& entries) {
  std::map<std::string, Entries> flagged;
  for (const Entry* entry : entries) {
    for (const std::string& flag : entry->result->flags) flagged[flag].push_back(entry);
  }
  Table table{"Flags", "", {{"flag", "meaning", "cases", "on"}}, "llrl"};
  for (const auto& [flag, cases] : flagged) {
    table.rows.push_back({flag, std::string(flags::meaning_of(flag)), std::to_string(cases.size()),
                          listed(labels_of(cases))});
  }
  return table;
}

std::string memory_of(const Results& results, const char* column) {
  std::vector<std::string> sizes;
  for (const std::string& text : values_over_ranks(results, column)) {
    if (text != "0") add_once(sizes, rounded(parse_real(text).value_or(NAN), "B"));
  }
  return listed(sizes);
}

}  // namespace

Section trust_section(const Study& study) {
  Section section{"Caveats", "What went wrong, and what makes a figure less sure.", {}, {}, {}};
  const Runs& runs = study.runs;
  std::vector<std::string> unfinished;
  for (const ResultsFile& file : runs.files) {
    if (is_unfinished(file.results)) {
      unfinished.push_back(fmt::format("{} is {}", text_of(file.results.run, "label"),
                                       status_in_words(file.results)));
    }
  }
  if (!unfinished.empty())
    section.findings.push_back(fmt::format("Not every run finished: {}.", listed(unfinished)));

  const Entries lost = those(runs.entries, [](const Entry& entry) { return !entry.passed(); });
  Table table{"Cases that did not pass", "", {{"system", "case", "status", "why"}}, "llll"};
  for (const Entry* entry : lost) {
    const CaseResult& result = *entry->result;
    table.rows.push_back({entry->label, fmt::format("{} {}", result.index, result.benchmark),
                          result.status, result.message});
  }
  if (!lost.empty()) {
    section.findings.push_back(fmt::format(
        "{} on {} did not pass, and no ranking has {}.", counted(std::ssize(lost), "case"),
        listed(labels_of(lost)), lost.size() == 1 ? "it" : "them"));
  }
  const Entries once = those(runs.entries, [](const Entry& entry) {
    return entry.passed() && entry.is_training() &&
           entry.metric("train_seconds")->repeats.size() == 1;
  });
  if (!once.empty()) {
    section.findings.push_back(fmt::format("{} on {} ran only once, so the spread is unknown.",
                                           counted(std::ssize(once), "training"),
                                           listed(labels_of(once))));
  }
  section.tables = {table, table_of_flags(runs.entries)};
  return section;
}

Section inventory_section(const Study& study) {
  Table hardware{"Hardware",
                 "",
                 {{"system", "nodes", "processor", "memory of a node", "GPUs", "GPU", "GPU memory",
                   "network", "hosts"}},
                 "lrlrrlrll"};
  Table software{"Runs",
                 "",
                 {{"system", "file", "started (UTC)", "status", "Shakedown", "compiler", "MPI",
                   "CUDA", "kernel"}},
                 "lllllllll"};
  std::set<std::vector<std::string>> seen;
  for (const auto& [path, of_file] : study.runs.files) {
    const Results& results = of_file;
    const auto about = [&](const char* name) { return text_of(results.run, name); };
    const auto all = [&](const char* column) {
      return listed(values_over_ranks(results, column), 3);
    };
    const auto count = [&](const char* column) {
      const std::size_t found = values_over_ranks(results, column).size();
      return found == 0 ? "-" : std::to_string(found);
    };
    const std::vector<std::string> row{about("label"),
                                       count("host"),
                                       all("cpu_model"),
                                       memory_of(results, "memory_bytes"),
                                       count("device_uuid"),
                                       all("device_name"),
                                       memory_of(results, "device_memory_bytes"),
                                       all("network"),
                                       all("host")};
    if (seen.insert(row).second) hardware.rows.push_back(row);
    software.rows.push_back({about("label"), path, about("start_time"), status_in_words(results),
                             fmt::format("{} ({})", about("version"), about("commit")),
                             about("compiler"),
                             about("mpi_version").substr(0, about("mpi_version").find(',')),
                             about("cuda_version"), all("kernel")});
  }
  return {"Inventory", "", {}, {}, {hardware, software}};
}

}  // namespace shakedown
