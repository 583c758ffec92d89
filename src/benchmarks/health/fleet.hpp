// What is known of the ranks and links of a job. Verdicts come from this alone.
#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <vector>

namespace shakedown::health {

struct Quantity {
  const char* name;
  const char* unit;
};

// Of one rank, sustained.
constexpr Quantity triad{"triad_bytes_per_second", "B/s"};
constexpr Quantity fp32_product{"gemm_fp32_flops", "FLOP/s"};
constexpr Quantity bf16_product{"gemm_bf16_flops", "FLOP/s"};
constexpr Quantity to_device{"host_to_device_bytes_per_second", "B/s"};
constexpr Quantity to_host{"device_to_host_bytes_per_second", "B/s"};
constexpr Quantity node_all_reduce{"node_all_reduce_bytes_per_second", "B/s"};
inline constexpr std::array rank_rates{triad,     fp32_product, bf16_product,
                                       to_device, to_host,      node_all_reduce};

constexpr Quantity link_rate{"link_bytes_per_second", "B/s"};

// What a node is made of.
constexpr Quantity gpus{"gpus", "1"};
constexpr Quantity network_cards{"network_cards", "1"};
constexpr Quantity cores{"cores", "1"};
constexpr Quantity memory{"memory_bytes", "B"};
inline constexpr std::array node_parts{gpus, network_cards, cores, memory};

// Readings under load that can explain a low rate. In each, less is worse.
constexpr Quantity cpu_share{"share_of_cpu_time", "1"};
constexpr Quantity cpu_clock{"loaded_cpu_clock_hz", "Hz"};
constexpr Quantity gpu_clock{"loaded_gpu_clock_hz", "Hz"};
constexpr Quantity gpu_memory_clock{"loaded_gpu_memory_clock_hz", "Hz"};
constexpr Quantity pcie_lanes{"pcie_lanes", "1"};
constexpr Quantity pcie_speed{"pcie_transfers_per_second", "T/s"};
constexpr Quantity late_over_early{"late_over_early_rate", "1"};
inline constexpr std::array gauges{cpu_share,  cpu_clock,  gpu_clock,      gpu_memory_clock,
                                   pcie_lanes, pcie_speed, late_over_early};

// By a quantity's name. What was not measured is absent.
using Figures = std::map<std::string, double, std::less<>>;

// A rank, as it describes itself.
struct Member {
  std::string host;
  std::size_t node = 0;  // in the order of the hosts' first ranks
  std::string device;    // "GPU 0000:1b:00.0", "CPUs 0-15"
  std::string hardware;  // the models of its CPU and GPU
  std::string setup;     // all else that its rates depend on: ranks on the node, threads, sizes
  Figures parts;         // of its node
  std::map<std::string, std::string> traits;  // "GPU driver", "kernel"

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & host & node & device & hardware & setup & parts & traits;
  }
};

// One test of one rank.
struct Reading {
  Figures figures;  // rates and gauges
  std::string model_hash;
  std::string throttling;           // the GPU's own reasons
  std::vector<std::string> faults;  // wrong results and errors

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & figures & model_hash & throttling & faults;
  }
};

struct Route {
  std::size_t from = 0;
  std::size_t to = 0;
  auto operator<=>(const Route&) const = default;
};

// One test of one link.
struct Transfer {
  double rate = 0;
  bool is_corrupt = false;
};

struct Link {
  Route route;
  std::vector<double> rates;  // of the first test and any retests
  bool is_corrupt = false;

  // Other traffic can slow a sound link, but nothing makes a bad one fast.
  [[nodiscard]] double rate() const { return std::ranges::max(rates); }
};

struct Fleet {
  std::vector<Member> ranks;
  std::vector<std::vector<Reading>> tests;  // each has a reading for every rank
  std::vector<Link> links;
  std::string link_setup;  // what carried the data, and how

  // The first rank of each node.
  [[nodiscard]] std::vector<std::size_t> leaders() const {
    std::vector<std::size_t> found;
    for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
      if (ranks[rank].node == found.size()) found.push_back(rank);
    }
    return found;
  }
};

}  // namespace shakedown::health
