#include <fmt/format.h>

#include "analysis/naming.hpp"
#include "analysis/sections/sections.hpp"
#include "analysis/wording.hpp"
#include "base/text.hpp"

namespace shakedown {
namespace {

class CostSection {
 public:
  explicit CostSection(const Study& study) : study_(study), prices_(study.prices) {}

  Section make() && {
    std::vector<Ranking> by_cost;
    std::vector<Ranking> by_energy;
    for (const Work& work : study_.works) {
      if (!work.first().is_training()) continue;
      by_cost.emplace_back(work, cost_figure(work));
      by_energy.emplace_back(work, "energy_joules");
      add_table(by_cost.back());
    }
    for (const std::vector<Ranking>& same : by_benchmark(by_cost)) {
      section_.findings.push_back(finding_on_cost(same));
      add_break_even_finding(*same[0].work);
      for (const Ranking& ranking : first_few(same)) {
        if (ranking.ranked.size() > 1) section_.charts.push_back(chart_of(ranking));
      }
    }
    add_lone_costs(by_cost);
    for (const std::vector<Ranking>& same : by_benchmark(by_energy))
      section_.findings.push_back(finding_on_energy(same[0]));
    add_break_even_table();
    if (!prices_.source.empty()) add_prices();
    return std::move(section_);
  }

 private:
  [[nodiscard]] std::string amount(double value) const { return money(value, prices_.currency); }

  static double seconds_of(const Entry& entry) { return held_seconds(entry).value(); }

  void add_table(const Ranking& ranking) {
    Table table{ranking.work->title + ": cost and energy of one model",
                work_in_words(ranking.work->first()),
                {{"system", "nodes", "set-up and training", "cost", "to the target",
                  "against cheapest", "CPU energy", "GPU energy", "remarks"}},
                "lrrrrrrrl"};
    bool has_any = false;
    for (Standing one : ranking.all()) {
      const Entry& entry = *one.entry;
      const auto energy = [&](const char* name) {
        return rounded(entry.figure(name) / entry.number("instances"), "J");
      };
      const double ratio = ranking.ratio_of(one);
      if (entry.objection().empty() && !entry.has("cost"))
        one.objection = prices_.source.empty() ? "" : "no price";
      has_any |=
          entry.has("cost") || entry.has("cpu_energy_joules") || entry.has("gpu_energy_joules");
      table.rows.push_back({one.name, entry.setting("nodes"), rounded(seconds_of(entry), "s"),
                            amount(entry.figure("cost")), amount(entry.figure("cost_to_target")),
                            times(ratio), energy("cpu_energy_joules"), energy("gpu_energy_joules"),
                            remarks_on(one)});
    }
    if (has_any) section_.tables.push_back(std::move(table));
  }

  static const Standing& fastest_of(const Ranking& ranking) {
    return *std::ranges::min_element(ranking.ranked, {},
                                     [](const Standing& one) { return seconds_of(*one.entry); });
  }

  [[nodiscard]] std::string finding_on_cost(const std::vector<Ranking>& same) const {
    const Ranking& ranking = same[0];
    const Standing& cheapest = ranking.ranked[0];
    const Standing& fastest = fastest_of(ranking);
    const Standing* second = ranking.runner_up();
    const auto terms = [&](const Standing& one) {
      const Price& price = *prices_.find(one.entry->label);
      return fmt::format(
          "{} in {}{}", amount(one.metric.value()), rounded(seconds_of(*one.entry), "s"),
          price.is_rented
              ? ""
              : fmt::format(" (if busy {:g} hours a month)", price.busy_hours_per_month));
    };
    std::string text =
        fmt::format("{}, {}: ", ranking.work->title,
                    ranking.figure == "cost" ? "cost of a model" : "cost to the target");
    if (second == nullptr) {
      text += fmt::format("{} on {}.", terms(cheapest), cheapest.name);
    } else if (&cheapest == &fastest) {
      text += fmt::format("{} is both the cheapest and the fastest, at {}.", cheapest.name,
                          terms(cheapest));
    } else {
      text += fmt::format("{} is the cheapest, at {}; {} is the fastest, at {}.", cheapest.name,
                          terms(cheapest), fastest.name, terms(fastest));
    }
    if (second != nullptr && !is_clearly_better(cheapest.metric, second->metric))
      text += fmt::format(" {} costs about the same as the cheapest.", second->name);
    const auto is_as_fast = [&](const Standing& one) {
      return one.entry->system != fastest.entry->system &&
             !is_clearly_better(held_seconds(*fastest.entry), held_seconds(*one.entry));
    };
    if (const auto level = std::ranges::find_if(ranking.ranked, is_as_fast);
        level != ranking.ranked.end())
      text += fmt::format(" {} is about as fast as the fastest.", level->name);
    const auto has_other_winner = [&](const Ranking& other) {
      return other.systems() > 1 && other.ranked[0].entry->system != cheapest.entry->system;
    };
    if (const auto others = std::ranges::count_if(same, has_other_winner); others > 0)
      text += fmt::format(" Another system is the cheapest in {} of {} such cases.", others,
                          same.size());
    return text + caveat_for({cheapest.entry, fastest.entry});
  }

  static std::string finding_on_energy(const Ranking& ranking) {
    const Standing& first = ranking.ranked[0];
    std::string text = fmt::format("{}, energy of the processors: {} on {}", ranking.work->title,
                                   rounded(first.metric.value(), "J"), first.name);
    if (const Standing* second = ranking.runner_up()) {
      text += fmt::format(", the least of those with sensors; {} on {}",
                          rounded(second->metric.value(), "J"), second->name);
    }
    return text + '.';
  }

