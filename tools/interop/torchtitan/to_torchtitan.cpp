#include <cmath>
#include <map>

#include <fmt/format.h>

#include "models/training/cost/stages.hpp"
#include "tools/interop/launch/export_builder.hpp"
#include "tools/interop/launch/python_module.hpp"
#include "tools/interop/torchtitan/flavors.hpp"
#include "tools/io/document/document_writer.hpp"
#include "tools/io/framework/features.hpp"
#include "tools/io/phrases.hpp"
#include "tools/io/text/checksum.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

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
Json modules_of_stages(const Job& job, const char* head) {
  Json stages = Json::array();
  Count next = 0;
  for (const Count layers : layers_per_chunk(job)) {
    Json modules = stages.empty() ? Json::array({"tok_embeddings"}) : Json::array();
    for (const Count end = next + layers; next < end; ++next)
      modules.push_back(fmt::format("layers.{}", next));
    stages.push_back(modules);
  }
  for (const char* module : {"norm", head}) stages.back().push_back(module);
  return stages;
}

std::string_view pytorch_schedule(const Strategy& strategy) {
  static const std::map<std::string_view, std::string_view> kNames(kPyTorchSchedules.begin(),
                                                                   kPyTorchSchedules.end());
  const bool plain = strategy.schedule == &kInterleaved && strategy.virtual_stages == 1;
  return kNames.at(name_of(plain ? &kOneFOneB : strategy.schedule));
}

/// The keys that every version has.
Json parallelism_section(const Job& job, const char* head) {
  const Strategy& s = job.strategy;
  // Its FSDP shards over the context degree too.
  const Count shards = s.sharding == Sharding::none ? 1 : s.shard_group / s.context;
  Json section{
      {"data_parallel_replicate_degree", s.data / shards / island_count(job)},
      {"data_parallel_shard_degree", shards},
      {"fsdp_reshard_after_forward", effective_sharding(s) == Sharding::full ? "always" : "never"},
      {"tensor_parallel_degree", s.tensor},
      {"context_parallel_degree", s.context},
      {"pipeline_parallel_degree", s.pipeline}};
  if (s.expert > 1) section["expert_parallel_degree"] = s.expert;
  if (s.pipeline > 1)
    section.update({{"pipeline_parallel_schedule", pytorch_schedule(s)},
                    {"module_fqns_per_model_part", modules_of_stages(job, head)}});
  return section;
}

Json training_section(const ExportBuilder& builder) {
  Json section{{"mixed_precision_param",
                builder.job.stack.precision == Precision::fp32 ? "float32" : "bfloat16"},
               {"mixed_precision_reduce", "float32"},
               {"enable_cpu_offload", offloads(builder.strategy)}};
  if (const auto steps = step_count(builder.workload)) section["steps"] = std::llround(*steps);
  return section;
}

/// Its flavors have those of one release of each model.
Json rope_settings(const ModelDetails& details, const Flavor& flavor) {
  Json rope = Json::object();
  if (details.rope_theta) rope["theta"] = *details.rope_theta;
  if (flavor.family != "llama3") return rope;
  rope["scaling"] = details.rope_scaling ? "llama" : "none";
  if (details.rope_scaling) rope["scaling_factor"] = *details.rope_scaling;
  return rope;
}

/// For what its flavors fix.
void require_own_value(ExportBuilder& builder, const Flavor& flavor, const char* key,
                       std::optional<double> ModelDetails::*field) {
  const std::optional<double>& own = builder.catalog.models.find(flavor.model)->details.*field;
  const std::optional<double>& given = builder.workload.model.details.*field;
  builder.require(!given || given == own, fmt::format("workload.model.{}", key),
                  "another value than that of its own model", "remove it, or use `--to megatron`");
}

/// Null where the plan is refused.
const Flavor* checked_flavor(ExportBuilder& builder) {
  builder.require_support();
  builder.require_schedule({"gpipe", "1f1b", "interleaved", "zero_bubble_v"});
  const Flavor* flavor = builder.workload.model.layer_stack ? flavor_of(builder) : nullptr;
  if (flavor != nullptr)
    require_own_value(builder, *flavor, "norm_epsilon", &ModelDetails::norm_epsilon);
  if (effective_sharding(builder.strategy) != builder.strategy.sharding)
    builder.notes.emplace_back(
        "In a pipeline, FSDP keeps a stage's weights whole between its micro-batches.");
  return builder.errors.empty() ? flavor : nullptr;
}

