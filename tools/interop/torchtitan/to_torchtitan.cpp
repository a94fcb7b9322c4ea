#include <cmath>
#include <map>

#include <fmt/format.h>

#include "models/training/cost/stages.hpp"
#include "tools/interop/launch/export_builder.hpp"
#include "tools/io/document/document_writer.hpp"

namespace rehearse {
namespace {

struct Flavor {
  std::string_view model;
  std::string_view family;
  std::string_view size;
};

constexpr std::array<Flavor, 12> kFlavors{{{"llama-3-8b", "llama3", "8B"},
                                           {"llama-3-70b", "llama3", "70B"},
                                           {"llama-3-405b", "llama3", "405B"},
                                           {"qwen3-0.6b", "qwen3", "0.6B"},
                                           {"qwen3-4b", "qwen3", "4B"},
                                           {"qwen3-8b", "qwen3", "8B"},
                                           {"qwen3-14b", "qwen3", "14B"},
                                           {"qwen3-32b", "qwen3", "32B"},
                                           {"qwen3-30b-a3b", "qwen3", "30B-A3B"},
                                           {"qwen3-235b-a22b", "qwen3", "235B-A22B"},
                                           {"deepseek-v2-lite", "deepseek_v3", "16B"},
                                           {"deepseek-v3", "deepseek_v3", "671B"}}};

const Flavor* flavor_of(ExportBuilder& builder) {
  std::vector<std::string_view> names;
  names.reserve(kFlavors.size());
  for (const Flavor& flavor : kFlavors) {
    if (builder.trains(flavor.model)) return &flavor;
    names.push_back(flavor.model);
  }
  builder.require(false, "workload.model", "a model that is none of its own flavors",
                  fmt::format("use one of {}", fmt::join(names, ", ")));
  return nullptr;
}

/// Its own split weighs the embedding and the output as a layer each, and so differs from the
/// plan's.
Json modules_of_stages(const Job& job) {
  Json stages = Json::array();
  Count next = 0;
  for (const Count layers : layers_per_chunk(job)) {
    Json modules = stages.empty() ? Json::array({"tok_embeddings"}) : Json::array();
    for (const Count end = next + layers; next < end; ++next)
      modules.push_back(fmt::format("layers.{}", next));
    stages.push_back(modules);
  }
  for (const char* module : {"norm", "output"}) stages.back().push_back(module);
  return stages;
}

/// Its class in `torch.distributed.pipelining`.
std::string_view pytorch_schedule(const Strategy& strategy) {
  static const std::map<std::string_view, std::string_view> kNames{
      {"gpipe", "GPipe"},
      {"1f1b", "1F1B"},
      {"interleaved", "Interleaved1F1B"},
      {"zero_bubble_v", "ZBVZeroBubble"}};
  const bool plain = strategy.schedule == &kInterleaved && strategy.virtual_stages == 1;
  return kNames.at(name_of(plain ? &kOneFOneB : strategy.schedule));
}

Json parallelism_section(const Job& job) {
  const Strategy& s = job.strategy;
  // Its FSDP shards over the context degree too.
  const Count shards = s.sharding == Sharding::none ? 1 : s.shard_group / s.context;
  Json section{
      {"data_parallel_replicate_degree", s.data / shards},
      {"data_parallel_shard_degree", shards},
      {"fsdp_reshard_after_forward", effective_sharding(s) == Sharding::full ? "always" : "never"},
      {"tensor_parallel_degree", s.tensor},
      {"enable_async_tensor_parallel", s.overlap_tensor && s.tensor > 1},
      {"context_parallel_degree", s.context},
      {"pipeline_parallel_degree", s.pipeline}};
  if (s.expert > 1)
    section.update(
        {{"expert_parallel_degree", s.expert}, {"expert_tensor_parallel_degree", s.expert_tensor}});
  if (s.pipeline == 1) return section;
  section.update({{"pipeline_parallel_schedule", pytorch_schedule(s)},
                  {"pipeline_parallel_microbatch_size", s.micro_batch},
                  {"module_fqns_per_model_part", modules_of_stages(job)}});
  return section;
}

/// Numbers, flags, ASCII strings and lists of them are the same in TOML as in JSON.
std::string toml_text(const Json& sections) {
  std::string text;
  for (const auto& [name, section] : sections.items()) {
    text += fmt::format("\n[{}]\n", name);
    for (const auto& [key, value] : section.items())
      text += fmt::format("{} = {}\n", key, value.dump());
  }
  return text;
}

}  // namespace

void write_torchtitan(ExportBuilder& builder) {
  const Strategy& s = builder.strategy;
  const Workload& workload = builder.workload;
  const SoftwareStack& stack = builder.job.stack;
  builder.require_support();
  builder.require_schedule({"gpipe", "1f1b", "interleaved", "zero_bubble_v"});

  const Flavor* flavor = workload.model.transformer() != nullptr ? flavor_of(builder) : nullptr;
  if (!builder.errors.empty()) return;

  if (effective_sharding(s) != s.sharding)
    builder.notes.emplace_back(
        "In a pipeline, FSDP keeps a stage's weights whole between its micro-batches.");
  Json config{
      {"model", {{"name", flavor->family}, {"flavor", flavor->size}, {"hf_assets_path", "ASSETS"}}},
      {"optimizer", {{"name", "AdamW"}}}};
  if (stack.precision == Precision::fp8)
    config["model"]["converters"] = Json::array({"quantize.linear.float8"});
  // A pipeline takes a replica's whole batch at once; without one, gradients are accumulated.
  config["training"] = {
      {"seq_len", workload.seq_len},
      {"global_batch_size", workload.global_batch},
      {"local_batch_size", s.pipeline > 1 ? workload.global_batch / s.data : s.micro_batch},
      {"mixed_precision_param", stack.precision == Precision::fp32 ? "float32" : "bfloat16"},
      {"mixed_precision_reduce", "float32"},
      {"enable_cpu_offload", offloads(s)}};
  if (const auto steps = step_count(workload)) config["training"]["steps"] = std::llround(*steps);
  config["parallelism"] = parallelism_section(builder.job);
  config["activation_checkpoint"] = {
      {"mode", s.recompute_layers == 0 ? "none" : name_of(s.recompute)}};
  config["compile"] = {{"enable", stack.compiled}};
  builder.text =
      builder.heading() +
      comment_lines(
          "Fill in ASSETS, the folder of the tokenizer, add your data and learning rate, and run "
          "on every node:") +
      comment_lines(fmt::format(
          R"(  torchrun --nnodes {} --nproc_per_node {} --rdzv_backend c10d --rdzv_endpoint "$MASTER_ADDR:29500" )"
          "-m torchtitan.train --job.config_file job.toml",
          node_count(builder.cluster), builder.devices_per_node())) +
      toml_text(config);
}

}  // namespace rehearse
