#include "models/training/simulator.hpp"
#include "tests/support/checks.hpp"

namespace rehearse::testing {
namespace {

// 4 stages of 6 equal layers with nothing to send, and 24 micro-batches in 3 flushes of 8.
constexpr const char* kThreeFlushes = R"(
workload: {model: {kind: layers, layers: [{count: 24, parameters: 1, flops: 10 TFLOP, activation_bytes: 1 GiB, output_bytes: 0}]}, global_batch: 24}
cluster: {machine: {accelerator: a100-80gb, devices: 4}}
strategy: {pipeline: 4, micro_batch: 1, pipeline_flushes: 3})";

}  // namespace

TEST_CASE("each flush of a pipeline has its own bubble, and holds only its own micro-batches") {
  const auto check = [](const std::string& schedule, double bubble, double micro_batches) {
    CAPTURE(schedule);
    const Result result = simulate(kThreeFlushes, {schedule}, ideal());
    CHECK(result.breakdown[TimeCategory::bubble] / result.breakdown[TimeCategory::compute] ==
          near(bubble));
    CHECK(gib(result, MemoryPart::activations) / (6 * ideal()("kept.activations.eager")) ==
          near(micro_batches));
  };
  // (p - 1) / m, with m = 8, and over the chunks where there are several.
  check("strategy.schedule=gpipe", 3.0 / 8, 8);
  check("strategy.schedule=1f1b", 3.0 / 8, 4);
  check("strategy.virtual_stages=3", 3.0 / (3 * 8), 4 * (1 + 3.0 / (4 * 3)));
}

TEST_CASE("a step of several flushes keeps above its lower bounds") {
  for (const Schedule* schedule : schedules()) {
    CAPTURE(schedule->name);
    const Result result = simulate(
        "{workload: {model: llama-3-8b, seq_len: 1024, global_batch: 48}, cluster: {machine: "
        "dgx-h100}, strategy: {pipeline: 4, micro_batch: 1, pipeline_flushes: 3}}",
        {"strategy.schedule=" + std::string(schedule->name),
         schedule->chunks == 1 ? "strategy.virtual_stages=1" : "strategy.virtual_stages=2"});
    const Simulator simulator(result.job.workload, result.job.cluster, shipped());
    CHECK(simulator.parallelism_bound(result.job) <= result.step_time);
    CHECK(simulator.quick_bound(result.job, {.follows_schedule = true}) <= result.step_time);
    CHECK(simulator.bound(result.job) <= result.step_time);
  }
}

TEST_CASE("flushes must share the micro-batches evenly") {
  CHECK_THROWS_WITH(simulate(kThreeFlushes, {"strategy.pipeline_flushes=5"}),
                    doctest::Contains("does not divide the 24 micro-batches"));
}

}  // namespace rehearse::testing
