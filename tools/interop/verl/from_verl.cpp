#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include "tools/interop/launch/config_reader.hpp"
#include "tools/interop/shell/shell_script.hpp"
#include "tools/io/document/fields.hpp"
#include "tools/io/document/quantities.hpp"
#include "tools/io/document/settings.hpp"
#include "tools/io/scenario/model_keys.hpp"

namespace rehearse {
namespace {

/// With the defaults of verl 1dda039.
class VerlImport : ConfigReader {
 public:
  VerlImport(const Node& config, const Catalog& catalog)
      : ConfigReader(config), catalog_(catalog) {}

  Imported run() && {
    read_model();
    read_algorithm();
    read_trainer();
    read_engine();
    read_devices();
    if (token_budget_) settle_micro_batch();
    return std::move(*this).finish("verl");
  }

 private:
  static std::string own(std::string_view key) { return fmt::format("actor_rollout_ref.{}", key); }

  std::string text(const std::string& key, const char* usual) {
    const Node* given = find(key);
    return given != nullptr ? read_text(*given) : usual;
  }

  void read_model() {
    const Node* path = find(own("model.path"));
    if (path == nullptr) return;
    try {
      const std::string known = rehearse::read_model(*path, catalog_).name;
      workload_["model"] = catalog_.models.find(known) != nullptr ? known : path->text;
      job_.assumed.push_back(fmt::format("`{}` has the shape of {}", path->text, known));
    } catch (const InputError&) {
      job_.unknown_model = path->text;
    }
  }

