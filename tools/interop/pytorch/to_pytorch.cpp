#include <fmt/ranges.h>

#include "tools/interop/launch/python_module.hpp"
#include "tools/io/scenario/value_types.hpp"

namespace rehearse {
namespace {

Json pytorch_constants(const ExportBuilder& builder) {
  Json constants = plan_constants(builder);
  if (kind_of(builder.cluster) == DeviceKind::gpu) constants["DEVICE"] = "cuda";
  return constants;
}

}  // namespace

void write_pytorch(ExportBuilder& builder) {
  builder.require_support();
  // PyTorch's hook for it insists on NCCL.
  builder.require(builder.strategy.gradient_precision != Precision::bf16 ||
                      kind_of(builder.cluster) == DeviceKind::gpu,
                  "strategy.gradient_precision", "bf16 gradients between CPUs", "remove it");
  Json constants = pytorch_constants(builder);
  if (builder.workload.model.layer_stack != nullptr) {
    // As Transformers names them. PyTorch's own kernel is FlashAttention 2.
    constexpr Table<AttentionKernel, std::string_view> kKernels{
        {"eager", "sdpa", "sdpa", "flash_attention_3"}};
    const AttentionKernel kernel = builder.job.stack.attention;
    const bool needs_cudnn = kernel == AttentionKernel::flash3 &&
                             accelerator_of(builder.cluster).architecture != "hopper";
    constants["ATTENTION"] = needs_cudnn ? "sdpa" : kKernels[kernel];
    if (kernel == AttentionKernel::flash3 && !needs_cudnn)
      builder.notes.emplace_back(
          "The prediction is for FlashAttention 3, which has to be installed. Without it, add "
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
  if (const auto packages = kernel_packages(builder.job); !packages.empty())
    builder.notes.push_back(
        fmt::format("The prediction needs the kernels of {}.", fmt::join(packages, " and ")));
  write_python_module(builder, "pytorch", constants, builder.torchrun() + " train.py");
}

void write_torchrec(ExportBuilder& builder) {
  builder.require_support();
  builder.require(!builder.job.stack.compiled, "workload.software.compiled", "a compiled model",
                  "remove it");
  if (!builder.errors.empty()) return;
  Json constants = pytorch_constants(builder);
  for (const EmbeddingTables& its : builder.workload.model.recommender()->tables)
    constants["TABLES"].push_back(
        {{"count", its.count}, {"rows", its.rows}, {"dim", its.dim}, {"lookups", its.lookups}});
  if (const MemoryReport& memory = builder.plan.memory; memory.tables_on_host > Bytes{})
    constants["CACHE_LOAD_FACTOR"] = memory.cached_share;
  write_python_module(builder, "torchrec", constants, builder.torchrun() + " train.py");
}

}  // namespace rehearse