/// From `experiments/torchft` of that version, and torchft 7eb7087.
void require_diloco(ExportBuilder& builder) {
  const Strategy& s = builder.strategy;
  builder.require(replication_of(builder.job, ParameterGroup::dense).copies == 1,
                  "strategy.shard_group", "DiLoCo with several copies in a site",
                  "use `sharding: full` over a whole site");
  builder.require(s.sync_precision == Precision::fp32 || s.sync_precision == Precision::fp8,
                  "strategy.sync_precision",
                  fmt::format("an outer step in {}", name_of(*s.sync_precision)),
                  "use fp32 or fp8");
  builder.require(builder.cluster.pools.size() == 1 && !offloads(s), "strategy.sync",
                  "DiLoCo on unlike machines, or with offload",
                  "use one machine type, without `offload`");
}

void add_diloco(ExportBuilder& builder, Json& constants) {
  const Count interval = *builder.strategy.sync_steps;
  // Its own timeouts are seconds, and an outer step may take minutes.
  const Seconds patience = std::max(kHour / 4, 2 * builder.plan.step_time * interval);
  constants["DILOCO"] = {{"group_size", island_count(builder.job)},
                         {"min_replica_size", island_count(builder.job)},
                         {"sync_steps", interval},
                         {"should_quantize", builder.strategy.sync_precision == Precision::fp8},
                         {"process_group_timeout_ms", std::llround(patience.count()) * 1000}};
  // It ends on an outer step.
  if (Json& training = constants["TRAINING"]; training.contains("steps"))
    training["steps"] = ceil_div(training["steps"].get<Count>(), interval) * interval;
  builder.start.packages.emplace_back("torchft-nightly");
  builder.need_and_note(fmt::format(
      "One start in each site, with SITE (from 0) and TORCHFT_LIGHTHOUSE=http://HOST:29510, where "
      "HOST runs `torchft_lighthouse --min_replicas {}`. "
      "torchtitan calls this experimental, and a restart of all sites loses the outer momentum.",
      island_count(builder.job)));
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
  const Flavor* flavor = checked_flavor(builder);
  if (flavor == nullptr) return;
  const Strategy& s = builder.strategy;
  const SoftwareStack& stack = builder.job.stack;
  const Count length = builder.workload.seq_len;
  builder.require(length <= flavor->longest, "workload.seq_len",
                  fmt::format("this model beyond {} tokens", flavor->longest),
                  "use a shorter sequence");
  if (s.sync == Sync::diloco) require_diloco(builder);
  if (!builder.has_text()) return;
  static const std::map<std::string_view, std::string_view> kRecipes{
      {"llama3", "llama3_8b"}, {"qwen3", "qwen3_14b"}, {"deepseek_v3", "deepseek_v3_16b"}};
  Json constants = plan_constants(builder);
  constants.update(
      {{"MODEL", flavor->family},
       {"FLAVOR", flavor->size},
       {"RECIPE", kRecipes.at(flavor->family)},
       {"ATTENTION", stack.attention == AttentionKernel::flash3 ? "flex_flash" : "flex"},
       {"ROPE", rope_settings(builder.workload.model.details, *flavor)},
       {"RECOMPUTE", s.recompute_layers == 0 ? "none" : name_of(s.recompute)},
       {"FLOAT8", stack.precision == Precision::fp8},
       {"EXPERTS", builder.workload.model.transformer()->experts > 0},
       {"TRAINING", training_section(builder)},
       {"PARALLELISM", parallelism_section(builder.job, "lm_head")},
       {"COMPILE",
        {{"enable", stack.compiled},
         {"enable_async_tensor_parallel", uses(builder.job, Feature::overlap_tensor)}}}});
  constants["TRAINING"].update(
      {{"max_context_length", length},
       {"num_tokens_per_microbatch_per_dp_rank", s.micro_batch * length},
       {"num_tokens_per_train_step", builder.workload.global_batch * length},
       {"disable_cuda_graphs", true}});
  constants["PARALLELISM"].update(
      {{"enable_sequence_parallel", s.sequence_parallel},
       {"num_pp_microbatches",
        s.pipeline > 1 ? pipeline_shape(builder.job).one_flush().micro_batches : 1}});
  builder.start.program = {"-m torchtitan.train --module plan --config job"};
  builder.start.example = "--hf_assets_path FOLDER";
  builder.needs = {
      "A checkout of torchtitan as the working folder, with its requirements and the build of "
      "PyTorch that it names.",
      "--hf_assets_path, the folder of the model's tokenizer.",
      fmt::format("The data and the learning rate{}, in `job` of plan.py. As it stands, it trains "
                  "from random "
                  "weights on C4 from the Hub, at the rate of the recipe `{}`.",
                  builder.workload.length ? "" : ", and the number of steps",
                  kRecipes.at(flavor->family))};
  if (stack.attention == AttentionKernel::flash3)
    builder.need_and_note(
        "FlashAttention's `flash_attn.cute`, which the prediction is for. Without it, add `--set "
        "workload.software.attention=flash2`.");
  if (s.sync == Sync::diloco) add_diloco(builder, constants);
  builder.checks_data = false;
  write_python_module(builder, "torchtitan", constants);
}

