// The byte counters of this node's network interfaces.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

namespace shakedown {

// Bytes sent so far, by interface.
struct SentBytes {
  std::map<std::string, std::int64_t> by_socket;
  std::map<std::string, std::int64_t> by_rdma;  // the ports that are up

  static SentBytes read(const std::filesystem::path& classes = "/sys/class");
  [[nodiscard]] SentBytes since(const SentBytes& earlier) const;
  [[nodiscard]] std::int64_t socket_total() const;
  [[nodiscard]] std::int64_t rdma_total() const;
  // More went through sockets than the node's other traffic explains, although it has RDMA.
  [[nodiscard]] bool bypassed_rdma() const;
};

// Those that are up, with their speeds: "eth0 25 Gb/s, mlx5_0:1 400 Gb/s".
std::string network_cards(const std::filesystem::path& classes = "/sys/class");

}  // namespace shakedown
