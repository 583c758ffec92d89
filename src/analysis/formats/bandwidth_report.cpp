// The table of nccl-tests, for the cases that have a bus bandwidth. Like it, this shows the mean
// time over the ranks.
#include <fmt/format.h>

#include "analysis/formats/formats.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace shakedown {
namespace {

// Two decimals, or fewer if they would not fit.
std::string fitted(double value, std::size_t width) {
  std::string text;
  for (int decimals = 2; decimals >= 0 && (text.empty() || text.size() > width); --decimals) {
    text = fmt::format("{:.{}f}", value, decimals);
  }
  return fmt::format("{:>{}}", text, width);
}

std::string heading(const Results& results, const CaseResult& one) {
  const auto about = [&](const char* name) { return printable(text_of(one.parameters, name)); };
  std::string text = fmt::format("# Shakedown {} via {} on {}, {} ranks\n#\n# Using devices\n",
                                 about("op"), about("via"), about("device"), about("ranks"));
  for (std::size_t rank = 0; rank < results.ranks.size() && std::to_string(rank) != about("ranks");
       ++rank) {
    const auto of_rank = [&](const char* name) {
      return printable(text_of(results.ranks[rank], name));
    };
    text += fmt::format(
        "#  Rank {:2} on {:>10} {}\n", rank, of_rank("host"),
        about("device") == "cuda"
            ? fmt::format("[{}] {}", of_rank("device_pci_address"), of_rank("device_name"))
            : of_rank("cpu_model"));
  }
  constexpr auto row = "#{:>11}  {:>12}  {:>8}  {:>6}  {:>6}{}{}\n";
  const char* names = "     time   algbw   busbw  #wrong";
  const char* units = "     (us)  (GB/s)  (GB/s)        ";
  return text + fmt::format("#\n#{:51}{:^33}{:^33}\n", "", "out-of-place", "in-place") +
         fmt::format(row, "size", "count", "type", "redop", "root", names, names) +
         fmt::format(row, "(B)", "(elements)", "", "", "", units, units);
}

struct Totals {
  double wrong = 0;
  std::vector<double> bus_rates;
};

std::string placement(const CaseResult& one, const std::string& prefix, Totals& totals) {
  if (one.find_metric(prefix + "seconds") == nullptr)
    return fmt::format("  {0:>7}  {0:>6}  {0:>6}  {0:>6}", "N/A");
  const auto value = [&](const char* name) { return one.find_metric(prefix + name)->value(); };
  const double to_mean = value("seconds") / value("mean_seconds") / 1e9;
  const double wrong = total(one.find_metric(prefix + "wrong_elements")->repeats);
  totals.wrong += wrong;
  totals.bus_rates.push_back(value("bus_bytes_per_second") * to_mean);
  return fmt::format("  {}  {}  {}  {:6g}", fitted(1e6 * value("mean_seconds"), 7),
                     fitted(value("algorithm_bytes_per_second") * to_mean, 6),
                     fitted(totals.bus_rates.back(), 6), wrong);
}

std::string table(const Results& results, const std::vector<const CaseResult*>& cases) {
  std::string text = heading(results, *cases[0]);
  Totals totals;
  for (const CaseResult* one : cases) {
    const auto about = [&](const char* name) { return printable(text_of(one->parameters, name)); };
    text += fmt::format("{:>12}  {:12.0f}  {:>8}  {:>6}  {:>6}", about("bytes"),
                        one->find_metric("elements")->value(), about("type"),
                        printable(text_of(one->details, "reduction")), about("root"));
    text += placement(*one, "", totals);
    text += placement(*one, "in_place_", totals) + '\n';
  }
  return text + fmt::format("# Out of bounds values : {:g} {}\n# Avg bus bandwidth    : {:g}\n#\n",
                            totals.wrong, totals.wrong == 0 ? "OK" : "FAILED",
                            mean(totals.bus_rates));
}

}  // namespace

std::string bandwidth_report(std::span<const ResultsFile> files) {
  std::string text;
  for (const ResultsFile& file : files) {
    std::map<std::vector<std::string>, std::vector<const CaseResult*>> tables;
    for (const CaseResult& one : file.results.cases) {
      if (one.find_metric("bus_bytes_per_second") == nullptr) continue;
      std::vector<std::string> key;
      for (const char* name : {"op", "via", "device", "ranks", "threads", "simd"})
        key.push_back(text_of(one.parameters, name));
      tables[key].push_back(&one);
    }
    for (const auto& [key, cases] : tables) text += table(file.results, cases);
  }
  if (text.empty())
    throw input_error("--format nccl-tests: no case has a bus bandwidth; run collectives");
  return text;
}

}  // namespace shakedown
