#include "analysis/compare/matching.hpp"

#include <fmt/format.h>

#include <functional>
#include <set>

#include "analysis/wording.hpp"
#include "base/text.hpp"

namespace shakedown {
namespace {

// An empty key matches nothing.
using KeyOf = std::function<std::string(const Entry&)>;

KeyOf work_and(std::vector<const char*> settings) {
  return [settings = std::move(settings)](const Entry& entry) {
    if (entry.result->work_key.empty()) return std::string();
    std::string key = entry.work();
    for (const char* name : settings) key += '\n' + entry.setting(name);
    return key;
  };
}

// Those still alone, paired in order where their keys are the same. With `only_unique`, where there
// is no choice.
void pair_by(const KeyOf& key_of, bool only_unique, std::vector<Match>& matches, Entries& spare) {
  std::map<std::string, std::pair<std::vector<Match*>, Entries>> sides;
  for (Match& match : matches) {
    if (match.changed == nullptr) sides[key_of(*match.base)].first.push_back(&match);
  }
  for (const Entry* entry : spare) sides[key_of(*entry)].second.push_back(entry);
  sides.erase("");
  for (const auto& [key, both] : sides) {
    const auto& [waiting, offered] = both;
    if (only_unique && (waiting.size() > 1 || offered.size() > 1)) continue;
    for (std::size_t i = 0; i < std::min(waiting.size(), offered.size()); ++i) {
      waiting[i]->changed = offered[i];
      std::erase(spare, offered[i]);
    }
  }
}

// A case that failed early has no work key, but is where it would be in the same suite.
void pair_early_failures(std::vector<Match>& matches, Entries& spare) {
  for (Match& match : matches) {
    const auto same_place = std::ranges::find_if(spare, [&](const Entry* entry) {
      const CaseResult& base = *match.base->result;
      return (entry->result->work_key.empty() || base.work_key.empty()) &&
             entry->result->index == base.index && entry->result->benchmark == base.benchmark;
    });
    if (match.changed != nullptr || same_place == spare.end()) continue;
    match.changed = *same_place;
    spare.erase(same_place);
  }
}

class Differences {
 public:
  void add(const std::string& what, const std::string& before, const std::string& after) {
    if (before != after && seen_.insert({what, before, after}).second)
      table.rows.push_back(
          {what, before.empty() ? "(none)" : before, after.empty() ? "(none)" : after});
  }

  void add_all(const Attributes& before, const Attributes& after,
               const std::function<bool(const std::string&)>& matters,
               const std::string& prefix = "") {
    for (const Attributes* side : {&before, &after}) {
      for (const auto& [name, value] : *side) {
        if (matters(name)) add(prefix + name, text_of(before, name), text_of(after, name));
      }
    }
  }

  Table table{"What differs", "", {{"of", "base", "new"}}, "lll"};

 private:
  std::set<std::vector<std::string>> seen_;
};

// Only the values that the other run lacks, so that one changed node of many stands out.
std::string values_not_in(const Results& own, const Results& other, const std::string& column) {
  std::vector<std::string> values = values_over_ranks(own, column);
  const std::vector<std::string> others = values_over_ranks(other, column);
  std::erase_if(values,
                [&](const std::string& value) { return std::ranges::count(others, value) > 0; });
  return listed(values, 3);
}

std::function<bool(const std::string&)> all_but(std::set<std::string> names) {
  return [names = std::move(names)](const std::string& name) { return !names.contains(name); };
}

}  // namespace

std::vector<Match> match_cases(const Entries& base, const Entries& changed) {
  std::vector<Match> matches;
  for (const Entry* entry : base) matches.push_back({entry, nullptr});
  Entries spare = changed;
  const KeyOf exact = [](const Entry& entry) {
    return entry.result->work_key.empty() ? "" : entry.work() + family_of(entry, {});
  };
  pair_by(exact, false, matches, spare);
  // What is left to a default can change with the machine, and such a change is what is looked for.
  pair_by(work_and({"ranks", "precision", "via", "device", "threads", "simd"}), false, matches,
          spare);
  pair_by(work_and({"ranks", "precision", "via", "device", "threads"}), true, matches, spare);
  pair_by(work_and({"ranks", "precision", "via", "device", "simd"}), true, matches, spare);
  pair_by(work_and({"ranks", "precision"}), true, matches, spare);
  pair_by(work_and({"ranks"}), true, matches, spare);
  pair_by(work_and({}), true, matches, spare);
  pair_early_failures(matches, spare);
  for (const Entry* entry : spare) matches.push_back({nullptr, entry});
  return matches;
}

Table differences(const Results& base, const Results& changed, const std::vector<Match>& matches) {
  Differences found;
  found.add_all(base.run, changed.run,
                all_but({"command", "start_time", "job", "status", "suite", "planned_cases",
                         "running_case", "cases_key", "resumed"}));
  found.add("ranks", std::to_string(base.ranks.size()), std::to_string(changed.ranks.size()));
  for (const auto& [column, value] : base.ranks.empty() ? Attributes{} : base.ranks[0])
    found.add(column, values_not_in(base, changed, column), values_not_in(changed, base, column));
  // These name the job, and differ every time.
  found.add_all(base.environment, changed.environment, [](const std::string& name) {
    return !(name.starts_with("SLURM_") && (name.ends_with("ID") || name.ends_with("_TIME")));
  });
  const auto describes_machine = [](const std::string& name) {
    return name.ends_with("_library") || name.ends_with("_version") || name.starts_with("mount_") ||
           name.ends_with("_kernels") || name == "file_system" || name == "protocol" ||
           name == "gpu_throttle_reasons";
  };
  for (const auto& [before, after] : matches) {
    if (before == nullptr || after == nullptr ||
        before->result->work_key != after->result->work_key)
      continue;
    const std::string prefix = before->result->benchmark + ' ';
    found.add_all(before->result->parameters, after->result->parameters,
                  all_but({"repeats", "save_model"}), prefix);
    found.add_all(before->result->details, after->result->details, describes_machine, prefix);
  }
  return found.table;
}

}  // namespace shakedown
