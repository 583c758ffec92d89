// Every back end against the plainest code that follows the same draws.
#include <gmock/gmock.h>

#include <numeric>

#include "benchmarks/word2vec/sampling.hpp"
#include "kernels/host_array.hpp"
#include "kernels/simd.hpp"
#include "tests/support/test_gpu.hpp"

namespace shakedown::word2vec {
namespace {

using testing::FloatNear;
using testing::Pointwise;

WordTable vocabulary_of(const std::vector<std::int64_t>& counts) {
  WordTable words;
  for (const std::int64_t count : counts) {
    const std::string word = std::to_string(words.size());
    words.add(word, hash_of(word), count);
  }
  return words;
}

TEST(Sampling, FollowsTheOriginalTool) {
  const Sampling sampling(vocabulary_of({9000, 810, 160, 29, 1}), 0.01);
  const Shape shape{5, 1, 4, 1};
  std::vector<float> kept(5);
  std::vector<float> drawn(5);
  std::vector<float> widths(5);
  constexpr int draws = 1'000'000;
  for (std::uint32_t i = 0; i < draws; ++i) {
    const std::uint64_t bits = random_bits(1, i);
    kept[i % 5] += is_kept(sampling.tables(), i % 5, bits) ? 5.F : 0.F;
    ++drawn[negative_of(shape, sampling.tables(), bits, 0)];
    ++widths[static_cast<std::size_t>(half_width(shape, bits))];
  }
  EXPECT_THAT(kept, Pointwise(FloatNear(3000), {116520.F, 474820.F, 1e6F, 1e6F, 1e6F}));
  EXPECT_THAT(drawn, Pointwise(FloatNear(1500), {814580.F, 133850.F, 39660.F, 11020.F, 882.F}));
  EXPECT_THAT(widths, Pointwise(FloatNear(1500), {0.F, 25e4F, 25e4F, 25e4F, 25e4F}));
}

// The words are so many that a row hardly ever comes twice in a window, where back ends may differ.
class Training : public testing::TestWithParam<Shape> {
 public:
  Training()
      : sampling(vocabulary_of(std::vector<std::int64_t>(shape.words, 10)),
                 0.3 / static_cast<double>(shape.words)) {
    for (std::uint32_t i = 0; i < 120; ++i)
      tokens.push_back(i == 30 || i == 32 || i == 36 ? line_end : 7 * i);
  }

  struct Window {
    std::vector<float*> contexts;
    std::vector<std::uint32_t> outputs;
    bool has_word = true;  // as its first output
  };

  // A back end takes so many contexts and outputs at once, and each group sees what the last left.
  void train_in_groups(const Window& window, float rate) {
    const auto part = [](const auto& all, std::size_t first, std::size_t most) {
      return std::vector(all.data() + first, all.data() + std::min(all.size(), first + most));
    };
    for (std::size_t c = 0; c < window.contexts.size(); c += most_contexts) {
      for (std::size_t k = 0; k < window.outputs.size(); k += most_outputs) {
        train_window({part(window.contexts, c, most_contexts),
                      part(window.outputs, k, most_outputs), k == 0},
                     rate);
      }
    }
  }

  void train_window(const Window& window, float rate) {
    const std::size_t stride = shape.stride();
    const std::vector<float> old = copy_of(window);
    for (std::size_t c = 0; c < window.contexts.size(); ++c) {
      for (std::size_t k = 0; k < window.outputs.size(); ++k) {
        const float* input = &old[c * stride];
        const float* output = &old[(window.contexts.size() + k) * stride];
        const float step = step_of(std::inner_product(input, input + stride, output, 0.F),
                                   k == 0 && window.has_word ? 1 : 0, rate);
        for (std::size_t i = 0; i < stride; ++i) {
          window.contexts[c][i] += step * output[i];
          expected[(shape.words + window.outputs[k]) * stride + i] += step * input[i];
        }
      }
    }
  }

  [[nodiscard]] std::vector<float> copy_of(const Window& window) const {
    std::vector<float> rows;
    for (const float* row : window.contexts) rows.insert(rows.end(), row, row + shape.stride());
    for (const std::uint32_t word : window.outputs) {
      const float* row = &expected[(shape.words + word) * shape.stride()];
      rows.insert(rows.end(), row, row + shape.stride());
    }
    return rows;
  }

