#include "benchmarks/word2vec/word2vec.hpp"

#include "base/text.hpp"
#include "base/units.hpp"
#include "benchmarks/word2vec/generator.hpp"
#include "benchmarks/word2vec/vector_trainer.hpp"
#include "data/text_file.hpp"
#include "harness/data_files.hpp"

namespace shakedown::word2vec {
namespace {

using Kind = Parameter::Kind;

std::vector<Parameter> parameters() {
  return {
      Parameter::count("words", "20M", 1, 1e13, "of the generated corpus"),
      Parameter::count("vocabulary", "100k", 32, 1e7, "different words that it draws from"),
      Parameter::count("dim", "100", 1, 1024, "of a word's vector"),
      Parameter::count("window", "5", 1, 100, "most words on each side that are a word's context"),
      Parameter::count("negative", "5", 1, 100, "words drawn against each window"),
      Parameter::real("sample", "0.001", 0, 1,
                      "words commoner than about this share are thinned; 0 for none"),
      Parameter::count("min_count", "5", 1, 1e12, "rarer words are left out"),
      Parameter::count("epochs", "4", 1, 1e5, "passes over the corpus"),
      Parameter::real("learning_rate", "0.025", 1e-9, 1e6, "at the start; it falls in a line"),
      Parameter::text("eval", Kind::input_paths,
                      "analogies or word pairs to score; give it once for each file, or a folder"),
      Parameter::count("replicas", "", 1, 1e6,
                       "copies of the model; by default one for each node or GPU"),
      Parameter::count("merges", "", 1, 1e9, "of the replicas' commonest rows, in each epoch"),
      Parameter::choice("discard_model", {"no", "yes"},
                        "time the writing of text vectors, and keep none"),
      Parameter::text("scratch_dir", Kind::folder, "for the corpus as numbers; by default TMPDIR"),
      Parameter::choice("precision", {"auto", "fp32"}, "of the vectors"),
  };
}

void resolve(Settings& settings) {
  keep_one_source(settings, {"words", "vocabulary"}, {});
  const std::string extension =
      lower_case(std::filesystem::path(settings.text("save_model")).extension().string());
  if (settings.has("save_model") && extension != ".txt" && extension != ".vec" &&
      extension != ".bin") {
    throw input_error("--save-model: end the name in .txt for text, or .bin for binary");
  }
  settings.values["precision"] = "fp32";
}

struct Estimate {
  double words;
  double vocabulary;
};

// Zipf's law: with a twelfth or so of the text for the commonest word, the nth has 1/n of that.
Estimate estimate_corpus(const Settings& settings, int ranks) {
  const auto reaching = [&](double words) {
    return std::max(1.0, words / 12 / static_cast<double>(settings.count("min_count")));
  };
  if (!settings.has("train")) {
    const auto words = static_cast<double>(scaled_count(settings, settings.count("words"), ranks));
    return {words, std::min(reaching(words), static_cast<double>(settings.count("vocabulary")))};
  }
  TextFile file(settings.text("train"));
  std::string start;
  file.read(start, 1 << 20);
  const double words = start.empty() ? 0 : file.estimated_size() / 6;
  // Real text has a thinner tail than that.
  return {words,
          std::min(reaching(words),
                   45 * std::sqrt(words / static_cast<double>(settings.count("min_count"))))};
}

Footprint footprint_of(const Settings& settings, Team team) {
  const Estimate corpus = estimate_corpus(settings, team.ranks);
  const std::int64_t replicas = settings.has("replicas") ? settings.count("replicas")
                                : settings.on_gpu()      ? team.ranks
                                                         : std::min(team.nodes, team.ranks);
  if (replicas > team.ranks || (settings.on_gpu() && replicas != team.ranks)) {
    throw input_error("--replicas must be {} the {}",
                      settings.on_gpu() ? "left out on GPUs, or equal to" : "no more than",
                      counted(team.ranks, "rank"));
  }
  const auto dimensions = static_cast<double>(settings.count("dim"));
  const double matrix = corpus.vocabulary *
                        static_cast<double>(round_up<std::int64_t>(settings.count("dim"), 16)) *
                        sizeof(float);
  const double model = (replicas > 1 ? 4 : 2) * matrix;
  const double buffers =
      std::min(48e6, 12 * corpus.words / team.ranks) + (replicas > 1 ? std::min(32e6, matrix) : 0);
  Footprint footprint;
  footprint.memory_bytes =
      70 * corpus.vocabulary + buffers +
      (settings.on_gpu() ? matrix : model * static_cast<double>(replicas) / team.ranks);
  footprint.device_bytes = settings.on_gpu() ? model + buffers + 12 * corpus.vocabulary : 0;
  footprint.disk_bytes =
      settings.has("save_model") ? corpus.vocabulary * (10 * dimensions + 12) : 0;
  footprint.data = {scratch_folder(settings), "tokens", 4.4 * corpus.words / team.nodes};
  footprint.steps = settings.count("epochs") *
                    std::max<std::int64_t>(16, std::llround(corpus.words / team.ranks / 4e6));
  footprint.work =
      fmt::format("{} of about {} words, {} different", counted(settings.count("epochs"), "epoch"),
                  std::llround(corpus.words), std::llround(corpus.vocabulary));
  return footprint;
}

std::string write_corpus(const Settings& settings, const Benchmark::Generation& request) {
  const std::filesystem::path path =
      generated_path(request, "corpus.txt", 7.0 * static_cast<double>(settings.count("words")));
  const GeneratedText text(settings, 1);
  write_in_blocks(path, request, text.blocks(), [&](std::int64_t i) { return text.block(i); });
  return "--train " + shell_word(path.string());
}

}  // namespace

Benchmark benchmark() {
  Benchmark declared;
  declared.name = "word2vec";
  declared.summary = "skip-gram word vectors, with one model for each node";
  declared.parameters = parameters();
  declared.size_parameter = "vocabulary";
  declared.resolve = resolve;
  declared.footprint = footprint_of;
  declared.generate = on_root(write_corpus);
  return make_training_benchmark({std::move(declared), make_vector_trainer});
}

}  // namespace shakedown::word2vec
