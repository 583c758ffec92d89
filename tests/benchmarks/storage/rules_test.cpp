// The expected figures are from MLPerf Storage's published results and rules.
#include "benchmarks/storage/rules.hpp"

#include <gtest/gtest.h>

#include <set>

#include "benchmarks/checkpoint/shards.hpp"
#include "benchmarks/storage/latencies.hpp"
#include "benchmarks/storage/search.hpp"
#include "data/shuffle.hpp"

namespace shakedown::storage {
namespace {

TEST(StorageRules, SizeTheDataAsPublishedRunsDid) {
  EXPECT_EQ(files_for_steps(required_steps, 36, 7, 1), 126000);
  EXPECT_EQ(files_for_steps(required_steps, 72, 7, 1), 252000);
  EXPECT_EQ(files_for_memory(16 * 98 * 0x1p30, 2828486, 1), 2976198);
  EXPECT_EQ(files_for_memory(256 * 0x1p30, 146600628, 1), 9375);
  EXPECT_EQ(steps_of(148000, 16, 7, 1), 1321);
}

TEST(StorageRules, CombineEpochsAsPublishedRunsDid) {
  const std::vector epochs{93.4797872262101, 90.63119750151927, 90.13680647603671,
                           90.22470707650092, 90.8365613367404};
  EXPECT_NEAR(mean(epochs), 91.06181192340148, 1e-12);
  EXPECT_NEAR(standard_deviation(epochs), 1.236054268588195, 1e-12);
  EXPECT_TRUE(holds_target(std::vector{0.71757, 0.70084, 0.70034, 0.69978, 0.69854}, 0.7));
  EXPECT_FALSE(holds_target(std::vector{0.70084, 0.69978, 0.69854}, 0.7));
}

// That run reported 70.34%, by counting its sleeps' overshoot as compute time.
TEST(StorageRules, UseTheNominalStepTime) {
  const std::int64_t steps = steps_of(5751270, 135, 1, 1);
  const double seconds = static_cast<double>(steps) * 135 / 26624.682875;
  EXPECT_NEAR(samples_per_second_of(steps, 135, 1, seconds), 26624.682875, 1e-6);
  EXPECT_NEAR(utilisation_of(steps, 0.0035, seconds, 0.0015), 0.6903, 5e-5);
  EXPECT_DOUBLE_EQ(utilisation_of(11, 1, 61, 50), 1);
  EXPECT_DOUBLE_EQ(utilisation_of(11, 1, 71, 50), 0.5);
}

TEST(Checkpoint, ShardsHaveThePublishedSizes) {
  struct Sizes {
    const char* model;
    std::size_t processes;
    std::int64_t optimizer;
    std::int64_t total;
  };
  for (const Sizes& sizes : {Sizes{"llama3-8b", 8, 12045637632, 112425623552},
                             Sizes{"llama3-70b", 64, 13103482368, 978406572032},
                             Sizes{"llama3-405b", 512, 9513171840, 5682508791808},
                             Sizes{"llama3-1t", 1024, 13865244924, 16564174094592}}) {
    const auto shards = checkpoint::shards_of(sizes.model, 1);
    std::int64_t total = 0;
    std::set<std::string> names;
    for (const auto& files : shards) {
      EXPECT_EQ(files.back().bytes, sizes.optimizer);
      for (const checkpoint::ShardFile& file : files)
        total += names.insert(file.name).second ? file.bytes : 0;
    }
    EXPECT_EQ(shards.size(), sizes.processes);
    EXPECT_EQ(total, sizes.total);
  }
}

TEST(Shuffle, IsAPermutationThatDiffersByKey) {
  for (const std::int64_t count : {1, 2, 3, 4, 17, 1000, 4097}) {
    std::set<std::int64_t> seen;
    std::int64_t unmoved = 0;
    for (std::int64_t place = 0; place < count; ++place) {
      seen.insert(Shuffle(count, 1)[place]);
      unmoved += Shuffle(count, 1)[place] == Shuffle(count, 99)[place] ? 1 : 0;
    }
    EXPECT_EQ(std::ssize(seen), count);
    EXPECT_EQ(*seen.rbegin(), count - 1);
    EXPECT_LT(unmoved, 8);
  }
}

TEST(Latencies, GivePercentiles) {
  Latencies latencies;
  for (int i = 1; i <= 1000; ++i) latencies.add(i * 1e-4);
  EXPECT_NEAR(latencies.percentile(0.5), 0.05, 0.0012);
  EXPECT_NEAR(latencies.percentile(0.99), 0.099, 0.0023);
}

// Storage that can feed `capacity` accelerators.
auto storage_of(double capacity) {
  return [=](std::int64_t count) {
    const double fed = std::min(capacity, static_cast<double>(count));
    return Attempt{fed >= 0.9 * static_cast<double>(count), fed};
  };
}

TEST(Search, FindsTheMostThatHold) {
  for (const double capacity : {0.5, 1.0, 7.3, 63.5, 500.0}) {
    const Found found = search(10000, 0.9, storage_of(capacity), storage_of(capacity));
    EXPECT_EQ(found.most, static_cast<std::int64_t>(capacity / 0.9));
    EXPECT_FALSE(found.is_at_limit);
  }
  EXPECT_TRUE(search(37, 0.9, storage_of(500), storage_of(500)).is_at_limit);
  EXPECT_EQ(search(37, 0.9, storage_of(500), storage_of(500)).most, 37);
}

TEST(Search, BelievesTheWholeRunAndForgivesOneHiccup) {
  EXPECT_EQ(search(1000, 0.9, storage_of(100), storage_of(20)).most, 22);
  int trials = 0;
  const auto with_hiccup = [&](std::int64_t count) {
    return ++trials == 3 ? Attempt{false, 3.4} : storage_of(100)(count);
  };
  EXPECT_EQ(search(1000, 0.9, with_hiccup, storage_of(100)).most, 111);
}

}  // namespace
}  // namespace shakedown::storage
