#include "models/training/simulator.hpp"
#include "tests/support/for_all.hpp"
#include "tests/support/random_scenario.hpp"
#include "tools/report/result_report.hpp"

namespace rehearse::testing {

TEST_CASE("any split of a list of layers folds, keeps above its bounds, and reads back the same") {
  for_all(random_layer_stack, 150, [](const std::string& yaml) {
    const Result result = simulate(yaml);
    const double time = result.step_time.count();
    RC_ASSERT(std::abs(predict_training(scenario(yaml), shipped(), false).step_time.count() / time -
                       1) < 1e-4);
    const Simulator simulator(result.job.workload, result.job.cluster, shipped());
    RC_ASSERT(simulator.compute_bound(*result.job.cluster).count() <= time);
    RC_ASSERT(simulator.parallelism_bound(result.job).count() <= time);
    RC_ASSERT(simulator.split_bound(result.job).count() <= time);
    RC_ASSERT(simulator.degrees_bound(result.job).count() <= time);
    RC_ASSERT(simulator.quick_bound(result.job, {.follows_schedule = true}).count() <= time);
    if (result.job.strategy.pipeline > 1 && !offloads(result.job.strategy))
      RC_ASSERT(simulator.quick_bound(result.job, {true, true}).count() <= time);
    RC_ASSERT(simulator.bound(result.job).count() <= time);
    RC_ASSERT(result.mfu() < 1.0);
    const Result again = simulate(result_json(result)["scenario"].dump());
    RC_ASSERT(again.step_time.count() == time);
    RC_ASSERT(again.memory.peak.count() == result.memory.peak.count());
  });
}

}  // namespace rehearse::testing
