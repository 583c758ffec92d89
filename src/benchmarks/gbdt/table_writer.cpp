#include "benchmarks/gbdt/table_writer.hpp"

#include <charconv>
#include <cmath>

#include "base/text.hpp"
#include "benchmarks/gbdt/generator.hpp"
#include "harness/data_files.hpp"

namespace shakedown::gbdt {
namespace {

namespace fs = std::filesystem;

// data.csv gets data.test.csv beside it. A name with no extension is a folder for both.
std::array<fs::path, 2> paths_of(fs::path output) {
  if (output.empty()) output = "gbdt.csv";
  if (fs::is_directory(output) || !output.has_extension()) {
    std::error_code reported_later;
    fs::create_directories(output, reported_later);
    return {output / "train.csv", output / "test.csv"};
  }
  const std::string extension = output.extension().string();
  if (lower_case(extension) != ".csv" && lower_case(extension) != ".tsv") {
    throw input_error("-o {}: give a .csv or .tsv file, or a folder", output.string());
  }
  fs::path stem = output.stem();
  if (stem.extension() == ".train") stem = stem.stem();
  return {output, output.parent_path() / (stem.string() + ".test" + extension)};
}

std::string format_rows(const RowSource& source, std::size_t first, std::size_t count,
                        char separator) {
  constexpr std::size_t widest_cell = 16;
  const std::size_t features = source.features();
  std::vector<float> labels(count);
  std::vector<float> values(count * features);
  source.read(first, labels, values.data());
  std::string text(count * (features + 1) * widest_cell, '\0');
  char* at = text.data();
  const auto append = [&](float value, char after) {
    at = std::isnan(value) ? std::copy_n("nan", 3, at)
                           : std::to_chars(at, at + widest_cell, value).ptr;
    *at++ = after;
  };
  for (std::size_t row = 0; row < count; ++row) {
    append(labels[row], separator);
    for (std::size_t i = 0; i < features; ++i) {
      append(values[row * features + i], i + 1 < features ? separator : '\n');
    }
  }
  text.resize(static_cast<std::size_t>(at - text.data()));
  return text;
}

std::size_t block_rows(const RowSource& source) {
  return larger<std::size_t>(1, 65536 / source.features());
}

double estimated_bytes(const RowSource& source) {
  const std::size_t rows = block_rows(source);
  return static_cast<double>(format_rows(source, 0, rows, ',').size()) / static_cast<double>(rows) *
         static_cast<double>(source.rows());
}

void write_table(const RowSource& source, const fs::path& path,
                 const Benchmark::Generation& request) {
  const char separator = lower_case(path.extension().string()) == ".tsv" ? '\t' : ',';
  const std::size_t step = block_rows(source);
  write_in_blocks(path, request, static_cast<std::int64_t>(divide_up(source.rows(), step)),
                  [&](std::int64_t block) {
                    const std::size_t first = static_cast<std::size_t>(block) * step;
                    return format_rows(source, first, std::min(step, source.rows() - first),
                                       separator);
                  });
}

}  // namespace

std::string write_generated_tables(const Settings& settings, const Benchmark::Generation& request) {
  const auto [train_path, test_path] = paths_of(request.output);
  const GeneratedRows train(settings, Part::train, 0, 1);
  const GeneratedRows test(settings, Part::test, 0, 1);
  std::vector<fs::path> paths{train_path};
  if (test.rows() > 0) paths.push_back(test_path);
  check_generated_paths(request, paths, estimated_bytes(train) + estimated_bytes(test));

  write_table(train, train_path, request);
  std::string flags = "--train " + shell_word(train_path.string());
  if (test.rows() > 0) {
    write_table(test, test_path, request);
    flags += " --test " + shell_word(test_path.string());
  }
  return settings.text("objective") == "squared" ? flags + " --objective squared" : flags;
}

}  // namespace shakedown::gbdt
