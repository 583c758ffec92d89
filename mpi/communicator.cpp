#include "mpi/communicator.hpp"

#include <boost/mpi/collectives.hpp>
#include <boost/mpi/communicator.hpp>
#include <boost/serialization/string.hpp>
#include <climits>
#include <numeric>

#include "base/activity.hpp"
#include "base/stopwatch.hpp"
#include "mpi/background.hpp"
#include "mpi/gpu_exchange.hpp"
#include "mpi/mpi_collective.hpp"
#include "mpi/shared_all_reduce.hpp"

namespace shakedown {
namespace {

MPI_Op operation_of(Combine how) { return how == Combine::sum ? MPI_SUM : MPI_MAX; }

void corrupt_last_of(SharedValues shared) {
  std::int64_t* last = shared.values + shared.count - 1;
  if (shared.stream == nullptr) {
    ++*last;
    return;
  }
  std::int64_t value = 0;
  shared.stream->copy(&value, last, sizeof value);
  shared.stream->finish();
  ++value;
  shared.stream->copy(last, &value, sizeof value);
  shared.stream->finish();
}

// Boost adds up the sizes in an int, unchecked, and puts a length before each text.
void check_gather_fits(Communicator& ranks, const std::string& text) {
  const std::int64_t bytes = ranks.all_reduce(std::int64_t{std::ssize(text)} + 16, Combine::sum);
  if (bytes > INT_MAX) throw run_error("cannot gather {} bytes: MPI counts only to 2^31", bytes);
}

}  // namespace

struct Communicator::Links {
  std::optional<SharedAllReduce> shared;
  std::optional<GpuExchange> gpus;
};

// Times one collective, and tells the watchdog that this rank is waiting for others.
class Communicator::Waiting {
 public:
  explicit Waiting(Communicator& owner) : owner_(owner) {
    activity().set_waiting(true);
    background().finish();
  }
  Waiting(const Waiting&) = delete;
  Waiting& operator=(const Waiting&) = delete;
  ~Waiting() {
    owner_.seconds_ += clock_.seconds();
    activity().set_waiting(false);
  }

