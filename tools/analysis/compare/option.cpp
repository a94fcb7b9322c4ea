#include "tools/analysis/compare/option.hpp"

#include <nlohmann/json.hpp>

#include "tools/analysis/advise/plan_choice.hpp"
#include "tools/analysis/predict/prediction.hpp"
#include "tools/io/scenario/model_keys.hpp"

namespace rehearse {
namespace {

Result best_result(Scenario scenario, OpenKeys open_keys, const Context& context) {
  if (scenario.cluster) {
    if (open_keys == OpenKeys::defaults) return predict_training(scenario, context);
    if (const auto invalid = validate_hardware(*scenario.workload, *scenario.cluster))
      scenario.refuse(*invalid);
    scenario.limits = {};
  }
  const SearchOptions options =
      open_keys == OpenKeys::fastest
          ? SearchOptions{.objective = Objective::time, .eligible = kAnyStrategy}
          : as_advised(Objective::value);
  if (auto plan = best_or_nearest(search(scenario, options, context), scenario, context)) {
    const Cluster& used = *plan->job.cluster;
    if (open_keys != OpenKeys::owners || !scenario.cluster || used.pools.size() > 1 || used.sites ||
        used.torus)
      return *plan;
    // An upgrade gains nothing that idle nodes would gain too, as where they do not divide the
    // batch.
    scenario.cluster = plan->job.cluster;
    scenario.limits.deadline = 0.95 * plan->time_in_all();
    auto fewer =
        chosen_plan(scenario, {.parts = Parts::fewer_nodes, .finds_obstacle = false}, context);
    return fewer && fewer->memory.fit() <= plan->memory.fit() ? *fewer : *plan;
  }
  // Only the plain simulation can say what is wrong with a cluster that is offered in no form.
  if (scenario.cluster) return predict_training(scenario, context);
  scenario.refuse({"limits", "no hardware within the limits can run this workload",
                   "`rehearse advise` says why"});
}

}  // namespace

Option option_of(Variant variant, OpenKeys open_keys, const Context& context) {
  context.host.stop_if_cancelled();
  Option option{std::move(variant), {}, {}};
  try {
    option.result = best_result(option.variant.scenario, open_keys, context);
  } catch (const InputError& error) {
    option.obstacle = error.diagnostics().front();
  }
  return option;
}

WorkUnit common_unit(const std::vector<const Option*>& options) {
  bool differ = false;
  for (const Option* option : options) {
    const Workload& workload = *option->variant.scenario.workload;
    if (!has_tokens(workload.model)) return WorkUnit::sample;
    differ = differ || tokens_per_sample(workload) !=
                           tokens_per_sample(*options.front()->variant.scenario.workload);
  }
  return differ ? WorkUnit::token : WorkUnit::sample;
}

double work_of(const Result& result, WorkUnit unit) {
  const Workload& workload = *result.job.workload;
  return static_cast<double>(workload.global_batch) *
         (unit == WorkUnit::token ? tokens_per_sample(workload) : 1);
}

bool is_same_work(const Workload& a, const Workload& b) {
  return a.global_batch == b.global_batch && a.seq_len == b.seq_len &&
         a.mean_seq_len == b.mean_seq_len && a.packing == b.packing && a.task == b.task &&
         a.finetune.method == b.finetune.method && has_same_shape(a.model, b.model);
}

}  // namespace rehearse
