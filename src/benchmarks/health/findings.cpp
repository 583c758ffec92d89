#include "benchmarks/health/findings.hpp"

#include <fmt/format.h>

#include <functional>
#include <set>

#include "base/text.hpp"
#include "benchmarks/health/causes.hpp"

namespace shakedown::health {
namespace {

class Detective {
 public:
  Detective(const Fleet& fleet, const Rules& rules)
      : fleet_(fleet), rules_(rules), causes_(likely_causes(fleet, rules)) {
    for (std::size_t rank = 0; rank < fleet.ranks.size(); ++rank) {
      if (fleet.ranks[rank].node == ranks_of_.size()) ranks_of_.emplace_back();
      ranks_of_[fleet.ranks[rank].node].push_back(rank);
    }
  }

  std::vector<Finding> findings() && {
    find_missing_parts();
    find_wrong_results();
    find_slow_ranks();
    const std::vector<Standing> links = link_standings(fleet_, rules_);
    find_bad_links(links);
    find_slow_network(links);
    std::ranges::stable_sort(findings_, {},
                             [](const Finding& one) { return one.node.value_or(SIZE_MAX); });
    return std::move(findings_);
  }

 private:
  [[nodiscard]] const std::string& host_of(std::size_t node) const {
    return fleet_.ranks[ranks_of_[node][0]].host;
  }

  [[nodiscard]] std::string cause_text(std::size_t rank) const {
    return causes_[rank].empty() ? "" : ". Likely cause: " + join(causes_[rank], "; ");
  }

  void blame_node(std::size_t node, const std::string& text) {
    findings_.push_back({node, fmt::format("node {}: {}", host_of(node), text)});
  }

  void blame_device(std::size_t rank, const std::string& text) {
    const Member& member = fleet_.ranks[rank];
    findings_.push_back({member.node, fmt::format("device {} of {} (rank {}): {}{}", member.device,
                                                  member.host, rank, text, cause_text(rank))});
  }

  void find_missing_parts() {
    for (const Quantity& part : node_parts) {
      for (const Standing& one : part_standings(fleet_, rules_, part)) {
        if (one.is_short()) blame_node(fleet_.ranks[one.subject].node, shortfall(part, one));
      }
    }
  }

  // Empty if no model has a majority.
  [[nodiscard]] std::string agreed_model() const {
    std::map<std::string, std::size_t> votes;
    std::size_t cast = 0;
    for (const std::vector<Reading>& test : fleet_.tests) {
      for (const Reading& reading : test) {
        if (reading.model_hash.empty()) continue;
        ++votes[reading.model_hash];
        ++cast;
      }
    }
    for (const auto& [hash, count] : votes) {
      if (2 * count > cast) return hash;
    }
    return {};
  }

  // Wrong arithmetic comes and goes, so no retest can clear it.
  void find_wrong_results() {
    const std::string agreed = agreed_model();
    for (std::size_t rank = 0; rank < fleet_.ranks.size(); ++rank) {
      std::set<std::string> faults;
      for (const std::vector<Reading>& test : fleet_.tests) {
        const Reading& reading = test[rank];
        faults.insert(reading.faults.begin(), reading.faults.end());
        if (reading.model_hash.empty() || reading.model_hash == agreed) continue;
        faults.insert(fmt::format("its gbdt model has the hash {}, and {}", reading.model_hash,
                                  agreed.empty()
                                      ? "with no majority there is no telling which rank is right"
                                      : "the others' " + agreed));
      }
      if (!faults.empty()) blame_device(rank, join({faults.begin(), faults.end()}, "; "));
    }
  }

  // A node is slow if most of its ranks are. A lone GPU is named itself.
  void find_slow_ranks() {
    std::vector<std::vector<std::string>> shortfalls(fleet_.ranks.size());
    for (const Quantity& rate : rank_rates) {
      for (const Standing& one : rank_standings(fleet_, rules_, rate)) {
        if (one.is_short()) shortfalls[one.subject].push_back(shortfall(rate, one));
      }
    }
    const auto text_of = [&](std::size_t rank) {
      return fmt::format("{}, over {}", join(shortfalls[rank], "; "),
                         counted(std::ssize(fleet_.tests), "test"));
    };
    for (std::size_t node = 0; node < ranks_of_.size(); ++node) {
      const std::vector<std::size_t>& all = ranks_of_[node];
      std::vector<std::size_t> slow = all;
      std::erase_if(slow, [&](std::size_t rank) { return shortfalls[rank].empty(); });
      const bool is_lone_gpu = all.size() == 1 && fleet_.ranks[all[0]].parts.at(gpus.name) > 0;
      if (2 * slow.size() <= all.size() || is_lone_gpu) {
        for (const std::size_t rank : slow) blame_device(rank, text_of(rank));
        continue;
      }
      const std::string share = fmt::format("{} of its {} ranks are slow. On rank {}, ",
                                            slow.size(), all.size(), slow[0]);
      blame_node(node, (all.size() > 1 ? share : "") + text_of(slow[0]) + cause_text(slow[0]));
    }
  }

