#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tools/interop/launch/python_module.hpp"
#include "tools/io/scenario/value_types.hpp"

namespace rehearse {
namespace {

/// The settings of Transformers 4.57 and 5.17, PEFT 0.18, Accelerate 1.13 and TRL 1.10.
class TrainerJob {
 public:
  explicit TrainerJob(ExportBuilder& builder)
      : builder_(builder),
        job_(builder.job),
        workload_(builder.workload),
        strategy_(builder.strategy),
        stack_(job_.stack),
        model_(*workload_.model.layer_stack),
        kind_(kind_of(workload_.model)) {}

  void check() const {
    if (generates(workload_)) check_grpo();
    const Weights weights = stack_.weights;
    const bool is_full = workload_.finetune.method == FinetuneMethod::full;
    builder_.require(
        !is_mixed(stack_.precision) || weights != Weights::master || !is_full || uses_deepspeed(),
        "workload.weights", "an fp32 master copy without DeepSpeed",
        "use `autocast` or `pure`, or `framework: deepspeed`");
    builder_.require(weights != Weights::pure || stack_.precision != Precision::fp16,
                     "workload.weights", "pure fp16, which has no loss scaling",
                     "use bf16, or `weights: autocast`");
    builder_.require(stack_.loss == Loss::plain || stack_.loss == Loss::fused,
                     "workload.software.loss", fmt::format("a {} loss", name_of(stack_.loss)),
                     "use `plain` or `fused`");
    builder_.require(stack_.loss != Loss::fused || is_causal_lm(), "workload.software.loss",
                     "a fused loss for this task", "remove it");
    builder_.require(
        !uses_liger() || (on_gpus() && (kind_ == ModelKind::decoder || has_images())),
        stack_.fused_kernels ? "workload.software.fused_kernels" : "workload.software.loss",
        "Liger's kernels but for a decoder on GPUs", "remove it");
    builder_.require(!workload_.model.details.lacks_sdpa || attention() == "eager" ||
                         attention().ends_with("attn3"),
                     "workload.software.attention", "this attention kernel for this model",
                     "remove it, or use `flash3` on Hopper");
    builder_.require(!model_.encoder || model_.predicts_tokens(), "workload.model.head",
                     "a classifier after a decoder", "use `--to pytorch`");
    builder_.require(!packs() || task() == "causal_lm", "workload.packing", "packing for this task",
                     "remove it");
    builder_.require_written(workload_.frames == 1, "workload.frames", "video",
                             "use `--to pytorch`");
    builder_.require_written(
        (kind_ != ModelKind::vision_language || (has_images() && model_.predicts_tokens())) &&
            (kind_ != ModelKind::speech || model_.encoder),
        "workload.model", "this arrangement of towers and heads", "use `--to pytorch`");
    builder_.require_written(workload_.task != Task::dpo || !has_images(), "workload.task",
                             "DPO with images", "use `--to pytorch`");
    builder_.require(workload_.optimizer != Optimizer::adam_8bit || on_gpus(), "workload.optimizer",
                     "an 8-bit optimizer without a GPU", "use adam");
    builder_.require(!uses_deepspeed() || strategy_.shard_group == replica_count(strategy_),
                     "strategy.shard_group", "a shard group",
                     "remove it, or use `framework: pytorch`");
    const Precision usual = with_defaults({}, stack_, builder_.cluster).gradient_precision;
    builder_.require(
        uses_deepspeed() || strategy_.gradient_precision == usual, "strategy.gradient_precision",
        fmt::format("gradients that are sent in other than {}", name_of(usual)), "remove it");
  }

  [[nodiscard]] StartCommand start() const {
    StartCommand start;
    start.add_file("accelerate.yaml", yaml_text(accelerate_config()));
    start.add_file("training_args.json", json_text(training_arguments(), true));
    start.add_file("model_args.json", json_text(model_arguments(), true));
    start.add_file("lora_config.json", json_text(lora_config(), true));
    if (uses_deepspeed()) start.add_file("ds_config.json", json_text(deepspeed_config(), true));
    start.add_file("train.py", python_program("transformers", constants()));
    std::vector<std::string>& lines = start.launcher;
    lines = {R"(accelerate launch --config_file "$JOB_FOLDER/accelerate.yaml")"};
    if (uses_deepspeed())
      lines.emplace_back(R"(--deepspeed_config_file "$JOB_FOLDER/ds_config.json")");
    if (node_count(builder_.cluster) > 1)
      lines.emplace_back(R"(--machine_rank "$NODE_RANK" --main_process_ip "$MASTER_ADDR")");
    lines.back() += processes() > 1 ? R"( --main_process_port "${MASTER_PORT:-29500}")" : "";
    start.program = {fmt::format(
        R"("$JOB_FOLDER/train.py" --task {} --seq_len {}{}{})", task(), workload_.seq_len,
        workload_.target_len ? fmt::format(" --target_len {}", *workload_.target_len) : "",
        packs() ? " --packing" : "")};
    start.example = example_arguments(workload_) + (task() == "speech" ? " --language english"
                                                    : task() == "grpo" ? " --reward reward.py"
                                                                       : "");
    start.packages = packages();
    return start;
  }

