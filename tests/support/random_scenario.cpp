#include "tests/support/random_scenario.hpp"

#include <fstream>
#include <random>

#include <fmt/format.h>

#include "tests/support/harness.hpp"

namespace rehearse::testing {
namespace {

constexpr const char* kBehindLeaves =
    "machine: a2-highgpu-2g, nodes: 4, fabric: {nodes_per_leaf: 2, oversubscription: 4}";

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  bool one_in(std::uint64_t odds) { return engine_() % odds == 0; }
  Count number(const std::vector<Count>& choices) { return choices[engine_() % choices.size()]; }
  std::string word(const std::vector<std::string>& choices) {
    return choices[engine_() % choices.size()];
  }
  /// `, key: choice` in one case of `odds`.
  std::string key(std::uint64_t odds, const std::string& name,
                  const std::vector<std::string>& choices) {
    return one_in(odds) ? fmt::format(", {}: {}", name, word(choices)) : "";
  }

 private:
  std::mt19937_64 engine_;
};

std::string random_model(Dice& dice) {
  if (dice.one_in(6)) {
    return "model: " +
           dice.word({"alexnet",
                      "{kind: layers, layers: [{count: 5, parameters: 9M, flops: 3 GFLOP, "
                      "output_bytes: 1 MB}, "
                      "{count: 3, parameters: 30M, flops: 1 GFLOP, output_bytes: 20 kB}]}",
                      "{kind: recommender, tables: [{count: 5, rows: 1M, dim: 32, lookups: 3}, "
                      "{rows: 9M, dim: 64}], "
                      "dense_features: 13, bottom_mlp: [256, 32], top_mlp: [512, 256, 1]}"});
  }
  std::string model =
      "seq_len: " + dice.word({"256", "2048", "2048"}) +
      ", model: {kind: transformer, layers: 8, hidden: 1536, heads: 12, vocab: 32000";
  model += dice.key(3, "tied_embeddings", {"true"});
  model += dice.key(3, "kv_heads", {"2", "4"});
  model += dice.key(5, "sliding_window", {"512, full_attention_every: 2"});
  model += dice.key(3, "experts", {"4, experts_per_token: 2, expert_ffn: 1024, dense_layers: 1"});
  return model + "}" + dice.key(8, "finetune", {"{method: lora}", "{method: qlora}"});
}

std::string random_cluster(Dice& dice) {
  if (dice.one_in(5)) {
    std::string tpu = "tpu: {base: " + dice.word({"v4-16", "v5e-16", "v5p-32", "v4-128"});
    tpu += dice.key(2, "slices", {"2", "3"}) + "}";
    return tpu + dice.key(6, "faults",
                          {"[{node: 1, device: 1, bandwidth_factor: 0.3, compute_factor: 0.8}]"});
  }
  const Count nodes = dice.number({1, 2, 3, 4, 6, 8});
  const std::vector<std::string> machines{"a2-highgpu-4g",
                                          "dgx-h100",
                                          "dgx-1-v100",
                                          "g2-standard-96",
                                          "a3-highgpu-8g",
                                          "g2-standard-4",
                                          "Standard_ND96isr_MI300X_v5",
                                          "{base: dgx-gb200, nvlink_domain: 12}",
                                          "{base: dgx-a100, devices: 6}"};
  std::string cluster = fmt::format("machine: {}, nodes: {}", dice.word(machines), nodes);
  if (nodes > 1 && dice.one_in(7)) {
    cluster = fmt::format("pools: [{{machine: dgx-h100}}, {{machine: a2-highgpu-4g, nodes: {}}}]",
                          nodes - 1);
  }
  if (nodes > 2 && dice.one_in(6)) {
    cluster += fmt::format(
        R"(, network: {{switches: [a, b, c], links: [{{from: "node[0-1]", to: a, bandwidth: 200 Gbit/s}},
        {{from: "node[2-{}]", to: b, bandwidth: 100 Gbit/s, latency: 9 us}}, {{from: a, to: c, bandwidth: 50 Gbit/s}},
        {{from: c, to: b, bandwidth: 50 Gbit/s}}, {{from: c, to: b, bandwidth: 20 Gbit/s}}]}})",
        nodes - 1);
  } else {
    cluster += dice.key(3, "fabric",
                        {"{kind: fat_tree, nodes_per_leaf: 2, oversubscription: 6}",
                         "{kind: rail, nodes_per_leaf: 2, oversubscription: 4}",
                         "{kind: fat_tree, nodes_per_leaf: 4, oversubscription: 12}"});
  }
  cluster += dice.key(4, "servers",
                      {contains(cluster, "network") ? "{colocated: true, nodes: 2}" : "{nodes: 3}",
                       "{colocated: true}"});
  return cluster + dice.key(7, "faults",
                            {"[{node: 0, device: 0, compute_factor: 0.6}]",
                             "[{node: 0, bandwidth_factor: 0.2}]"});
}

