#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "models/training/cost/stages.hpp"
#include "tools/interop/launch/python_module.hpp"
#include "tools/io/scenario/value_types.hpp"

namespace rehearse {
namespace {

/// The overrides of verl 1dda039, held to `validate_config` and to what fails only at run time.
class VerlJob {
 public:
  explicit VerlJob(ExportBuilder& builder)
      : builder_(builder),
        job_(builder.job),
        workload_(builder.workload),
        strategy_(builder.strategy),
        engine_(strategy_.generation.value_or(EngineStrategy{})),
        uses_megatron_(job_.stack.framework->name == "megatron"),
        has_adapters_(workload_.finetune.method != FinetuneMethod::full) {}

  void check() const {
    require_plain_engine(builder_);
    const Generation& asked = workload_.generation;
    builder_.require_written(asked.engine == EngineKind::vllm || asked.engine == EngineKind::sglang,
                             "workload.generation.engine", name_of(asked.engine),
                             "use vllm or sglang");
    builder_.require(prompts() % workload_.rl.updates == 0, "workload.rl.updates",
                     "updates that split the responses of a prompt",
                     fmt::format("use a divisor of the {} prompts", prompts()));
    builder_.require(workload_.task != Task::grpo || asked.samples_per_prompt > 1,
                     "workload.generation.samples_per_prompt", "GRPO with one response to a prompt",
                     "use 2 or more");
    builder_.require(
        uses_megatron_ || strategy_.sharding == Sharding::full || replica_count(strategy_) == 1,
        "strategy.sharding", "unsharded replicas under FSDP", "use `sharding: full`");
    builder_.require_written(
        !offloads(strategy_) ||
            (uses_megatron_ && strategy_.offload.values == Offloads{{true, false, false}}.values),
        "strategy.offload", "offload during an update, but for Megatron's optimizer", "remove it");
    builder_.require(!engine_.devices || !has_adapters_, "strategy.generation.devices",
                     "adapters with an engine on devices of its own, which would not get them",
                     "remove it");
    builder_.require(
        !engine_.devices || workload_.rl.staleness == 0 || workload_.rl.partial_rollouts,
        "workload.rl.partial_rollouts", "generating ahead without partial rollouts", "remove it");
    builder_.require_written(
        !has_adapters_ || (workload_.task == Task::grpo && workload_.finetune.rank <= 512 &&
                           workload_.finetune.dropout == 0),
        "workload.finetune", "adapters with a critic, with dropout or above rank 512",
        "use `task: grpo`, or full training");
    builder_.require_written(!job_.stack.compiled && job_.stack.loss == Loss::plain &&
                                 (uses_megatron_ || !job_.stack.fused_kernels),
                             "workload.software", "compiled or fused kernels", "remove them");
    builder_.require(uses_megatron_ || has_adapters_ || job_.stack.weights == Weights::autocast,
                     "workload.weights", name_of(job_.stack.weights), "remove it");
    builder_.require(!engine_.devices || workload_.rl.staleness > 0, "strategy.generation.devices",
                     "an engine on devices of its own that does not run ahead",
                     "remove it, or give `workload.rl.staleness`");
    builder_.require(training_devices(job_) % engine_size() == 0, "strategy.generation.tensor",
                     "engines that do not divide the trainer's devices", "use a smaller degree");
    builder_.require(engine_.expert.value_or(1) == 1 || engine_.expert == engine_size(),
                     "strategy.generation.expert", "experts that are split in both ways",
                     "use the tensor degree or a multiple of it");
  }

  std::vector<std::string> overrides() && {
    add_algorithm();
    add_model();
    add_trainer("actor_rollout_ref.actor", "fsdp_config");
    if (workload_.task == Task::ppo) add_trainer("critic", "fsdp");
    add_engine();
    add_run();
    return std::move(lines_);
  }

  [[nodiscard]] Count prompts() const {
    return workload_.global_batch / workload_.generation.samples_per_prompt;
  }

 private:
  template <class Value>
  void add(std::string_view key, const Value& value) {
    lines_.push_back(fmt::format("{}={}", key, value));
  }

  [[nodiscard]] Count engine_size() const {
    return std::max(engine_.tensor.value_or(1), engine_.expert.value_or(1));
  }