  void add_needs() const {
    const bool is_gptq = workload_.finetune.method == FinetuneMethod::qlora && !has_nf4();
    builder_.needs.push_back(model_need(workload_));
    if (is_gptq)
      builder_.need_and_note("As MODEL, a checkpoint that is already quantized with GPTQ.");
    builder_.needs.push_back(fmt::format(
        "DATA, a file of JSON Lines or a dataset on the Hub, with {}. {}", columns(),
        generates(workload_) ? "--reward names a Python file with TRL's kind of function `reward`, "
                               "or one of `trl.rewards`."
                             : fmt::format("Without it, the job tries a few steps on random {}.",
                                           has_media() ? "samples" : "tokens")));
    builder_.needs.push_back(fmt::format(
        "The learning rate{}. Any argument of the Trainer may follow{}.",
        workload_.length ? ""
                         : ", and --max_steps or --num_train_epochs, since the plan has no length",
        is_causal_lm() ? ", and --assistant_only_loss, to learn the assistant's turns alone" : ""));
  }

 private:
  [[nodiscard]] EngineStrategy engine() const {
    return strategy_.generation.value_or(EngineStrategy{});
  }
  [[nodiscard]] bool uses_vllm() const {
    return generates(workload_) && workload_.generation.engine == EngineKind::vllm;
  }

  /// The rules of `GRPOConfig` and of `VLLMGeneration`.
  void check_grpo() const {
    require_plain_engine(builder_);
    const Generation& asked = workload_.generation;
    builder_.require(uses_vllm() || asked.engine == EngineKind::transformers,
                     "workload.generation.engine", name_of(asked.engine),
                     "use vllm, or `--to verl`");
    builder_.require(asked.cuda_graphs || !uses_vllm(), "workload.generation.cuda_graphs",
                     "vLLM without CUDA graphs", "remove it");
    builder_.require(
        !uses_vllm() || !asked.sleep.value_or(false), "workload.generation.sleep",
        "an engine that sleeps, since it wakes with the untrained weights (TRL's issue 5312)",
        "remove it, or use `--to verl`");
    builder_.require(!engine().offload_trainer.value_or(false),
                     "strategy.generation.offload_trainer", "a trainer that waits on the host",
                     "remove it, or use `--to verl`");
    builder_.require(asked.samples_per_prompt > 1, "workload.generation.samples_per_prompt",
                     "GRPO with one response to a prompt", "use 2 or more");
    builder_.require_written(!engine().devices, "strategy.generation.devices",
                             "an engine on devices of its own", "remove it, or use `--to verl`");
    builder_.require(engine().expert.value_or(1) == 1 && !engine().max_sequences,
                     "strategy.generation",
                     "an engine with expert parallelism or a limit on its sequences",
                     "remove them, or use `--to verl`");
    builder_.require_written(
        !offloads(strategy_) && !(has_nf4() && strategy_.sharding != Sharding::none),
        "strategy.sharding", "GRPO with offload or with sharded 4-bit weights",
        "use more devices, or `--to verl`");
  }

  /// The Trainer's steps are updates.
  void add_grpo(Json& arguments) const {
    const Generation& asked = workload_.generation;
    const Count updates = workload_.rl.updates;
    arguments.update({{"num_generations", asked.samples_per_prompt},
                      {"steps_per_generation", micro_batch_count(job_) * updates},
                      {"max_completion_length", asked.longest_response()},
                      {"beta", workload_.rl.reference_model ? 0.04 : 0.0},
                      {"save_steps", builder_.save_steps() * updates},
                      {"use_vllm", uses_vllm()}});
    if (arguments.contains("max_steps"))
      arguments["max_steps"] = number_json(*step_count(workload_) * updates);
    if (!uses_vllm()) return;
    arguments.update({{"vllm_mode", "colocate"},
                      {"vllm_tensor_parallel_size", *engine().tensor},
                      {"vllm_gpu_memory_utilization", *engine().memory},
                      {"vllm_max_model_length", workload_.seq_len}});
  }

