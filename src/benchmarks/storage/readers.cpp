#include "benchmarks/storage/readers.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "base/activity.hpp"
#include "data/io_queue.hpp"
#include "system/alarm.hpp"
#include "system/usage.hpp"

namespace shakedown::storage {
namespace {

struct Reader {
  Turn turn{};
  std::int64_t file = 0;
  std::string path;
  int descriptor = -1;
  std::int64_t size = 0;
  std::int64_t offset = 0;
  std::int64_t samples = 0;
  double asked_at = 0;
  std::unique_ptr<Parser> parser;
};

std::runtime_error failure_to(const char* doing, int error) {
  return std::runtime_error(
      fmt::format("cannot {} it: {}", doing, std::generic_category().message(error)));
}

}  // namespace

// One thread, with every `stride`th reader.
class Readers::Worker {
 public:
  Worker(Readers& all, std::size_t readers, std::size_t stride)
      : all_(all),
        load_(all.load_),
        stride_(stride),
        readers_(readers),
        queue_(load_.uses_uring ? make_uring_queue(readers) : make_thread_queue()) {
    if (!queue_)
      throw run_error("cannot set up io_uring for {} reads; use --engine pread", readers);
    for (Reader& reader : readers_) {
      reader.parser =
          format_named(load_.data->format).make_parser({load_.verifies, load_.data->is_ours});
    }
    thread_ = std::jthread([this] { run(); });
  }

  void give(const Turn& turn) {
    const std::scoped_lock lock(mutex_);
    if (turns_.empty() && std::this_thread::get_id() != thread_.get_id()) queue_->wake();
    turns_.push_back(turn);
  }

  void join() {
    queue_->wake();
    if (thread_.joinable()) thread_.join();
  }

  ReadTally tally;
  std::optional<Error> error;

 private:
  // After a failure too, the requests in flight are waited for: they write into our buffers.
  void run() {
    std::vector<Turn> turns;
    std::vector<IoQueue::Completion> completed;
    while (!all_.is_stopping_ || in_flight_ > 0) {
      queue_->wait(completed);
      const double now = monotonic_seconds();
      in_flight_ -= completed.size();
      for (const IoQueue::Completion& done : completed) {
        Reader& reader = *static_cast<Reader*>(done.tag);
        try {
          finish_request(reader, done, now);
        } catch (const std::exception& fault) {
          if (!error) error = run_error("{}: {}", reader.path, fault.what());
          all_.is_stopping_ = true;
          all_.listener_.on_failure();
        }
      }
      {
        const std::scoped_lock lock(mutex_);
        turns.clear();
        turns.swap(turns_);
      }
      for (const Turn& turn : turns) start(turn);
      activity().beat();
    }
    for (const Reader& reader : readers_) {
      if (reader.descriptor >= 0) ::close(reader.descriptor);
    }
    tally.busiest_thread_seconds = thread_cpu_seconds();
  }

  void start(const Turn& turn) {
    Reader& reader = readers_[turn.reader / stride_];
    reader.turn = turn;
    if (turn.new_file >= 0) {
      reader.file = turn.new_file;
      reader.path = load_.data->path_of(reader.file);
    }
    request(reader);
  }

  void request(Reader& reader) {
    if (all_.is_stopping_) return;
    ++in_flight_;
    reader.asked_at = monotonic_seconds();
    if (reader.descriptor < 0) {
      queue_->open(reader.path.c_str(),
                   O_RDONLY | O_CLOEXEC | (load_.io == Io::direct ? O_DIRECT : 0), &reader);
      return;
    }
    const std::size_t left =
        round_up(static_cast<std::size_t>(reader.size - reader.offset), std::size_t{4096});
    queue_->read(reader.descriptor, {reader.turn.buffer, std::min(left, load_.transfer_bytes)},
                 reader.offset, &reader);
  }

