#include "tools/interop/transformers/trainer_import.hpp"
#include "tools/io/document/fields.hpp"
#include "tools/io/document/quantities.hpp"

namespace rehearse {
namespace {

/// With the defaults of LLaMA-Factory 0.9.6, in `v1/config/`.
class LlamaFactoryV1Import : TrainerImport {
 public:
  LlamaFactoryV1Import(const Node& config, const Catalog& catalog)
      : TrainerImport(config, catalog) {}

  Imported run() && {
    read_model("model");
    // Only the command says that it is DPO.
    if (word_at("train_dataset").find("dpo") != std::string::npos || at("pref_loss") != nullptr) {
      workload_["task"] = "dpo";
      job_.assumed.emplace_back("DPO, from its data or its `pref_loss`");
    }
    read_length("cutoff_len", 2048, false);
    read_batch("micro_batch_size", 1);
    if (const auto batch = count("global_batch_size")) workload_["global_batch"] = *batch;
    read_epochs("num_train_epochs", 3);
    read_intervals("val_size");
    note_images({});
    read_adapters();
    read_quantized_base();
    read_optimizer("optim_config.name");
    read_attention("flash_attn");
    workload_["precision"] = is_on_by_default("bf16") ? "bf16" : "fp32";
    strategy_["recompute"] = is_on_by_default("enable_activation_checkpointing") ? "full" : "none";
    if (word_at("kernel_config.name") == "ligerkernel") {
      mark_read("kernel_config.name");
      workload_["software"]["fused_kernels"] = true;
    }
    read_distribution();
    return std::move(*this).finish("llama-factory-v1");
  }

 private:
  bool is_on_by_default(const std::string& key) { return at(key) == nullptr || is_on(key); }

  void read_adapters() {
    const Node* name = find("peft_config.name");
    if (name == nullptr) return;
    refuse_unmodelled(*name, spelled("freeze"), "`lora` and full training");
    read_choice(*name, spelled("lora"));
    const bool has_four_bits = word_at("quant_config.quantization_bit") == "4";
    workload_["finetune"] = {{"method", has_four_bits ? "qlora" : "lora"},
                             {"rank", count("peft_config.r").value_or(8)}};
    read_targets("peft_config.target_modules");
    read_adapter_dropout("peft_config.lora_dropout");
    if (has_four_bits) mark_read("quant_config");
  }

  void read_distribution() {
    const std::string name = word_at("dist_config.name");
    if (name == "deepspeed") read_deepspeed("dist_config.config_file");
    if (name == "fsdp2") strategy_["sharding"] = "full";
    if (name == "deepspeed" || name == "fsdp2") mark_read("dist_config.name");
    const auto degree = [&](const std::string& key) {
      const auto inner = count("dist_config." + key);
      return inner ? inner : count(key);
    };
    const Count context = degree("cp_size").value_or(1);
    if (context > 1)
      job_.assumed.emplace_back("Ulysses sequence parallelism is timed as context parallelism");
    set_degrees(1, context, std::nullopt, std::nullopt);
  }
};

}  // namespace

Imported from_llama_factory_v1(const Node& config, const Catalog& catalog) {
  return LlamaFactoryV1Import(config, catalog).run();
}

}  // namespace rehearse
