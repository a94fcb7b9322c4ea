#include <nlohmann/json.hpp>

#include "tools/report/advice_report.hpp"

namespace rehearse {
namespace {

Json plan_json(const Result& plan, const Advice& advice) {
  Json map = result_json(plan);
  const auto porting =
      advice.chose_hardware ? porting_to(*plan.job.cluster, *plan.job.workload) : std::nullopt;
  map["porting"] = porting ? Json(*porting) : Json();
  if (advice.limits.deadline) map["deadline_at_risk"] = deadline_at_risk(plan, advice.limits);
  if (advice.limits.budget) map["budget_at_risk"] = budget_at_risk(plan, advice.limits);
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
  for (const Alternative& alternative : advice.alternatives) {
    list.push_back({{"option", alternative.option},
                    {"reason", verdict_on(alternative, advice)},
                    {"asked", alternative.asked},
                    {"plan", alternative.plan ? result_json(*alternative.plan) : Json()}});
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

}  // namespace

Json suggestions_json(const std::vector<Suggestion>& suggestions) {
  Json list = Json::array();
  for (const Suggestion& its : suggestions)
    list.push_back({{"what", its.what},
                    {"change", its.change},
                    {"saves", name_of(its.saves)},
                    {"gain", its.gain},
                    {"result", result_json(its.result)}});
  return list;
}

Json advice_json(const Advice& advice) {
  Json plans = plans_json(advice.plans, advice);
  for (std::size_t place = 0; place < plans.size(); ++place) {
    plans[place]["tied_with_best"] =
        is_tied(advice.plans[place], advice.plans.front(), advice.objective);
  }
  Json others = Json::array();
  for (const RunnerUp& its : advice.launch.others)
    others.push_back({{"merit", name_of(its.merit)}, {"plan", plan_json(its.plan, advice)}});
  return {{"schema_version", kSchemaVersion},
          {"recommended", plan_json(advice.launch.plan, advice)},
          {"alternatives", others},
          {"safe_if", remedies_json(advice.launch.safe_if)},
          {"also_try", suggestions_json(advice.launch.also_try)},
          {"plans", plans},
          {"best_value", plan_json(advice.best_value, advice)},
          {"cheapest", plan_json(advice.cheapest, advice)},
          {"without_porting", plan_json(advice.without_porting, advice)},
          {"within_limits_in_all", plan_json(advice.within_limits_in_all, advice)},
          {"cheapest_in_all", plan_json(advice.cheapest_in_all, advice)},
          {"frontier", plans_json(advice.frontier, advice)},
          {"scaling", scaling_json(advice.scaling)},
          {"rejected", rejected_json(advice)},
          {"near_misses", plans_json(advice.near_misses, advice)},
          {"remedies", remedies_json(advice.remedies)},
          {"search",
           {{"candidates", advice.counts.candidates},
            {"simulated", advice.counts.simulated},
            {"complete", advice.counts.complete},
            {"gap", std::isfinite(advice.gap) ? Json(advice.gap) : Json()}}}};
}

}  // namespace rehearse
