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
        if (std::ranges::count(leading, name) == 0) add_once(table.trailing, name);
      }
      table.cases.push_back({std::move(cells), &one.metrics});
    }
  }
  return table;
}

// What stands around the rows.
struct Frame {
  std::string start;
  std::string_view before_row;
  std::string_view after_row;
  std::string_view between_rows;
  std::string_view end;
};

// Each of a case's rows is `before`, one of `figures`, and `after`.
struct CaseText {
  std::string before;
  std::vector<std::string> figures;
  std::string after;
};

// One cell, with a comma after it. The value is null if it is absent.
using CellOf = std::string (*)(std::string_view column, const Value* value);

CaseText text_of_case(const CaseRows& one, const Rows& table, CellOf cell_of) {
  const auto cells_of = [&](const auto& columns) {
    std::string cells;
    for (const std::string_view column : columns) {
      const auto cell = one.cells.find(column);
      cells += cell_of(column, cell == one.cells.end() ? nullptr : &cell->second);
    }
    return cells;
  };
  CaseText text{cells_of(leading), {}, cells_of(table.trailing)};
  text.after.pop_back();
  const auto add_figure = [&](const Value* name, const Value* value, const Value* unit) {
    text.figures.push_back(cell_of("metric", name) + cell_of("value", value) +
                           cell_of("unit", unit));
  };
  // A case that failed before it measured anything must not vanish.
  if (one.metrics->empty()) add_figure(nullptr, nullptr, nullptr);
  for (const Metric& metric : *one.metrics) {
    const std::array<Value, 3> own{metric.name, metric.value(), metric.unit};
    add_figure(own.data(), &own[1], &own[2]);
  }
  return text;
}

std::string text_of_rows(const Rows& table, CellOf cell_of, const Frame& frame) {
  std::vector<CaseText> cases;
  cases.reserve(table.cases.size());
  for (const CaseRows& one : table.cases) cases.push_back(text_of_case(one, table, cell_of));
  const auto for_each_piece = [&](const auto& take) {
    take(frame.start);
    std::string_view between;
    for (const CaseText& one : cases) {
      for (const std::string& figure : one.figures) {
        const std::array<std::string_view, 6> row{between, frame.before_row, one.before,
                                                  figure,  one.after,        frame.after_row};
        std::ranges::for_each(row, take);
        between = frame.between_rows;
      }
    }
    take(frame.end);
  };
  // It can take hundreds of megabytes, and growing to that costs more than writing it.
  std::size_t size = 0;
  for_each_piece([&](std::string_view piece) { size += piece.size(); });
  std::string text;
  text.reserve(size);
  for_each_piece([&](std::string_view piece) { text += piece; });
  return text;
}

template <class Held>
std::string dumped(const Held& held) {
  using Json = nlohmann::json;
  return Json(held).dump(-1, ' ', false, Json::error_handler_t::replace);
}

// The library sets up a serialiser for each call, which most texts have no need of.
std::string json_string(std::string_view text) {
  const auto is_plain = [](unsigned char byte) {
    return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
  };
  return std::ranges::all_of(text, is_plain) ? fmt::format("\"{}\"", text) : dumped(text);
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
  if (const auto* text = std::get_if<std::string>(&value)) return json_string(*text);
  if (const auto* real = std::get_if<double>(&value)) return dumped(*real);
  return to_text(value);
}

std::string csv_report(std::span<const ResultsFile> files) {
  const Rows table = rows_of(files);
  std::string heading = fmt::format("{},metric,value,unit", fmt::join(leading, ","));
  for (const std::string& column : table.trailing) heading += ',' + csv_cell(column);
  const CellOf cell_of = [](std::string_view, const Value* value) {
    return (value == nullptr ? "" : csv_cell(*value)) + ',';
  };
  return text_of_rows(table, cell_of, {heading, "\n", "", "", "\n"});
}

std::string json_report(std::span<const ResultsFile> files) {
  const CellOf cell_of = [](std::string_view column, const Value* value) {
    return value == nullptr ? "" : json_string(column) + ':' + json_text(*value) + ',';
  };
  return text_of_rows(rows_of(files), cell_of, {"[", "\n{", "}", ",", "\n]\n"});
}

}  // namespace shakedown
