// What is usual among like hardware, and which hardware is alike.
#pragma once

#include <cmath>
#include <cstdint>

#include "benchmarks/health/fleet.hpp"

namespace shakedown::health {

// A hash that a double holds exactly, so that it can be stored beside the figures.
using Kind = std::int64_t;

// Nodes of one kind should have the same parts. How many they do have plays no part in it.
Kind part_kind(const Member& rank);
Kind rate_kind(const Member& rank);
// By link, and the same in both directions.
std::vector<Kind> link_kinds(const Fleet& fleet);

constexpr double widest_tolerance = 0.85;

// The fractions by which a rate may fall short.
struct Tolerances {
  double rank = 0.05;
  double link = 0.25;
};

struct Norm {
  double usual = NAN;
  double least = NAN;  // that a healthy one has
};

// Each needs some values. `error` is the standard error of one, as a fraction of it.
Norm norm_of_rates(const std::vector<double>& values, double tolerance, double error = 0);
Norm norm_of_part(const Quantity& part, std::vector<double> values);

// Of the median of one subject's tests, from the scatter of every subject's own tests.
double error_of_medians(const std::vector<std::vector<double>>& tests_by_subject);

// The greater of the middle two: of two halves that differ, the better shows what is possible.
double upper_median(std::vector<double> values);

}  // namespace shakedown::health