  [[nodiscard]] std::string columns() const {
    if (has_images())
      return fmt::format("`messages` and `images`, whose paths count from that file{}",
                         scales_images() ? fmt::format(". Larger images are scaled down to the "
                                                       "planned {} x {} pixels",
                                                       image_size().width, image_size().height)
                                         : "");
    static const std::map<std::string_view, std::string> kColumns{
        {"grpo", "`prompt`, and what your reward function takes"},
        {"dpo", "`prompt`, `chosen` and `rejected`"},
        {"classification", "`text` and `label`"},
        {"seq2seq", "`prompt` and `completion`"},
        {"masked_lm", "`text`"},
        {"causal_lm", "`text`, `messages`, or `prompt` and `completion`"},
        {"image_classification",
         "`image` and `label`; or a folder with one folder of images for each class. The images "
         "are not augmented"},
        {"speech", "`audio`, a recording of at most 30 s, and its `text`"}};
    return kColumns.at(task());
  }

  [[nodiscard]] std::vector<std::string> packages() const {
    std::vector<std::string> names{framework_package(job_), "transformers", "accelerate",
                                   "datasets"};
    const auto add = [&](bool is_needed, const char* name) {
      if (is_needed) names.emplace_back(name);
    };
    const bool is_quantized = workload_.finetune.method == FinetuneMethod::qlora;
    add(workload_.finetune.method != FinetuneMethod::full, "peft");
    add(has_nf4() || workload_.optimizer == Optimizer::adam_8bit, "bitsandbytes");
    add(is_quantized && !has_nf4(), "optimum gptqmodel");
    add(workload_.task != Task::language_modeling, uses_vllm() ? "'trl[vllm]'" : "trl");
    add(has_media(), kind_ == ModelKind::speech ? "soundfile soxr" : "pillow torchvision");
    std::ranges::move(kernel_packages(job_), std::back_inserter(names));
    add(uses_deepspeed(), "deepspeed");
    add(uses_liger(), "liger-kernel");
    add(attention().starts_with("kernels"), "kernels");
    return names;
  }

  [[nodiscard]] Json constants() const {
    Json constants = data_constants(builder_);
    constants.update(
        {{"PACKS", packs() ? Json(stack_.framework->packs_samples_of) : Json::array()},
         {"IMAGES", workload_.images},
         {"SCALES_IMAGES", scales_images()},
         {"TRAINS_TOWER", kind_ == ModelKind::vision_transformer ||
                              (has_images() && workload_.vision_tower == TowerTraining::trained)}});
    if (generates(workload_))
      constants.update(
          {{"MAX_PROMPT_LEN", workload_.seq_len - workload_.generation.longest_response()},
           {"PROMPTS", workload_.global_batch / workload_.generation.samples_per_prompt}});
    if (patches()) constants["IMAGE_SIZE"] = {image_size().width, image_size().height};
    return constants;
  }

  [[nodiscard]] const std::optional<Patches>& patches() const {
    return has_images() ? model_.vision->stack.patches : model_.stack.patches;
  }
  [[nodiscard]] bool scales_images() const { return has_images() && !patches()->fixed_size; }
  [[nodiscard]] ImageSize image_size() const {
    const ImageSize own{patches()->image, patches()->image};
    return scales_images() ? workload_.image_size.value_or(own) : own;
  }
  [[nodiscard]] bool has_images() const { return model_.vision.has_value(); }
  [[nodiscard]] bool has_media() const { return patches() || kind_ == ModelKind::speech; }
  [[nodiscard]] bool is_causal_lm() const { return task() == "causal_lm" || has_images(); }
  [[nodiscard]] bool uses_deepspeed() const { return rehearse::uses_deepspeed(job_); }
  [[nodiscard]] bool uses_fsdp() const {
    return !uses_deepspeed() && strategy_.sharding != Sharding::none && processes() > 1;
  }
  [[nodiscard]] bool uses_liger() const {
    return stack_.fused_kernels || stack_.loss == Loss::fused;
  }
  [[nodiscard]] bool on_gpus() const { return kind_of(builder_.cluster) == DeviceKind::gpu; }
  [[nodiscard]] bool packs() const { return workload_.packing; }
  [[nodiscard]] bool has_nf4() const {
    return workload_.finetune.method == FinetuneMethod::qlora &&
           workload_.finetune.quantization == Quantization::nf4;
  }
  [[nodiscard]] bool mixes(Precision precision) const {
    return stack_.precision == precision && stack_.weights != Weights::pure;
  }
  [[nodiscard]] Count processes() const { return device_count(builder_.cluster); }

