// A fleet whose measurements are made up, examined by the same code as a real one.
#pragma once

#include <fmt/format.h>

#include <random>

#include "benchmarks/health/examination.hpp"
#include "benchmarks/health/verdict.hpp"

namespace shakedown::health {

struct Simulation {
  Simulation(std::size_t nodes, std::size_t ranks_per_node = 1, std::uint64_t seed = 1)
      : random(seed) {
    for (std::size_t rank = 0; rank < nodes * ranks_per_node; ++rank) {
      const std::size_t node = rank / ranks_per_node;
      fleet.ranks.push_back({fmt::format("n{}", node),
                             node,
                             fmt::format("GPU-{}", rank % ranks_per_node),
                             "Xeon with H100",
                             "as usual",
                             {{gpus.name, ranks_per_node},
                              {network_cards.name, 8},
                              {cores.name, 96},
                              {memory.name, 0x1p40}},
                             {{"GPU driver", "570"}}});
    }
  }

  Verdict examine() {
    Communicator alone;
    examine_ranks(alone, fleet, rules, retests, [&] { return test_ranks(); });
    examine_links(alone, fleet, rules, retests, tournament(fleet.leaders().size(), 127),
                  [&](const std::vector<Heat>& heats) { return test_links(heats); });
    return judge(fleet, rules);
  }

  // Of the usual rate.
  std::function<double(std::size_t rank)> rank_speed = [](std::size_t) { return 1; };
  std::function<double(Route)> link_speed = [](Route) { return 1; };
  std::function<void(std::size_t rank, Reading&)> alter = [](std::size_t, Reading&) {};
  std::function<bool(Route)> corrupts = [](Route) { return false; };
  double noise = 0.02;
  std::int64_t retests = 5;
  Rules rules;
  Fleet fleet;
  std::mt19937_64 random;

 private:
  double noisy(double rate) { return rate * (1 + noise * normal_(random)); }

  std::vector<Reading> test_ranks() {
    std::vector<Reading> readings(fleet.ranks.size());
    for (std::size_t rank = 0; rank < readings.size(); ++rank) {
      // Only one rate is slow, so there is only one chance to find it.
      readings[rank].figures = {{triad.name, noisy(3e12)},
                                {fp32_product.name, noisy(5e13)},
                                {bf16_product.name, noisy(7e14 * rank_speed(rank))},
                                {pcie_lanes.name, 16}};
      readings[rank].model_hash = "right";
      alter(rank, readings[rank]);
    }
    return readings;
  }

  std::vector<Transfer> test_links(const std::vector<Heat>& heats) {
    std::vector<Transfer> transfers;
    for (const Heat& heat : heats) {
      for (const Route& route : heat)
        transfers.push_back({noisy(5e10 * link_speed(route)), corrupts(route)});
    }
    return transfers;
  }

  std::normal_distribution<double> normal_;
};

}  // namespace shakedown::health
