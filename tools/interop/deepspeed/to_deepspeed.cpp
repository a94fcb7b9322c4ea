#include <fmt/format.h>

#include "tools/interop/launch/export_builder.hpp"
#include "tools/io/document/document_writer.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

/// What the training script has to do, since the file cannot.
void add_script_needs(ExportBuilder& builder) {
  const Workload& workload = builder.workload;
  std::vector<std::string> steps;
  if (has_tokens(workload.model)) {
    steps.push_back(fmt::format("use sequences of {} tokens and {} attention", workload.seq_len,
                                name_of(builder.job.stack.attention)));
  }
  if (builder.strategy.recompute == Recompute::full)
    steps.emplace_back("turn on gradient checkpointing, which the file only tunes");
  if (workload.finetune.method != FinetuneMethod::full)
    steps.push_back(fmt::format("add the {} adapters of rank {}", name_of(workload.finetune.method),
                                workload.finetune.rank));
  if (builder.strategy.sharding == Sharding::full &&
      builder.strategy.shard_group < replica_count(builder.strategy))
    steps.emplace_back("build the model under `deepspeed.zero.MiCS_Init`");
  if (builder.job.stack.compiled) steps.emplace_back("compile the engine");
  if (const auto length = step_count(workload))
    steps.push_back(fmt::format("stop after {:.0f} steps", *length));
  steps.push_back(fmt::format(
      "call `save_checkpoint` every {} and at the end, and `load_checkpoint` at the start",
      plural(builder.save_steps(), "step")));
  steps.emplace_back("set the learning rate");
  builder.needs.push_back(fmt::format("A train.py for {}, on {} of {}. It has to: {}.",
                                      builder.software, plural(node_count(builder.cluster), "node"),
                                      plural(builder.devices_per_node(), "GPU"),
                                      fmt::join(steps, "; ")));
  need_assumed_model(builder);
  builder.saving =
      "DeepSpeed saves only when your program tells it to, and stops unless it has the planned "
      "replicas.";
}

}  // namespace

Json zero_section(const Strategy& strategy) {
  Json zero{{"stage", static_cast<int>(strategy.sharding)},
            {"overlap_comm", strategy.overlap_gradients}};
  if (strategy.sharding == Sharding::full && strategy.shard_group < replica_count(strategy))
    zero["mics_shard_size"] = strategy.shard_group;
  const Json on_host{{"device", "cpu"}, {"pin_memory", true}};
  if (strategy.offload[Offload::optimizer]) zero["offload_optimizer"] = on_host;
  if (strategy.offload[Offload::parameters]) zero["offload_param"] = on_host;
  return zero;
}

void write_deepspeed(ExportBuilder& builder) {
  const Strategy& strategy = builder.strategy;
  const Precision precision = builder.job.stack.precision;
  builder.require_support();
  if (!builder.has_text()) return;
  const Precision sent = strategy.gradient_precision;

  Json config{{"train_batch_size", builder.workload.global_batch},
              {"train_micro_batch_size_per_gpu", strategy.micro_batch},
              {"gradient_accumulation_steps", micro_batch_count(builder.job)},
              {"gradient_clipping", 1.0},
              {"bf16", {{"enabled", precision == Precision::bf16}}},
              {"fp16", {{"enabled", precision == Precision::fp16}}},
              {"communication_data_type", name_of(sent)}};
  const Optimizer optimizer = builder.workload.optimizer;
  constexpr Table<Optimizer, std::string_view> kTypes{
      {"SGD", "SGD", "Adagrad", "", "AdamW", "", "", "Lamb", ""}};
  config["optimizer"] = {
      {"type", kTypes[optimizer]},
      {"params", optimizer == Optimizer::momentum ? Json{{"momentum", 0.9}} : Json::object()}};
  if (optimizer != Optimizer::adam && strategy.sharding != Sharding::none)
    config["zero_allow_untested_optimizer"] = true;
  config["zero_optimization"] = zero_section(strategy);
  if (strategy.tensor > 1) config["tensor_parallel"] = {{"autotp_size", strategy.tensor}};
  if (strategy.recompute == Recompute::full)
    config["activation_checkpointing"] = {{"partition_activations", false}};
  add_script_needs(builder);
  builder.text = json_text(config, true);
  builder.start.add_file("ds_config.json", builder.text);
  builder.start.last_arguments = R"(--deepspeed_config "$JOB_FOLDER/ds_config.json")";
  builder.start.packages = {framework_package(builder.job), "deepspeed"};
  builder.need_setup();
  if (builder.purpose == Purpose::file && builder.job.stack.expandable_segments)
    builder.needs.push_back(
        fmt::format("{}={} in the environment.", kAllocatorVariable, kExpandableSegments));
  // JSON has no comments for a header.
  if (builder.purpose == Purpose::file)
    for (const std::string& need : builder.needs) builder.notes.push_back("You supply: " + need);
}

}  // namespace rehearse
