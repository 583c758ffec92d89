// What trainings cost, in money and in energy.
#pragma once

#include "analysis/prices.hpp"
#include "analysis/ranking.hpp"

namespace shakedown {

// How long a training holds its nodes: its set-up, and then its time to the target or its training.
Metric held_seconds(const Entry& entry);

// Derives `cost`, `cost_to_target` and `energy_joules`, each for one model.
void add_costs(const Entry& entry, const PriceList& prices);

// The cost that a work's entries are ranked by: that of reaching the target, if there is one.
std::string cost_figure(const Work& work);

// A dedicated server against the cheapest way to rent the same trainings.
struct BreakEven {
  const Work* work;
  std::size_t dedicated;  // both are places among the work's entries
  std::size_t rented;
  // A month's, on the dedicated server, from which it is the cheaper. Infinite if it never is.
  double busy_hours;
  double trainings;
};

// Also derives `break_even_hours_per_month`, where a month has that many.
std::vector<BreakEven> break_evens_of(const Work& work, const PriceList& prices);

}  // namespace shakedown
