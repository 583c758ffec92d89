#include "harness/data_files.hpp"

#include "base/output_file.hpp"
#include "base/text.hpp"
#include "data/prefetcher.hpp"
#include "harness/plan.hpp"
#include "harness/progress.hpp"
#include "system/interruption.hpp"

namespace shakedown {

Parameter header_parameter() {
  return Parameter::choice("header", {"auto", "yes", "no"}, "whether the tables have a header");
}

Parameter decimal_parameter() {
  return Parameter::choice("decimal", {"auto", "point", "comma"}, "the tables' decimal mark");
}

TableHints hints_of(const Settings& settings) {
  TableHints hints;
  if (settings.text("header") != "auto") hints.has_header = settings.text("header") == "yes";
  if (settings.text("decimal") != "auto") {
    hints.decimal_mark = settings.text("decimal") == "comma" ? ',' : '.';
  }
  return hints;
}

std::filesystem::path scratch_folder(const Settings& settings) {
  return settings.has("scratch_dir") ? settings.text("scratch_dir")
                                     : environment_variable("TMPDIR").value_or("/tmp");
}

void check_generated_paths(const Benchmark::Generation& request,
                           const std::vector<std::filesystem::path>& paths, double bytes) {
  for (const std::filesystem::path& path : paths) check_output_path(path, request.force);
  const std::string shortage = disk_shortage(paths.at(0), bytes);
  if (!shortage.empty()) throw input_error("{}", shortage);
}

std::filesystem::path generated_path(const Benchmark::Generation& request, const char* fallback,
                                     double bytes) {
  std::filesystem::path path = request.output.empty() ? fallback : request.output;
  check_generated_paths(request, {path}, bytes);
  return path;
}

void write_in_blocks(const std::filesystem::path& path, const Benchmark::Generation& request,
                     std::int64_t blocks, const std::function<std::string(std::int64_t)>& text_of) {
  std::int64_t claimed = 0;
  using Texts = Prefetcher<std::string>;
  Texts texts(
      [&]() -> Texts::Task {
        if (claimed == blocks) return {};
        return [&, block = claimed++] { return text_of(block); };
      },
      request.team.threads, 2 * static_cast<std::size_t>(request.team.threads));
  OutputFile file(path);
  request.progress.enter("writing " + printable(path.string()), blocks);
  for (std::int64_t written = 0; const auto text = texts.next();
       request.progress.advance(++written)) {
    if (interruption_requested())
      throw Error(ExitStatus::interrupted, "interrupted; " + path.string() + " was not written");
    file.write(*text);
  }
  file.commit();
}

}  // namespace shakedown