  void add_algorithm() {
    const Generation& asked = workload_.generation;
    if (uses_megatron_) add("model_engine", "megatron");
    add("algorithm.adv_estimator", workload_.task == Task::grpo ? "grpo" : "gae");
    add("data.train_batch_size", prompts());
    add("data.max_prompt_length", asked.longest_prompt());
    add("data.max_response_length", asked.longest_response());
    // Without a cap in the plan, a longer prompt stops the job, and is not dropped unseen.
    add("data.filter_overlong_prompts", asked.max_prompt_len.has_value());
    add("actor_rollout_ref.actor.use_kl_loss", workload_.rl.reference_model);
  }

  void add_model() {
    for (const std::string model : {"actor_rollout_ref.model", "critic.model"}) {
      if (model == "critic.model" && workload_.task != Task::ppo) continue;
      add(model + ".use_remove_padding", true);
      add(model + ".enable_gradient_checkpointing", checkpoints_layers(strategy_));
    }
    if (!has_adapters_) return;
    const Finetune& adapters = workload_.finetune;
    add("actor_rollout_ref.model.lora_rank", adapters.rank);
    add("actor_rollout_ref.model.lora_alpha", 2 * adapters.rank);
    if (adapters.targets.values != Finetune{}.targets.values)
      add("actor_rollout_ref.model.target_modules",
          fmt::format(
              "'[{}]'",
              fmt::join(names_set_in(adapters.targets).get<std::vector<std::string>>(), ",")));
    add("actor_rollout_ref.actor.fsdp_config.model_dtype", "bf16");
    add("actor_rollout_ref.rollout.load_format", "safetensors");
    add("actor_rollout_ref.rollout.layered_summon", true);
  }

  void add_trainer(const std::string& model, const char* fsdp) {
    add(model + ".ppo_mini_batch_size", prompts() / workload_.rl.updates);
    add(model + ".use_dynamic_bsz", true);
    add(model + ".ppo_max_token_len_per_gpu", ceil_div(token_budget(job_), strategy_.context));
    const std::string own = fmt::format("{}.{}.", model, uses_megatron_ ? "megatron" : fsdp);
    for (const char* part : {"param_offload", "optimizer_offload"})
      add(own + part, builder_.plan.offloads_state);
    if (!uses_megatron_) {
      add(model + ".strategy", "fsdp2");
      return add(own + "fsdp_size", strategy_.shard_group);
    }
    add(own + "grad_offload", builder_.plan.offloads_state);
    add(own + "use_distributed_optimizer", strategy_.sharding != Sharding::none);
    add(own + "tensor_model_parallel_size", strategy_.tensor);
    add(own + "pipeline_model_parallel_size", strategy_.pipeline);
    add(own + "context_parallel_size", strategy_.context);
    add(own + "expert_model_parallel_size", strategy_.expert);
    add(own + "expert_tensor_parallel_size", strategy_.expert_tensor);
    add(own + "sequence_parallel", strategy_.sequence_parallel);
    add("actor_rollout_ref.ref.megatron.sequence_parallel", strategy_.sequence_parallel);
    add("actor_rollout_ref.ref.megatron.param_offload", true);
    if (!has_even_chunks(job_))
      add("++" + own + "override_transformer_config.pipeline_model_parallel_layout",
          fmt::format(R"("'{}'")", megatron_layout(layers_per_chunk(job_))));
    if (offloads(strategy_)) {
      for (const char* option :
           {"optimizer_cpu_offload=true", "optimizer_offload_fraction=1",
            "overlap_cpu_optimizer_d2h_h2d=true", "use_precision_aware_optimizer=true"})
        lines_.push_back(fmt::format("+{}.optim.override_optimizer_config.{}", model, option));
    }
    if (!checkpoints_layers(strategy_)) return;
    add(own + "override_transformer_config.recompute_granularity", "full");
    add(own + "override_transformer_config.recompute_method", "uniform");
    add(own + "override_transformer_config.recompute_num_layers", 1);
  }

