#include "tools/analysis/diagnose/diagnosis.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tools/analysis/advise/plan_choice.hpp"
#include "tools/analysis/diagnose/trace_suspects.hpp"
#include "tools/analysis/diagnose/what_to_try.hpp"
#include "tools/analysis/predict/prediction.hpp"
#include "tools/interop/trainer_settings.hpp"
#include "tools/io/phrases.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

/// A plan in its software's own settings, where those are a list.
std::vector<std::string> own_settings(const Result& plan, const Catalog& catalog) {
  if (!runs_with(plan, Target::megatron)) return trainer_settings(plan);
  std::vector<std::string> flags = export_part(Target::megatron, plan, catalog).start.program;
  std::erase_if(flags, [](const std::string& its) { return its.starts_with("--save-interval"); });
  return flags;
}

std::string settings_to_change(const Result& better, const Result& plan, const Catalog& catalog) {
  const std::vector<std::string> now = own_settings(plan, catalog);
  std::vector<std::string> added = own_settings(better, catalog);
  std::vector<std::string> dropped = now;
  std::erase_if(dropped, [&](const std::string& its) {
    const std::string key = its.substr(0, its.find_first_of(" =:"));
    return std::ranges::any_of(added, [&](const std::string& other) {
      return other.substr(0, other.find_first_of(" =:")) == key;
    });
  });
  std::erase_if(added, [&](const std::string& its) { return std::ranges::count(now, its) > 0; });
  std::vector<std::string> steps;
  if (!added.empty()) steps.push_back("set " + listed(added));
  if (!dropped.empty()) steps.push_back("drop " + listed(dropped));
  if (now.empty() || steps.empty())
    return "Remove `strategy` from the scenario, and `rehearse export` writes that plan.";
  return capitalised(fmt::format("{}.", fmt::join(steps, ", and ")));
}

/// The same job in the same software, on the same cluster.
std::optional<Suspect> better_strategy(const Diagnosis& diagnosis, const Context& context) {
  const Result& plan = *diagnosis.predicted;
  Scenario open = diagnosis.run.scenario;
  if (too_large_to_search(open)) return std::nullopt;
  auto workload = std::make_shared<Workload>(*open.workload);
  workload->names_framework = true;
  workload->library = plan.job.stack.framework->library;
  open.workload = workload;
  open.strategy = {.gradient_precision = open.strategy.gradient_precision};
  open.limits = {};
  const std::optional<Result> best = chosen_plan(open, {Objective::time}, context);
  constexpr double kLeastGain = 0.05;
  if (!best || best->step_time > plan.step_time * (1 - kLeastGain)) return std::nullopt;
  return Suspect{
      Cause::strategy,
      std::min(plan.step_time - best->step_time,
               diagnosis.step_time * (1 - best->step_time / plan.step_time)),
      fmt::format("On the same cluster, {} is predicted to take {}, against {} for this plan.",
                  strategy_phrase(best->job), time_text(best->step_time),
                  time_text(plan.step_time)),
      settings_to_change(*best, plan, context.catalog)};
}

/// What would have to hold for each cause to explain the gap. Empty where it cannot.
std::string what_would_explain(Cause cause, const MeasuredRun& run, const Result& predicted) {
  const Seconds time = *run.measured().time;
  const Seconds gap = time - predicted.step_time;
  const Job& job = predicted.job;
  const StepParts parts = parts_of(predicted);
  Seconds traffic;
  for (const TransferSummary& its : predicted.transfers) traffic += its.time;
  const MemoryReport& memory = predicted.memory;
  const std::string slower_work = ratio_phrase(1 + gap / parts[StepPart::work], "slower", "");
  switch (cause) {
    case Cause::input:
      return fmt::format("A loader that gives only {} samples a second would explain it.",
                         number_text(job.workload->global_batch / time.count(), 2));
    case Cause::host:
      return fmt::format("A stall of {} in each micro-batch would explain it.",
                         time_text(gap / micro_batch_count(job), 2));
    case Cause::straggler:
      if (device_count(*job.cluster) == 1) return {};
      return fmt::format("One device that is {} than the rest would explain it.", slower_work);
    case Cause::network:
      if (traffic == Seconds{}) return {};
      return fmt::format(
          "The traffic should take {}, and would have to take at least {}.", time_text(traffic, 2),
          time_text(std::max(traffic, gap + std::min(traffic, parts[StepPart::communication])), 2));
    case Cause::kernels:
      return fmt::format("Kernels that are {} than predicted would explain it.", slower_work);
    default:
      if (!memory.fits() && !run.measured().peak_memory) return {};
      const Bytes used = run.measured().peak_memory.value_or(memory.held());
      constexpr double kNearlyFull = 0.85;
      return kind_of(*job.cluster) != DeviceKind::gpu ||
                     used < kNearlyFull * *memory.device.capacity
                 ? ""
                 : fmt::format(
                       "With {} of {} {}, the allocator may have to free its cache in every "
                       "step.",
                       memory_text(used), memory_text(*memory.device.capacity),
                       run.measured().peak_memory ? "in use" : "predicted");
  }
}

