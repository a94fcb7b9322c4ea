#include "tools/interop/transformers/trainer_import.hpp"
#include "tools/io/document/fields.hpp"
#include "tools/io/document/quantities.hpp"
#include "tools/io/scenario/workload_keys.hpp"

namespace rehearse {
namespace {

/// With the defaults of LLaMA-Factory 0.9.6.
class LlamaFactoryImport : TrainerImport {
 public:
  LlamaFactoryImport(const Node& config, const Catalog& catalog) : TrainerImport(config, catalog) {}

  Imported run() && {
    if (at("stage") == nullptr && at("finetuning_type") == nullptr)
      fail(config_.locate("model_name_or_path"),
           "this is no training configuration of LLaMA-Factory: it has no `stage` or "
           "`finetuning_type`",
           "give one, or write the job as a scenario with `library: transformers`");
    read_model("model_name_or_path");
    if (!is_on("do_train")) {
      leave_out("do_train", "no_training");
      for (const char* key : {"do_predict", "do_eval"}) {
        if (is_on(key)) leave_out(key, "no_training");
      }
    }
    const std::string stage = word("stage");
    if (!stage.empty() && stage != "sft" && stage != "pt") {
      refuse_unmodelled(*at("stage"), spelled("rm", "kto"), "`sft`, `pt` and `dpo`");
      workload_["task"] = name_of(read_offline_task(*at("stage")));
    }
    const bool packs = at("packing") != nullptr ? is_on("packing") : stage == "pt";
    read_length("cutoff_len", 2048, is_on("neat_packing") || packs);
    // Only neat packing keeps the samples of a sequence from attending to each other.
    if (workload_.contains("packing") && !is_on("neat_packing"))
      workload_["mean_seq_len"] = workload_["seq_len"];
    read_batch("per_device_train_batch_size", 8);
    read_epochs("num_train_epochs", 3);
    read_intervals("val_size");
    note_images({"image_max_pixels", "video_max_pixels", "freeze_vision_tower"});
    read_method();
    read_quantized_base();
    read_precision();
    read_optimizer("optim");
    read_attention("flash_attn");
    if (is_on("enable_liger_kernel") || is_on("use_liger_kernel"))
      workload_["software"].update(
          {{"fused_kernels", true}, {"loss", workload_.contains("task") ? "plain" : "fused"}});
    if (is_on("torch_compile")) workload_["software"]["compiled"] = true;
    // It checkpoints unless told not to, whatever the Trainer's own key says.
    const bool is_asked_for = is_on("gradient_checkpointing");
    strategy_["recompute"] =
        is_on("disable_gradient_checkpointing") && !is_asked_for ? "none" : "full";
    if (is_on("use_unsloth_gc")) add_offload("activations");
    read_sharding();
    if (const auto workers = count("ray_num_workers")) job_.devices = workers;
    return std::move(*this).finish("llama-factory");
  }

 private:
  void read_method() {
    const Node* type = find("finetuning_type");
    if (type != nullptr) refuse_unmodelled(*type, spelled("freeze", "oft"), "`lora` and `full`");
    if (type != nullptr && read_choice(*type, spelled("lora", "full")) == 1) return;
    const bool has_four_bits = word_at("quantization_bit") == "4";
    workload_["finetune"] = {{"method", has_four_bits ? "qlora" : "lora"},
                             {"rank", count("lora_rank").value_or(8)}};
    read_targets("lora_target");
    read_adapter_dropout();
    if (!has_four_bits) return;
    mark_read("quantization_bit");
    if (const std::string method = word_at("quantization_method");
        method == "bnb" || method == "bitsandbytes")
      mark_read("quantization_method");
  }

  void read_precision() {
    const bool is_pure = is_on("pure_bf16");
    const bool fp16 = is_on("fp16");
    const bool tf32 = is_on("tf32");
    workload_["precision"] = is_on("bf16") || is_pure ? "bf16"
                             : fp16                   ? "fp16"
                             : tf32                   ? "tf32"
                                                      : "fp32";
    if (is_on("fp8")) workload_["precision"] = "fp8";
    if (is_pure) workload_["weights"] = "pure";
  }
};

}  // namespace

Imported from_llama_factory(const Node& config, const Catalog& catalog) {
  return LlamaFactoryImport(config, catalog).run();
}

}  // namespace rehearse
