// What ordinary jobs have, and benchmarks remove.
#include <cmath>

#include <fmt/format.h>

#include "tests/support/checks.hpp"

namespace rehearse::testing {
namespace {

Coefficients ideal_but(const std::string& name, double value) {
  Coefficients changed = ideal();
  changed.set(name, value);
  return changed;
}

Bytes bytes_among(const Result& result, ProcessGroupKind group) {
  Bytes bytes;
  for (const TransferSummary& its : result.transfers) {
    if (its.group_kind == group) bytes += its.bytes;
  }
  return bytes;
}

Footprint layer_of(const std::string& yaml) {
  const Scenario given = scenario(yaml);
  const Simulator simulator(given.workload, given.cluster, shipped());
  return simulator.costs(simulator.job(given.strategy)).footprint({1, 2});
}

}  // namespace

TEST_CASE("learned routing loads the fullest device by the largest of its group's draws") {
  const std::string job = R"(
workload: {model: mixtral-8x7b, seq_len: 4096, global_batch: 8}
cluster: {machine: dgx-h100}
strategy: {expert: 8, micro_batch: 1, expert_dispatch: all_to_all})";
  const Coefficients half = ideal_but("routing.scatter", 0.5);
  const Result learned = simulate(job, {}, half);
  const Result even = simulate(job, {"workload.routing=even"}, half);
  // The expected largest of 8 standard normal draws is 1.4236 (Harter, 1961).
  CHECK(bytes_among(learned, ProcessGroupKind::expert) /
            bytes_among(even, ProcessGroupKind::expert) ==
        near(1 + 0.5 * std::sqrt(8.0 / 2 - 1) * 1.4236, 0.01));
  CHECK(learned.step_time > even.step_time);
  CHECK(gib(learned, MemoryPart::activations) > gib(even, MemoryPart::activations));
  CHECK(step(job, {"strategy.expert=1"}, half) ==
        step(job, {"strategy.expert=1", "workload.routing=even"}, half));
}

TEST_CASE(
    "torchtitan's selective mode keeps the input, attention's result and half of the matmuls'") {
  const Footprint layer = layer_of(R"(
workload: {model: llama-3-8b, seq_len: 8192, global_batch: 8, software: {framework: torchtitan}}
cluster: {machine: dgx-h100}
strategy: {micro_batch: 1, sharding: full, recompute: selective})");
  CHECK(layer.saved_selective.count() ==
        near(8192.0 * 2 * (4096 + 4096 + (6144 + 4096 + 28672 + 4096) / 2.0)));
}

TEST_CASE("MaxText keeps attention's projections on the host, and does not repeat them") {
  const std::string job = R"(
workload: {model: llama-3-8b, seq_len: 8192, global_batch: 8}
cluster: {tpu: v6e-8}
strategy: {micro_batch: 1, sharding: full, recompute: full, offload: activations})";
  CHECK(layer_of(job).saved_input.count() == near(8192.0 * 2 * (4096 + 6144 + 4096)));
  CHECK(simulate(job).breakdown[TimeCategory::recompute] <
        simulate(job, {"strategy.offload=[]"}).breakdown[TimeCategory::recompute]);
}

TEST_CASE("each unit of FSDP costs the host its time in both passes") {
  const std::string job = R"(
workload: {model: gpt-2, seq_len: 16, global_batch: 8}
cluster: {machine: dgx-h100}
strategy: {micro_batch: 1, sharding: full})";
  // Twelve layers and the two ends, at a second each way.
  CHECK(step(job, {}, ideal_but("host.sharded_unit", 1e6)) == near(28, 0.01));
  CHECK(step(job, {"strategy.sharding=none"}, ideal_but("host.sharded_unit", 1e6)) < 1);
}

TEST_CASE("a small model is sharded faster within each node than over 128 GPUs") {
  const std::string job = R"(
workload: {model: llama-3.2-3b, seq_len: 4096, global_batch: 128}
cluster: {machine: {base: dgx-a100, devices: 4, nics: {count: 4, bandwidth: 100 Gbit/s}}, nodes: 32}
strategy: {micro_batch: 1, sharding: full, gradient_precision: bf16})";
  CHECK(step(job, {"strategy.shard_group=4"}) < step(job));
}

