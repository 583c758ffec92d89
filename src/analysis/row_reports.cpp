#include <algorithm>
#include <nlohmann/json.hpp>

#include "analysis/report.hpp"
#include "base/text.hpp"

namespace shakedown {
namespace {

struct Rows {
  std::vector<std::string> columns{"label",  "file",  "run_status", "simd",  "case", "benchmark",
                                   "status", "flags", "metric",     "value", "unit"};
  std::vector<Attributes> rows;
};

Rows rows_of(std::span<const ResultsFile> files) {
  Rows table;
  for (const auto& [path, results] : files) {
    for (const CaseResult& one : results.cases) {
      Attributes row = one.parameters;
      row.insert(one.details.begin(), one.details.end());
      row.insert({{"label", text_of(results.run, "label")},
                  {"file", valid_utf8(path)},
                  {"run_status", text_of(results.run, "status")},
                  {"simd", text_of(results.run, "simd")},
                  {"case", one.index},
                  {"benchmark", one.benchmark},
                  {"status", one.status},
                  {"flags", join(one.flags, ",")},
                  {"message", one.message},
                  {"work_key", one.work_key}});
      for (const auto& [name, value] : row) {
        if (std::ranges::count(table.columns, name) == 0) table.columns.push_back(name);
      }
      // A case that failed before it measured anything must not vanish.
      if (one.metrics.empty()) table.rows.push_back(row);
      for (const Metric& metric : one.metrics) {
        row["metric"] = metric.name;
        row["value"] = metric.value();
        row["unit"] = metric.unit;
        table.rows.push_back(row);
      }
    }
  }
  return table;
}

std::string csv_cell(const Value& value) {
  std::string text = to_text(value);
  if (!std::holds_alternative<std::string>(value)) return text;
  // A spreadsheet would run such a text as a formula.
  if (text.find_first_of("\t\r") == 0 || trim(text).find_first_of("=+-@") == 0) text.insert(0, "'");
  if (text.find_first_of(",;\t\"\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

}  // namespace

std::string csv_report(std::span<const ResultsFile> files) {
  const Rows table = rows_of(files);
  std::string text = join(table.columns, ",") + '\n';
  for (const Attributes& row : table.rows) {
    for (const std::string& column : table.columns) {
      if (const auto cell = row.find(column); cell != row.end()) text += csv_cell(cell->second);
      text += ',';
    }
    text.back() = '\n';
  }
  return text;
}

std::string json_report(std::span<const ResultsFile> files) {
  const Rows table = rows_of(files);
  std::vector<std::string> lines;
  for (const Attributes& row : table.rows) {
    nlohmann::ordered_json object;
    for (const std::string& column : table.columns) {
      const auto cell = row.find(column);
      if (cell != row.end())
        std::visit([&](const auto& held) { object[column] = held; }, cell->second);
    }
    lines.push_back(object.dump());
  }
  return "[\n" + join(lines, ",\n") + "\n]\n";
}

}  // namespace shakedown
