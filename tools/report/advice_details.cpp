#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tools/io/framework/supports.hpp"
#include "tools/io/phrases.hpp"
#include "tools/io/text/words.hpp"
#include "tools/report/advice_report.hpp"
#include "tools/report/change_report.hpp"
#include "tools/report/result_report.hpp"

namespace rehearse {
namespace {

void add_plan(Page& page, std::string_view label, const Result& plan) {
  page.item(label, hardware_phrase(*plan.job.cluster));
  page.item("", strategy_phrase(plan.job));
  page.item("", fmt::format("{}; {}", outcome_phrase(plan), memory_phrase(plan)));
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

bool has_program(const Result& plan) {
  return !trains(*plan.job.workload) || std::ranges::any_of(all_of<Target>(), [&](Target its) {
    return !is_launcher(its) && runs_with(plan, its);
  });
}

std::string brief_phrase(const Result& plan, const Advice& advice) {
  return fmt::format("{} as {}; {}{}", hardware_phrase(*plan.job.cluster), strategy_cell(plan.job),
                     outcome_phrase(plan), porting_remark(plan, advice));
}

Page::Row ranked_row(std::string label, const Result& plan, bool with_hardware) {
  const auto cost = plan.cost_in_all();
  const Cluster& cluster = *plan.job.cluster;
  return {std::move(label),
          with_hardware ? hardware_cell(cluster) : "",
          with_hardware ? machine_cell(cluster) : "",
          with_hardware ? strategy_cell(plan.job)
                        : fmt::format("{}, micro-batch {}", strategy_cell(plan.job),
                                      plan.job.strategy.micro_batch),
          time_text(plan.time_in_all(), with_hardware ? 2 : 3),
          cost ? money_text(*cost * (plan.whole_run ? 1 : 1000), with_hardware ? 2 : 3) : "-",
          std::string(name_of(plan.memory.fit()))};
}

std::string software_sentence(const Job& job) {
  const Framework& framework = software_of(*job.stack.framework);
  const std::vector<ValidationError> refusals = Support::for_export(framework).refusals(
      job, framework.title.empty() ? framework.software : framework.title);
  return "No software that we know runs a plan that fits." +
         (refusals.empty() ? "" : " " + refusals.front().message + ".");
}

std::string limits_sentence(const Advice& advice) {
  const Limits& limits = advice.scenario.limits;
  if (limits.budget && !advice.near_misses.front().price)
    return "No price is known to hold against the budget.";
  std::vector<std::string> wanted;
  if (limits.deadline && advice.obstacle != Obstacle::budget)
    wanted.push_back("the deadline of " + time_text(*limits.deadline));
  if (limits.budget && advice.obstacle != Obstacle::deadline)
    wanted.push_back("the budget of " + money_text(*limits.budget));
  return fmt::format("Nothing{}{} meets {}{}, with start-up and checkpoints counted.",
                     advice.has_tight_plan ? " that fits safely" : "",
                     advice.has_ported_plan ? " without a port" : "", fmt::join(wanted, " and "),
                     advice.has_longer_plan ? " within " + time_text(*advice.deadline, 2) : "");
}

}  // namespace

std::string obstacle_sentence(const Advice& advice) {
  switch (advice.obstacle) {
    case Obstacle::hardware:
      if (advice.rejected.empty())
        return "The limits allow no machine: they name none that is sold so, or too few devices "
               "for any.";
      return fmt::format(
          "{} cannot run this workload: {}.",
          advice.chose_hardware() ? "The hardware within the limits" : "This cluster",
          advice.rejected.front().reason);
    case Obstacle::memory:
      return advice.chose_hardware()
                 ? (kind_of(*advice.near_misses.front().job.cluster) == DeviceKind::cpu
                        ? "Nothing within the limits fits in memory."
                        : "Nothing fits in the memory of the accelerators within the limits.")
                 : "Nothing fits in the memory of this cluster.";
    case Obstacle::software:
      return software_sentence(advice.near_misses.front().job);
    case Obstacle::length:
      return "Whatever fits within the limits would take more than a year.";
    default:
      return limits_sentence(advice);
  }
}

void add_no_plan(Page& page, const Advice& advice) {
  page.begin(Section::verdict);
  page.item("No plan", obstacle_sentence(advice));
  page.begin(Section::notes);
  for (const Result& miss : advice.near_misses) {
    if (advice.obstacle == Obstacle::memory) {
      page.item("Nearest", fmt::format("{}: {}.", hardware_phrase(*miss.job.cluster),
                                       strategy_phrase(miss.job)));
      page.item("", shortfall_sentence(miss));
    } else if (advice.obstacle != Obstacle::length) {
      add_plan(page, &miss == &advice.near_misses.front() ? "Nearest" : "or", miss);
    }
  }
  page.begin(Section::changes);
  for (const Remedy& remedy : advice.remedies) {
    const std::string outcome =
        brief_phrase(remedy.result, advice) +
        (remedy.result.memory.fit() == Fit::tight ? "; memory is tight" : "") +
        (has_program(remedy.result) ? "" : "; no export sets it up") + library_clause(remedy);
    add_change(page, &remedy == &advice.remedies.front() ? "Works if" : "or",
               fmt::format("`{}`: {}", remedy.change.text(), outcome),
               {remedy.change.settings(), remedy.result, outcome});
  }
  page.begin(Section::details);
}

void add_ranked_plans(Page& page, const Advice& advice) {
  const bool with_hardware = advice.chose_hardware();
  const Result& first = advice.plans.front();
  std::vector<Page::Row> rows{{"", with_hardware ? "Hardware" : "", with_hardware ? "Machine" : "",
                               "Strategy", first.whole_run ? "Time" : "Step",
                               first.whole_run ? "Cost" : "1k steps", "Memory"}};
  for (const Result& plan : advice.plans)
    rows.push_back(ranked_row(std::to_string(rows.size()), plan, with_hardware));
  for (const Result* plan : thinned(advice.frontier)) {
    if (std::ranges::none_of(advice.plans,
                             [&](const Result& its) { return is_same_plan(its, *plan); }))
      rows.push_back(ranked_row(plan->time_in_all() < first.time_in_all() ? "Faster" : "Cheaper",
                                *plan, with_hardware));
  }
  page.paragraph(fmt::format("The best plans by {}:", name_of(advice.objective)));
  page.table(rows, "l~~~rrl");
  page.blank_line();
  if (advice.scaling) page.item("Scale", scaling_sentence(*advice.scaling));
}

/// Accelerators that fail for the same reason share a line.
void add_rejections(Page& page, const Advice& advice, bool only_asked) {
  std::vector<std::string> lines;
  for (const RuledOut& option : advice.ruled_out) {
    if (only_asked && !option.asked) continue;
    const auto told_by = [&](const std::optional<Result>& plan) {
      return !option.asked && plan && is_same_plan(*option.plan, *plan);
    };
    if (std::ranges::any_of(advice.ruled_out, [&](const RuledOut& other) {
          return other.asked && told_by(other.plan);
        }))
      continue;
    lines.push_back(fmt::format("{}: {}.", option.option, verdict_on(option, advice)));
  }
  std::map<std::string, std::vector<std::string>> by_reason;
  for (const Rejection& rejection : advice.rejected) {
    if (only_asked) break;
    const bool names_itself = rejection.reason.starts_with(rejection.option + " ");
    by_reason[rejection.reason.substr(names_itself ? rejection.option.size() + 1 : 0)].push_back(
        rejection.option);
  }
  for (const auto& [reason, options] : by_reason)
    lines.push_back(fmt::format("{}: {}.", fmt::join(options, ", "), reason));
  for (const std::string& line : lines) page.item(&line == &lines.front() ? "Why not" : "", line);
}

}  // namespace rehearse
