#include "tools/analysis/advise/nearest_plan.hpp"
#include "tools/analysis/predict/prediction.hpp"
#include "tools/api/commands.hpp"
#include "tools/io/document/quantities.hpp"

namespace rehearse {

namespace {

Deadline deadline_after(const std::string& limit) {
  // The clock's count would overflow within centuries.
  constexpr Seconds kLongest{1e9};
  Node text;
  text.kind = Node::Kind::scalar;
  text.key = "--time-limit";
  text.text = limit;
  text.at = {std::make_shared<const Source>(Source{text.key, limit}), 0, limit.size()};
  const Seconds time = read_duration(text);
  return std::chrono::steady_clock::now() +
         std::chrono::duration_cast<Deadline::duration>(
             std::chrono::duration<double>(std::min(time, kLongest).count()));
}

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
  SearchOptions options{request.objective, request.top, request.exhaustive};
  if (!request.time_limit.empty()) options.deadline = deadline_after(request.time_limit);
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

Response respond(const ExplainRequest& request, const Call& call) {
  const Scenario scenario = call.scenario(request.scenario, request.left_out);
  Explanation explanation = explain(scenario, request.objective, call.context());
  call.trace(explanation.result, Detail::text);
  const Status status = yes_or_no(explanation.result.memory.fits());
  return {status, std::move(explanation)};
}

}  // namespace rehearse
