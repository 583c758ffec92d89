#include "benchmarks/storage/data_set.hpp"

#include <fstream>

#include "base/output_file.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "benchmarks/storage/foreign_data.hpp"
#include "benchmarks/storage/rules.hpp"
#include "harness/storage_target.hpp"
#include "kernels/random.hpp"
#include "system/kernel_files.hpp"

namespace shakedown::storage {
namespace {

namespace fs = std::filesystem;

std::size_t digits_of(std::int64_t number) { return fmt::formatted_size("{}", number); }

struct Wish {
  std::int64_t files;  // to generate
  std::int64_t least;  // that would do, in a data set that is there
  bool is_exact;       // no more than `files` are to be used
};

Wish wish_of(const Settings& settings, const DataSet& data, Team team) {
  const std::int64_t accelerators = least_accelerators(settings, team);
  const auto for_steps = [&](std::int64_t steps) {
    if (settings.has("steps")) steps = std::min(steps, settings.count("steps"));
    return files_for_steps(steps, accelerators, settings.count("batch"), data.samples_per_file);
  };
  const bool is_strict = settings.text("rules") == "mlperf";
  // Enough steps that the batches read ahead at the start are not most of an epoch.
  const std::int64_t least = for_steps(is_strict ? required_steps : 5 * settings.count("prefetch"));
  const std::int64_t by_rule = std::max(
      least,
      files_for_memory(caching_bytes(settings, team), data.record_bytes, data.samples_per_file));
  if (settings.text("files") == "rule") return {by_rule, by_rule, false};
  if (!settings.has("files")) {
    const auto by_size = static_cast<std::int64_t>(0x1p34 / data.bytes_of(1));
    return {std::max(least, std::min(settings.count("usual_files"), by_size)), 1, false};
  }
  if (is_strict && settings.count("files") < by_rule) {
    throw input_error(
        "--rules mlperf needs {} files ({}) for {} and {} of memory; leave out --files", by_rule,
        format_bytes(data.bytes_of(by_rule)), counted(accelerators, "accelerator"),
        format_bytes(caching_bytes(settings, team)));
  }
  return {settings.count("files"), settings.count("files"), true};
}

// Takes over the one in `folder`, if we made it for the same workload and it is large enough.
bool adopt(DataSet& data, const fs::path& folder, Wish wish) {
  DataSet there = data;
  there.folder = folder;
  there.all_files = kernel_number(there.manifest_path(), "files").value_or(0);
  if (there.all_files < wish.least ||
      kernel_field(there.manifest_path(), "identity") != there.identity())
    return false;
  there.is_complete = kernel_field(there.manifest_path(), "state") == "complete";
  there.files = wish.is_exact ? wish.files : there.all_files;
  data = there;
  return true;
}

}  // namespace

std::string DataSet::subfolder_name(std::int64_t subfolder) const {
  return fmt::format("{:0{}}", subfolder, digits_of(subfolders));
}

std::string DataSet::name_of(std::int64_t file) const {
  return fmt::format("{}{}_{:0{}}_of_{}.{}",
                     subfolders > 1 ? subfolder_name(file % subfolders) + '/' : "", prefix, file,
                     digits_of(all_files), all_files, format);
}

// DLIO's rule: a sample is a rectangle whose two sides are drawn for each file.
Contents DataSet::contents_of(std::int64_t file) const {
  const std::uint64_t of_set = hash_combine(reinterpret_bits<std::uint64_t>(record_bytes),
                                            static_cast<std::uint64_t>(all_files));
  const std::uint64_t key = hash_combine(of_set, static_cast<std::uint64_t>(file));
  const double root = std::sqrt(record_bytes);
  const auto side = [&](std::uint64_t which) {
    return std::max<std::int64_t>(
        1, static_cast<std::int64_t>(std::floor(root) +
                                     record_stdev / (2 * root) * normal(hash_combine(key, which))));
  };
  return {side(1), side(2), samples_per_file, hash_combine(key, 3)};
}

std::string DataSet::identity() const {
  return fmt::format(
      "{} {} files={} subfolders={} samples_per_file={} record_bytes={} record_stdev={}", format,
      excerpt(prefix), all_files, subfolders, samples_per_file, record_bytes, record_stdev);
}

void DataSet::write_manifest(bool complete) const {
  publish_file(
      manifest_path(),
      fmt::format(
          "Shakedown generated train/ and index/ here. Remove all three when you are done.\n"
          "identity: {}\nfiles: {}\nstate: {}\n",
          identity(), all_files, complete ? "complete" : "unfinished"));
}

std::int64_t least_accelerators(const Settings& settings, Team team) {
  const std::int64_t hosts = team.ranks - settings.count("feeders");
  if (hosts < 1)
    throw input_error("--feeders {} leaves no rank for the accelerators; start more than {}",
                      settings.count("feeders"), counted(team.ranks, "rank"));
  if (settings.text("accelerators") == "max") return 1;
  return settings.has("accelerators") ? settings.count("accelerators") : hosts;
}

double caching_bytes(const Settings& settings, Team team) {
  if (settings.has("server_cache")) return static_cast<double>(settings.count("server_cache"));
  return settings.count("feeders") > 0 ? team.memory_bytes / team.nodes *
                                             static_cast<double>(std::min<std::int64_t>(
                                                 settings.count("feeders"), team.nodes))
                                       : team.memory_bytes;
}

DataSet find_data_set(const Settings& settings, Team team) {
  const bool reads = settings.text("io") != "none";
  DataSet data{reads ? data_folder(settings, team.nodes) : "",
               settings.text("file_format"),
               settings.has("file_prefix") ? settings.text("file_prefix") : "img",
               0,
               0,
               settings.count("subfolders"),
               settings.count("samples_per_file"),
               settings.real("record_bytes"),
               settings.real("record_stdev")};
  Wish wish = wish_of(settings, data, team);
  data.all_files = data.files = wish.files;
  if (!reads) return data;

  if (!fs::exists(data.manifest_path())) {
    if (!read_foreign_data_set(data)) return data;
    wish = wish_of(settings, data, team);
    if (data.all_files < wish.least) {
      throw input_error("{} has {} and this case needs {}", data.folder.string(),
                        counted(data.all_files, "file"), wish.least);
    }
    data.files = wish.is_exact ? wish.files : data.all_files;
    return data;
  }
  if (adopt(data, data.folder, wish)) return data;
  // The folder has another of our data sets, so this one goes in a folder beside its files.
  for (const fs::path& folder : kernel_folder(data.folder)) {
    if (adopt(data, folder, wish)) return data;
  }
  const std::string name = fs::path(settings.text("workload")).stem().string();
  int number = 1;
  while (fs::exists(data.folder / fmt::format("{}-{}", name, number))) ++number;
  data.folder /= fmt::format("{}-{}", name, number);
  return data;
}

DataSet agree_on_data_set(Communicator& ranks, const Settings& settings, Team team) {
  DataSet data;
  ranks.together([&] { data = find_data_set(settings, team); });
  const std::string own =
      fmt::format("{} {} {}", data.folder.string(), data.identity(), data.is_complete);
  const std::string first = ranks.first_text(own);
  ranks.together([&] {
    if (own != first)
      throw input_error("{} is not the same on {} as on rank 0; every rank must see all the data",
                        data.folder.string(), Communicator::place());
  });
  return data;
}

std::int64_t checked_steps(const Settings& settings, const DataSet& data,
                           std::int64_t accelerators) {
  const std::int64_t steps =
      steps_of(data.files, accelerators, settings.count("batch"), data.samples_per_file);
  if (steps == 0) {
    throw input_error(
        "{} of {} cannot give {} a batch of {}; that takes --files {}", counted(data.files, "file"),
        counted(data.samples_per_file, "sample"), counted(accelerators, "accelerator"),
        settings.count("batch"),
        files_for_steps(1, accelerators, settings.count("batch"), data.samples_per_file));
  }
  return settings.has("steps") ? std::min(steps, settings.count("steps")) : steps;
}

}  // namespace shakedown::storage
