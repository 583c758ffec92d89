// A run's results in memory: what the file holds, and all that a report may use.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/statistics.hpp"
#include "base/value.hpp"

namespace shakedown {

constexpr std::int64_t schema_version = 1;

// In base units: "s", "B", "1/s", or "1" for counts and fractions.
struct Metric {
  std::string name;
  std::string unit;
  std::vector<double> repeats;
  bool is_headline = false;

  [[nodiscard]] double value() const { return median(repeats); }
};

// Raw samples, row-major over the named axes of their case.
struct Samples {
  std::string name;
  std::string unit;
  std::vector<std::string> axes;
  std::vector<double> values;
};

struct CaseResult {
  std::int64_t index = 0;
  std::string benchmark;
  std::string status;   // passed, failed or interrupted
  std::string message;  // why it did not pass
  std::string work_key;
  std::vector<std::string> flags;
  Attributes parameters;
  Attributes details;  // findings that are not numbers, such as a model's hash
  std::vector<Metric> metrics;
  std::map<std::string, std::vector<std::int64_t>> axes;
  std::vector<Samples> samples;

  // Null if it is absent.
  [[nodiscard]] const Metric* find_metric(std::string_view name) const {
    const auto found = std::ranges::find(metrics, name, &Metric::name);
    return found == metrics.end() ? nullptr : &*found;
  }
};

struct Results {
  Attributes run;
  Attributes environment;
  std::vector<Attributes> ranks;  // all with the same names
  std::vector<CaseResult> cases;
};

}  // namespace shakedown
