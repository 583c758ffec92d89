// Any number of results files, as one list of entries.
#pragma once

#include <deque>

#include "analysis/entry.hpp"

namespace shakedown {

// Its entries point into it, so it stays where it was made.
class Runs {
 public:
  explicit Runs(std::vector<ResultsFile> given);
  Runs(const Runs&) = delete;
  Runs& operator=(const Runs&) = delete;

  std::vector<ResultsFile> files;
  std::vector<std::string> labels;  // each once: the systems
  Entries entries;

 private:
  std::deque<Entry> held_;
};

// "complete", or "interrupted, 3 of 10 cases".
std::string status_in_words(const Results& results);
bool is_unfinished(const Results& results);

// The texts of a column of the table of ranks, each once, in the order of the ranks.
std::vector<std::string> values_over_ranks(const Results& results, std::string_view column);

}  // namespace shakedown
