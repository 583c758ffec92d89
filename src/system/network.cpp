#include "system/network.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "system/kernel_files.hpp"

namespace shakedown {
namespace {

namespace fs = std::filesystem;
using Counts = std::map<std::string, std::int64_t>;

// Bonds, bridges and VLANs repeat the bytes of the cards under them. A container has no card.
Counts sent_by_socket(const fs::path& folder) {
  Counts cards;
  Counts others;
  for (const fs::path& interface : kernel_folder(folder)) {
    const auto bytes = kernel_number(interface / "statistics/tx_bytes");
    if (!bytes || interface.filename() == "lo") continue;
    std::error_code absent;
    (fs::exists(interface / "device", absent) ? cards : others)[interface.filename()] = *bytes;
  }
  return cards.empty() ? others : cards;
}

Counts sent_by_rdma(const fs::path& folder) {
  Counts ports;
  for (const fs::path& card : kernel_folder(folder)) {
    for (const fs::path& port : kernel_folder(card / "ports")) {
      if (read_kernel_file(port / "state").find("ACTIVE") == std::string::npos) continue;
      // InfiniBand counts words of four bytes. EFA has only a counter of its own.
      const auto words = kernel_number(port / "counters/port_xmit_data");
      const auto bytes = words ? 4 * *words : kernel_number(port / "hw_counters/tx_bytes");
      if (bytes) ports[card.filename().string() + ':' + port.filename().string()] = *bytes;
    }
  }
  return ports;
}

Counts difference(Counts now, const Counts& earlier) {
  std::erase_if(now, [&](const auto& entry) { return !earlier.contains(entry.first); });
  for (auto& [name, bytes] : now) bytes -= earlier.at(name);
  return now;
}

std::int64_t total_of(const Counts& counts) {
  std::int64_t total = 0;
  for (const auto& [name, bytes] : counts) total += bytes;
  return total;
}

}  // namespace

SentBytes SentBytes::read(const fs::path& classes) {
  return {sent_by_socket(classes / "net"), sent_by_rdma(classes / "infiniband")};
}

SentBytes SentBytes::since(const SentBytes& earlier) const {
  return {difference(by_socket, earlier.by_socket), difference(by_rdma, earlier.by_rdma)};
}

std::int64_t SentBytes::socket_total() const { return total_of(by_socket); }
std::int64_t SentBytes::rdma_total() const { return total_of(by_rdma); }

// Sockets over InfiniBand show in both counts, hence the half.
bool SentBytes::bypassed_rdma() const {
  constexpr std::int64_t background_bytes = 256 << 10;
  return !by_rdma.empty() && socket_total() > background_bytes && socket_total() > rdma_total() / 2;
}

std::string network_cards(const fs::path& classes) {
  std::vector<std::string> cards;
  const SentBytes found = SentBytes::read(classes);
  for (const auto& [name, bytes] : found.by_socket) {
    if (read_kernel_file(classes / "net" / name / "operstate").starts_with("down")) continue;
    const auto megabits =
        static_cast<double>(kernel_number(classes / "net" / name / "speed").value_or(0));
    cards.push_back(megabits > 0 ? fmt::format("{} {:g} Gb/s", name, megabits / 1000) : name);
  }
  for (const auto& [name, bytes] : found.by_rdma) {
    const std::vector<std::string> parts = split(name, ':');
    cards.push_back(
        fmt::format("{} {} Gb/s", name,
                    kernel_number(classes / "infiniband" / parts[0] / "ports" / parts[1] / "rate")
                        .value_or(0)));
  }
  return join(cards, ", ");
}

}  // namespace shakedown
