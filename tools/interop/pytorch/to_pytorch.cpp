#include "tools/interop/launch/python_module.hpp"
#include "tools/io/scenario/value_types.hpp"

namespace rehearse {

void write_pytorch(ExportBuilder& builder) {
  builder.require_support();
  // PyTorch's hook for it insists on NCCL.
  builder.require(builder.strategy.gradient_precision != Precision::bf16 ||
                      kind_of(builder.cluster) == DeviceKind::gpu,
                  "strategy.gradient_precision", "bf16 gradients between CPUs", "remove it");
  if (!builder.has_text()) return;
  Json constants = plan_constants(builder);
  if (builder.workload.model.layer_stack != nullptr) {
    // As Transformers names them. PyTorch's own kernel is FlashAttention 2.
    constexpr Table<AttentionKernel, std::string_view> kKernels{
        {"eager", "sdpa", "sdpa", "flash_attention_3"}};
    const AttentionKernel kernel = builder.job.stack.attention;
    const bool needs_cudnn = kernel == AttentionKernel::flash3 &&
                             accelerator_of(builder.cluster).architecture != "hopper";
    constants["HAS_OWN_LAYERS"] = has_own_layers(builder.job);
    constants["ATTENTION"] = needs_cudnn ? "sdpa" : kKernels[kernel];
    if (kernel == AttentionKernel::flash3 && !needs_cudnn)
      builder.need_and_note(
          "FlashAttention 3, which the prediction is for. Without it, add "
          "`--set workload.software.attention=flash2`.");
  }
  if (const Finetune& finetune = builder.workload.finetune;
      finetune.method != FinetuneMethod::full) {
    constants.update({{"METHOD", name_of(finetune.method)},
                      {"LORA_RANK", finetune.rank},
                      {"LORA_DROPOUT", finetune.dropout},
                      {"LORA_TARGETS", finetune.targets.values == Finetune{}.targets.values
                                           ? Json("all-linear")
                                           : names_set_in(finetune.targets)}});
  }
  if (builder.workload.model.vision)
    constants["FREEZE_VISION_TOWER"] = builder.workload.vision_tower == TowerTraining::frozen;
  std::vector<std::string>& packages = builder.start.packages;
  packages = kernel_packages(builder.job);
  const FinetuneMethod method = builder.workload.finetune.method;
  if (method != FinetuneMethod::full) packages.insert(packages.end(), {"transformers", "peft"});
  if (method == FinetuneMethod::qlora || builder.workload.optimizer == Optimizer::adam_8bit)
    packages.emplace_back("bitsandbytes");
  write_training_module(builder, "pytorch", constants);
}

void write_torchrec(ExportBuilder& builder) {
  builder.require_support();
  builder.require(!builder.job.stack.compiled, "workload.software.compiled", "a compiled model",
                  "remove it");
  if (!builder.has_text()) return;
  builder.start.packages = {"torchrec"};
  Json constants = plan_constants(builder);
  for (const EmbeddingTables& its : builder.workload.model.recommender()->tables)
    constants["TABLES"].push_back(
        {{"count", its.count}, {"rows", its.rows}, {"dim", its.dim}, {"lookups", its.lookups}});
  if (const MemoryReport& memory = builder.plan.memory; memory.tables_on_host > Bytes{})
    constants["CACHE_LOAD_FACTOR"] = memory.cached_share;
  write_training_module(builder, "torchrec", constants);
}

}  // namespace rehearse