std::optional<Count> steps_measured(const MeasuredRun& run) {
  if (!run.ranks.empty()) return std::ranges::min_element(run.ranks, {}, &RankTrace::steps)->steps;
  Count steps = 0;
  for (const StepSpan& span : run.steps)
    steps += span.disturbance == Disturbance::none ? span.last - span.first + 1 : 0;
  return steps > 0 ? std::optional(steps) : std::nullopt;
}

}  // namespace

StepParts parts_of(const Activities& measured) {
  return {{measured[Activity::work], measured[Activity::communication], measured[Activity::loader],
           measured[Activity::allocator] + measured[Activity::host]}};
}

StepParts parts_of(const Result& predicted) {
  StepParts parts;
  for (const TimeCategory its : all_of<TimeCategory>()) {
    const StepPart part = its <= TimeCategory::optimizer ? StepPart::work
                          : its <= TimeCategory::bubble  ? StepPart::communication
                          : its == TimeCategory::input   ? StepPart::input
                                                         : StepPart::idle;
    parts[part] += predicted.breakdown[its];
  }
  return parts;
}

std::vector<Suspect> suspects_for_gap(const MeasuredRun& run, const Result& predicted) {
  const Seconds time = *run.measured().time;
  const Seconds gap = time - predicted.step_time;
  constexpr double kLeastGap = 0.1;
  if (gap < kLeastGap * predicted.step_time) return {};
  const bool is_in_range = time <= predicted.range.high(predicted.step_time);
  std::vector<Suspect> suspects{
      {Cause::unknown, gap,
       std::string("A step time does not show where the time goes. Any suspect below could take "
                   "all of it") +
           (is_in_range ? ", and so could the error of the prediction." : "."),
       what_to_try(Cause::unknown, run)}};
  for (const Cause cause : {Cause::input, Cause::host, Cause::straggler, Cause::network,
                            Cause::kernels, Cause::memory}) {
    const std::string grounds = what_would_explain(cause, run, predicted);
    const std::string settings = settings_behind(cause, run);
    if (grounds.empty() && settings.empty()) continue;
    suspects.push_back(
        {cause, gap, grounds.empty() ? settings.substr(1) : grounds + settings,
         (settings.empty() ? "" : what_to_try(cause, run) + " ") + how_to_tell(cause, run)});
  }
  return suspects;
}

Diagnosis diagnose(const MeasuredRun& run, const Context& context) {
  const Scenario& scenario = run.scenario;
  if (scenario.collective || !run.measured().time)
    scenario.refuse({"measured", "this run has no time of a training step",
                     scenario.collective
                         ? "`rehearse validate` checks collectives"
                         : "give `--step-time SECONDS`; for a job that runs out of memory, "
                           "`rehearse simulate` says what would fit"});
  Diagnosis diagnosis{run, run.ranks.empty() ? *run.measured().time : step_time_of(run.ranks),
                      steps_measured(run)};
  if (scenario.workload) diagnosis.predicted = predict_training(scenario, context);
  if (!run.ranks.empty()) {
    add_trace_suspects(diagnosis);
  } else if (diagnosis.predicted) {
    diagnosis.suspects = suspects_for_gap(run, *diagnosis.predicted);
  } else {
    diagnosis.suspects = {
        {Cause::unknown, diagnosis.step_time,
         "Without the job or a trace, nothing shows whether this is slow, or why." +
             settings_behind(Cause::input, run) + settings_behind(Cause::host, run),
         "Add `--scenario FILE` for a prediction. " + what_to_try(Cause::unknown, run)}};
  }
  if (auto better = diagnosis.predicted ? better_strategy(diagnosis, context) : std::nullopt)
    diagnosis.suspects.push_back(std::move(*better));
  std::ranges::stable_sort(diagnosis.suspects, std::greater<>(), &Suspect::time);
  return diagnosis;
}

}  // namespace rehearse
