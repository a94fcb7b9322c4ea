#include "tools/interop/megatron/megatron_model.hpp"

#include <algorithm>
#include <map>
#include <regex>

#include <fmt/format.h>

#include "tools/io/document/fields.hpp"
#include "tools/io/scenario/model_keys.hpp"

namespace rehearse {
namespace {

void copy_counts(Flags& flags, Json& map, std::initializer_list<std::string_view> names) {
  for (const std::string_view flag : names) {
    if (const auto value = flags.count(flag)) map[key_of_flag(flag)] = *value;
  }
}

void add_vocabulary(Flags& flags, Json& model, Imported& job) {
  copy_counts(flags, model, {"vocab-size", "pad-vocab-size-to", "padded-vocab-size"});
  // Megatron rounds a vocabulary up so in any case, which the simulation does for itself.
  const Count stated = flags.count("vocab-size").value_or(0);
  const Count multiple = 128 * flags.count("tensor-model-parallel-size").value_or(1);
  if (stated > 0 && flags.count("padded-vocab-size") == ceil_div(stated, multiple) * multiple)
    model["vocab"] = stated;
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
  copy_counts(flags, model, {"kv-channels", "num-key-value-heads"});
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
              {"q-lora-rank", "kv-lora-rank", "qk-head-dim", "qk-pos-emb-head-dim", "v-head-dim"});
}

/// Megatron-DeepSpeed has flags and defaults of its own.
void add_deepspeed_expert_keys(Flags& flags, Json& model) {
  model["experts_per_token"] = flags.count("topk").value_or(1);
  const Count every = flags.count("expert-interval").value_or(2);
  if (every == 1) return;
  // The last layer of each interval has the experts.
  model["dense_layers"] = every - 1;
  model["experts_every"] = every;
}

/// The layers with experts, from a number, a list of flags, or dense layers and then the others.
void add_expert_layers(Flags& flags, Json& model) {
  static const std::regex kLeadingDense(R"(\(?\[0\](?:\*(\d{1,5}))?\+\[1\]\*\d+\)?)");
  const std::string pattern = flags.text("moe-layer-freq", "1");
  const std::string start = pattern.substr(0, 100);
  if (std::smatch match; std::regex_match(start, match, kLeadingDense)) {
    model["dense_layers"] = match[1].matched ? std::stoi(match[1]) : 1;
    return;
  }
  if (!pattern.empty() && std::ranges::all_of(pattern, is_digit)) {
    if (pattern != "1") model["experts_every"] = *flags.count("moe-layer-freq");
    return;
  }
  const Json list = Json::parse(pattern, nullptr, false);
  const auto first = std::find(list.begin(), list.end(), 1);
  if (!list.is_array() || first == list.end()) return flags.give_back("moe-layer-freq");
  Transformer regular;
  regular.experts = 1;
  regular.dense_layers = first - list.begin();
  regular.experts_every = std::find(first + 1, list.end(), 1) - first;
  for (std::size_t layer = 0; layer < list.size(); ++layer) {
    if ((list[layer] == 1) != regular.has_experts_in(static_cast<Count>(layer)))
      return flags.give_back("moe-layer-freq");
  }
  if (regular.dense_layers > 0) model["dense_layers"] = regular.dense_layers;
  if (regular.experts_every > 1) model["experts_every"] = regular.experts_every;
}

void add_expert_keys(Flags& flags, Json& model) {
  const Count experts = flags.count("num-experts", 0).value_or(1);
  if (experts <= 1) return;
  model["experts"] = experts;
  if (is_megatron_deepspeed(flags)) return add_deepspeed_expert_keys(flags, model);
  model["experts_per_token"] = flags.count("moe-router-topk").value_or(2);
  copy_counts(flags, model, {"moe-ffn-hidden-size", "moe-shared-expert-intermediate-size"});
  add_expert_layers(flags, model);
}

}  // namespace

std::string key_of_flag(std::string_view flag) {
  static const std::map<std::string_view, std::string> kKeys{
      {"vocab-size", "vocab"},
      {"pad-vocab-size-to", "vocab"},
      {"padded-vocab-size", "vocab"},
      {"kv-channels", "head_dim"},
      {"num-key-value-heads", "kv_heads"},
      {"q-lora-rank", "q_rank"},
      {"kv-lora-rank", "kv_rank"},
      {"qk-head-dim", "nope_dim"},
      {"qk-pos-emb-head-dim", "rope_dim"},
      {"v-head-dim", "v_dim"},
      {"moe-ffn-hidden-size", "expert_ffn"},
      {"moe-shared-expert-intermediate-size", "shared_expert_ffn"},
      {"encoder-num-layers", "layers"},
      {"num-layers", "layers"},
      {"hidden-size", "hidden"},
      {"num-attention-heads", "heads"},
      {"ffn-hidden-size", "ffn"},
      {"num-query-groups", "kv_heads"},
      {"num-experts", "experts"},
      {"moe-router-topk", "experts_per_token"},
      {"topk", "experts_per_token"}};
  const auto found = kKeys.find(flag);
  return found != kKeys.end() ? found->second : "";
}

bool is_megatron_deepspeed(const Flags& flags) {
  constexpr auto kOwnFlags = spelled("deepspeed", "deepspeed-config", "zero-stage",
                                     "expert-interval", "moe-expert-parallel-size", "topk");
  return std::ranges::any_of(flags.all(), [&](const Flags::Flag& flag) {
    return std::ranges::count(kOwnFlags, flag.name) > 0;
  });
}

Json megatron_model(Flags& flags, Imported& job) {
  Json model{{"kind", "transformer"}};
  copy_counts(flags, model,
              {"encoder-num-layers", "num-layers", "hidden-size", "num-attention-heads",
               "ffn-hidden-size"});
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
  const bool alibi = flags.has("use-alibi-position-embeddings") || positions == "alibi";
  const bool learned =
      !flags.has("use-rotary-position-embeddings") && !alibi && positions == "learned_absolute";
  model["positions"] = learned ? "learned" : alibi ? "alibi" : "rotary";
  if (std::ranges::count(spelled("learned_absolute", "rope", "rotary", "yarn", "alibi"),
                         positions) == 0)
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
  // Layers that predict further tokens are a few percent of a deep model, and are left out.
  const Count further = flags.count("mtp-num-layers", 0).value_or(0);
  if (further > 0) {
    const Node& given = *flags.find("mtp-num-layers");
    job.unmapped.push_back({given.key + " " + given.text, given.key_at,
                            20 * further > model.value("layers", Count{0}) ? "architecture" : ""});
  }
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
