#include <cmath>

#include <fmt/format.h>

#include "tests/support/checks.hpp"

namespace rehearse::testing {

// 1 GB of fp32 gradients in 25 tensors, next to no compute, and 1 GB/s on every NIC.
constexpr const char* kGradientsOnly = R"(
workload: {model: {kind: layers, layers: [{count: 25, parameters: 10M, flops: 0}]}, global_batch: 840, precision: fp32}
cluster:
  machine: {accelerator: {base: a100-80gb, memory_bandwidth: 1e9 GB/s}, nics: {bandwidth: 1 GB/s, transport: tcp}}
  nodes: 8
strategy: {micro_batch: 105})";

namespace {

double served(Count workers, const std::string& servers, const char* sync = "reduction_server") {
  return step(kGradientsOnly,
              {fmt::format("cluster.nodes={}", workers),
               fmt::format("strategy.micro_batch={}", 840 / workers), "cluster.servers=" + servers,
               fmt::format("strategy.sync={}", sync)},
              ideal());
}

std::string hosts(Count count) {
  return fmt::format("{{nodes: {}, machine: {{nics: {{bandwidth: 1 GB/s, transport: tcp}}}}}}",
                     count);
}

}  // namespace

TEST_CASE("a ring sends 2(W-1)/W of the gradient") {
  CHECK(step(kGradientsOnly, {}, ideal()) == near(2 * 7.0 / 8));
  CHECK(step(kGradientsOnly, {"strategy.overlap_gradients=false"}, ideal()) == near(2 * 7.0 / 8));
  CHECK(step(kGradientsOnly, {"strategy.gradient_precision=bf16"}, ideal()) == near(7.0 / 8));
}

TEST_CASE("reducers take S max(1/Bw, W/(R Br)): they gain, tie and lose against a ring") {
  CHECK(served(8, hosts(8)) == near(1));
  CHECK(served(8, hosts(16)) == near(1));
  CHECK(served(8, hosts(4)) == near(2));
  CHECK(served(2, hosts(2)) == near(served(2, hosts(2), "all_reduce")));
  CHECK(served(8, "{colocated: true}") == near(2 * 7.0 / 8));
}

TEST_CASE("a reducer's cores can be the limit") {
  Coefficients slow = ideal();
  slow.set("server.sum_rate", 0.125);
  // 2 cores add 0.25 GB/s, and each of 8 servers has 8 x 1/8 GB to add.
  CHECK(step(kGradientsOnly,
             {"cluster.servers=" + hosts(8), "cluster.servers.machine.cpu_cores=2",
              "strategy.sync=reduction_server"},
             slow) == near(4));
}

TEST_CASE("parameter servers hold whole tensors, so that one huge tensor stalls them") {
  // Pulls follow their pushes by one of the 25 tensors.
  CHECK(served(5, hosts(5), "parameter_server") == near(1 + 1.0 / 25));
  // One server takes in 8 GB, and only then sends 8 GB out.
  CHECK(step(kGradientsOnly,
             {"workload.model.layers=[{parameters: 250M, flops: 0}]", "cluster.servers=" + hosts(8),
              "strategy.sync=parameter_server"},
             ideal()) == near(16));
}

TEST_CASE("a parameter server's remote calls can be the limit") {
  Coefficients slow = ideal();
  slow.set("server.call_rate.tensorflow", 0.25);
  // As above, at a quarter of the NIC's rate.
  CHECK(step(kGradientsOnly,
             {"workload.model.layers=[{parameters: 250M, flops: 0}]", "cluster.servers=" + hosts(8),
              "strategy.sync=parameter_server", "workload.software.framework=tensorflow"},
             slow) == near(64));
}

TEST_CASE("each level of sharding moves its share of the parameters") {
  // With 3 micro-batches, a gather or a scatter of all the parameters takes 7/8 s.
  const auto sharded = [](const char* level) {
    return step(kGradientsOnly,
                {"strategy.micro_batch=35", fmt::format("strategy.sharding={}", level)}, ideal());
  };
  CHECK(sharded("optimizer") == near(2 * 7.0 / 8));
  CHECK(sharded("gradients") == near((3 + 1) * 7.0 / 8));
  // The last of the 25 layers is still there when the backward pass begins.
  CHECK(sharded("full") == near(3 * (3 - 1.0 / 25) * 7.0 / 8));
}

