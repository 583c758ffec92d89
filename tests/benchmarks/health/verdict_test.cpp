#include <set>

#include "base/text.hpp"
#include "tests/benchmarks/health/simulation.hpp"
#include "tests/support/helpers.hpp"

namespace shakedown::health {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

std::set<Route> routes_in(const std::vector<Heat>& heats) {
  std::set<Route> routes;
  for (const Heat& heat : heats) {
    std::set<std::size_t> busy;
    for (const Route& route : heat) {
      EXPECT_TRUE(busy.insert(route.from).second && busy.insert(route.to).second);
      EXPECT_TRUE(routes.insert(route).second);
    }
  }
  return routes;
}

TEST(Tournament, PlaysEveryPairOnceInEachDirection) {
  for (const std::size_t nodes : {1U, 2U, 3U, 4U, 7U, 64U, 127U, 128U}) {
    const std::vector<Heat> heats = tournament(nodes, 127);
    const std::set<Route> routes = routes_in(heats);
    EXPECT_EQ(routes.size(), nodes * (nodes - 1));
    EXPECT_LE(heats.size(), 2 * nodes);
    EXPECT_EQ(routes_in(heats_for({routes.begin(), routes.end()})), routes);
  }
}

TEST(Tournament, ASampleReachesEveryNodeAlike) {
  for (const std::size_t nodes : {100U, 101U}) {
    std::vector<int> partners(nodes);
    for (const Route& route : routes_in(tournament(nodes, 10))) ++partners.at(route.from);
    EXPECT_THAT(partners, testing::Each(testing::AnyOf(9, 10)));
  }
}

TEST(Verdict, PeersAloneCanShowNoMoreThanUniformity) {
  EXPECT_EQ(Simulation(3).examine().word, "uniform");
  EXPECT_EQ(Simulation(2, 8).examine().word, "too few nodes to tell");
  Simulation pair(2);
  pair.rank_speed = [](std::size_t rank) { return rank == 0 ? 0.5 : 1; };
  EXPECT_EQ(pair.examine().word, "too few nodes to tell");
}

TEST(Verdict, TellsADeviceFromANodeAndGivesTheCause) {
  Simulation simulation(4, 4);
  simulation.rank_speed = [](std::size_t rank) { return rank == 1 || rank / 4 == 2 ? 0.8 : 1; };
  simulation.alter = [](std::size_t rank, Reading& reading) {
    if (rank == 1) reading.figures[pcie_lanes.name] = 8;
    if (rank == 8) reading.throttling = "heat";
  };
  simulation.fleet.ranks[8].traits["GPU driver"] = "535";
  const Verdict verdict = simulation.examine();
  EXPECT_EQ(verdict.word, "reject");
  EXPECT_THAT(verdict.exclude, ElementsAre("n0", "n2"));
  EXPECT_THAT(verdict.evidence[0],
              AllOf(StartsWith("device GPU-1 of n0"), HasSubstr("pcie_lanes is 8")));
  EXPECT_THAT(verdict.evidence[1], AllOf(StartsWith("node n2: 4 of its 4"), HasSubstr("heat"),
                                         HasSubstr("GPU driver is 535, and its fellows' 570")));
}

TEST(Verdict, ARetestClearsOneBadMoment) {
  for (const std::int64_t retests : {0, 5}) {
    Simulation simulation(8);
    simulation.retests = retests;
    simulation.rank_speed = [&](std::size_t rank) {
      return rank == 3 && simulation.fleet.tests.empty() ? 0.3 : 1;
    };
    simulation.link_speed = [has_dipped = false](Route route) mutable {
      return route == Route{0, 1} && !std::exchange(has_dipped, true) ? 0.1 : 1;
    };
    const Verdict verdict = simulation.examine();
    EXPECT_EQ(verdict.exclude.size(), retests == 0 ? 1 : 0);
    EXPECT_EQ(verdict.suspect_links, retests == 0 ? 1 : 0);
  }
}

TEST(Verdict, ASickHalfDoesNotPassForSpread) {
  Simulation simulation(4);
  simulation.rank_speed = [](std::size_t rank) { return rank < 2 ? 0.5 : 1; };
  EXPECT_THAT(simulation.examine().exclude, ElementsAre("n0", "n1"));
}

TEST(Verdict, AFleetThatVariesByNatureIsGivenRoom) {
  Simulation simulation(15);
  simulation.noise = 0;
  simulation.rank_speed = [](std::size_t rank) { return 0.93 + 0.01 * static_cast<double>(rank); };
  EXPECT_EQ(simulation.examine().word, "uniform");
}

TEST(Verdict, OnANoisyMachineItFindsOnlyGrossFaultsAndSaysSo) {
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    Simulation simulation(12, 1, seed);
    simulation.noise = 0.15;
    simulation.rank_speed = [](std::size_t rank) { return rank == 5 ? 0.4 : 1; };
    const Verdict verdict = simulation.examine();
    EXPECT_THAT(verdict.exclude, ElementsAre("n5"));
    EXPECT_THAT(verdict.evidence, Contains(HasSubstr("Figures scatter")));
  }
}

