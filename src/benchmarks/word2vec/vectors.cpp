#include "benchmarks/word2vec/vectors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/output_file.hpp"
#include "base/text.hpp"
#include "data/prefetcher.hpp"
#include "kernels/blas/cpu_multipliers.hpp"
#include "kernels/parallel.hpp"

namespace shakedown::word2vec {
namespace {

// As %f would, several times faster: a million words have 100 million of them.
void append_decimal(std::string& text, float value) {
  if (!(std::abs(value) < 10)) {
    fmt::format_to(std::back_inserter(text), "{:f} ", value);
    return;
  }
  const fmt::format_int digits(std::llrint(std::abs(static_cast<double>(value)) * 1e6) +
                               100'000'000);
  if (std::signbit(value)) text += '-';
  const std::size_t skipped = digits.data()[1] == '0' ? 2 : 1;
  text.append(digits.data() + skipped, 3 - skipped)
      .append(1, '.')
      .append(digits.data() + 3, 6)
      .append(1, ' ');
}

double product_of(std::span<const float> a, std::span<const float> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

}  // namespace

float Vectors::inverse_length(std::size_t word) const {
  const double square = product_of(row(word), row(word));
  return square > 0 ? static_cast<float>(1 / std::sqrt(square)) : 0;
}

double Vectors::cosine(std::size_t a, std::size_t b) const {
  return product_of(row(a), row(b)) * inverse_length(a) * inverse_length(b);
}

void Vectors::save(const std::filesystem::path& path) const {
  const bool is_binary = lower_case(path.extension().string()) == ".bin";
  const auto lines_of = [&](std::size_t first, std::size_t last) {
    std::string text;
    for (std::size_t word = first; word < last; ++word) {
      text.append(vocabulary.word(word)) += ' ';
      if (is_binary) {
        text.append(reinterpret_cast<const char*>(row(word).data()), row(word).size_bytes());
      } else {
        for (const float value : row(word)) append_decimal(text, value);
      }
      text += '\n';
    }
    return text;
  };
  const std::size_t step = divide_up<std::size_t>(1 << 15, shape.dimensions);
  std::size_t claimed = 0;
  using Blocks = Prefetcher<std::string>;
  Blocks blocks(
      [&]() -> Blocks::Task {
        if (claimed >= shape.words) return {};
        return [&, first = std::exchange(claimed, claimed + step)] {
          return lines_of(first, std::min(first + step, shape.words));
        };
      },
      threads, 2 * static_cast<std::size_t>(threads));
  OutputFile file(path);
  file.write(fmt::format("{} {}\n", shape.words, shape.dimensions));
  while (const auto block = blocks.next()) file.write(*block);
  file.commit();
}

std::vector<std::uint32_t> Vectors::nearest(std::span<const Query> queries,
                                            std::span<const std::uint32_t> same_as) const {
  const std::size_t width = shape.dimensions;
  std::vector<float> targets(queries.size() * width);
  for (std::size_t i = 0; i < queries.size(); ++i) {
    for (const auto& [word, sign] : queries[i]) {
      const float factor = sign * inverse_length(word);
      for (std::size_t at = 0; at < width; ++at) targets[i * width + at] += factor * row(word)[at];
    }
  }
  const std::size_t step =
      std::clamp<std::size_t>((1 << 22) / std::max<std::size_t>(queries.size(), 1), 64, 4096);
  std::vector<float> products(queries.size() * step);
  std::vector<float> inverse_lengths(step);
  std::vector<float> best(queries.size(), -INFINITY);
  std::vector<std::uint32_t> answers(queries.size(), WordTable::absent);
  const auto libraries = cpu_multipliers(Arithmetic::fp32, threads);
  for (std::size_t first = 0; first < same_as.size() && !queries.empty(); first += step) {
    const std::size_t count = std::min(step, same_as.size() - first);
    for (std::size_t i = 0; i < count; ++i) inverse_lengths[i] = inverse_length(first + i);
    libraries.back().multiplier->multiply({Arithmetic::fp32,
                                           queries.size(),
                                           count,
                                           width,
                                           {targets.data(), width, false},
                                           {row(first).data(), shape.stride(), true},
                                           products.data(),
                                           step});
    parallel_tasks(threads, queries.size(), [&](std::size_t query, int) {
      for (std::size_t i = 0; i < count; ++i) {
        const float closeness = products[query * step + i] * inverse_lengths[i];
        if (!(closeness > best[query]) ||
            std::ranges::count(queries[query], same_as[first + i], &Query::value_type::first) > 0)
          continue;
        best[query] = closeness;
        answers[query] = same_as[first + i];
      }
    });
    activity().beat();
  }
  return answers;
}

}  // namespace shakedown::word2vec
