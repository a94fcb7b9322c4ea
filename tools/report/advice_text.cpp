#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "tools/io/framework/supports.hpp"
#include "tools/io/phrases.hpp"
#include "tools/io/text/words.hpp"
#include "tools/report/advice_report.hpp"

namespace rehearse {
namespace {

void add_plan(Page& page, std::string_view label, const Result& plan) {
  page.item(label, hardware_phrase(*plan.job.cluster));
  page.item("", strategy_phrase(plan.job));
  page.item("", fmt::format("{}; {}", outcome_phrase(plan), memory_phrase(plan)));
}

Page::Row row_of(std::string label, const Result& plan, bool with_hardware) {
  const Occupancy& memory = plan.memory.device;
  const auto cost = plan.total_time() ? plan.cost() : plan.cost_per_step();
  const double steps = plan.total_time() ? 1 : 1000;
  const Cluster& cluster = *plan.job.cluster;
  return {std::move(label),
          with_hardware ? hardware_cell(cluster) : "",

          with_hardware ? strategy_cell(plan.job)
                        : fmt::format("{}, micro-batch {}", strategy_cell(plan.job),
                                      plan.job.strategy.micro_batch),
          time_text(plan.total_time().value_or(plan.step_time), with_hardware ? 2 : 3),
          cost ? money_text(*cost * steps, with_hardware ? 2 : 3) : "-",
          memory.capacity ? percent_text(memory.needed / *memory.capacity) : "-"};
}

/// The ends of the frontier, and a few plans evenly between them.
std::vector<const Result*> thinned(const std::vector<Result>& frontier) {
  constexpr std::size_t kMostShown = 3;
  std::vector<const Result*> plans;
  const std::size_t count = std::min(frontier.size(), kMostShown);
  for (std::size_t i = 0; i < count; ++i)
    plans.push_back(&frontier[count == 1 ? 0 : i * (frontier.size() - 1) / (count - 1)]);
  return plans;
}

void add_table(Page& page, const Advice& advice) {
  const bool with_hardware = advice.chose_hardware;
  const Result& first = advice.plans.front();
  const bool whole_run = first.total_time().has_value();
  std::vector<std::pair<const Result*, std::string>> shown;
  for (const Result& plan : advice.plans) {
    const bool tied = !shown.empty() && is_tied(plan, first, advice.objective);
    shown.emplace_back(&plan, std::to_string(shown.size() + 1) + (tied ? "=" : ""));
  }
  const auto mark = [&](const std::string& label, const Result& plan) {
    const auto same = std::ranges::find_if(
        shown, [&](const auto& other) { return is_same_plan(plan, *other.first); });
    if (same == shown.end()) {
      shown.emplace_back(&plan, label);
    } else if (with_hardware && label != "front") {
      same->second = label + (same->second.ends_with('=') ? "=" : "");
    }
  };
  if (advice.cheapest) {
    for (const Result* plan : thinned(advice.frontier)) mark("front", *plan);
    mark("value", *advice.best_value);
    mark("cheap", *advice.cheapest);
  }
  std::ranges::stable_sort(std::span(shown).subspan(advice.plans.size()), {},
                           [](const auto& entry) { return entry.first->step_time; });
  std::vector<Page::Row> rows{{"", with_hardware ? "hardware" : "", "strategy",
                               whole_run ? "time" : "step", whole_run ? "cost" : "1k steps",
                               "mem"}};
  bool any_at_risk = false;
  for (const auto& [plan, label] : shown) {
    const bool at_risk =
        deadline_at_risk(*plan, advice.limits) || budget_at_risk(*plan, advice.limits);
    any_at_risk = any_at_risk || at_risk;
    rows.push_back(row_of(label + (at_risk ? "!" : ""), *plan, with_hardware));
  }
  page.table(rows, "l~~rrr");
  page.paragraph(fmt::format(
      "=: too close to 1 to call. {}{}d t c p e: degrees.", any_at_risk ? "!: at risk. " : "",
      advice.cheapest && with_hardware
          ? "front: none is both faster and cheaper. value: the fastest within 1.25 x cheapest. "
          : ""));
}

/// Start-up is paid for on every device, and can overturn the order of short runs.
void add_note_on_short_runs(Page& page, const Advice& advice) {
  const Result& cheapest = *advice.cheapest;
  const std::optional<Result>& least = advice.cheapest_in_all;
  if (*least->whole_cost() < 0.9 * *cheapest.whole_cost()) {
    page.item("Note",
              fmt::format("With start-up, {} is cheaper than `cheap`: {} against {}.",
                          hardware_phrase(*least->job.cluster), money_text(*least->whole_cost(), 2),
                          money_text(*cheapest.whole_cost(), 2)));
  }
  if (least->whole_run->steps < least->whole_run->startup &&
      !is_same_plan(advice.plans.front(), *least)) {
    page.item("Note", fmt::format("Starting takes longer than the run even on {}: {}. Faster "
                                  "hardware gains next to nothing.",
                                  hardware_phrase(*least->job.cluster), outcome_phrase(*least)));
  }
}

std::string brief_phrase(const Result& plan, const Advice& advice) {
  return fmt::format("{} as {}; {}{}", hardware_phrase(*plan.job.cluster), strategy_cell(plan.job),
                     outcome_phrase(plan), porting_remark(plan, advice));
}

void add_risks(Page& page, const Advice& advice) {
  const Result& best = advice.plans.front();
  const Limits& limits = advice.limits;
  const auto add = [&](bool met, const std::string& limit, const std::string& at_worst) {
    page.item("At risk",
              met ? fmt::format("The {} is at risk: the run may take {}.", limit, at_worst)
                  : fmt::format("The {} is worse than at risk: the steps alone meet it, "
                                "but the whole run is expected to break it.",
                                limit));
  };
  if (deadline_at_risk(best, limits)) {
    add(limits.meets_deadline(best.whole_run->time()), "deadline of " + time_text(*limits.deadline),
        time_text(best.whole_run->time() * best.range_factor, 2));
  }
  if (budget_at_risk(best, limits)) {
    add(limits.meets_budget(best.whole_cost()), "budget of " + money_text(*limits.budget),
        money_text(*best.whole_cost() * best.range_factor, 2));
  }
  if (!best.whole_run || limits.are_met_by(best.whole_run->time(), best.price)) return;
  page.item("", advice.within_limits_in_all
                    ? "Take instead: " + brief_phrase(*advice.within_limits_in_all, advice) + "."
                    : "No plan meets the limits with its overheads.");
}

void add_porting(Page& page, const Advice& advice) {
  const auto porting = [](const Result& plan) {
    return porting_to(*plan.job.cluster, *plan.job.workload);
  };
  for (const auto* plans : {&advice.plans, &advice.frontier}) {
    const auto ported =
        std::ranges::find_if(*plans, [&](const Result& plan) { return porting(plan).has_value(); });
    if (ported == plans->end()) continue;
    page.item("Porting", fmt::format("For {}, {}.", accelerator_name(*ported->job.cluster),
                                     *porting(*ported)));
    if (!advice.without_porting) return;
    return page.item("",
                     "The best without: " + brief_phrase(*advice.without_porting, advice) + ".");
  }
}

std::string why_sentence(const Advice& advice, Objective objective) {
  const Result& best = advice.plans.front();
  std::string step =
      fmt::format("A step takes {}: {}.", time_text(best.step_time, 2), breakdown_phrase(best));
  if (best.breakdown[TimeCategory::input] > Seconds{})
    return step + " The input pipeline sets the pace, so that faster devices cannot help.";
  const auto differs = [&](const Result& plan) {
    return objective == Objective::time
               ? plan.step_time > best.step_time * 1.005
               : plan.price && *plan.cost_per_step() > *best.cost_per_step() * 1.005;
  };
  const auto rival = std::ranges::find_if(advice.plans, differs);
  if (rival == advice.plans.end()) return step;
  const auto place = rival - advice.plans.begin() + 1;
  if (objective == Objective::cost && best.price) {
    return fmt::format(
        "{} Plan {} costs {} more: {} times the price an hour, for {} times as long.", step, place,
        percent_text(*rival->cost_per_step() / *best.cost_per_step() - 1),
        number_text(*rival->price / *best.price, 2),
        number_text(rival->step_time / best.step_time, 2));
  }
  const TimeCategory category = std::ranges::max(
      all_of<TimeCategory>(), {},
      [&](TimeCategory each) { return rival->breakdown[each] - best.breakdown[each]; });
  return fmt::format("{} Plan {} is {} slower, with {} more {} a step.", step, place,
                     percent_text(rival->step_time / best.step_time - 1),
                     time_text(rival->breakdown[category] - best.breakdown[category], 2),
                     category_phrase(category));
}

/// Accelerators that fail for the same reason share a line.
void add_rejections(Page& page, const Advice& advice) {
  std::vector<std::string> lines;
  for (const Alternative& alternative : advice.alternatives) {
    const auto told_by = [&](const std::optional<Result>& plan) {
      return !alternative.asked && plan && is_same_plan(*alternative.plan, *plan);
    };
    if (told_by(advice.without_porting) ||
        std::ranges::any_of(advice.alternatives, [&](const Alternative& other) {
          return other.asked && told_by(other.plan);
        }))
      continue;
    lines.push_back(fmt::format("{}: {}.", alternative.option, verdict_on(alternative, advice)));
  }
  std::map<std::string, std::vector<std::string>> by_reason;
  for (const Rejection& rejection : advice.rejected) {
    const bool names_itself = rejection.reason.starts_with(rejection.option + " ");
    by_reason[rejection.reason.substr(names_itself ? rejection.option.size() + 1 : 0)].push_back(
        rejection.option);
  }
  for (const auto& [reason, options] : by_reason)
    lines.push_back(fmt::format("{}: {}.", fmt::join(options, ", "), reason));
  for (const std::string& line : lines) page.item(&line == &lines.front() ? "Why not" : "", line);
}

void add_relaxations(Page& page, const Advice& advice) {
  for (const Remedy& remedy : advice.remedies) {
    page.item(&remedy == &advice.remedies.front() ? "Works if" : "or",
              fmt::format("`{}`: {}", remedy.change, brief_phrase(remedy.result, advice)));
  }
}

void add_no_plan(Page& page, const Advice& advice, const Limits& limits) {
  if (advice.near_misses.empty())
    return page.item("No plan",
                     "No hardware within the limits can run this workload: they allow too few "
                     "devices for any machine, or none that suits it.");
  const Result& nearest = advice.near_misses.front();
  if (!nearest.memory.fits()) {
    page.item("No plan", "Nothing within the limits fits in memory.");
    page.item("Nearest", fmt::format("{}: {}.", hardware_phrase(*nearest.job.cluster),
                                     strategy_phrase(nearest.job)));
    page.item("", shortfall_sentence(nearest));
    return;
  }
  std::vector<std::string> wanted;
  if (limits.deadline) wanted.push_back("the deadline of " + time_text(*limits.deadline));
  if (limits.budget) wanted.push_back("the budget of " + money_text(*limits.budget));
  if (wanted.empty()) {
    const Job& job = nearest.job;
    page.item("No plan", "Nothing that fits has the pinned keys and can run under the framework.");
    for (const ValidationError& its :
         Support::for_search(job).refusals(job, job.stack.framework->name))
      page.item("", its.message + ".");
    return add_plan(page, "Nearest", nearest);
  }
  page.item("No plan", fmt::format("Nothing meets {}.", fmt::join(wanted, " and ")));
  for (const Result& miss : advice.near_misses)
    add_plan(page, &miss == &nearest ? "Nearest" : "or", miss);
}

}  // namespace

std::string advice_text(const Advice& advice, const Scenario& scenario, TextStyle style) {
  Page page(style);
  page.paragraph(workload_sentence(*scenario.workload, facts_of(*scenario.workload)));
  page.blank_line();
  if (advice.plans.empty()) {
    add_no_plan(page, advice, scenario.limits);
    add_relaxations(page, advice);
  } else {
    const Result& best = advice.plans.front();
    add_plan(page, advice.objective == Objective::time ? "Fastest" : "Cheapest", best);
    if (best.whole_run) page.item("In all", whole_run_sentence(best));
    add_risks(page, advice);
    page.blank_line();
    add_table(page, advice);
    page.blank_line();
    page.item("Why", why_sentence(advice, advice.objective));
    if (advice.cheapest_in_all) add_note_on_short_runs(page, advice);
    if (advice.scaling) page.item("Scale", scaling_sentence(*advice.scaling));
    if (advice.chose_hardware) add_porting(page, advice);
  }
  add_rejections(page, advice);
  const Result* shown = advice.best_or_nearest();
  std::vector<std::string> assumptions = scenario.workload->assumptions;
  if (shown != nullptr) {
    add_warnings(page, *shown);
    assumptions = shown->assumptions;
  }
  if (advice.assumed_max_devices)
    assumptions.push_back("at most " + plural(*advice.assumed_max_devices, "device"));
  add_assumptions(page, assumptions);
  return std::move(page).text();
}

}  // namespace rehearse
