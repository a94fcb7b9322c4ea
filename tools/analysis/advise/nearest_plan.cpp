#include "tools/analysis/advise/nearest_plan.hpp"

#include <cmath>
#include <limits>

#include "tools/analysis/advise/plan_choice.hpp"
#include "tools/analysis/advise/remedies.hpp"
#include "tools/analysis/predict/prediction.hpp"

namespace rehearse {
namespace {

Job job_as_given(const Scenario& scenario) {
  const SoftwareStack stack = stack_for(*scenario.workload, *scenario.cluster);
  return {scenario.workload, scenario.cluster, stack,
          with_defaults(scenario.strategy, stack, device_count(*scenario.cluster))};
}

/// Leaves open each key that an error points at. Returns how many; nothing if an error remains.
std::optional<int> open_illegal_keys(Scenario& scenario) {
  for (int opened = 0;; ++opened) {
    const auto invalid = validate_strategy(job_as_given(scenario));
    if (!invalid) return opened;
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
  }
}

double doublings_between(Count a, Count b) {
  return std::abs(std::log2(static_cast<double>(a) / static_cast<double>(b)));
}

Scenario nearest_legal(const Scenario& asked) {
  // Another batch changes what is trained, so it counts as much as this many doublings.
  constexpr double kOtherBatch = 3;
  const Count devices = device_count(*asked.cluster);
  const Count batch = asked.workload->global_batch;
  const Count asked_tensor = asked.strategy.tensor.value_or(1);
  const Count asked_pipeline = asked.strategy.pipeline.value_or(1);
  Scenario nearest = asked;
  double least = std::numeric_limits<double>::infinity();
  const auto consider = [&](Count tensor, Count pipeline, Count its_batch) {
    double distance =
        doublings_between(tensor, asked_tensor) + doublings_between(pipeline, asked_pipeline);
    if (its_batch != batch) distance += kOtherBatch + doublings_between(its_batch, batch);
    if (distance >= least) return;
    Scenario other = asked;
    other.strategy.tensor = tensor;
    other.strategy.pipeline = pipeline;
    if (its_batch != batch)
      change_workload(other, [&](Workload& its) { its.global_batch = its_batch; });
    const std::optional<int> opened = open_illegal_keys(other);
    if (!opened || distance + *opened >= least) return;
    least = distance + *opened;
    nearest = std::move(other);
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
Result made_to_fit(const Result& plan, Scenario scenario, const Context& context) {
  const std::vector<Remedy> remedies = remedies_for(plan.job, context);
  for (const Remedy& remedy : remedies) {
    const Job& job = remedy.result.job;
    if (job.cluster == plan.job.cluster &&
        job.workload->finetune.method == plan.job.workload->finetune.method)
      return remedy.result;
  }
  scenario.strategy = {};
  scenario.limits = {};
  if (!too_large_to_search(scenario)) {
    if (std::optional<Result> searched = chosen_plan(scenario, {}, context)) return *searched;
  }
  return remedies.empty() ? plan : remedies.front().result;
}

/// Without the keys that follow from the others, unless the scenario pins them to these values.
Json written_briefly(const Job& job, const StrategyRequest& pinned) {
  Json written = write_scenario(job);
  const Strategy& s = job.strategy;
  Json& strategy = written["strategy"];
  if (pinned.data != s.data) strategy.erase("data");
  if (pinned.shard_group != s.shard_group && s.shard_group == replica_count(s))
    strategy.erase("shard_group");
  if (pinned.expert_tensor != s.expert_tensor && s.expert_tensor == s.tensor)
    strategy.erase("expert_tensor");
  if (pinned.expert_dispatch != s.expert_dispatch) strategy.erase("expert_dispatch");
  return written;
}

void add_differences(const Json& from, const Json& to, const std::string& key,
                     std::vector<std::string>& settings) {
  if (from == to) return;
  if (!from.is_object() || !to.is_object())
    return settings.push_back(key + "=" + (to.is_null() ? "null" : flow_text(to)));
  Json either = from;
  either.update(to);
  for (const auto& entry : either.items()) {
    add_differences(from.value(entry.key(), Json()), to.value(entry.key(), Json()),
                    key.empty() ? entry.key() : key + "." + entry.key(), settings);
  }
}

}  // namespace

NearestPlan nearest_plan(const Scenario& scenario, const Context& context) {
  if (!scenario.cluster) return {predict_training(scenario, context), {}};
  Job asked = job_as_given(scenario);
  const Scenario legal = validate_strategy(asked) ? nearest_legal(scenario) : scenario;
  NearestPlan nearest{plan_on_cluster(legal, context), {}};
  if (nearest.result.memory.fits()) {
    if (!validate_strategy(asked)) return nearest;
    // It would be chosen again.
    if (!scenario.strategy.micro_batch)
      asked.strategy.micro_batch = nearest.result.job.strategy.micro_batch;
  } else {
    nearest.result = made_to_fit(nearest.result, legal, context);
  }
  add_differences(written_briefly(asked, scenario.strategy),
                  written_briefly(nearest.result.job, scenario.strategy), "", nearest.changes);
  return nearest;
}

}  // namespace rehearse
