#include "benchmarks/lstm/windows.hpp"

#include <algorithm>
#include <cmath>

namespace shakedown::lstm {

Windows::Windows(const Series& series, Share rows, std::int64_t window)
    : series_(series), window_(window) {
  const std::int64_t first = std::max(rows.begin, series.rows().begin + window);
  for (const Share& known : series.known()) {
    const Share run{std::max(known.begin, first), std::min(known.end, rows.end)};
    if (run.size() > 0) runs_.push_back({run.end, size() + run.size()});
  }
}

Batch Windows::batch(Share places, const std::function<std::int64_t(std::int64_t)>& order,
                     const Scaling& scaling, int rank, int ranks) const {
  const Share own = share_of(places.size(), rank, ranks);
  const auto samples = static_cast<std::size_t>(own.size());
  const auto window = static_cast<std::size_t>(window_);
  const std::size_t columns = series_.columns();
  Batch batch;
  batch.all_rows = static_cast<std::size_t>(places.size());
  batch.first_row = static_cast<std::size_t>(own.begin);
  batch.inputs.resize(window * samples * columns);

  // Repeated for each row, so that a window is scaled in one loop.
  std::vector<float> values((window + 1) * columns);
  std::vector<float> means(values.size());
  std::vector<float> factors(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    means[i] = scaling.means[i % columns];
    factors[i] = 1 / scaling.deviations[i % columns];
  }
  for (std::size_t sample = 0; sample < samples; ++sample) {
    const std::int64_t index = order(places.begin + own.begin + static_cast<std::int64_t>(sample));
    const Run& run = *std::ranges::upper_bound(runs_, index, {}, &Run::count_to_end);
    const std::int64_t target = run.end - (run.count_to_end - index);
    series_.read({target - window_, target + 1}, values.data());
    for (std::size_t i = 0; i < values.size(); ++i) {
      const float scaled = (values[i] - means[i]) * factors[i];
      values[i] = std::isnan(scaled) ? 0 : scaled;
    }
    for (std::size_t time = 0; time < window; ++time) {
      std::copy_n(&values[time * columns], columns,
                  &batch.inputs[(time * samples + sample) * columns]);
    }
    batch.labels.push_back(values[window * columns]);
    batch.reference.push_back(values[(window - 1) * columns]);
  }
  return batch;
}

}  // namespace shakedown::lstm
