#include <boost/algorithm/string.hpp>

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
      workload_["task"] = name_of(normalised(task->text) == "ipo" ? Task::dpo : read_task(*task));
    }
    read_length("sequence_len", 512, is_on("sample_packing"));
    read_batch("micro_batch_size", 1);
    read_epochs("num_epochs", 1);
    if (at("gradient_accumulation_steps") == nullptr && at("batch_size") != nullptr)
      job_.samples_per_replica = count("batch_size");
    read_adapter();
    read_optimizer("optimizer");
    read_kernels();
    read_recompute();
    read_sharding();
    read_precision();
    return std::move(*this).done("axolotl");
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
    if (word_at("load_in_8bit") == "true")
      job_.assumed.emplace_back("16-bit weights, since 8-bit ones are not modelled");
  }

  void read_kernels() {
    Json& software = workload_["software"];
    bool cuts_loss = false;
    if (const Node* plugins = at("plugins")) {
      const auto is_cut = [](const Node& its) {
        return its.text.ends_with("CutCrossEntropyPlugin");
      };
      cuts_loss =
          std::ranges::any_of(plugins->children, is_cut) && word("cut_cross_entropy") != "false";
      if (std::ranges::all_of(plugins->children, [&](const Node& its) {
            return is_cut(its) || its.text.ends_with("LigerPlugin");
          }))
        mark_read("plugins");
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
    for (const char* usual : {"flash_attention", "sdp_attention"}) mark_read(usual);
  }

  void read_recompute() {
    const bool offloads = word_at("gradient_checkpointing").starts_with("offload");
    strategy_["recompute"] = offloads || is_on("gradient_checkpointing") ? "full" : "none";
  }

  /// The Trainer's `fsdp`: a list of options, or their names with spaces between.
  void read_fsdp_options() {
    // The levels come first, in the order of FSDP's own numbers.
    constexpr auto kOptions = spelled("full_shard", "shard_grad_op", "no_shard", "hybrid_shard",
                                      "hybrid_shard_zero2", "offload", "auto_wrap");
    std::vector<Node> options;
    if (const Node* given = find("fsdp"); given != nullptr && given->is_scalar()) {
      std::vector<std::string> words;
      boost::split(words, given->text, boost::is_space(), boost::token_compress_on);
      for (const std::string& text : words) options.emplace_back(*given).text = text;
    } else if (given != nullptr) {
      options = given->children;
    }
    if (options.empty() && at("fsdp_config") == nullptr) return;
    std::size_t level = 0;
    for (Node& option : options) {
      option.key = "fsdp";
      const std::size_t index = read_choice(option, kOptions);
      if (index < kFsdpLevels.size()) level = index;
      if (kOptions.at(index) == "offload") strategy_["offload"] = {"optimizer", "parameters"};
    }
    read_fsdp(level);
  }

  void read_sharding() {
    read_deepspeed("deepspeed");
    read_fsdp_options();
    if (const auto tensor = count("tensor_parallel_size")) strategy_["tensor"] = *tensor;
    const auto context = count("context_parallel_size");
    if (context) strategy_["context"] = *context;
    const auto shards = count("dp_shard_size");
    if (count("dp_replicate_size") > 1 && shards)
      strategy_["shard_group"] = *shards * context.value_or(1);
  }

  /// It loads the model in 16 bits, and only DeepSpeed and FSDP 1 then keep an fp32 copy.
  void read_precision() {
    const bool bf16 = word_at("bf16").empty() || word_at("bf16") == "auto"
                          ? at("bf16") != nullptr || word_at("fp16") != "true"
                          : is_on("bf16");
    const bool fp16 = is_on("fp16");
    const bool tf32 = word("tf32") != "auto" && is_on("tf32");
    mark_read("bf16");
    workload_["precision"] = bf16 ? "bf16" : fp16 ? "fp16" : tf32 ? "tf32" : "fp32";
    const bool is_second = word("fsdp_version") == "2" ||
                           word_at("fsdp_config.fsdp_version") == "2" ||
                           word_at("fsdp_config.version") == "2";
    const bool has_copy =
        at("deepspeed") != nullptr || (strategy_["sharding"] != "none" && !is_second);
    if (bf16 && !has_copy && !workload_.contains("finetune")) workload_["weights"] = "pure";
  }
};

}  // namespace

Imported from_axolotl(const Node& config, const Catalog& catalog) {
  return AxolotlImport(config, catalog).run();
}

}  // namespace rehearse
