#include <fmt/format.h>

#include "tools/io/framework/frameworks.hpp"
#include "tools/io/phrases.hpp"
#include "tools/io/text/words.hpp"
#include "tools/report/advice_report.hpp"

namespace rehearse {
namespace {

/// What is asked about is held against the recommended plan, and so counts its whole run.
Seconds held_time(const Result& plan, const Alternative& alternative) {
  if (!plan.whole_run) return {};
  return alternative.asked ? plan.whole_run->time() : *plan.total_time();
}

/// Empty where it meets the limits.
std::string missed_limit(const Result& plan, Seconds time, const Limits& limits) {
  if (!limits.meets_deadline(time)) {
    return fmt::format(
        "takes {} and misses the deadline of {}{}", time_text(time), time_text(*limits.deadline),
        time / plan.range_factor <= *limits.deadline ? " by less than the error of the prediction"
                                                     : "");
  }
  if (limits.are_met_by(time, plan.price)) return {};
  if (!plan.price) return "has no known price to hold against the budget";
  return fmt::format("costs {}, over the budget of {}", money_text(*plan.price * time),
                     money_text(*limits.budget));
}

/// For the run or for each sample, since an option may change the batch.
std::string against(const Result& plan, const Result& best, const Alternative& alternative) {
  const double slower = plan.total_time() && best.total_time()
                            ? held_time(plan, alternative) / held_time(best, alternative)
                            : best.samples_per_second() / plan.samples_per_second();
  std::string text = slower == 1 ? "as fast" : ratio_phrase(slower, "slower", "faster");
  if (plan.price && best.price && *best.price > DollarsPerSecond{} &&
      *plan.price > DollarsPerSecond{})
    text +=
        " and " + ratio_phrase(slower * (*plan.price / *best.price), "more expensive", "cheaper");
  return text;
}

}  // namespace

bool is_same_plan(const Result& a, const Result& b) {
  return a.step_time == b.step_time && a.price == b.price && a.total_time() == b.total_time() &&
         hardware_phrase(*a.job.cluster) == hardware_phrase(*b.job.cluster);
}

std::string porting_remark(const Result& plan, const Advice& advice) {
  const auto needs_porting = [](const Result& its) {
    return porting_to(*its.job.cluster, *its.job.workload).has_value();
  };
  const Result* own = advice.chose_hardware ? nullptr : advice.best_or_nearest();
  return needs_porting(plan) && (own == nullptr || !needs_porting(*own)) ? ", after porting" : "";
}

std::string verdict_on(const Alternative& alternative, const Advice& advice) {
  if (!alternative.plan) return alternative.obstacle;
  const Result& plan = *alternative.plan;
  std::string its = hardware_phrase(*plan.job.cluster);
  if (alternative.asked) its += fmt::format(" as {}", strategy_cell(plan.job));
  if (!plan.memory.fits()) {
    const MemoryReport& memory = plan.memory;
    const Occupancy& full =
        memory.device.fits() ? (memory.host.fits() ? memory.server : memory.host) : memory.device;
    return fmt::format("nothing fits; {} needs {} and has {}", its, memory_text(full.needed),
                       memory_text(*full.capacity));
  }
  const Limits& limits = alternative.limits;
  if (const std::string missed = missed_limit(plan, held_time(plan, alternative), limits);
      !missed.empty())
    return fmt::format("at best {}, which {}", its, missed);
  const std::string time = plan.total_time() ? time_text(held_time(plan, alternative), 2)
                                             : time_text(plan.step_time, 2) + " per step";
  const bool has_advice = alternative.asked && advice.launch.plan;
  if (!has_advice && advice.plans.empty())
    return fmt::format("it would do: {} takes {}", its, time);
  const Result& best = has_advice ? *advice.launch.plan : advice.plans.front();
  if (is_same_plan(plan, best) && strategy_phrase(plan.job) == strategy_phrase(best.job))
    return has_advice ? "nothing defeats it: it is the recommended plan"
                      : "nothing defeats it: it is the first plan";
  if (alternative.asked && plan.memory.fit() == Fit::tight) its += ", which is tight on memory";
  if (alternative.asked && plan.runs_with.empty() && !is_open(framework_of(plan.job)))
    its += ", which no known software runs";
  return fmt::format("at best {}, in {}: {}{}{}", its, time, against(plan, best, alternative),
                     porting_remark(plan, advice),
                     is_tied(plan, best, advice.objective) &&
                             is_tied(best, plan, advice.objective) &&
                             plan.step_time != best.step_time
                         ? ", which is too close to call"
                         : "");
}

std::string scaling_sentence(const Scaling& scaling) {
  const auto devices = [](const Result& plan) { return device_count(*plan.job.cluster); };
  const Result& paying = scaling.points[scaling.last_paying];
  const Result& top = scaling.points.back();
  const std::string device = accelerator_title(*top.job.cluster);
  if (&paying == &top) {
    const Result& half = scaling.points.front();
    return fmt::format("{} x {} are {} times as fast as {}, so that doubling pays.",
                       exact_text(devices(top)), device,
                       number_text(half.step_time / top.step_time, 3), exact_text(devices(half)));
  }
  return fmt::format("Past {} x {}, {} times as many are only {} times as fast.",
                     exact_text(devices(paying)), device,
                     number_text(static_cast<double>(devices(top)) / devices(paying), 2),
                     number_text(paying.step_time / top.step_time, 2));
}

}  // namespace rehearse