std::string random_strategy(Dice& dice, const Scenario& open) {
  std::string strategy = fmt::format("micro_batch: {}", dice.number({1, 2}));
  const Count pipeline = dice.number({1, 1, 2, 3, 4});
  strategy += fmt::format(", pipeline: {}", pipeline);
  strategy += dice.key(2, "tensor", {"2", "3", "4"});
  const Transformer* transformer = open.workload->model.transformer();
  if (transformer != nullptr) strategy += dice.key(3, "context", {"2", "4", "16"});
  if (transformer != nullptr && transformer->experts > 0) {
    strategy += dice.key(1, "expert", {"1", "2", "4"});
    strategy += dice.key(2, "expert_tensor", {"1", "2"});
  }
  if (open.workload->model.recommender() != nullptr)
    strategy += dice.key(2, "embeddings", {"sharded"});
  strategy += dice.key(2, "schedule",
                       {"gpipe", "zero_bubble", "zero_bubble_v", "interleaved, virtual_stages: 2"});
  if (pipeline == 2) strategy += dice.key(3, "layers_per_stage", {"[5, 3]", "[8, 0]"});
  strategy += dice.key(4, "order",
                       {"[data, tensor, context, pipeline]", "[tensor, pipeline, data, context]",
                        "[pipeline, context]"});
  strategy += dice.key(3, "collective", {"ring", "tree", "two_level", "in_switch", "torus"});
  strategy += open.cluster->servers
                  ? dice.key(1, "sync", {"reduction_server", "parameter_server"})
                  : dice.key(1, "sharding", {"none", "optimizer", "gradients", "full"});
  strategy += dice.key(4, "shard_group", {"2", "4"});
  strategy += dice.key(2, "sequence_parallel", {"true"});
  strategy += dice.key(3, "recompute", {"selective", "full", "full, recompute_layers: 1"});
  strategy +=
      dice.key(6, "offload", {"optimizer", "parameters", "activations", "[optimizer, parameters]"});
  strategy += dice.key(4, "gradient_precision", {"bf16", "fp32"});
  strategy += dice.key(4, "overlap_gradients", {"false"});
  return strategy + dice.key(3, "overlap_tensor", {"true"});
}

std::string random_owned_cluster(Dice& dice) {
  std::string cluster =
      dice.one_in(3)
          ? "pools: [{machine: dgx-h100}, {machine: a2-highgpu-4g, nodes: " +
                dice.word({"1", "3"}) + "}]"
          : fmt::format("machine: {}, nodes: {}",
                        dice.word({"a2-highgpu-2g", "{base: dgx-h100, devices: 4}", "g2-standard-4",
                                   "{base: dgx-gb200, nvlink_domain: 8}"}),
                        dice.number({4, 8, 12}));
  if (!dice.one_in(4))
    cluster +=
        fmt::format(", fabric: {{nodes_per_leaf: {}, oversubscription: {}{}{}{}{}{}}}",
                    dice.number({1, 2, 3}), dice.number({1, 2}), dice.key(3, "kind", {"rail"}),
                    dice.key(2, "leaves_per_pod", {"2, core_oversubscription: 3"}),
                    dice.key(1, "routing", {"ecmp", "adaptive"}), dice.key(3, "queue_pairs", {"4"}),
                    dice.key(2, "placement", {"scattered"}));
  if (contains(cluster, "pools")) return cluster;
  return cluster + dice.key(2, "sites",
                            {"{count: 2, bandwidth: 10 Gbit/s, latency: 5 ms}",
                             "{count: 4, bandwidth: 100 Gbit/s, latency: 1 ms}"});
}

