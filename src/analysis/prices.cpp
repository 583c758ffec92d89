#include "analysis/prices.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/wording.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "harness/built_in_inputs.hpp"
#include "harness/toml_file.hpp"

namespace shakedown {
namespace {

std::string place_of_key(const toml::node& node, const std::string& key) {
  return place_of(node.source()) + ", " + printable(key);
}

void require_known(const toml::node& node, const std::string& key,
                   const std::vector<std::string>& known) {
  if (std::ranges::count(known, key) == 0)
    throw input_error("{}: unknown key; {}", place_of_key(node, key), suggestion(key, known));
}

// A way to pay: the key that chooses it, and then the others that go with it.
const std::vector<std::vector<std::string>>& plans() {
  static const std::vector<std::vector<std::string>> all{
      {"price_per_hour", "billing_increment_seconds", "billing_minimum_seconds"},
      {"price_per_month", "setup_fee", "contract_months", "busy_hours_per_month"},
      {"purchase_price", "lifetime_years", "power_watts", "price_per_kwh", "busy_hours_per_month"}};
  return all;
}

double amount_of(const toml::node& node, const std::string& key) {
  const double amount = node.is_number() ? node.value_or<double>(NAN) : NAN;
  if (!std::isfinite(amount)) {
    throw input_error("{}: give a number such as 1250.50, with no quotes, unit or currency sign",
                      place_of_key(node, key));
  }
  const bool divides =
      key == "contract_months" || key == "lifetime_years" || key == "busy_hours_per_month";
  if (amount < 0 || (divides && amount == 0))
    throw input_error("{}: it must be {}", place_of_key(node, key),
                      divides ? "over 0" : "0 or more");
  if (key == "busy_hours_per_month" && amount > hours_in_a_month)
    throw input_error("{}: a month has {} hours", place_of_key(node, key), hours_in_a_month);
  return amount;
}

// The numbers of one system, all of which belong to one plan.
class Terms {
 public:
  Terms(const toml::node& table, const std::string& label)
      : place_(fmt::format("{}, system {}", place_of(table.source()), excerpt(label))) {
    std::vector<std::string> known;
    for (const auto& plan : plans()) known.insert(known.end(), plan.begin(), plan.end());
    for (const auto& [key, node] : entries_of(table, "a system")) {
      if (node->is_table()) continue;
      require_known(*node, key, known);
      amounts_[key] = amount_of(*node, key);
    }
    const auto plan = std::ranges::find_if(plans(), [&](const auto& keys) { return has(keys[0]); });
    if (plan == plans().end())
      throw input_error("{}: give price_per_hour, price_per_month or purchase_price", place_);
    for (const auto& [key, amount] : amounts_) {
      if (std::ranges::count(*plan, key) == 0)
        throw input_error("{}: {} does not go with {}", place_, key, plan->front());
    }
  }

  [[nodiscard]] bool has(const std::string& key) const { return amounts_.contains(key); }
  [[nodiscard]] double get(const std::string& key, double otherwise = 0) const {
    return has(key) ? amounts_.at(key) : otherwise;
  }
  [[nodiscard]] double need(const std::string& key, std::string_view wanted_by) const {
    if (!has(key)) throw input_error("{}: {} needs {} too", place_, wanted_by, key);
    return amounts_.at(key);
  }

 private:
  std::string place_;
  std::map<std::string, double> amounts_;
};

Price rented(const Terms& terms, const std::string& currency) {
  Price price;
  price.per_busy_hour = terms.get("price_per_hour");
  price.billing_increment_seconds = terms.get("billing_increment_seconds");
  price.billing_minimum_seconds = terms.get("billing_minimum_seconds");
  price.terms = money(price.per_busy_hour, currency) + " an hour";
  if (price.billing_increment_seconds > 0)
    price.terms += ", in steps of " + rounded(price.billing_increment_seconds, "s");
  if (price.billing_minimum_seconds > 0)
    price.terms += ", for at least " + rounded(price.billing_minimum_seconds, "s");
  return price;
}

Price dedicated(const Terms& terms, const std::string& currency) {
  Price price;
  price.is_rented = false;
  if (terms.has("price_per_month")) {
    price.per_month = terms.get("price_per_month");
    price.terms = money(price.per_month, currency) + " a month";
    if (const double fee = terms.get("setup_fee"); fee > 0) {
      const double months = terms.need("contract_months", "setup_fee");
      price.per_month += fee / months;
      price.terms += fmt::format(", and {} over {:g} months", money(fee, currency), months);
    }
  } else {
    const double years = terms.need("lifetime_years", "purchase_price");
    const double watts = terms.need("power_watts", "purchase_price");
    const double per_kwh = watts > 0 ? terms.need("price_per_kwh", "power_watts") : 0;
    price.per_month = terms.get("purchase_price") / (12 * years);
    price.per_busy_hour = watts / 1000 * per_kwh;
    price.terms = fmt::format("{} over {:g} years, and {:g} W at {} a kWh",
                              money(terms.get("purchase_price"), currency), years, watts,
                              money(per_kwh, currency));
  }
  price.busy_hours_per_month = terms.get("busy_hours_per_month", hours_in_a_month);
  price.terms += fmt::format("; busy {:g} hours a month", price.busy_hours_per_month);
  return price;
}

// TOML takes [systems.m5.xlarge] for a table within a table, so such names are joined up again.
void add_system(PriceList& list, const std::string& label, const toml::node& table) {
  const auto entries = entries_of(table, "a system, such as [systems.NAME],");
  bool has_terms = entries.empty();
  for (const auto& [key, node] : entries) {
    if (node->is_table()) add_system(list, fmt::format("{}.{}", label, key), *node);
    has_terms |= !node->is_table();
  }
  if (!has_terms) return;
  const Terms terms(table, label);
  const auto plan = terms.has("price_per_hour") ? rented : dedicated;
  if (!list.systems.emplace(label, plan(terms, list.currency)).second)
    throw input_error("{}: it is given twice", place_of_key(table, label));
}

std::string text_of_list(const std::string& name) {
  for (const BuiltInInput& input : built_in_inputs()) {
    if (input.path == "prices/" + name + ".toml" && !std::filesystem::is_regular_file(name))
      return std::string(input.text);
  }
  return read_whole_file(name);
}

}  // namespace

double Price::billed_seconds(double seconds) const {
  const double step = billing_increment_seconds;
  return std::max(step > 0 ? std::ceil(seconds / step) * step : seconds, billing_minimum_seconds);
}

const Price* PriceList::find(const std::string& label) const {
  const auto found = systems.find(label);
  return found == systems.end() ? nullptr : &found->second;
}

PriceList read_prices(const std::string& name) {
  const toml::table document = parse_toml(text_of_list(name), name);
  PriceList list;
  list.source = name;
  for (const auto& [key, node] : entries_of(document, "a price list")) {
    require_known(*node, key, {"currency", "example", "systems"});
    if (key == "currency" && !node->is_string())
      throw input_error("{}: give a text, such as \"EUR\"", place_of_key(*node, key));
    if (key == "example" && !node->is_boolean())
      throw input_error("{}: give true or false", place_of_key(*node, key));
  }
  list.currency = document["currency"].value_or("");
  list.is_example = document["example"].value_or(false);
  if (const toml::node* systems = document.get("systems")) {
    for (const auto& [label, table] : entries_of(*systems, "systems, as in [systems.NAME],"))
      add_system(list, label, *table);
  }
  if (list.systems.empty())
    throw input_error("{} has no prices; give each label a table [systems.LABEL]", name);
  return list;
}

}  // namespace shakedown
