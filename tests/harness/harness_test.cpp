#include <numeric>

#include "benchmarks/benchmarks.hpp"
#include "harness/auc.hpp"
#include "harness/case_runner.hpp"
#include "harness/samples.hpp"
#include "tests/support/helpers.hpp"

namespace shakedown {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

std::vector<Case> cases_of(std::string_view toml, const std::vector<Assignment>& overrides = {}) {
  ScratchFolder folder;
  return expand_cases(all_benchmarks(), read_suite(folder.write("s.toml", toml)), overrides);
}

TEST(Cases, ListsMultiplyAndTheCommandLineWins) {
  const auto cases = cases_of(
      "[defaults]\nbins = 16\nrounds = 7\n[[case]]\nbenchmark = 'gbdt'\ndepth = [2, 6]\nbins = "
      "32\nrows = 5",
      {{"rows", {"1k,2M"}, "--rows"}});
  ASSERT_EQ(cases.size(), 4);
  EXPECT_EQ(cases[1].title(), "gbdt rows=2M bins=32 depth=2 rounds=7");
  EXPECT_EQ(cases[2].title(), "gbdt rows=1k bins=32 depth=6 rounds=7");
}

TEST(Cases, PathsAreWholeAndOutputsDistinct) {
  const auto cases = cases_of("[[case]]\nbenchmark = 'gbdt'\ndepth = [1, 2]\ntrain = 'a,b.csv'",
                              {{"save_model", {"m.json"}, "--save-model"}});
  ASSERT_EQ(cases.size(), 2);
  EXPECT_THAT(cases[0].settings.text("train"), testing::MatchesRegex("/.*/a,b.csv"));
  EXPECT_EQ(cases[1].settings.text("save_model"), "m-1.json");
}

TEST(Cases, MistakesInASuiteNameTheirLine) {
  for (const auto& [toml, expected] : std::vector<std::pair<std::string, std::string>>{
           {"[[case]]\nbenchmark = 'gbdt'\ndept = 3",
            "line 3, dept: unknown parameter; did you mean depth?"},
           {"[[case]]\nbenchmark = 'gbt'", "did you mean gbdt?"},
           {"[[cases]]\nbenchmark = 'gbdt'", "did you mean case?"},
           {"[[case]]\nbenchmark = 'gbdt'\ndepth = 17", "line 3, depth: 17 is out of range"},
           {"[[case]]\nbenchmark = 'gbdt'\nrows = '1,000,000'", "commas separate"},
           {"[[case]]\nbenchmark = 'gbdt'\nrows = 10M", "line 3"},
           {"[[case]]\ndepth = 3", "needs one key benchmark"},
           {"[[case]]\nbenchmark = 'gbdt'\nrows = 5\ntrain = 'a'", "cannot go with --train"},
       }) {
    EXPECT_THAT(refusal_of([&text = toml] { cases_of(text); }), HasSubstr(expected));
  }
}

TEST(Cases, TheQuickAndStandardSuitesHaveEveryBenchmark) {
  for (const char* name : {"quick", "standard"}) {
    std::set<const Benchmark*> used;
    for (const Case& one : expand_cases(all_benchmarks(), find_suite(all_benchmarks(), name), {})) {
      used.insert(one.benchmark);
    }
    EXPECT_EQ(used.size(), all_benchmarks().size()) << name;
  }
}

TEST(Auc, CountsTiesAsHalf) {
  Communicator alone;
  EXPECT_EQ(exact_auc(alone, std::vector{-1.F, -0.F, 0.F, 2.F}, std::vector{0.F, 1.F, 0.F, 1.F}),
            0.875);
  EXPECT_FALSE(exact_auc(alone, std::vector{1.F, 2.F}, std::vector{1.F, 1.F}));
}

TEST(Samples, AreCappedWithoutLosingTime) {
  Outcome outcome;
  outcome.timings = {{"step_seconds", "s", std::vector<double>(300'001, 1)}};
  outcome.curves = {{"loss", "1", std::vector<double>(300'001)}};
  std::iota(outcome.curves[0].values.begin(), outcome.curves[0].values.end(), 1);
  Communicator alone;
  CaseResult result;
  gather_samples(alone, {&outcome, 1}, result);
  const std::vector<double>& seconds = result.samples[0].values;
  EXPECT_LE(seconds.size(), 1 << 17);
  EXPECT_EQ(std::accumulate(seconds.begin(), seconds.end(), 0.0), 300'001);
  EXPECT_TRUE(std::ranges::equal(result.samples[1].values, result.axes["step"]));
}

// A benchmark whose repeats take the given times and report them.
FinishedCase run_scripted(std::vector<double> seconds) {
  Benchmark benchmark;
  std::size_t next = 0;
  benchmark.run = [&](Context&) {
    Outcome outcome;
    outcome.timed_seconds = seconds[next++];
    outcome.figures = {{"seconds", "s", outcome.timed_seconds, true}};
    return outcome;
  };
  Communicator alone;
  Progress progress(false);
  return run_case(alone, Machine(alone, false),
                  {0, &benchmark, {{{"repeats", std::ssize(seconds)}}, {}}}, progress);
}

TEST(CaseRunner, ReportsTheMedianAndHowFarToTrustIt) {
  const CaseResult steady = run_scripted({1, 1.05, 1.02}).result;
  EXPECT_EQ(steady.metrics[0].value(), 1.02);
  EXPECT_THAT(steady.flags, Not(Contains("high_spread")));
  EXPECT_THAT(steady.flags, Not(Contains("too_short")));
  EXPECT_THAT(run_scripted({1, 1.5, 1}).result.flags, Contains("high_spread"));
  EXPECT_THAT(run_scripted({0.01}).result.flags, Contains("too_short"));
}

TEST(CaseRunner, ANanFailsTheCase) {
  const FinishedCase finished = run_scripted({1, NAN, 1});
  EXPECT_EQ(finished.status, ExitStatus::check_failed);
  EXPECT_EQ(finished.result.message, "seconds is nan");
}

}  // namespace
}  // namespace shakedown
