// The three click-through models.
#pragma once

#include "benchmarks/recsys/embedding_table.hpp"

namespace shakedown::recsys {

class ClickModel : public neural::Network {
 public:
  void restart(Site site, std::uint64_t seed) final;
  void stage(Site site, const StagedBatch& staged) final;
  void update(Site site, const StagedBatch& staged, const nn::Update& update) final;

  [[nodiscard]] const std::vector<EmbeddingTable>& tables() const { return tables_; }

 protected:
  std::vector<EmbeddingTable> tables_;
};

// `maps` has the deep table's, and for wdl the wide one's.
std::unique_ptr<ClickModel> make_model(neural::Arena& arena, const Settings& settings,
                                       const std::vector<KeyMap>& maps, int ranks);

// Of the hidden layers.
std::vector<std::size_t> widths_of(const Settings& settings);

}  // namespace shakedown::recsys
