#include <fmt/format.h>

#include "tests/support/checks.hpp"

namespace rehearse::testing {
namespace {

constexpr const char* kTwoSites = R"(
workload: {model: llama-3.2-1b, seq_len: 2048, global_batch: 64, software: {framework: megatron}}
cluster: {machine: dgx-h100, nodes: 4, sites: {count: 2, bandwidth: 1 Gbit/s, latency: 0 ms}}
strategy: {micro_batch: 1, overlap_gradients: false})";

double seconds_of(const Result& result, TimeCategory category) {
  return result.breakdown[category].count();
}

}  // namespace

TEST_CASE("with a shard group in each site, the long link carries the gradients once") {
  const auto exposed = [](const char* strategy) {
    const Settings settings{"strategy.gradient_precision=bf16", "strategy.sharding=optimizer",
                            strategy};
    Settings fast = settings;
    fast.emplace_back("cluster.sites.bandwidth=10000 Gbit/s");
    return step(kTwoSites, settings, ideal()) - step(kTwoSites, fast, ideal());
  };
  // 1.236 billion parameters of 2 bytes: half goes each way to be summed, and half comes back.
  const double once = 1.236e9 * 2 / 125e6;
  CHECK(exposed("strategy.shard_group=16") == near(once, 0.02));
  // Rings through all 32 devices carry 31 of its 32 pieces twice.
  CHECK(exposed("strategy.shard_group=32") == near(2 * 31.0 / 32 * once, 0.02));
}

TEST_CASE("a pipeline across the link sends activations, and waits for its latency") {
  const auto time = [](const char* latency) {
    return step(
        kTwoSites,
        {"strategy.pipeline=2", "workload.global_batch=16", "cluster.sites.bandwidth=10 Gbit/s",
         fmt::format("cluster.sites.latency={}", latency)},
        ideal());
  };
  // One micro-batch goes there and back, and the tied embedding is summed in two passes.
  CHECK(time("100 ms") - time("0 ms") >= 0.2);
  CHECK(time("100 ms") - time("0 ms") <= 0.61);
}

TEST_CASE("DiLoCo spreads one exchange over its steps, and keeps 8 more bytes a parameter") {
  const Settings diloco{"strategy.sync=diloco", "strategy.sync_steps=50"};
  const Result result = simulate(kTwoSites, diloco, ideal());
  const Result one_site = simulate(
      kTwoSites, {"cluster.sites=null", "cluster.nodes=2", "workload.global_batch=32"}, ideal());
  CHECK((result.step_time - one_site.step_time).count() == near(1.236e9 * 4 / 125e6 / 50, 0.01));
  CHECK(seconds_of(result, TimeCategory::compute) ==
        near(seconds_of(one_site, TimeCategory::compute)));
  CHECK(state_gib(result) - state_gib(one_site) == near(1.236e9 * 8 / (1 << 30), 0.001));
}

TEST_CASE("INTELLECT-1 (arXiv:2412.01152) computes for 95.7, 85.6 and 83.0% of its time") {
  // 100 inner steps took 38 minutes. The paper gives each all-reduce's time and no link's rate, so
  // the rate is that of a ring of 14 over 10.2 GB of int8 in that time.
  const std::string job = R"(
workload:
  model: {base: llama-3-8b, layers: 42}
  seq_len: 8192
  global_batch: 1792
  software: {framework: torchtitan}
cluster: {machine: dgx-h100, nodes: 14, sites: {count: 14, bandwidth: 1 Gbit/s, latency: 50 ms}}
strategy: {sync: diloco, sync_steps: 100, sync_precision: fp8, sharding: full, micro_batch: 1,
           recompute: full})";
  const double inner = step(job, {"cluster.sites.bandwidth=100000 Gbit/s"});
  CHECK(100 * inner / 60 == near(38, 0.25));
  for (const auto& [all_reduce, utilisation] :
       {std::pair{103.0, 0.957}, {382.0, 0.856}, {469.0, 0.830}}) {
    const double rate = 2 * 13.0 / 14 * 10.2e9 / all_reduce;
    const double mean = step(job, {fmt::format("cluster.sites.bandwidth={} B/s", rate)});
    CHECK(inner / mean == near(utilisation, 0.03));
  }
}

}  // namespace rehearse::testing
