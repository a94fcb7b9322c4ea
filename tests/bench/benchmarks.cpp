#include <benchmark/benchmark.h>

#include "sim/engine.hpp"
#include "tests/support/harness.hpp"

namespace rehearse::testing {
namespace {

/// A ring all-reduce of 1 GiB as explicit flows, each of which waits for the one that feeds it.
void kernel_ring(benchmark::State& state) {
  const auto hosts = static_cast<sim::TaskId>(state.range(0));
  const sim::TaskId flows = 2 * (hosts - 1) * hosts;
  for ([[maybe_unused]] auto iteration : state) {
    sim::TaskGraph graph;
    for (sim::TaskId link = 0; link < 2 * hosts; ++link)
      graph.add_resource(25 * kGigabytePerSecond);
    for (sim::TaskId host = 0; host < hosts; ++host) {
      graph.add_demand(std::array<sim::Draw, 2>{{{host}, {hosts + (host + 1) % hosts}}});
    }
    for (sim::TaskId flow = 0; flow < flows; ++flow) {
      const sim::TaskId host = flow % hosts;
      graph.add_task({0, 0, kGiB / hosts, host});
      if (flow >= hosts)
        graph.add_dependency(flow - host - hosts + (host + hosts - 1) % hosts, flow);
    }
    benchmark::DoNotOptimize(sim::run(graph).end);
  }
  state.SetItemsProcessed(state.iterations() * flows);
}
BENCHMARK(kernel_ring)->Arg(256)->Unit(benchmark::kMillisecond);

void simulate_llama_405b(benchmark::State& state) {
  const Scenario job = scenario(
      "{workload: {model: llama-3-405b}, cluster: {machine: dgx-h100}, strategy: {tensor: 8, "
      "pipeline: 16, "
      "virtual_stages: 8, micro_batch: 1, sequence_parallel: true, sharding: optimizer}}",
      {"cluster.nodes=" + std::to_string(state.range(0) / 8),
       "workload.global_batch=" + std::to_string(state.range(0) / 8)});
  for ([[maybe_unused]] auto iteration : state)
    benchmark::DoNotOptimize(predict_training(job, shipped()).step_time);
}
BENCHMARK(simulate_llama_405b)->Arg(16384)->Arg(163840)->Unit(benchmark::kMillisecond);

void advise_llama_8b(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state)
    benchmark::DoNotOptimize(advise(example("llama-3-8b")).counts);
}
BENCHMARK(advise_llama_8b)->Unit(benchmark::kMillisecond)->UseRealTime();

}  // namespace
}  // namespace rehearse::testing
