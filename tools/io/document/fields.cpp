#include "tools/io/document/fields.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace rehearse {
namespace {

/// Normalised words that people use, and the format's name for each.
constexpr std::array<Synonym, 44> kSynonyms{{
    {"zero0", "none"},
    {"ddp", "none"},
    {"false", "none"},
    {"zero1", "optimizer"},
    {"zero2", "gradients"},
    {"zero3", "full"},
    {"fsdp", "full"},
    {"fullshard", "full"},
    {"adamw", "adam"},
    {"adamwtorch", "adam"},
    {"adamwtorchfused", "adam"},
    {"adamw8bit", "adam_8bit"},
    {"adamwbnb8bit", "adam_8bit"},
    {"pagedadamw8bit", "adam_8bit"},
    {"bfloat16", "bf16"},
    {"float16", "fp16"},
    {"half", "fp16"},
    {"float32", "fp32"},
    {"float64", "fp64"},
    {"double", "fp64"},
    {"float8", "fp8"},

    {"ib", "infiniband"},
    {"ethernet", "tcp"},
    {"rope", "rotary"},
    {"absolute", "learned"},
    {"rms", "rmsnorm"},
    {"flashattention2", "flash2"},
    {"flashattention3", "flash3"},
    {"eager", "unfused"},
    {"preemptible", "spot"},
    {"nvls", "in_switch"},
    {"sharp", "in_switch"},
    {"hierarchical", "two_level"},

    {"railoptimized", "rail"},
    {"railoptimised", "rail"},
    {"optimiser", "optimizer"},
    {"gpus", "gpu"},
    {"tpus", "tpu"},
    {"cpus", "cpu"},
    {"sgdmomentum", "momentum"},
    {"vertexai", "vertex"},
    {"sft", "language_modeling"},
    {"languagemodelling", "language_modeling"},
    {"liger", "fused"},
}};

/// Keys of Hugging Face's trainers, and what says the same in a scenario.
constexpr std::array<Synonym, 14> kTrainerKeys{{
    {"gradient_checkpointing", "`recompute: full` under `strategy`"},
    {"per_device_train_batch_size", "`micro_batch` under `strategy`"},
    {"gradient_accumulation_steps", "`global_batch` under `workload`"},
    {"max_length", "`seq_len` under `workload`"},
    {"max_seq_length", "`seq_len` under `workload`"},
    {"cutoff_len", "`seq_len` under `workload`"},
    {"num_train_epochs", "`epochs` under `workload`"},
    {"r", "`rank` under `finetune`"},
    {"lora_r", "`rank` under `finetune`"},
    {"lora_rank", "`rank` under `finetune`"},
    {"lora_dropout", "`dropout` under `finetune`"},
    {"target_modules", "`targets` under `finetune`"},
    {"load_in_4bit", "`finetune: qlora` under `workload`"},
    {"use_liger_kernel", "`loss: fused` and `fused_kernels: true` under `software`"},
}};

bool is_written_null(const Node& node) {
  if (node.kind != Node::Kind::null || !node.at.source) return false;
  const std::string_view text = node.key_at.source->text;
  const std::size_t value = text.find_first_not_of(
      " \t:=", std::min(text.size(), node.key_at.offset + node.key_at.length));
  return value != std::string_view::npos && (text[value] == '~' || text.substr(value, 4) == "null");
}

}  // namespace

Fields::Fields(const Node& map) : map_(map) {
  if (map.is_map() || map.kind == Node::Kind::null) return;
  fail(map.at,
       fmt::format("{} must be a map of keys, not {}",
                   map.key.empty() ? "the document" : "`" + map.key + "`",
                   map.is_list() ? "a list" : "`" + map.text.substr(0, 60) + "`"),
       "write it as `key: value` lines, or as `{key: value}`; docs/format.md lists the keys");
}

const Node* Fields::find(std::string_view key) {
  if (std::ranges::find(known_, key) == known_.end()) known_.push_back(key);
  const Node* child = map_.find(key);
  return child != nullptr && is_written_null(*child) ? nullptr : child;
}

const Node* Fields::declare(std::string_view key) {
  std::erase(known_, key);
  return find(key);
}

void Fields::expect(std::string_view key) {
  if (find(key) == nullptr) missing_.emplace_back(key);
}

void Fields::refuse(std::string_view key, std::string message, std::string help) {
  errors_.push_back({map_.locate(key), std::move(message), std::move(help)});
}

void Fields::at_most_one(std::initializer_list<std::string_view> keys, std::string_view reason) {
  std::string_view first;
  for (const std::string_view key : keys) {
    if (find(key) == nullptr) continue;
    if (!first.empty()) {
      errors_.push_back({map_.find(key)->key_at,
                         fmt::format("`{}` and `{}` {}", first, key, reason),
                         "keep one of the two"});
    }
    first = first.empty() ? key : first;
  }
}

void Fields::finish() {
  const std::string owner = map_.key.empty() ? "the document" : "`" + map_.key + "`";
  for (const Node& child : map_.children) {
    if (errors_.size() > kMostErrors) break;
    if (child.key.starts_with("x-") || (child.key == "$schema" && map_.key.empty()) ||
        std::ranges::find(known_, child.key) != known_.end())
      continue;
    Diagnostic unknown =
        unknown_name(child.key_at, child.key, "key", {known_.begin(), known_.end()});
    unknown.message += " in " + owner;

    if (unknown.replacement.empty())
      unknown.help = "remove it, or start it with `x-` to keep it as a note";
    for (const auto& [theirs, ours] : kTrainerKeys) {
      if (child.key != theirs) continue;
      unknown.help = fmt::format("write {}", ours);
      unknown.replacement.clear();
    }
    // A misspelt key is one mistake, not an unknown key and a missing one.
    std::erase(missing_, unknown.replacement);
    errors_.push_back(std::move(unknown));
  }
  if (!missing_.empty()) {
    errors_.push_back({map_.locate(""), fmt::format("{} lacks {}", owner, listed(missing_)),
                       fmt::format("add {}; docs/format.md explains each key", listed(missing_))});
  }
  if (errors_.empty()) return;
  std::ranges::stable_sort(errors_, {}, [](const Diagnostic& error) { return error.at.offset; });
  throw InputError(std::move(errors_));
}

std::size_t read_choice(const Node& node, std::span<const std::string_view> names,
                        std::span<const Synonym> own) {
  const std::string text = read_text(node);
  const std::string word = normalised(text);
  auto found = std::ranges::find(names, word, normalised);
  for (const std::span<const Synonym> synonyms : {own, std::span<const Synonym>(kSynonyms)}) {
    for (const auto& [synonym, name] : synonyms) {
      if (found == names.end() && normalised(synonym) == word)
        found = std::ranges::find(names, name);
    }
  }
  if (found != names.end()) return found - names.begin();
  Diagnostic unknown = unknown_name(node.at, text, "value", {names.begin(), names.end()});
  unknown.message += fmt::format(" for `{}`", node.key);
  throw InputError(std::move(unknown));
}

Format choice_format(std::span<const std::string_view> names, std::span<const Synonym> own) {
  Format format{.kind = Format::Kind::choice, .names = {names.begin(), names.end()}};
  for (const std::span<const Synonym> synonyms : {own, std::span<const Synonym>(kSynonyms)}) {
    for (const auto& [synonym, name] : synonyms) {
      if (std::ranges::count(names, name) > 0) format.synonyms.emplace_back(synonym);
    }
  }
  return format;
}

}  // namespace rehearse
