#include <numeric>

#include "models/training/simulator.hpp"
#include "tests/support/for_all.hpp"
#include "tests/support/random_scenario.hpp"
#include "tools/analysis/advise/strategy_space.hpp"
#include "tools/report/advice_report.hpp"

namespace rehearse::testing {

namespace {

std::string random_plan(std::uint64_t seed) {
  return seed % 3 == 0 ? random_owned_scenario(seed) : random_scenario(seed);
}

}  // namespace

TEST_CASE("folded equals unfolded") {
  for_all(random_plan, 450, [](const std::string& yaml) {
    const Result folded = predict_training(scenario(yaml), shipped(), true);
    const Result whole = predict_training(scenario(yaml), shipped(), false);
    RC_ASSERT(std::abs(folded.step_time / whole.step_time - 1) < 1e-4);
    RC_ASSERT(
        std::abs(folded.breakdown[TimeCategory::compute] / whole.breakdown[TimeCategory::compute] -
                 1) < 1e-4);
  });
}

TEST_CASE(
    "the breakdown adds up, no bound is too high, and the filled scenario repeats the result") {
  for_all(random_plan, 600, [](const std::string& yaml) {
    const Result result = simulate(yaml);
    const auto& parts = result.breakdown.values;
    RC_ASSERT(std::abs(std::accumulate(parts.begin(), parts.end(), Seconds{}) / result.step_time -
                       1) < 1e-9);
    RC_ASSERT(result.mfu() < 1.0);
    const Simulator simulator(result.job.workload, result.job.cluster, shipped());
    RC_ASSERT(simulator.compute_bound(*result.job.cluster).count() <= result.step_time.count());
    const Strategy& strategy = result.job.strategy;
    const bool is_plain =
        strategy.virtual_stages == 1 && !strategy.schedule->defers_weight_gradients;
    RC_ASSERT(simulator.parallelism_bound(result.job, is_plain).count() <=
              result.step_time.count());
    RC_ASSERT(simulator.split_bound(result.job).count() <= result.step_time.count());
    RC_ASSERT(simulator.degrees_bound(result.job, is_plain).count() <= result.step_time.count());
    RC_ASSERT(simulator.quick_bound(result.job, {.follows_schedule = true}).count() <=
              result.step_time.count());
    if (result.job.strategy.pipeline > 1)
      RC_ASSERT(simulator.quick_bound(result.job, {true, true}).count() <=
                result.step_time.count());
    RC_ASSERT(simulator.quick_bound(result.job).count() <= result.step_time.count());
    RC_ASSERT(simulator.bound(result.job).count() <= result.step_time.count());

    // On a small device some of these jobs only just fit.
    for (const double size : {2, 3, 5}) {
      if (result.job.cluster->torus || result.job.cluster->pools.size() > 1) break;
      auto cluster = std::make_shared<Cluster>(*result.job.cluster);
      cluster->pools.front().machine.accelerator->memory = size * kGiB;
      Job tight = result.job;
      tight.cluster = cluster;
      const Simulator small(simulator, cluster);
      const StrategySpace space(small, {.sharding = tight.strategy.sharding,
                                        .offload = tight.strategy.offload,
                                        .sync = tight.strategy.sync,
                                        .gradient_precision = tight.strategy.gradient_precision});
      RC_ASSERT((space.could_fit() && space.could_hold_state(tight) && space.could_fit(tight)) >=
                small.memory(tight).fits());
    }

    Json first = result_json(result);
    Json again = result_json(simulate(first["scenario"].dump()));
    for (const char* guessed : {"assumptions", "notes"}) {
      first.erase(guessed);
      again.erase(guessed);
    }
    RC_ASSERT(Json::diff(first, again).dump() == "[]");
  });
}

}  // namespace rehearse::testing