  void add_engine() {
    const std::string own = "actor_rollout_ref.rollout.";
    const Generation& asked = workload_.generation;
    add(own + "name", name_of(asked.engine));
    add(own + "n", asked.samples_per_prompt);
    add(own + "tensor_model_parallel_size", *engine_.tensor);
    if (engine_.expert > 1) {
      add(own + "data_parallel_size", engine_size() / *engine_.tensor);
      add(own + "expert_parallel_size", *engine_.expert);
    }
    add(own + "gpu_memory_utilization", *engine_.memory);
    // The engine sets memory aside for each.
    add(own + "max_num_seqs",
        std::min<Count>(max_sequences_of(job_),
                        std::llround(std::ceil(1.25 * builder_.plan.rollout->sequences))));
    add(own + "max_model_len", workload_.seq_len);
    add(own + "enforce_eager", !asked.cuda_graphs);
    add(own + "free_cache_engine", asked.sleep.value_or(true));
    if (!engine_.devices) return;
    add_nodes("actor_rollout_ref.rollout", *engine_.devices);
    add(own + "checkpoint_engine.backend", "nccl");
    add("trainer.v1.trainer_mode", "separate_async");
    add("trainer.v1.separate_async.parameter_sync_step", workload_.rl.updates);
    add("trainer.v1.separate_async.num_warmup_batches", workload_.rl.staleness);
    // It counts the policy's versions, the current one too.
    add("trainer.v1.sampler.max_off_policy_threshold", workload_.rl.staleness + 1);
    add("trainer.v1.sampler.max_off_policy_strategy", "wait");
  }

  void add_nodes(const std::string& section, Count devices) {
    add(section + ".nnodes", ceil_div(devices, builder_.devices_per_node()));
    add(section + ".n_gpus_per_node", std::min(devices, builder_.devices_per_node()));
  }

  void add_run() {
    add_nodes("trainer", training_devices(job_));
    const auto steps = step_count(workload_);
    if (steps) add("trainer.total_training_steps", std::llround(*steps));
    // Either limit ends the run.
    add("trainer.total_epochs", steps ? std::llround(*steps) : 1);
    add("trainer.save_freq", builder_.save_steps());
    add("trainer.max_actor_ckpt_to_keep", 2);
    add("trainer.max_critic_ckpt_to_keep", 2);
    add("trainer.val_before_train", false);
    add("trainer.logger", "'[console]'");
  }

  ExportBuilder& builder_;
  const Job& job_;
  const Workload& workload_;
  const Strategy& strategy_;
  EngineStrategy engine_;
  bool uses_megatron_;
  bool has_adapters_;
  std::vector<std::string> lines_;
};

}  // namespace

void write_verl(ExportBuilder& builder) {
  builder.require_support();
  builder.require(generates(builder.workload), "workload.task", name_of(builder.workload.task),
                  "use `task: grpo`");
  if (!generates(builder.workload)) return;
  VerlJob job(builder);
  job.check();
  if (!builder.has_text()) return;
  Json constants = data_constants(builder);
  constants["PROMPTS"] = job.prompts();
  constants["LONGEST_SAMPLE"] = builder.workload.seq_len;
  StartCommand& start = builder.start;
  start.add_file("train.py", python_program("verl", constants));
  start.launcher = {R"(python3 "$JOB_FOLDER/train.py")"};
  start.program = std::move(job).overrides();
  start.example = "MODEL DATA reward.custom_reward_function.path=reward.py";
  // Its extras pin the versions that work together.
  start.packages = {fmt::format(
      "'verl[{},{}] @ "
      "git+https://github.com/verl-project/verl@1dda039b9c6311889a9c9a26040677e1254814f9'",
      name_of(builder.workload.generation.engine),
      builder.job.stack.framework->name == "megatron" ? "megatron" : "fsdp")};
  builder.needs = {model_need(builder.workload),
                   "DATA, a Parquet or JSON Lines file with verl's columns `prompt`, `data_source` "
                   "and `reward_model`.",
                   "A reward function, unless verl has one for your `data_source`. Any override "
                   "may follow, such as "
                   "actor_rollout_ref.actor.optim.lr=1e-6."};
  if (node_count(builder.cluster) > 1)
    builder.needs.emplace_back(
        "A private network, since the nodes join a Ray cluster, which runs the code of whoever "
        "reaches its port.");
  builder.needs.emplace_back(
      "If pip cannot build one of the packages, `uv sync` with the same extras in a checkout of "
      "verl, which has wheels.");
  builder.need_setup();
  builder.text = builder.script("train.sh") + builder.scenario_hint();
}

}  // namespace rehearse