  [[nodiscard]] std::string link_text(const Standing& one) const {
    const Link& link = fleet_.links[one.subject];
    if (link.is_corrupt) return "data arrived changed";
    return fmt::format("{}, over {}", shortfall(link_rate, one),
                       counted(std::ssize(link.rates), "test"));
  }

  // It is under the floor, but no worse than its fellows.
  static bool shares_shortfall(const Standing& link) {
    return link.value < link.floor && link.fellows.usual < link.floor &&
           link.value >= link.fellows.least;
  }

  void find_slow_network(std::vector<Standing> links) {
    const std::size_t all = links.size();
    std::erase_if(links, std::not_fn(shares_shortfall));
    if (links.empty()) return;
    findings_.push_back(
        {std::nullopt,
         fmt::format("the network as a whole is slow, on {} of {} links. On one, {}", links.size(),
                     all, link_text(links[0])),
         links.size()});
  }

  // The links that leave a node, or those that reach it.
  struct Side {
    std::size_t links = 0;
    std::vector<const Standing*> bad;

    [[nodiscard]] double bad_share() const {
      return bad.size() < 2 ? 0 : static_cast<double>(bad.size()) / static_cast<double>(links);
    }
  };

  // A node takes the blame if most links of one side are bad. Its links then count against nobody
  // else, so the worst node goes first.
  void find_bad_links(const std::vector<Standing>& standings) {
    std::vector<Side> sides(2 * ranks_of_.size());  // sending and receiving, for each node
    for (const Standing& one : standings) {
      const Link& link = fleet_.links[one.subject];
      for (Side* side : {&sides[2 * link.route.from], &sides[2 * link.route.to + 1]}) {
        ++side->links;
        if ((one.is_short() && !shares_shortfall(one)) || link.is_corrupt)
          side->bad.push_back(&one);
      }
    }
    const auto clear_far_ends = [&](std::size_t node) {
      for (std::size_t side = 0; side < sides.size(); ++side) {
        if (side / 2 == node) continue;
        std::erase_if(sides[side].bad, [&](const Standing* one) {
          const Route route = fleet_.links[one->subject].route;
          return route.from == node || route.to == node;
        });
      }
    };
    std::set<std::size_t> blamed;
    for (const Finding& finding : findings_) {
      if (blamed.insert(*finding.node).second) clear_far_ends(*finding.node);
    }
    for (auto worst = std::ranges::max_element(sides, {}, &Side::bad_share);
         worst->bad_share() > 0.5; worst = std::ranges::max_element(sides, {}, &Side::bad_share)) {
      const auto side = static_cast<std::size_t>(worst - sides.begin());
      blame_node(side / 2,
                 fmt::format("its network is bad when it {}, on {} of {} links. On one, {}{}",
                             side % 2 == 0 ? "sends" : "receives", worst->bad.size(), worst->links,
                             link_text(*worst->bad[0]), cause_text(ranks_of_[side / 2][0])));
      worst->bad.clear();
      blamed.insert(side / 2);
      clear_far_ends(side / 2);
    }
    for (std::size_t node = 0; node < ranks_of_.size(); ++node) {
      if (blamed.contains(node)) continue;
      for (const Standing* one : sides[2 * node].bad) {
        findings_.push_back(
            {std::nullopt,
             fmt::format("link from {} to {}: {}", host_of(node),
                         host_of(fleet_.links[one->subject].route.to), link_text(*one)),
             1});
      }
    }
  }

  const Fleet& fleet_;
  const Rules& rules_;
  std::vector<std::vector<std::string>> causes_;
  std::vector<std::vector<std::size_t>> ranks_of_;  // each node
  std::vector<Finding> findings_;
};

}  // namespace

std::vector<Finding> find_faults(const Fleet& fleet, const Rules& rules) {
  return Detective(fleet, rules).findings();
}

}  // namespace shakedown::health