/// A legal strategy on a random cluster.
std::string scenario_on(std::string (*make_cluster)(Dice&), std::uint64_t seed) {
  Dice dice(seed);
  std::string workload = random_model(dice);
  workload += dice.key(2, "software", {"{framework: megatron}", "{framework: deepspeed}"});
  const std::string cluster = make_cluster(dice);
  const Scenario open =
      scenario(fmt::format("workload: {{{}}}\ncluster: {{{}}}", workload, cluster));
  for (int attempt = 0; attempt < 200; ++attempt) {
    std::string strategy = random_strategy(dice, open);
    if (open.cluster->sites) strategy += dice.key(3, "sync", {"diloco", "diloco, sync_steps: 3"});
    if (make_cluster == random_owned_cluster && open.cluster->pools.size() > 1)
      strategy += ", batch_shares: " + dice.word({"[6, 2]", "[2, 4]", "[40, 12]"});
    const StrategyRequest request =
        scenario("workload: {model: alexnet}\nstrategy: {" + strategy + "}").strategy;
    const SoftwareStack stack = stack_for(*open.workload, *open.cluster);
    auto sized = std::make_shared<Workload>(*open.workload);
    const Job job{sized, open.cluster, stack, with_defaults(request, stack, *open.cluster)};
    // Now and then there are enough micro-batches for a cycle to be skipped.
    const Count micro_batches = dice.number({1, 2, 3, 4, 7, 8, 12, 14 * job.strategy.pipeline});
    sized->global_batch = job.strategy.data * job.strategy.micro_batch * micro_batches;
    if (const std::vector<Count>& shares = job.strategy.batch_shares; !shares.empty())
      sized->global_batch = (8 * shares[0] + (device_count(*job.cluster) - 8) * shares[1]) /
                            devices_per_replica(job.strategy);
    if (validate_strategy(job)) continue;
    return fmt::format("workload: {{{}, global_batch: {}}}\ncluster: {{{}}}\nstrategy: {{{}}}\n",
                       workload, sized->global_batch, cluster, strategy);
  }
  return scenario_on(make_cluster, seed * 31 + 1);
}

}  // namespace

std::string random_scenario(std::uint64_t seed) { return scenario_on(random_cluster, seed); }

std::string random_owned_scenario(std::uint64_t seed) {
  return scenario_on(random_owned_cluster, seed);
}

std::string random_owners_question(std::uint64_t seed) {
  Dice dice(seed);
  const std::string workload = random_model(dice) + ", global_batch: " + dice.word({"8", "24"});
  return fmt::format(
      "workload: {{{}}}\ncluster: {{{}}}\nstrategy: {{context: 1}}\n", workload,
      dice.word({"pools: [{machine: a2-highgpu-2g}, {machine: g2-standard-24}]",
                 "pools: [{machine: a2-highgpu-2g}, {machine: a2-ultragpu-2g}]",
                 "machine: a2-highgpu-1g, nodes: 4, sites: {count: 2, bandwidth: 5 Gbit/s, "
                 "latency: 1 ms}",
                 "machine: a2-highgpu-2g, nodes: 2, sites: {count: 2, bandwidth: 50 Gbit/s}"}));
}

std::string random_generating_question(std::uint64_t seed) {
  Dice dice(seed);
  const std::string task = dice.word({"grpo", "grpo", "ppo", "generation"});
  std::string workload = fmt::format("task: {}, steps: 100, model: ", task);
  workload +=
      dice.word({"qwen3-0.6b", "{base: qwen3-4b, layers: 12}", "{base: mixtral-8x7b, layers: 2}"});
  workload += fmt::format(", global_batch: {}", dice.number({16, 64}));
  workload += ", generation: {prompt_len: 128, response_len: " + dice.word({"200", "1000"});
  workload += dice.key(2, "max_response_len", {"1000", "4000"});
  workload += dice.key(3, "engine", {"sglang"}) + "}";
  if (task != "generation") {
    workload += dice.key(2, "rl", {"{staleness: 1}", "{updates: 2, reference_model: true}"});
    workload += dice.key(3, "finetune", {"lora"});
    workload += dice.key(4, "software", {"{library: transformers}"});
  }
  return fmt::format("workload: {{{}}}\n{}\n", workload,
                     dice.word({"cluster: {machine: a2-highgpu-4g}",
                                "cluster: {machine: g2-standard-24, nodes: 2}",
                                "limits: {max_devices: 2, providers: [lambda]}"}));
}

std::string random_tight_question(std::uint64_t seed) {
  Dice dice(seed);
  std::string workload =
      "model: " + dice.word({"llama-3-8b", "llama-2-13b", "{base: llama-3-8b, layers: 8}",
                             "{base: mixtral-8x7b, layers: 4}"});
  workload += fmt::format(", seq_len: {}", dice.number({2048, 8192}));
  workload += fmt::format(", steps: 1000, global_batch: {}", dice.number({16, 64}));
  workload += dice.key(2, "software", {"{framework: megatron}", "{framework: deepspeed}"});
  std::string cluster =
      "machine: " + dice.word({"g2-standard-48", "dgx-1-v100", "a2-highgpu-4g", "a2-ultragpu-1g"});
  cluster += dice.key(2, "nodes", {"2"});
  return fmt::format("workload: {{{}}}\ncluster: {{{}}}\n", workload, cluster);
}

