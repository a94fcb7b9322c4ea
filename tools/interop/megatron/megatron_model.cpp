#include "tools/interop/megatron/megatron_model.hpp"

#include <algorithm>
#include <regex>

#include <fmt/format.h>

#include "tools/io/document/fields.hpp"
#include "tools/io/scenario/model_keys.hpp"

namespace rehearse {
namespace {

using FlagKeys = std::initializer_list<std::pair<const char*, const char*>>;

void copy_counts(Flags& flags, Json& map, FlagKeys keys) {
  for (const auto& [flag, key] : keys) {
    if (const auto value = flags.count(flag)) map[key] = *value;
  }
}

void add_vocabulary(Flags& flags, Json& model, Imported& job) {
  copy_counts(flags, model, {{"vocab-size", "vocab"}, {"padded-vocab-size", "vocab"}});
  if (model.contains("vocab")) return;
  const bool llama = std::ranges::any_of(
      flags.all(), [](const Flags::Flag& its) { return its.value.text == "Llama2Tokenizer"; });
  model["vocab"] = llama ? 32000 : 50257;
  job.assumed.push_back(
      fmt::format("a vocabulary of {}, since only the tokenizer knows it; give yours with `--set "
                  "workload.model.vocab=N`",
                  model["vocab"].dump()));
}

void add_attention_keys(Flags& flags, Json& model) {
  copy_counts(flags, model, {{"kv-channels", "head_dim"}});
  if (flags.has("group-query-attention"))
    model["kv_heads"] = flags.count("num-query-groups").value_or(1);
  const bool latent = flags.has("multi-latent-attention");
  if (flags.has("qk-layernorm") && !latent) model["qk_norm"] = "shared";
  if (const Node* window = flags.find("window-size")) {
    Node left = *window;
    left.text = left.text.substr(0, left.text.find(','));
    std::erase(left.text, '(');
    model["sliding_window"] = read_count(left, 0, kMaxWidth) + 1;
    if (const auto every = flags.known_count({"window-attn-skip-freq"})) {
      model["full_attention_every"] = *every;
    } else {
      flags.give_back("window-attn-skip-freq");
    }
  }
  if (!latent) return;
  model["mla"] = {{"kv_rank", 32}, {"nope_dim", 128}, {"rope_dim", 64}, {"v_dim", 128}};
  copy_counts(flags, model["mla"],
              {{"q-lora-rank", "q_rank"},
               {"kv-lora-rank", "kv_rank"},
               {"qk-head-dim", "nope_dim"},
               {"qk-pos-emb-head-dim", "rope_dim"},
               {"v-head-dim", "v_dim"}});
}

void add_expert_keys(Flags& flags, Json& model) {
  copy_counts(flags, model, {{"num-experts", "experts"}});
  if (!model.contains("experts")) return;
  model["experts_per_token"] = flags.count("moe-router-topk").value_or(2);
  copy_counts(flags, model,
              {{"moe-ffn-hidden-size", "expert_ffn"},
               {"moe-shared-expert-intermediate-size", "shared_expert_ffn"}});
  // The format has dense layers only at the start.
  static const std::regex kLeadingDense(R"(\(?\[0\](?:\*(\d{1,5}))?\+\[1\]\*\d+\)?)");
  const std::string pattern = flags.text("moe-layer-freq", "1").substr(0, 100);
  if (std::smatch match; std::regex_match(pattern, match, kLeadingDense)) {
    model["dense_layers"] = match[1].matched ? std::stoi(match[1]) : 1;
  } else if (pattern != "1") {
    flags.give_back("moe-layer-freq");
  }
}

}  // namespace

Json megatron_model(Flags& flags, Imported& job) {
  Json model{{"kind", "transformer"}};
  copy_counts(flags, model,
              {{"num-layers", "layers"},
               {"hidden-size", "hidden"},
               {"num-attention-heads", "heads"},
               {"ffn-hidden-size", "ffn"}});
  if (!model.contains("layers") && !model.contains("hidden")) return {};
  const bool swiglu = flags.has("swiglu");
  model["gated_ffn"] = flags.has("quick-geglu") || swiglu;
  // Two thirds of the usual width, rounded down to 64, keep the number of parameters.
  if (swiglu && !model.contains("ffn"))
    model["ffn"] = model.value("hidden", Count{0}) * 8 / 3 / 64 * 64;
  add_vocabulary(flags, model, job);
  model["tied_embeddings"] = !flags.has("untie-embeddings-and-output-weights");
  model["bias"] = !flags.has("disable-bias-linear");
  if (flags.has("add-qkv-bias")) model["qkv_bias"] = true;
  const Node* norm = flags.find("normalization");
  model["norm"] = name_of(norm != nullptr ? read_enum<Norm>(*norm) : Norm::layernorm);
  const std::string positions = flags.text("position-embedding-type", "learned_absolute");
  const bool learned =
      !flags.has("use-rotary-position-embeddings") && positions == "learned_absolute";
  model["positions"] = learned ? "learned" : "rotary";
  if (positions != "learned_absolute" && positions != "rope")
    flags.give_back("position-embedding-type");
  if (const auto rows = flags.count("max-position-embeddings"); rows && learned)
    model["max_positions"] = *rows;
  bool drops = false;
  for (const char* flag : {"attention-dropout", "hidden-dropout"}) {
    const Node* share = flags.find(flag);
    drops = drops || share == nullptr || read_number(*share, 0, 1) > 0;
  }
  model["dropout"] = drops;
  add_attention_keys(flags, model);
  add_expert_keys(flags, model);
  return model;
}

std::vector<Count> read_pipeline_layout(const Node& layout) {
  const auto refuse = [&] {
    fail(layout.at, "this is no pipeline layout", "write it like `Et*3|(tt|)*29,m|L`");
  };
  std::string flat;
  std::size_t repeatable = 0;
  std::size_t opened = 0;
  for (std::size_t index = 0; index < layout.text.size(); ++index) {
    const char letter = layout.text[index];
    if (letter == '*') {
      Node times = layout;
      times.text = layout.text.substr(
          index + 1, layout.text.find_first_not_of("0123456789", index + 1) - index - 1);
      index += times.text.size();
      const std::string part = flat.substr(repeatable);
      flat.resize(repeatable);
      for (Count left = read_count(times, 0, kMaxLayers); left > 0 && flat.size() <= 2 * kMaxLayers;
           --left)
        flat += part;
    } else if (letter == '(') {
      opened = flat.size();
    } else if (letter == ')') {
      repeatable = std::min(opened, flat.size());
    } else if (std::string_view("EtmL|").find(letter) != std::string_view::npos) {
      repeatable = flat.size();
      flat += letter;
    } else if (letter != ',') {
      refuse();
    }
    if (flat.size() > 2 * kMaxLayers) refuse();
  }
  std::vector<Count> layers(1);
  for (const char letter : flat) {
    if (letter == '|') layers.push_back(0);
    layers.back() += letter == 't' ? 1 : 0;
  }
  return layers;
}

}  // namespace rehearse
