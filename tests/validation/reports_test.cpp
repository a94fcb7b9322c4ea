#include <fmt/format.h>

#include "models/training/simulator.hpp"
#include "tests/support/checks.hpp"
#include "tools/io/text/words.hpp"
#include "tools/report/result_report.hpp"

namespace rehearse::testing {

// Faults that people reported in similar tools. Each right answer comes from arithmetic.

namespace {

std::string job(const char* workload, const char* cluster, const char* strategy = "") {
  return fmt::format("workload: {{{}}}\ncluster: {{{}}}\nstrategy: {{{}}}", workload, cluster,
                     strategy);
}

std::string table_job(const char* rows, const char* rest, const char* cluster,
                      const char* strategy) {
  return job(fmt::format("model: {{kind: recommender, tables: [{{rows: {}, dim: 64}}], "
                         "dense_features: 13, bottom_mlp: [512, 256, 64], "
                         "top_mlp: [512, 256, 1]}}, global_batch: 8192, {}",
                         rows, rest)
                 .c_str(),
             cluster, strategy);
}

std::string text_of(const Result& result) {
  const Host host = local_host(1);
  const Context context{catalog(), shipped(), host};
  return result_text(result, remedies_for(scenario_of(result.job, catalog()), result, context), {});
}

}  // namespace

TEST_CASE("R01, R03: frozen weights take 16 bits under LoRA, and about 4 under QLoRA") {
  const Result large = simulate(
      job("model: llama-3-70b, seq_len: 2048, global_batch: 8, finetune: {method: lora, rank: 8}",
          "machine: a2-ultragpu-8g"));
  CHECK(gib(large, MemoryPart::weights) == near(131.4, 0.003));
  CHECK_FALSE(large.memory.fits());
  const std::string small =
      job("model: llama-2-7b, seq_len: 2048, global_batch: 1, finetune: {method: qlora, rank: 8}",
          "machine: {accelerator: a100-40gb}", "recompute: full");
  const Result lora = simulate(small, {"workload.finetune.method=lora"});
  CHECK(gib(simulate(small), MemoryPart::weights) == near(3.6, 0.02));
  CHECK(gib(lora, MemoryPart::weights) == near(12.6, 0.01));
  CHECK(lora.memory.fits());
  CHECK(lora.memory.peak < simulate(small, {"workload.finetune.method=full"}).memory.peak);
}

TEST_CASE("R02, R17, R18: gated MLPs, latent attention and sparse experts are counted") {
  const auto of = [](const char* model) {
    return facts_of(
        *scenario(fmt::format("workload: {{seq_len: 8192, model: {}}}", model)).workload);
  };
  CHECK(of("{kind: transformer, layers: 80, hidden: 8192, heads: 64, vocab: 152064, ffn: 24576, "
           "gated_ffn: true}")
            .parameters == 72'285'954'048);
  CHECK(of("deepseek-v3").active_parameters == 37'552'282'624);
  const ModelFacts qwen = of("qwen3-30b-a3b");
  CHECK(qwen.flops_per_sample.count() / 8192 == near(27.9e9, 0.002));
  CHECK((qwen.flops_per_sample + qwen.masked_flops_per_sample).count() / 8192 ==
        near(37.6e9, 0.002));
}

TEST_CASE("R05, R30: a device holds only its own layers, and the total stays") {
  const Scenario given =
      scenario(job("model: llama-2-7b, seq_len: 2048, global_batch: 32",
                   "machine: {accelerator: a100-80gb, devices: 4}", "pipeline: 4"));
  const Simulator simulator(given.workload, given.cluster, shipped());
  const Job split = simulator.job(given.strategy);
  const std::vector<double> expected{1.75e9, 1.62e9, 1.62e9, 1.75e9};
  for (std::size_t stage = 0; stage < 4; ++stage) {
    CHECK(simulator.costs(split)
              .footprint(chunks_of(split)[stage].blocks)
              .trainable[ParameterGroup::dense] == near(expected[stage], 0.002));
  }
  const std::string text = text_of(simulate(
      job("model: llama-3-8b, seq_len: 4096, global_batch: 64, software: {framework: megatron}",
          "machine: a3-highgpu-8g, nodes: 2", "tensor: 4, sharding: optimizer")));
  for (const char* part : {"8.03B parameters", "2.01B parameters", "MB bf16", "MB fp32"})
    CHECK(contains(text, part));
}

TEST_CASE("R09: a card that few runs resemble gets a wider range") {
  const auto range_on = [](const char* cluster) {
    return simulate(job("model: {base: llama-3-8b, layers: 8}, seq_len: 4096, global_batch: 32",
                        cluster, "tensor: 2"))
        .range.width();
  };
  const double usual = range_on("machine: {base: dgx-a100, devices: 4}");
  CHECK(range_on("machine: {accelerator: a100-pcie-80gb, devices: 4, interconnect: {kind: pcie, "
                 "bandwidth: 16 GB/s}}") > usual);
  CHECK(range_on("machine: {accelerator: {flops: {bf16: 300 TFLOP/s}, memory: 80 GiB, "
                 "memory_bandwidth: 2 TB/s}, devices: 4}") > usual);
}

TEST_CASE(
    "R10, R24: the catalog's Llama is exact, and the parts of a step add up, in text as in JSON") {
  CHECK(facts_of(*scenario("workload: {model: llama-3-8b}").workload).parameters == 8'030'261'248);
  const Result result = simulate(job("model: resnet-50, global_batch: 2048, steps: 1000",
                                     "machine: a2-highgpu-8g, nodes: 2", "data: 16"));
  const Json document = result_json(result);
  double parts = 0;
  for (const Json& part : document["breakdown"]) parts += part.get<double>();
  CHECK(parts == near(document["step_time"].get<double>()));
  CHECK(document["total_time"].get<double>() == near(1000 * parts));
  CHECK(contains(text_of(result), time_text(Seconds{parts}, 2)));
}

TEST_CASE("R11: the four levels of sharding at 2 + 2 + 12 bytes") {
  const std::string base =
      job("model: llama-2-7b, seq_len: 2048, global_batch: 8, software: {framework: deepspeed}",
          "machine: a2-ultragpu-8g");
  const std::array expected{100.4, 34.5, 23.5, 12.55};
  for (const Sharding level : all_of<Sharding>()) {
    CHECK(state_gib(simulate(base, {fmt::format("strategy.sharding={}", name_of(level))})) ==
          near(expected[static_cast<std::size_t>(level)], 0.002));
  }
  CHECK(contains(text_of(simulate(base)), "optimizer, 12 B per parameter"));
}

TEST_CASE("R12: offload leaves the activations, and needs host memory") {
  const std::string base =
      job("model: llama-2-7b, seq_len: 2048, global_batch: 4, software: {framework: deepspeed}",
          "machine: {accelerator: a100-40gb, devices: 4}",
          "sharding: full, offload: [parameters, optimizer]");
  const Result offloaded = simulate(base);
  CHECK(state_gib(offloaded) == 0);
  CHECK(offloaded.memory.peak > 9 * kGiB);
  // 6.74B parameters at the 24 bytes that R41 reports.
  CHECK(offloaded.memory.host.needed / kGiB == near(150.6, 0.002));
  CHECK(offloaded.memory.fits());
  CHECK_FALSE(simulate(base, {"cluster.machine.host_memory=96 GiB"}).memory.fits());
}

TEST_CASE("R14: stored attention scores overflow a V100, and a smaller micro-batch is offered") {
  const Result result = simulate(job(
      "model: gpt-2-large, global_batch: 8, software: {framework: megatron, attention: unfused}",
      "machine: {accelerator: v100-32gb}", "micro_batch: 8"));
  CHECK_FALSE(result.memory.fits());
  CHECK(result.memory.parts[MemoryPart::activations].count() / 8 == near(5.4e9, 0.15));
  CHECK(contains(text_of(result), "`strategy.micro_batch=2`"));
  CHECK(contains(text_of(result), "`strategy.recompute=selective`"));
}

TEST_CASE("R15, R16: experts have their own activations, degrees and shards") {
  const std::string base =
      job("model: mixtral-8x7b, seq_len: 4096, global_batch: 256, software: {framework: megatron}",
          "machine: a3-highgpu-8g, nodes: 8", "expert: 8, sharding: optimizer, micro_batch: 1");
  const Result sparse = simulate(base);
  CHECK(sparse.memory.parameters == near(7.24e9, 0.001));
  const double in_experts = 32 * 3.0 * 4096 * 14336;
  CHECK(sparse.memory.parts[MemoryPart::optimizer].count() ==
        near(12 * (in_experts / 8 + (sparse.memory.parameters - in_experts) / 64)));
  // A second visit adds at least the three 16-bit tensors of a gated MLP for each token and layer.
  const Bytes dense = simulate(base, {"workload.model=mistral-7b", "strategy.expert=1"})
                          .memory.parts[MemoryPart::activations];
  CHECK((sparse.memory.parts[MemoryPart::activations] - dense).count() >
        0.9 * 32 * 4096 * 3.0 * 14336 * 2);
}

TEST_CASE("R19, R36: the dense peak is printed, and so is which H100 is meant") {
  const Result result = simulate(job("model: llama-3-8b, global_batch: 64",
                                     "machine: {accelerator: h100, devices: 8}", "sharding: full"));
  CHECK(contains(text_of(result), "989 TFLOP/s"));
  CHECK(std::ranges::count(result.notes.assumptions(), "`h100` means h100-sxm") == 1);
}

TEST_CASE("R21: no algorithm beats the bandwidth bound of a plain switch") {
  for (const char* algorithm : {"auto", "ring", "tree", "two_level"}) {
    CHECK(collective_time(
              "{cluster: {machine: {accelerator: a100-80gb, devices: 8, interconnect: {kind: "
              "nvswitch, bandwidth: 50 GB/s}}}, collective: {op: all_reduce, bytes: 100000000}}",
              {fmt::format("strategy.collective={}", algorithm)}, shipped()) >= 3.5e-3);
  }
}

TEST_CASE("R23, R25: compute follows the devices and the batch, up to 2^32 tokens a step") {
  const std::string base =
      job("model: llama-3-8b, seq_len: 4096, global_batch: 1024",
          "machine: a3-highgpu-8g, nodes: 8", "sharding: full, micro_batch: 1");
  const auto compute = [&](const Settings& settings) {
    return simulate(base, settings).breakdown[TimeCategory::compute];
  };
  CHECK(compute({}) / compute({"cluster.nodes=32"}) == near(4, 1e-4));
  const Settings piped{"cluster.nodes=4",
                       "strategy={pipeline: 4, micro_batch: 1, sharding: optimizer}"};
  CHECK(compute({piped[0], piped[1], "workload.global_batch=1048576"}) / compute(piped) ==
        near(1024, 1e-4));
}

TEST_CASE("R31, R32: a table's memory follows its optimizer, and a count that works is named") {
  const Result too_big =
      simulate(table_job("400000000", "optimizer: sgd",
                         "machine: {accelerator: a100-40gb, devices: 2}", "embeddings: sharded"));
  CHECK_FALSE(too_big.memory.fits());
  CHECK(contains(text_of(too_big), "102 GB"));
  CHECK(contains(text_of(too_big), "`cluster.machine.devices=4"));
  for (const auto& [optimizer, gigabytes] : std::vector<std::pair<const char*, double>>{
           {"adam", 30}, {"adagrad", 20}, {"rowwise_adagrad", 10.16}, {"sgd", 10}}) {
    const Result result =
        simulate(table_job("39062500", "precision: fp32", "machine: {accelerator: v100-16gb}", ""),
                 {fmt::format("workload.optimizer={}", optimizer)});
    CHECK(state_gib(result) * kGiB.count() == near(gigabytes * 1e9, 0.001));
  }
}

TEST_CASE("R33, R35: every node and reducer is paid for, and no total is invented") {
  const Result result = simulate(example("reduction-server"));
  CHECK((*result.price * kHour).count() == near(4 * 29.3871 + 13 * 0.5668));
  CHECK(result_json(result)["cost"].is_null());
  CHECK(result_json(result)["total_time"].is_null());
}

TEST_CASE("R39: colocated servers send 1.5 gradients a node, and separate ones 1") {
  const auto on_the_nic = [](const char* servers) {
    const Result result = simulate(job("model: {kind: layers, layers: [{count: 8, parameters: 10M, "
                                       "flops: 1 GFLOP}]}, global_batch: 256, precision: fp32",
                                       "machine: {accelerator: v100-16gb, nics: {bandwidth: 25 "
                                       "Gbit/s, transport: tcp}}, nodes: 4",
                                       "sync: parameter_server"),
                                   {servers});
    REQUIRE(result.transfers.at(0).link == LinkKind::nic);
    return result.transfers.at(0).link_bytes.count() / 320e6;
  };
  // On the workers, the push and the pull each send 3/4 out of a node. Apart, only the push does.
  CHECK(2 * on_the_nic("cluster.servers={colocated: true}") == near(1.5));
  CHECK(on_the_nic("cluster.servers={nodes: 4}") == near(1));
}

TEST_CASE("R56 to R58 and R66: ordinary jobs on current software" * doctest::test_suite("shared")) {
  const auto folder = shared("users/cases/reports");
  if (!folder) return;
  const auto of = [&](const std::string& name) {
    return simulate(file(*folder / (name + ".yaml")));
  };
  CHECK(of("R56").step_time.count() == near(10.36, 0.2));
  const double ratio = of("R57b").step_time / of("R57").step_time;
  CHECK(ratio > 6);
  CHECK(ratio < 14);
  CHECK(of("R58").memory.fits());
  CHECK(of("R58").step_time.count() == near(364, 0.2));
  CHECK(of("R66").step_time.count() == near(0.671, 0.2));
}

}  // namespace rehearse::testing
