#include "benchmarks/gbdt/gbdt.hpp"

#include "benchmarks/gbdt/footprint.hpp"
#include "benchmarks/gbdt/table_writer.hpp"
#include "benchmarks/gbdt/tree_trainer.hpp"
#include "harness/data_files.hpp"

namespace shakedown::gbdt {
namespace {

std::vector<Parameter> parameters() {
  using Kind = Parameter::Kind;
  return {
      Parameter::count("rows", "1M", 1, 1e12, "generated training rows"),
      Parameter::count("test_rows", "", 0, 1e12, "generated validation rows; a tenth by default"),
      Parameter::count("features", "100", 1, 1e6, "generated features"),
      Parameter::real("missing", "0", 0, 1, "share of generated values that are missing"),
      Parameter::choice("objective", {"logistic", "squared"}, "the loss"),
      Parameter::count("bins", "64", 2, 256, "most bins of a feature"),
      Parameter::count("depth", "6", 1, 16, "most levels of splits in a tree"),
      Parameter::count("rounds", "100", 1, 1e6, "trees"),
      Parameter::real("learning_rate", "0.1", 1e-6, 10, "share of each tree that is added"),
      Parameter::real("lambda", "1", 0, 1e12, "L2 penalty on leaf values"),
      Parameter::real("alpha", "0", 0, 1e12, "L1 penalty on leaf values"),
      Parameter::real("gamma", "0", 0, 1e30, "least gain of a split"),
      Parameter::real("min_child_weight", "1", 0, 1e12, "least Hessian sum of a leaf"),
      Parameter::bytes("histogram_memory", "512M", 0, 0x1p40, "a rank's budget for histograms"),
      Parameter::choice("precision", {"auto", "fp32"}, "of features and margins; sums are exact"),
      Parameter::text("target", Kind::text, "label column: a name, a number from 1, or last"),
      Parameter::text("ignore", Kind::text, "columns to leave out, with commas between them"),
      header_parameter(),
      decimal_parameter(),
  };
}

void resolve(Settings& settings) {
  keep_one_source(settings, {"rows", "test_rows", "features", "missing"},
                  {"target", "ignore", "header", "decimal"});
  settings.values["precision"] = "fp32";
}

}  // namespace

Benchmark benchmark() {
  Benchmark declared;
  declared.name = "gbdt";
  declared.summary = "histogram gradient-boosted trees, with rows split over ranks";
  declared.parameters = parameters();
  declared.size_parameter = "rows";
  declared.resolve = resolve;
  declared.footprint = footprint_of;
  declared.generate = on_root(write_generated_tables);
  return make_training_benchmark({std::move(declared), make_tree_trainer});
}

}  // namespace shakedown::gbdt
