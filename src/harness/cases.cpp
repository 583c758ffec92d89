#include "harness/cases.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "base/units.hpp"

namespace shakedown {
namespace {

namespace fs = std::filesystem;

template <class Named>
std::vector<std::string> names_of(const Named& items) {
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const auto& item : items) names.push_back(item.name);
  return names;
}

void require_known(const Assignment& assignment, const std::vector<const Benchmark*>& benchmarks) {
  const bool is_flag = assignment.place.starts_with("--");
  std::vector<std::string> known;
  for (const Benchmark* benchmark : benchmarks) {
    if (benchmark->find_parameter(assignment.name) != nullptr) return;
    for (const Parameter& parameter : benchmark->parameters) {
      known.push_back(is_flag ? flag_of(parameter.name) : parameter.name);
    }
  }
  throw input_error("{}: unknown parameter; {}", assignment.place,
                    suggestion(is_flag ? assignment.place : assignment.name, known));
}

struct Axis {
  const Parameter* parameter;
  std::vector<Value> values;
};

// Replaces any earlier values of the same parameter. Relative paths start from `folder`.
void assign(std::vector<Axis>& axes, const Benchmark& benchmark, const Assignment& assignment,
            const fs::path& folder) {
  const Parameter* parameter = benchmark.find_parameter(assignment.name);
  if (parameter == nullptr) return;
  Axis axis{parameter, {}};
  for (const std::string& text : assignment.texts) {
    const bool is_path =
        parameter->is_path() || (parameter->kind == Parameter::Kind::word && names_toml_file(text));
    const bool is_list = parameter->takes_lists() && !text.empty() && !is_path;
    for (const std::string& item : is_list ? split(text, ',') : std::vector{text}) {
      if (is_list && parameter->kind != Parameter::Kind::choice && item != text &&
          item.size() > 1 && item.starts_with('0') && item.find('.') == std::string::npos) {
        throw input_error("{}: commas separate the values of a list; write {} without them",
                          assignment.place, excerpt(text));
      }
      Value value = parameter->parse(item, assignment.place);
      if (is_path) value = (folder / item).string();
      axis.values.push_back(std::move(value));
    }
  }
  if (parameter->kind == Parameter::Kind::input_paths) {
    std::vector<std::string> paths(axis.values.size());
    std::ranges::transform(axis.values, paths.begin(), to_text);
    axis.values = {join(paths, "\n")};
  }
  std::erase_if(axes, [&](const Axis& earlier) { return earlier.parameter == parameter; });
  axes.push_back(std::move(axis));
}

void add_combinations(std::vector<Case>& cases, const Benchmark& benchmark,
                      std::span<const Axis> axes, Settings settings) {
  if (axes.empty()) {
    benchmark.resolve(settings);
    for (Settings& point : benchmark.points ? benchmark.points(settings) : std::vector{settings}) {
      if (cases.size() == most_cases) throw input_error("more than {} cases", most_cases);
      cases.push_back({std::ssize(cases), &benchmark, std::move(point)});
    }
    return;
  }
  settings.given.insert(axes[0].parameter->name);
  for (const Value& value : axes[0].values) {
    settings.values[axes[0].parameter->name] = value;
    add_combinations(cases, benchmark, axes.subspan(1), settings);
  }
}

Settings defaults_of(const Benchmark& benchmark) {
  Settings settings;
  for (const Parameter& parameter : benchmark.parameters) {
    if (parameter.fallback.empty()) continue;
    settings.values[parameter.name] = parameter.parse(parameter.fallback, parameter.name);
  }
  return settings;
}

// Cases that name the same output each get their own: model.json becomes model-0.json.
void separate_outputs(std::vector<Case>& cases) {
  std::map<fs::path, int> uses;
  for (const Case& one : cases) {
    for (const fs::path& path : one.paths(Parameter::Kind::output_path)) ++uses[path];
  }
  for (Case& one : cases) {
    for (const Parameter& parameter : one.benchmark->parameters) {
      fs::path path = one.settings.text(parameter.name);
      if (parameter.kind != Parameter::Kind::output_path || uses[path] < 2) continue;
      path.replace_filename(
          fmt::format("{}-{}{}", path.stem().string(), one.index, path.extension().string()));
      one.settings.values[parameter.name] = path.string();
    }
  }
}

}  // namespace

std::string Case::title() const {
  std::string text = benchmark->name;
  for (const Parameter& parameter : benchmark->parameters) {
    if (!settings.given.contains(parameter.name) || !settings.has(parameter.name)) continue;
    text += fmt::format(" {}={}", parameter.name,
                        parameter.text_of(settings.values.at(parameter.name)));
  }
  return text;
}

std::vector<fs::path> Case::paths(Parameter::Kind kind) const {
  std::vector<fs::path> found;
  for (const Parameter& parameter : benchmark->parameters) {
    if (parameter.kind == kind && settings.has(parameter.name)) {
      std::ranges::copy(settings.paths(parameter.name), std::back_inserter(found));
    }
  }
  return found;
}

const Benchmark& find_benchmark(std::span<const Benchmark> benchmarks, const std::string& name,
                                const std::string& place) {
  const auto found = std::ranges::find(benchmarks, name, &Benchmark::name);
  if (found != benchmarks.end()) return *found;
  throw input_error("{}: no benchmark {}; {}", place, excerpt(name),
                    suggestion(name, names_of(benchmarks)));
}

Suite find_suite(std::span<const Benchmark> benchmarks, const std::string& target) {
  std::vector<std::string> known = names_of(benchmarks);
  if (std::ranges::count(known, target) > 0) return {target, "", {}, {}, {{target, target, {}}}};
  for (const Suite& suite : built_in_suites()) {
    if (suite.name == target) return suite;
    known.push_back(suite.name);
  }
  if (names_toml_file(target)) return read_suite(target);
  throw input_error("{} is not a benchmark, a suite or a .toml file; {}", excerpt(target),
                    suggestion(target, known));
}

std::vector<Case> expand_cases(std::span<const Benchmark> benchmarks, const Suite& suite,
                               const std::vector<Assignment>& overrides) {
  std::vector<const Benchmark*> used;
  for (const SuiteEntry& entry : suite.entries) {
    used.push_back(&find_benchmark(benchmarks, entry.benchmark, entry.place));
    for (const Assignment& own : entry.assignments) require_known(own, {used.back()});
  }
  for (const Assignment& shared : suite.defaults) require_known(shared, used);
  for (const Assignment& shared : overrides) require_known(shared, used);

  std::vector<Case> cases;
  const fs::path folder = suite.file.parent_path();
  for (std::size_t i = 0; i < used.size(); ++i) {
    const Benchmark& benchmark = *used[i];
    std::vector<Axis> axes;
    for (const Assignment& shared : suite.defaults) assign(axes, benchmark, shared, folder);
    for (const Assignment& own : suite.entries[i].assignments) assign(axes, benchmark, own, folder);
    for (const Assignment& shared : overrides) assign(axes, benchmark, shared, {});
    add_combinations(cases, benchmark, axes, defaults_of(benchmark));
  }
  separate_outputs(cases);
  return cases;
}

}  // namespace shakedown
