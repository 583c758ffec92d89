#include "analysis/scaling.hpp"

#include <functional>
#include <set>

#include "base/text.hpp"

namespace shakedown {
namespace {

// These follow from the ranks and threads, unless they are given.
std::string family_apart_from(const Entry& entry, std::vector<std::string_view> free) {
  free.insert(free.end(), {"replicas", "merges"});
  return family_of(entry, free);
}

// Each rank has as much to do, and every setting is the same, in all or for each rank.
bool grew_weakly(const Entry& a, const Entry& b, const std::vector<std::string_view>& free) {
  std::vector<std::string_view> grown = free;
  const double factor = b.number("ranks") / a.number("ranks");
  for (const auto& [name, value] : a.result->parameters) {
    if (std::abs(b.number(name, NAN) - factor * a.number(name, NAN)) <= std::max(1.0, factor) &&
        a.number(name) >= a.number("ranks") && (b.number(name) > a.number(name)) == (factor > 1))
      grown.push_back(name);
  }
  return std::abs(b.samples_trained() / a.samples_trained() / factor - 1) < 0.1 &&
         family_apart_from(a, grown) == family_apart_from(b, grown);
}

bool is_weak(const Entry& entry) { return entry.setting("scaling") == "weak"; }

std::vector<Entries> weak_families(const Entries& entries,
                                   const std::vector<std::string_view>& free) {
  std::vector<Entries> families;
  for (const Entry* entry : entries) {
    const auto own = std::ranges::find_if(families, [&](const Entries& family) {
      return family[0]->system == entry->system && grew_weakly(*family[0], *entry, free);
    });
    (own == families.end() ? families.emplace_back() : *own).push_back(entry);
  }
  return families;
}

class Finder {
 public:
  // Series over the setting `counted`, of entries that differ only in `free` ones.
  void add(const Entries& entries, const ScalingSeries& kind, const std::string& counted,
           const std::vector<std::string_view>& free) {
    const bool grows = counted == "ranks" && !kind.shares_cores;
    const auto weak = [&](const Entry& entry) { return grows && is_weak(entry); };
    const auto key_of = [&](const Entry* entry) {
      const double cores =
          kind.shares_cores ? entry->number("ranks") * entry->number("threads") : 0;
      return std::tuple(family_apart_from(*entry, free), entry->work(), cores);
    };
    for (const Entries& family : grouped(those(entries, std::not_fn(weak)), key_of))
      add_series(family, kind, counted);
    ScalingSeries weak_kind = kind;
    weak_kind.is_weak = true;
    for (const Entries& family : weak_families(those(entries, weak), free))
      add_series(family, weak_kind, counted);
  }

  [[nodiscard]] bool has(const Entry& entry) const { return used_.contains(&entry); }
  std::vector<ScalingSeries> found() && { return std::move(found_); }

 private:
  void add_series(const Entries& family, ScalingSeries series, const std::string& counted) {
    std::map<double, const Entry*> latest;
    const auto started = [](const Entry* entry) {
      return text_of(entry->file->results.run, "start_time");
    };
    for (const Entry* entry : family) {
      const Entry*& held = latest[entry->number(counted)];
      if (held == nullptr || started(entry) >= started(held)) held = entry;
    }
    if (latest.size() < 2) return;
    const auto [first_count, first] = *latest.begin();
    for (const auto& [count, entry] : latest) {
      const double more_work =
          series.is_weak ? entry->samples_trained() / first->samples_trained() : 1;
      const double speed_up =
          more_work * first->figure("train_seconds") / entry->figure("train_seconds");
      const double efficiency = series.shares_cores ? speed_up : speed_up * first_count / count;
      series.points.push_back({entry, count, speed_up, efficiency});
      entry->derive("speed_up_over_" + lower_case(series.noun) + 's', "1", {speed_up});
      entry->derive("efficiency_over_" + lower_case(series.noun) + 's', "1", {efficiency});
      used_.insert(entry);
    }
    found_.push_back(std::move(series));
  }

  std::vector<ScalingSeries> found_;
  std::set<const Entry*> used_;
};

}  // namespace

const ScalingPoint& ScalingSeries::last_that_pays() const {
  const auto stalls = [](const ScalingPoint& from, const ScalingPoint& to) {
    return to.speed_up / from.speed_up < std::pow(1.5, std::log2(to.count / from.count));
  };
  // One slow point is not the end, if a later one makes up for it.
  const ScalingPoint* last = points.data();
  for (const ScalingPoint& point : points) {
    if (!stalls(*last, point)) last = &point;
  }
  return *last;
}

std::string ScalingSeries::counted_as(double count) const {
  return counted(std::llround(count), noun);
}

std::vector<ScalingSeries> scaling_series(const Entries& entries) {
  const Entries trainings = those(entries, [](const Entry& entry) {
    return entry.is_training() && entry.objection().empty() && entry.figure("train_seconds") > 0;
  });
  const Entries on_cpus = those(trainings, [](const Entry& entry) { return !entry.is_on_gpu(); });
  const Entries on_own_gpus = those(trainings, [](const Entry& entry) {
    return entry.is_on_gpu() && !entry.is_flagged(flags::shared_gpu);
  });
  Finder finder;
  finder.add(on_cpus, {"thread", false, false, {}}, "threads", {"threads"});
  finder.add(on_cpus, {"rank", false, false, {}}, "ranks", {"ranks", "nodes"});
  finder.add(on_own_gpus, {"GPU", false, false, {}}, "ranks", {"ranks", "nodes", "threads"});
  finder.add(those(on_cpus, [&](const Entry& entry) { return !finder.has(entry); }),
             {"rank", false, true, {}}, "ranks", {"ranks", "threads"});
  return std::move(finder).found();
}

TimeSplit split_of(const Entry& entry) {
  const double waiting = entry.figure("imbalance_seconds");
  return {entry.figure("compute_seconds") - waiting, entry.figure("communication_seconds"),
          entry.figure("input_wait_seconds"), waiting};
}

}  // namespace shakedown
