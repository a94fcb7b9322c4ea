#include "tools/analysis/advise/nearest_plan.hpp"

#include <cmath>
#include <limits>

#include "tools/analysis/advise/plan_choice.hpp"
#include "tools/analysis/advise/remedies.hpp"

namespace rehearse {
namespace {

std::optional<ValidationError> fault_of(const Scenario& scenario) {
  const SoftwareStack stack = stack_for(*scenario.workload, *scenario.cluster);
  return validate_strategy({scenario.workload, scenario.cluster, stack,
                            with_defaults(scenario.strategy, stack, *scenario.cluster)});
}

/// Leaves open each key that an error points at. Nothing if an error remains.
std::optional<Change> opening_illegal_keys(Scenario scenario) {
  Change change;
  while (const auto invalid = fault_of(scenario)) {
    bool was_pinned = false;
    for_each_key(
        [&](const auto& key, auto& pinned) {
          if (!pinned || key.name == "tensor" || key.name == "pipeline" ||
              invalid->key != "strategy." + std::string(key.name))
            return;
          pinned.reset();
          was_pinned = true;
        },
        scenario.strategy);
    if (!was_pinned) return std::nullopt;
    change = change + Change(invalid->key, "null");
  }
  return change;
}

double doublings_between(Count a, Count b) {
  return std::abs(std::log2(static_cast<double>(a) / static_cast<double>(b)));
}

Change to_nearest_legal(const Scenario& asked) {
  // Another batch changes what is trained, so it counts as much as this many doublings.
  constexpr double kOtherBatch = 3;
  const Count devices = device_count(*asked.cluster);
  const Count batch = asked.workload->global_batch;
  const Count asked_tensor = asked.strategy.tensor.value_or(1);
  const Count asked_pipeline = asked.strategy.pipeline.value_or(1);
  Change nearest;
  double least = std::numeric_limits<double>::infinity();
  const auto consider = [&](Count tensor, Count pipeline, Count its_batch) {
    double distance =
        doublings_between(tensor, asked_tensor) + doublings_between(pipeline, asked_pipeline);
    if (its_batch != batch) distance += kOtherBatch + doublings_between(its_batch, batch);
    if (distance >= least) return;
    Scenario other = asked;
    other.strategy.tensor = tensor;
    other.strategy.pipeline = pipeline;
    auto workload = std::make_shared<Workload>(*asked.workload);
    workload->global_batch = its_batch;
    other.workload = workload;
    const std::optional<Change> opened = opening_illegal_keys(other);
    if (!opened || distance + opened->settings().size() >= least) return;
    least = distance + opened->settings().size();
    nearest = (its_batch != batch ? Change("workload.global_batch", its_batch) : Change()) +
              (tensor != asked_tensor ? Change("strategy.tensor", tensor) : Change()) +
              (pipeline != asked_pipeline ? Change("strategy.pipeline", pipeline) : Change()) +
              *opened;
  };
  for (const Count tensor : divisors_of(devices)) {
    for (const Count pipeline : divisors_of(devices / tensor)) {
      const Count replicas = devices / tensor / pipeline;
      consider(tensor, pipeline, batch);
      consider(tensor, pipeline, ceil_div(batch, replicas) * replicas);
    }
  }
  return nearest;
}

/// Other hardware and other training come last.
NearestPlan made_to_fit(const NearestPlan& legal, const Scenario& scenario,
                        const Context& context) {
  const Job& job = legal.result.job;
  const std::vector<Remedy> remedies = remedies_for(scenario, legal.result, context);
  for (const Remedy& remedy : remedies) {
    const Job& its = remedy.result.job;
    if (device_count(*its.cluster) == device_count(*job.cluster) &&
        its.workload->finetune.method == job.workload->finetune.method)
      return {remedy.result, legal.change + remedy.change};
  }
  const Change opening("strategy", "null");
  Result searched = plan_on_cluster(opening.applied_to(scenario, context.catalog), context);
  if (searched.memory.fits()) return {std::move(searched), legal.change + opening};
  return remedies.empty()
             ? legal
             : NearestPlan{remedies.front().result, legal.change + remedies.front().change};
}

}  // namespace

NearestPlan nearest_plan(const Scenario& scenario, const Context& context) {
  // Open keys that are searched may make it legal.
  const bool is_legal = !scenario.cluster || !fault_of(scenario) ||
                        (!scenario.describes_strategy && chosen_plan(scenario, {}, context));
  Change change = is_legal ? Change() : to_nearest_legal(scenario);
  const Scenario legal = change.applied_to(scenario, context.catalog);
  Result result = plan_on_cluster(legal, context);
  if (!result.memory.fits()) return made_to_fit({std::move(result), change}, legal, context);
  if (scenario.strategy.micro_batch && !legal.strategy.micro_batch)
    change = change + Change("strategy.micro_batch", result.job.strategy.micro_batch);
  return {std::move(result), change};
}

}  // namespace rehearse
