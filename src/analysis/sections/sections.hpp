// Each part of a report, from a study. One that has nothing to say comes back empty.
#pragma once

#include <span>

#include "analysis/document.hpp"
#include "analysis/study.hpp"

namespace shakedown {

// More than this would be a tangle. The tables have everything.
constexpr std::size_t most_lines = 12;
constexpr std::size_t most_bars = 24;
constexpr std::size_t most_charts_of_a_kind = 4;

Section side_by_side_section(const Study& study);
Section cost_section(const Study& study);
Section scaling_section(const Study& study);
Section learning_section(const Study& study);
Section roofline_section(const Study& study);
Section bandwidth_section(const Study& study);
Section storage_section(const Study& study);
Section depth_section(const Study& study);
Section device_section(const Study& study);
Section health_section(const Study& study);
Section trust_section(const Study& study);
Section inventory_section(const Study& study);

// Without `all`, only the sections that are more than charts and the runs' own tables.
Document document_of(const Study& study, bool all);

// The first `most` items. If there were more, `note` says so.
template <class Item>
void keep_first(std::vector<Item>& items, std::size_t most, std::string& note) {
  if (items.size() <= most) return;
  note += " Only " + std::to_string(most) + " of " + std::to_string(items.size()) + " are drawn.";
  items.erase(items.begin() + static_cast<std::ptrdiff_t>(most), items.end());
}

template <class Items>
auto first_few(const Items& items) {
  return std::span(items).first(std::min(items.size(), most_charts_of_a_kind));
}

// The same for standings, best first. Where there are too many, each system's best stands for it.
void keep_best(std::vector<Standing>& standings, std::size_t most, std::string& note);

// The first entry of each group.
Entries firsts_of(const std::vector<Entries>& groups);

// Why it is not ranked, and its flags.
std::string remarks_on(const Standing& standing);

// A sentence to add if any of them is flagged; otherwise nothing.
std::string caveat_for(const Entries& entries);

}  // namespace shakedown
