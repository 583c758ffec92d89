// The reasons to trust a figure less.
#pragma once

#include <array>
#include <string_view>

namespace shakedown::flags {

struct Flag {
  const char* name;
  const char* meaning;
};

constexpr Flag oversubscribed{"oversubscribed",
                              "more threads than CPUs, so times include waiting for a CPU"};
constexpr Flag idle_cores{"idle_cores", "the launcher's binding left cores of a node unused"};
constexpr Flag throttled{"throttled",
                         "a CPU quota, a hypervisor, heat or power held CPUs or GPUs back"};
constexpr Flag shared_gpu{"shared_gpu",
                          "ranks took turns on one GPU, and exchanged through host memory"};
constexpr Flag no_shared_memory{"no_shared_memory",
                                "/dev/shm had no room, so sums within a node went through MPI"};
constexpr Flag sockets{"sockets", "traffic went through sockets on a node that has RDMA"};
constexpr Flag fits_in_cache{
    "fits_in_cache", "the arrays were under four times the caches, so this is not memory alone"};
constexpr Flag page_cache{"page_cache",
                          "input came from the page cache, so reading it did not time the storage"};
constexpr Flag high_spread{"high_spread", "the repeats differ by more than 10%"};
constexpr Flag too_short{"too_short", "under 0.1 s was timed; use more work for each rank"};
constexpr Flag debug_build{"debug_build", "the program was built without full optimisation"};
constexpr Flag injected_fault{"injected_fault", "--inject planted a fault"};
constexpr Flag target_missed{"target_missed", "training ended before it reached --stop-at"};

constexpr Flag cache_unknown{
    "cache_unknown",
    "this file system does not say what it fetched, so reads may have been cached"};
constexpr Flag upper_bound{
    "upper_bound", "the data is under five times the memory that could cache it: do not rank this"};
constexpr Flag lower_bound{
    "lower_bound", "the client or the data set was the limit, so the storage may feed more"};
constexpr Flag few_steps{
    "few_steps", "batches read during the first step flatter the utilisation; use more files"};

constexpr std::array all{oversubscribed,   idle_cores,  throttled,      page_cache,    high_spread,
                         too_short,        debug_build, injected_fault, target_missed, shared_gpu,
                         no_shared_memory, sockets,     fits_in_cache,  cache_unknown, upper_bound,
                         lower_bound,      few_steps};

constexpr std::string_view meaning_of(std::string_view name) {
  for (const Flag& flag : all) {
    if (name == flag.name) return flag.meaning;
  }
  return {};
}

}  // namespace shakedown::flags
