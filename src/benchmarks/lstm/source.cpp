#include "benchmarks/lstm/source.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "benchmarks/lstm/generator.hpp"
#include "data/table_reader.hpp"
#include "harness/data_files.hpp"

namespace shakedown::lstm {
namespace {

Source generated_source(const Settings& settings) {
  const GeneratedSeries series(settings);
  const auto open = [series](int part, int parts, int threads) -> RowChunks {
    using Blocks = Prefetcher<std::vector<float>>;
    const auto blocks = std::make_shared<Blocks>(
        [series, left = share_of(series.blocks(), part, parts)]() mutable -> Blocks::Task {
          if (left.size() == 0) return {};
          return [series, index = left.begin++] { return series.block(index); };
        },
        threads, 2 * static_cast<std::size_t>(threads));
    return [blocks] { return blocks->next().value_or(std::vector<float>()); };
  };
  return {"the generated series", series.columns(), "", static_cast<double>(series.rows()), open};
}

bool names_a_time(const std::string& name) {
  constexpr std::array names{"no",   "id",     "index",  "year", "month", "day",      "week",
                             "hour", "minute", "second", "date", "time",  "datetime", "timestamp"};
  return std::ranges::find(names, lower_case(name)) != names.end();
}

std::string title_of(const TableLayout& layout, std::size_t column) {
  return layout.name_of(column).empty() ? std::to_string(column + 1) : layout.name_of(column);
}

TableLayout inspect(const Settings& settings, const char* parameter) {
  TableLayout layout = inspect_table(settings.text(parameter), hints_of(settings));
  if (layout.is_libsvm)
    throw input_error("{} is LIBSVM; a series needs CSV or TSV", layout.path.string());
  return layout;
}

Source source_of(const TableLayout& layout, const std::vector<std::size_t>& used) {
  std::vector<std::size_t> ignored;
  for (std::size_t column = 0; column < layout.columns; ++column) {
    if (std::ranges::count(used, column) == 0) ignored.push_back(column);
  }
  Source source;
  source.name = layout.path.string();
  for (const std::size_t column : used) source.columns.push_back(title_of(layout, column));
  const TableGlimpse glimpse = glimpse_table(layout, ignored);
  source.estimated_rows = static_cast<double>(glimpse.chunk.rows()) * glimpse.times_larger;
  source.open = [layout, used, ignored](int part, int parts, int threads) -> RowChunks {
    return [used, reader = std::make_shared<TableReader>(layout, ignored, part, parts, threads)] {
      std::vector<float> values;
      while (values.empty()) {
        const std::optional<TableChunk> chunk = reader->next();
        if (!chunk) break;
        values.reserve(chunk->rows() * used.size());
        for (std::size_t row = 0; row < chunk->rows(); ++row) {
          for (const std::size_t column : used)
            values.push_back(chunk->values[row * chunk->columns + column]);
        }
      }
      return values;
    };
  };
  return source;
}

Source file_source(const Settings& settings) {
  const TableLayout layout = inspect(settings, "train");
  std::vector<std::size_t> unwanted;
  for (const std::string& name : split(settings.text("ignore"), ','))
    unwanted.push_back(layout.find_column(name));
  std::vector<std::size_t> used;
  if (settings.has("target")) used.push_back(layout.find_column(settings.text("target")));
  if (!used.empty() && (layout.holds_text[used[0]] || std::ranges::count(unwanted, used[0]) > 0)) {
    throw input_error("{}: the target, {}, {}", layout.path.string(), layout.describe(used[0]),
                      layout.holds_text[used[0]] ? "holds text" : "is left out by --ignore");
  }
  std::vector<std::string> left_out;
  for (std::size_t column = 0; column < layout.columns - (layout.ends_with_separator ? 1 : 0);
       ++column) {
    if (!used.empty() && column == used[0]) continue;
    const bool is_time =
        names_a_time(layout.name_of(column)) || (column == 0 && layout.has_row_labels);
    const char* reason = std::ranges::count(unwanted, column) > 0 ? "--ignore"
                         : is_time                                ? "time"
                         : layout.holds_words[column]             ? "text"
                                                                  : nullptr;
    if (reason == nullptr) {
      used.push_back(column);
    } else {
      left_out.push_back(fmt::format("{} ({})", title_of(layout, column), reason));
    }
  }
  if (used.empty()) {
    throw input_error("{} has no column of numbers to predict: {}", layout.path.string(),
                      join(left_out, ", "));
  }
  Source source = source_of(layout, used);
  source.note =
      fmt::format("predicts {} from {}{}{}", source.columns[0], join(source.columns, ", "),
                  left_out.empty() ? "" : "; leaves out ", join(left_out, ", "));
  return source;
}

}  // namespace

Source training_source(const Settings& settings) {
  return settings.has("train") ? file_source(settings) : generated_source(settings);
}

Source test_source(const Settings& settings, const Source& train) {
  const TableLayout layout = inspect(settings, "test");
  std::vector<std::size_t> used(train.columns.size());
  std::ranges::transform(train.columns, used.begin(),
                         [&](const std::string& name) { return layout.find_column(name); });
  return source_of(layout, used);
}

}  // namespace shakedown::lstm
