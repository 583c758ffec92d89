// Words with their counts, numbered in the order in which they came. A compact open hash table:
// the standard one takes several times the memory, and a cache miss more for each word.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace shakedown::word2vec {

inline std::uint64_t hash_of(std::string_view word) { return std::hash<std::string_view>()(word); }

class WordTable {
 public:
  static constexpr std::uint32_t absent = 0xFFFFFFFF;

  [[nodiscard]] std::size_t size() const { return counts_.size(); }
  [[nodiscard]] std::string_view word(std::size_t index) const {
    return {text_.data() + starts_[index], starts_[index + 1] - starts_[index]};
  }
  [[nodiscard]] std::int64_t count(std::size_t index) const { return counts_[index]; }
  // With what its arrays may take as they grow.
  [[nodiscard]] std::size_t bytes() const {
    return 3 * (text_.size() + 16 * size()) / 2 + slots_.size() * sizeof(Slot);
  }

  [[nodiscard]] std::uint32_t find(std::string_view wanted, std::uint64_t hash) const {
    return slots_[slot_of(wanted, hash)].index;
  }
  [[nodiscard]] std::uint32_t find(std::string_view wanted) const {
    return find(wanted, hash_of(wanted));
  }

  void add(std::string_view added, std::uint64_t hash, std::int64_t count) {
    Slot& slot = slots_[slot_of(added, hash)];
    if (slot.index != absent) {
      counts_[slot.index] += count;
      return;
    }
    slot = {static_cast<std::uint32_t>(hash), static_cast<std::uint32_t>(size())};
    text_ += added;
    starts_.push_back(text_.size());
    counts_.push_back(count);
    if (3 * size() > 2 * slots_.size()) grow();
  }

 private:
  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t index = absent;
  };

  [[nodiscard]] std::size_t slot_of(std::string_view wanted, std::uint64_t hash) const {
    const auto low = static_cast<std::uint32_t>(hash);
    for (std::size_t place = low;; ++place) {
      const Slot& slot = slots_[place & (slots_.size() - 1)];
      if (slot.index == absent || (slot.hash == low && word(slot.index) == wanted))
        return place & (slots_.size() - 1);
    }
  }

  void grow() {
    std::vector<Slot> larger(2 * slots_.size());
    for (const Slot& slot : slots_) {
      if (slot.index == absent) continue;
      std::size_t place = slot.hash;
      while (larger[place & (larger.size() - 1)].index != absent) ++place;
      larger[place & (larger.size() - 1)] = slot;
    }
    slots_ = std::move(larger);
  }

  std::vector<Slot> slots_ = std::vector<Slot>(16);
  std::string text_;
  std::vector<std::size_t> starts_{0};
  std::vector<std::int64_t> counts_;
};

}  // namespace shakedown::word2vec
