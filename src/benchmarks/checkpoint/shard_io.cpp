#include "benchmarks/checkpoint/shard_io.hpp"

#include <array>
#include <mutex>
#include <optional>

#include "base/error.hpp"
#include "data/raw_file.hpp"
#include "kernels/parallel.hpp"
#include "kernels/random.hpp"
#include "kernels/random_bytes.hpp"
#include "system/interruption.hpp"

namespace shakedown::checkpoint {
namespace {

// Bytes are made in pieces that stay in the first cache while they are compared.
constexpr std::size_t piece_bytes = 16 << 10;

}  // namespace

struct ShardIo::Block {
  const RawFile& file;
  const ShardFile& about;
  std::int64_t offset;
  std::span<char> buffer;
  std::uint64_t key;

  [[nodiscard]] std::span<char> piece(std::size_t at) const {
    return buffer.subspan(at, std::min(piece_bytes, buffer.size() - at));
  }
};

ShardIo::ShardIo(std::filesystem::path folder, bool direct, int threads, std::uint64_t seed)
    : folder_(std::move(folder)),
      direct_(direct),
      seed_(seed),
      threads_(threads),
      buffers_(static_cast<std::size_t>(threads) * block_bytes) {}

// Threads take the blocks of all files in order. The first to come to a file opens it and the last
// to leave closes it, so one large file and many small ones keep them equally busy.
template <class Open, class Move, class Close>
void ShardIo::for_each_block(const std::vector<ShardFile>& files, Progress& progress,
                             const Open& open, const Move& move, const Close& close) {
  struct State {
    std::mutex opening;
    std::optional<RawFile> file;
    std::atomic<std::size_t> blocks_done = 0;
  };
  std::vector<State> states(files.size());
  std::vector<std::size_t> starts{0};
  for (const ShardFile& file : files)
    starts.push_back(starts.back() + divide_up(static_cast<std::size_t>(file.bytes), block_bytes));
  progress.expect(static_cast<std::int64_t>(starts.back()));
  parallel_tasks(threads_, starts.back(), [&](std::size_t task, int thread) {
    if (interruption_requested()) throw Error(ExitStatus::interrupted, "interrupted");
    const auto index =
        static_cast<std::size_t>(std::ranges::upper_bound(starts, task) - starts.begin() - 1);
    const ShardFile& about = files[index];
    State& state = states[index];
    {
      const std::scoped_lock lock(state.opening);
      if (!state.file) state.file.emplace(open(about));
    }
    const std::size_t offset = (task - starts[index]) * block_bytes;
    std::uint64_t key = hash_combine(seed_, offset);
    for (const char letter : about.name)
      key = hash_combine(key, static_cast<std::uint64_t>(letter));
    const std::size_t bytes = std::min(block_bytes, static_cast<std::size_t>(about.bytes) - offset);
    move(Block{*state.file, about, static_cast<std::int64_t>(offset),
               buffers_.span().subspan(static_cast<std::size_t>(thread) * block_bytes, bytes),
               key});
    if (++state.blocks_done == starts[index + 1] - starts[index]) {
      close(*state.file, about);
      state.file.reset();
    }
    if (thread == 0) progress.advance(static_cast<std::int64_t>(task));
  });
}

void ShardIo::write(const std::vector<ShardFile>& files, Progress& progress) {
  for_each_block(
      files, progress,
      [&](const ShardFile& about) {
        return RawFile::create(folder_ / about.name, direct_, about.bytes);
      },
      [](const Block& block) {
        for (std::size_t at = 0; at < block.buffer.size(); at += piece_bytes)
          fill_random(hash_combine(block.key, at), block.piece(at));
        block.file.write(block.buffer, block.offset);
      },
      [](RawFile& file, const ShardFile& about) { file.finish(about.bytes, true); });
  RawFile::open(folder_, false).sync();  // or their names could be lost
}

void ShardIo::evict(const std::vector<ShardFile>& files) const {
  for (const ShardFile& about : files) RawFile::open(folder_ / about.name, false).evict();
}

std::string ShardIo::read(const std::vector<ShardFile>& files, Progress& progress) {
  std::mutex mutex;
  std::string fault;
  const auto compare = [&](const Block& block) {
    const std::size_t got = block.file.read(block.buffer, block.offset);
    std::array<char, piece_bytes> expected;
    for (std::size_t at = 0; at < block.buffer.size(); at += piece_bytes) {
      const std::span<char> piece = block.piece(at);
      fill_random(hash_combine(block.key, at), std::span(expected).first(piece.size()));
      if (at + piece.size() <= got && std::memcmp(piece.data(), expected.data(), piece.size()) == 0)
        continue;
      const std::scoped_lock lock(mutex);
      fault = fmt::format("{} is {} near byte {}", (folder_ / block.about.name).string(),
                          got < block.buffer.size() ? "truncated" : "corrupt",
                          block.offset + static_cast<std::int64_t>(at));
      return;
    }
  };
  for_each_block(
      files, progress,
      [&](const ShardFile& about) { return RawFile::open(folder_ / about.name, direct_); }, compare,
      [](RawFile&, const ShardFile&) {});
  return fault;
}

}  // namespace shakedown::checkpoint