  void finish_request(Reader& reader, const IoQueue::Completion& done, double now) {
    const int result = done.result;
    const bool was_open = reader.descriptor >= 0;
    if (result < 0) throw failure_to(was_open ? "read" : "open", -result);
    if (was_open && load_.read_delay_seconds > 0) {
      std::this_thread::sleep_for(std::chrono::duration<double>(load_.read_delay_seconds));
      now = monotonic_seconds();
    }
    (was_open ? tally.reads : tally.opens).add(now - reader.asked_at);
    tally.request_seconds += now - reader.asked_at;
    if (was_open) {
      take_block(reader, static_cast<std::size_t>(
                             std::min<std::int64_t>(result, reader.size - reader.offset)));
    } else {
      begin_file(reader, result, done.file_bytes);
    }
  }

  void begin_file(Reader& reader, int descriptor, std::int64_t size) {
    reader.descriptor = descriptor;
    const DataSet& data = *load_.data;
    if (data.is_ours) {
      const std::int64_t written =
          format_named(data.format).file_bytes(data.contents_of(reader.file));
      if (size != written) {
        throw std::runtime_error(fmt::format("it is {}: it has {} bytes of {}",
                                             size < written ? "truncated" : "corrupt", size,
                                             written));
      }
    }
    reader.size = size;
    reader.offset = reader.samples = 0;
    reader.parser->start(reader.size);
    request(reader);
  }

  void take_block(Reader& reader, std::size_t bytes) {
    if (bytes == 0) throw std::runtime_error("it is truncated: it ends before its size");
    const std::span block(reader.turn.buffer, bytes);
    const std::int64_t samples = reader.parser->take(block);
    reader.samples += samples;
    reader.offset += std::ssize(block);
    tally.bytes += std::ssize(block);
    const bool ends_file = reader.offset == reader.size;
    if (ends_file) queue_->close(std::exchange(reader.descriptor, -1));
    const std::int64_t expected = load_.data->samples_per_file;
    if (ends_file && reader.samples < expected) {
      throw std::runtime_error(
          fmt::format("it is truncated: it has {} samples where the first file has {}",
                      reader.samples, expected));
    }
    const auto& lend = all_.listener_.on_block;
    if (lend)
      lend(all_.accelerators_.begin + static_cast<std::int64_t>(reader.turn.reader) / load_.readers,
           block);
    all_.schedule_.complete(reader.turn.reader, load_.streams() ? samples : expected, ends_file,
                            lend ? nullptr : block.data());
  }

  Readers& all_;
  const Load& load_;
  std::size_t stride_;
  std::vector<Reader> readers_;
  std::unique_ptr<IoQueue> queue_;
  std::size_t in_flight_ = 0;
  std::mutex mutex_;
  std::vector<Turn> turns_;
  std::jthread thread_;
};

void ReadTally::add(const ReadTally& other) {
  bytes += other.bytes;
  opens.add(other.opens);
  reads.add(other.reads);
  request_seconds += other.request_seconds;
  busiest_thread_seconds = std::max(busiest_thread_seconds, other.busiest_thread_seconds);
  starved_seconds += other.starved_seconds;
}

Readers::Readers(const Load& load, Share accelerators, int threads, Listener listener)
    : load_(load),
      accelerators_(accelerators),
      listener_(std::move(listener)),
      schedule_(load, accelerators,
                {[this](const Turn& turn) { workers_[turn.reader % workers_.size()]->give(turn); },
                 listener_.on_batch},
                listener_.on_block != nullptr) {
  const auto readers = static_cast<std::size_t>(accelerators.size() * load.readers);
  const std::size_t count = std::min(readers, static_cast<std::size_t>(threads));
  try {
    while (workers_.size() < count)
      workers_.push_back(std::make_unique<Worker>(*this, divide_up(readers, count), count));
  } catch (...) {
    stop();
    throw;
  }
}

Readers::~Readers() { stop(); }

void Readers::stop() {
  is_stopping_ = true;
  for (const auto& worker : workers_) worker->join();
}

ReadTally Readers::result() {
  ReadTally total;
  for (const auto& worker : workers_) {
    if (worker->error) throw Error(*worker->error);
    total.add(worker->tally);
  }
  total.starved_seconds = schedule_.starved_seconds();
  return total;
}

}  // namespace shakedown::storage
