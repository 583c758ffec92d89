#include "benchmarks/gbdt/dataset.hpp"

#include <algorithm>

#include "base/units.hpp"
#include "benchmarks/gbdt/cuts.hpp"
#include "benchmarks/gbdt/file_rows.hpp"
#include "benchmarks/gbdt/footprint.hpp"
#include "benchmarks/gbdt/generator.hpp"
#include "kernels/exact_sum.hpp"
#include "kernels/parallel.hpp"
#include "kernels/random.hpp"
#include "system/usage.hpp"

namespace shakedown::gbdt {
namespace {

struct Sources {
  std::unique_ptr<RowSource> train;
  std::unique_ptr<RowSource> test;  // null if there is none
};

Sources read_files(const TrainerContext& context, Dataset& dataset) {
  const Settings& settings = context.settings;
  Communicator& ranks = context.ranks;
  const Stopwatch clock;
  const auto fetched_before = storage_bytes_read();
  std::optional<LabelledTable> train;
  std::optional<LabelledTable> test;
  ranks.together([&] {
    train.emplace(settings, "train");
    if (settings.has("test")) test.emplace(settings, "test").check_matches(*train);
    for (const char* name : {"train", "test"}) {
      if (!settings.has(name)) continue;
      dataset.file_bytes += static_cast<double>(std::filesystem::file_size(settings.text(name)));
    }
  });
  Sources sources;
  sources.train = std::make_unique<FileRows>(ranks, std::move(train.value()), context.threads);
  if (test) {
    sources.test = std::make_unique<FileRows>(ranks, std::move(*test), context.threads,
                                              sources.train->features());
  }
  dataset.read_seconds = ranks.all_reduce(clock.seconds(), Combine::max);
  const std::int64_t fetched = storage_bytes_read().value_or(0) - fetched_before.value_or(0);
  const auto all_fetched = static_cast<double>(ranks.all_reduce(fetched, Combine::sum));
  dataset.from_page_cache = fetched_before && all_fetched < dataset.file_bytes / 2;
  return sources;
}

Sources generate(const TrainerContext& context) {
  const auto make = [&](Part part) {
    return std::make_unique<GeneratedRows>(context.settings, part, context.ranks.rank(),
                                           context.ranks.size());
  };
  return {make(Part::train), make(Part::test)};
}

// The plan saw only the start of each file.
void require_memory(const TrainerContext& context, const Sources& sources, DataShape shape) {
  const RowSource& train = *sources.train;
  shape.train_rows = train.rows();
  shape.test_rows = sources.test ? sources.test->rows() : 0;
  const RankLoad load{shape, train.all_rows(),
                      train.held_bytes() + (sources.test ? sources.test->held_bytes() : 0)};
  const double needed = peak_bytes(context.settings, load, {context.ranks.size(), context.threads});
  context.ranks.together([&] {
    if (needed <= context.memory_bytes && train.rows() <= most_rows_of_a_rank) return;
    throw input_error("{} rows of {} features need {} on one rank, which has {}; use more nodes",
                      train.rows(), train.features(), format_bytes(needed),
                      format_bytes(context.memory_bytes));
  });
}

// Returns this rank's term of the fingerprint: a sum over rows, which no split of them can change.
template <class Code>
std::uint64_t bin_source(const RowSource& source, const std::vector<FeatureBins>& features,
                         int threads, BinnedRows<Code>& binned) {
  binned.rows = source.rows();
  binned.all_rows = source.all_rows();
  binned.columns = HostArray<Code>(binned.rows * features.size(), threads);
  binned.labels = HostArray<float>(binned.rows, threads);
  std::atomic<std::uint64_t> fingerprint = 0;
  const std::size_t step = std::clamp<std::size_t>(65536 / features.size(), 8, 512) / 8 * 8;
  parallel_ranges(threads, binned.rows, step, [&](std::size_t begin, std::size_t end, int) {
    const auto values = std::make_unique_for_overwrite<float[]>((end - begin) * features.size());
    source.read(begin, binned.labels.span().subspan(begin, end - begin), values.get());
    bin_rows(features, values.get(), begin, end - begin, binned);
    std::uint64_t sum = 0;
    for (std::size_t row = begin; row < end; ++row) {
      // Each row vouches for its label and for one feature, a different one from its neighbour's.
      const auto number = static_cast<std::uint64_t>(source.share().begin) + row;
      const std::uint64_t label = reinterpret_bits<std::uint32_t>(binned.labels[row] + 0.0F);
      sum += hash_combine(number << 16 | binned.column(number % features.size())[row], label);
    }
    fingerprint += sum;
    activity().beat();
  });
  return fingerprint;
}

Witnesses choose_witnesses(const RowSource& source) {
  const std::size_t affordable = std::clamp<std::size_t>((1 << 17) / source.features(), 1, 64);
  const std::size_t count = std::min(affordable, source.rows());
  Witnesses witnesses{{}, std::vector<float>(count * source.features())};
  for (std::size_t i = 0; i < count; ++i) {
    // From the last row down: mistakes in indexing show there first.
    witnesses.rows.push_back(source.rows() - 1 - i * source.rows() / count);
    float label = 0;
    source.read(witnesses.rows[i], {&label, 1}, &witnesses.values[i * source.features()]);
  }
  return witnesses;
}

float exact_mean(Communicator& ranks, std::span<const float> values, std::int64_t count) {
  std::int64_t bound = 0;
  for (const float value : values) bound = std::max<std::int64_t>(bound, bound_of(value));
  const double scale = summation_scale(ranks.all_reduce(bound, Combine::max), count);
  std::int64_t sum = 0;
  for (const float value : values) sum += summation_term(value, scale);
  sum = ranks.all_reduce(sum, Combine::sum);
  return static_cast<float>(static_cast<double>(sum) / scale / static_cast<double>(count));
}

}  // namespace

Dataset prepare_dataset(const TrainerContext& context) {
  Communicator& ranks = context.ranks;
  Dataset dataset;
  BinnedData& binned = dataset.binned;
  const bool from_files = context.settings.has("train");
  const Sources sources = from_files ? read_files(context, dataset) : generate(context);
  const std::size_t features = sources.train->features();
  if (from_files) require_memory(context, sources, {0, 0, features, features, 1});
  binned.features = find_bins(ranks, *sources.train,
                              static_cast<int>(context.settings.count("bins")), context.threads);
  if (from_files) require_memory(context, sources, shape_of(binned.features));

  std::uint64_t own_rows = 0;
  ranks.together([&] {
    own_rows = bin_source(*sources.train, binned.features, context.threads, binned.train);
    dataset.witnesses[0] = choose_witnesses(*sources.train);
    if (!sources.test) return;
    own_rows += 3 * bin_source(*sources.test, binned.features, context.threads, binned.test);
    dataset.witnesses[1] = choose_witnesses(*sources.test);
  });
  for (const std::uint64_t term : ranks.concatenate(std::vector{own_rows}))
    dataset.fingerprint += term;
  dataset.mean_label = exact_mean(ranks, binned.train.labels.span(), binned.train.all_rows);
  return dataset;
}

}  // namespace shakedown::gbdt
