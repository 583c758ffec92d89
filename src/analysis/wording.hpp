// Names and rounded numbers, for sentences, tables and charts.
#pragma once

#include "analysis/entry.hpp"

namespace shakedown {

// Three digits and a unit: "4.2 min", "12.3 GB/s". "-" if it is not a number.
std::string rounded(double value, std::string_view unit);
std::string money(double amount, std::string_view currency);
std::string percent(double fraction);
// "2.4×".
std::string times(double ratio);
// Half the range of the repeats, or "-" if there is only one.
std::string spread_of(const Metric& metric);
// "training time" for train_seconds.
std::string plain_name(const std::string& metric);
// "a, b and c". Past `most` of them, the rest are counted.
std::string listed(std::vector<std::string> items, std::size_t most = 4);

// For each entry its label, and just enough of its settings to tell it from the others.
// The setting `ignored` is never among them.
std::vector<std::string> names_of(const Entries& entries, std::string_view ignored = {});
// For each entry its benchmark, and just enough of its work to tell that from the others'.
std::vector<std::string> titles_of(const Entries& entries);
// The whole of its work: "rows 1M, depth 6, ...".
std::string work_in_words(const Entry& entry);

}  // namespace shakedown
