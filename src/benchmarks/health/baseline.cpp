#include "benchmarks/health/baseline.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "harness/parameters.hpp"
#include "harness/toml_file.hpp"
#include "results/flags.hpp"
#include "results/results_file.hpp"

namespace shakedown::health {
namespace {

std::vector<Parameter> floor_parameters() {
  // A smaller rate was meant in giga or tera, and everything would pass it.
  const auto rate = [](const Quantity& quantity) {
    return Parameter::count(quantity.name, "", 1e6, 9e15, "");
  };
  std::vector<Parameter> all{rate(link_rate),
                             Parameter::bytes(memory.name, "", 1 << 20, 0x1p53, "")};
  std::ranges::transform(rank_rates, std::back_inserter(all), rate);
  for (const Quantity& part : {gpus, network_cards, cores})
    all.push_back(Parameter::count(part.name, "", 0, 1e6, ""));
  return all;
}

void add_floor(Figures& floors, const std::string& key, const toml::node& value) {
  static const std::vector<Parameter> parameters = floor_parameters();
  const std::string place = place_of(value.source()) + ", " + printable(key);
  const auto parameter = std::ranges::find(parameters, name_of_flag(key), &Parameter::name);
  if (parameter == parameters.end()) {
    std::vector<std::string> known(parameters.size());
    std::ranges::transform(parameters, known.begin(), &Parameter::name);
    throw input_error("{}: there is no such figure; {}", place, suggestion(key, known));
  }
  if (!value.is_value()) throw input_error("{}: a floor is one number", place);
  const auto floor = std::get<std::int64_t>(parameter->parse(scalar_text(value, place), place));
  if (!floors.emplace(parameter->name, static_cast<double>(floor)).second)
    throw input_error("{}: it is given twice", place);
}

// The measured values of one stored array, by the kinds in another.
std::map<Kind, std::vector<double>> by_kind(const CaseResult& earlier, const Quantity& quantity,
                                            const char* kinds_name) {
  const auto values = std::ranges::find(earlier.samples, quantity.name, &Samples::name);
  const auto kinds = std::ranges::find(earlier.samples, kinds_name, &Samples::name);
  std::map<Kind, std::vector<double>> grouped;
  if (values == earlier.samples.end() || kinds == earlier.samples.end()) return grouped;
  for (std::size_t i = 0; i < values->values.size(); ++i) {
    if (std::isfinite(values->values[i]))
      grouped[std::llround(kinds->values.at(i))].push_back(values->values[i]);
  }
  return grouped;
}

bool holds(const std::string& hardware, const std::string& part_of_name) {
  return lower_case(hardware).find(part_of_name) != std::string::npos;
}

}  // namespace

Baseline::Baseline(const std::filesystem::path& file, Tolerances tolerances) : file_(file) {
  if (names_toml_file(file.string())) {
    read_floors();
  } else {
    read_earlier_run(tolerances);
  }
}

void Baseline::read_floors() {
  const toml::table document = parse_toml(read_whole_file(file_), file_);
  sections_.emplace_back();
  for (const auto& [key, value] : entries_of(document, "a baseline")) {
    if (!value->is_table()) {
      add_floor(sections_[0].floors, key, *value);
      continue;
    }
    Section& section = sections_.emplace_back();
    section.hardware = lower_case(trim(key));
    for (const auto& [name, floor] : entries_of(*value, key))
      add_floor(section.floors, name, *floor);
  }
}

void Baseline::read_earlier_run(Tolerances tolerances) {
  for (const CaseResult& one : read_results(file_).cases) {
    const bool is_planted = std::ranges::count(one.flags, flags::injected_fault.name) > 0;
    if (one.benchmark == "health" && !is_planted) add_norms(one, tolerances);
  }
  if (earlier_.empty()) {
    throw input_error("--baseline: {} has no finished health case without --inject",
                      file_.string());
  }
}

void Baseline::add_norms(const CaseResult& earlier, Tolerances tolerances) {
  for (const Quantity& rate : rank_rates) {
    for (const auto& [kind, values] : by_kind(earlier, rate, rate_kinds_name))
      earlier_[kind][rate.name] = norm_of_rates(values, tolerances.rank).least;
  }
  for (const auto& [kind, values] : by_kind(earlier, link_rate, link_kinds_name))
    earlier_[kind][link_rate.name] = norm_of_rates(values, tolerances.link).least;
  for (const Quantity& part : node_parts) {
    for (const auto& [kind, values] : by_kind(earlier, part, part_kinds_name))
      earlier_[kind][part.name] = norm_of_part(part, values).least;
  }
}

double Baseline::floor_of(const Quantity& quantity, Kind kind, const std::string& hardware) const {
  double floor = NAN;
  const auto take_from = [&](const Figures& floors) {
    if (const auto found = floors.find(quantity.name); found != floors.end()) floor = found->second;
  };
  if (const auto found = earlier_.find(kind); found != earlier_.end()) take_from(found->second);
  for (const Section& section : sections_) {
    if (holds(hardware, section.hardware)) take_from(section.floors);
  }
  return floor;
}

std::vector<std::string> Baseline::demands_on(const std::string& hardware) const {
  std::vector<std::string> names;
  for (const Section& section : sections_) {
    if (!holds(hardware, section.hardware)) continue;
    for (const auto& [name, floor] : section.floors) names.push_back(name);
  }
  return names;
}

void Baseline::require_relevance(const std::vector<Member>& ranks) const {
  const auto is_covered = [&](const Member& rank) {
    return earlier_.contains(rate_kind(rank)) || !demands_on(rank.hardware).empty();
  };
  if (!is_given() || std::ranges::any_of(ranks, is_covered)) return;
  throw input_error(
      "--baseline: {} has no figures for {}{}", file_.string(), ranks[0].hardware,
      earlier_.empty() ? "" : " with " + ranks[0].setup + "; run as that file's command did");
}

}  // namespace shakedown::health
