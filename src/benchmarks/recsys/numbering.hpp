// Gives keys the numbers 0, 1, 2 and so on, in the order in which they are first seen.
#pragma once

#include <bit>
#include <cstdint>
#include <vector>

namespace shakedown::recsys {

template <class Key>
class Numbering {
 public:
  static constexpr std::uint32_t absent = ~0U;

  Numbering() : Numbering(8) {}
  explicit Numbering(std::size_t expected) { rebuild(expected); }

  [[nodiscard]] const std::vector<Key>& keys() const { return keys_; }
  [[nodiscard]] std::uint32_t find(Key key) const { return cells_[cell_of(key)].number; }

  std::uint32_t add(Key key) {
    Cell& cell = cells_[cell_of(key)];
    if (cell.number != absent) return cell.number;
    const auto number = static_cast<std::uint32_t>(keys_.size());
    cell = {key, number};
    keys_.push_back(key);
    if (2 * keys_.size() > cells_.size()) rebuild(keys_.size());
    return number;
  }

 private:
  struct Cell {
    Key key = 0;
    std::uint32_t number = absent;
  };

  [[nodiscard]] std::size_t cell_of(Key key) const {
    std::size_t at = key * 0x9E3779B97F4A7C15ULL >> shift_;
    while (cells_[at].number != absent && cells_[at].key != key)
      at = (at + 1) & (cells_.size() - 1);
    return at;
  }

  void rebuild(std::size_t expected) {
    cells_.assign(std::bit_ceil(2 * expected + 2), Cell{});
    shift_ = 64 - std::countr_zero(cells_.size());
    for (std::uint32_t i = 0; i < keys_.size(); ++i) cells_[cell_of(keys_[i])] = {keys_[i], i};
  }

  std::vector<Cell> cells_;
  std::vector<Key> keys_;
  int shift_ = 0;
};

}  // namespace shakedown::recsys
