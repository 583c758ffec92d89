#include "benchmarks/health/norm.hpp"

#include "base/statistics.hpp"
#include "harness/fingerprint.hpp"

namespace shakedown::health {
namespace {

Kind kind_of(std::uint64_t hash) { return static_cast<Kind>(hash >> 12); }

// A robust standard deviation of values about the medians of their own sets, as a fraction.
double scatter_within(const std::vector<std::vector<double>>& sets) {
  constexpr double deviation_over_median_distance = 1.4826;  // in a normal distribution
  std::vector<double> distances;
  for (const std::vector<double>& values : sets) {
    const double middle = median(values);
    for (const double value : values) distances.push_back(std::abs(value / middle - 1));
  }
  return deviation_over_median_distance * median(distances);
}

}  // namespace

Kind part_kind(const Member& rank) { return kind_of(fingerprint({rank.hardware})); }

Kind rate_kind(const Member& rank) { return kind_of(fingerprint({rank.hardware, rank.setup})); }

std::vector<Kind> link_kinds(const Fleet& fleet) {
  std::vector<std::uint64_t> of_node;
  for (const std::size_t rank : fleet.leaders())
    of_node.push_back(fingerprint({fleet.ranks[rank].hardware, fleet.link_setup}));
  std::vector<Kind> kinds;
  kinds.reserve(fleet.links.size());
  for (const Link& link : fleet.links)
    kinds.push_back(kind_of(of_node[link.route.from] + of_node[link.route.to]));
  return kinds;
}

Norm norm_of_rates(const std::vector<double>& values, double tolerance, double error) {
  constexpr double deviations = 4;
  constexpr double errors = 5;  // more, since a few tests give only a rough one
  // A wider spread than this is no variation between healthy parts: many of them are sick.
  constexpr double most_widening = 0.1;
  const double for_spread =
      std::clamp(deviations * scatter_within({values}), tolerance, tolerance + most_widening);
  const double usual = median(values);
  const double allowance = std::min(std::max(for_spread, errors * error), widest_tolerance);
  return {usual, usual * (1 - allowance)};
}

double error_of_medians(const std::vector<std::vector<double>>& tests_by_subject) {
  constexpr double median_over_mean = 1.2533;  // their standard errors, in a normal distribution
  const auto tests = static_cast<double>(tests_by_subject.at(0).size());
  // A median lies closer to its own few values than the true middle does.
  return tests < 2 ? 0 : median_over_mean * scatter_within(tests_by_subject) / std::sqrt(tests - 1);
}

Norm norm_of_part(const Quantity& part, std::vector<double> values) {
  // Firmware and kernels keep slightly different amounts. One module of 48 is more than this.
  const double slack = std::string_view(part.name) == memory.name ? 0.015 : 0;
  const double usual = upper_median(std::move(values));
  return {usual, usual * (1 - slack)};
}

double upper_median(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

}  // namespace shakedown::health
