// Each repeat of each training as a log in MLPerf's format. The lengths of its intervals are
// measured; its start is the run's, plus the wall time of all that came before.
#include <fmt/format.h>

#include <ctime>

#include "analysis/formats/formats.hpp"
#include "analysis/training_history.hpp"
#include "base/error.hpp"

namespace shakedown {
namespace {

double started_at(const Results& results) {
  std::tm parts{};
  const bool is_read =
      ::strptime(text_of(results.run, "start_time").c_str(), "%FT%TZ", &parts) != nullptr;
  return is_read ? static_cast<double>(::timegm(&parts)) : 0;
}

class Log {
 public:
  Log(const Entry& entry, std::size_t repeat, double start, std::string& text)
      : entry_(entry), repeat_(repeat), start_(start), text_(text) {}

  void write() {
    describe();
    add("INTERVAL_START", "init_start", 0);
    add("INTERVAL_END", "init_stop", 0);
    // As MLPerf's rules have it, the clock starts before the data is touched.
    add("INTERVAL_START", "run_start", 0);
    const double setup = own("setup_seconds");
    const double per_step = entry_.samples_trained(repeat_) / own("steps");
    const auto progress = [&](double step) -> Attributes {
      return {{"samples_count", std::int64_t{std::llround(step * per_step)}}};
    };
    add("INTERVAL_START", "block_start", setup, {}, progress(0));
    // Evaluations that are timed apart from the steps count too, and all take as long.
    const double evaluating = entry_.has("evaluation_seconds") ? own("evaluation_seconds") : 0;
    if (const Metric* quality = watched_quality(entry_)) {
      const std::vector<Evaluation> history = history_of(entry_, quality->name, repeat_);
      for (std::size_t i = 0; i < history.size(); ++i) {
        const double share = static_cast<double>(i + 1) / static_cast<double>(history.size());
        Attributes about = progress(history[i].step);
        about["metric"] = quality->name;
        add("POINT_IN_TIME", "eval_accuracy", setup + history[i].seconds + share * evaluating,
            history[i].value, about);
      }
    }
    const double end = setup + own("train_seconds") + evaluating;
    add("INTERVAL_END", "block_stop", end, {}, progress(own("steps")));
    add("INTERVAL_END", "run_stop", end, {}, {{"status", succeeded() ? "success" : "aborted"}});
  }

 private:
  [[nodiscard]] double own(const char* name) const {
    return entry_.has(name) ? entry_.metric(name)->repeats.at(repeat_) : NAN;
  }

  // The flag is the case's, and some of its repeats may have got there.
  [[nodiscard]] bool succeeded() const {
    if (!entry_.passed() || !entry_.is_flagged(flags::target_missed)) return entry_.passed();
    const Metric* quality = watched_quality(entry_);
    if (quality == nullptr || entry_.number("instances") > 1) return false;
    const double margin = quality->repeats.at(repeat_) - entry_.number("stop_at");
    return higher_is_better(*quality) ? margin >= 0 : margin <= 0;
  }

  void describe() {
    const auto state = [&](const std::string& key, const Value& value) {
      add("POINT_IN_TIME", key, 0, value);
    };
    state("submission_benchmark", entry_.result->benchmark);
    state("submission_org", "unofficial");
    state("submission_division", "open");
    state("submission_platform", entry_.label);
    add("POINT_IN_TIME", "cache_clear", 0, false);
    const char* samples = entry_.setting("train_windows").empty() ? "rows" : "train_windows";
    const std::map<std::string, std::string> known_to_mlperf{
        {samples, "train_samples"},
        {"words", "train_samples"},
        {"test_rows", "eval_samples"},
        {"test_windows", "eval_samples"},
        {"batch", "global_batch_size"},
        {"nodes", "number_of_nodes"},
        {"learning_rate", "opt_base_learning_rate"}};
    // Under weak scaling a size may be one rank's, which is not what MLPerf's names mean.
    const bool is_whole = entry_.setting("scaling") != "weak";
    for (const auto& [name, value] : entry_.result->parameters)
      state(is_whole && known_to_mlperf.contains(name) ? known_to_mlperf.at(name) : name, value);
  }

  using Stated = std::variant<std::monostate, bool, Value>;

  void add(const char* type, const std::string& key, double seconds, const Stated& value = {},
           Attributes metadata = {}) {
    metadata.insert({{"file", entry_.file->path},
                     {"lineno", std::int64_t{0}},
                     {"case", entry_.result->index},
                     {"repeat", static_cast<std::int64_t>(repeat_)}});
    std::string about;
    for (const auto& [name, held] : metadata)
      about += fmt::format("{}\"{}\": {}", about.empty() ? "" : ", ", name, json_text(held));
    std::string stated = "null";
    if (const bool* truth = std::get_if<bool>(&value)) stated = fmt::format("{}", *truth);
    if (const Value* held = std::get_if<Value>(&value)) stated = json_text(*held);
    text_ += fmt::format(
        R"(:::MLLOG {{"namespace": "", "time_ms": {}, "event_type": "{}", "key": {}, "value": {}, "metadata": {{{}}}}})"
        "\n",
        std::llround(1000 * (start_ + seconds)), type, json_text(key), stated, about);
  }

  const Entry& entry_;
  std::size_t repeat_;
  double start_;
  std::string& text_;
};

}  // namespace

std::string mllog_report(const Entries& entries) {
  std::string text;
  for (const Entries& of_file : grouped(entries, [](const Entry* entry) { return entry->file; })) {
    double start = started_at(of_file[0]->file->results);
    for (const Entry* entry : of_file) {
      if (!entry->has("wall_seconds")) continue;
      const std::vector<double>& walls = entry->metric("wall_seconds")->repeats;
      for (std::size_t repeat = 0; repeat < walls.size(); start += walls[repeat++]) {
        if (entry->is_training()) Log(*entry, repeat, start, text).write();
      }
    }
  }
  if (text.empty()) throw input_error("--format mllog: no case is a training");
  return text;
}

}  // namespace shakedown