TEST(Verdict, SaysWhenOneNodeShowsUpTheRest) {
  Simulation simulation(5);
  simulation.rank_speed = [](std::size_t rank) { return rank == 4 ? 2 : 1; };
  EXPECT_THAT(simulation.examine().evidence, Contains(HasSubstr("far faster: n4")));
}

TEST(Verdict, ComparesOnlyLikeHardware) {
  for (const std::size_t older : {3U, 1U}) {
    Simulation simulation(6);
    for (std::size_t rank = 0; rank < older; ++rank) {
      simulation.fleet.ranks[rank].hardware = "Xeon with A100";
      simulation.fleet.ranks[rank].parts[cores.name] = 48;
    }
    simulation.rank_speed = [&](std::size_t rank) { return rank < older ? 0.3 : 1; };
    simulation.link_speed = [&](Route route) {
      return std::min(route.from, route.to) < older ? 0.5 : 1;
    };
    EXPECT_EQ(simulation.examine().word, older == 3 ? "uniform" : "too few nodes to tell");
  }
}

TEST(Verdict, ANodeThatLacksAPartIsRejectedEvenOfTwo) {
  for (const Quantity& part : node_parts) {
    Simulation simulation(2);
    simulation.fleet.ranks[0].parts[memory.name] *= 0.999;
    simulation.fleet.ranks[1].parts[part.name] *= 0.875;
    simulation.fleet.ranks[1].setup = "with fewer ranks";
    const Verdict verdict = simulation.examine();
    EXPECT_THAT(verdict.exclude, ElementsAre("n1"));
    EXPECT_THAT(verdict.evidence[0], HasSubstr(part.name));
  }
}

TEST(Verdict, OneWrongModelIsEnough) {
  Simulation simulation(5);
  simulation.rank_speed = [](std::size_t rank) { return rank == 0 ? 0.5 : 1; };
  simulation.alter = [&](std::size_t rank, Reading& reading) {
    if (rank == 2 && simulation.fleet.tests.size() == 3) reading.model_hash = "wrong";
  };
  EXPECT_THAT(simulation.examine().exclude, ElementsAre("n0", "n2"));
}

TEST(Verdict, ANodeAnswersForItsLinksInEitherDirection) {
  for (const std::size_t nodes : {3U, 4U, 300U}) {
    for (const std::string sides : {"sends", "receives", "sends,receives"}) {
      Simulation simulation(nodes);
      simulation.link_speed = [&](Route route) {
        return (route.from == 1 && sides != "receives") || (route.to == 1 && sides != "sends") ? 0.5
                                                                                               : 1;
      };
      const Verdict verdict = simulation.examine();
      EXPECT_THAT(verdict.exclude, ElementsAre("n1")) << nodes << ' ' << sides;
      EXPECT_EQ(verdict.suspect_links, 0);
      for (const std::string& side : split(sides, ','))
        EXPECT_THAT(verdict.evidence, Contains(HasSubstr("when it " + side)));
    }
  }
}

