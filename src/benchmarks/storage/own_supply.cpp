// Each rank reads for its own accelerators.
#include "benchmarks/storage/supplies.hpp"
#include "system/alarm.hpp"

namespace shakedown::storage {
namespace {

class OwnSupply final : public Supply {
 public:
  OwnSupply(Communicator& ranks, const Load& load, Share accelerators, int threads)
      : ranks_(ranks), arrivals_(load.io == Io::none ? 0 : accelerators.size()) {
    ranks.together([&] {
      if (load.io == Io::none) return;
      readers_.emplace(
          load, accelerators, threads,
          Readers::Listener{[this](std::int64_t, std::int64_t batch) { arrivals_.record(batch); },
                            [this] { arrivals_.give_up(); },
                            {}});
    });
  }

  void release(std::int64_t count) override {
    if (readers_) readers_->schedule().release(count);
  }

  std::optional<double> wait_for_batch() override { return arrivals_.wait(); }
  void compute_until(double moment) override { alarm_.wait_until(moment); }

  // This way of meeting leaves the CPU to the readers while it waits.
  bool meet(bool wants_to_stop) override {
    std::int64_t stop = wants_to_stop ? 1 : 0;
    ranks_.all_reduce(SharedValues{&stop, 1}, Combine::max);
    return stop != 0;
  }

  void stop() override {
    if (readers_) readers_->stop();
  }
  ReadTally result() override { return readers_ ? readers_->result() : ReadTally{}; }
  [[nodiscard]] std::vector<double> first_moments() const override {
    return arrivals_.first_moments();
  }

 private:
  Communicator& ranks_;
  Alarm alarm_;
  Arrivals arrivals_;
  std::optional<Readers> readers_;
};

}  // namespace

std::unique_ptr<Supply> make_own_supply(Communicator& ranks, const Load& load, Topology topology,
                                        int threads) {
  return std::make_unique<OwnSupply>(
      ranks, load, topology.simulated_by(ranks.rank(), load.accelerators), threads);
}

}  // namespace shakedown::storage
