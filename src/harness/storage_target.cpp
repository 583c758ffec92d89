#include "harness/storage_target.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "base/text.hpp"
#include "harness/agreement.hpp"
#include "results/flags.hpp"
#include "system/inventory.hpp"
#include "system/usage.hpp"

namespace shakedown {

namespace fs = std::filesystem;

std::vector<Parameter> storage_parameters(std::vector<std::string> io_modes) {
  return {
      Parameter::text("data_dir", Parameter::Kind::folder,
                      "on the storage to measure; outputs/data on one node"),
      Parameter::choice("io", std::move(io_modes),
                        "auto is direct where the file system allows it"),
      Parameter::text("storage_description", Parameter::Kind::text,
                      "what the storage is, to keep with the results"),
  };
}

fs::path data_folder(const Settings& settings, int nodes) {
  if (settings.has("data_dir")) return settings.text("data_dir");
  if (nodes > 1)
    throw input_error("on {} nodes, name the storage to measure with --data-dir", nodes);
  return "outputs/data";
}

int blocking_io_threads(int threads) { return std::clamp(4 * threads, 8, 16); }

void describe_storage(Context& context, const fs::path& folder, bool is_client, Outcome& outcome) {
  Communicator& world = context.ranks;
  const std::vector<std::string> hosts = world.gather(is_client ? host_name() : "");
  std::set<std::string> clients(hosts.begin(), hosts.end());
  clients.erase("");
  outcome.details["clients"] = std::ssize(clients);
  outcome.details["client_class"] = clients.size() > 1 ? "multi-client" : "single-client";
  outcome.parameters["data_dir"] = fs::absolute(folder).lexically_normal().string();

  const Mount mount = mount_of(folder);
  for (const auto& [name, own] :
       {std::pair("file_system", mount.type), std::pair("mount_source", mount.source),
        std::pair("mount_options", mount.options), std::pair("protocol", mount.protocol())}) {
    const std::string first = world.first_text(is_client ? own : "");
    outcome.details[name] = world.any(is_client && own != first)
                                ? hosts_by_answer(world, is_client ? own : "none")
                                : first;
  }
}

void CacheMeter::start() { before_ = storage_bytes_read(); }

void CacheMeter::stop(std::int64_t bytes_read) {
  const auto after = storage_bytes_read();
  has_counter_ &= before_ && after;
  // Reading ahead, and the file system's own tables, must not hide another epoch's cached bytes.
  fetched_ += std::min(after.value_or(0) - before_.value_or(0), bytes_read);
  read_ += bytes_read;
}

std::optional<double> CacheMeter::cached_fraction(Communicator& world,
                                                  const fs::path& folder) const {
  // Of any other, a count of 0 may only mean that it keeps none.
  constexpr std::array counting{"ext2", "ext3", "ext4", "xfs", "btrfs", "f2fs", "tmpfs", "ramfs"};
  const bool counts = fetched_ > 0 || std::ranges::count(counting, mount_of(folder).type) > 0;
  const bool is_unknown = world.any(read_ > 0 && !(has_counter_ && counts));
  const auto fetched = static_cast<double>(world.all_reduce(fetched_, Combine::sum));
  const auto read = static_cast<double>(world.all_reduce(read_, Combine::sum));
  if (is_unknown || read == 0) return std::nullopt;
  return 1 - fetched / read;
}

void CacheMeter::add_to(Outcome& outcome, Communicator& world, const fs::path& folder) const {
  const auto cached = cached_fraction(world, folder);
  if (!cached) {
    outcome.flags.emplace_back(flags::cache_unknown.name);
    return;
  }
  outcome.figures.push_back({"cached_fraction", "1", *cached});
  if (*cached > 0.02) outcome.flags.emplace_back(flags::page_cache.name);
}

}  // namespace shakedown