void write_torchtitan_toml(ExportBuilder& builder) {
  const Flavor* flavor = checked_flavor(builder);
  if (flavor == nullptr) return;
  const Strategy& s = builder.strategy;
  const Workload& workload = builder.workload;
  builder.require(flavor->family != "qwen3" || experts_of(workload.model) == nullptr,
                  "workload.model", "load balancing for the experts of Qwen3",
                  "use `--to torchtitan` or `--to megatron`");
  require_own_value(builder, *flavor, "rope_theta", &ModelDetails::rope_theta);
  if (!builder.has_text()) return;
  if (flavor->family == "llama3" && !workload.model.details.rope_scaling)
    builder.notes.emplace_back(
        "Its Llama 3 has the rotary scaling of Llama 3.1, which this file cannot turn off.");
  // A file cannot look at its folder first, so each job has its own.
  const std::string folder =
      fmt::format("output/{}-{}", job_name(workload.model),
                  checksum_of(workload_sentence(workload, builder.plan.facts)));
  Json config{
      {"job", {{"dump_folder", folder}}},
      {"checkpoint",
       {{"enable", true},
        {"interval", builder.save_steps()},
        {"keep_latest_k", 2},
        {"last_save_model_only", false}}},
      {"model", {{"name", flavor->family}, {"flavor", flavor->size}, {"hf_assets_path", "ASSETS"}}},
      {"optimizer", {{"name", "AdamW"}}},
      {"training", training_section(builder)},
      {"parallelism", parallelism_section(builder.job, "output")},
      {"activation_checkpoint",
       {{"mode", s.recompute_layers == 0 ? "none" : name_of(s.recompute)},
        {"selective_ac_option", "op"}}},
      {"compile", {{"enable", builder.job.stack.compiled}}}};
  if (builder.job.stack.precision == Precision::fp8)
    config["model"]["converters"] = Json::array({"quantize.linear.float8"});
  // Its local batch is what a pipeline takes between two flushes.
  config["training"].update(
      {{"dataset", "DATASET"},
       {"seq_len", workload.seq_len},
       {"global_batch_size", workload.global_batch},
       {"local_batch_size",
        s.micro_batch *
            (s.pipeline > 1 ? pipeline_shape(builder.job).one_flush().micro_batches : 1)}});
  Json& parallelism = config["parallelism"];
  parallelism["enable_async_tensor_parallel"] = uses(builder.job, Feature::overlap_tensor);
  if (s.expert > 1) parallelism["expert_tensor_parallel_degree"] = s.expert_tensor;
  if (s.pipeline > 1) parallelism["pipeline_parallel_microbatch_size"] = s.micro_batch;
  builder.saving = fmt::format(
      "It saves every {} and at the end, into {}, and resumes from there when it is started again. "
      "It stops unless it has the planned number of GPUs.",
      plural(builder.save_steps(), "step"), folder);
  builder.needs = {"A checkout of torchtitan 0.2.2 as the working folder, with its requirements.",
                   "ASSETS, the folder of the tokenizer, and DATASET, such as `c4`. It trains from "
                   "random weights.",
                   "`lr` under [optimizer], whose default of 8e-4 suits small models only."};
  if (!workload.length) builder.needs.emplace_back("`steps` under [training].");
  builder.need_setup();
  builder.text = builder.heading() + builder.instructions() +
                 comment_lines("Start it on every node with:") +
                 (builder.job.stack.expandable_segments
                      ? fmt::format("#   export {}={}\n", kAllocatorVariable, kExpandableSegments)
                      : "") +
                 comment_lines("  " + torchrun_command(builder.job) +
                               " -m torchtitan.train --job.config_file job.toml") +
                 toml_text(config) + builder.scenario_hint();
}

}  // namespace rehearse
