#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tools/io/framework/supports.hpp"
#include "tools/io/phrases.hpp"
#include "tools/io/text/words.hpp"
#include "tools/report/advice_report.hpp"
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

std::string brief_phrase(const Result& plan, const Advice& advice) {
  return fmt::format("{} as {}; {}{}", hardware_phrase(*plan.job.cluster), strategy_cell(plan.job),
                     outcome_phrase(plan), porting_remark(plan, advice));
}

void add_relaxations(Page& page, const Advice& advice) {
  for (const Remedy& remedy : advice.remedies) {
    page.item(&remedy == &advice.remedies.front() ? "Works if" : "or",
              fmt::format("`{}`: {}{}{}", remedy.change, brief_phrase(remedy.result, advice),
                          remedy.result.memory.fit() == Fit::tight ? "; memory is tight" : "",
                          library_clause(remedy)));
  }
}

Page::Row ranked_row(std::string label, const Result& plan, bool with_hardware) {
  const auto cost = plan.total_time() ? plan.cost() : plan.cost_per_step();
  const Cluster& cluster = *plan.job.cluster;
  return {std::move(label),
          with_hardware ? hardware_cell(cluster) : "",
          with_hardware ? machine_cell(cluster) : "",
          with_hardware ? strategy_cell(plan.job)
                        : fmt::format("{}, micro-batch {}", strategy_cell(plan.job),
                                      plan.job.strategy.micro_batch),
          time_text(plan.total_time().value_or(plan.step_time), with_hardware ? 2 : 3),
          cost ? money_text(*cost * (plan.total_time() ? 1 : 1000), with_hardware ? 2 : 3) : "-",
          std::string(name_of(plan.memory.fit()))};
}

/// The same devices and strategy on another machine, about as fast.
bool are_twins(const Result& a, const Result& b) {
  return hardware_cell(*a.job.cluster) == hardware_cell(*b.job.cluster) &&
         machine_cell(*a.job.cluster) != machine_cell(*b.job.cluster) &&
         strategy_cell(a.job) == strategy_cell(b.job) &&
         std::abs(a.step_time / b.step_time - 1) < 0.02;
}

void add_unlaunchable(Page& page, const Advice& advice) {
  const Result& nearest = advice.plans.front();
  page.item("No plan",
            "No software that is known runs this job within the limits, with the keys that "
            "are pinned. `--set workload.software.framework=other` allows any strategy.");
  add_plan(page, "Nearest", nearest);

  const Framework& framework = software_of(*nearest.job.stack.framework);
  const std::vector<ValidationError> refusals = Support::for_export(framework).refusals(
      nearest.job, framework.title.empty() ? framework.software : framework.title);
  if (!refusals.empty()) page.item("Why not", refusals.front().message + ".");
}

void add_near_misses(Page& page, const Advice& advice) {
  const Limits& limits = advice.limits;
  const std::vector<Result> misses =
      advice.launch.nearest ? std::vector{*advice.launch.nearest} : advice.near_misses;
  if (misses.empty())
    return page.item(
        "No plan",
        advice.rejected.empty()
            ? "The limits allow no machine: they name none that exists, or too few devices for any."
            : "No hardware within the limits can run this workload.");
  const Result& nearest = misses.front();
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
  page.item("No plan", fmt::format("Nothing meets {}, with start-up and checkpoints counted.",
                                   fmt::join(wanted, " and ")));
  for (const Result& miss : misses) add_plan(page, &miss == &nearest ? "Nearest" : "or", miss);
}

}  // namespace

void add_no_plan(Page& page, const Advice& advice) {
  if (!advice.plans.empty() && !advice.launch.nearest) return add_unlaunchable(page, advice);
  add_near_misses(page, advice);
  add_relaxations(page, advice);
}

void add_ranked_plans(Page& page, const Advice& advice) {
  std::vector<std::pair<const Result*, std::string>> shown;
  const auto show = [&](const Result& plan, std::string label) {
    const auto twin = std::ranges::find_if(shown, [&](const auto& other) {
      return is_same_plan(plan, *other.first) || are_twins(plan, *other.first);
    });
    if (twin == shown.end()) {
      shown.emplace_back(&plan, std::move(label));
    } else if (plan.price && (!twin->first->price || *plan.price < *twin->first->price)) {
      twin->first = &plan;
    }
  };
  for (const Result& plan : advice.plans) show(plan, std::to_string(shown.size() + 1));
  for (const Result* plan : thinned(advice.frontier))
    show(*plan, advice.objective == Objective::time ? "Cheaper" : "Faster");

  const bool with_hardware = advice.chose_hardware;
  const bool has_length = advice.plans.front().total_time().has_value();
  std::vector<Page::Row> rows{{"", with_hardware ? "Hardware" : "", with_hardware ? "Machine" : "",
                               "Strategy", has_length ? "Time" : "Step",
                               has_length ? "Cost" : "1k steps", "Memory"}};
  for (const auto& [plan, label] : shown) rows.push_back(ranked_row(label, *plan, with_hardware));
  page.paragraph(
      "The simulator's best plans by their steps alone, whether or not software runs them:");
  page.table(rows, "l~~~rrl");
  page.blank_line();
  if (advice.scaling) page.item("Scale", scaling_sentence(*advice.scaling));
}

/// Accelerators that fail for the same reason share a line.
void add_rejections(Page& page, const Advice& advice, bool only_asked) {
  std::vector<std::string> lines;
  for (const Alternative& alternative : advice.alternatives) {
    if (only_asked && !alternative.asked) continue;
    const auto told_by = [&](const std::optional<Result>& plan) {
      return !alternative.asked && plan && is_same_plan(*alternative.plan, *plan);
    };
    if (std::ranges::any_of(advice.alternatives, [&](const Alternative& other) {
          return other.asked && told_by(other.plan);
        }))
      continue;
    lines.push_back(fmt::format("{}: {}.", alternative.option, verdict_on(alternative, advice)));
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
