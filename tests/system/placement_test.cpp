#include "system/placement.hpp"

#include "system/control_group.hpp"
#include "system/usage.hpp"
#include "tests/support/helpers.hpp"

namespace shakedown {
namespace {

using Node = std::vector<RankPlacement>;

const std::vector<int> six{0, 1, 2, 3, 4, 5};
const std::vector<std::vector<int>> three_cores{{0, 3}, {1, 4}, {2, 5}};

TEST(Placement, RanksDivideTheCpusThatTheyShare) {
  EXPECT_EQ(default_threads(Node(3, {six, 0, ""}), 0), 2);
  EXPECT_EQ(default_threads(Node(8, {six, 0, ""}), 0), 1);
  EXPECT_EQ(default_threads(Node{{{0, 1, 2, 3}, 0, ""}, {{4, 5}, 0, ""}}, 0), 4);
}

TEST(Placement, AQuotaIsDividedAmongThoseUnderIt) {
  EXPECT_EQ(default_threads(Node(1, {six, 2.5, "a"}), 0), 2);
  EXPECT_EQ(default_threads(Node(2, {six, 2, "a"}), 0), 1);
  EXPECT_EQ(default_threads(Node{{six, 2, "a"}, {six, 2, "b"}}, 0), 2);
}

TEST(Placement, OversubscriptionIsSeenInMasksAndQuotas) {
  EXPECT_FALSE(is_oversubscribed(Node(2, {six, 0, ""}), std::vector{3, 3}));
  EXPECT_TRUE(is_oversubscribed(Node(2, {six, 0, ""}), std::vector{3, 4}));
  EXPECT_TRUE(is_oversubscribed(Node{{{0}, 0, ""}, {six, 0, ""}}, std::vector{2, 1}));
  EXPECT_TRUE(is_oversubscribed(Node(2, {six, 3, "a"}), std::vector{2, 2}));
}

TEST(Placement, IdleCoresAreThoseThatTheJobCouldUse) {
  EXPECT_EQ(idle_cores(Node(1, {{0, 3}, 0, ""}), three_cores), 2);
  EXPECT_EQ(idle_cores(Node(1, {{0, 1, 2}, 0, ""}), three_cores), 0);
  EXPECT_EQ(idle_cores(Node(1, {{0}, 1, "a"}), three_cores), 0);
  EXPECT_EQ(format_cpu_list({0, 1, 2, 8}), "0-2,8");
}

TEST(ControlGroup, TakesTheTightestLimitOfVersion2) {
  ScratchFolder mount;
  mount.write("job/cpu.max", "250000 100000\n");
  mount.write("job/memory.max", "1048576\n");
  mount.write("job/cpu.stat", "nr_throttled 3\nthrottled_usec 1500000\n");
  mount.write("job/step/cpu.max", "max 100000\n");
  mount.write("job/step/memory.max", "max\n");
  const ControlGroup group(mount.write("membership", "0::/job/step\n"), mount.path());
  EXPECT_EQ(group.cpu_quota().value_or(ControlGroup::CpuQuota{}).cpus, 2.5);
  EXPECT_EQ(group.memory_limit(), 1048576);
  EXPECT_DOUBLE_EQ(group.throttled_seconds(), 1.5);
}

TEST(ControlGroup, ReadsVersion1) {
  ScratchFolder mount;
  mount.write("cpu/cpu.cfs_quota_us", "-1\n");
  mount.write("cpu/cpu.cfs_period_us", "100000\n");
  mount.write("cpu/job/cpu.cfs_quota_us", "400000\n");
  mount.write("cpu/job/cpu.cfs_period_us", "100000\n");
  const ControlGroup group(mount.write("membership", "3:cpuset:/\n2:cpu,cpuacct:/job\n"),
                           mount.path());
  EXPECT_EQ(group.cpu_quota().value_or(ControlGroup::CpuQuota{}).cpus, 4);
  EXPECT_FALSE(group.memory_limit());
}

TEST(Throttling, NeedsMoreThanATickOrTwo) {
  EXPECT_FALSE((ThrottleCounters{0, 0.02, 0}.held_back_since({}, 0.1)));
  EXPECT_FALSE((ThrottleCounters{0.1, 0, 0}.held_back_since({}, 100)));
  EXPECT_TRUE((ThrottleCounters{0.3, 0, 0}.held_back_since({}, 10)));
  EXPECT_TRUE((ThrottleCounters{0, 0, 1}.held_back_since({}, 10)));
}

}  // namespace
}  // namespace shakedown
