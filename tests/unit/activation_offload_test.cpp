#include <algorithm>

#include "tests/support/checks.hpp"

namespace rehearse::testing {
namespace {

// Each of 36 layers has an input of 32,768 tokens x 4,096 x 2 bytes = 0.25 GiB on a device.
constexpr const char* kLongContext = R"(
workload: {model: qwen3-8b, seq_len: 262144, global_batch: 1, software: {framework: trl, loss: fused}}
cluster: {machine: dgx-h100}
strategy: {context: 8, micro_batch: 1, sharding: full, recompute: full})";

// Each of 16 layers keeps 4 GiB, or its input of 1 GiB if it is recomputed.
constexpr const char* kHeavyLayers = R"(
workload:
  model: {kind: layers, layers: [{count: 16, parameters: 1, flops: 1 GFLOP, output_bytes: 1 GiB, activation_bytes: 4 GiB}]}
  global_batch: 1
cluster: {machine: {accelerator: {base: a100-80gb, host_bandwidth: 1 GiB/s}}}
strategy: {micro_batch: 1, recompute: full, offload: activations})";

}  // namespace

TEST_CASE("offload under full recomputation moves the layers' inputs to the host") {
  const Result kept = simulate(kLongContext);
  const Result moved = simulate(kLongContext, {"strategy.offload=activations"});
  const auto saved = [](const std::string& batch) {
    return gib(simulate(kLongContext, {batch}), MemoryPart::activations) -
           gib(simulate(kLongContext, {batch, "strategy.offload=activations"}),
               MemoryPart::activations);
  };
  // 36 x 0.25 GiB and the output layer's 1 GiB go, and room for two blocks of 1 GiB stays.
  CHECK(saved("workload.global_batch=2") == near(10 - 2, 0.01));
  // A lone micro-batch starts its backward pass without gradients, and ends it with 8.19B x 4
  // bytes / 8 = 3.81 GiB of them. With offload, the end is the peak.
  CHECK(saved("workload.global_batch=1") == near(10 - 3.81, 0.01));
  CHECK(moved.memory.host.needed >= 8 * 9 * kGiB);
  for (const Operation way : {Operation::to_host, Operation::from_host}) {
    const auto copies = std::ranges::find(moved.transfers, way, &TransferSummary::operation);
    REQUIRE(copies != moved.transfers.end());
    CHECK(copies->bytes / kGiB == near(9.5, 0.1));
  }
  CHECK(moved.step_time > kept.step_time);
}

TEST_CASE("offload leaves what the two largest layers keep, and one layer as it is rebuilt") {
  const double layer = 4 * ideal()("kept.activations.eager");
  const auto held = [](const Settings& settings) {
    return gib(simulate(kHeavyLayers, settings, ideal()), MemoryPart::activations);
  };
  CHECK(held({}) == near(2 + layer));
  CHECK(held({"strategy.recompute_layers=8"}) == near(3 * layer));
  CHECK(held({"strategy.recompute=none"}) == near(2 * layer));
}

}  // namespace rehearse::testing
