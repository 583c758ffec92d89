#include "analysis/wording.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "base/units.hpp"

namespace shakedown {
namespace {

// In the order in which they are worth mentioning.
using Traits = std::vector<std::pair<std::string, std::string>>;

std::string three_digits(double value) {
  return std::abs(value) >= 999.5 ? fmt::format("{:.0f}", value) : fmt::format("{:.3g}", value);
}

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
    for (const auto& [name, value] : own) {
      if (std::ranges::count(order, name) == 0) order.push_back(name);
    }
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

std::string rounded(double value, std::string_view unit) {
  if (!std::isfinite(value)) return "-";
  if (unit == "1") return format_quantity(value, unit);
  if (unit == "s" && value >= 3600) return three_digits(value / 3600) + " h";
  if (unit == "s" && value >= 120) return three_digits(value / 60) + " min";
  const std::string exact = format_quantity(value, unit);
  const std::size_t space = exact.find(' ');
  return three_digits(parse_real(exact.substr(0, space)).value_or(NAN)) + exact.substr(space);
}

std::string money(double amount, std::string_view currency) {
  if (!std::isfinite(amount)) return "-";
  const int zeros = amount > 0 ? static_cast<int>(-std::floor(std::log10(amount))) : 0;
  return std::string(trim(fmt::format("{:.{}f} {}", amount, std::max(2, zeros + 2), currency)));
}

std::string percent(double fraction) {
  if (!std::isfinite(fraction)) return "-";
  return fmt::format("{:.{}f}%", 100 * fraction, std::abs(fraction) < 0.0995 ? 1 : 0);
}

std::string times(double ratio) {
  if (!std::isfinite(ratio)) return "-";
  return (ratio < 10 ? fmt::format("{:.2f}", ratio) : three_digits(ratio)) + "×";
}

std::string spread_of(const Metric& metric) {
  return metric.repeats.size() < 2 ? "-" : "±" + percent(relative_spread(metric.repeats) / 2);
}

std::string plain_name(const std::string& metric) {
  static const std::map<std::string, std::string> known{
      {"train_seconds", "training time"},
      {"seconds_to_target", "time to the target"},
      {"seconds", "latency"},
      {"bus_bytes_per_second", "bus bandwidth"},
      {"triad_bytes_per_second", "memory bandwidth"},
      {"read_bytes_per_second", "read bandwidth"},
      {"write_bytes_per_second", "write bandwidth"}};
  if (known.contains(metric)) return known.at(metric);
  const std::vector<std::string> words = split(metric, '_');
  return words.size() == 3 && words[0] == "gemm" ? words[1] + " matrix products" : join(words, " ");
}

std::string listed(std::vector<std::string> items, std::size_t most) {
  if (items.size() > most + 1) {
    const std::size_t rest = items.size() - most;
    items.resize(most);
    items.push_back(fmt::format("{} more", rest));
  }
  if (items.size() < 2) return join(items, "");
  return join({items.begin(), items.end() - 1}, ", ") + " and " + items.back();
}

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