  [[nodiscard]] std::string_view task() const {
    if (workload_.task != Task::language_modeling) return generates(workload_) ? "grpo" : "dpo";
    if (has_images()) return "image_text_to_text";
    if (kind_ == ModelKind::vision_transformer) return "image_classification";
    if (kind_ == ModelKind::speech) return "speech";
    if (model_.head == Head::classification) return "classification";
    if (model_.encoder) return "seq2seq";
    return is_causal(model_.stack) ? "causal_lm" : "masked_lm";
  }

  /// PyTorch's own kernel is cuDNN's or FlashAttention 2, but not under the mask that keeps packed
  /// samples apart.
  [[nodiscard]] std::string_view attention() const {
    if (stack_.attention == AttentionKernel::unfused) return "eager";
    const bool is_plain =
        !packs() && !workload_.mean_seq_len && !workload_.model.details.lacks_sdpa;
    if (stack_.attention == AttentionKernel::flash3 && !is_plain &&
        accelerator_of(builder_.cluster).architecture == "hopper")
      return "kernels-community/vllm-flash-attn3";
    if (!packs() || !on_gpus() || stack_.attention < AttentionKernel::flash2) return "sdpa";
    return needs_rocm(accelerator_of(builder_.cluster)) ? "kernels-community/aiter-flash-attn"
                                                        : "kernels-community/flash-attn2";
  }

  [[nodiscard]] Json accelerate_config() const {
    // `MULTI_CPU` needs MPI. `MULTI_GPU` starts the processes with torchrun, whatever they run on.
    const char* type = uses_deepspeed()  ? "DEEPSPEED"
                       : uses_fsdp()     ? "FSDP"
                       : processes() > 1 ? "MULTI_GPU"
                                         : "NO";
    Json config{{"compute_environment", "LOCAL_MACHINE"},
                {"distributed_type", type},
                {"num_machines", node_count(builder_.cluster)},
                {"num_processes", processes()}};
    if (uses_deepspeed()) {
      config["deepspeed_config"] = {{"deepspeed_multinode_launcher", "standard"},
                                    {"zero3_init_flag", strategy_.sharding == Sharding::full}};
      return config;
    }
    config["mixed_precision"] = mixes(Precision::bf16)   ? "bf16"
                                : mixes(Precision::fp16) ? "fp16"
                                                         : "no";
    if (!uses_fsdp()) return config;
    // Gathering the optimizer's state on one host would take longer, and may not fit there.
    const bool saves_shards = workload_.finetune.method == FinetuneMethod::full;
    config["fsdp_config"] = {
        {"fsdp_version", 2},
        {"fsdp_auto_wrap_policy", "TRANSFORMER_BASED_WRAP"},
        {"fsdp_reshard_after_forward", strategy_.sharding == Sharding::full},
        {"fsdp_offload_params", offloads(strategy_)},
        {"fsdp_cpu_ram_efficient_loading", true},
        {"fsdp_state_dict_type", saves_shards ? "SHARDED_STATE_DICT" : "FULL_STATE_DICT"}};
    if (strategy_.shard_group < processes())
      config["parallelism_config"] = {
          {"parallelism_config_dp_replicate_size", processes() / strategy_.shard_group},
          {"parallelism_config_dp_shard_size", strategy_.shard_group}};
    return config;
  }

  [[nodiscard]] Json deepspeed_config() const {
    Json zero = zero_section(strategy_);
    zero["reduce_bucket_size"] = "auto";
    if (strategy_.sharding == Sharding::full)
      zero["stage3_gather_16bit_weights_on_model_save"] = true;
    return {{"train_batch_size", "auto"},
            {"train_micro_batch_size_per_gpu", "auto"},
            {"gradient_accumulation_steps", "auto"},
            {"gradient_clipping", "auto"},
            {"bf16", {{"enabled", "auto"}}},
            {"fp16", {{"enabled", "auto"}}},
            {"communication_data_type", name_of(strategy_.gradient_precision)},
            {"zero_optimization", zero}};
  }

