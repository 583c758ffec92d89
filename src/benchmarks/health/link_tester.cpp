#include "benchmarks/health/link_tester.hpp"

#include <boost/mpi/communicator.hpp>
#include <thread>

#include "base/activity.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "benchmarks/health/norm.hpp"
#include "harness/passes.hpp"
#include "harness/progress.hpp"
#include "kernels/random_bytes.hpp"
#include "mpi/gpu_exchange.hpp"
#include "mpi/mpi_collective.hpp"

namespace shakedown::health {
namespace {

constexpr int nobody = Collective::nobody;
constexpr std::size_t most_lanes = 16;
// A slow link is cut short at this many times --link-seconds.
constexpr double patience = 3;

int lanes_of(const Nodes& nodes) {
  std::size_t lanes = most_lanes;
  for (const std::vector<int>& ranks : nodes.ranks) lanes = std::min(lanes, ranks.size());
  return static_cast<int>(lanes);
}

Collective message(const void* in, void* out, std::size_t bytes, int to, int from) {
  Collective call{Collective::Kind::messages, in, out, bytes, DataType::int8};
  call.to = to;
  call.from = from;
  return call;
}

}  // namespace

LinkTester::LinkTester(Context& context, Nodes& nodes, device::Gpu* gpu)
    : context_(context),
      nodes_(nodes),
      nccl_(gpu == nullptr ? nullptr : context.ranks.connect(*gpu).nccl()),
      space_(nccl_ == nullptr ? nullptr : gpu, context.threads),
      lanes_(lanes_of(nodes)) {
  context.ranks.together([&] {
    pattern_.resize(static_cast<std::size_t>(context.settings.count("link_bytes")));
    fill_random(static_cast<std::uint64_t>(context.settings.count("seed")), pattern_);
    sent_ = space_.allocate(pattern_.size());
    received_ = space_.allocate(pattern_.size());
    space_.copy(sent_.get(), pattern_.data(), pattern_.size());
  });
}

std::string LinkTester::setup() const {
  return fmt::format("{}, {} of a node, messages of {}", nccl_ == nullptr ? "MPI" : "NCCL",
                     counted(lanes_, "rank"), format_exact_bytes(std::ssize(pattern_)));
}

void LinkTester::calibrate(const Heat& heat) {
  // One message is too short to time well, so the first estimate is improved on.
  for (int estimate = 0; estimate < 2; ++estimate) {
    std::vector<double> rates{0};
    for (const Transfer& transfer : test({heat})) rates.push_back(transfer.rate);
    const double bytes = context_.ranks.all_reduce(upper_median(rates), Combine::max) *
                         context_.settings.real("link_seconds") / lanes_;
    messages_ = std::llround(std::ceil(bytes / static_cast<double>(pattern_.size())));
  }
}

std::vector<Transfer> LinkTester::test(const std::vector<Heat>& heats) {
  context_.progress.enter("links", std::ssize(heats));
  std::vector<Transfer> own;
  for (const Heat& heat : heats) {
    own.push_back(play(heat));
    context_.progress.advance(std::ssize(own));
  }
  if (!nodes_.neighbours.is_root()) own.clear();
  const std::vector<Transfer> by_node = context_.ranks.concatenate_on_root(own);
  std::vector<Transfer> transfers;
  for (std::size_t heat = 0; heat < heats.size() && context_.ranks.is_root(); ++heat) {
    for (const Route& route : heats[heat]) {
      transfers.push_back({by_node[route.from * heats.size() + heat].rate,
                           by_node[route.to * heats.size() + heat].is_corrupt});
    }
  }
  return transfers;
}

Transfer LinkTester::play(const Heat& heat) {
  start_together(context_.ranks);
  Communicator& neighbours = nodes_.neighbours;
  const auto lane = static_cast<std::size_t>(neighbours.rank());
  const auto route = std::ranges::find_if(
      heat, [&](const Route& one) { return one.from == nodes_.own || one.to == nodes_.own; });
  Transfer own{INFINITY, false};
  if (route != heat.end() && neighbours.rank() < lanes_) {
    // If the link is dead, the watchdog names it.
    activity().enter(
        fmt::format("link from {} to {}", nodes_.hosts[route->from], nodes_.hosts[route->to]));
    if (route->from == nodes_.own) {
      own.rate = send_to(nodes_.ranks[route->to][lane]);
    } else {
      own.is_corrupt = !receive_intact_from(nodes_.ranks[route->from][lane]);
    }
  }
  // A collective goes at the pace of its slowest lane, and a sum would hide one slow card in eight.
  return {-neighbours.all_reduce(-own.rate, Combine::max) * lanes_, neighbours.any(own.is_corrupt)};
}

// Each batch is announced by its size, and 0 asks for an answer once all has arrived. The first
// message connects the two, and is not timed.
double LinkTester::send_to(int rank) {
  const auto send = [&](std::int64_t count) {
    signal(count, rank, nobody);
    move_messages(count, rank, nobody);
    if (count == 0) signal(0, nobody, rank);
  };
  send(1);
  send(0);
  const bool is_slowed =
      context_.settings.text("inject") == "slow-link" && nodes_.own + 1 == nodes_.hosts.size();
  const double limit = patience * context_.settings.real("link_seconds");
  const Stopwatch clock;
  std::int64_t done = 0;
  do {
    const std::int64_t batch = std::clamp<std::int64_t>(done, 1, messages_ - done);
    send(batch);
    done += batch;
  } while (done < messages_ && clock.seconds() < limit);
  send(0);
  if (is_slowed)
    std::this_thread::sleep_for(
        std::chrono::duration<double>((planted_slowdown - 1) * clock.seconds()));
  const double seconds = clock.seconds();
  signal(0, rank, nobody);
  return static_cast<double>(done * std::ssize(pattern_)) / seconds;
}

bool LinkTester::receive_intact_from(int rank) {
  std::vector<char> arrived(pattern_.size());
  space_.copy(received_.get(), arrived.data(), arrived.size());
  for (int answers = 0; answers < 2; ++answers) {
    while (const std::int64_t count = signal(0, nobody, rank)) move_messages(count, nobody, rank);
    signal(0, rank, nobody);
  }
  signal(0, nobody, rank);  // the sender's clock has stopped
  space_.copy(arrived.data(), received_.get(), arrived.size());
  return arrived == pattern_;
}

void LinkTester::move_messages(std::int64_t count, int to, int from) {
  const Collective call = message(sent_.get(), received_.get(), pattern_.size(), to, from);
  for (std::int64_t done = 0; done < count; ++done) {
    if (nccl_ != nullptr) {
      nccl_->queue(call, *space_.stream());
    } else {
      run_with_mpi(call, context_.ranks.handle(), context_.ranks.rank());
    }
    activity().beat();
  }
  space_.finish();
}

// Returns what it received.
std::int64_t LinkTester::signal(std::int64_t value, int to, int from) {
  std::int64_t received = 0;
  run_with_mpi(message(&value, &received, sizeof value, to, from), context_.ranks.handle(),
               context_.ranks.rank());
  return received;
}

}  // namespace shakedown::health
