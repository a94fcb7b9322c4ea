#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "models/words.hpp"
#include "tools/report/advice_report.hpp"
#include "tools/report/phrases.hpp"

namespace rehearse {
namespace {

bool is_same_plan(const Result& a, const Result& b) {
  return a.step_time == b.step_time &&
         hardware_phrase(*a.job.cluster) == hardware_phrase(*b.job.cluster);
}

std::string outcome_phrase(const Result& plan) {
  const auto total = plan.total_time();
  std::string text =
      ranged_time(total.value_or(plan.step_time), plan.range_factor) + (total ? "" : " a step");
  if (!plan.price) return text + ", no known price";
  return text + ", " +
         (total ? "about " + money_text(*plan.cost(), 2)
                : money_text(*plan.price * kHour) + " an hour");
}

void add_plan(Page& page, std::string_view label, const Result& plan) {
  page.item(label, hardware_phrase(*plan.job.cluster));
  page.item("", strategy_phrase(plan.job));
  page.item("", fmt::format("{}; {}", outcome_phrase(plan), memory_phrase(plan.memory)));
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

void add_table(Page& page, const Advice& advice, bool with_hardware) {
  const bool whole_run = advice.plans.front().total_time().has_value();
  std::vector<Page::Row> rows{{"", with_hardware ? "hardware" : "", "strategy",
                               whole_run ? "time" : "step", whole_run ? "cost" : "1k steps",
                               "mem"}};
  std::vector<const Result*> shown;
  const auto add = [&](std::string label, const Result& plan) {
    shown.push_back(&plan);
    rows.push_back(row_of(std::move(label), plan, with_hardware));
  };
  for (const Result& plan : advice.plans) add(std::to_string(shown.size() + 1), plan);
  const auto mark = [&](const std::string& label, const Result& plan) {
    const auto same = std::ranges::find_if(
        shown, [&](const Result* other) { return is_same_plan(plan, *other); });
    if (same == shown.end()) return add(label, plan);
    if (with_hardware) rows[same - shown.begin() + 1].front() = label;
  };
  if (advice.cheapest) {
    if (!advice.plans.front().price) mark("priced", advice.frontier.front());
    mark("value", *advice.best_value);
    mark("cheap", *advice.cheapest);
  }
  for (std::size_t place = 1; place < advice.plans.size(); ++place) {
    if (is_tied(advice.plans[place], advice.plans.front(), advice.objective))
      rows[place + 1].front() += "=";
  }
  page.table(rows, "l~~rrr");
}

std::string why_sentence(const Advice& advice, Objective objective) {
  const Result& best = advice.plans.front();
  std::string step =
      fmt::format("A step takes {}: {}.", time_text(best.step_time, 2), breakdown_phrase(best));
  if (best.breakdown[Cause::input] > Seconds{})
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
  const Cause cause = std::ranges::max(all_of<Cause>(), {}, [&](Cause each) {
    return rival->breakdown[each] - best.breakdown[each];
  });
  return fmt::format("{} Plan {} is {} slower, with {} more {} a step.", step, place,
                     percent_text(rival->step_time / best.step_time - 1),
                     time_text(rival->breakdown[cause] - best.breakdown[cause], 2),
                     cause_phrase(cause));
}

/// Accelerators that fail for the same reason share a line.
void add_rejections(Page& page, const std::vector<Rejection>& rejected) {
  std::map<std::string, std::vector<std::string>> by_reason;
  for (const Rejection& rejection : rejected) {
    const bool names_itself = rejection.reason.starts_with(rejection.option + " ");
    by_reason[rejection.reason.substr(names_itself ? rejection.option.size() + 1 : 0)].push_back(
        rejection.option);
  }
  for (const auto& [reason, options] : by_reason) {
    page.item(reason == by_reason.begin()->first ? "Not" : "",
              fmt::format("{}: {}.", fmt::join(options, ", "), reason));
  }
}

void add_no_plan(Page& page, const Advice& advice, const Limits& limits) {
  if (advice.near_misses.empty())
    return page.item("No plan", "No hardware within the limits can run this workload.");
  const Result& nearest = advice.near_misses.front();
  if (!nearest.memory.fits()) {
    page.item("No plan", "Nothing within the limits fits in memory.");
    page.item("Nearest", fmt::format("{}: {}.", hardware_phrase(*nearest.job.cluster),
                                     strategy_phrase(nearest.job)));
    page.item("", shortfall_sentence(nearest));
    return add_remedies(page, advice.remedies);
  }
  std::vector<std::string> wanted;
  if (limits.deadline) wanted.push_back("the deadline of " + time_text(*limits.deadline));
  if (limits.budget) wanted.push_back("the budget of " + money_text(*limits.budget));
  page.item("No plan", fmt::format("Nothing meets {}.", fmt::join(wanted, " and ")));
  for (const Result& miss : advice.near_misses)
    add_plan(page, &miss == &nearest ? "Nearest" : "or", miss);
}

}  // namespace

std::string advice_text(const Advice& advice, const Scenario& scenario, TextStyle style) {
  const Objective objective = advice.objective;
  Page page(style);
  page.paragraph(workload_sentence(*scenario.workload, facts_of(*scenario.workload)));
  page.blank_line();
  if (advice.plans.empty()) {
    add_no_plan(page, advice, scenario.limits);
  } else {
    add_plan(page, objective == Objective::time ? "Fastest" : "Cheapest", advice.plans.front());
    page.blank_line();
    add_table(page, advice, !scenario.cluster);
    page.paragraph(
        advice.cheapest && !scenario.cluster
            ? "=: too close to 1 to call. value: within 1.25 x cheapest. d t c p e: degrees."
            : "=: too close to 1 to call. d t c p e: data, tensor, context, pipeline, expert.");
    page.blank_line();
    page.item("Why", why_sentence(advice, objective));
  }
  add_rejections(page, advice.rejected);
  const std::vector<Result>& shown = advice.plans.empty() ? advice.near_misses : advice.plans;
  std::vector<std::string> assumptions =
      shown.empty() ? scenario.workload->assumptions : shown.front().assumptions;
  const auto on_tpu = [](const Result& plan) { return plan.job.cluster->torus.has_value(); };
  if (!scenario.cluster && scenario.workload->framework != Framework::jax &&
      (std::ranges::any_of(advice.plans, on_tpu) ||
       (advice.cheapest && (on_tpu(*advice.cheapest) || on_tpu(*advice.best_value))))) {
    assumptions.emplace_back("for a TPU, the code is ported to XLA");
  }
  if (advice.assumed_max_devices)
    assumptions.push_back("at most " + plural(*advice.assumed_max_devices, "device"));
  add_assumptions(page, assumptions);
  return std::move(page).text();
}

}  // namespace rehearse
