#include <cmath>

#include <fmt/format.h>

#include "models/training/cost/stages.hpp"
#include "tools/interop/launch/python_module.hpp"

namespace rehearse {
namespace {

/// A recipe of `recipes/llm/train_ft.py`.
class AutoModelJob {
 public:
  explicit AutoModelJob(ExportBuilder& builder)
      : builder_(builder),
        job_(builder.job),
        workload_(builder.workload),
        strategy_(builder.strategy),
        family_(workload_.model.details.family) {}

  void check() const {
    builder_.require(workload_.task == Task::language_modeling, "workload.task",
                     name_of(workload_.task), "use `--to transformers`");
    builder_.require_written(predicts_tokens(workload_.model), "workload.model.head",
                             "a classification head", "use `--to transformers`");
    builder_.require_written(!workload_.packing, "workload.packing", "packing",
                             "remove it, and each sample is a sequence of its own");
    builder_.require_written(!job_.stack.compiled, "workload.software.compiled", "a compiled model",
                             "remove it");
    builder_.require_written(job_.stack.loss == Loss::chunked, "workload.software.loss",
                             fmt::format("a {} loss", name_of(job_.stack.loss)), "remove it");
    builder_.require(peak_of(accelerator_of(builder_.cluster), Precision::bf16).has_value(),
                     "cluster.machine", "training without bf16", "use newer GPUs");
    builder_.require(!dispatcher().empty(), "strategy.expert",
                     "an exchange of tokens as it was timed, since DeepEP does not run over these "
                     "links",
                     "use an `expert` degree within a node, and at most the experts of a token");
    builder_.require(!pads_fully() || filled_length(workload_) == workload_.seq_len,
                     "workload.mean_seq_len",
                     "samples of unequal length in a pipeline, or under adapters without DeepEP",
                     "remove it, and every sample is padded to `seq_len`");
  }

  [[nodiscard]] StartCommand start() const {
    Json constants = data_constants(builder_);
    constants.update({{"FAMILY", family_}, {"PADS_FULLY", pads_fully()}});
    StartCommand start;
    start.add_file("recipe.yaml", yaml_text(recipe()));
    start.add_file("train.py", python_program("automodel", constants));
    start.program = {R"("$JOB_FOLDER/train.py")"};
    start.example = example_arguments(workload_);
    // The image has the kernels, and an earlier release.
    start.image = "nvcr.io/nvidia/nemo-automodel:26.06.00";
    start.packages = {
        "git+https://github.com/NVIDIA-NeMo/Automodel@36044ad3d139363fb6c73c24af2e7c6b65ec52f6"};
    return start;
  }

  void add_needs() const {
    builder_.needs = {
        model_need(workload_),
        "DATA, a file of JSON Lines or a dataset on the Hub, with `text`, `messages`, or `prompt` "
        "and `completion`; or the prefix of Megatron's .bin and .idx files. Without it, the job "
        "tries a few steps on random tokens.",
        fmt::format("The learning rate. With --assistant_only_loss it learns the assistant's turns "
                    "alone. Any key of the recipe may come last{}.",
                    workload_.length ? ""
                                     : ", such as --step_scheduler.num_epochs, since the plan has "
                                       "no length and so takes one epoch")};
    if (dispatcher() == "uccl_ep")
      builder_.need_and_note(
          "UCCL-EP, which stands in for DeepEP on EFA. AutoModel's scripts/setup_uccl_ep.sh builds "
          "it.");
  }

 private:
  [[nodiscard]] bool has_adapters() const {
    return workload_.finetune.method != FinetuneMethod::full;
  }

  /// Stages, and adapters on gathered tokens, count on one shape for all micro-batches.
  [[nodiscard]] bool pads_fully() const {
    return strategy_.pipeline > 1 || (has_adapters() && dispatcher() == "torch");
  }