TEST_CASE("PyTorch's pipelines reduce their gradients after the last pass") {
  const std::string job = R"(
workload: {model: llama-3-8b, seq_len: 4096, global_batch: 32, software: {framework: torchtitan}}
cluster: {machine: dgx-h100, nodes: 2}
strategy: {pipeline: 2, micro_batch: 1, sharding: full})";
  CHECK(step(job) == near(step(job, {"strategy.overlap_gradients=false"})));
}

TEST_CASE(
    "Transformers takes the loss over the whole vocabulary on each device of a tensor group") {
  const std::string job = R"(
workload: {model: llama-3-8b, seq_len: 8192, global_batch: 8, software: {framework: deepspeed, library: transformers}}
cluster: {machine: dgx-h100}
strategy: {micro_batch: 1, recompute: full, sharding: optimizer})";
  CHECK(gib(simulate(job, {"strategy.tensor=8"}), MemoryPart::logits) ==
        near(gib(simulate(job), MemoryPart::logits)));
}

TEST_CASE("narrow optimizer state and frozen fp8 weights take their own sizes") {
  const std::string job = R"(
workload: {model: llama-2-7b, seq_len: 2048, global_batch: 8, software: {framework: megatron}}
cluster: {machine: dgx-h100}
strategy: {micro_batch: 1})";
  constexpr double kGiBPerByte = 6'738'415'616.0 / (1 << 30);
  CHECK(gib(simulate(job, {"workload.optimizer_precision=bf16"}), MemoryPart::optimizer) ==
        near(8 * kGiBPerByte, 0.002));
  // The two embeddings, of 262 million weights, stay in 16 bits.
  CHECK(gib(simulate(job, {"workload.finetune=lora", "workload.precision=fp8",
                           "workload.software.fp8_weights=true"}),
            MemoryPart::weights) == near(kGiBPerByte + 0.244, 0.02));
}

TEST_CASE("a nearly full allocator slows a step, and less so with expandable segments") {
  const std::string job = R"(
workload: {model: llama-3-8b, seq_len: 4096, global_batch: 8, software: {expandable_segments: false}}
cluster: {machine: dgx-h100}
strategy: {micro_batch: 1, sharding: full})";
  const Result roomy = simulate(job);
  const std::string full =
      fmt::format("cluster.machine.accelerator.memory={} GiB", roomy.memory.held() / kGiB * 1.02);
  const std::string expandable = "workload.software.expandable_segments=true";
  CHECK(step(job, {full}) > 1.02 * roomy.step_time.count());
  CHECK(step(job, {full, expandable}) < step(job, {full}));
  CHECK(step(job, {expandable}) == near(roomy.step_time.count()));
}

TEST_CASE("expandable segments are on as the export sets them, and off for a measured run") {
  const std::string job =
      "{workload: {model: llama-3-8b, seq_len: 4096, global_batch: 8, software: {framework: "
      "megatron}}, cluster: {machine: dgx-h100}, strategy: {tensor: 4, micro_batch: 1}}";
  CHECK(simulate(job).job.stack.expandable_segments);
  CHECK_FALSE(simulate(job, {"measured.step_time=1"}).job.stack.expandable_segments);
  CHECK(contains(command_on("export", job, {"--to", "megatron"}).out, "expandable_segments:True"));
  CHECK_FALSE(contains(
      command_on("export", job,
                 {"--to", "megatron", "--set", "workload.software.expandable_segments=false"})
          .out,
      "expandable_segments:True"));
}

