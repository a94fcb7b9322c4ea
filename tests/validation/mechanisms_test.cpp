// Effects that published runs show, each against its published size or its own arithmetic.

#include <fmt/format.h>

#include "tests/support/checks.hpp"

namespace rehearse::testing {
namespace {

double gain_of_reducers(const std::string& job) {
  return step(job, {"strategy.sync=all_reduce"}) / step(job, {"strategy.sync=reduction_server"});
}

}  // namespace

TEST_CASE("the published gains of reduction servers are met within 12%") {
  // https://github.com/bytedance/byteps/blob/master/docs/performance.md
  const auto byteps = [](const char* model, const char* nic) {
    return gain_of_reducers(fmt::format(
        "workload: {{model: {0}, global_batch: 4096, precision: fp32, optimizer: sgd, software: "
        "{{framework: mxnet, year: 2019}}}}\n"
        "cluster: {{machine: {{accelerator: v100-16gb, devices: 8, nics: {1}}}, nodes: 8, servers: "
        "{{machine: {{nics: {1}, cpu_cores: 32}}, nodes: 8}}}}\nstrategy: {{micro_batch: 64}}\n",
        model, nic));
  };
  const char* tcp = "{bandwidth: 20 Gbit/s, transport: tcp}";
  const char* rdma = "{bandwidth: 100 Gbit/s, transport: roce}";
  const double google = gain_of_reducers(
      "workload: {model: bert-large, seq_len: 128, global_batch: 1024}\n"
      "cluster: {machine: a2-highgpu-8g, nodes: 8, servers: {machine: n1-highcpu-16, nodes: 20}}\n"
      "strategy: {gradient_precision: fp32}\n");
  for (const double ratio :
       {byteps("resnet-50", tcp) / 1.44, byteps("vgg-16", tcp) / 2.0,
        byteps("resnet-50", rdma) / 1.07, byteps("vgg-16", rdma) / 1.17, google / 1.75})
    CHECK(std::abs(ratio - 1) < 0.12);
}

TEST_CASE("sharding the optimizer over 1,024 GPUs is slower than over 8") {
  // InternEvo's performance page has 1.6 times.
  const std::string job =
      "workload: {model: llama-2-7b, seq_len: 2048, global_batch: 8192, software: {framework: "
      "other, year: 2023}}\n"
      "cluster: {machine: {accelerator: a100-80gb, devices: 8, nics: {count: 4, bandwidth: 100 "
      "Gbit/s, "
      "transport: roce}}, nodes: 128}\nstrategy: {micro_batch: 2, sharding: optimizer}\n";
  const double ratio = step(job) / step(job, {"strategy.shard_group=8"});
  CHECK(ratio > 1.3);
  CHECK(ratio < 1.9);
}

TEST_CASE("without peer-to-peer access, GPUs on PCIe share one way through the host") {
  const std::string ring =
      "collective: {op: all_gather, bytes: 4 GB}\n"
      "cluster: {machine: {accelerator: l4, devices: 4, interconnect: {bandwidth: 10 GB/s}}}\n";
  Coefficients exact = ideal();
  exact.set("link.through_host", 1);
  // Each of the four sends 3 GB.
  CHECK(collective_time(ring, {"cluster.machine.interconnect.peer_to_peer=true"}, exact) ==
        near(0.3));
  CHECK(collective_time(ring, {}, exact) == near(1.2));
  CHECK(contains(run({"simulate", "--model", "gpt-2", "--set", "cluster.machine=dgx-h100", "--set",
                      "cluster.machine.interconnect.peer_to_peer=false"})
                     .err,
                 "always peer to peer"));
}

TEST_CASE("two cards are clearly faster with NVLink than through the host") {
  // https://github.com/huggingface/transformers/issues/9371: 101 s against 131 s.
  const std::string job =
      "workload: {model: gpt-2, seq_len: 1024, global_batch: 8, precision: fp32, software: "
      "{framework: pytorch, year: 2021}}\n"
      "cluster: {machine: {accelerator: {base: t4, sustained: 0.8, flops: {fp32: 16.3 TFLOP/s}, "
      "memory: 24 GiB, "
      "memory_bandwidth: 672 GB/s, cores: 72}, "
      "devices: 2, interconnect: {kind: nvlink, bandwidth: 50 GB/s}}}\nstrategy: {micro_batch: "
      "4}\n";
  CHECK(step(job, {"cluster.machine.interconnect={kind: pcie, bandwidth: 15.8 GB/s}"}) / step(job) >
        1.1);
}

TEST_CASE("a long cable delays a pipeline once each way, and not once for each micro-batch") {
  const auto with_latency = [](int milliseconds) {
    return step(fmt::format("workload: {{model: gpt-2, global_batch: 32}}\n"
                            "cluster: {{machine: a2-highgpu-1g, nodes: 2, network: {{links: "
                            "[{{from: 'node[0]', to: 'node[1]', "
                            "bandwidth: 100 Gbit/s, latency: {} ms}}]}}}}\n"
                            "strategy: {{pipeline: 2, schedule: gpipe, micro_batch: 1}}\n",
                            milliseconds),
                {"workload.model.tied_embeddings=false"});
  };
  CHECK(with_latency(150) - with_latency(50) == near(0.2, 1e-3));
}

TEST_CASE("a pinned algorithm does not beat auto on the gathers of full sharding") {
  const std::string job =
      "{workload: {model: llama-3-8b, seq_len: 2048, global_batch: 16}, cluster: {machine: "
      "a3-highgpu-8g, nodes: 2}, strategy: {micro_batch: 1, sharding: full}}";
  for (const char* pin : {"strategy.collective=tree", "strategy.collective=two_level"})
    CHECK(step(job) <= step(job, {pin}));
}

TEST_CASE("under zero-bubble, full recomputation needs less memory than selective") {
  const std::string job =
      "{workload: {model: llama-2-13b, seq_len: 4096, global_batch: 16}, cluster: {machine: "
      "dgx-h100}, strategy: {pipeline: 8, micro_batch: 1, schedule: zero_bubble}}";
  CHECK(simulate(job, {"strategy.recompute=full"}).memory.peak.count() <
        simulate(job, {"strategy.recompute=selective"}).memory.peak.count());
}

}  // namespace rehearse::testing
