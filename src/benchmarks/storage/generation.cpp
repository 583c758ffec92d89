#include "benchmarks/storage/generation.hpp"

#include <dirent.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/activity.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "benchmarks/storage/block_writer.hpp"
#include "harness/plan.hpp"
#include "harness/progress.hpp"
#include "harness/storage_target.hpp"
#include "kernels/host_array.hpp"
#include "kernels/parallel.hpp"
#include "system/interruption.hpp"

namespace shakedown::storage {
namespace {

namespace fs = std::filesystem;

bool is_there(const std::string& path) { return ::access(path.c_str(), F_OK) == 0; }

void make_folder(const fs::path& folder) {
  std::error_code failure;
  fs::create_directories(folder, failure);
  if (failure)
    throw input_error("cannot make the folder {}: {}", folder.string(), failure.message());
}

// Two writers would empty each other's files. A file system without locks cannot say.
std::shared_ptr<DIR> claim_folder(const fs::path& folder) {
  make_folder(folder);
  DIR* opened = ::opendir(folder.c_str());
  if (opened == nullptr) return nullptr;
  std::shared_ptr<DIR> held(opened, ::closedir);
  const int descriptor = ::dirfd(opened);
  if (descriptor >= 0 && ::flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw input_error("another run is generating in {}; wait for it, or give another folder",
                      folder.string());
  }
  return held;
}

void prepare_folders(const DataSet& data) {
  const std::string shortage = disk_shortage(data.folder, missing_bytes(data));
  if (!shortage.empty()) throw input_error("{}", shortage);
  if (!data.is_complete) data.write_manifest(false);
  make_folder(data.folder / "valid");  // DLIO expects it
  for (const char* part : {"train", "index/train"}) {
    if (part != std::string_view("train") && data.format != "tfrecord") continue;
    make_folder(data.folder / part);
    for (std::int64_t i = 0; i < data.subfolders && data.subfolders > 1; ++i)
      make_folder(data.folder / part / data.subfolder_name(i));
  }
}

void write_file(const DataSet& data, std::int64_t file, bool direct, char* buffer) {
  const Contents contents = data.contents_of(file);
  const Format& format = format_named(data.format);
  const std::string path = data.path_of(file);
  const std::string partial = path + ".part";
  try {
    if (data.format == "tfrecord") {
      const std::string lines = tfrecord_index(contents);
      RawFile index =
          RawFile::create(data.folder / "index/train" / (data.name_of(file) + ".idx"), false, 0);
      index.write(lines, 0);
      index.finish(std::ssize(lines), false);
    }
    BlockWriter writer(RawFile::create(partial, direct, format.file_bytes(contents)), buffer);
    format.write(contents, writer);
    writer.finish();
    fs::rename(partial, path);
  } catch (...) {
    ::unlink(partial.c_str());
    throw;
  }
}

}  // namespace

double missing_bytes(const DataSet& data) {
  if (data.is_complete) return 0;
  const std::int64_t looked_at = std::min<std::int64_t>(data.all_files, 1000);
  double bytes = 0;
  for (std::int64_t i = 0; i < looked_at; ++i) {
    const std::int64_t file =
        share_of(data.all_files, static_cast<int>(i), static_cast<int>(looked_at)).begin;
    if (is_there(data.path_of(file))) continue;
    const std::int64_t index_bytes =
        data.format == "tfrecord" ? 4096 + 16 * data.samples_per_file : 0;
    bytes += static_cast<double>(
        round_up<std::int64_t>(format_named(data.format).file_bytes(data.contents_of(file)), 4096) +
        index_bytes);
  }
  return bytes * static_cast<double>(data.all_files) / static_cast<double>(looked_at);
}

std::int64_t generation_memory_bytes(int threads) {
  return blocking_io_threads(threads) * static_cast<std::int64_t>(BlockWriter::block_bytes);
}

void generate_data_set(const DataSet& data, Communicator& ranks, int threads, Progress& progress) {
  const bool resumes = ranks.any(fs::exists(data.manifest_path()));
  std::shared_ptr<DIR> claim;
  ranks.on_root([&] {
    claim = claim_folder(data.folder);
    prepare_folders(data);
  });
  progress.say(fmt::format(
      "Generating {} ({}) in {}, where they stay for later runs", counted(data.all_files, "file"),
      format_bytes(data.bytes_of(data.all_files)), printable(data.folder.string())));
  bool direct = false;
  ranks.together([&] {
    if (!fs::exists(data.manifest_path())) {
      throw input_error("{} is not shared: {} does not see what rank 0 wrote", data.folder.string(),
                        Communicator::place());
    }
    direct = allows_direct_writing(data.folder / "train");
  });

  const int writers = blocking_io_threads(threads);
  // In one piece they lie on huge pages, and a request is not split.
  HostArray<char> buffers(static_cast<std::size_t>(writers) * BlockWriter::buffer_bytes);
  const std::int64_t own_files = share_of(data.all_files, ranks.rank(), ranks.size()).size();
  progress.enter("generating", own_files);
  const Stopwatch clock;
  const auto error = ranks.attempt([&] {
    parallel_tasks(writers, static_cast<std::size_t>(own_files), [&](std::size_t own, int writer) {
      if (interruption_requested()) throw Error(ExitStatus::interrupted, "interrupted");
      const std::int64_t file = static_cast<std::int64_t>(own) * ranks.size() + ranks.rank();
      if (!resumes || !is_there(data.path_of(file)))
        write_file(data, file, direct,
                   &buffers[static_cast<std::size_t>(writer) * BlockWriter::buffer_bytes]);
      activity().beat();
      if (writer == 0) progress.advance(static_cast<std::int64_t>(own));
    });
    flush_file_system(data.folder);
  });
  ranks.agree_patiently(
      error && error->status() == ExitStatus::interrupted
          ? Error(ExitStatus::interrupted,
                  "interrupted; the same command goes on with the files that are missing")
          : error,
      clock.seconds());
  ranks.on_root([&] { data.write_manifest(true); });
}

}  // namespace shakedown::storage