TEST(Verdict, ALoneLinkCondemnsNeitherEnd) {
  Simulation simulation(4);
  simulation.link_speed = [](Route route) { return route == Route{1, 2} ? 0.5 : 1; };
  simulation.corrupts = [](Route route) { return route == Route{3, 0}; };
  const Verdict verdict = simulation.examine();
  EXPECT_EQ(verdict.word, "reject");
  EXPECT_THAT(verdict.exclude, IsEmpty());
  EXPECT_THAT(verdict.evidence[0], StartsWith("link from n1 to n2"));
  EXPECT_EQ(verdict.evidence[1], "link from n3 to n0: data arrived changed");
}

TEST(Verdict, TheSlowLinkOfASickNodeNamesNoHealthyOne) {
  Simulation simulation(4);
  simulation.rank_speed = [](std::size_t rank) { return rank == 2 ? 0.5 : 1; };
  simulation.link_speed = [](Route route) { return route == Route{1, 2} ? 0.5 : 1; };
  EXPECT_THAT(join(simulation.examine().evidence, "\n"), testing::Not(HasSubstr("n1")));
}

Verdict against(const std::string& floors, std::size_t nodes = 3, double gpus_of_first = 1) {
  ScratchFolder folder;
  Simulation simulation(nodes);
  simulation.fleet.ranks[0].parts[gpus.name] = gpus_of_first;
  simulation.rules.baseline = {folder.write("floors.toml", floors), {}};
  simulation.rules.baseline.require_relevance(simulation.fleet.ranks);
  return simulation.examine();
}

TEST(Baseline, AcceptsOnlyIfEveryRateHasAFloorAndMeetsIt) {
  const std::string ranks =
      "[h100]\ntriad_bytes_per_second = 2.5e12\ngemm_fp32_flops = '40T'\ngemm_bf16_flops = 6e14\n";
  const std::string all = "link_bytes_per_second = '40G'\n" + ranks;
  EXPECT_EQ(against(all).word, "accept");
  EXPECT_EQ(against(all, 2).word, "accept");
  EXPECT_EQ(against(ranks, 1).word, "accept");
  EXPECT_EQ(against(ranks).word, "uniform");
  EXPECT_EQ(against(all + "host_to_device_bytes_per_second = 1e9").word, "uniform");
  EXPECT_EQ(against(all + "[B200]\ngemm_bf16_flops = 2e15").word, "accept");
  EXPECT_THAT(against(all + "gpus = 2").exclude, ElementsAre("n0", "n1", "n2"));
  EXPECT_THAT(against("gemm_bf16_flops = 8e14", 1).exclude, ElementsAre("n0"));
}

TEST(Baseline, ANetworkThatIsSlowThroughoutIsNoNodesFault) {
  const Verdict verdict = against("link_bytes_per_second = '100G'", 6);
  EXPECT_EQ(verdict.word, "reject");
  EXPECT_THAT(verdict.exclude, IsEmpty());
  EXPECT_EQ(verdict.suspect_links, 30);
}

TEST(Baseline, UntestedGpusAreNotAccepted) {
  const std::string floors =
      "triad_bytes_per_second = 1e9\ngemm_fp32_flops = 1e9\ngemm_bf16_flops = 1e9";
  EXPECT_EQ(against(floors, 1).word, "accept");
  const Verdict verdict = against(floors, 1, 8);
  EXPECT_NE(verdict.word, "accept");
  EXPECT_THAT(verdict.evidence, Contains(HasSubstr("without a rank")));
}

TEST(Baseline, MistakesAreRefused) {
  const auto refusal = [](const char* floors) { return refusal_of([&] { against(floors); }); };
  EXPECT_THAT(refusal("gemm_fp32_flop = 1e9"), HasSubstr("did you mean gemm_fp32_flops?"));
  EXPECT_THAT(refusal("\ntriad_bytes_per_second = 2800"),
              AllOf(HasSubstr("line 2"), HasSubstr("range")));
  EXPECT_THAT(refusal("cores = [1, 2]"), HasSubstr("one number"));
  EXPECT_THAT(refusal("[H10O]\ncores = 1"), HasSubstr("no figures for Xeon with H100"));
  EXPECT_THAT(refusal(""), HasSubstr("no figures"));
}

}  // namespace
}  // namespace shakedown::health
