#include "benchmarks/health/examination.hpp"

namespace shakedown::health {
namespace {

// Half the tolerance is enough for doubt, or noise would hide some slow ranks at the first test.
bool any_rank_in_doubt(const Fleet& fleet, const Rules& rules) {
  const auto is_in_doubt = [&](const Standing& one) {
    return one.is_short() || one.value < one.fellows.usual * (1 - rules.tolerances.rank / 2);
  };
  return std::ranges::any_of(rank_rates, [&](const Quantity& rate) {
    return std::ranges::any_of(rank_standings(fleet, rules, rate), is_in_doubt);
  });
}

void add_transfers(Fleet& fleet, const std::vector<Heat>& heats,
                   const std::vector<Transfer>& transfers) {
  auto transfer = transfers.begin();
  for (const Heat& heat : heats) {
    for (const Route& route : heat) {
      Link& link = *std::ranges::lower_bound(fleet.links, route, {}, &Link::route);
      link.rates.push_back(transfer->rate);
      link.is_corrupt |= transfer->is_corrupt;
      ++transfer;
    }
  }
}

}  // namespace

// All ranks are retested, not just the suspects. That takes no longer, keeps the load and the heat
// the same, and takes noise out of the spread that suspects are held against.
void examine_ranks(Communicator& world, Fleet& fleet, const Rules& rules, std::int64_t retests,
                   const RankTest& test) {
  do {
    fleet.tests.push_back(test());
  } while (std::ssize(fleet.tests) <= retests &&
           world.any(world.is_root() && any_rank_in_doubt(fleet, rules)));
}

void examine_links(Communicator& world, Fleet& fleet, const Rules& rules, std::int64_t retests,
                   const std::vector<Heat>& heats, const LinkTest& test) {
  if (world.is_root()) {
    for (const Heat& heat : heats) {
      for (const Route& route : heat) fleet.links.push_back({route, {}});
    }
    std::ranges::sort(fleet.links, {}, &Link::route);
  }
  const auto play = [&](const std::vector<Heat>& played) {
    const std::vector<Transfer> transfers = test(played);
    if (world.is_root()) add_transfers(fleet, played, transfers);
  };
  play(heats);
  for (std::int64_t retest = 0; retest < retests; ++retest) {
    std::vector<Route> suspects;
    for (const Standing& one : link_standings(fleet, rules)) {
      if (one.is_short()) suspects.push_back(fleet.links[one.subject].route);
    }
    suspects = world.concatenate(suspects);
    if (suspects.empty()) return;
    play(heats_for(suspects));
  }
}

}  // namespace shakedown::health
