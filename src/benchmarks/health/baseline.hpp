// Floors from outside the job: those of a TOML file, or what an earlier run found usual.
#pragma once

#include <filesystem>

#include "benchmarks/health/norm.hpp"

namespace shakedown {
struct CaseResult;
}

namespace shakedown::health {

// The arrays in which a run stores each figure's kind, for later runs to read.
constexpr const char* part_kinds_name = "part_kind";
constexpr const char* rate_kinds_name = "rate_kind";
constexpr const char* link_kinds_name = "link_kind";

class Baseline {
 public:
  Baseline() = default;  // with no floors
  Baseline(const std::filesystem::path& file, Tolerances tolerances);

  [[nodiscard]] bool is_given() const { return !file_.empty(); }
  // NaN if it has none.
  [[nodiscard]] double floor_of(const Quantity& quantity, Kind kind,
                                const std::string& hardware) const;
  // The figures for which a TOML file gives this hardware a floor.
  [[nodiscard]] std::vector<std::string> demands_on(const std::string& hardware) const;
  // Refuses one that has no floor for any of these ranks.
  void require_relevance(const std::vector<Member>& ranks) const;

 private:
  void read_floors();
  void read_earlier_run(Tolerances tolerances);
  void add_norms(const CaseResult& earlier, Tolerances tolerances);

  struct Section {
    std::string hardware;  // part of a model's name, in lower case; empty for all
    Figures floors;
  };

  std::filesystem::path file_;
  std::vector<Section> sections_;  // later ones win
  std::map<Kind, Figures> earlier_;
};

}  // namespace shakedown::health