  void read_algorithm() {
    const std::string estimator = text("algorithm.adv_estimator", "gae");
    // ReMax also generates a greedy response to each prompt.
    if (estimator == "remax") leave_out("algorithm.adv_estimator", "task");
    workload_["task"] =
        (at("critic.enable") != nullptr ? is_on("critic.enable") : estimator == "gae") ? "ppo"
                                                                                       : "grpo";
    const Count samples = count(own("rollout.n")).value_or(1);
    const Count prompts = count("data.train_batch_size").value_or(1024);
    workload_["global_batch"] = prompts * samples;
    workload_["generation"] = {
        {"samples_per_prompt", samples},
        {"max_prompt_len", count("data.max_prompt_length").value_or(512)},
        {"max_response_len", count("data.max_response_length").value_or(512)}};
    if (is_on(own("rollout.ignore_eos")))
      workload_["generation"]["response_len"] = workload_["generation"]["max_response_len"];
    job_.assumed.emplace_back(
        "prompts and responses of a third of their caps; give `prompt_len` and `response_len` "
        "under `workload.generation`");
    const bool in_loss = is_on(own("actor.use_kl_loss"));
    workload_["rl"] = {
        {"updates",
         std::max<Count>(1, prompts / count(own("actor.ppo_mini_batch_size")).value_or(256))},
        {"reference_model", is_on("algorithm.use_kl_in_reward") || in_loss}};
    if (count(own("actor.ppo_epochs")) > 1) leave_out(own("actor.ppo_epochs"), "unmodelled");
    if (const auto steps = count("trainer.total_training_steps")) workload_["steps"] = *steps;
    if (const Node* every = find("trainer.save_freq");
        every != nullptr && !every->text.starts_with('-') && workload_.contains("steps"))
      workload_["overheads"]["steps_per_checkpoint"] = read_count(*every, 1, 1'000'000'000);
    for (const char* key : {"model.lora_rank", "model.lora.rank"}) {
      if (const Node* rank = find(own(key)); rank != nullptr && rank->text != "0")
        workload_["finetune"] = {{"method", "lora"}, {"rank", read_count(*rank, 1, 65536)}};
    }
    if (text(own("model.target_modules"), "all-linear") != "all-linear")
      leave_out(own("model.target_modules"));
  }

  void read_trainer() {
    const std::string strategy = text(own("actor.strategy"), "fsdp");
    const std::string engine = text("model_engine", "dp");
    const bool is_megatron = boost::contains(text("config_name", ""), "megatron") ||
                             engine == "megatron" || strategy == "megatron";
    if (!is_megatron && (engine != "dp" || !strategy.starts_with("fsdp")))
      leave_out(engine != "dp" ? "model_engine" : own("actor.strategy"), "backend");
    workload_["precision"] = "bf16";
    workload_["software"] = {{"framework", is_megatron ? "megatron" : "pytorch"},
                             {"library", "verl"}};
    if (is_on(own("actor.use_dynamic_bsz"))) {
      token_budget_ = count(own("actor.ppo_max_token_len_per_gpu")).value_or(16384);
    } else if (const auto size = count(own("actor.ppo_micro_batch_size_per_gpu"))) {
      strategy_["micro_batch"] = *size;
    }
    const std::string checkpointing = own("model.enable_gradient_checkpointing");
    const bool recomputes = at(checkpointing) == nullptr || is_on(checkpointing);
    if (is_megatron) return read_megatron();
    strategy_.update({{"sharding", "full"}, {"recompute", recomputes ? "full" : "none"}});
    if (const Node* size = find(own("actor.fsdp_config.fsdp_size"));
        size != nullptr && !size->text.starts_with('-'))
      strategy_["shard_group"] = read_count(*size, 1, 1'000'000);
    if (text(own("actor.fsdp_config.model_dtype"), "fp32").starts_with('b') &&
        !workload_.contains("finetune"))
      workload_["weights"] = "pure";
    for (const char* key : {"actor.ulysses_sequence_parallel_size",
                            "actor.fsdp_config.ulysses_sequence_parallel_size"}) {
      if (count(own(key)).value_or(1) == 1) continue;
      strategy_["context"] = *count(own(key));
      job_.assumed.emplace_back("ring attention in place of Ulysses");
    }
  }

  void read_megatron() {
    const std::string section = own("actor.megatron.");
    for (const auto& [key, name] : {std::pair{"tensor", "tensor_model_parallel_size"},
                                    {"pipeline", "pipeline_model_parallel_size"},
                                    {"virtual_stages", "virtual_pipeline_model_parallel_size"},
                                    {"context", "context_parallel_size"},
                                    {"expert", "expert_model_parallel_size"},
                                    {"expert_tensor", "expert_tensor_parallel_size"}}) {
      if (const auto degree = count(section + name)) strategy_[key] = *degree;
    }
    const auto is_off = [&](const char* key) {
      return at(section + key) != nullptr && !is_on(section + key);
    };
    if (is_off("sequence_parallel")) strategy_["sequence_parallel"] = false;
    strategy_["sharding"] = is_off("use_distributed_optimizer") ? "none" : "optimizer";
    strategy_["recompute"] =
        text(section + "override_transformer_config.recompute_granularity", "none");
    const std::string optimizer = own("actor.optim.override_optimizer_config.");
    if (!is_on(optimizer + "optimizer_cpu_offload")) return;
    if (const Node* share = find(optimizer + "optimizer_offload_fraction");
        share != nullptr && read_number(*share, 0, 1) < 1)
      return leave_out(optimizer + "optimizer_offload_fraction", "offload");
    strategy_["offload"] = {"optimizer"};
  }

  void read_engine() {
    const std::string name = text(own("rollout.name"), "vllm");
    workload_["generation"]["engine"] = name == "trtllm" ? "tensorrt-llm"
                                        : name == "hf"   ? "transformers"
                                                         : name;
    if (is_on(own("rollout.enforce_eager"))) workload_["generation"]["cuda_graphs"] = false;
    const Node* share = find(own("rollout.gpu_memory_utilization"));
    Json& engine = strategy_["generation"] = {
        {"tensor", count(own("rollout.tensor_model_parallel_size")).value_or(2)},
        {"memory", share != nullptr ? read_number(*share, 0.01, 0.99) : 0.5},
        {"max_sequences", count(own("rollout.max_num_seqs")).value_or(256)}};
    // The optimizer's state is most of it.
    const std::string trainer =
        own(workload_["software"]["framework"] == "megatron" ? "actor.megatron."
                                                             : "actor.fsdp_config.");
    const bool offloads_weights = is_on(trainer + "param_offload");
    engine["offload_trainer"] = is_on(trainer + "optimizer_offload") ||
                                (offloads_weights && workload_.contains("finetune"));
    if (at(own("rollout.free_cache_engine")) != nullptr)
      workload_["generation"]["sleep"] = is_on(own("rollout.free_cache_engine"));
    // The expert degree is the tensor degree times this one.
    count(own("rollout.data_parallel_size"));
    if (const auto degree = count(own("rollout.expert_parallel_size")); degree > 1)
      engine["expert"] = *degree;
  }

  void read_devices() {
    job_.devices_per_node = count("trainer.n_gpus_per_node").value_or(8);
    job_.nodes = count("trainer.nnodes").value_or(1);
    job_.devices = *job_.devices_per_node * *job_.nodes;
    const std::string mode = text("trainer.v1.trainer_mode", "sync");
    if (mode == "sync") return;
    if (mode != "separate_async") return leave_out("trainer.v1.trainer_mode", "unmodelled");
    const Count apart = count(own("rollout.nnodes")).value_or(1) *
                        count(own("rollout.n_gpus_per_node")).value_or(*job_.devices_per_node);
    strategy_["generation"]["devices"] = apart;
    workload_["rl"]["staleness"] =
        count("trainer.v1.separate_async.num_warmup_batches").value_or(1);
    *job_.devices += apart;
    job_.nodes.reset();
    if (*job_.devices <= 8) job_.devices_per_node = job_.devices;
  }

  /// The most samples within the budget of tokens: the longest beside usual ones.
  void settle_micro_batch() {
    const auto degree = [&](const char* key) { return strategy_.value(key, Count{1}); };
    const Json& lengths = workload_["generation"];
    const Count prompt = lengths["max_prompt_len"];
    const Count response = lengths["max_response_len"];
    const Count usual = ceil_div(prompt, 3) + lengths.value("response_len", ceil_div(response, 3));
    const Count replicas =
        std::max<Count>(1, (*job_.devices - strategy_["generation"].value("devices", Count{0})) /
                               (degree("tensor") * degree("pipeline") * degree("context")));
    const Count own_samples =
        std::max<Count>(1, workload_["global_batch"].get<Count>() /
                               workload_["rl"]["updates"].get<Count>() / replicas);
    Count size = std::clamp<Count>(
        1 + (*token_budget_ * degree("context") - prompt - response) / usual, 1, own_samples);
    while (own_samples % size != 0) --size;
    strategy_["micro_batch"] = size;
    job_.assumed.push_back(
        fmt::format("a micro-batch of {} for the budget of tokens, at those lengths", size));
  }

  const Catalog& catalog_;
  std::optional<Count> token_budget_;
};

/// Hydra's overrides as nested keys. A value that the script does not tell stays as it is written.
Node overrides_in(ShellCommand::const_iterator word, ShellCommand::const_iterator end) {
  Node config{Node::Kind::map, {}, word->at};
  for (++word; word != end; ++word) {
    std::string text = boost::trim_left_copy_if(word->text, boost::is_any_of("+"));
    if (text == "--config-name" && word + 1 != end) text += "=" + (++word)->text;
    boost::replace_first(text, "--config-name", "config_name");
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos || equals == 0 || text.starts_with('-')) continue;
    const std::string value = text.substr(equals + 1);
    set_key(config, text.substr(0, equals), word->at,
            {value == "null" || value == "None" ? Node::Kind::null : Node::Kind::scalar, value,
             word->at});
  }
  return config;
}

}  // namespace

std::optional<Imported> from_verl(const std::shared_ptr<const Source>& source,
                                  const Catalog& catalog) {
  if (!boost::contains(source->text, "verl.trainer.main_ppo")) return std::nullopt;
  const ShellScript script = read_shell_script(source, HereDocuments::skip);
  std::optional<Node> config;
  for (const ShellCommand& command : script.commands) {
    const auto program = std::ranges::find(command, "verl.trainer.main_ppo", &ShellWord::text);
    if (program == command.end() || command.front().text == "echo") continue;
    if (config) fail(program->at, "this script trains a second job", "keep one of its commands");
    config = overrides_in(program, command.end());
    for (auto word = program; word != command.end(); ++word) {
      if (!word->known && word->text.find('=') == std::string::npos &&
          word->text.find('@') != std::string::npos && word->text != "$@")
        fail(word->at, fmt::format("the file does not give the value of `{}`", word->text),
             "write the overrides in its place");
    }
  }
  if (!config) return std::nullopt;
  Imported job;
  try {
    job = VerlImport(*config, catalog).run();
  } catch (const InputError& error) {
    const Diagnostic& first = error.diagnostics().front();
    if (!boost::contains(first.message, "`$")) throw;
    fail(first.at, first.message,
         "only a run of the script would tell this value, so write it in its place");
  }
  if (script.has_branches)
    job.assumed.emplace_back("every branch that only a run of the script would decide is taken");
  return job;
}

}  // namespace rehearse