TEST_CASE("Megatron's export and import carry narrow state and overlapped experts") {
  const std::string job = R"(
workload: {model: mixtral-8x7b, seq_len: 4096, global_batch: 64, precision: fp8, optimizer_precision: bf16,
           software: {framework: megatron, fp8_weights: true}}
cluster: {machine: dgx-h100, nodes: 8}
strategy: {expert: 8, pipeline: 4, virtual_stages: 2, micro_batch: 1, sharding: optimizer, overlap_experts: true})";
  const Outcome exported = command_on("export", job, {"--to", "megatron"});
  REQUIRE_MESSAGE(exported.status == 0, exported.err);
  for (const char* flag : {"--fp8-param-gather", "--exp-avg-sq-dtype bf16",
                           "--use-precision-aware-optimizer", "--overlap-moe-expert-parallel-comm"})
    CHECK_MESSAGE(contains(exported.out, flag), flag);
  CHECK(command_on("export", job, {"--to", "torchtitan"}).status == 1);

  const Scratch scratch;
  const std::string script = scratch.write(
      "a.sh", R"(torchrun --nproc_per_node 8 pretrain_gpt.py --num-layers 4 --hidden-size 1024 \
  --num-attention-heads 8 --seq-length 1024 --vocab-size 32000 --micro-batch-size 1 --global-batch-size 8 --bf16 --num-experts 8 \
  --expert-model-parallel-size 8 --moe-router-force-load-balancing --overlap-moe-expert-parallel-comm --fp8-format hybrid \
  --fp8-param-gather --use-distributed-optimizer --exp-avg-dtype bf16 --exp-avg-sq-dtype bf16
)");
  const Scenario read = scenario(run({"import", script, "--machine", "dgx-h100"}).out);
  CHECK(read.workload->routing == Routing::even);
  CHECK(read.workload->optimizer_precision == OptimizerPrecision::bf16);
  CHECK(read.workload->fp8_weights == true);
  CHECK(read.workload->expandable_segments == false);
  CHECK(read.strategy.overlap_experts == true);
}

TEST_CASE("an export is predicted as the ordinary job that it starts") {
  const std::string job =
      "{workload: {model: llama-3-8b, seq_len: 2048, global_batch: 8, finetune: lora}, cluster: "
      "{machine: dgx-h100}, strategy: {micro_batch: 1}}";
  const Outcome tuned =
      command_on("export", job, {"--to", "transformers", "--set", "workload.software.tuned=true"});
  CHECK(tuned.out == command_on("export", job, {"--to", "transformers"}).out);
  CHECK(contains(tuned.err, "not tuned"));
}

TEST_CASE(
    "a search for state that no export takes ends, and says that the job needs your own program") {
  const Advice advice = advise(
      "{workload: {model: llama-3.2-1b, finetune: lora, tokens: 10M, optimizer_precision: bf16}, "
      "limits: {max_devices: 8}}");
  CHECK(advice.plans.at(0).runs_with.front() == "slurm");
}

TEST_CASE("an ordinary job is slower than a tuned one, and more often slower than predicted") {
  const std::string job =
      "{workload: {model: llama-3-8b, seq_len: 4096, global_batch: 64}, cluster: {machine: "
      "dgx-h100, nodes: 2}, strategy: {sharding: full}}";
  const Result ordinary = simulate(job);
  const Result tuned = simulate(job, {"workload.software.tuned=true"});
  CHECK(tuned.step_time < ordinary.step_time);
  CHECK(ordinary.range.above > ordinary.range.below);
  CHECK(tuned.range.width() < ordinary.range.width());
  const Result young = simulate(job, {"cluster.machine.accelerator.year=2026"});
  CHECK(young.range.width() > ordinary.range.width());
  CHECK(young.memory.high() - young.memory.held() >
        ordinary.memory.high() - ordinary.memory.held());
}

TEST_CASE("a link that is 1% slower costs about 1% at most") {
  const std::string job = R"(
workload: {model: llama-2-13b, seq_len: 2048, global_batch: 4}
cluster:
  machine: a2-ultragpu-1g
  nodes: 4
  network:
    switches: [a, b]
    links:
      - {from: "node[0-1]", to: a, bandwidth: 1600 Gbit/s, latency: 5 us}
      - {from: "node[2-3]", to: b, bandwidth: 1600 Gbit/s, latency: 5 us}
      - {from: a, to: b, bandwidth: 800 Gbit/s, latency: 5 us}
strategy: {tensor: 2, sequence_parallel: true, overlap_tensor: true, micro_batch: 1, sharding: optimizer})";
  const double ratio =
      step(job, {"cluster.faults=[{node: 0, bandwidth_factor: 0.99}]"}) / step(job);
  CHECK(ratio > 1);
  CHECK(ratio <= 1 / 0.99);
}

}  // namespace rehearse::testing
