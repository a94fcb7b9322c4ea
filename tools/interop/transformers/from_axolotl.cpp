#include "tools/interop/launch/unread_settings.hpp"
#include "tools/interop/transformers/trainer_import.hpp"
#include "tools/io/document/fields.hpp"
#include "tools/io/document/quantities.hpp"
#include "tools/io/scenario/workload_keys.hpp"

namespace rehearse {
namespace {

/// With the defaults of Axolotl 0.18.
class AxolotlImport : TrainerImport {
 public:
  AxolotlImport(const Node& config, const Catalog& catalog) : TrainerImport(config, catalog) {}

  Imported run() && {
    read_model("base_model");
    if (const Node* task = find("rl")) {
      refuse_unmodelled(*task, spelled("kto", "orpo", "simpo"), "`dpo` and `ipo`");
      workload_["task"] =
          name_of(normalised(task->text) == "ipo" ? Task::dpo : read_offline_task(*task));
    }
    read_length("sequence_len", 512, is_on("sample_packing"));
    read_batch("micro_batch_size", 1);
    read_epochs("num_epochs", 1);
    if (at("gradient_accumulation_steps") == nullptr && at("batch_size") != nullptr)
      job_.samples_per_replica = count("batch_size");
    read_intervals("val_set_size");
    if (word_at("model_type").ends_with("classification")) leave_out("model_type", "task");
    note_images({"processor_type", "image_size"});
    read_adapter();
    read_quantized_base();
    read_optimizer("optimizer");
    read_kernels();
    read_recompute();
    read_parallelism();
    read_precision();
    if (const std::string ids = word("gpu_ids"); !ids.empty() && ids != "all")
      job_.devices = job_.devices_per_node = std::ranges::count(ids, ',') + 1;
    return std::move(*this).finish("axolotl");
  }

 private:
  void read_adapter() {
    const Node* adapter = find("adapter");
    if (adapter == nullptr) return;
    const bool is_gptq = is_on("gptq");
    const bool is_qlora = read_choice(*adapter, spelled("lora", "qlora")) == 1;
    const bool has_four_bits = is_on("load_in_4bit") || is_qlora || is_gptq;
    workload_["finetune"] = {{"method", has_four_bits ? "qlora" : "lora"}};
    if (const auto rank = count("lora_r")) workload_["finetune"]["rank"] = *rank;
    read_adapter_dropout();
    if (is_gptq) workload_["finetune"]["quantization"] = "gptq";
    if (is_on("lora_target_linear")) {
      mark_read("lora_target_modules");
    } else {
      read_targets("lora_target_modules");
    }
  }

  void read_kernels() {
    Json& software = workload_["software"];
    bool cuts_loss = false;
    if (const Node* plugins = at("plugins")) {
      mark_read("plugins");
      for (const Node& plugin : plugins->children) {
        if (plugin.text.ends_with("CutCrossEntropyPlugin")) {
          cuts_loss = word("cut_cross_entropy") != "false";
        } else if (!plugin.text.ends_with("LigerPlugin")) {
          report_unread(job_, "axolotl", {plugin.text, "true", plugin.text, plugin.at});
        }
      }
    }
    if (is_on("chunked_cross_entropy")) software["loss"] = "chunked";
    if (is_on("liger_fused_linear_cross_entropy") || cuts_loss) software["loss"] = "fused";
    for (const char* kernel :
         {"liger_rms_norm", "liger_layer_norm", "liger_glu_activation", "liger_rope"}) {
      if (is_on(kernel)) software["fused_kernels"] = true;
    }
    if (word_at("torch_compile") == "auto" ? !word("torch_compile").empty()
                                           : is_on("torch_compile"))
      software["compiled"] = true;
    read_attention("attn_implementation");
    if (is_on("eager_attention")) software["attention"] = "unfused";
    for (const char* usual : {"flash_attention", "sdp_attention"}) mark_read(usual);
  }

  void read_recompute() {
    const std::string older = word_at("gradient_checkpointing");
    const bool offloads = older.starts_with("offload");
    strategy_["recompute"] = offloads || is_on("gradient_checkpointing") ? "full" : "none";
    if (older == "offloaddisk") return leave_out("gradient_checkpointing", "offload");
    const std::string newer = word_at("activation_offloading");
    if (older != "offload" && newer != "true" && newer != "legacy") return;
    add_offload("activations");
    for (const char* key : {"gradient_checkpointing", "activation_offloading"}) mark_read(key);
  }

  void read_parallelism() {
    read_deepspeed("deepspeed");
    const Node* config = at("fsdp_config");
    if (const auto level = read_fsdp_options(); level || config != nullptr)
      read_fsdp(level.value_or(0));
    if (is_on("use_ray")) job_.devices = count("ray_num_workers").value_or(1);
    const auto older = count("sequence_parallel_degree");
    const Count context = count("context_parallel_size").value_or(older.value_or(1));
    // The ranks of an expert group take different samples, so they are replicas here.
    const Count experts = count("expert_parallel_size").value_or(1);
    auto shards = count("dp_shard_size");
    if (shards) shards = std::min(*shards * experts, kMaxDevices);
    set_degrees(count("tensor_parallel_size").value_or(1), context, shards,
                count("dp_replicate_size"));
    if (experts == 1) return;
    strategy_["expert"] = experts;
    if (!shards) job_.least_devices = std::min(job_.least_devices * experts, kMaxDevices);
  }

  /// It loads the model in 16 bits, and only DeepSpeed and FSDP 1 then keep an fp32 copy.
  void read_precision() {
    const bool is_auto = word_at("bf16").empty() || word_at("bf16") == "auto";
    const bool loads_bf16 = is_on("bfloat16");
    const bool loads_fp16 = is_on("float16");
    const bool mixes_fp16 = is_on("fp16");
    const bool bf16 =
        loads_bf16 || (is_auto ? at("bf16") != nullptr || !mixes_fp16 : is_on("bf16"));
    const bool fp16 = mixes_fp16 || loads_fp16;
    const bool tf32 = word("tf32") != "auto" && is_on("tf32");
    mark_read("bf16");
    workload_["precision"] = bf16 ? "bf16" : fp16 ? "fp16" : tf32 ? "tf32" : "fp32";
    if (is_on("fp8")) workload_["precision"] = "fp8";
    // Transformers then widens the weights as it loads them.
    if (is_on("model_quantization_config_kwargs.dequantize")) ignore("model_quantization_config");
    const bool is_second = word("fsdp_version") == "2" ||
                           word_at("fsdp_config.fsdp_version") == "2" ||
                           word_at("fsdp_config.version") == "2";
    const bool has_copy =
        at("deepspeed") != nullptr || (strategy_["sharding"] != "none" && !is_second);
    if ((bf16 || (loads_fp16 && !mixes_fp16)) && !has_copy && !workload_.contains("finetune"))
      workload_["weights"] = "pure";
  }
};

}  // namespace

Imported from_axolotl(const Node& config, const Catalog& catalog) {
  return AxolotlImport(config, catalog).run();
}

}  // namespace rehearse
