#include "benchmarks/storage/steps.hpp"

#include <gmock/gmock.h>

#include <map>
#include <set>

namespace shakedown::storage {
namespace {

using testing::ElementsAre;

// Its time passes only when it is told to, so this is no timed test.
class ScriptedSupply final : public Supply {
 public:
  std::map<std::int64_t, double> stalls;  // by step, before the batch comes
  std::map<std::int64_t, double> slow_barriers;

  [[nodiscard]] double now() const override { return now_; }
  void release(std::int64_t count) override { step_ = count - 1; }
  std::optional<double> wait_for_batch() override {
    return stalls.contains(step_) ? now_ += stalls[step_] : 0;
  }
  void compute_until(double moment) override { now_ = std::max(now_, moment); }
  bool meet(bool wants_to_stop) override {
    now_ += slow_barriers[step_];
    return wants_to_stop;
  }
  void stop() override {}
  ReadTally result() override { return {}; }
  [[nodiscard]] std::vector<double> first_moments() const override { return {}; }

 private:
  double now_ = 1000;
  std::int64_t step_ = 0;
};

TEST(Steps, TenStallsOf50MillisecondsCostHalfASecond) {
  ScriptedSupply supply;
  for (std::int64_t stall = 0; stall < 10; ++stall) supply.stalls[5 + 9 * stall] = 0.05;
  const StepTimes times = run_steps(supply, 100, 0.01, nullptr);
  EXPECT_NEAR(times.seconds, 1.5, 1e-9);
  EXPECT_NEAR(times.wait_seconds, 0.5, 1e-9);
}

TEST(Steps, AWaitAtTheBarrierIsNotMadeUpEither) {
  ScriptedSupply supply;
  supply.slow_barriers[3] = 0.2;
  EXPECT_NEAR(run_steps(supply, 100, 0.01, nullptr).seconds, 1.2, 1e-9);
}

class Scheduling : public testing::Test {
 public:
  Scheduling() {
    data.format = "npz";
    data.files = 1000;
    data.record_bytes = 1024;
  }

  void start(Share accelerators) {
    schedule.emplace(
        load, accelerators,
        Schedule::Listener{[&](const Turn& turn) { turns.push_back(turn); },
                           [&](std::int64_t, std::int64_t batch) { batches.push_back(batch); }},
        false);
    schedule->release(1);
  }

  // Completes reads, but for the oldest `held`, until no more are allowed.
  std::size_t complete(std::int64_t samples, bool ends_file, std::size_t held = 0) {
    std::size_t done = 0;
    for (; turns.size() > held; ++done) {
      const Turn turn = turns[held];
      turns.erase(turns.begin() + static_cast<std::ptrdiff_t>(held));
      if (turn.new_file >= 0) files.push_back(turn.new_file);
      schedule->complete(turn.reader, samples, ends_file, turn.buffer);
    }
    return done;
  }

  DataSet data;
  Load load{&data, 2, 5, 100, 1, 3, 2, 4096, 1 << 20, Io::direct, false, false, 0, 7};
  std::optional<Schedule> schedule;
  std::vector<Turn> turns;
  std::vector<std::int64_t> batches;
  std::vector<std::int64_t> files;
};

TEST_F(Scheduling, ReadersStayWithinThePrefetch) {
  start({0, 1});
  EXPECT_EQ(turns.size(), 3);
  EXPECT_EQ(complete(1, true), 15) << "the batch that was taken, and two more";
  schedule->release(2);
  EXPECT_EQ(complete(1, true), 5);
  EXPECT_THAT(batches, ElementsAre(0, 1, 2, 3));
}

TEST_F(Scheduling, ASlowFileHoldsBackTheBatchesAfterItsOwn) {
  start({0, 1});
  EXPECT_EQ(complete(1, true, 1), 9);
  EXPECT_THAT(batches, ElementsAre());
  complete(1, true);
  EXPECT_THAT(batches, ElementsAre(0, 1, 2));
}

TEST_F(Scheduling, StreamsAreReadNoFurtherAheadEither) {
  data.format = "tfrecord";
  data.samples_per_file = 1000;
  start({0, 1});
  EXPECT_EQ(complete(4, false), 4);
  EXPECT_THAT(batches, ElementsAre(0, 1, 2));
  EXPECT_EQ(files.size(), 3);
}

TEST_F(Scheduling, AnEpochReadsEveryFileOnceWithFewBuffers) {
  load.buffer_bytes = 2 * load.transfer_bytes;
  start({0, 2});
  EXPECT_EQ(turns.size(), 2);
  schedule->release(load.steps);
  EXPECT_EQ(complete(1, true), 1000);
  EXPECT_EQ(std::set(files.begin(), files.end()).size(), 1000);
  EXPECT_EQ(batches.size(), 200);
}

}  // namespace
}  // namespace shakedown::storage
