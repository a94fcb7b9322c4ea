#include "tools/analysis/advise/nearest_plan.hpp"
#include "tools/analysis/predict/prediction.hpp"
#include "tools/api/commands.hpp"
#include "tools/io/document/settings.hpp"
#include "tools/io/inputs.hpp"
#include "tools/io/scenario/cluster_keys.hpp"

namespace rehearse {

namespace {

Simulation simulation_of(const Scenario& scenario, const SimulateRequest& request,
                         const Context& context) {
  if (!request.takes_nearest) return {plan_on_cluster(scenario, context, request.fold), {}, {}};
  NearestPlan nearest = nearest_plan(scenario, context);
  return {std::move(nearest.result), {}, {}, nearest.change.settings()};
}

}  // namespace

Response respond(const LoadRequest& request, const Call& call) {
  Loaded loaded{call.environment, nullptr};
  if (request.scenario.is_given())
    loaded.scenario = std::make_shared<const Scenario>(call.scenario(request.scenario));
  return {Status::answered, std::move(loaded)};
}

Response respond(const SimulateRequest& request, const Call& call) {
  const Scenario scenario = call.scenario(request.scenario, request.left_out);
  if (scenario.collective) {
    if (call.detail == Detail::html || request.keeps_step)
      scenario.refuse(
          {"collective", "a lone collective has no step to draw", "drop `--html` and `--trace`"});
    return {Status::answered,
            CollectiveSimulation{scenario,
                                 predict_collective(scenario, call.coefficients(), request.fold)}};
  }
  Simulation simulation = simulation_of(scenario, request, call.context());
  Result& result = simulation.result;
  const bool fits = result.memory.fits();
  if (!fits && !request.takes_nearest)
    simulation.remedies = remedies_for(scenario, result, call.context());
  call.trace(result, result.job.strategy.pipeline > 1 ? Detail::text : Detail::html);
  if (request.keeps_step) {
    simulation.step = request.fold && result.trace
                          ? result.trace
                          : std::make_shared<const StepTrace>(
                                trace_of(result.job, call.coefficients(), request.fold));
  }
  return {yes_or_no(fits), std::move(simulation)};
}

Response respond(const AdviseRequest& request, const Call& call) {
  if (request.top == 0) fail({}, "`top` must be at least 1");
  const SearchOptions options{request.objective, request.top, request.exhaustive};
  const Scenario scenario = call.scenario(request.scenario);
  // A mistyped option is reported before any search.
  std::vector<Question> questions;
  questions.reserve(request.why_not.size());
  for (const std::string& option : request.why_not)
    questions.push_back(read_question(option, scenario, call.catalog()));
  Advice advice = advise(scenario, options, call.context(), questions);
  const bool found = !advice.plans.empty();
  if (found) call.trace(advice.plans.front());
  const auto trial = found ? trial_worth_offering(advice.plans.front()) : std::nullopt;
  return {yes_or_no(found),
          AdviceOnScenario{std::move(advice),
                           arguments_of(request.scenario, request.objective, call.request), trial}};
}

Response respond(const DrawRequest& request, const Call& call) {
  const ScenarioInput& input = request.scenario;
  if (!input.loaded && input.is_given()) {
    Node document = input.file.is_given() ? document_in(call.source(input.file)) : Node{};
    const Node given = document;
    for (const Setting& its : input.settings) apply_setting(document, its.text, its.origin);
    const Node* cluster = document.is_map() ? Fields(document).find("cluster") : nullptr;
    if (cluster != nullptr && Fields(document).find("workload") == nullptr)
      return {Status::answered,
              Drawing{std::make_shared<const Cluster>(read_cluster(*cluster, call.catalog()))}};
    ScenarioInput read{
        {}, {}, std::make_shared<const Scenario>(call.scenario(given, input.settings))};
    return respond(DrawRequest{std::move(read), request.left_out}, call);
  }
  const Scenario scenario = call.scenario(input, request.left_out);
  std::optional<Result> plan = scenario.cluster
                                   ? plan_on_cluster(scenario, call.context(), true, Parts::whole)
                                   : chosen_plan(scenario, {}, call.context());
  if (!plan)
    scenario.refuse(
        {"cluster", "there is no `cluster` to draw, and no plan", "`rehearse advise` says why"});
  call.trace(*plan, Detail::json);
  return {Status::answered, Drawing{plan->job.cluster, std::move(plan)}};
}

Response respond(const ExplainRequest& request, const Call& call) {
  const Scenario scenario = call.scenario(request.scenario, request.left_out);
  Explanation explanation = explain(scenario, request.objective, call.context());
  call.trace(explanation.result, Detail::text);
  const Status status = yes_or_no(explanation.result.memory.fits());
  return {status, std::move(explanation)};
}

}  // namespace rehearse
