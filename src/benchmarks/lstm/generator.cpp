#include "benchmarks/lstm/generator.hpp"

#include "base/text.hpp"
#include "harness/data_files.hpp"
#include "kernels/random.hpp"

namespace shakedown::lstm {

GeneratedSeries::GeneratedSeries(const Settings& settings)
    : key_(hash_combine(static_cast<std::uint64_t>(settings.count("seed")), 4)),
      inputs_(settings.count("inputs")),
      rows_(settings.count("rows")) {}

std::vector<std::string> GeneratedSeries::columns() const {
  std::vector<std::string> names{"y"};
  while (std::ssize(names) < inputs_) names.push_back(fmt::format("x{}", names.size()));
  return names;
}

std::int64_t GeneratedSeries::blocks() const { return divide_up(rows_, block_rows()); }

std::vector<float> GeneratedSeries::block(std::int64_t index) const {
  constexpr std::int64_t most_lag = 3;
  const auto noise = [&](std::int64_t row, std::int64_t column) {
    const auto cell = static_cast<std::uint64_t>((row + most_lag) * inputs_ + column);
    return 3.4641F * (uniform(random_bits(key_, cell)) - 0.5F);  // of variance 1
  };
  std::vector<float> values;
  values.reserve(static_cast<std::size_t>(block_rows() * inputs_));
  for (std::int64_t row = index * block_rows(); row < std::min(rows_, (index + 1) * block_rows());
       ++row) {
    const float cycle = static_cast<float>(std::abs(row % 24 - 12) - 6) / 6;
    float target = cycle + 0.3F * noise(row, 0);
    for (std::int64_t lag = 1; lag <= std::min(most_lag, inputs_ - 1); ++lag)
      target += 0.5F * noise(row - lag, lag);
    values.push_back(target);
    for (std::int64_t column = 1; column < inputs_; ++column) values.push_back(noise(row, column));
  }
  return values;
}

std::string write_series(const Settings& settings, const Benchmark::Generation& request) {
  const auto cells = static_cast<double>(settings.count("rows") * settings.count("inputs"));
  const std::filesystem::path path = generated_path(request, "series.csv", 11 * cells);
  const GeneratedSeries series(settings);
  const std::vector<std::string> columns = series.columns();
  write_in_blocks(path, request, series.blocks(), [&](std::int64_t index) {
    std::string text = index == 0 ? join(columns, ",") + '\n' : "";
    for (std::size_t done = 0; const float value : series.block(index)) {
      fmt::format_to(std::back_inserter(text), "{}{}", value,
                     ++done % columns.size() == 0 ? '\n' : ',');
    }
    return text;
  });
  return "--train " + shell_word(path.string());
}

}  // namespace shakedown::lstm
