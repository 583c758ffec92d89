// Writes and reads a rank's files of a checkpoint, through a few small buffers.
#pragma once

#include <filesystem>
#include <vector>

#include "benchmarks/checkpoint/shards.hpp"
#include "harness/progress.hpp"
#include "kernels/host_array.hpp"

namespace shakedown::checkpoint {

class ShardIo {
 public:
  static constexpr std::size_t block_bytes = std::size_t{4} << 20;

  ShardIo(std::filesystem::path folder, bool direct, int threads, std::uint64_t seed);

  // Returns when they are all on the storage.
  void write(const std::vector<ShardFile>& files, Progress& progress);
  void evict(const std::vector<ShardFile>& files) const;
  // Compares every byte. Returns what was wrong, if anything.
  std::string read(const std::vector<ShardFile>& files, Progress& progress);

 private:
  struct Block;
  template <class Open, class Move, class Close>
  void for_each_block(const std::vector<ShardFile>& files, Progress& progress, const Open& open,
                      const Move& move, const Close& close);

  std::filesystem::path folder_;
  bool direct_;
  std::uint64_t seed_;
  int threads_;
  // A block for each thread. In one piece they lie on huge pages, and a request is not split.
  HostArray<char> buffers_;
};

}  // namespace shakedown::checkpoint
