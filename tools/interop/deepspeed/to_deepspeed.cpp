#include <fmt/format.h>

#include "tools/interop/launch/export_builder.hpp"
#include "tools/io/document/document_writer.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

/// What the training script has to do, since the file cannot.
void add_script_notes(ExportBuilder& builder) {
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
  if (builder.job.stack.fused_kernels)
    steps.emplace_back(
        "use fused kernels for norms and activations, or set `workload.software.fused_kernels` to "
        "false here");
  if (builder.job.stack.compiled) steps.emplace_back("compile the engine");
  if (const auto length = step_count(workload))
    steps.push_back(fmt::format("stop after {:.0f} steps", *length));
  steps.emplace_back("set the learning rate");
  builder.notes.push_back(fmt::format("This is for {}, on {} of {}. Your script has to: {}.",
                                      builder.software, plural(node_count(builder.cluster), "node"),
                                      plural(builder.devices_per_node(), "GPU"),
                                      fmt::join(steps, "; ")));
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
  const Precision sent = strategy.gradient_precision;

  Json config{{"train_batch_size", builder.workload.global_batch},
              {"train_micro_batch_size_per_gpu", strategy.micro_batch},
              {"gradient_accumulation_steps", micro_batch_count(builder.job)},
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
  add_script_notes(builder);
  builder.start = {"ds_config.json",
                   builder.torchrun() + " train.py --deepspeed_config ds_config.json"};
  builder.text = json_text(config, true);
}

}  // namespace rehearse
