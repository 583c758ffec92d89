// Rounded numbers, figures' names and lists, for sentences, tables and charts.
#pragma once

#include "results/results.hpp"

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

}  // namespace shakedown
