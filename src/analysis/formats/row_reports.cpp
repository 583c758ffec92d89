#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "analysis/formats/formats.hpp"
#include "base/text.hpp"

namespace shakedown {
namespace {

// A row is these, then the metric's own columns, and then all else that is known of its case.
constexpr std::array leading{"label", "file",      "run_status", "simd",
                             "case",  "benchmark", "status",     "flags"};

struct CaseRows {
  Attributes cells;
  const std::vector<Metric>* metrics;
};

struct Rows {
  std::vector<std::string> trailing;
  std::vector<CaseRows> cases;
};

Rows rows_of(std::span<const ResultsFile> files) {
  Rows table;
  for (const auto& [path, results] : files) {
    for (const CaseResult& one : results.cases) {
      Attributes cells = one.parameters;
      cells.insert(one.details.begin(), one.details.end());
      cells.insert({{"label", text_of(results.run, "label")},
                    {"file", valid_utf8(path)},
                    {"run_status", text_of(results.run, "status")},
                    {"simd", text_of(results.run, "simd")},
                    {"case", one.index},
                    {"benchmark", one.benchmark},
                    {"status", one.status},
                    {"flags", join(one.flags, ",")},
                    {"message", one.message},
                    {"work_key", one.work_key}});
      for (const auto& [name, value] : cells) {
        if (std::ranges::count(leading, name) == 0 && std::ranges::count(table.trailing, name) == 0)
          table.trailing.push_back(name);
      }
      table.cases.push_back({std::move(cells), &one.metrics});
    }
  }
  return table;
}

// `cell_of(column, value)` writes one cell with its separator; the value is null if it is absent.
// `end_row` is given the text after each row.
template <class CellOf, class EndRow>
void write_rows(const Rows& table, std::string& text, const CellOf& cell_of,
                const EndRow& end_row) {
  for (const CaseRows& one : table.cases) {
    const auto cells_of = [&](const auto& columns) {
      std::string cells;
      for (const auto& column : columns) {
        const auto cell = one.cells.find(column);
        cells += cell_of(column, cell == one.cells.end() ? nullptr : &cell->second);
      }
      return cells;
    };
    const std::string before = cells_of(leading);
    const std::string after = cells_of(table.trailing);
    const auto add_row = [&](const Value* name, const Value* value, const Value* unit) {
      text += before;
      text += cell_of("metric", name) + cell_of("value", value) + cell_of("unit", unit);
      text += after;
      text.pop_back();
      end_row(text);
    };
    // A case that failed before it measured anything must not vanish.
    if (one.metrics->empty()) add_row(nullptr, nullptr, nullptr);
    for (const Metric& metric : *one.metrics) {
      const std::array<Value, 3> own{metric.name, metric.value(), metric.unit};
      add_row(own.data(), &own[1], &own[2]);
    }
  }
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

std::string json_text(const Value& value) {
  using Json = nlohmann::json;
  return std::visit(
      [](const auto& held) {
        return Json(held).dump(-1, ' ', false, Json::error_handler_t::replace);
      },
      value);
}

std::string csv_report(std::span<const ResultsFile> files) {
  const Rows table = rows_of(files);
  std::string text = fmt::format("{},metric,value,unit", fmt::join(leading, ","));
  for (const std::string& column : table.trailing) text += ',' + csv_cell(column);
  text += '\n';
  write_rows(
      table, text,
      [](const std::string&, const Value* value) {
        return (value == nullptr ? "" : csv_cell(*value)) + ',';
      },
      [](std::string& rows) { rows += '\n'; });
  return text;
}

std::string json_report(std::span<const ResultsFile> files) {
  std::string text = "[\n{";
  write_rows(
      rows_of(files), text,
      [](const std::string& column, const Value* value) {
        return value == nullptr ? "" : fmt::format("{}:{},", json_text(column), json_text(*value));
      },
      [](std::string& rows) { rows += "},\n{"; });
  text.resize(text.size() - std::string_view(text.ends_with(",\n{") ? ",\n{" : "\n{").size());
  return text + "\n]\n";
}

}  // namespace shakedown