  [[nodiscard]] Plot empty_plot() const {
    return {{"set-up and training", "s"},
            {prices_.currency.empty() ? "cost" : "cost, " + prices_.currency, ""},
            {}};
  }

  // With several systems, each has one colour, and a mark for each way in which it ran.
  [[nodiscard]] Chart chart_of(const Ranking& ranking) const {
    const Standing& cheapest = ranking.ranked[0];
    const Standing& fastest = fastest_of(ranking);
    std::vector<const Standing*> order{&cheapest};
    if (&fastest != &cheapest) order.push_back(&fastest);
    for (const Standing& one : ranking.ranked) {
      if (&one != &cheapest && &one != &fastest) order.push_back(&one);
    }
    const bool by_system = ranking.systems() > 1;
    const auto name_of = [&](const Standing* one) {
      return by_system ? one->entry->label : one->name;
    };
    auto shown = grouped(order, name_of);
    std::string note = "Lower is cheaper, and further left is faster.";
    keep_first(shown, most_lines, note);
    Plot plot = empty_plot();
    for (const auto& own : shown) {
      for (const Standing* one : own) {
        std::vector<std::string> tags;
        if (one == &cheapest) tags.emplace_back("cheapest");
        if (one == &fastest) tags.emplace_back("fastest");
        plot.lines.push_back({one == own[0] ? name_of(one) : "",
                              one->entry->system,
                              {{seconds_of(*one->entry), one->metric.value()}},
                              Line::Style::marks,
                              tags.empty() ? "" : listed(tags) + ": " + one->name});
        constexpr double widest_linear = 20;
        if (seconds_of(*one->entry) > widest_linear * seconds_of(*fastest.entry))
          plot.x.scale = Axis::Scale::logarithmic;
        if (cheapest.metric.value() > 0 && ranking.ratio_of(*one) > widest_linear)
          plot.y.scale = Axis::Scale::logarithmic;
      }
    }
    return {ranking.work->title + ": cost against time", note, plot};
  }

  // Without a rival there is still the time and cost of each training to show.
  void add_lone_costs(const std::vector<Ranking>& rankings) {
    if (!section_.charts.empty()) return;
    Plot plot = empty_plot();
    for (const Ranking& ranking : rankings) {
      for (const Standing& one : ranking.ranked) {
        plot.lines.push_back({fmt::format("{} on {}", ranking.work->title, one.name),
                              one.entry->system,
                              {{seconds_of(*one.entry), one.metric.value()}},
                              Line::Style::marks,
                              ""});
      }
    }
    std::string note = "Each mark is different work, so this is not a ranking.";
    keep_first(plot.lines, most_lines, note);
    if (!plot.lines.empty()) section_.charts.push_back({"Cost against time", note, plot});
  }

  void add_break_even_finding(const Work& work) {
    const BreakEven* soonest = nullptr;
    for (const BreakEven& one : study_.break_evens) {
      if (one.work == &work && (soonest == nullptr || one.busy_hours < soonest->busy_hours))
        soonest = &one;
    }
    if (soonest == nullptr) return;
    const std::string& rented = work.names[soonest->rented];
    section_.findings.push_back(
        std::isfinite(soonest->busy_hours)
            ? fmt::format(
                  "{}, buy or rent: {} beats renting {} once it is busy for {:.0f} hours a month.",
                  work.title, work.names[soonest->dedicated], rented, soonest->busy_hours)
            : fmt::format("{}, buy or rent: renting {} is cheaper than any dedicated server, "
                          "however busy.",
                          work.title, rented));
  }

  void add_break_even_table() {
    Table table{"When a dedicated server beats renting",
                "Against the cheapest rental of the same trainings, run one after another.",
                {{"work", "dedicated", "rented", "busy hours a month", "models a month"}},
                "lllrr"};
    for (const BreakEven& one : study_.break_evens) {
      const auto whole = [](double value) {
        return std::isfinite(value) ? fmt::format("{:.0f}", value) : "never";
      };
      table.rows.push_back({one.work->title, one.work->names[one.dedicated],
                            one.work->names[one.rented], whole(one.busy_hours),
                            whole(std::ceil(one.trainings))});
    }
    section_.tables.push_back(std::move(table));
  }

  void add_prices() {
    Table table{prices_.is_example ? "Example prices, for one node" : "Prices, for one node",
                "From " + prices_.source,
                {{"system", "terms", "a busy hour"}},
                "llr"};
    std::vector<std::string> unpriced;
    for (const std::string& label : study_.runs.labels) {
      const Price* price = prices_.find(label);
      if (price == nullptr) unpriced.push_back(label);
      table.rows.push_back({label, price == nullptr ? "no price" : price->terms,
                            amount(price == nullptr ? NAN : price->per_hour())});
    }
    section_.tables.push_back(std::move(table));
    std::vector<std::string>& findings = section_.findings;
    if (!unpriced.empty()) {
      findings.insert(findings.begin(),
                      fmt::format("Left out for want of a price: {}.", listed(unpriced)));
    }
    if (prices_.is_example)
      findings.insert(findings.begin(),
                      "These prices are examples, not offers: decide nothing on them.");
  }

  const Study& study_;
  const PriceList& prices_;
  Section section_{"Cost and energy",
                   "A model pays for whole nodes during its set-up and training, as billed. Energy "
                   "is what the processors' own sensors counted during training.",
                   {},
                   {},
                   {}};
};

}  // namespace

Section cost_section(const Study& study) { return CostSection(study).make(); }

}  // namespace shakedown
