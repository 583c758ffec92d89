#include "benchmarks/checkpoint/checkpoint.hpp"

#include <unistd.h>

#include <algorithm>
#include <random>

#include "base/activity.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "benchmarks/checkpoint/shard_io.hpp"
#include "data/raw_file.hpp"
#include "harness/machine.hpp"
#include "harness/storage_target.hpp"
#include "harness/telemetry.hpp"
#include "results/flags.hpp"
#include "system/inventory.hpp"

namespace shakedown::checkpoint {
namespace {

namespace fs = std::filesystem;

using Shards = std::vector<std::vector<ShardFile>>;

Shards shards_for(const Settings& settings) {
  return shards_of(settings.text("model"), settings.real("scale"));
}

// The training's processes are dealt to the ranks in turn.
std::vector<ShardFile> files_of_rank(const Shards& shards, int rank, int ranks) {
  std::vector<ShardFile> files;
  for (auto shard = static_cast<std::size_t>(rank); shard < shards.size();
       shard += static_cast<std::size_t>(ranks)) {
    files.insert(files.end(), shards[shard].begin(), shards[shard].end());
  }
  return files;
}

std::int64_t bytes_of(const std::vector<ShardFile>& files) {
  std::int64_t bytes = 0;
  for (const ShardFile& file : files) bytes += file.bytes;
  return bytes;
}

// The rank whose files this one reads: in host order, as far away as the fullest node is long.
int writer_for(Communicator& ranks, int ranks_on_node) {
  const std::vector<std::string> hosts = ranks.all_gather(host_name());
  std::vector<int> order(hosts.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {},
                           [&](int rank) { return hosts[static_cast<std::size_t>(rank)]; });
  const std::int64_t fullest = ranks.all_reduce(std::int64_t{ranks_on_node}, Combine::max);
  const std::int64_t place = std::ranges::find(order, ranks.rank()) - order.begin();
  return order[static_cast<std::size_t>((place + (fullest < ranks.size() ? fullest : 1)) %
                                        ranks.size())];
}

class Measurement {
 public:
  explicit Measurement(Context& context)
      : context_(context),
        settings_(context.settings),
        ranks_(context.ranks),
        shards_(shards_for(settings_)),
        written_(files_of_rank(shards_, ranks_.rank(), ranks_.size())),
        parent_(data_folder(settings_, context.machine.capacity().nodes)) {}

  Outcome run() && {
    make_folder();
    try {
      save_and_load();
    } catch (const AgreedError&) {
      remove_files();
      throw;
    }
    remove_files();
    describe_storage(context_, parent_, true, outcome_);
    outcome_.work_key =
        fmt::format("checkpoint model={} scale={} {}", settings_.text("model"),
                    settings_.text("scale"), text_of(outcome_.details, "client_class"));
    outcome_.threads_run = 1;  // the others mostly wait for the storage
    return std::move(outcome_);
  }

 private:
  void make_folder() {
    std::string name = fmt::format("checkpoint-{:08x}", std::random_device()());
    ranks_.broadcast(name);
    folder_ = parent_ / name;
    ranks_.on_root([&] {
      std::error_code failure;
      if (!fs::create_directories(folder_, failure))
        throw input_error("cannot make the folder {}: {}", folder_.string(), failure.message());
    });
  }

  void save_and_load() {
    bool direct = false;
    ranks_.together([&] {
      if (!fs::exists(folder_))
        throw input_error("{} is not shared: {} does not see what rank 0 wrote", parent_.string(),
                          Communicator::place());
      direct = allows_direct_writing(folder_);
    });
    direct = !ranks_.any(!direct);
    ranks_.together([&] { direct = use_direct(settings_.text("io"), direct, parent_); });
    outcome_.parameters["io"] = direct ? "direct" : "buffered";
    ShardIo io(folder_, direct, blocking_io_threads(context_.threads),
               static_cast<std::uint64_t>(settings_.count("seed")));
    const std::vector<ShardFile> read =
        files_of_rank(shards_, writer_for(ranks_, context_.machine.ranks_on_node()), ranks_.size());

    context_.telemetry.restart();
    time("write", [&] { io.write(written_, context_.progress); });
    if (settings_.text("inject") == "corrupt") corrupt();
    ranks_.together([&] {
      io.evict(written_);
      io.evict(read);
    });
    CacheMeter cache;
    cache.start();
    time("read", [&] { outcome_.failed_check = io.read(read, context_.progress); });
    cache.stop(bytes_of(read));
    context_.telemetry.stop();
    cache.add_to(outcome_, ranks_, folder_);
    outcome_.figures.push_back({"checkpoint_bytes", "B", all_bytes()});
  }