  void train_plainly(const Stretch& stretch) {
    std::vector<std::vector<std::size_t>> lines(1);
    for (std::size_t place = 0; place < tokens.size(); ++place) {
      if (tokens[place] == line_end) {
        lines.emplace_back();
      } else if (is_kept(sampling.tables(), tokens[place], stretch.bits_at(place))) {
        lines.back().push_back(place);
      }
    }
    for (const std::vector<std::size_t>& line : lines) {
      for (std::size_t i = 0; i < line.size(); ++i) {
        const std::uint64_t bits = stretch.bits_at(line[i]);
        const auto half = static_cast<std::size_t>(half_width(shape, bits));
        Window window{{}, {tokens[line[i]]}};
        for (std::size_t j = i - std::min(i, half); j < std::min(line.size(), i + half + 1); ++j) {
          if (j != i) window.contexts.push_back(&expected[tokens[line[j]] * shape.stride()]);
        }
        for (int k = 0; k < shape.negatives; ++k)
          window.outputs.push_back(
              negative_of(shape, sampling.tables(), bits, static_cast<unsigned>(k)));
        pairs += std::ssize(window.contexts);
        train_in_groups(window, stretch.first_rate);
      }
    }
  }

  template <class Make>
  void expect_plain_training(const Make& make) {
    const std::vector<RowPair> probes{{7, static_cast<std::uint32_t>(shape.words) + 14}};
    const auto ops = make(word2vec::Setup{shape,
                                          sampling.tables(),
                                          {sampling.kept_shares, sampling.noise_shares},
                                          1,
                                          0,
                                          1,
                                          probes,
                                          tokens.size(),
                                          0});
    ops->reset(5, 0, 2 * shape.words);
    expected.resize(shape.values());
    for (std::size_t i = 0; i < expected.size(); ++i) expected[i] = start_value(shape, 5, i);
    const std::vector<float> start = expected;
    pairs = 0;
    for (std::uint64_t key = 0; key < 3; ++key) {
      ops->train({ops->load(tokens), tokens.size(), key, 0.05F, 0});
      train_plainly({tokens.data(), tokens.size(), key, 0.05F, 0});
    }
    const float* input = &expected[probes[0].input * shape.stride()];
    EXPECT_NEAR(ops->scores()[0],
                std::inner_product(input, input + shape.stride(),
                                   &expected[probes[0].output * shape.stride()], 0.F),
                1e-4);
    double error = 0;
    double change = 0;
    const std::span<const float> got = ops->vectors();
    for (std::size_t i = 0; i < got.size(); ++i) {
      error += std::abs(got[i] - expected[i]);
      change += std::abs(expected[i] - start[i]);
    }
    EXPECT_LT(error, change * 0.01);
    EXPECT_EQ(ops->counts().words, 3 * 117);
    EXPECT_EQ(ops->counts().pairs, pairs);
  }

  Shape shape = GetParam();
  Sampling sampling;
  std::vector<std::uint32_t> tokens;
  std::vector<float> expected;
  std::int64_t pairs = 0;
  std::size_t most_contexts = 10;
  std::size_t most_outputs = 6;
};

TEST_P(Training, IsPlainTrainingOnEveryTarget) {
  HostArray<float> model(shape.values());
  for (const std::string& target : available_simd_targets()) {
    SCOPED_TRACE(target);
    select_simd_target(target);
    expect_plain_training(
        [&](const word2vec::Setup& setup) { return make_cpu_ops(setup, model.data(), 1); });
  }
}

TEST_P(Training, IsPlainTrainingOnTheGpu) {
  SHAKEDOWN_REQUIRE_GPU();
  most_contexts = 1000;
  most_outputs = shape.dimensions > 320 ? 1 : 6;
  expect_plain_training([&](const word2vec::Setup& setup) {
    return device::cuda_module().make_word2vec_ops(test_gpu(), setup);
  });
}

INSTANTIATE_TEST_SUITE_P(Word2vec, Training,
                         testing::Values(Shape{20000, 100, 5, 5}, Shape{20000, 7, 1, 1},
                                         Shape{9000, 300, 3, 4}, Shape{9000, 40, 9, 13},
                                         Shape{3000, 500, 2, 2}));

TEST(MergePlan, TakesEveryRowInTurnAndCommonOnesOften) {
  const Sampling sampling(vocabulary_of(std::vector<std::int64_t>(1000, 1)), 0);
  const MergePlan plan{
      {1000, 8, 5, 5}, {sampling.kept_shares, sampling.noise_shares}, 1000, 16, 8, 10};
  std::vector<int> merged(2000);
  std::vector<MergedRow> rows;
  for (int merge = 0; merge < 64; ++merge) {
    plan.rows_of(merge, 0.025F, rows);
    EXPECT_LE(rows.size(), plan.most_rows());
    for (const MergedRow& row : rows) {
      ++merged[row.row];
      EXPECT_TRUE(1.F / 8 < row.along && row.along < row.across && row.across < 1);
    }
  }
  for (const auto& [word, times] :
       {std::pair(0UL, 64), {15, 64}, {16, 32}, {32, 16}, {511, 2}, {999, 1}}) {
    EXPECT_EQ(merged[word], times);
    EXPECT_EQ(merged[1000 + word], times);
  }
}

}  // namespace
}  // namespace shakedown::word2vec
