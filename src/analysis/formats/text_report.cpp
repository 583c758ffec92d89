#include <fmt/format.h>

#include <algorithm>

#include "analysis/formats/formats.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "results/flags.hpp"

namespace shakedown {
namespace {

using Cases = std::span<const CaseResult>;

constexpr std::size_t cases_side_by_side = 4;
constexpr std::size_t widest_cell = 24;

std::string heading(const Results& results) {
  const auto about = [&](const char* name) { return printable(text_of(results.run, name)); };
  return fmt::format("Shakedown {} on {}, {}: {}\n{} on {}; {}; {}\n", about("version"),
                     about("label"), about("start_time"), printable(status_in_words(results)),
                     counted(std::ssize(results.ranks), "rank"),
                     counted(std::ssize(values_over_ranks(results, "host")), "node"),
                     printable(join(values_over_ranks(results, "cpu_model"), ", ")), about("simd"));
}

// The names that any of the cases has, in the order in which they first appear.
template <class NamesOf>
std::vector<std::string> names_in(Cases cases, const NamesOf& names_of) {
  std::vector<std::string> names;
  for (const CaseResult& one : cases) {
    for (const std::string& name : names_of(one)) add_once(names, name);
  }
  return names;
}

std::vector<std::string> keys_of(const Attributes& attributes) {
  std::vector<std::string> keys;
  for (const auto& [key, value] : attributes) keys.push_back(key);
  return keys;
}

std::vector<std::string> metric_names(const CaseResult& one) {
  std::vector<std::string> names(one.metrics.size());
  std::ranges::transform(one.metrics, names.begin(), &Metric::name);
  return names;
}

std::string metric_text(const CaseResult& one, const std::string& name) {
  const Metric* metric = one.find_metric(name);
  if (metric == nullptr) return "-";
  std::string text = format_quantity(metric->value(), metric->unit);
  const double spread = metric->repeats.size() > 1 ? relative_spread(metric->repeats) : 0;
  if (spread > 0 && std::isfinite(spread)) text += fmt::format(" ±{:.1f}%", 50 * spread);
  return text;
}

std::vector<std::string> headline_names(const CaseResult& one) {
  std::vector<std::string> names;
  for (const Metric& metric : one.metrics) {
    if (metric.is_headline) names.push_back(metric.name);
  }
  return names;
}

Cells transposed(const Cells& table) {
  Cells turned(table[0].size());
  for (const auto& row : table) {
    for (std::size_t column = 0; column < row.size(); ++column)
      turned[column].push_back(row[column]);
  }
  return turned;
}

// A few cases go side by side, in full. Many get a line each, with their headline figures.
std::string case_table(Cases cases, const std::vector<std::string>& differing) {
  const bool in_full = cases.size() <= cases_side_by_side;
  Cells table;
  const auto add_row = [&](const std::string& name, const auto& cell_of) {
    auto& row = table.emplace_back(1, name);
    for (const CaseResult& one : cases) row.push_back(cell_of(one));
  };
  add_row("case", [](const CaseResult& one) { return std::to_string(one.index); });
  for (const std::string& name : differing) {
    add_row(name, [&](const CaseResult& one) { return text_of(one.parameters, name); });
  }
  add_row("status", [](const CaseResult& one) { return one.status; });
  for (const std::string& name : names_in(cases, in_full ? metric_names : headline_names)) {
    add_row(name, [&](const CaseResult& one) { return metric_text(one, name); });
  }
  std::string below;
  for (const auto& name :
       names_in(cases, [](const CaseResult& one) { return keys_of(one.details); })) {
    const auto cell_of = [&](const CaseResult& one) { return text_of(one.details, name); };
    if (in_full && std::ranges::all_of(cases, [&](const CaseResult& one) {
          return cell_of(one).size() <= widest_cell;
        })) {
      add_row(name, cell_of);
      continue;
    }
    for (const CaseResult& one : cases) {
      if (cell_of(one).empty() || (!in_full && name != "verdict")) continue;
      std::string lead = fmt::format("  {} of case {}:", printable(name), one.index);
      for (const std::string& line : split(cell_of(one), '\n')) {
        below += wrapped(lead, split(line, ' '));
        lead = "  -";
      }
    }
  }
  if (in_full) return format_table(table, 1) + below;
  return format_table(transposed(table), 0) + below +
         "  (`shakedown report --format csv` has every metric)\n";
}

std::string benchmark_section(Cases cases) {
  std::vector<std::string> shared;
  std::vector<std::string> differing;
  for (const auto& name :
       names_in(cases, [](const CaseResult& one) { return keys_of(one.parameters); })) {
    const std::string first = text_of(cases[0].parameters, name);
    const auto agrees = [&](const CaseResult& one) {
      return text_of(one.parameters, name) == first;
    };
    if (std::ranges::all_of(cases, agrees)) {
      shared.push_back(fmt::format("{}={}", name, first));
    } else {
      differing.push_back(name);
    }
  }
  return '\n' + wrapped(printable(cases[0].benchmark) + ':', shared) + '\n' +
         case_table(cases, differing);
}

std::string notes(Cases cases) {
  std::string text;
  for (const CaseResult& one : cases) {
    if (one.message.empty()) continue;
    text += printable(fmt::format("Case {} {}: {}", one.index, one.status, one.message)) + '\n';
  }
  for (const std::string& flag : names_in(cases, [](const CaseResult& one) { return one.flags; })) {
    std::vector<std::string> flagged;
    for (const CaseResult& one : cases) {
      if (std::ranges::count(one.flags, flag) > 0) flagged.push_back(std::to_string(one.index));
    }
    text += fmt::format("Flag {} (case {}): {}\n", printable(flag),
                        flagged.size() == cases.size() && flagged.size() > 1
                            ? flagged.front() + " to " + flagged.back()
                            : join(flagged, ", "),
                        flags::meaning_of(flag));
  }
  return text.empty() ? text : '\n' + text;
}

}  // namespace

std::string text_report(const Results& results) {
  std::string text = heading(results);
  for (auto first = results.cases.begin(); first != results.cases.end();) {
    const auto last = std::find_if(first, results.cases.end(), [&](const CaseResult& one) {
      return one.benchmark != first->benchmark;
    });
    text += benchmark_section({first, last});
    first = last;
  }
  return text + notes(results.cases);
}

}  // namespace shakedown
