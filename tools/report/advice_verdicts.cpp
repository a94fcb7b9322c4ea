#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tools/io/framework/frameworks.hpp"
#include "tools/io/phrases.hpp"
#include "tools/io/text/words.hpp"
#include "tools/report/advice_report.hpp"

namespace rehearse {
namespace {

/// Empty where it meets the limits.
std::string missed_limit(const Result& plan, const Limits& limits) {
  const Seconds time = plan.time_in_all();
  if (!limits.meets_deadline(time)) {
    return fmt::format(
        "takes {} and misses the deadline of {}{}", time_text(time), time_text(*limits.deadline),
        plan.range.low(time) <= *limits.deadline ? " by less than the error of the prediction"
                                                 : "");
  }
  if (limits.meets_budget(plan.whole_cost())) return {};
  if (!plan.price) return "has no known price to hold against the budget";
  return fmt::format("costs {}, over the budget of {}", money_text(*plan.whole_cost()),
                     money_text(*limits.budget));
}

}  // namespace

std::string against(const Result& plan, const Result& best) {
  const bool are_runs = plan.whole_run && best.whole_run;
  const double slower = are_runs ? plan.time_in_all() / best.time_in_all()
                                 : best.samples_per_second() / plan.samples_per_second();
  std::string text = slower == 1 ? "as fast" : ratio_phrase(slower, "slower", "faster");
  if (plan.price > DollarsPerSecond{} && best.price > DollarsPerSecond{})
    text += " and " + ratio_phrase(are_runs ? *plan.whole_cost() / *best.whole_cost()
                                            : slower * (*plan.price / *best.price),
                                   "more expensive", "cheaper");
  return text;
}

bool is_same_plan(const Result& a, const Result& b) {
  return a.step_time == b.step_time && a.price == b.price && a.total_time() == b.total_time() &&
         hardware_phrase(*a.job.cluster) == hardware_phrase(*b.job.cluster);
}

std::optional<std::string> porting_of(const Result& plan, const Advice& advice) {
  const Workload& workload = *advice.scenario.workload;
  const bool has_kernels = std::ranges::count(workload.needs, Need::custom_ops) > 0;
  switch (advice.chose_hardware() ? port_to(*plan.job.cluster, workload) : Port::none) {
    case Port::xla:
      return "PyTorch code has to be ported to " + framework_of(plan.job).title;
    case Port::rocm:
      return has_kernels ? "CUDA kernels have to be ported to ROCm"
                         : "it needs ROCm in place of CUDA";
    case Port::arm:
      return "it needs packages that are built for Arm";
    case Port::cpu:
      return "custom GPU kernels have to be rewritten for CPUs";
    default:
      return std::nullopt;
  }
}

std::string porting_remark(const Result& plan, const Advice& advice) {
  const Workload& workload = *advice.scenario.workload;
  const Port port = port_to(*plan.job.cluster, workload);
  if (advice.scenario.cluster && port == port_to(*advice.scenario.cluster, workload)) return "";
  constexpr Table<Port, const char*> kRemarks{
      {"", ", after porting", ", on ROCm", ", on Arm hosts", ", after porting"}};
  return kRemarks[port];
}

std::string needs_cell(const Result& plan, const Advice& advice) {
  constexpr Table<Port, const char*> kPorts{
      {"", "a port to ", "ROCm", "Arm builds", "CPU kernels"}};
  const Port port = port_to(*plan.job.cluster, *advice.scenario.workload);
  std::vector<std::string> needs;
  if (port != Port::none)
    needs.push_back(kPorts[port] + (port == Port::xla ? framework_of(plan.job).title : ""));
  if (plan.min_term > Seconds{}) {
    needs.push_back("a term of " + time_text(plan.min_term));
  } else if (plan.price && plan.availability > Availability::spot) {
    needs.push_back(fmt::format("a {}", name_of(plan.availability)));
  }
  if (std::ranges::any_of(plan.notes.list, [](const Note& its) {
        return its.kind == NoteKind::input && its.weight == NoteWeight::warning;
      }))
    needs.emplace_back("a fast loader");
  if (offloads(plan.job.strategy)) needs.emplace_back("offload");
  if (plan.job.cluster->servers) needs.emplace_back("reducers");
  return fmt::to_string(fmt::join(needs, ", "));
}

std::string merit_phrase(const Alternative& other) {
  constexpr Table<Merit, const char*> kLabels{
      {"Fastest", "Cheapest", "Best value", "Measured", "On all", "On only", "On only",
       "With a price", "About as fast", "Faster but tight", "No reducers", "On GPUs", "On NVIDIA",
       "On TPUs", "On AMD", "On Arm", "Ported"}};
  const bool names_count = other.merit >= Merit::whole_cluster && other.merit <= Merit::fewer_nodes;
  return kLabels[other.merit] +
         (names_count ? " " + exact_text(device_count(*other.plan.job.cluster)) : "");
}

std::string verdict_on(const RuledOut& option, const Advice& advice) {
  if (!option.plan) return option.obstacle;
  const Result& plan = *option.plan;
  std::string its = hardware_phrase(*plan.job.cluster);
  if (option.asked) its += fmt::format(" as {}", strategy_cell(plan.job));
  if (!plan.memory.fits()) {
    const MemoryReport& memory = plan.memory;
    const Occupancy& full =
        memory.device.fits() ? (memory.host.fits() ? memory.server : memory.host) : memory.device;
    return fmt::format("nothing fits; {} needs {} and has {}", its, memory_text(full.needed),
                       memory_text(*full.capacity));
  }
  if (const std::string missed = missed_limit(plan, option.limits); !missed.empty())
    return fmt::format("at best {}, which {}", its, missed);
  const std::string time = time_text(plan.time_in_all(), 2) + (plan.whole_run ? "" : " per step");
  if (advice.plans.empty()) return fmt::format("at best {}, which takes {}", its, time);
  const Result& best = advice.plans.front();
  if (is_same_plan(plan, best) && strategy_phrase(plan.job) == strategy_phrase(best.job))
    return "nothing defeats it: it is the recommended plan";
  if (option.asked && plan.memory.fit() == Fit::tight) its += ", which is tight on memory";
  if (!porting_of(plan, advice) &&
      complexity_of(plan.job.strategy) > complexity_of(best.job.strategy) &&
      measure_of(advice.objective, plan.time_in_all(), plan.cost_in_all()) <
          measure_of(advice.objective, best.time_in_all(), best.cost_in_all()))
    its += ", which is more complex";
  if (option.asked && plan.runs_with.empty() && !is_open(framework_of(plan.job)))
    its += ", which no known software runs";
  return fmt::format(
      "at best {}, in {}: {}{}{}", its, time, against(plan, best), porting_remark(plan, advice),
      is_tied(plan, best, Objective::time) && is_tied(plan, best, Objective::cost) &&
              is_tied(best, plan, Objective::time) && plan.step_time != best.step_time
          ? ", which is too close to call"
          : "");
}

std::string scaling_sentence(const Scaling& scaling) {
  const auto devices = [](const Result& plan) { return device_count(*plan.job.cluster); };
  const Result& paying = scaling.points[scaling.last_paying];
  const Result& top = scaling.points.back();
  const std::string device = accelerator_title(*top.job.cluster);
  if (scaling.points.size() == 1)
    return fmt::format("More than {} x {} are hardly faster.", exact_text(devices(top)), device);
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
