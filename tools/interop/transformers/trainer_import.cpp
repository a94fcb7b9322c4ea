#include "tools/interop/transformers/trainer_import.hpp"

#include <regex>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include "tools/io/document/fields.hpp"
#include "tools/io/document/quantities.hpp"
#include "tools/io/scenario/model_keys.hpp"

namespace rehearse {
namespace {

/// Whether it bears on data, convergence, logging, saving or the launch, and not on a step's time
/// or memory.
bool is_idle(const std::string& dotted, const Node& value) {
  static const std::regex kIdle(
      "(.*\\.)?(fsdp_|deepspeed_|dataloader_)?("
      // By their start.
      "(dataset|test_dataset|shuffle|template|chat_template|eot_tokens|tokenizer_|lr_|warmup|adam_|"
      "log_|logging_|save_|saves_|eval_|evals_|val_|per_device_eval_|wandb_|swanlab_|trackio_|"
      "mlflow_|loss_watchdog|hub_|resume_|overwrite_|preprocessing_|main_|rdzv_|tpu_).*|"
      // By their end.
      ".*(_dir|_token|_decay|_timeout|seed|launcher|hostfile|state_dict_type)|"
      "learning_rate|max_grad_norm|gradient_clipping|lora_alpha|pref_beta|rl_beta|report_to|"
      "plot_loss|run_name|trust_remote_code|model_type|do_train|train_on_inputs|strict|debug|"
      "compute_environment|machine_rank|same_network|sync_module_states|use_orig_params|"
      "cpu_ram_efficient_loading|transformer_layer_cls_to_wrap|zero3_init_flag|"
      "zero3_save_16bit_model|remove_unused_columns)");
  const std::string word = normalised(value.text);
  const bool is_off =
      value.children.empty() && std::ranges::count(spelled("", "false", "no"), word) > 0;
  const bool is_usual = (dotted == "gpu_ids" && word == "all") ||
                        (dotted.ends_with("wrap_policy") && word == "transformerbasedwrap");
  return is_off || is_usual || std::regex_match(dotted.substr(0, 200), kIdle);
}

}  // namespace

TrainerImport::TrainerImport(const Node& config, const Catalog& catalog)
    : ConfigReader(config), catalog_(catalog) {
  workload_["software"] = {{"framework", "pytorch"}, {"library", "transformers"}};
  strategy_["sharding"] = "none";
}

std::string TrainerImport::word(const std::string& key) {
  mark_read(key);
  return word_at(key);
}

std::string TrainerImport::word_at(const std::string& key) const {
  return at(key) != nullptr ? normalised(read_text(*at(key))) : "";
}

void TrainerImport::read_model(const std::string& key) {
  const Node* name = find(key);
  if (name == nullptr) return;
  const std::filesystem::path beside =
      std::filesystem::path(name->at.source->folder) / read_text(*name);
  if (catalog_.files->kind_of(beside / "config.json") == Files::Kind::file) {
    workload_["model"] =
        std::filesystem::absolute(beside / "config.json").lexically_normal().string();
    return;
  }
  try {
    const std::string known = rehearse::read_model(*name, catalog_).name;
    workload_["model"] = known;
    job_.assumed.push_back(fmt::format("`{}` has the shape of {}", name->text, known));
  } catch (const InputError&) {
    job_.unknown_model = name->text;
  }
}

void TrainerImport::read_batch(const std::string& micro_batch_key, Count usual) {
  const Count micro_batch = count(micro_batch_key).value_or(usual);
  strategy_["micro_batch"] = micro_batch;
  job_.samples_per_replica = micro_batch * count("gradient_accumulation_steps").value_or(1);
  // -1 and 0 leave the length to the epochs.
  const Node* steps = find("max_steps");
  if (steps != nullptr && !steps->text.starts_with('-') && steps->text != "0") {
    workload_["steps"] = read_count(*steps, 1, 1'000'000'000'000);
  }
}

void TrainerImport::read_epochs(const std::string& key, double usual) {
  const Node* given = find(key);
  const double epochs = given != nullptr ? read_number(*given, 1e-6, 1e18) : usual;
  const std::optional<Count> samples = count("max_samples");
  if (workload_.contains("steps")) return;
  if (samples) {
    workload_.update({{"epochs", epochs}, {"dataset_samples", *samples}});
    job_.assumed.emplace_back("one dataset, with at least `max_samples` samples");
    return;
  }
  job_.assumed.push_back(
      fmt::format("no length of the run, which follows from the data; give `workload.epochs={:g}` "
                  "and `workload.dataset_samples`",
                  epochs));
}

void TrainerImport::read_length(const std::string& key, Count usual, bool packs) {
  workload_["seq_len"] = count(key).value_or(usual);
  if (packs && !workload_.contains("task")) workload_["packing"] = true;
  job_.assumed.push_back(fmt::format(
      "every sample is as long as `{}`; give their mean as `workload.mean_seq_len`", key));
}

void TrainerImport::read_optimizer(const std::string& key) {
  const std::string name = word_at(key);
  const bool is_adam = name.empty() || name.find("adam") != std::string::npos;
  const bool is_narrow = name.ends_with("8bit") || name.ends_with("4bit");
  const bool is_known = name == "sgd" || name == "adagrad" || name == "adafactor";
  workload_["optimizer"] = is_known ? name : is_adam && is_narrow ? "adam_8bit" : "adam";
  if (is_known || (is_adam && !name.ends_with("4bit"))) return mark_read(key);
  job_.assumed.push_back(
      fmt::format("{} in place of `{}`", workload_["optimizer"].get<std::string>(), at(key)->text));
}

void TrainerImport::read_attention(const std::string& key) {
  const std::string name = word_at(key);
  const bool is_third = name == "fa3" || name.ends_with("attention3") || name.ends_with("attn3");
  const bool is_unfused = name == "eager" || name == "disabled";
  if (is_third || is_unfused) workload_["software"]["attention"] = is_third ? "flash3" : "unfused";
  // The others are the library's default.
  if (is_third || is_unfused ||
      std::ranges::count(spelled("auto", "sdpa", "fa2", "flashattention2"), name) > 0)
    mark_read(key);
}

void TrainerImport::read_targets(const std::string& key) {
  const Node* given = at(key);
  if (given == nullptr) return;
  std::vector<std::string> names = list_of(read_text)(*given);
  if (given->is_scalar())
    boost::split(names, given->text, boost::is_any_of(", "), boost::token_compress_on);
  if (names.empty() || names == std::vector<std::string>{"all"} ||
      names == std::vector<std::string>{"all-linear"})
    return mark_read(key);
  if (!std::ranges::all_of(names, [](const std::string& its) {
        return std::ranges::count(names_of(Projection{}), its) > 0;
      })) {
    job_.assumed.emplace_back("adapters on every linear layer");
    return;
  }
  workload_["finetune"]["targets"] = names;
  mark_read(key);
}

void TrainerImport::read_adapter_dropout() {
  const Node* given = find("lora_dropout");
  const double dropout = given != nullptr ? read_number(*given, 0, 1) : 0;
  if (dropout > 0) workload_["finetune"]["dropout"] = dropout;
}

void TrainerImport::refuse_unmodelled(const Node& given, std::span<const std::string_view> values,
                                      std::string_view modelled) {
  if (std::ranges::count(values, normalised(given.text)) > 0)
    fail(given.at, fmt::format("`{}: {}` is not modelled", given.key, given.text),
         fmt::format("the modelled ones are {}", modelled));
}

const Node* TrainerImport::find_fsdp(const std::string& key) {
  const Node* plain = find("fsdp_config." + key);
  const Node* prefixed = find("fsdp_config.fsdp_" + key);
  return plain != nullptr ? plain : prefixed;
}

void TrainerImport::read_fsdp(std::size_t level) {
  // FSDP 1 has names and their numbers, and FSDP 2 a flag.
  constexpr auto kStrategies =
      spelled("FULL_SHARD", "SHARD_GRAD_OP", "NO_SHARD", "HYBRID_SHARD", "HYBRID_SHARD_ZERO2", "1",
              "2", "3", "4", "5", "true", "false");
  for (const char* key : {"reshard_after_forward", "sharding_strategy"}) {
    if (const Node* given = find_fsdp(key))
      level = read_choice(*given, kStrategies) % kFsdpLevels.size();
  }
  job_.shards_within_node = level >= 3;
  strategy_["sharding"] = name_of(kFsdpLevels.at(level));
  find_fsdp("version");
  if (const Node* offloads = find_fsdp("offload_params");
      offloads != nullptr && read_flag(*offloads))
    strategy_["offload"] = {"optimizer", "parameters"};
  if (const Node* recomputes = find_fsdp("activation_checkpointing");
      recomputes != nullptr && read_flag(*recomputes))
    strategy_["recompute"] = "full";
}

void TrainerImport::use_deepspeed() {
  workload_["software"]["framework"] = "deepspeed";
  strategy_.erase("sharding");
}

void TrainerImport::adopt_deepspeed(const Node& config) {
  Imported inner = from_deepspeed(config);
  const Json& strategy = inner.scenario["strategy"];
  for (const char* key :
       {"sharding", "shard_group", "offload", "overlap_gradients", "gradient_precision"}) {
    if (strategy.contains(key)) strategy_[key] = strategy[key];
  }
  for (Leftover& its : inner.unmapped) {
    its.setting += " in " + its.at.source->name;
    job_.unmapped.push_back(std::move(its));
  }
}

void TrainerImport::read_deepspeed(const std::string& key) {
  const Node* given = find(key);
  if (given == nullptr) return;
  use_deepspeed();
  if (given->is_map()) return adopt_deepspeed(*given);
  const std::filesystem::path path = read_text(*given);
  for (const std::filesystem::path& its : {given->at.source->folder / path, path}) {
    if (catalog_.files->kind_of(its) == Files::Kind::file)
      return adopt_deepspeed(read_document(*catalog_.files, its, given->at));
  }
  // The files that come with both trainers have their stage in their name.
  static const std::regex kStage("(?:zero|_z)([0-3])");
  const std::string name = path.filename().string().substr(0, 200);
  std::smatch stage;
  if (!std::regex_search(name, stage, kStage)) {
    job_.assumed.push_back(
        fmt::format("no sharding, since `{}` is not there; give `strategy.sharding`", given->text));
    return;
  }
  const auto level = static_cast<Sharding>(std::stoi(stage[1]));
  const bool offloads = name.find("offload") != std::string::npos;
  strategy_["sharding"] = name_of(level);
  if (offloads)
    strategy_["offload"] =
        level == Sharding::full ? Json{"optimizer", "parameters"} : Json("optimizer");
  job_.assumed.push_back(fmt::format("ZeRO-{}{}, from the name of `{}`, which is not there",
                                     stage.str(1), offloads ? " with offload" : "", given->text));
}

Imported TrainerImport::done(std::string format) && {
  return std::move(*this).finish(std::move(format), is_idle);
}

}  // namespace rehearse
