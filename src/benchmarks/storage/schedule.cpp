#include "benchmarks/storage/schedule.hpp"

#include "system/alarm.hpp"

namespace shakedown::storage {

Schedule::Schedule(const Load& load, Share accelerators, Listener listener, bool lends_buffers)
    : load_(load),
      first_accelerator_(accelerators.begin),
      listener_(std::move(listener)),
      samples_per_turn_(
          load.streams()
              ? std::max<std::int64_t>(1, std::llround(static_cast<double>(load.transfer_bytes) /
                                                       load.data->record_bytes))
              : load.data->samples_per_file),
      readers_(static_cast<std::size_t>(accelerators.size() * load.readers)),
      accelerators_(static_cast<std::size_t>(accelerators.size())) {
  const std::size_t most = load.buffer_bytes / load.transfer_bytes;
  memory_ = HostArray<char>((lends_buffers ? most : std::min(most, readers_.size())) *
                            load.transfer_bytes);
  for (std::size_t at = 0; at < memory_.size(); at += load.transfer_bytes)
    free_buffers_.push_back(&memory_[at]);
  for (std::size_t reader = 0; reader < readers_.size(); ++reader) {
    accelerators_[reader / static_cast<std::size_t>(load.readers)].held_back.push_back(reader);
  }
}

void Schedule::release(std::int64_t count) {
  const std::scoped_lock lock(mutex_);
  released_ = count;
  for (std::size_t index = 0; index < accelerators_.size(); ++index) admit_readers(index);
  hand_out_buffers();
}

void Schedule::complete(std::size_t reader, std::int64_t samples, bool ends_file, char* buffer) {
  const std::size_t index = reader / static_cast<std::size_t>(load_.readers);
  const std::scoped_lock lock(mutex_);
  Accelerator& accelerator = accelerators_[index];
  Reader& own = readers_[reader];
  if (buffer != nullptr) free_buffers_.push_back(buffer);
  own.has_file = !ends_file;
  if (load_.streams() || ends_file) {
    count_samples(index, load_.streams() ? accelerator.read : own.first_sample, samples);
    accelerator.promised += samples - own.promised;
    accelerator.held_back.push_back(reader);
    admit_readers(index);
  } else {
    admitted_.push_back(reader);
  }
  hand_out_buffers();
}

void Schedule::free_buffer(char* buffer) {
  const std::scoped_lock lock(mutex_);
  free_buffers_.push_back(buffer);
  hand_out_buffers();
}

// Batches are taken in order, so one slow file holds back the batches after its own.
void Schedule::count_samples(std::size_t index, std::int64_t first, std::int64_t samples) {
  Accelerator& accelerator = accelerators_[index];
  accelerator.read += samples;
  for (std::int64_t at = first; at < first + samples && at / load_.batch < load_.steps;) {
    const std::int64_t batch = at / load_.batch;
    const std::int64_t end = std::min(first + samples, (batch + 1) * load_.batch);
    const auto ahead = static_cast<std::size_t>(batch - accelerator.batches);
    if (accelerator.filling.size() <= ahead) accelerator.filling.resize(ahead + 1);
    accelerator.filling[ahead] += end - std::exchange(at, end);
  }
  for (; !accelerator.filling.empty() && accelerator.filling.front() == load_.batch;
       accelerator.filling.pop_front()) {
    listener_.on_batch(first_accelerator_ + static_cast<std::int64_t>(index),
                       accelerator.batches++);
  }
}

void Schedule::admit_readers(std::size_t index) {
  Accelerator& accelerator = accelerators_[index];
  const std::int64_t taken = std::min(accelerator.batches, released_);
  const std::int64_t limit = std::min(load_.steps, taken + load_.prefetch) * load_.batch;
  for (; !accelerator.held_back.empty() && accelerator.promised < limit;
       accelerator.held_back.pop_front()) {
    Reader& reader = readers_[accelerator.held_back.front()];
    if (!reader.has_file) {
      if (accelerator.files == load_.files_of_accelerator()) continue;  // its work is done
      reader.new_file =
          load_.file_of(first_accelerator_ + static_cast<std::int64_t>(index), accelerator.files++);
      reader.has_file = true;
    }
    reader.first_sample = accelerator.promised;
    reader.promised = samples_per_turn_;
    accelerator.promised += samples_per_turn_;
    admitted_.push_back(accelerator.held_back.front());
  }
}

void Schedule::hand_out_buffers() {
  for (; !admitted_.empty() && !free_buffers_.empty();
       admitted_.pop_front(), free_buffers_.pop_back()) {
    listener_.on_turn({admitted_.front(), std::exchange(readers_[admitted_.front()].new_file, -1),
                       free_buffers_.back()});
  }
  if (starved_since_) starved_seconds_ += monotonic_seconds() - *starved_since_;
  starved_since_ = admitted_.empty() ? std::nullopt : std::optional(monotonic_seconds());
}

}  // namespace shakedown::storage
