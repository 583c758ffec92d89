#include "benchmarks/recsys/recsys.hpp"

#include "benchmarks/recsys/click_trainer.hpp"
#include "benchmarks/recsys/generator.hpp"
#include "harness/neural/settings.hpp"

namespace shakedown::recsys {
namespace {

std::vector<Parameter> parameters() {
  return neural::with_network_parameters(
      {
          Parameter::choice("model", {"wdl", "dcn", "dlrm"}, "Wide & Deep, Deep & Cross, or DLRM"),
          Parameter::count("batch", "2048", 1, 4e6, "samples in a step"),
          Parameter::count("steps", "", 1, 1e12, "by default 100, or about one pass over a file"),
          Parameter::count("layers", "", 1, 64, "hidden ones; by default 2, and MLPerf's for dlrm"),
          Parameter::count("hidden", "", 1, 16384, "units in each; by default 1024"),
          Parameter::count("cross_layers", "6", 1, 64, "of dcn"),
          Parameter::count("dim", "", 1, 256, "of an embedding; by default 16, and 128 for dlrm"),
          Parameter::real("dropout", "", 0, 0.99, "by default 0.5, and 0 for dlrm"),
          Parameter::choice("embedding_update", {"local", "global"},
                            "Adam on the rows in the batch, or on all rows"),
          Parameter::choice("tables", {"sample", "kaggle", "terabyte"},
                            "the generator's: 1.2M, 24M or 188M rows"),
          Parameter::count("max_rows", "40M", 1, 1e8, "of one slot's table"),
          Parameter::count(
              "test_rows", "", 1, 1e12,
              "by default 16384, all of --test, or the first tenth of --train to 65536"),
      },
      "1e-7");
}

void resolve(Settings& settings) {
  keep_one_source(settings, {"tables"}, {});
  const bool is_dlrm = settings.text("model") == "dlrm";
  Attributes& values = settings.values;
  if (!settings.has("train")) values.try_emplace("steps", std::int64_t{100});
  if (!is_dlrm || settings.has("layers") || settings.has("hidden")) {
    values.try_emplace("layers", std::int64_t{is_dlrm ? 4 : 2});
    values.try_emplace("hidden", std::int64_t{1024});
  }
  values.try_emplace("dim", std::int64_t{is_dlrm ? 128 : 16});
  values.try_emplace("dropout", is_dlrm ? 0.0 : 0.5);
  if (settings.text("optimiser") == "auto") values["optimiser"] = is_dlrm ? "sgd" : "adam";
  const bool is_adam = settings.text("optimiser") == "adam";
  values.try_emplace("learning_rate", is_adam ? 1e-3 : 0.1);
  if (is_dlrm && settings.count("dim") % 16 != 0)
    throw input_error("--dim must be a multiple of 16 for dlrm");
  // These two may be given to a list of models, for those that have a use for them.
  if (settings.text("model") != "dcn") values.erase("cross_layers");
  if (!is_adam) values.erase("embedding_update");
}

}  // namespace

Benchmark benchmark() {
  Benchmark declared;
  declared.name = "recsys";
  declared.summary = "click-through models, with embedding tables split over ranks";
  declared.parameters = parameters();
  declared.size_parameter = "max_rows";
  declared.resolve = resolve;
  declared.footprint = footprint_of;
  declared.generate = on_root(write_click_log);
  return make_training_benchmark({std::move(declared), make_click_trainer});
}

}  // namespace shakedown::recsys