  [[nodiscard]] Json training_arguments() const {
    constexpr Table<Optimizer, std::string_view> kOptimizers{
        {"sgd", "", "adagrad", "", "adamw_torch_fused", "adamw_bnb_8bit", "adafactor", "", ""}};
    const bool recomputes = checkpoints_layers(strategy_);
    Json arguments{{"per_device_train_batch_size", strategy_.micro_batch},
                   {"gradient_accumulation_steps", micro_batch_count(job_)},
                   {"gradient_checkpointing", recomputes},
                   {"bf16", mixes(Precision::bf16)},
                   {"fp16", mixes(Precision::fp16)},
                   {"optim", kOptimizers[workload_.optimizer]},
                   {"torch_compile", stack_.compiled},
                   {"ddp_find_unused_parameters", false},
                   {"remove_unused_columns", false},
                   {"save_steps", builder_.save_steps()},
                   {"save_total_limit", 2},
                   {"logging_steps", 10},
                   // The others wait while the first process tokenizes the data.
                   {"ddp_timeout", 7200},
                   {"report_to", "none"}};
    if (workload_.length && workload_.length->unit == LengthUnit::epochs) {
      arguments["num_train_epochs"] = workload_.length->amount;
    } else if (const auto steps = step_count(workload_)) {
      arguments["max_steps"] = number_json(*steps);
    }
    if (recomputes) arguments["gradient_checkpointing_kwargs"] = {{"use_reentrant", false}};
    if (stack_.precision == Precision::tf32) arguments["tf32"] = true;
    if (!on_gpus()) arguments["use_cpu"] = true;
    // Without workers, a device waits while its own process decodes.
    if (has_media() && on_gpus())
      arguments["dataloader_num_workers"] = std::clamp<Count>(
          std::llround(cores_per_device(builder_.cluster.pools.front().machine)) - 1, 1, 16);
    // A tower may have layers that no output passes through.
    if (has_images() && workload_.vision_tower == TowerTraining::trained)
      arguments["ddp_find_unused_parameters"] = true;
    if (workload_.task == Task::dpo) arguments["max_length"] = workload_.seq_len;
    if (generates(workload_)) add_grpo(arguments);
    // Otherwise every device holds whole gradients while it accumulates them.
    if (uses_fsdp())
      arguments["accelerator_config"] = {
          {"gradient_accumulation_kwargs", {{"sync_each_batch", true}}}};
    if (!uses_liger()) return arguments;
    Json kernels{{"fused_linear_cross_entropy", stack_.loss == Loss::fused}};
    for (const char* kernel : {"rms_norm", "rope", "swiglu", "geglu"}) {
      if (!stack_.fused_kernels) kernels[kernel] = false;
    }
    arguments.update({{"use_liger_kernel", true}, {"liger_kernel_config", kernels}});
    return arguments;
  }

  [[nodiscard]] Json model_arguments() const {
    const char* narrow = stack_.precision == Precision::fp16 ? "float16"
                         : is_mixed(stack_.precision)        ? "bfloat16"
                                                             : "float32";
    Json arguments{{"dtype", stack_.weights == Weights::autocast ? "float32" : narrow},
                   {"attn_implementation", attention()}};
    if (!has_nf4()) return arguments;
    Json quantization{{"load_in_4bit", true},
                      {"bnb_4bit_quant_type", "nf4"},
                      {"bnb_4bit_use_double_quant", true},
                      {"bnb_4bit_compute_dtype", narrow}};
    // Only floating-point tensors can be sharded.
    if (strategy_.sharding != Sharding::none) quantization["bnb_4bit_quant_storage"] = narrow;
    arguments["quantization_config"] = quantization;
    return arguments;
  }

  [[nodiscard]] Json lora_config() const {
    const Finetune& finetune = workload_.finetune;
    if (finetune.method == FinetuneMethod::full) return Json::object();
    Json config{{"r", finetune.rank},
                {"lora_alpha", 2 * finetune.rank},
                {"target_modules", finetune.targets.values == Finetune{}.targets.values
                                       ? Json("all-linear")
                                       : names_set_in(finetune.targets)}};
    if (finetune.dropout > 0) config["lora_dropout"] = finetune.dropout;
    if (task() == "image_classification") config["modules_to_save"] = {"classifier"};
    if (task() != "masked_lm" && (!has_media() || has_images()))
      config["task_type"] = task() == "classification" ? "SEQ_CLS"
                            : task() == "seq2seq"      ? "SEQ_2_SEQ_LM"
                                                       : "CAUSAL_LM";
    return config;
  }

  ExportBuilder& builder_;
  const Job& job_;
  const Workload& workload_;
  const Strategy& strategy_;
  const SoftwareStack& stack_;
  const LayerStack& model_;
  ModelKind kind_;
};

}  // namespace

void write_transformers(ExportBuilder& builder) {
  builder.require_support();
  if (!builder.workload.model.layer_stack) return;
  const TrainerJob job(builder);
  job.check();
  if (!builder.has_text()) return;
  builder.start = job.start();
  job.add_needs();
  builder.need_setup();
  builder.text = builder.script("train.sh") + builder.scenario_hint();
}

}  // namespace rehearse