 private:
  Communicator& owner_;
  Stopwatch clock_;
};

Share share_of(std::int64_t count, int part, int parts) {
  const auto start = [&](std::int64_t index) {
    return count / parts * index + std::min<std::int64_t>(index, count % parts);
  };
  return {start(part), start(part + 1)};
}

Communicator::Communicator(const boost::mpi::communicator& handle)
    : handle_(std::make_shared<boost::mpi::communicator>(handle)),
      links_(std::make_shared<Links>()),
      rank_(handle.rank()),
      size_(handle.size()) {}

Communicator Communicator::world() { return Communicator(boost::mpi::communicator()); }

const std::string& Communicator::place() {
  static const std::string place =
      fmt::format("{}, rank {}", boost::mpi::environment::processor_name(), world().rank());
  return place;
}

Communicator Communicator::split(int group) {
  if (size_ == 1) return {};
  const Waiting timed(*this);
  return Communicator(handle_->split(group));
}

Communicator Communicator::split_by_node() {
  if (size_ == 1) return {};
  const Waiting timed(*this);
  return Communicator(ranks_of_node(*handle_));
}

void Communicator::barrier() {
  if (size_ == 1) return;
  const Waiting timed(*this);
  handle_->barrier();
}

double Communicator::seconds() const {
  return seconds_ + (links_ && links_->gpus ? links_->gpus->seconds() : 0);
}

GpuExchange& Communicator::connect(device::Gpu& gpu) {
  return links_->gpus ? *links_->gpus : links_->gpus.emplace(*this, gpu);
}

SharedAllReduce& Communicator::shared_all_reduce() {
  if (links_->shared) return *links_->shared;
  const Waiting timed(*this);
  return links_->shared.emplace(*handle_);
}

void Communicator::all_reduce(SharedValues shared, Combine how) {
  activity().beat();
  if (shared.count > 2 && std::exchange(corrupt_, false)) corrupt_last_of(shared);
  if (size_ == 1) return;
  const Collective call{Collective::Kind::all_reduce,
                        shared.values,
                        shared.values,
                        shared.count,
                        DataType::int64,
                        how};
  if (shared.stream == nullptr) {
    SharedAllReduce& path = shared_all_reduce();
    const Waiting timed(*this);
    path.run(call);
    return;
  }
  run_on_gpu(call, *shared.stream, true);
}

std::function<void(const Collective&)> Communicator::host_path(Collective::Kind kind) {
  if (kind == Collective::Kind::all_reduce)
    return [&path = shared_all_reduce()](const Collective& call) { path.run(call); };
  return [handle = handle_, rank = rank_](const Collective& call) {
    run_with_mpi(call, *handle, rank);
  };
}

void Communicator::run_on_gpu(const Collective& call, device::Stream& stream, bool is_timed) {
  GpuExchange& gpus = links_->gpus.value();
  if (!is_timed && gpus.nccl() != nullptr) {
    gpus.nccl()->queue(call, stream);
    return;
  }
  const auto on_host = [&](const Collective& staged) {
    Communicator untimed = *this;  // the exchange counts this time, with that of its copies
    const auto run = untimed.host_path(call.kind);
    const Waiting waiting(untimed);
    run(staged);
  };
  if (call.kind == Collective::Kind::all_reduce) {
    gpus.all_reduce(call, stream, on_host);
  } else {
    gpus.all_to_all(call, stream, on_host);
  }
}

void Communicator::start(const Collective& call, device::Stream* stream) {
  if (size_ == 1) return;
  if (stream != nullptr) {
    run_on_gpu(call, *stream, false);
    started_on_ = stream;
  } else {
    background().start([run = host_path(call.kind), call] { run(call); });
  }
}

void Communicator::charge(const Communicator& part, const std::function<void()>& work) {
  const double before = part.seconds_;
  work();
  seconds_ += part.seconds_ - before;
}

void Communicator::finish_started() {
  if (size_ == 1) return;
  const Waiting timed(*this);
  if (started_on_ != nullptr) std::exchange(started_on_, nullptr)->finish();
}

std::int64_t Communicator::all_reduce(std::int64_t value, Combine how) {
  activity().beat();
  if (size_ == 1) return value;
  const Waiting timed(*this);
  BOOST_MPI_CHECK_RESULT(MPI_Allreduce,
                         (MPI_IN_PLACE, &value, 1, MPI_INT64_T, operation_of(how), *handle_));
  return value;
}

double Communicator::all_reduce(double value, Combine how) {
  if (size_ == 1) return value;
  const Waiting timed(*this);
  BOOST_MPI_CHECK_RESULT(MPI_Allreduce,
                         (MPI_IN_PLACE, &value, 1, MPI_DOUBLE, operation_of(how), *handle_));
  return value;
}

std::int64_t Communicator::sum_before(std::int64_t value) {
  if (size_ == 1) return 0;
  const Waiting timed(*this);
  return boost::mpi::scan(*handle_, value, std::plus<std::int64_t>()) - value;
}

void Communicator::broadcast(std::string& text, int root) {
  if (size_ == 1) return;
  const Waiting timed(*this);
  boost::mpi::broadcast(*handle_, text, root);
}

std::vector<std::string> Communicator::gather(const std::string& text) {
  if (size_ == 1) return {text};
  check_gather_fits(*this, text);
  const Waiting timed(*this);
  std::vector<std::string> texts;
  boost::mpi::gather(*handle_, text, texts, 0);
  return texts;
}

std::vector<std::string> Communicator::all_gather(const std::string& text) {
  if (size_ == 1) return {text};
  check_gather_fits(*this, text);
  const Waiting timed(*this);
  std::vector<std::string> texts;
  boost::mpi::all_gather(*handle_, text, texts);
  return texts;
}

std::string Communicator::first_text(std::string text) {
  const std::int64_t from_last =
      all_reduce(std::int64_t{text.empty() ? 0 : size_ - rank_}, Combine::max);
  if (from_last > 0) broadcast(text, size_ - static_cast<int>(from_last));
  return text;
}

void Communicator::exchange(const void* items, std::size_t item_bytes,
                            std::vector<std::int64_t>& counts,
                            const std::function<void*(std::size_t)>& make_room) {
  const Waiting timed(*this);
  const std::vector<std::int64_t> sent = counts;
  boost::mpi::all_to_all(*handle_, sent, counts);
  void* room = make_room(static_cast<std::size_t>(std::reduce(counts.begin(), counts.end())));
  run_with_mpi({.kind = Collective::Kind::alltoall,
                .in = items,
                .out = room,
                .count = item_bytes,
                .type = DataType::int8,
                .sent = sent,
                .received = counts},
               *handle_, rank_);
}

std::optional<Error> Communicator::attempt(const std::function<void()>& work) const {
  try {
    work();
    return std::nullopt;
  } catch (const std::exception& exception) {
    // Bad input is the same wherever it is noticed; any other failure belongs to a place.
    Error error = as_error(exception);
    if (size_ == 1 || error.status() != ExitStatus::failure) return error;
    return run_error("{}: {}", place(), error.what());
  }
}

void Communicator::together(const std::function<void()>& work) { agree(attempt(work)); }

void Communicator::on_root(const std::function<void()>& work) {
  together([&] {
    if (is_root()) work();
  });
}

void Communicator::agree_patiently(const std::optional<Error>& error, double own_seconds) {
  // A rank that had nothing to do cannot tell how long the others need.
  activity().set_patience(own_seconds < 1 ? 3600 : 10 * own_seconds);
  barrier();
  activity().set_patience(0);
  agree(error);
}

void Communicator::agree(const std::optional<Error>& error) {
  const std::string coded =
      first_text(error ? static_cast<char>(error->status()) + std::string(error->what()) : "");
  if (coded.empty()) return;
  throw AgreedError(Error(static_cast<ExitStatus>(coded[0]), coded.substr(1)));
}

}  // namespace shakedown
