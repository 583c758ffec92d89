#include "benchmarks/storage/foreign_data.hpp"

#include <regex>

#include "base/units.hpp"

namespace shakedown::storage {
namespace {

namespace fs = std::filesystem;

// Sets the layout from the first name that has it. A listing may start with a few others.
bool read_layout(DataSet& data, const fs::path& train) {
  const std::regex pattern(R"((.+)_\d+_of_(\d{1,12})\.(\w+))");
  int others = 0;
  for (auto entry = fs::recursive_directory_iterator(train);
       entry != fs::end(entry) && others < 1000; ++entry, ++others) {
    const std::string name = entry->path().filename().string();
    std::smatch parts;
    if (name.starts_with('.') || !std::regex_match(name, parts, pattern)) continue;
    if (parts[3] != data.format) {
      throw input_error("{} holds {} files, and this workload reads {}; name another --data-dir",
                        train.string(), parts.str(3), data.format);
    }
    data.prefix = parts[1];
    data.all_files = std::stoll(parts[2]);
    data.subfolders =
        entry.depth() == 0
            ? 0
            : std::count_if(
                  fs::directory_iterator(train), {}, [](const fs::directory_entry& folder) {
                    return folder.is_directory() && parse_count(folder.path().filename().string());
                  });
    return true;
  }
  return false;
}

}  // namespace

bool read_foreign_data_set(DataSet& data) {
  const fs::path train = data.folder / "train";
  std::error_code absent;
  if (!fs::exists(train, absent) || fs::is_empty(train)) {
    if (fs::exists(data.folder / "index" / "train", absent) &&
        !fs::is_empty(data.folder / "index" / "train")) {
      throw input_error("{} has an index/ that shakedown did not make; name another --data-dir",
                        data.folder.string());
    }
    return false;
  }
  if (!fs::is_directory(train) || !read_layout(data, train)) {
    throw input_error(
        "{} holds something other than a data set of DLIO's or ours; name another --data-dir",
        train.string());
  }
  data.is_ours = false;
  data.is_complete = true;
  data.samples_per_file = samples_in(data.format, data.path_of(0));
  // One file says little of a mean, so the profile's stands unless this is clearly other data.
  const double found = static_cast<double>(fs::file_size(data.path_of(0))) /
                       static_cast<double>(data.samples_per_file);
  if (std::abs(found - data.record_bytes) > 1.5 * data.record_stdev + 0.1 * data.record_bytes) {
    data.record_bytes = found;
    data.record_stdev = 0;
  }
  return true;
}

}  // namespace shakedown::storage