std::string random_question(std::uint64_t seed) {
  Dice dice(seed);
  std::string workload = random_model(dice);
  workload += fmt::format(", steps: 1000, global_batch: {}", dice.number({8, 12}));
  workload += dice.key(4, "input", {"{cpu_per_sample: 300 ms}"});
  if (dice.one_in(2)) {
    return fmt::format(
        "workload: {{{}}}\ncluster: {{{}}}\nstrategy: {{micro_batch: 1, context: 1}}\n", workload,
        dice.word({"machine: g2-standard-24, nodes: 3", "machine: dgx-1-v100", "tpu: v5e-8",
                   "pools: [{machine: a2-highgpu-2g}, {machine: g2-standard-24}]", kBehindLeaves}));
  }
  std::string limits =
      "max_devices: 4, providers: [gcp], accelerators: " +
      dice.word({"[p100, tpu-v5e]", "[a100-40gb, tpu-v4]", "[h100-sxm, a100-80gb]"});
  limits += dice.key(3, "budget", {"0.5", "2"});
  limits += dice.key(3, "deadline", {"2 min", "10 min"});
  return fmt::format("workload: {{{}}}\nlimits: {{{}}}\n", workload, limits);
}

std::string random_everyday_question(std::uint64_t seed) {
  Dice dice(seed);
  std::string work =
      dice.word({"model: gpt-2, tokens: 3B", "model: bert-base, seq_len: 128, samples: 100M",
                 "model: resnet-50, epochs: 30, dataset_samples: 1281167",
                 "model: llama-3.2-1b, seq_len: 2048, tokens: 2B",
                 "model: qwen3-4b, seq_len: 1024, tokens: 20M",
                 "model: qwen2.5-7b, finetune: lora, tokens: 100M",
                 "model: mistral-7b, finetune: qlora, seq_len: 1024, samples: 5000",
                 "model: llama-3-8b, finetune: full, seq_len: 2048, tokens: 300M",
                 "model: llama-3-70b, finetune: lora, seq_len: 1024, tokens: 10M",
                 "model: {base: mixtral-8x7b, layers: 2}, seq_len: 1024, tokens: 1B"});
  work += dice.key(2, "global_batch", {"8", "16", "48"});
  work += dice.key(5, "software", {"{framework: pytorch}", "{framework: deepspeed}"});
  if (dice.one_in(2))
    return fmt::format(
        "workload: {{{}}}\ncluster: {{machine: {}}}\n", work,
        dice.word({"a2-highgpu-4g", "a3-highgpu-8g", "g2-standard-24", "g6e.12xlarge, nodes: 2",
                   "runpod-2x-rtx-4090", "runpod-1x-h200", "gpu_8x_h100_sxm5"}));
  std::string limits = "max_devices: " + dice.word({"1", "2", "4", "8", "8", "44"});
  limits += dice.key(2, "providers", {"[gcp]", "[aws]", "[lambda, nebius]"});
  return fmt::format("workload: {{{}}}\nlimits: {{{}}}\n", work, limits);
}

