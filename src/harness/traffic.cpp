#include "harness/traffic.hpp"

#include "base/text.hpp"
#include "harness/machine.hpp"
#include "results/flags.hpp"

namespace shakedown {

Traffic::Traffic(const Machine& machine)
    : has_network_(machine.capacity().nodes > 1), speaks_for_node_(machine.is_first_on_node()) {
  if (has_network_ && speaks_for_node_) before_ = SentBytes::read();
}

void Traffic::add_to(Outcome& outcome, Communicator& world) const {
  if (!has_network_) return;
  world.barrier();
  const SentBytes sent = speaks_for_node_ ? SentBytes::read().since(before_) : SentBytes{};
  std::vector<std::string> counts;
  const auto add = [&](const char* name, const auto& interfaces, std::int64_t bytes) {
    if (!world.any(!interfaces.empty())) return;
    outcome.figures.push_back(
        {name, "B", static_cast<double>(world.all_reduce(bytes, Combine::sum))});
    outcome.of_rank.push_back({name, "B", {interfaces.empty() ? NAN : static_cast<double>(bytes)}});
    for (const auto& [interface, own] : interfaces)
      counts.push_back(fmt::format("{}={}", interface, own));
  };
  add("socket_bytes", sent.by_socket, sent.socket_total());
  add("rdma_bytes", sent.by_rdma, sent.rdma_total());
  outcome.details["first_node_sent"] = join(counts, " ");
  if (world.any(sent.bypassed_rdma())) outcome.flags.emplace_back(flags::sockets.name);
}

}  // namespace shakedown