  [[nodiscard]] double all_bytes() const {
    return static_cast<double>(bytes_of(files_of_rank(shards_, 0, 1)));
  }

  void time(const std::string& name, const std::function<void()>& work) {
    context_.progress.enter(name);
    ranks_.barrier();
    const Stopwatch clock;
    const auto error = ranks_.attempt(work);
    const double own = clock.seconds();
    ranks_.agree_patiently(error, own);
    const double slowest = ranks_.all_reduce(own, Combine::max);
    outcome_.figures.push_back({name + "_bytes_per_second", "B/s", all_bytes() / slowest, true});
    outcome_.figures.push_back({name + "_seconds", "s", slowest});
    outcome_.of_rank.push_back({name + "_seconds", "s", {own}});
    outcome_.timed_seconds = name == "write" ? slowest : std::min(outcome_.timed_seconds, slowest);
  }

  void corrupt() {
    outcome_.flags.emplace_back(flags::injected_fault.name);
    ranks_.on_root([&] {
      const fs::path path = folder_ / written_[0].name;
      fs::resize_file(path, static_cast<std::uintmax_t>(written_[0].bytes) / 2);
      fs::resize_file(path, static_cast<std::uintmax_t>(written_[0].bytes));
    });
  }

  // By name, so that nothing else that has got into the folder goes with them.
  void remove_files() {
    context_.progress.enter("removing the checkpoint");
    const Stopwatch clock;
    for (const ShardFile& file : written_) {
      ::unlink((folder_ / file.name).c_str());
      activity().beat();
    }
    ranks_.agree_patiently({}, clock.seconds());
    if (ranks_.is_root()) ::rmdir(folder_.c_str());
  }

  Context& context_;
  const Settings& settings_;
  Communicator& ranks_;
  Shards shards_;
  std::vector<ShardFile> written_;
  fs::path parent_;
  fs::path folder_;
  Outcome outcome_;
};

Footprint footprint_of(const Settings& settings, Team team) {
  const Shards shards = shards_for(settings);
  const std::vector<ShardFile> files = files_of_rank(shards, 0, 1);
  const auto bytes = static_cast<double>(bytes_of(files));
  Footprint footprint;
  footprint.memory_bytes =
      static_cast<double>(ShardIo::block_bytes) * blocking_io_threads(team.threads);
  // Each checkpoint is gone before the next, so they all have the same name here.
  footprint.data = {data_folder(settings, team.nodes), "checkpoint",
                    bytes + 4096.0 * static_cast<double>(files.size())};
  footprint.work =
      fmt::format("{} in {} of {}", format_bytes(bytes), counted(std::ssize(files), "file"),
                  counted(std::ssize(shards), "shard"));
  return footprint;
}

}  // namespace

Benchmark benchmark() {
  std::vector<Parameter> own{
      Parameter::choice("model", model_names(), "its size, and how it is sharded"),
      Parameter::real("scale", "1", 1e-9, 100, "share of each file's size that is written"),
      Parameter::choice("inject", {"none", "corrupt"},
                        "damage a file between writing and reading, to see it caught"),
  };
  std::ranges::copy(storage_parameters({"auto", "direct", "buffered"}), std::back_inserter(own));
  Benchmark declared;
  declared.name = "checkpoint";
  declared.summary = "saving and loading a large language model's checkpoint";
  declared.parameters = with_host_parameters(own);
  declared.resolve = [](Settings&) {};
  declared.footprint = footprint_of;
  declared.run = [](Context& context) { return Measurement(context).run(); };
  return declared;
}

}  // namespace shakedown::checkpoint
