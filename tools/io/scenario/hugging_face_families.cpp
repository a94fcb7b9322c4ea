// What each model class of transformers 4.57 builds from its configuration, with that class's
// defaults for the keys that files leave out.
#include "tools/io/scenario/hugging_face_families.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "tools/io/document/quantities.hpp"
#include "tools/io/scenario/model_keys.hpp"

namespace rehearse {
namespace {

using File = const ConfigFile&;

/// What a class assumes. Zero means that the file must say, or that it follows from other sizes.
struct Usual {
  bool tied = false;
  Count kv_heads = 0;
  Count head_dim = 0;
  Count heads = 0;
  Count vocab = 0;
};

void read_sizes(File file, Transformer& model, const Usual& usual) {
  const auto needed = [&](ConfigFile::Keys keys, Count fallback) {
    return file.find(keys) == nullptr && fallback > 0 ? fallback : file.count(keys);
  };
  model.layers = file.count({"num_hidden_layers", "n_layer", "n_layers"});
  if (model.layers > kMaxLayers)
    fail(file.node().at, "the model has too many layers", "check the file");
  model.hidden = file.count({"hidden_size", "n_embd", "n_embed", "d_model"});
  model.heads = needed({"num_attention_heads", "n_head", "n_heads"}, usual.heads);
  model.vocab = needed({"vocab_size"}, usual.vocab);
  const bool usual_kv = usual.kv_heads > 0 && file.node().find("num_key_value_heads") == nullptr;
  model.kv_heads = needed({"num_key_value_heads"}, usual_kv ? usual.kv_heads : model.heads);
  const Count even = model.hidden % model.heads == 0 ? model.hidden / model.heads : 0;
  model.head_dim = file.count({"head_dim"}, usual.head_dim > 0 ? usual.head_dim : even);
  model.ffn =
      needed({"intermediate_size", "n_inner", "ffn_dim", "ffn_hidden_size"}, 4 * model.hidden);
  model.tied_embeddings = file.flag("tie_word_embeddings", usual.tied);
  model.dropout = file.number({"resid_pdrop", "hidden_dropout_prob", "hidden_dropout",
                               "residual_dropout", "dropout"},
                              0) > 0;
}

void use_layer_norm(Transformer& model, Count vectors) {
  model.norm = Norm::layernorm;
  model.norm_vectors = vectors;
}

void set_biases(Transformer& model, bool bias) {
  model.qkv_bias = model.projection_bias = model.ffn_bias = bias;
}

/// `every` is the class's pattern of full layers, which a list of `layer_types` overrides.
void read_window(File file, Transformer& model, Count usual_window, Count every) {
  const bool stated = file.node().find("sliding_window") != nullptr;
  model.sliding_window = file.count({"sliding_window"}, stated ? 0 : usual_window);
  model.full_attention_every =
      file.count({"sliding_window_pattern", "_sliding_window_pattern"}, every);
  if (const Node* types = file.find({"layer_types"})) {
    const Count full = std::ranges::count(types->children, "full_attention", &Node::text);
    model.full_attention_every = full > 0 ? model.layers / full : 0;
  }
}

void like_llama(File file, Transformer& model, const Usual& usual) {
  read_sizes(file, model, usual);
  model.ffn = file.count({"intermediate_size"});
  model.gated_ffn = true;
  model.qkv_bias = model.projection_bias = file.flag("attention_bias", false);
}

void like_gpt(File file, Transformer& model, bool tied) {
  read_sizes(file, model, {.tied = tied});
  set_biases(model, true);
  use_layer_norm(model, 2);
}

void learn_positions(Transformer& model, Count rows) {
  model.positions = Positions::learned;
  model.max_positions = rows;
}

void llama(File file, Transformer& model) {
  like_llama(file, model, {});
  model.ffn_bias = file.flag("mlp_bias", false);
}

void mistral(File file, Transformer& model) {
  like_llama(file, model, {.kv_heads = 8});
  set_biases(model, false);
  read_window(file, model, 4096, 0);
}

void phi3(File file, Transformer& model) {
  like_llama(file, model, {});
  set_biases(model, false);
  read_window(file, model, 0, 0);
}

void read_experts(File file, Transformer& model) {
  model.experts = file.count({"num_local_experts", "num_experts", "n_routed_experts"});
  model.experts_per_token = file.count({"num_experts_per_tok", "experts_per_token"});
  model.expert_ffn = file.count({"moe_intermediate_size"}, model.ffn);
}

void mixtral(File file, Transformer& model) {
  mistral(file, model);
  read_window(file, model, 0, 0);
  read_experts(file, model);
}

void read_qwen_window(File file, Transformer& model) {
  if (!file.flag("use_sliding_window", false)) return;
  const Count full = std::min(file.count({"max_window_layers"}, 28), model.layers);
  read_window(file, model, 4096, full > 0 ? model.layers / full : 0);
}

void qwen2(File file, Transformer& model) {
  like_llama(file, model, {});
  model.qkv_bias = file.flag("qkv_bias", true);
  model.projection_bias = false;
  read_qwen_window(file, model);
}

void like_qwen3(File file, Transformer& model, const Usual& usual) {
  like_llama(file, model, usual);
  model.qk_norm = QkNorm::shared;
  read_qwen_window(file, model);
}

void qwen3(File file, Transformer& model) { like_qwen3(file, model, {.head_dim = 128}); }

/// Dense layers may stand anywhere; taking them to lead changes no count.
void read_qwen_experts(File file, Transformer& model) {
  read_experts(file, model);
  const Count step = std::max<Count>(1, file.count({"decoder_sparse_step"}, 1));
  const Node* listed = file.find({"mlp_only_layers"});
  for (Count layer = 0; layer < model.layers; ++layer) {
    const bool named = listed != nullptr &&
                       std::ranges::count(listed->children, std::to_string(layer), &Node::text) > 0;
    if (named || (layer + 1) % step != 0) ++model.dense_layers;
  }
}

void qwen2_moe(File file, Transformer& model) {
  qwen2(file, model);
  read_qwen_experts(file, model);
  model.shared_expert_ffn = file.count({"shared_expert_intermediate_size"}, 5632);
  model.extra_parameters.expert_layer = model.hidden;  // The shared expert's gate.
}

void qwen3_moe(File file, Transformer& model) {
  like_qwen3(file, model, {.kv_heads = 4});
  read_qwen_experts(file, model);
}

void gemma(File file, Transformer& model) {
  like_llama(file, model,
             {.tied = true, .kv_heads = 16, .head_dim = 256, .heads = 16, .vocab = 256000});
}

void gemma2(File file, Transformer& model) {
  like_llama(file, model,
             {.tied = true, .kv_heads = 4, .head_dim = 256, .heads = 8, .vocab = 256000});
  model.norms_per_layer = 4;
  read_window(file, model, 4096, 2);
}

void gemma3(File file, Transformer& model) {
  like_llama(file, model,
             {.tied = true, .kv_heads = 4, .head_dim = 256, .heads = 8, .vocab = 262208});
  model.norms_per_layer = 4;
  model.qk_norm = QkNorm::shared;
  read_window(file, model, 4096, 6);
}

void olmo(File file, Transformer& model) {
  like_llama(file, model, {});
  use_layer_norm(model, 0);
}

void olmo2(File file, Transformer& model) {
  like_llama(file, model, {});
  model.qk_norm = QkNorm::per_head;
}

void cohere(File file, Transformer& model) {
  like_llama(file, model, {.tied = true});
  use_layer_norm(model, 1);
  model.norms_per_layer = 1;
  if (file.flag("use_qk_norm", false)) model.qk_norm = QkNorm::per_head;
}

void cohere2(File file, Transformer& model) {
  cohere(file, model);
  read_window(file, model, 4096, 4);
}

void deepseek(File file, Transformer& model) {
  like_llama(file, model, {.head_dim = 128});
  if (file.find({"n_routed_experts"}) != nullptr) {
    read_experts(file, model);
    model.shared_expert_ffn = file.count({"n_shared_experts"}, 0) * model.expert_ffn;
    model.dense_layers = std::min(model.layers, file.count({"first_k_dense_replace"}, 0));
  }
  const bool stated = file.node().find("q_lora_rank") != nullptr;
  model.mla = {file.count({"q_lora_rank"}, stated ? 0 : 1536), file.count({"kv_lora_rank"}),
               file.count({"qk_rope_head_dim"}), file.count({"qk_nope_head_dim"}),
               file.count({"v_head_dim"})};
}

void gpt_oss(File file, Transformer& model) {
  like_llama(file, model, {.kv_heads = 8, .head_dim = 64});
  set_biases(model, file.flag("attention_bias", true));
  model.ffn_bias = true;
  read_experts(file, model);
  read_window(file, model, 128, 2);
  model.extra_parameters.layer = model.heads;  // Attention sinks.
}

void dbrx(File file, Transformer& model) {
  read_sizes(file, model, {});
  use_layer_norm(model, 1);
  model.gated_ffn = true;
  model.kv_heads = file.section("attn_config").count({"kv_n_heads"});
  const ConfigFile ffn = file.section("ffn_config");
  model.ffn = model.expert_ffn = ffn.count({"ffn_hidden_size"});
  model.experts = ffn.count({"moe_num_experts"});
  model.experts_per_token = ffn.count({"moe_top_k"});
}

void gpt2(File file, Transformer& model) {
  like_gpt(file, model, true);
  learn_positions(model, file.count({"n_positions", "max_position_embeddings"}, 1024));
}

void gpt_bigcode(File file, Transformer& model) {
  gpt2(file, model);
  model.kv_heads = file.flag("multi_query", true) ? 1 : model.heads;
}

void gpt_neox(File file, Transformer& model) {
  like_gpt(file, model, false);
  model.qkv_bias = model.projection_bias = file.flag("attention_bias", true);
}

/// Attention and the MLP run side by side from one norm, and the output layer has a bias.
void like_gptj(File file, Transformer& model) {
  like_gpt(file, model, false);
  model.norms_per_layer = 1;
  model.extra_parameters.output = model.vocab;
}

void gptj(File file, Transformer& model) {
  like_gptj(file, model);
  model.qkv_bias = model.projection_bias = false;
}

void phi(File file, Transformer& model) {
  like_gptj(file, model);
  if (file.flag("qk_layernorm", false)) model.qk_norm = QkNorm::shared;
}

void opt(File file, Transformer& model) {
  like_gpt(file, model, true);
  set_biases(model, file.flag("enable_bias", true));
  if (!file.flag("layer_norm_elementwise_affine", true)) model.norm_vectors = 0;
  learn_positions(model, file.count({"max_position_embeddings"}, 2048) + 2);
  model.final_norm =
      file.flag("do_layer_norm_before", true) && !file.flag("_remove_final_layer_norm", false);
  const Count width = file.count({"word_embed_proj_dim"}, model.hidden);
  if (width != model.hidden) model.embedding_width = width;
}

void bloom(File file, Transformer& model) {
  like_gpt(file, model, true);
  model.ffn = 4 * model.hidden;
  model.positions = Positions::alibi;
  model.extra_parameters.embedding = 2 * model.hidden;  // A norm after the embedding.
}

void like_falcon(File file, Transformer& model, bool new_architecture) {
  like_gpt(file, model, true);
  set_biases(model, file.flag("bias", false));
  if (file.flag("alibi", false)) model.positions = Positions::alibi;
  const bool one_kv_head = !new_architecture && file.flag("multi_query", true);
  model.kv_heads = one_kv_head ? 1 : model.heads;
  if (new_architecture && file.find({"num_kv_heads", "n_head_kv"}) != nullptr) {
    model.kv_heads = file.count({"num_kv_heads", "n_head_kv"});
  }
  if (file.flag("parallel_attn", true)) {
    model.norms_per_layer =
        file.count({"num_ln_in_parallel_attn"}, new_architecture ? 2 : 1) == 2 ? 2 : 1;
  }
}

void falcon(File file, Transformer& model) {
  like_falcon(file, model, file.flag("new_decoder_architecture", false));
}

void refined_web(File file, Transformer& model) { like_falcon(file, model, true); }

void mpt(File file, Transformer& model) {
  like_gpt(file, model, true);
  const bool bias = !file.flag("no_bias", true);
  set_biases(model, bias);
  model.norm_vectors = bias ? 2 : 1;
  model.ffn = std::max<Count>(1, std::llround(file.number({"expansion_ratio"}, 4) * model.hidden));
  const ConfigFile attention = file.section("attn_config");
  if (attention.flag("qk_ln", false)) model.qk_norm = QkNorm::per_head;
  if (attention.flag("alibi", true)) {
    model.positions = Positions::alibi;
  } else if (!attention.flag("rope", false) && file.flag("learned_pos_emb", true)) {
    learn_positions(model, file.count({"max_seq_len"}, 2048));
  }
}

void starcoder2(File file, Transformer& model) {
  read_sizes(file, model, {.tied = true, .kv_heads = 2});
  set_biases(model, file.flag("use_bias", true));
  use_layer_norm(model, 2);
  read_window(file, model, 0, 0);
}

/// The head follows the class in `architectures`; without one it is that of masked words.
Count encoder_head(File file, const Transformer& model) {
  const Node* classes = file.find({"architectures"});
  const std::string name = classes != nullptr && !classes->children.empty()
                               ? classes->children.front().text
                               : "ForMaskedLM";
  const Count dense = model.hidden * (model.hidden + 1);
  const Count words = dense + 2 * model.hidden + model.vocab;
  const Node* names = file.find({"id2label"});
  const Count labels =
      names != nullptr ? static_cast<Count>(names->children.size()) : file.count({"num_labels"}, 2);
  const auto classifier = [&](Count outputs) { return outputs * (model.hidden + 1); };
  if (name.ends_with("ForPreTraining")) return words + dense + classifier(2);
  if (name.ends_with("LM") || name.ends_with("LMHeadModel")) return words;
  if (name.ends_with("ForSequenceClassification")) return dense + classifier(labels);
  if (name.ends_with("ForTokenClassification")) return classifier(labels);
  if (name.ends_with("ForQuestionAnswering")) return classifier(2);
  if (name.ends_with("ForNextSentencePrediction")) return dense + classifier(2);
  return name.ends_with("ForMultipleChoice") ? dense + classifier(1) : dense;
}

/// The norm after the embeddings stands in for a final one.
void bert(File file, Transformer& model) {
  like_gpt(file, model, true);
  model.causal = file.flag("is_decoder", false);
  learn_positions(model, file.count({"max_position_embeddings"}, 512));
  model.extra_parameters.embedding = file.count({"type_vocab_size"}, 2) * model.hidden;
  model.extra_parameters.output = encoder_head(file, model);
}

constexpr std::array<Family, 35> kFamilies{{
    {"bert", bert},
    {"bloom", bloom},
    {"camembert", bert},
    {"cohere", cohere},
    {"cohere2", cohere2},
    {"dbrx", dbrx},
    {"deepseek_v2", deepseek},
    {"deepseek_v3", deepseek},
    {"falcon", falcon},
    {"gemma", gemma},
    {"gemma2", gemma2},
    {"gemma3_text", gemma3},
    {"gpt2", gpt2},
    {"gpt_bigcode", gpt_bigcode},
    {"gpt_neox", gpt_neox},
    {"gpt_oss", gpt_oss},
    {"gptj", gptj},
    {"llama", llama},
    {"mistral", mistral},
    {"mixtral", mixtral},
    {"mpt", mpt},
    {"olmo", olmo},
    {"olmo2", olmo2},
    {"opt", opt},
    {"phi", phi},
    {"phi3", phi3},
    {"qwen2", qwen2},
    {"qwen2_moe", qwen2_moe},
    {"qwen3", qwen3},
    {"qwen3_moe", qwen3_moe},
    {"RefinedWeb", refined_web},
    {"RefinedWebModel", falcon},
    {"roberta", bert},
    {"starcoder2", starcoder2},
    {"xlm-roberta", bert},
}};

}  // namespace

const Node* ConfigFile::find(Keys keys) const {
  for (const std::string_view key : keys) {
    const Node* value = map_.find(key);
    if (value != nullptr && value->kind != Node::Kind::null) return value;
  }
  return nullptr;
}

Count ConfigFile::count(Keys keys) const {
  return noting_errors(Count{1}, [&] {
    if (const Node* value = find(keys)) return read_count(*value, 1, kMaxWidth);
    fail(map_.locate("model_type"), fmt::format("this config.json lacks `{}`", *keys.begin()),
         "add it, or use the config.json that came with the weights");
  });
}

Count ConfigFile::count(Keys keys, Count fallback) const {
  const Node* value = find(keys);
  return value != nullptr
             ? noting_errors(fallback, [&] { return read_count(*value, 0, kMaxWidth); })
             : fallback;
}

double ConfigFile::number(Keys keys, double fallback) const {
  const Node* value = find(keys);
  return value != nullptr ? noting_errors(fallback, [&] { return read_number(*value, 0, 1000); })
                          : fallback;
}

bool ConfigFile::flag(std::string_view key, bool fallback) const {
  const Node* value = find({key});
  return value != nullptr ? noting_errors(fallback, [&] { return read_flag(*value); }) : fallback;
}

ConfigFile ConfigFile::section(std::string_view key) const {
  static const Node kEmpty;
  const Node* value = find({key});
  // A scalar has no keys, and gives an absent section a place.
  if (value == nullptr) value = map_.find("model_type");
  return ConfigFile(value != nullptr ? *value : kEmpty, errors_);
}

std::span<const Family> hugging_face_families() { return kFamilies; }

}  // namespace rehearse
