// The user's price list. Every price is for one node.
#pragma once

#include <map>
#include <string>

namespace shakedown {

constexpr double hours_in_a_month = 730;

// Rented, leased or bought, a node costs something for each month and for each hour at work.
struct Price {
  bool is_rented = true;
  double per_month = 0;
  double per_busy_hour = 0;
  double busy_hours_per_month = hours_in_a_month;
  double billing_increment_seconds = 0;
  double billing_minimum_seconds = 0;
  std::string terms;  // in words

  [[nodiscard]] double per_hour() const { return per_month / busy_hours_per_month + per_busy_hour; }
  [[nodiscard]] double billed_seconds(double seconds) const;
};

struct PriceList {
  std::string source;  // empty if there is no list
  std::string currency;
  bool is_example = false;
  std::map<std::string, Price> systems;

  // Null if it has none.
  [[nodiscard]] const Price* find(const std::string& label) const;
};

// From a file, or the built-in list of that name.
PriceList read_prices(const std::string& name);

}  // namespace shakedown