  /// Empty where none moves as little as was timed.
  [[nodiscard]] std::string_view dispatcher() const {
    const Pool& pool = builder_.cluster.pools.front();
    const Machine& machine = pool.machine;
    const bool is_within_node = machine.devices % strategy_.expert == 0;
    const bool has_deepep = peak_of(*machine.accelerator, Precision::fp8).has_value() &&
                            machine.interconnect.kind != InterconnectKind::pcie;
    // This one gathers all tokens on every device of the group.
    if (!has_deepep)
      return is_within_node && strategy_.expert <= experts_of(workload_.model)->per_token ? "torch"
                                                                                          : "";
    if (is_within_node) return "deepep";
    if (strategy_.expert <= scale_up_domain_size(builder_.cluster, pool)) return "hybridep";
    // Between nodes, DeepEP's kernels count on eight GPUs in each.
    if (strategy_.expert_dispatch != ExpertDispatch::deepep || machine.devices != 8 ||
        strategy_.expert % machine.devices != 0)
      return "";
    return machine.nics && machine.nics->transport == Transport::efa ? "uccl_ep" : "deepep";
  }

  [[nodiscard]] Json model() const {
    const bool is_sparse =
        std::ranges::count(special_layers(*workload_.model.layer_stack), "sparse_attention") > 0;
    Json section{{"_target_", "nemo_automodel.NeMoAutoModelForCausalLM.from_pretrained"},
                 // Its default is the checkpoint's type, in which small updates are lost.
                 {"torch_dtype", has_adapters() ? "bfloat16" : "float32"},
                 {"backend",
                  {{"_target_", "nemo_automodel.components.models.common.BackendConfig"},
                   {"attn", is_sparse ? "sdpa" : "te"},
                   {"linear", "torch"},
                   {"rms_norm", job_.stack.fused_kernels ? "te" : "torch_fp32"},
                   {"experts", "torch_mm"},
                   {"dispatcher", dispatcher()},
                   // It would hold whole gradients until the last micro-batch.
                   {"enable_fsdp_optimizations", strategy_.pipeline > 1}}}};
    // The plan has no layers that predict further tokens.
    if (family_ == "nemotron_h" || family_.starts_with("qwen3_5"))
      section["num_nextn_predict_layers"] = 0;
    if (const Json balance = balancing(); !balance.empty()) section["moe_overrides"] = balance;
    return section;
  }

  /// Where its own settings leave the experts unbalanced, or train the router of a frozen model.
  [[nodiscard]] Json balancing() const {
    if (has_adapters()) return {{"gate_bias_update_factor", 0.0}, {"aux_loss_coeff", 0.0}};
    if (family_ == "nemotron_h") return {{"gate_bias_update_factor", 0.001}};
    // gpt-oss states 0.9, which would outweigh the data, and Gemma none.
    if (family_ == "gpt_oss" || family_ == "gemma4") return {{"aux_loss_coeff", 0.001}};
    return Json::object();
  }

  [[nodiscard]] Json distributed() const {
    const bool reshards = effective_sharding(strategy_) == Sharding::full;
    Json section{{"strategy", "fsdp2"},
                 {"dp_size", strategy_.data},
                 {"ep_size", strategy_.expert},
                 {"pp_size", strategy_.pipeline},
                 {"activation_checkpointing", checkpoints_layers(strategy_)},
                 {"defer_fsdp_grad_sync", false},
                 {"moe", {{"reshard_after_forward", reshards}}}};
    if (strategy_.pipeline == 1) return section;
    section["pipeline"] = {
        {"pp_schedule", strategy_.virtual_stages > 1 ? "interleaved1f1b" : "1f1b"},
        {"pp_microbatch_size", strategy_.micro_batch},
        {"module_fqns_per_model_part", stages()},
        {"patch_inner_model", false},
        {"patch_causal_lm_model", false}};
    return section;
  }

  /// Its own split gives the spare layers to the first stages, and so differs from the plan's.
  [[nodiscard]] Json stages() const {
    Json all = Json::array();
    Count next = 0;
    for (const Count layers : layers_per_chunk(job_)) {
      Json modules = Json::array({"model.rotary_emb"});
      if (all.empty()) modules.push_back("model.embed_tokens");
      for (const Count end = next + layers; next < end; ++next)
        modules.push_back(fmt::format("model.layers.{}", next));
      all.push_back(modules);
    }
    for (const char* module : {"model.norm", "lm_head"}) all.back().push_back(module);
    return all;
  }

