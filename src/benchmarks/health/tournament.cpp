#include "benchmarks/health/tournament.hpp"

#include <set>

namespace shakedown::health {

// The circle method: one seat is fixed and the others turn. With an odd number of nodes the fixed
// seat is empty.
std::vector<Heat> tournament(std::size_t nodes, std::size_t most_partners) {
  if (nodes < 2) return {};
  const std::size_t turning = nodes - 1 + nodes % 2;
  const std::size_t rounds = nodes - 1 <= most_partners ? turning : most_partners;
  std::vector<Heat> heats;
  for (std::size_t round = 0; round < rounds; ++round) {
    const std::size_t head = round * turning / rounds;
    Heat heat;
    if (turning < nodes) heat.push_back({head, turning});
    for (std::size_t away = 1; 2 * away < turning; ++away)
      heat.push_back({(head + away) % turning, (head + turning - away) % turning});
    heats.push_back(heat);
    for (Route& route : heat) std::swap(route.from, route.to);
    heats.push_back(std::move(heat));
  }
  return heats;
}

std::vector<Heat> heats_for(const std::vector<Route>& routes) {
  std::vector<Heat> heats;
  std::vector<std::set<std::size_t>> busy;
  for (const Route& route : routes) {
    std::size_t heat = 0;
    while (heat < heats.size() &&
           (busy[heat].contains(route.from) || busy[heat].contains(route.to)))
      ++heat;
    if (heat == heats.size()) {
      heats.emplace_back();
      busy.emplace_back();
    }
    heats[heat].push_back(route);
    busy[heat].insert({route.from, route.to});
  }
  return heats;
}

}  // namespace shakedown::health
