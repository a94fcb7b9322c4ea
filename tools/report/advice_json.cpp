#include <nlohmann/json.hpp>

#include "tools/report/advice_report.hpp"

namespace rehearse {
namespace {

Json results_json(const std::vector<Result>& results) {
  Json list = Json::array();
  for (const Result& result : results) list.push_back(result_json(result));
  return list;
}

}  // namespace

Json advice_json(const Advice& advice) {
  Json rejected = Json::array();
  for (const Rejection& rejection : advice.rejected) {
    rejected.push_back({{"option", rejection.option}, {"reason", rejection.reason}});
  }
  Json plans = results_json(advice.plans);
  for (std::size_t place = 0; place < plans.size(); ++place) {
    plans[place]["tied_with_best"] =
        is_tied(advice.plans[place], advice.plans.front(), advice.objective);
  }
  return {{"schema_version", kSchemaVersion},
          {"plans", plans},
          {"best_value", advice.best_value ? result_json(*advice.best_value) : Json()},
          {"cheapest", advice.cheapest ? result_json(*advice.cheapest) : Json()},
          {"frontier", results_json(advice.frontier)},
          {"rejected", rejected},
          {"near_misses", results_json(advice.near_misses)},
          {"remedies", remedies_json(advice.remedies)},
          {"search",
           {{"candidates", advice.counts.candidates}, {"simulated", advice.counts.simulated}}}};
}

}  // namespace rehearse
