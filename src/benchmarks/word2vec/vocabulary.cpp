#include "benchmarks/word2vec/vocabulary.hpp"

#include <algorithm>
#include <array>
#include <mutex>
#include <numeric>

#include "base/activity.hpp"
#include "kernels/parallel.hpp"

namespace shakedown::word2vec {
namespace {

// The words whose hash, in some bits that no table uses, is `index` modulo `parts`.
struct Part {
  std::uint64_t index = 0;
  std::uint64_t parts = 1;
  [[nodiscard]] bool has(std::uint64_t hash) const { return (hash >> 32 & (parts - 1)) == index; }
};

// Each thread counts into a small table of its own, and now and then empties that into these.
class RankCounts {
 public:
  explicit RankCounts(std::size_t most_bytes) : most_bytes_(most_bytes) {}

  void take(WordTable& own) {
    std::size_t grown = 0;
    for (std::size_t i = 0; i < own.size(); ++i) {
      const std::uint64_t hash = hash_of(own.word(i));
      Shard& shard = shards_[hash >> 56];
      const std::scoped_lock lock(shard.mutex);
      const std::size_t before = shard.words.bytes();
      shard.words.add(own.word(i), hash, own.count(i));
      grown += shard.words.bytes() - before;
    }
    bytes_ += grown;
    own = {};
  }

  [[nodiscard]] bool is_full() const { return bytes_ > most_bytes_; }
  [[nodiscard]] std::size_t shards() const { return shards_.size(); }
  WordTable remove(std::size_t shard) { return std::exchange(shards_[shard].words, {}); }

 private:
  struct Shard {
    std::mutex mutex;
    WordTable words;
  };
  std::size_t most_bytes_;
  std::atomic<std::size_t> bytes_ = 0;
  std::array<Shard, 256> shards_;
};

void count_part(const BlockReader& reader, Part part, int threads, RankCounts& counts) {
  const std::size_t most_own_bytes =
      std::clamp((std::size_t{32} << 20) / static_cast<std::size_t>(threads),
                 std::size_t{256} << 10, std::size_t{4} << 20);
  std::mutex reading;
  on_every_thread(threads, [&](std::size_t) {
    WordTable own;
    while (!counts.is_full()) {
      std::unique_lock lock(reading);
      const auto make_block = reader();
      lock.unlock();
      if (!make_block) break;
      make_block().split(
          [&](std::string_view word) {
            const std::uint64_t hash = hash_of(word);
            if (part.has(hash)) own.add(word, hash, 1);
          },
          [] {});
      if (own.bytes() > most_own_bytes) counts.take(own);
      activity().beat();
    }
    counts.take(own);
  });
}

// A word travels as its count, its bytes and a space.
void pack(const WordTable& words, std::int64_t min_count, std::vector<char>& bytes) {
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::int64_t count = words.count(i);
    if (count < min_count) continue;
    bytes.insert(bytes.end(), reinterpret_cast<const char*>(&count),
                 reinterpret_cast<const char*>(&count + 1));
    bytes.insert(bytes.end(), words.word(i).begin(), words.word(i).end());
    bytes.push_back(' ');
  }
}

WordTable unpack(const std::vector<char>& bytes) {
  WordTable words;
  for (auto at = bytes.begin(); at != bytes.end();) {
    std::int64_t count = 0;
    std::memcpy(&count, &*at, sizeof count);
    const auto end = std::find(at + sizeof count, bytes.end(), ' ');
    const std::string_view word(at + sizeof count, end);
    words.add(word, hash_of(word), count);
    at = end + 1;
  }
  return words;
}

// Each shard has an owner, which adds up all ranks' counts of its words.
void add_frequent(RankCounts& counts, Communicator& ranks, std::int64_t min_count,
                  std::vector<char>& frequent) {
  const auto size = static_cast<std::size_t>(ranks.size());
  for (std::size_t first = 0; first < counts.shards(); first += size) {
    std::vector<char> sent;
    std::vector<std::int64_t> lengths(size);
    for (std::size_t owner = 0; owner < std::min(size, counts.shards() - first); ++owner) {
      const std::int64_t before = std::ssize(sent);
      pack(counts.remove(first + owner), size == 1 ? min_count : 1, sent);
      lengths[owner] = std::ssize(sent) - before;
    }
    pack(unpack(ranks.all_to_all(std::move(sent), lengths)), min_count, frequent);
  }
}

}  // namespace

WordTable count_words(const std::function<BlockReader()>& open, Communicator& ranks, int threads,
                      std::int64_t min_count, std::size_t most_bytes) {
  std::vector<char> frequent;
  for (std::vector<Part> left(1); !left.empty();) {
    const Part part = left.back();
    left.pop_back();
    RankCounts counts(most_bytes);
    ranks.together([&] { count_part(open(), part, threads, counts); });
    if (!ranks.any(counts.is_full())) {
      add_frequent(counts, ranks, min_count, frequent);
      continue;
    }
    constexpr std::uint64_t ways = 4;
    for (std::uint64_t i = 0; i < ways; ++i)
      left.push_back({part.index + i * part.parts, ways * part.parts});
  }

  const WordTable found = unpack(ranks.concatenate(std::exchange(frequent, {})));
  std::vector<std::uint32_t> order(found.size());
  std::iota(order.begin(), order.end(), 0U);
  std::ranges::sort(order, {},
                    [&](std::uint32_t i) { return std::pair(-found.count(i), found.word(i)); });
  WordTable words;
  for (const std::uint32_t i : order)
    words.add(found.word(i), hash_of(found.word(i)), found.count(i));
  return words;
}

}  // namespace shakedown::word2vec
