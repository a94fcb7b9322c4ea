#include "tools/interop/transformers/trainer_import.hpp"

#include <regex>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include "tools/interop/transformers/lora_targets.hpp"
#include "tools/interop/transformers/quantized_checkpoint.hpp"
#include "tools/io/document/fields.hpp"
#include "tools/io/document/quantities.hpp"
#include "tools/io/scenario/hub_names.hpp"
#include "tools/io/scenario/model_keys.hpp"

namespace rehearse {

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
  model_key_ = key;
  const std::filesystem::path beside =
      std::filesystem::path(name->at.source->folder) / read_text(*name);
  if (catalog_.files->kind_of(beside / "config.json") == Files::Kind::file) {
    workload_["model"] =
        std::filesystem::absolute(beside / "config.json").lexically_normal().string();
    quantization_ =
        quantization_in_config(read_document(*catalog_.files, beside / "config.json", name->at));
    return;
  }
  if (const auto cached = cached_config(name->text, *catalog_.files)) {
    workload_["model"] = name->text;
    quantization_ = quantization_in_config(read_document(*catalog_.files, *cached, name->at));
    return;
  }
  Node plain = *name;
  quantization_ = quantization_in_name(plain.text);
  try {
    const Model model = rehearse::read_model(plain, catalog_);
    const std::string& known = model.name;
    has_tower_ = model.vision.has_value();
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
  job_.assumed.push_back(
      fmt::format("every {} is as long as `{}`; give the samples' mean as `workload.mean_seq_len`",
                  packs ? "pack" : "sample", key));
}

void TrainerImport::read_optimizer(const std::string& key) {
  const std::string name = word_at(key);
  static const std::regex kAdam(
      "(paged|ao|adopt|stable|schedulefree)?adamw?(torch|hf|apex|bnb)?(npu)?(fused)?"
      "(32bit|8bit|4bit|fp8)?");
  const bool is_adam = name.empty() || std::regex_match(name.substr(0, 64), kAdam);
  const bool is_narrow = name.ends_with("8bit") || name.ends_with("4bit") || name.ends_with("fp8");
  const bool is_known = name == "sgd" || name == "adagrad" || name == "adafactor";
  workload_["optimizer"] = is_known ? name : is_adam && is_narrow ? "adam_8bit" : "adam";
  if (is_known || (is_adam && !name.ends_with("4bit"))) return mark_read(key);
  // The state of adapters is small under any optimizer.
  if (!is_adam && !workload_.contains("finetune")) return leave_out(key, "optimizer");
  leave_out(key);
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
  const LoraTargets targets = lora_targets_of(*given);
  if (!targets.projections.empty()) workload_["finetune"]["targets"] = targets.projections;
  switch (targets.match) {
    case TargetMatch::exact:
      return mark_read(key);
    case TargetMatch::near:
      return leave_out(key);
    case TargetMatch::far:
      return leave_out(key, "trained_weights");
  }
}

void TrainerImport::read_quantized_base() {
  if (quantization_.empty()) return;
  const bool is_grouped = quantization_ == "gptq" || quantization_ == "awq";
  if (!workload_.contains("finetune") || (!is_grouped && quantization_ != "nf4"))
    return leave_out(model_key_, "quantization");
  workload_["finetune"]["method"] = "qlora";
  if (is_grouped) workload_["finetune"]["quantization"] = "gptq";
  job_.assumed.push_back(fmt::format("`{}` holds 4-bit weights, in the {} format{}",
                                     at(model_key_)->text, boost::to_upper_copy(quantization_),
                                     quantization_ == "awq" ? ", which is timed as GPTQ" : ""));
}

void TrainerImport::read_intervals(const std::string& evaluation_key) {
  // A value below 1 is a share of the run, or of the data.
  const auto is_count = [&](const std::string& key) {
    const Node* given = at(key);
    return given != nullptr && !given->text.empty() && given->text.front() != '0' &&
           given->text.size() < 10 && std::ranges::all_of(given->text, is_digit);
  };
  const auto by_steps = [&](const std::string& key) {
    return at(key) == nullptr || word_at(key) == "steps";
  };
  if (is_count("save_steps") && by_steps("save_strategy")) {
    workload_["overheads"]["steps_per_checkpoint"] = *count("save_steps");
    mark_read("save_strategy");
  }
  if (is_count("eval_steps") && is_count(evaluation_key) && by_steps("eval_strategy")) {
    workload_["overheads"]["steps_per_evaluation"] = *count("eval_steps");
    workload_["overheads"]["evaluation_samples"] = *count(evaluation_key);
    mark_read("eval_strategy");
  }
}

void TrainerImport::note_images(std::initializer_list<std::string_view> keys) {
  if (has_tower_ ||
      std::ranges::any_of(keys, [&](std::string_view key) { return at(key) != nullptr; }))
    job_.assumed.emplace_back(
        "samples of text alone, since only the data knows its images; give `workload.images`");
}

void TrainerImport::read_sharding() {
  read_deepspeed("deepspeed");
  if (const auto level = read_fsdp_options()) return read_fsdp(*level);
  ignore("fsdp_config");
  if (at("deepspeed") == nullptr)
    job_.assumed.emplace_back(
        "no sharding; if Accelerate starts it with FSDP, give `strategy.sharding`");
}

void TrainerImport::read_adapter_dropout(const std::string& key) {
  const Node* given = find(key);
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
    for (const char* what : {"optimizer", "parameters"}) add_offload(what);
  if (const Node* recomputes = find_fsdp("activation_checkpointing");
      recomputes != nullptr && read_flag(*recomputes))
    strategy_["recompute"] = "full";
}

std::optional<std::size_t> TrainerImport::read_fsdp_options() {
  // The levels come first, in the order of FSDP's own numbers.
  constexpr auto kOptions = spelled("full_shard", "shard_grad_op", "no_shard", "hybrid_shard",
                                    "hybrid_shard_zero2", "offload", "auto_wrap", "true");
  const Node* given = find("fsdp");
  if (given == nullptr || normalised(given->text) == "false") return std::nullopt;
  std::vector<Node> options = given->children;
  if (given->is_scalar()) {
    std::vector<std::string> words;
    boost::split(words, given->text, boost::is_space(), boost::token_compress_on);
    for (const std::string& text : words) options.emplace_back(*given).text = text;
  }
  if (options.empty()) return std::nullopt;
  std::size_t level = 0;
  for (Node& option : options) {
    option.key = "fsdp";
    const std::size_t index = read_choice(option, kOptions);
    if (index < kFsdpLevels.size()) level = index;
    if (kOptions.at(index) != "offload") continue;
    for (const char* what : {"optimizer", "parameters"}) add_offload(what);
  }
  return level;
}

void TrainerImport::set_degrees(Count tensor, Count context, std::optional<Count> shards,
                                std::optional<Count> copies) {
  if (tensor > 1) strategy_["tensor"] = tensor;
  if (context > 1) strategy_["context"] = context;
  if (copies > 1 && shards) strategy_["shard_group"] = *shards * context;
  Count devices = 1;
  for (const Count degree : {tensor, context, shards.value_or(1), copies.value_or(1)})
    devices = std::min(devices * degree, kMaxDevices);
  job_.least_devices = std::max(job_.least_devices, devices);
  if (shards && copies && !job_.devices) job_.devices = devices;
}

void TrainerImport::add_offload(std::string_view what) {
  Json& list = strategy_["offload"];
  if (!list.is_array()) list = Json::array();
  if (std::find(list.begin(), list.end(), what) == list.end()) list.push_back(what);
}

void TrainerImport::use_deepspeed() {
  workload_["software"]["framework"] = "deepspeed";
  strategy_.erase("sharding");
}

void TrainerImport::adopt_deepspeed(const Node& config) {
  Imported inner = from_deepspeed(config);
  const Json& strategy = inner.scenario["strategy"];
  const Json& workload = inner.scenario["workload"];
  for (const char* key : {"sharding", "shard_group", "overlap_gradients", "gradient_precision"}) {
    if (strategy.contains(key)) strategy_[key] = strategy[key];
  }
  for (const Json& what : strategy["offload"]) {
    if (what != "none") add_offload(what.get<std::string>());
  }
  if (strategy["tensor"] != 1) strategy_["tensor"] = strategy["tensor"];
  job_.least_devices = inner.least_devices;
  job_.devices = inner.devices;
  if (workload.contains("optimizer")) workload_["optimizer"] = workload["optimizer"];
  // The Trainer insists that its own batch and precision agree with these.
  if (workload.value("precision", "fp32") != "fp32" && !workload_.contains("precision"))
    workload_["precision"] = workload["precision"];
  if (workload.contains("global_batch")) workload_["global_batch"] = workload["global_batch"];
  if (!job_.samples_per_replica) {
    if (strategy.contains("micro_batch")) strategy_["micro_batch"] = strategy["micro_batch"];
    job_.samples_per_replica = inner.samples_per_replica;
    job_.micro_batches = inner.micro_batches;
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
  if (!std::regex_search(name, stage, kStage)) return leave_out(key, "sharding");
  const auto level = static_cast<Sharding>(std::stoi(stage[1]));
  const bool offloads = name.find("offload") != std::string::npos;
  strategy_["sharding"] = name_of(level);
  if (offloads) add_offload("optimizer");
  if (offloads && level == Sharding::full) add_offload("parameters");
  job_.assumed.push_back(fmt::format("ZeRO-{}{}, from the name of `{}`, which is not there",
                                     stage.str(1), offloads ? " with offload" : "", given->text));
}

}  // namespace rehearse
