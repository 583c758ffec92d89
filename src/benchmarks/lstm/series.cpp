#include "benchmarks/lstm/series.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "base/activity.hpp"
#include "base/stopwatch.hpp"
#include "harness/data_files.hpp"
#include "kernels/random.hpp"

namespace shakedown::lstm {
namespace {

namespace fs = std::filesystem;

struct Converted {
  std::int64_t rows = 0;
  std::vector<float> last;
  std::vector<Share> known;
};

Converted convert(const RowChunks& chunks, std::size_t columns, const RawFile& file) {
  Converted part{0, std::vector<float>(columns, NAN), {}};
  for (std::vector<float> values; !(values = chunks()).empty();) {
    const auto offset = part.rows * static_cast<std::int64_t>(columns * sizeof(float));
    for (float* row = values.data(); row != values.data() + values.size(); row += columns) {
      if (!std::isnan(row[0])) {
        if (part.known.empty() || part.known.back().end != part.rows)
          part.known.push_back({part.rows, part.rows});
        ++part.known.back().end;
      }
      for (std::size_t i = 0; i < columns; ++i)
        part.last[i] = row[i] = std::isnan(row[i]) ? part.last[i] : row[i];
      ++part.rows;
    }
    file.write({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float)},
               offset);
  }
  return part;
}

}  // namespace

// They lose their names before they are written, so that a killed job leaves nothing.
RawFile Series::share_scratch_files(const TrainerContext& context) {
  std::string stem = fmt::format("shakedown-{:08x}", std::random_device()());
  node_.broadcast(stem);
  const auto path_of = [&](int rank) {
    return scratch_folder(context.settings) / fmt::format("{}-{}.scratch", stem, rank);
  };
  const std::shared_ptr<void> removes(nullptr, [own = path_of(node_.rank())](void*) {
    std::error_code never_made;
    fs::remove(own, never_made);
  });
  std::optional<RawFile> own;
  ranks_.together([&] { own.emplace(RawFile::create(path_of(node_.rank()), false, 0)); });
  ranks_.together([&] {
    for (int rank = 0; rank < node_.size(); ++rank)
      parts_.push_back({RawFile::open(path_of(rank), false)});
  });
  return std::move(*own);
}

Series::Series(const TrainerContext& context, const Source& source)
    : ranks_(context.ranks), node_(ranks_.split_by_node()), columns_(source.columns.size()) {
  const RawFile file = share_scratch_files(context);
  Converted own;
  const Stopwatch clock;
  const auto error = ranks_.attempt([&] {
    own = convert(source.open(node_.rank(), node_.size(), context.threads), columns_, file);
  });
  ranks_.agree_patiently(error, clock.seconds());

  const std::vector<std::int64_t> counts = node_.concatenate(std::vector{own.rows});
  const std::vector<float> lasts = node_.concatenate(own.last);
  std::vector<float> before(columns_, NAN);
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    parts_[i].rows = {rows_.end, rows_.end + counts[i]};
    parts_[i].before = before;
    rows_.end += counts[i];
    for (std::size_t column = 0; column < columns_; ++column) {
      if (const float last = lasts[i * columns_ + column]; !std::isnan(last)) before[column] = last;
    }
  }
  const std::int64_t first = parts_[static_cast<std::size_t>(node_.rank())].rows.begin;
  for (Share& run : own.known) run = {run.begin + first, run.end + first};
  known_ = node_.concatenate(own.known);
  rows_.begin = known_.empty() ? rows_.end : known_[0].begin;

  const std::size_t cells = static_cast<std::size_t>(rows_.end) * columns_;
  ranks_.together([&] {
    if (std::cmp_greater(cells * sizeof(float), context.settings.count("series_memory"))) return;
    std::vector<float> all(cells);
    read({0, rows_.end}, all.data());
    in_memory_ = std::move(all);
    parts_.clear();
  });
}

void Series::read(Share rows, float* values) const {
  const auto cells = [&](std::int64_t count) { return static_cast<std::size_t>(count) * columns_; };
  if (!in_memory_.empty()) {
    std::copy_n(in_memory_.data() + cells(rows.begin), cells(rows.size()), values);
    return;
  }
  for (const Part& part : parts_) {
    const Share here{std::max(rows.begin, part.rows.begin), std::min(rows.end, part.rows.end)};
    if (here.size() <= 0) continue;
    const std::span to(values + cells(here.begin - rows.begin), cells(here.size()));
    const auto offset = cells(here.begin - part.rows.begin) * sizeof(float);
    if (part.file.read({reinterpret_cast<char*>(to.data()), to.size_bytes()},
                       static_cast<std::int64_t>(offset)) != to.size_bytes()) {
      throw run_error("the scratch file has shrunk");
    }
    for (std::size_t i = 0; i < to.size(); ++i) {
      if (std::isnan(to[i])) to[i] = part.before[i % columns_];
    }
  }
}

void Series::scan(Share rows,
                  const std::function<void(std::int64_t, std::span<const float>)>& visit) {
  const Share own = share_of(rows.size(), ranks_.rank(), ranks_.size());
  const auto step = static_cast<std::int64_t>(1 + 65536 / columns_);
  const Stopwatch clock;
  const auto error = ranks_.attempt([&] {
    std::vector<float> values;
    for (std::int64_t done = own.begin; done < own.end; done += step) {
      const Share block{rows.begin + done, rows.begin + std::min(done + step, own.end)};
      values.resize(static_cast<std::size_t>(block.size()) * columns_);
      read(block, values.data());
      visit(block.begin, values);
      activity().beat();
    }
  });
  ranks_.agree_patiently(error, clock.seconds());
}

Scaling Series::scaling_of(Share rows) {
  struct Moments {
    double count = 0;
    double sum = 0;
    double squares = 0;
  };
  std::vector<Moments> own(columns_);
  scan(rows, [&](std::int64_t, std::span<const float> values) {
    for (std::size_t row = 0; row < values.size(); row += columns_) {
      for (std::size_t i = 0; i < columns_; ++i) {
        const double value = values[row + i];
        if (!std::isnan(value))
          own[i] = {own[i].count + 1, own[i].sum + value, own[i].squares + value * value};
      }
    }
  });
  Scaling scaling;
  for (const Moments& column : own) {
    const double count = std::max(1.0, ranks_.all_reduce(column.count, Combine::sum));
    const double mean = ranks_.all_reduce(column.sum, Combine::sum) / count;
    const double square = ranks_.all_reduce(column.squares, Combine::sum) / count;
    const double variance = square - mean * mean;
    scaling.means.push_back(static_cast<float>(mean));
    const bool is_constant = variance <= 1e-13 * square;
    scaling.deviations.push_back(is_constant ? 1 : static_cast<float>(std::sqrt(variance)));
  }
  return scaling;
}

std::uint64_t Series::fingerprint() {
  std::uint64_t sum = 0;
  scan(rows_, [&](std::int64_t first, std::span<const float> values) {
    auto cell = static_cast<std::uint64_t>(first - rows_.begin) * columns_;
    for (const float value : values)
      sum += random_bits(reinterpret_bits<std::uint32_t>(value), cell++);
  });
  const auto low = static_cast<std::int64_t>(sum & 0xFFFFFFFFFFU);  // so that ranks' sums fit
  return static_cast<std::uint64_t>(ranks_.all_reduce(low, Combine::sum)) & 0xFFFFFFFFFFU;
}

}  // namespace shakedown::lstm