TEST_CASE("an offloaded optimizer adds gradients up on the host, and reduces them once") {
  CHECK(step(kGradientsOnly,
             {"strategy.micro_batch=35", "strategy.offload=optimizer",
              "cluster.machine.accelerator.host_bandwidth=1e9 GB/s"},
             ideal()) == near(2 * 7.0 / 8));
}

TEST_CASE("offloaded weights cross the host link for each pass") {
  // In for the forward pass, in again but for the last layer, and out after the update.
  CHECK(step(kGradientsOnly,
             {"cluster.nodes=1", "strategy.micro_batch=840", "strategy.offload=parameters",
              "cluster.machine.accelerator.host_bandwidth=2 GB/s"},
             ideal()) == near((3 - 1.0 / 25) / 2));
}

// 4 stages of 6 equal layers with nothing to send, and 12 micro-batches.
constexpr const char* kEqualStages = R"(
workload: {model: {kind: layers, layers: [{count: 24, parameters: 1, flops: 10 TFLOP}]}, global_batch: 12}
cluster: {machine: {accelerator: a100-80gb, devices: 4}}
strategy: {pipeline: 4, micro_batch: 1})";

TEST_CASE("the bubble of each schedule is that of its paper") {
  const auto bubble = [](const Settings& settings) {
    const Result result = simulate(kEqualStages, settings, ideal());
    return result.breakdown[TimeCategory::bubble] / result.breakdown[TimeCategory::compute];
  };
  CHECK(bubble({"strategy.schedule=gpipe"}) == near(3.0 / 12));
  CHECK(bubble({"strategy.schedule=1f1b"}) == near(3.0 / 12));
  CHECK(bubble({"strategy.virtual_stages=3"}) == near(3.0 / (3 * 12)));
  // (p-1)(F+B-W) over m(F+B+W), with F = B = W.
  CHECK(bubble({"strategy.schedule=zero_bubble"}) == near(3.0 / (3 * 12)));
  CHECK(bubble({"workload.global_batch=12000"}) == near(3.0 / 12000, 1e-4));
}

TEST_CASE("a schedule holds as many micro-batches as its paper says") {
  const auto held = [](const char* schedule) {
    return simulate(kEqualStages, {"workload.model.layers[0].activation_bytes=1 GiB", schedule},
                    ideal())
               .memory.parts[MemoryPart::activations] /
           (6 * kGiB * ideal()("kept.activations.eager"));
  };
  CHECK(held("strategy.schedule=gpipe") == near(12));
  CHECK(held("strategy.schedule=1f1b") == near(4));
  CHECK(held("strategy.schedule=zero_bubble") == near(4));
  CHECK(held("strategy.virtual_stages=3") == near(4 * (1 + 3.0 / (4 * 3))));
}

TEST_CASE("the V schedule has a sixth of 1F1B's bubble, in the same memory") {
  const auto with = [](const std::string& schedule, const std::string& activations) {
    return simulate(kEqualStages,
                    {"workload.model.layers[0].count=32", "workload.global_batch=32",
                     "cluster.machine.devices=8", "strategy.pipeline=8",
                     "workload.model.layers[0].activation_bytes=" + activations,
                     "strategy.schedule=" + schedule},
                    ideal());
  };
  // A pass through one chunk of 2 layers takes 1, whether it is F, B or W. Each stage then has
  // 32 micro-batches x 2 chunks x 3 passes = 192 of work.
  // 1F1B:  a stage's F and B take 2 + 4, and it idles for 7 of them: 42.
  // ZB-V:  the last stage waits for 7 forward passes, and is then never idle: 7.
  const auto idle = [&](const std::string& schedule) {
    const Result result = with(schedule, "0");
    return 192 * (result.step_time / result.breakdown[TimeCategory::compute] - 1);
  };
  CHECK(idle("1f1b") == near(42));
  CHECK(idle("zero_bubble_v") == near(7));

  // 1F1B:  the first stage holds 8 micro-batches of 4 layers: 32.
  // ZB-V:  it holds 15 of its first chunk and 1 of its second, of 2 layers each: 32.
  for (const char* schedule : {"1f1b", "zero_bubble_v"}) {
    CHECK(with(schedule, "1 GiB").memory.parts[MemoryPart::activations] /
              (kGiB * ideal()("kept.activations.eager")) ==
          near(32));
  }
}

