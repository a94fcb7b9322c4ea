#include <random>

#include "tests/support/checks.hpp"

namespace rehearse::testing {

namespace {

constexpr const char* kLongRun =
    "{workload: {model: llama-3-8b, global_batch: 512, tokens: 2T, overheads: {device_mtbf: 1280 "
    "h, "
    "checkpoint_bandwidth: 1 GB/s}}, cluster: {machine: a3-highgpu-8g, nodes: 16}, strategy: "
    "{sharding: full, micro_batch: 1}}";

/// Plays a run with interruptions drawn at random, which may also strike a restart or a save.
double played_seconds(const WholeRun& run, double mtbf, double restart, std::mt19937_64& random) {
  const double saves = std::round(run.steps / run.checkpoint_interval);
  const double stretch = (run.steps + run.checkpoints).count() / saves;
  std::exponential_distribution<double> lifetime(1 / mtbf);
  double time = run.startup.count();
  for (int done = 0; done < saves; ++done) {
    for (double needed = stretch;; needed = restart + stretch) {
      const double lasted = lifetime(random);
      time += std::min(lasted, needed);
      if (lasted >= needed) break;
    }
  }
  return time;
}

}  // namespace

TEST_CASE("checkpoints come at about Young's interval, and no other interval is better") {
  // 8.03B parameters of 14 bytes take 112.4 s at 1 GB/s, and 128 devices fail every 10 h.
  // sqrt(2 * 112.4 * 36,000) = 2,845 s.
  const WholeRun run = *simulate(kLongRun).whole_run;
  CHECK(run.checkpoint_size.count() == near(112.4e9, 1e-3));
  CHECK(run.checkpoint_interval.count() == near(2845, 0.04));
  for (const char* other : {"workload.overheads.checkpoint_interval=30 min",
                            "workload.overheads.checkpoint_interval=70 min"})
    CHECK(simulate(kLongRun, {other}).whole_run->time() > run.time());
}

TEST_CASE("a job that hardly ever fails still saves every two hours") {
  const Result result = simulate(kLongRun, {"workload.overheads.device_mtbf=5e6 h"});
  CHECK(result.whole_run->checkpoint_interval.count() == near(7200, 0.01));
}

TEST_CASE("the expected time of a run is the mean of runs played with random interruptions") {
  // On spot, 16 machines that last 80 h add one interruption every 5 h to the one every 10 h.
  const Result result =
      simulate(kLongRun, {"cluster.pricing=spot", "workload.overheads.spot_lifetime=80 h"});
  const WholeRun& run = *result.whole_run;
  CHECK(run.preemptions / run.failures == near(2));
  std::mt19937_64 random(1);
  double mean = 0;
  for (int play = 0; play < 200; ++play) mean += played_seconds(run, 12'000, 600, random) / 200;
  CHECK((run.time() - run.steps).count() == near(mean - run.steps.count(), 0.02));
  CHECK(*result.total_time() == run.steps);
}

TEST_CASE("evaluation takes forward passes, and checkpoints can be counted in steps") {
  const Settings given{"workload.steps=1000", "workload.overheads.steps_per_checkpoint=300",
                       "workload.overheads.steps_per_evaluation=100",
                       "workload.overheads.evaluation_samples=15360"};
  const WholeRun run = *simulate(kLongRun, given).whole_run;
  // 10 evaluations of 15,360 / 512 = 30 batches, each a third of a step: 100 steps.
  CHECK(run.evaluation / run.steps == near(0.1));
  // After steps 300, 600, 900 and 1000, for 112.4 s each.
  CHECK(run.checkpoints.count() == near(4 * 112.4, 1e-3));
  CHECK_THROWS_AS(scenario(kLongRun, {given[2]}), InputError);
}

TEST_CASE("a batch far past the critical size gets a warning, and stays as it is") {
  CHECK(simulate(kLongRun).notes.warnings().empty());
  const Result huge = simulate(kLongRun, {"workload.global_batch=65536"});
  CHECK(contains(huge.notes.warnings().at(0), "critical"));
  CHECK(huge.job.workload->global_batch == 65536);
}

}  // namespace rehearse::testing
