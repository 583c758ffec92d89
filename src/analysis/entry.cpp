#include "analysis/entry.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "base/units.hpp"
#include "results/results_file.hpp"

namespace shakedown {

double Entry::figure(std::string_view name) const {
  return has(name) ? metric(name)->value() : NAN;
}

double Entry::number(std::string_view setting_name, double otherwise) const {
  return parse_real(setting(setting_name)).value_or(otherwise);
}

bool Entry::is_flagged(const flags::Flag& flag) const {
  return std::ranges::count(result->flags, flag.name) > 0;
}

std::string Entry::work() const {
  // An exchange among more ranks is another job, not the same one with more help.
  return is_exchange() ? result->work_key + " ranks=" + setting("ranks") : result->work_key;
}

std::string Entry::work_apart_from(const std::string& part) const {
  std::vector<std::string> words = split(work(), ' ');
  std::erase_if(words, [&](const std::string& word) { return word.starts_with(part + '='); });
  return join(words, " ");
}

std::string Entry::objection() const {
  if (!passed()) return result->status;
  if (is_flagged(flags::injected_fault)) return "a fault was planted";
  if (is_flagged(flags::target_missed)) return "missed the target";
  if (is_flagged(flags::upper_bound) || (is_flagged(flags::page_cache) && !is_training()))
    return "a cache may have served it";
  return {};
}

std::vector<std::string> Entry::leads() const {
  if (is_training()) return {setting("stop_at").empty() ? "train_seconds" : "seconds_to_target"};
  if (is_search()) return {"accelerators"};
  if (is_exchange()) {
    // A size too small to share out is rounded down to nothing, whose time is that of a call.
    if (number("bytes") == 0 && setting("op") != "barrier") return {};
    constexpr double latency_bound_bytes = 64 << 10;
    const bool moves_much =
        number("bytes") >= latency_bound_bytes && figure("bus_bytes_per_second") > 0;
    return {moves_much ? "bus_bytes_per_second" : "seconds"};
  }
  // A paced read's bytes are only its samples over again.
  if (has("accelerators")) return {"samples_per_second"};
  std::vector<std::string> names;
  for (const Metric& own : result->metrics) {
    if (own.is_headline && own.unit.ends_with("/s")) names.push_back(own.name);
  }
  return names;
}

const Metric* Entry::quality() const {
  const auto found = std::ranges::find_if(
      result->metrics, [](const Metric& own) { return own.is_headline && own.unit == "1"; });
  return is_training() && found != result->metrics.end() ? &*found : nullptr;
}

double Entry::samples_trained(std::size_t repeat) const {
  const auto rate = std::ranges::find_if(
      result->metrics, [](const Metric& own) { return own.is_headline && own.unit == "1/s"; });
  if (rate == result->metrics.end() || !is_training()) return NAN;
  return rate->repeats.at(repeat) * metric("train_seconds")->repeats.at(repeat);
}

std::string Entry::layout() const {
  const auto count = [&](const char* name, const char* noun) {
    return counted(std::llround(number(name)), noun);
  };
  std::vector<std::string> parts;
  if (number("nodes") > 1) parts.push_back(count("nodes", "node"));
  if (is_on_gpu()) {
    parts.push_back(is_flagged(flags::shared_gpu) ? count("ranks", "rank") + " sharing GPUs"
                                                  : count("ranks", "GPU"));
  } else if (is_exchange()) {
    parts.push_back(count("ranks", "rank"));
  } else {
    parts.push_back(count("ranks", "rank") + " × " + count("threads", "thread"));
    parts.push_back(setting("simd"));
  }
  parts.push_back(setting("precision"));
  parts.push_back(setting("via"));
  std::erase(parts, "");
  return join(parts, ", ");
}

const Samples* Entry::samples(std::string_view name) const {
  if (result->axes.empty() && !result->metrics.empty()) read_samples(file->path, *result);
  const auto found = std::ranges::find(result->samples, name, &Samples::name);
  return found == result->samples.end() || found->values.empty() ? nullptr : &*found;
}

void Entry::derive(std::string name, std::string unit, std::vector<double> repeats) const {
  if (std::isfinite(median(repeats)))
    result->metrics.push_back({std::move(name), std::move(unit), std::move(repeats)});
}

bool higher_is_better(const Metric& metric) {
  const std::string& name = metric.name;
  if (metric.unit == "1") return !name.ends_with("loss") && !name.ends_with("rmse");
  return !name.starts_with("cost") && metric.unit.ends_with("/s");
}

double times_worse(const Metric& metric, const Metric& other) {
  if (metric.value() == other.value()) return 1;
  return higher_is_better(metric) ? other.value() / metric.value() : metric.value() / other.value();
}

std::vector<double> scaled(std::vector<double> values, double factor) {
  for (double& value : values) value *= factor;
  return values;
}

std::string family_of(const Entry& entry, std::vector<std::string_view> free) {
  free.insert(free.end(), {"repeats", "save_model", "scratch_dir"});
  std::string key = fmt::format("{}\n{}", entry.system, entry.result->benchmark);
  for (const auto& [name, value] : entry.result->parameters) {
    if (std::ranges::count(free, name) == 0) key += fmt::format("\n{}={}", name, to_text(value));
  }
  return key;
}

}  // namespace shakedown
