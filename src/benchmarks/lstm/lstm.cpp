#include "benchmarks/lstm/lstm.hpp"

#include "benchmarks/lstm/generator.hpp"
#include "benchmarks/lstm/series_trainer.hpp"
#include "harness/data_files.hpp"
#include "harness/neural/settings.hpp"
#include "harness/profile.hpp"

namespace shakedown::lstm {
namespace {

std::vector<Parameter> shape_parameters() {
  return {
      Parameter::count("layers", "2", 1, 64, "of cells"),
      Parameter::count("hidden", "256", 1, 16384, "units in each"),
      Parameter::count("window", "64", 1, 1e5, "time steps before each prediction"),
      Parameter::count("batch", "64", 1, 1e7, "windows in a step"),
  };
}

std::vector<Parameter> parameters() {
  using Kind = Parameter::Kind;
  std::vector<Parameter> all = shape_parameters();
  all.insert(
      all.end(),
      {
          Parameter::word("preset", "", "sets those four: tiny, small, medium, large or a .toml"),
          Parameter::count("steps", "", 1, 1e12, "by default 100, or one epoch of a file"),
          Parameter::count("epochs", "", 1, 1e6, "passes over the series, in place of --steps"),
          Parameter::count("inputs", "8", 1, 1e5, "generated columns, with the target"),
          Parameter::count("rows", "", 2, 1e12, "of the generated series; by default 8 MB of them"),
          Parameter::text("target", Kind::text, "the column to predict; by default the first used"),
          Parameter::text("ignore", Kind::text, "columns to leave out, with commas between them"),
          header_parameter(),
          decimal_parameter(),
          Parameter::real("test_share", "0.2", 1e-6, 1,
                          "the last part of the series, without --test"),
          Parameter::count("test_windows", "", 1, 1e9,
                           "most that are scored; by default 512, or 20k of a file"),
          Parameter::choice("shuffle", {"yes", "no"}, "the windows, in every epoch"),
          Parameter::bytes("series_memory", "256M", 0, 0x1p50,
                           "a larger series streams from a scratch file"),
          Parameter::text("scratch_dir", Kind::folder, "for that file; by default TMPDIR"),
      });
  return neural::with_network_parameters(std::move(all), "1e-8");
}

void resolve(Settings& settings) {
  keep_one_source(settings, {"inputs", "rows"}, {"target", "ignore", "header", "decimal"});
  if (settings.has("preset")) {
    apply_profile(find_profile("lstm", settings.text("preset"), "--preset").assignments,
                  shape_parameters(), settings);
  }
  if (settings.has("steps") && settings.has("epochs"))
    throw input_error("give --steps or --epochs, not both");
  if (settings.has("test") && settings.given.contains("test_share"))
    throw input_error("give --test or --test-share, not both");
  if (settings.has("test")) settings.values.erase("test_share");
  const bool from_file = settings.has("train");
  if (!settings.has("steps") && !settings.has("epochs"))
    settings.values[from_file ? "epochs" : "steps"] = std::int64_t{from_file ? 1 : 100};
  if (!from_file) {
    settings.values.try_emplace("rows", std::max(2'000'000 / settings.count("inputs"),
                                                 1000 + 2 * settings.count("window")));
  }
  settings.values.try_emplace("test_windows", std::int64_t{from_file ? 20'000 : 512});
  if (settings.text("optimiser") == "auto") settings.values["optimiser"] = "adam";
  settings.values.try_emplace("learning_rate", settings.text("optimiser") == "adam" ? 1e-3 : 0.1);
}

}  // namespace

Benchmark benchmark() {
  Benchmark declared;
  declared.name = "lstm";
  declared.summary = "a stacked LSTM on a time series, with the batch split over ranks";
  declared.parameters = parameters();
  declared.size_parameter = "batch";
  declared.resolve = resolve;
  declared.footprint = footprint_of;
  declared.generate = on_root(write_series);
  return make_training_benchmark({std::move(declared), make_series_trainer});
}

}  // namespace shakedown::lstm
