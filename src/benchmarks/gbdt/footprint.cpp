#include "benchmarks/gbdt/footprint.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "benchmarks/gbdt/cuts.hpp"
#include "benchmarks/gbdt/generator.hpp"
#include "benchmarks/gbdt/labelled_table.hpp"
#include "benchmarks/gbdt/model.hpp"
#include "benchmarks/gbdt/rules.hpp"
#include "kernels/gbdt/cpu/cpu_ops.hpp"
#include "kernels/gbdt/cuda/layout.hpp"

namespace shakedown::gbdt {
namespace {

std::size_t fullest_share(std::int64_t rows, Team team) {
  return static_cast<std::size_t>(share_of(rows, 0, team.ranks).size());
}

// An upper bound: each leaf has a row, and its least Hessian sum.
double model_nodes(const Settings& settings, std::int64_t rows) {
  if (!settings.has("save_model")) return 0;
  const Rules rules = rules_of(settings);
  const double hessian_of_row = rules.objective == Objective::logistic ? 0.25 : 1;
  const double leaves =
      static_cast<double>(rows) / std::max(1.0, rules.min_child_weight / hessian_of_row);
  return static_cast<double>(settings.count("rounds")) *
         std::min(static_cast<double>(tree_places(rules.depth)), 2 * leaves + 1);
}

RankLoad generated_load(const Settings& settings, Team team) {
  const std::int64_t rows = generated_rows(settings, Part::train, team.ranks);
  const auto features = static_cast<std::size_t>(settings.count("features"));
  const auto codes = static_cast<std::size_t>(std::min<std::int64_t>(
      std::min(settings.count("bins"), rows) + (settings.real("missing") > 0 ? 1 : 0), most_codes));
  return {{fullest_share(rows, team),
           fullest_share(generated_rows(settings, Part::test, team.ranks), team), features,
           features * codes, codes},
          rows,
          0};
}

std::int64_t estimated_rows(const LabelledTable& table) {
  return std::llround(static_cast<double>(table.glimpse().chunk.rows()) *
                      table.glimpse().times_larger);
}

// A feature whose first values are mostly new ones will go on bringing new ones.
DataShape estimated_shape(const LabelledTable& table, const std::vector<std::size_t>& columns,
                          int bins) {
  const TableChunk& chunk = table.glimpse().chunk;
  const std::size_t rows = std::min(chunk.rows(), 1 + (1 << 19) / chunk.columns);
  std::vector<std::vector<float>> values(columns.size());
  std::vector<float> spare(chunk.columns);
  for (std::size_t row = 0; row < rows; ++row) {
    const float* cells = chunk.row(row, spare);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (!std::isnan(cells[columns[i]])) values[i].push_back(cells[columns[i]]);
    }
  }
  const auto times =
      static_cast<std::size_t>(estimated_rows(table)) / std::max<std::size_t>(rows, 1);
  DataShape shape{0, 0, std::max<std::size_t>(columns.size(), 1), 0, 1};
  for (std::vector<float>& present : values) {
    const std::size_t seen = choose_cuts(present, bins).size() + 1;
    const std::size_t expected = 2 * seen > present.size() ? seen * times : seen;
    const std::size_t codes = std::clamp<std::size_t>(expected, 1, static_cast<std::size_t>(bins)) +
                              (present.size() < rows && bins < most_codes ? 1 : 0);
    shape.codes += codes;
    shape.most_codes = std::max(shape.most_codes, codes);
  }
  shape.codes = std::max<std::size_t>(shape.codes, 1);
  return shape;
}

RankLoad file_load(const Settings& settings, Team team) {
  RankLoad load{};
  const auto add_table = [&](const LabelledTable& table) {
    const TableGlimpse& glimpse = table.glimpse();
    const double bytes = static_cast<double>(glimpse.chunk.bytes()) * glimpse.times_larger;
    load.raw_bytes += static_cast<std::size_t>(bytes / team.ranks) + glimpse.chunk.bytes();
    return fullest_share(estimated_rows(table), team);
  };
  const LabelledTable train(settings, "train");
  const auto columns = train.feature_columns(train.glimpse().chunk.columns);
  load.all_rows = estimated_rows(train);
  load.shape = estimated_shape(train, columns, static_cast<int>(settings.count("bins")));
  load.shape.train_rows = add_table(train);
  load.raw_bytes +=
      TableReader::buffer_bytes(team.threads, train.glimpse().text_bytes / team.ranks);
  if (settings.has("test")) {
    const LabelledTable test(settings, "test");
    test.check_matches(train);
    load.shape.test_rows = add_table(test);
  }
  return load;
}

}  // namespace

DataShape shape_of(const std::vector<FeatureBins>& features) {
  return {0, 0, features.size(), histogram_offsets(features).back(), most_codes_of(features)};
}

Batching batching_of(const Settings& settings, const DataShape& shape, int threads) {
  const auto budget = static_cast<std::size_t>(settings.count("histogram_memory"));
  const int depth = rules_of(settings).depth;
  return settings.on_gpu()
             ? batching_within(budget, depth, shape.features * shape.most_codes, cuda::batch_nodes)
             : batching_within(budget, depth, shape.codes, cpu_batch_nodes(threads));
}

double peak_bytes(const Settings& settings, const RankLoad& load, Team team) {
  const DataShape& shape = load.shape;
  const auto raw = static_cast<double>(load.raw_bytes);
  const auto binned = static_cast<double>(shape.binned_bytes());
  // With several ranks the sample exists twice: as sent and as received.
  const auto sampled = static_cast<double>(sampled_rows(load.all_rows, shape.features));
  const double sample =
      sampled * sizeof(float) *
      (static_cast<double>(shape.features) * (team.ranks > 1 ? 2.0 / team.ranks : 1) +
       2 * std::min<double>(team.threads, static_cast<double>(shape.features)));
  const int depth = rules_of(settings).depth;
  const auto working = static_cast<double>(
      settings.on_gpu()
          ? (shape.train_rows + shape.test_rows) * sizeof(float) + tree_places(depth) * sizeof(Node)
          : cpu_ops_bytes(shape, depth, batching_of(settings, shape, team.threads), team.threads));
  const double auc = static_cast<double>(shape.test_rows) * 8 * (team.ranks > 1 ? 2 : 1);
  const double model = model_nodes(settings, load.all_rows) * sizeof(TreeNode);
  return std::max({raw + sample, raw + binned, binned + working + auc + model});
}

Footprint footprint_of(const Settings& settings, Team team) {
  const bool from_files = settings.has("train");
  const RankLoad load = from_files ? file_load(settings, team) : generated_load(settings, team);
  const DataShape& shape = load.shape;
  Footprint footprint;
  footprint.memory_bytes = peak_bytes(settings, load, team);
  if (settings.on_gpu()) {
    footprint.device_bytes = static_cast<double>(cuda::device_bytes(
        shape, rules_of(settings).depth, batching_of(settings, shape, team.threads)));
  }
  if (shape.train_rows > most_rows_of_a_rank)
    footprint.limit = "has over 2^32 rows on a rank; use more ranks";
  footprint.disk_bytes = model_nodes(settings, load.all_rows) * json_bytes_per_node;
  footprint.steps = settings.count("rounds");
  footprint.work = fmt::format("{} on {}{} x {}", counted(footprint.steps, "round"),
                               from_files ? "about " : "", load.all_rows, shape.features);
  return footprint;
}

}  // namespace shakedown::gbdt
