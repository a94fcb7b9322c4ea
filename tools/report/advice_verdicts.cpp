#include <fmt/format.h>

#include "tools/io/phrases.hpp"
#include "tools/io/text/words.hpp"
#include "tools/report/advice_report.hpp"

namespace rehearse {
namespace {

/// Empty where it meets the limits.
std::string missed_limit(const Result& plan, const Limits& limits) {
  if (plan.total_time() && !limits.meets_deadline(*plan.total_time())) {
    return fmt::format("takes {} and misses the deadline of {}{}", time_text(*plan.total_time()),
                       time_text(*limits.deadline),
                       *plan.total_time() / plan.range_factor <= *limits.deadline
                           ? " by less than the error of the prediction"
                           : "");
  }
  if (limits.meets_budget(plan.cost())) return {};
  if (!plan.price) return "has no known price to hold against the budget";
  return fmt::format("costs {}, over the budget of {}", money_text(*plan.cost()),
                     money_text(*limits.budget));
}

/// For the run or for each sample, since an option may change the batch.
std::string against(const Result& plan, const Result& best) {
  const double slower = plan.total_time() && best.total_time()
                            ? *plan.total_time() / *best.total_time()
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
  if (const std::string missed = missed_limit(plan, limits); !missed.empty())
    return fmt::format("at best {}, which {}", its, missed);
  const std::string time = plan.total_time() ? time_text(*plan.total_time(), 2)
                                             : time_text(plan.step_time, 2) + " a step";
  if (advice.plans.empty()) return fmt::format("it would do: {} takes {}", its, time);
  const Result& best = advice.plans.front();
  if (is_same_plan(plan, best)) return "nothing defeats it: it is the first plan";
  return fmt::format(
      "at best {}, in {}: {}{}{}", its, time, against(plan, best), porting_remark(plan, advice),
      is_tied(plan, best, advice.objective) && is_tied(best, plan, advice.objective) &&
              plan.step_time != best.step_time
          ? ", which is too close to call"
          : "");
}

std::string scaling_sentence(const Scaling& scaling) {
  const auto devices = [](const Result& plan) { return device_count(*plan.job.cluster); };
  const Result& paying = scaling.points[scaling.last_paying];
  const Result& top = scaling.points.back();
  const std::string device = accelerator_name(*top.job.cluster);
  if (&paying == &top) {
    const Result& half = scaling.points.front();
    return fmt::format("More {} still pay at {}: they are {} times as fast as {}.", device,
                       exact_text(devices(top)), number_text(half.step_time / top.step_time, 3),
                       exact_text(devices(half)));
  }
  return fmt::format("More {} stop paying past {}: {} times as many are only {} times as fast.",
                     device, exact_text(devices(paying)),
                     number_text(static_cast<double>(devices(top)) / devices(paying), 2),
                     number_text(paying.step_time / top.step_time, 2));
}

}  // namespace rehearse
