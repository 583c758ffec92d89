// One case of one file, and what its figures mean. Kinds of case are told apart by the figures
// that they have, never by their benchmark's name.
#pragma once

#include <optional>

#include "results/flags.hpp"
#include "results/results.hpp"

namespace shakedown {

struct ResultsFile {
  std::string path;
  Results results;
};

struct Entry {
  const ResultsFile* file;
  CaseResult* result;
  std::string label;
  std::size_t system;  // numbers the labels, in the order given

  [[nodiscard]] const Metric* metric(std::string_view name) const {
    return result->find_metric(name);
  }
  [[nodiscard]] bool has(std::string_view name) const { return metric(name) != nullptr; }
  // NaN if it is absent.
  [[nodiscard]] double figure(std::string_view name) const;
  [[nodiscard]] std::string setting(std::string_view name) const {
    return text_of(result->parameters, name);
  }
  [[nodiscard]] std::string detail(std::string_view name) const {
    return text_of(result->details, name);
  }
  [[nodiscard]] double number(std::string_view setting, double otherwise = 1) const;
  [[nodiscard]] bool is_flagged(const flags::Flag& flag) const;

  [[nodiscard]] bool passed() const { return result->status == "passed"; }
  [[nodiscard]] bool is_on_gpu() const { return setting("device") == "cuda"; }
  [[nodiscard]] bool is_training() const { return has("train_seconds"); }
  [[nodiscard]] bool is_exchange() const { return has("bus_bytes_per_second"); }
  [[nodiscard]] bool is_search() const { return setting("accelerators") == "max"; }

  // Entries may be set against each other only if this is the same, and not empty.
  [[nodiscard]] std::string work() const;
  // The same for entries whose work differs only in that part of it.
  [[nodiscard]] std::string work_apart_from(const std::string& part) const;
  // Why its figures cannot stand against those of others. Empty if they can.
  [[nodiscard]] std::string objection() const;
  // The names of the figures that it is judged by.
  [[nodiscard]] std::vector<std::string> leads() const;
  // Of a trained model; null for anything else.
  [[nodiscard]] const Metric* quality() const;
  // Of one repeat of a training, by its own rate.
  [[nodiscard]] double samples_trained(std::size_t repeat = 0) const;
  // "2 nodes, 8 ranks × 16 threads, avx512, fp32".
  [[nodiscard]] std::string layout() const;

  // Reads them from the file the first time. Null if the case has none of that name.
  [[nodiscard]] const Samples* samples(std::string_view name) const;

  void derive(std::string name, std::string unit, std::vector<double> repeats) const;
};

using Entries = std::vector<const Entry*>;

bool higher_is_better(const Metric& metric);

// How many times worse `metric` is than `other`: under 1 if it is better.
double times_worse(const Metric& metric, const Metric& other);

std::vector<double> scaled(std::vector<double> values, double factor);

// In the order in which each key first appears.
template <class Items, class KeyOf>
auto grouped(const Items& items, const KeyOf& key_of) {
  std::vector<std::vector<typename Items::value_type>> groups;
  std::map<std::decay_t<decltype(key_of(*items.begin()))>, std::size_t> places;
  for (const auto& item : items) {
    const auto [place, is_new] = places.emplace(key_of(item), groups.size());
    if (is_new) groups.emplace_back();
    groups[place->second].push_back(item);
  }
  return groups;
}

template <class Wanted>
Entries those(Entries entries, const Wanted& wanted) {
  std::erase_if(entries, [&](const Entry* entry) { return !wanted(*entry); });
  return entries;
}

// The same for entries of one system and benchmark whose settings differ only in `free` ones.
std::string family_of(const Entry& entry, std::vector<std::string_view> free);

}  // namespace shakedown
