#include "results/results_file.hpp"

#include <algorithm>
#include <fstream>
#include <numeric>

#include "base/error.hpp"
#include "base/output_file.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "results/hdf5.hpp"

namespace shakedown {
namespace {

using hdf5::Object;

constexpr const char* program_name = "shakedown";

std::vector<std::int64_t> numbered(std::size_t count) {
  std::vector<std::int64_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

// One column for each attribute of `example`, which gives its type even when there are no rows.
void write_table(Object group, const std::string& axis_name, const Attributes& example,
                 const std::vector<Attributes>& rows) {
  const Object axis = group.add_axis(axis_name, numbered(rows.size()));
  for (const auto& attribute : example) {
    const auto write_column = [&]<class Element>(const Element&) {
      std::vector<Element> column;
      column.reserve(rows.size());
      for (const Attributes& row : rows)
        column.push_back(std::get<Element>(row.at(attribute.first)));
      group.add_dataset(attribute.first, column, {axis});
    };
    std::visit(write_column, attribute.second);
  }
}

std::vector<Attributes> read_table(const Object& group, const std::string& axis_name) {
  std::vector<Attributes> rows(group.child(axis_name).read<std::int64_t>().size());
  for (const std::string& name : group.children()) {
    if (name == axis_name) continue;
    const std::vector<Value> column = group.child(name).read_values();
    for (std::size_t row = 0; row < rows.size(); ++row) rows[row][name] = column.at(row);
  }
  return rows;
}

Attributes summary_row(const CaseResult& result, const Metric& metric) {
  return {{"case", result.index},
          {"benchmark", result.benchmark},
          {"metric", metric.name},
          {"value", metric.value()},
          {"unit", metric.unit},
          {"status", result.status},
          {"headline", std::int64_t{metric.is_headline ? 1 : 0}}};
}

Attributes repeat_row(std::size_t summary_row, double value) {
  return {{"row", static_cast<std::int64_t>(summary_row)}, {"value", value}};
}

void write_case(Object group, const CaseResult& result) {
  group.set(result.parameters);
  group.set({{"benchmark", result.benchmark},
             {"status", result.status},
             {"message", result.message},
             {"work_key", result.work_key},
             {"flags", join(result.flags, ",")}});
  group.add_group("details").set(result.details);

  std::map<std::string, Object> axes;
  for (const auto& [name, labels] : result.axes) axes.emplace(name, group.add_axis(name, labels));
  for (const Samples& samples : result.samples) {
    std::vector<Object> own;
    own.reserve(samples.axes.size());
    for (const std::string& name : samples.axes) own.push_back(axes.at(name));
    group.add_dataset(samples.name, samples.values, own)
        .set({{"units", samples.unit}, {"axes", join(samples.axes, ",")}});
  }
  Object metrics = group.add_group("metrics");
  for (const Metric& metric : result.metrics) {
    metrics.add_dataset(metric.name, metric.repeats, {axes.at("repeat")}).set("units", metric.unit);
  }
}

void read_arrays(const Object& group, CaseResult& result) {
  for (const std::string& name : group.children()) {
    if (name == "details" || name == "metrics") continue;
    const Object dataset = group.child(name);
    const Attributes about = dataset.attributes();
    if (about.contains("axes")) {
      result.samples.push_back({name, text_of(about, "units"), split(text_of(about, "axes"), ','),
                                dataset.read<double>()});
    } else {
      result.axes[name] = dataset.read<std::int64_t>();
    }
  }
  for (const Samples& samples : result.samples) {
    std::size_t size = 1;
    for (const std::string& axis : samples.axes) size *= result.axes.at(axis).size();
    if (size != samples.values.size()) throw input_error("{} does not fill its axes", samples.name);
  }
}

CaseResult read_case(const Object& group, std::int64_t index) {
  CaseResult result;
  result.index = index;
  result.parameters = group.attributes();
  const auto take = [&](const char* name) {
    std::string text = text_of(result.parameters, name);
    result.parameters.erase(name);
    return text;
  };
  result.benchmark = take("benchmark");
  result.status = take("status");
  result.message = take("message");
  result.work_key = take("work_key");
  result.flags = split(take("flags"), ',');
  result.details = group.child("details").attributes();

  return result;
}

// From the two tables, which is several times as fast as from each metric's own dataset.
void read_metrics(const Object& file, std::vector<CaseResult>& cases) {
  const Object summary = file.child("summary");
  const auto indices = summary.child("case").read<std::int64_t>();
  const auto names = summary.child("metric").read<std::string>();
  const auto units = summary.child("unit").read<std::string>();
  const auto headlines = summary.child("headline").read<std::int64_t>();
  const auto rows = file.child("repeats/row").read<std::int64_t>();
  const auto values = file.child("repeats/value").read<double>();
  std::vector<std::vector<double>> repeats(indices.size());
  for (std::size_t i = 0; i < rows.size(); ++i)
    repeats.at(static_cast<std::size_t>(rows[i])).push_back(values.at(i));
  std::map<std::int64_t, CaseResult*> by_index;
  for (CaseResult& result : cases) by_index[result.index] = &result;
  for (std::size_t row = 0; row < indices.size(); ++row) {
    if (repeats[row].empty()) throw input_error("row {} of its summary has no repeats", row);
    by_index.at(indices[row])
        ->metrics.push_back(
            {names.at(row), units.at(row), std::move(repeats[row]), headlines.at(row) == 1});
  }
}

Results read_file(const Object& file, bool with_samples) {
  Results results;
  results.run = file.attributes();
  const auto version = parse_count(text_of(results.run, "schema_version"));
  if (!version || text_of(results.run, "program") != program_name) {
    throw input_error("it is HDF5, but not written by shakedown");
  }
  if (*version > schema_version) {
    throw input_error("its schema version is {} and this program knows {}; use a newer shakedown",
                      *version, schema_version);
  }
  results.environment = file.child("environment").attributes();
  results.ranks = read_table(file.child("ranks"), "rank");
  const Object cases = file.child("cases");
  for (const std::string& name : cases.children()) {
    const Object group = cases.child(name);
    results.cases.push_back(read_case(group, std::stoll(name)));
    if (with_samples) read_arrays(group, results.cases.back());
  }
  read_metrics(file, results.cases);
  return results;
}

std::string image_of(const Results& results) {
  Object file = Object::create_in_memory();
  Attributes run = results.run;
  run["program"] = program_name;
  run["schema_version"] = schema_version;
  file.set(run);
  file.add_group("environment").set(results.environment);
  write_table(file.add_group("ranks"), "rank", results.ranks.at(0), results.ranks);

  std::vector<Attributes> summary;
  std::vector<Attributes> repeats;
  Object cases = file.add_group("cases");
  for (const CaseResult& result : results.cases) {
    write_case(cases.add_group(std::to_string(result.index)), result);
    for (const Metric& metric : result.metrics) {
      for (const double value : metric.repeats)
        repeats.push_back(repeat_row(summary.size(), value));
      summary.push_back(summary_row(result, metric));
    }
  }
  write_table(file.add_group("summary"), "row", summary_row({}, {}), summary);
  write_table(file.add_group("repeats"), "sample", repeat_row(0, 0), repeats);
  return file.file_image();
}

template <class Read>
auto read_from(const std::filesystem::path& path, const Read& read) {
  if (!std::ifstream(path)) {
    throw input_error("cannot read {}: {}", path.string(), last_system_error());
  }
  try {
    return read(Object::open_file(path));
  } catch (const std::exception& error) {
    throw input_error("{} is not a results file that can be read: {}", path.string(), error.what());
  }
}

}  // namespace

void publish_results(const std::filesystem::path& path, const Results& results) {
  publish_file(path, image_of(results));
}

Results read_results(const std::filesystem::path& path) {
  return read_from(path, [](const Object& file) { return read_file(file, true); });
}

Results read_results_without_samples(const std::filesystem::path& path) {
  return read_from(path, [](const Object& file) { return read_file(file, false); });
}

void read_samples(const std::filesystem::path& path, CaseResult& result) {
  read_from(path, [&](const Object& file) {
    read_arrays(file.child(fmt::format("cases/{}", result.index)), result);
  });
}

}  // namespace shakedown
