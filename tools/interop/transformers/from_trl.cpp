#include "tools/interop/transformers/trainer_import.hpp"
#include "tools/io/document/fields.hpp"
#include "tools/io/document/quantities.hpp"

namespace rehearse {
namespace {

/// With the defaults of TRL 1.10, whose arguments the alignment handbook's recipes have too.
class TrlImport : TrainerImport {
 public:
  TrlImport(const Node& config, const Catalog& catalog) : TrainerImport(config, catalog) {}

  Imported run() && {
    read_model("model_name_or_path");
    const bool is_grpo = word_at("trl_command") == "grpo" ||
                         (at("trl_command") == nullptr &&
                          (at("num_generations") != nullptr || at("reward_funcs") != nullptr));
    if (!is_grpo) read_offline_task();
    read_batch("per_device_train_batch_size", 8);
    if (is_grpo) read_grpo();
    read_epochs("num_train_epochs", 3);
    read_intervals("max_eval_samples");
    note_images({});
    read_adapters();
    read_quantized_base();
    read_optimizer("optim");
    read_attention("attn_implementation");
    read_loss();
    if (is_on("torch_compile")) workload_["software"]["compiled"] = true;
    const bool recomputes =
        at("gradient_checkpointing") == nullptr || is_on("gradient_checkpointing");
    strategy_["recompute"] = recomputes ? "full" : "none";
    if (is_on("activation_offloading")) add_offload("activations");
    read_sharding();
    if (const auto processes = count("num_processes")) job_.devices = processes;
    job_.nodes = count("num_machines");
    read_precision();
    return std::move(*this).finish("trl");
  }

 private:
  void read_offline_task() {
    read_task();
    const bool is_older = at("max_length") == nullptr && at("max_seq_length") != nullptr;
    if (config_.find("max_length") != nullptr && at("max_length") == nullptr)
      job_.unmapped.push_back({"max_length=null", config_.locate("max_length"), "length"});
    read_length(is_older ? "max_seq_length" : "max_length", 1024, is_on("packing"));
  }

  /// After the batch, which becomes that of a generation.
  void read_grpo() {
    mark_read("trl_command");
    workload_["task"] = "grpo";
    const bool uses_vllm = is_on("use_vllm");
    Json& generation = workload_["generation"] = {
        {"samples_per_prompt", count("num_generations").value_or(8)},
        {"max_response_len", count("max_completion_length").value_or(512)},
        {"engine", uses_vllm ? "vllm" : "transformers"}};
    if (const auto most = count("max_prompt_length")) generation["max_prompt_len"] = *most;
    job_.assumed.emplace_back(
        "usual lengths; give `prompt_len` and `response_len` under `workload.generation`");
    const Count accumulated = count("gradient_accumulation_steps").value_or(1);
    const Count passes = count("steps_per_generation").value_or(accumulated);
    if (passes % accumulated != 0) leave_out("steps_per_generation", "batch");
    const Count updates = std::max<Count>(1, passes / accumulated);
    *job_.samples_per_replica *= updates;
    if (workload_.contains("steps"))
      workload_["steps"] = ceil_div(workload_["steps"].get<Count>(), updates);
    const Node* beta = find("beta");
    workload_["rl"] = {{"updates", updates},
                       {"reference_model", beta != nullptr && read_number(*beta, 0, 1e9) > 0}};
    if (count("num_iterations") > 1) leave_out("num_iterations", "unmodelled");
    for (const char* key :
         {"reward_funcs", "reward_weights", "temperature", "top_p", "top_k", "epsilon",
          "epsilon_high", "loss_type", "scale_rewards", "mask_truncated_completions",
          "log_completions", "system_prompt", "dataset_prompt_column", "vllm_max_model_length"})
      ignore(key);
    const std::string mode = word("vllm_mode");
    if (!uses_vllm) return;
    if (mode == "server") leave_out("vllm_mode", "unmodelled");
    if (is_on("vllm_enable_sleep_mode")) workload_["generation"]["sleep"] = true;
    const Node* share = find("vllm_gpu_memory_utilization");
    strategy_["generation"] = {
        {"tensor", count("vllm_tensor_parallel_size").value_or(1)},
        {"memory", share != nullptr ? read_number(*share, 0.01, 0.99) : 0.3}};
  }

  /// The script that a recipe is given to decides, and only some keys tell which that is.
  void read_task() {
    const std::string command = word("trl_command");
    const Node* loss = at("loss_type");
    const bool has_pairs = at("beta") != nullptr || at("max_prompt_length") != nullptr ||
                           (loss != nullptr && !loss->text.ends_with("nll") && loss->text != "dft");
    if (command == "sft" || (command.empty() && !has_pairs)) return;
    workload_["task"] = "dpo";
    if (const std::string folder = word_at("output_dir");
        command.empty() &&
        (folder.find("orpo") != std::string::npos || folder.find("kto") != std::string::npos))
      leave_out("output_dir", "task");
    if (command.empty())
      job_.assumed.emplace_back(
          "DPO, from its `beta`, `max_prompt_length` or `loss_type`; ORPO and KTO are not "
          "modelled");
  }

  void read_adapters() {
    if (!is_on("use_peft")) return;
    workload_["finetune"] = {{"method", is_on("load_in_4bit") ? "qlora" : "lora"},
                             {"rank", count("lora_r").value_or(16)}};
    if (at("lora_dropout") == nullptr) workload_["finetune"]["dropout"] = 0.05;
    read_adapter_dropout();
    if (at("lora_target_modules") != nullptr) return read_targets("lora_target_modules");
    workload_["finetune"]["targets"] = {"q_proj", "v_proj"};
    job_.assumed.emplace_back(
        "adapters on `q_proj` and `v_proj`, as PEFT has them for most models");
  }

  void read_loss() {
    const bool is_dpo = workload_.contains("task");
    if (is_on("use_liger_kernel")) {
      workload_["software"].update({{"fused_kernels", true}, {"loss", is_dpo ? "plain" : "fused"}});
    } else if (word_at("loss_type") == "chunkednll") {
      mark_read("loss_type");
      workload_["software"]["loss"] = "chunked";
    } else if (!is_dpo && at("loss_type") == nullptr) {
      job_.assumed.emplace_back(
          "a plain loss; `chunked_nll`, the default of TRL 1.10, needs less memory");
    }
  }

  void read_precision() {
    const bool fp16 = is_on("fp16");
    const bool bf16 = at("bf16") != nullptr ? is_on("bf16") : !fp16;
    const bool tf32 = is_on("tf32");
    const std::string older = word("torch_dtype");
    const std::string type = older.empty() ? word("dtype") : older;
    const bool loads_bf16 = type == "bfloat16" || type == "auto";
    workload_["precision"] = fp16 ? "fp16" : bf16 || loads_bf16 ? "bf16" : tf32 ? "tf32" : "fp32";
    // DeepSpeed and FSDP keep an fp32 copy of their own.
    if (loads_bf16 && !fp16 && !workload_.contains("finetune") &&
        strategy_.value("sharding", "") == "none" && at("deepspeed") == nullptr)
      workload_["weights"] = "pure";
  }
};

}  // namespace

Imported from_trl(const Node& config, const Catalog& catalog) {
  return TrlImport(config, catalog).run();
}

}  // namespace rehearse
