#include "mpi/communicator.hpp"

#include <boost/mpi/collectives.hpp>
#include <boost/mpi/communicator.hpp>
#include <boost/serialization/string.hpp>
#include <climits>

#include "base/activity.hpp"
#include "base/stopwatch.hpp"

namespace shakedown {
namespace {

MPI_Op operation_of(Combine how) { return how == Combine::sum ? MPI_SUM : MPI_MAX; }

// MPI-3 counts and offsets are ints.
struct Blocks {
  std::vector<int> counts;
  std::vector<int> offsets;
  std::int64_t total = 0;

  explicit Blocks(const std::vector<std::int64_t>& sizes) {
    for (const std::int64_t size : sizes) {
      if (total + size > INT_MAX) {
        throw run_error("an exchange of more than 2^31 items on one rank; use more ranks");
      }
      counts.push_back(static_cast<int>(size));
      offsets.push_back(static_cast<int>(total));
      total += size;
    }
  }
};

}  // namespace

// Times one collective, and tells the watchdog that this rank is waiting for others.
class Communicator::Collective {
 public:
  explicit Collective(Communicator& owner) : owner_(owner) { activity().set_waiting(true); }
  Collective(const Collective&) = delete;
  Collective& operator=(const Collective&) = delete;
  ~Collective() {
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
  const Collective timed(*this);
  return Communicator(handle_->split(group));
}

Communicator Communicator::split_by_node() {
  if (size_ == 1) return {};
  const Collective timed(*this);
  MPI_Comm node = MPI_COMM_NULL;
  BOOST_MPI_CHECK_RESULT(MPI_Comm_split_type,
                         (*handle_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &node));
  return Communicator(boost::mpi::communicator(node, boost::mpi::comm_take_ownership));
}

void Communicator::barrier() {
  if (size_ == 1) return;
  const Collective timed(*this);
  handle_->barrier();
}

void Communicator::all_reduce(SharedValues shared, Combine how) {
  activity().beat();
  if (shared.count > 2 && std::exchange(corrupt_, false)) ++shared.values[shared.count - 1];
  if (size_ == 1) return;
  const Collective timed(*this);
  // Pieces keep the count within an int and MPI's temporary buffers small.
  constexpr std::size_t piece = std::size_t{1} << 20;
  for (std::size_t done = 0; done < shared.count; done += piece) {
    const auto count = static_cast<int>(std::min(piece, shared.count - done));
    BOOST_MPI_CHECK_RESULT(MPI_Allreduce, (MPI_IN_PLACE, shared.values + done, count, MPI_INT64_T,
                                           operation_of(how), *handle_));
  }
}

std::int64_t Communicator::all_reduce(std::int64_t value, Combine how) {
  all_reduce(SharedValues{&value, 1}, how);
  return value;
}

double Communicator::all_reduce(double value, Combine how) {
  if (size_ == 1) return value;
  const Collective timed(*this);
  BOOST_MPI_CHECK_RESULT(MPI_Allreduce,
                         (MPI_IN_PLACE, &value, 1, MPI_DOUBLE, operation_of(how), *handle_));
  return value;
}

std::int64_t Communicator::sum_before(std::int64_t value) {
  if (size_ == 1) return 0;
  const Collective timed(*this);
  return boost::mpi::scan(*handle_, value, std::plus<std::int64_t>()) - value;
}

void Communicator::broadcast(std::string& text, int root) {
  if (size_ == 1) return;
  const Collective timed(*this);
  boost::mpi::broadcast(*handle_, text, root);
}

std::vector<std::string> Communicator::gather(const std::string& text) {
  if (size_ == 1) return {text};
  const Collective timed(*this);
  std::vector<std::string> texts;
  boost::mpi::gather(*handle_, text, texts, 0);
  return texts;
}

std::vector<std::string> Communicator::all_gather(const std::string& text) {
  if (size_ == 1) return {text};
  const Collective timed(*this);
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
  const Collective timed(*this);
  const Blocks sent(counts);
  boost::mpi::all_to_all(*handle_, std::vector(counts), counts);
  const Blocks received(counts);
  void* room = make_room(static_cast<std::size_t>(received.total));
  MPI_Datatype item = MPI_DATATYPE_NULL;
  BOOST_MPI_CHECK_RESULT(MPI_Type_contiguous, (static_cast<int>(item_bytes), MPI_BYTE, &item));
  BOOST_MPI_CHECK_RESULT(MPI_Type_commit, (&item));
  BOOST_MPI_CHECK_RESULT(MPI_Alltoallv,
                         (items, sent.counts.data(), sent.offsets.data(), item, room,
                          received.counts.data(), received.offsets.data(), item, *handle_));
  BOOST_MPI_CHECK_RESULT(MPI_Type_free, (&item));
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

void Communicator::agree(const std::optional<Error>& error) {
  const std::string coded =
      first_text(error ? static_cast<char>(error->status()) + std::string(error->what()) : "");
  if (coded.empty()) return;
  throw AgreedError(Error(static_cast<ExitStatus>(coded[0]), coded.substr(1)));
}

}  // namespace shakedown
