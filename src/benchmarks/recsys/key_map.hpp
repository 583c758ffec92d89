// Which row of which embedding table an example's keys stand for.
#pragma once

#include "benchmarks/recsys/click_log.hpp"
#include "benchmarks/recsys/numbering.hpp"
#include "data/batch_feed.hpp"
#include "harness/parameters.hpp"

namespace shakedown::recsys {

struct Slot {
  std::uint32_t first_row = 0;  // in its table
  std::uint32_t rows = 0;
  // Of a file, the keys seen in its start. They have the first rows, and all others share the rest.
  Numbering<std::uint64_t> known;
};

// The slots of one table. The deep one has each key's; the wide one has two, each for two keys.
class KeyMap {
 public:
  enum class Kind : std::uint8_t { deep, wide };

  // For the generator, whose keys are row numbers.
  KeyMap(Kind kind, const Settings& settings);
  // Sized from how often the start of a file shows a new key.
  KeyMap(Kind kind, const Settings& settings, const LogStart& start);

  [[nodiscard]] const std::vector<Slot>& slots() const { return slots_; }
  [[nodiscard]] std::size_t rows() const { return slots_.back().first_row + slots_.back().rows; }
  // About how many a batch of `samples` needs.
  [[nodiscard]] double distinct_rows(std::size_t samples) const;

  // Row r is on rank r mod `ranks`, so that skewed keys and few slots still spread evenly.
  [[nodiscard]] BatchKeys keys_of(const std::vector<Example>& examples, int ranks) const;

 private:
  [[nodiscard]] std::uint64_t key_of(const Example& example, std::size_t slot) const;
  void add_slot(Slot slot, double rows, const Settings& settings);

  Kind kind_;
  std::vector<Slot> slots_;
};

}  // namespace shakedown::recsys