  /// Its patterns are regular expressions, in which `*` stands for any text.
  [[nodiscard]] Json adapters() const {
    const Finetune& finetune = workload_.finetune;
    constexpr Table<Projection, std::string_view> kModules{
        {"(q_proj|q_a_proj|q_b_proj)", "(k_proj|kv_a_proj_with_mqa|kv_b_proj)",
         "(v_proj|kv_a_proj_with_mqa|kv_b_proj)", "o_proj", "gate_proj", "up_proj", "down_proj"}};
    Json targets = Json::array();
    for (const Projection its : all_of<Projection>()) {
      if (finetune.targets[its]) targets.push_back(fmt::format("*[.]{}", kModules[its]));
    }
    // Mamba's kernel takes the weight of `out_proj` itself, and would pass its adapter by.
    if (finetune.targets.values == Finetune{}.targets.values)
      targets.push_back("*[.](in_proj*|linear_attn.out_proj)");
    return {{"_target_", "nemo_automodel.components._peft.lora.PeftConfig"},
            {"target_modules", targets},
            {"dim", finetune.rank},
            {"alpha", 2 * finetune.rank},
            {"dropout", finetune.dropout}};
  }

  [[nodiscard]] Json recipe() const {
    const auto steps = step_count(workload_);
    const Count flush = strategy_.pipeline > 1 ? micro_batch_count(job_) : 1;
    Json sections{{"step_scheduler",
                   {{"global_batch_size", workload_.global_batch},
                    {"local_batch_size", strategy_.micro_batch * flush},
                    {"max_steps", steps ? Json(std::llround(*steps)) : Json()},
                    // Left out, it would end after ten.
                    {"num_epochs", steps ? Json() : Json(1)},
                    {"ckpt_every_steps", builder_.save_steps()},
                    {"save_checkpoint_every_epoch", false}}},
                  // The others wait while the first process tokenizes the data.
                  {"dist_env", {{"backend", "nccl"}, {"timeout_minutes", 120}}},
                  {"model", model()},
                  {"distributed", distributed()},
                  {"checkpoint",
                   {{"enabled", true},
                    {"restore_from", "LATEST"},
                    {"max_recent_checkpoints", 2},
                    {"save_consolidated", "final"},
                    {"consolidation_timeout_minutes", 120}}},
                  {"loss_fn",
                   {{"_target_", "nemo_automodel.components.loss.chunked_ce.ChunkedCrossEntropy"},
                    {"chunk_len", 1024}}},
                  {"dataset", {{"_target_", "__main__.samples"}}},
                  {"dataloader",
                   {{"collate_fn", "__main__.collated"}, {"shuffle", true}, {"drop_last", true}}},
                  {"optimizer",
                   {{"_target_", "torch.optim.AdamW"},
                    {"betas", {0.9, 0.95}},
                    {"weight_decay", workload_.is_pretraining ? 0.1 : 0.0},
                    {"fused", true}}},
                  {"lr_scheduler", {{"lr_decay_style", "cosine"}}}};
    if (has_adapters()) sections["peft"] = adapters();
    return sections;
  }

  ExportBuilder& builder_;
  const Job& job_;
  const Workload& workload_;
  const Strategy& strategy_;
  const std::string& family_;
};

}  // namespace

void write_automodel(ExportBuilder& builder) {
  builder.require_support();
  builder.require(experts_of(builder.workload.model) != nullptr, "workload.model",
                  "a model without experts in this export", "use `--to transformers`");
  if (experts_of(builder.workload.model) == nullptr) return;
  const AutoModelJob job(builder);
  job.check();
  if (!builder.has_text()) return;
  builder.start = job.start();
  job.add_needs();
  builder.need_setup();
  builder.text = builder.script("train.sh") + builder.scenario_hint();
}

}  // namespace rehearse
