#include "system/cpu_energy.hpp"
#include "system/network.hpp"
#include "tests/support/helpers.hpp"

namespace shakedown {
namespace {

TEST(CpuEnergy, AddsPackagesAndMemoryAcrossAWrap) {
  ScratchFolder zones;
  const auto set = [&](const std::string& zone, const char* name, int microjoules) {
    zones.write(zone + "/name", name);
    zones.write(zone + "/energy_uj", std::to_string(microjoules));
    zones.write(zone + "/max_energy_range_uj", "10000000");
  };
  const auto set_all = [&](int package, int others) {
    set("intel-rapl:0", "package-0\n", package);
    set("intel-rapl:0:0", "core\n", others);
    set("intel-rapl:0:1", "dram\n", others);
    set("intel-rapl-mmio:0", "package-0\n", others);
  };
  EXPECT_FALSE(CpuEnergy(zones.path()).is_readable());
  set_all(9'000'000, 0);
  CpuEnergy energy(zones.path());
  set_all(2'000'000, 500'000);
  EXPECT_DOUBLE_EQ(energy.joules(), 3.5);
}

TEST(SentBytes, ShowsSocketsOnANodeThatHasRdma) {
  ScratchFolder classes;
  const auto after = [&](std::int64_t sockets, std::int64_t rdma, const char* state) {
    for (const char* interface : {"eth0", "bond0", "lo"}) {
      classes.write(fmt::format("net/{}/statistics/tx_bytes", interface), std::to_string(sockets));
    }
    classes.write("net/eth0/device/vendor", "");
    classes.write("infiniband/mlx5_0/ports/1/state", state);
    classes.write("infiniband/mlx5_0/ports/1/counters/port_xmit_data", std::to_string(rdma / 4));
    return SentBytes::read(classes.path());
  };
  const SentBytes start = after(40, 40, "4: ACTIVE");
  const SentBytes sent = after(1'000'040, 80'000'040, "4: ACTIVE").since(start);
  EXPECT_EQ(sent.socket_total(), 1'000'000);
  EXPECT_EQ(sent.rdma_total(), 80'000'000);
  EXPECT_FALSE(sent.bypassed_rdma());
  EXPECT_TRUE(after(80'000'000, 40, "4: ACTIVE").since(start).bypassed_rdma());
  EXPECT_TRUE(after(80'000'000, 81'000'000, "4: ACTIVE").since(start).bypassed_rdma());
  EXPECT_FALSE(after(80'000'000, 40, "1: DOWN").since(start).bypassed_rdma());
}

}  // namespace
}  // namespace shakedown
