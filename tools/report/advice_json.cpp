#include <nlohmann/json.hpp>

#include "tools/report/advice_report.hpp"

namespace rehearse {
namespace {

Json plan_json(const Result& plan, const Advice& advice) {
  Json map = result_json(plan);
  const auto porting = porting_of(plan, advice);
  const Limits& limits = advice.scenario.limits;
  map["porting"] = porting ? Json(*porting) : Json();
  if (limits.deadline) map["deadline_at_risk"] = deadline_at_risk(plan, limits);
  if (limits.budget) map["budget_at_risk"] = budget_at_risk(plan, limits);
  return map;
}

Json plan_json(const std::optional<Result>& plan, const Advice& advice) {
  return plan ? plan_json(*plan, advice) : Json();
}

Json plans_json(const std::vector<Result>& plans, const Advice& advice) {
  Json list = Json::array();
  for (const Result& plan : plans) list.push_back(plan_json(plan, advice));
  return list;
}

Json rejected_json(const Advice& advice) {
  Json list = Json::array();
  for (const RuledOut& its : advice.ruled_out) {
    list.push_back({{"option", its.option},
                    {"reason", verdict_on(its, advice)},
                    {"asked", its.asked},
                    {"plan", its.plan ? result_json(*its.plan) : Json()}});
  }
  for (const Rejection& rejection : advice.rejected) {
    list.push_back({{"option", rejection.option},
                    {"reason", rejection.reason},
                    {"asked", false},
                    {"plan", nullptr}});
  }
  return list;
}

Json scaling_json(const std::optional<Scaling>& scaling) {
  if (!scaling) return {};
  Json points = Json::array();
  for (const Result& plan : scaling->points) {
    points.push_back(
        {{"devices", device_count(*plan.job.cluster)}, {"step_time", plan.step_time.count()}});
  }
  return {{"pays_up_to", points[scaling->last_paying]["devices"]}, {"points", points}};
}

Json suggestions_json(const std::vector<Suggestion>& suggestions) {
  Json list = Json::array();
  for (const Suggestion& its : suggestions)
    list.push_back({{"what", its.what},
                    {"change", its.change.text()},
                    {"saves", name_of(its.saves)},
                    {"gain", its.gain},
                    {"result", result_json(its.result)}});
  return list;
}

}  // namespace

Json advice_json(const Advice& advice) {
  Json plans = plans_json(advice.plans, advice);
  for (std::size_t place = 0; place < plans.size(); ++place) {
    plans[place]["tied_with_best"] =
        is_tied(advice.plans[place], advice.plans.front(), advice.objective);
  }
  Json others = Json::array();
  for (const Alternative& its : advice.alternatives)
    others.push_back({{"merit", name_of(its.merit)}, {"plan", plan_json(its.plan, advice)}});
  return {{"schema_version", kSchemaVersion},
          {"recommended", plans.empty() ? Json() : plans.front()},
          {"alternatives", others},
          {"safe_if", remedies_json(advice.safe_if)},
          {"also_try", suggestions_json(advice.also_try)},
          {"plans", plans},
          {"best_value", plan_json(advice.best_value, advice)},
          {"cheapest", plan_json(advice.cheapest, advice)},
          {"without_porting", plan_json(advice.without_porting, advice)},
          {"frontier", plans_json(advice.frontier, advice)},
          {"scaling", scaling_json(advice.scaling)},
          {"rejected", rejected_json(advice)},
          {"no_plan",
           advice.obstacle == Obstacle::none
               ? Json()
               : Json{{"cause", name_of(advice.obstacle)}, {"reason", obstacle_sentence(advice)}}},
          {"near_misses", plans_json(advice.near_misses, advice)},
          {"remedies", remedies_json(advice.remedies)},
          {"search",
           {{"objective", name_of(advice.objective)},
            {"max_devices", advice.max_devices ? Json(*advice.max_devices) : Json()},
            {"candidates", advice.counts.candidates},
            {"simulated", advice.counts.simulated},
            {"complete", advice.counts.complete},
            {"gap", std::isfinite(advice.gap) ? Json(advice.gap) : Json()}}}};
}

}  // namespace rehearse
