#include "analysis/naming.hpp"

#include <fmt/format.h>

#include "analysis/wording.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace shakedown {
namespace {

// In the order in which they are worth mentioning.
using Traits = std::vector<std::pair<std::string, std::string>>;

std::string phrase(std::string name, const std::string& value) {
  const auto count = parse_count(value);
  if (count && (name == "ranks" || name == "threads" || name == "nodes" || name == "accelerators"))
    return counted(*count, name.substr(0, name.size() - 1));
  if (count && name == "bytes") return rounded(static_cast<double>(*count), "B");
  if (name == "device") return value == "cuda" ? "GPU" : "CPU";
  for (const char* obvious :
       {"", "simd", "precision", "op", "model", "workload", "accelerator", "file"}) {
    if (name == obvious) return value;
  }
  std::ranges::replace(name, '_', ' ');
  const bool is_whole = count && value == std::to_string(*count);
  return name + ' ' + (is_whole ? format_count(*count) : value);
}

// Adds to `names`, where some are the same, the traits that tell those apart.
void tell_apart(std::vector<std::string>& names, const std::vector<Traits>& traits) {
  std::vector<std::string> order;
  for (const Traits& own : traits) {
    for (const auto& [name, value] : own) add_once(order, name);
  }
  std::vector<std::size_t> places(names.size());
  std::iota(places.begin(), places.end(), 0);
  for (const std::string& name : order) {
    const auto mention = [&](std::size_t i) {
      const auto own = std::ranges::find(traits[i], name, &Traits::value_type::first);
      return own == traits[i].end() ? "" : ", " + phrase(name, own->second);
    };
    for (const auto& alike : grouped(places, [&](std::size_t i) { return names[i]; })) {
      if (alike.size() == 1) std::erase(places, alike[0]);
      if (alike.size() == 1 || grouped(alike, mention).size() == 1) continue;
      for (const std::size_t i : alike) names[i] += mention(i);
    }
  }
}

void add_settings(Traits& traits, const Entry& entry, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (!entry.setting(name).empty()) traits.emplace_back(name, entry.setting(name));
  }
}

Traits setting_traits(const Entry& entry) {
  Traits traits;
  add_settings(traits, entry, {"device", "precision", "via", "ranks", "threads", "simd", "nodes"});
  for (const auto& [name, value] : entry.result->parameters) {
    if (name != "repeats") traits.emplace_back(name, to_text(value));
  }
  traits.emplace_back("file", entry.file->path);
  traits.emplace_back("case", std::to_string(entry.result->index));
  return traits;
}

// A fingerprint of the data says least, so it comes last.
Traits work_traits(const Entry& entry) {
  Traits traits;
  for (const std::string& word : split(entry.work(), ' ')) {
    const std::size_t sign = word.find('=');
    if (sign != std::string::npos) {
      traits.emplace_back(word.substr(0, sign), word.substr(sign + 1));
    } else if (word != entry.result->benchmark) {
      traits.emplace_back("", word);
    }
  }
  std::ranges::stable_partition(traits, [](const auto& trait) { return trait.first != "data"; });
  return traits;
}

// `describe` gives the names of a group of entries; they come back in the order of `entries`.
template <class KeyOf, class Describe>
std::vector<std::string> named_by_group(const Entries& entries, const KeyOf& key_of,
                                        const Describe& describe) {
  std::map<const Entry*, std::string> found;
  for (const Entries& group : grouped(entries, key_of)) {
    std::vector<std::string> names;
    std::vector<Traits> traits;
    for (const Entry* entry : group) describe(*entry, names, traits);
    tell_apart(names, traits);
    for (std::size_t i = 0; i < group.size(); ++i) found[group[i]] = names[i];
  }
  std::vector<std::string> names;
  for (const Entry* entry : entries) names.push_back(found[entry]);
  return names;
}

}  // namespace

std::vector<std::string> names_of(const Entries& entries, std::string_view ignored) {
  std::vector<std::string> names = named_by_group(
      entries, [](const Entry* entry) { return entry->system; },
      [&](const Entry& entry, auto& starts, auto& traits) {
        starts.emplace_back();
        traits.push_back(setting_traits(entry));
        std::erase_if(traits.back(), [&](const auto& trait) { return trait.first == ignored; });
      });
  for (std::size_t i = 0; i < names.size(); ++i) {
    names[i] = entries[i]->label + (names[i].empty() ? "" : " (" + names[i].substr(2) + ')');
  }
  return names;
}

std::vector<std::string> titles_of(const Entries& entries) {
  return named_by_group(
      entries, [](const Entry* entry) { return entry->result->benchmark; },
      [](const Entry& entry, auto& starts, auto& traits) {
        Traits kind;
        add_settings(kind, entry, {"op", "model", "workload", "accelerator"});
        std::string& start = starts.emplace_back(entry.result->benchmark);
        for (const auto& [name, value] : kind)
          start = name == "op" ? value : fmt::format("{} {}", start, value);
        if (entry.is_exchange()) {
          start += fmt::format(" of {} on {}", phrase("bytes", entry.setting("bytes")),
                               phrase("ranks", entry.setting("ranks")));
        }
        traits.push_back(work_traits(entry));
      });
}

std::string work_in_words(const Entry& entry) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : work_traits(entry)) {
    if (name != "data") parts.push_back(phrase(name, value));
  }
  return join(parts, ", ");
}

}  // namespace shakedown
