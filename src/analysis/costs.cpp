#include "analysis/costs.hpp"

namespace shakedown {
namespace {

// For each repeat. Empty if it lacks the figure.
std::vector<double> with_set_up(const Entry& entry, std::string_view training) {
  if (!entry.has(training) || !entry.has("setup_seconds")) return {};
  std::vector<double> seconds = entry.metric(training)->repeats;
  for (std::size_t i = 0; i < seconds.size(); ++i)
    seconds[i] += entry.metric("setup_seconds")->repeats.at(i);
  return seconds;
}

double held_hours(const Entry& entry) { return held_seconds(entry).value() / 3600; }

// A sum that lacked a sensor would flatter the system that lacks it.
void add_energy(const Entry& entry) {
  if (!entry.has("cpu_energy_joules") || (entry.is_on_gpu() && !entry.has("gpu_energy_joules")))
    return;
  std::vector<double> joules = entry.metric("cpu_energy_joules")->repeats;
  for (std::size_t i = 0; i < joules.size() && entry.is_on_gpu(); ++i)
    joules[i] += entry.metric("gpu_energy_joules")->repeats.at(i);
  entry.derive("energy_joules", "J", scaled(joules, 1 / entry.number("instances")));
}

}  // namespace

Metric held_seconds(const Entry& entry) {
  // The time to a target includes the evaluations that watched for it.
  const char* training = entry.has("seconds_to_target") ? "seconds_to_target" : "train_seconds";
  return {"held_seconds", "s", with_set_up(entry, training)};
}

void add_costs(const Entry& entry, const PriceList& prices) {
  if (!entry.is_training() || !entry.passed()) return;
  add_energy(entry);
  const Price* price = prices.find(entry.label);
  if (price == nullptr) return;
  for (const auto& [name, training] :
       {std::pair("cost", "train_seconds"), std::pair("cost_to_target", "seconds_to_target")}) {
    std::vector<double> costs = with_set_up(entry, training);
    for (double& cost : costs) {
      cost = price->billed_seconds(cost) / 3600 * price->per_hour() * entry.number("nodes") /
             entry.number("instances");
    }
    entry.derive(name, prices.currency.empty() ? "currency" : prices.currency, costs);
  }
}

std::string cost_figure(const Work& work) {
  return work.first().setting("stop_at").empty() ? "cost" : "cost_to_target";
}

std::vector<BreakEven> break_evens_of(const Work& work, const PriceList& prices) {
  std::vector<std::size_t> rented;
  std::vector<std::size_t> dedicated;
  for (std::size_t i = 0; i < work.entries.size(); ++i) {
    const Entry& entry = *work.entries[i];
    if (entry.objection().empty() && entry.has(cost_figure(work)))
      (prices.find(entry.label)->is_rented ? rented : dedicated).push_back(i);
  }
  if (rented.empty()) return {};
  // Whoever trains this much runs one after another, so billing rounds nothing up.
  const auto running_cost = [&](std::size_t i) {
    const Entry& entry = *work.entries[i];
    return prices.find(entry.label)->per_busy_hour * entry.number("nodes") * held_hours(entry);
  };
  const std::size_t cheapest = std::ranges::min(rented, {}, running_cost);
  std::vector<BreakEven> found;
  for (const std::size_t i : dedicated) {
    const Entry& entry = *work.entries[i];
    const double saving = running_cost(cheapest) - running_cost(i);
    const double monthly = prices.find(entry.label)->per_month * entry.number("nodes");
    double runs = saving > 0 ? monthly / saving : INFINITY;
    if (runs * held_hours(entry) > hours_in_a_month) runs = INFINITY;
    found.push_back(
        {&work, i, cheapest, runs * held_hours(entry), runs * entry.number("instances")});
    entry.derive("break_even_hours_per_month", "h", {found.back().busy_hours});
  }
  return found;
}

}  // namespace shakedown
