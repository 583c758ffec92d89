#include "analysis/study.hpp"

#include <functional>

#include "base/error.hpp"
#include "base/text.hpp"

namespace shakedown {
namespace {

void add_shares_of_clients(const Entry& entry) {
  const auto clients = entry.result->details.find("clients");
  if (clients == entry.result->details.end()) return;
  const auto* count = std::get_if<std::int64_t>(&clients->second);
  for (const std::string name :
       {"accelerators", "bytes_per_second", "write_bytes_per_second", "read_bytes_per_second"}) {
    const Metric* metric = entry.metric(name);
    if (metric == nullptr || count == nullptr) continue;
    entry.derive(name + "_per_client", metric->unit,
                 scaled(metric->repeats, 1 / static_cast<double>(*count)));
  }
}

void require_some_price(const PriceList& prices, const std::vector<std::string>& labels) {
  const auto is_priced = [&](const std::string& label) { return prices.find(label) != nullptr; };
  if (prices.source.empty() || std::ranges::any_of(labels, is_priced)) return;
  std::vector<std::string> priced;
  priced.reserve(prices.systems.size());
  for (const auto& [label, price] : prices.systems) priced.push_back(label);
  throw input_error("{} has no price for the label {}, or for any other of these results; {}",
                    prices.source, excerpt(labels.at(0)), suggestion(labels[0], priced));
}

}  // namespace

Study::Study(const Runs& of_runs, PriceList price_list)
    : runs(of_runs), prices(std::move(price_list)), works(works_of(runs.entries)) {
  require_some_price(prices, runs.labels);
  for (const Entry* entry : runs.entries) {
    add_costs(*entry, prices);
    add_shares_of_clients(*entry);
  }
  add_ratios(works);
  for (const Work& work : works)
    std::ranges::copy(break_evens_of(work, prices), std::back_inserter(break_evens));
  series = scaling_series(runs.entries);
  const Entries exchanges = those(runs.entries, std::mem_fn(&Entry::is_exchange));
  for (const ScalingSeries& one : series) forecasts.push_back(forecast(one, exchanges));
}

}  // namespace shakedown
