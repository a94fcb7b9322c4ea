#include "tools/interop/trainer_settings.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "tools/interop/targets.hpp"

namespace rehearse {
namespace {

bool uses_trainer(const Job& job) { return job.stack.framework->library == Library::transformers; }

bool runs_in_trainer(const Result& plan) { return runs_with(plan, Target::transformers); }

std::vector<std::string> batch_settings(const Job& job) {
  return {fmt::format("per_device_train_batch_size: {}", job.strategy.micro_batch),
          fmt::format("gradient_accumulation_steps: {}", micro_batch_count(job)),
          fmt::format("gradient_checkpointing: {}", checkpoints_layers(job.strategy))};
}

std::vector<std::string> all_trainer_settings(const Job& job) {
  std::vector<std::string> settings = batch_settings(job);
  const auto add = [&](bool holds, std::string setting) {
    if (holds) settings.push_back(std::move(setting));
  };
  const Strategy& strategy = job.strategy;
  const FinetuneMethod method = job.workload->finetune.method;
  add(job.stack.loss == Loss::fused, "use_liger_kernel: true");
  add(method == FinetuneMethod::lora, "LoRA with PEFT");
  add(method == FinetuneMethod::qlora, "QLoRA with load_in_4bit: true");
  if (uses_deepspeed(job)) {
    add(true, fmt::format("zero_stage: {}", static_cast<int>(strategy.sharding)));
    add(strategy.offload[Offload::optimizer], "offload_optimizer_device: cpu");
    add(strategy.offload[Offload::parameters], "offload_param_device: cpu");
  } else {
    add(strategy.sharding != Sharding::none, "distributed_type: FSDP");
    add(strategy.sharding == Sharding::full, "fsdp_reshard_after_forward: true");
    add(offloads(strategy), "fsdp_offload_params: true");
  }
  return settings;
}

}  // namespace

std::vector<std::string> trainer_settings(const Result& plan) {
  return runs_in_trainer(plan) ? batch_settings(plan.job) : std::vector<std::string>{};
}

std::vector<std::string> trainer_changes(const Job& from, const Result& to) {
  if (!uses_trainer(from) || !runs_in_trainer(to)) return {};
  const std::vector<std::string> before = all_trainer_settings(from);
  std::vector<std::string> changes = all_trainer_settings(to.job);
  std::erase_if(changes,
                [&](const std::string& its) { return std::ranges::count(before, its) > 0; });
  return changes;
}

bool could_use_liger(const Job& job) {
  const Model& model = job.workload->model;
  return uses_trainer(job) && kind_of(*job.cluster) == DeviceKind::gpu &&
         (kind_of(model) == ModelKind::decoder || job.workload->images > 0) &&
         predicts_tokens(model) && job.workload->task == Task::language_modeling &&
         job.stack.loss != Loss::fused &&
         serves_family(job.stack.framework->fuses_loss_of, model.details.family);
}

Change with_liger() {
  return Change("workload.software.loss", "fused") +
         Change("workload.software.fused_kernels", true);
}

}  // namespace rehearse