TEST_CASE("the V schedule keeps a tied embedding on one stage") {
  const auto sums_copies = [](const std::string& schedule) {
    return std::ranges::count(
        simulate("{workload: {model: gpt-2, global_batch: 8}, cluster: {machine: {accelerator: "
                 "h100-sxm, devices: 2}}, strategy: {pipeline: 2}}",
                 {"strategy.schedule=" + schedule})
            .transfers,
        ProcessGroupKind::tied_embedding, &TransferSummary::group_kind);
  };
  CHECK(sums_copies("1f1b") == 1);
  CHECK(sums_copies("zero_bubble_v") == 0);
}

TEST_CASE("full recompute adds a forward pass, and a straggler sets the pace") {
  const Settings replicas{"strategy.pipeline=1"};
  const double plain = step(kEqualStages, replicas, ideal());
  CHECK(step(kEqualStages, {replicas[0], "strategy.recompute=full"}, ideal()) ==
        near(plain * 4 / 3));
  CHECK(step(kEqualStages, {replicas[0], "strategy.recompute=full", "strategy.recompute_layers=6"},
             ideal()) == near(plain * 13 / 12));
  CHECK(step(kEqualStages,
             {replicas[0], "cluster.faults=[{node: 0, device: 2, compute_factor: 0.5}]"},
             ideal()) == near(2 * plain));
}

TEST_CASE("the slowest of many healthy devices sets the pace, apart from the compute") {
  Coefficients scattered = ideal();
  scattered.set("device.scatter", 0.02);
  const Result even = simulate(kEqualStages, {"strategy.pipeline=1"}, ideal());
  const Result uneven = simulate(kEqualStages, {"strategy.pipeline=1"}, scattered);
  CHECK(uneven.step_time / even.step_time == near(1 + 0.02 * std::sqrt(2 * std::log(4))));
  CHECK(uneven.breakdown[TimeCategory::compute] / even.breakdown[TimeCategory::compute] == near(1));
}

TEST_CASE("a recomputation that stops early leaves out a layer's last matmul and its sum") {
  const auto sums = [](const char* framework) {
    const Result result = simulate(
        "{workload: {model: llama-2-7b, global_batch: 1}, cluster: {machine: dgx-a100}, strategy: "
        "{tensor: 8, recompute: full}}",
        {fmt::format("workload.software.framework={}", framework)});
    return result.transfers.at(0).calls;
  };
  // Each of 32 layers has two sums forward, two back and two again; the two ends have one each.
  CHECK(sums("megatron") == near(32 * 6 + 2));
  CHECK(sums("pytorch") == near(32 * 5 + 2));
}

TEST_CASE("since 2025 a token goes once to each node that holds any of its experts") {
  const auto sent = [](const char* year) {
    const Result result = simulate(
        "{workload: {model: qwen3-30b-a3b, global_batch: 16}, cluster: {machine: dgx-h100, nodes: "
        "2}, "
        "strategy: {expert: 16, micro_batch: 1}}",
        {fmt::format("workload.software.year={}", year)});
    return std::ranges::find(result.transfers, ProcessGroupKind::expert,
                             &TransferSummary::group_kind)
        ->bytes;
  };
  // A token has 8 experts, and misses a node once in 2^8 times.
  CHECK(sent("2025") / sent("2024") == near(2 * (1 - 1.0 / 256) / 8));
}

TEST_CASE("the input pipeline can set the pace") {
  // 12 samples of 10 GB at 1 GB/s; and 12 x 100 s on 8 cores.
  CHECK(step(kEqualStages,
             {"workload.input={bytes_per_sample: 10 GB, storage_bandwidth: 1 GB/s}"}) == near(120));
  const Result starved = simulate(
      kEqualStages, {"workload.input.cpu_per_sample=100 s", "cluster.machine.cpu_cores=8"});
  CHECK(starved.step_time.count() == near(150));
  CHECK(starved.breakdown[TimeCategory::input] > 0.9 * starved.step_time);
}

TEST_CASE("pipeline and gradient traffic contend for the same NIC") {
  // Stage 1 has its input at 1 s, and sends back 1 GB while it reduces 1 GB. A ring of two puts
  // half of each pass on the NIC, so that both move at 1 / 1.5 GB/s, where the send alone would
  // take 1 s. Stage 0 then reduces its own 1 GB.
  CHECK(
      step(kGradientsOnly,
           {"workload.model.layers=[{count: 2, parameters: 250M, flops: 0, output_bytes: 1 GB}]",
            "workload.global_batch=2", "cluster.nodes=4", "strategy={pipeline: 2, micro_batch: 1}"},
           ideal()) == near(1 + 1.5 + 1));
}

}  // namespace rehearse::testing