std::string random_users_question(std::uint64_t seed) {
  std::mt19937_64 random(seed);
  const auto pick = [&](std::initializer_list<const char*> choices) -> std::string {
    return std::data(choices)[random() % choices.size()];
  };
  std::string work;
  std::string framework;
  switch (random() % 6) {
    case 0:
      work = "model: " + pick({"resnet-50", "vgg-16"});
      work += pick({", global_batch: 256", ", global_batch: 1024, optimizer: momentum"});
      framework = pick({"pytorch", "tensorflow", "jax"});
      break;
    case 1:
      work = "model: " + pick({"bert-large", "bert-base"});
      work +=
          pick({", seq_len: 128, global_batch: 512", ", global_batch: 64", ", optimizer: lamb"});
      framework = pick({"deepspeed", "tensorflow", "megatron"});
      break;
    case 2:
      work = "model: " +
             pick({"gpt-2", "gpt-2-xl", "llama-3.2-1b", "qwen3-4b", "llama-3-8b", "gemma-2-2b"});
      work += pick({", seq_len: 1024, global_batch: 32", ", seq_len: 1024, global_batch: 48"});
      framework = pick({"pytorch", "megatron", "deepspeed", "jax"});
      break;
    case 3:
      work =
          "model: " +
          pick({"{base: mixtral-8x7b, layers: 2}", "{base: qwen3-30b-a3b, layers: 4, experts: 16}",
                "{base: deepseek-v2-lite, layers: 3}"}) +
          ", seq_len: 1024, global_batch: 16";
      framework = pick({"megatron", "deepspeed"});
      break;
    case 4:
      work = fmt::format(
          "model: {{kind: recommender, tables: [{{count: 16, size: {}, dim: 64}}], dense_features: "
          "13, bottom_mlp: [256, 64], top_mlp: [512, 1]}}, global_batch: 8192",
          pick({"10 MB", "700 MB", "2 GB"}));
      work += pick({", optimizer: adagrad", ", optimizer: rowwise_adagrad, precision: fp32"});
      framework = "pytorch";
      break;
    default:
      work = "model: " + pick({"llama-3-8b", "qwen2.5-7b", "mistral-7b", "llama-2-13b"});
      work += pick({", finetune: lora", ", finetune: qlora"}) + ", seq_len: 900, global_batch: 16";
      framework = pick({"pytorch", "deepspeed"});
  }
  work += pick({"", ", steps: 300", ", steps: 200000"});
  if (random() % 2 == 0) work += ", software: {framework: " + framework + "}";
  const std::string hardware =
      random() % 3 > 0 ? "cluster: {machine: " +
                             pick({"a2-highgpu-8g", "a2-highgpu-8g, nodes: 2, platform: vertex",
                                   "dgx-h100", "dgx-h100, nodes: 2", "a2-ultragpu-2g",
                                   "g2-standard-96", "a3-ultragpu-8g", "p4d.24xlarge"}) +
                             "}"
                       : "limits: {max_devices: " +
                             pick({"8, accelerators: [h100-sxm, tpu-v6e]",
                                   "16, accelerators: [a100-80gb, tpu-v5p]",
                                   "8, accelerators: [l40s, h200, tpu-v7]"}) +
                             "}";
  return "workload: {" + work + "}\n" + hardware + "\n";
}

std::string random_fine_tuning(std::uint64_t seed) {
  Dice dice(seed);
  std::string workload = "model: " + dice.word({"llama-3.2-1b", "qwen2.5-7b", "mistral-7b",
                                                "gemma-2-2b", "gpt-2-xl", "qwen3-30b-a3b"});
  workload += ", seq_len: " + dice.word({"256", "1024"});
  workload += ", global_batch: " + dice.word({"16", "64"});
  workload += ", finetune: " + dice.word({"full", "lora", "qlora"});
  workload += ", software: {library: transformers";
  workload += dice.key(3, "framework", {"deepspeed"});
  workload += dice.key(3, "year", {"2023", "2025"}) + "}";
  std::string strategy = "micro_batch: " + dice.word({"1", "2"});
  strategy += dice.key(2, "sharding", {"gradients", "full"});
  strategy += dice.key(2, "recompute", {"full"});
  return fmt::format("workload: {{{}}}\ncluster: {{machine: {}}}\nstrategy: {{{}}}\n", workload,
                     dice.word({"runpod-1x-l40s", "a2-ultragpu-2g", "g2-standard-48", "dgx-h100"}),
                     strategy);
}

std::string random_layer_stack(std::uint64_t seed) {
  Dice dice(seed);
  std::vector<std::string> runs;
  std::ifstream lines("tests/oracle/pytorch-layers.jsonl");
  for (std::string line; std::getline(lines, line);) runs.push_back(line);
  Json workload = Json::parse(dice.word(runs))["workload"];
  const bool has_patches = workload["model"].value("model_type", "") == "vit";
  workload["global_batch"] = 32;
  if (workload.contains("images")) {
    workload["seq_len"] = 1024;
    workload["vision_tower"] = dice.word({"frozen", "trained"});
  }
  if (dice.one_in(2)) {
    workload.erase("software");
    workload.erase("weights");
  }
  if (dice.one_in(3)) workload["finetune"] = dice.word({"lora", "qlora"});
  std::string strategy = "micro_batch: " + dice.word({"1", "2"});
  strategy += dice.key(2, "tensor", {"2", "2, sequence_parallel: true"});
  strategy += dice.key(2, "pipeline", {"2", "2, schedule: zero_bubble"});
  if (!has_patches) strategy += dice.key(3, "context", {"2"});
  strategy += dice.key(2, "sharding", {"optimizer", "full"});
  strategy += dice.key(2, "recompute", {"selective", "full"});
  return fmt::format(
      "workload: {}\ncluster: {{machine: a2-highgpu-4g, nodes: 2}}\nstrategy: {{{}}}\n",
      workload.dump(), strategy);
}

}  // namespace rehearse::testing
