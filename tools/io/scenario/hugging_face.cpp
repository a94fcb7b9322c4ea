#include "tools/io/scenario/hugging_face.hpp"

#include <algorithm>
#include <bit>

#include <fmt/format.h>

#include "tools/io/document/quantities.hpp"
#include "tools/io/scenario/hugging_face_families.hpp"
#include "tools/io/scenario/model_keys.hpp"

namespace rehearse {
namespace {

constexpr const char* kInlineModel =
    "describe it in place: `model: {kind: transformer, layers: 32, hidden: 4096, heads: 32, vocab: "
    "32000}`, or `model: {kind: layers, layers: [{count: 64, parameters: 40M, flops: 160 GFLOP}]}`";

std::string type_of(const Node& config) {
  if (!config.is_map())
    fail(config.at, "this config.json holds no JSON object",
         "check that it is not a web page or a Git LFS pointer");
  const Node* type = config.find("model_type");
  if (type != nullptr && type->is_scalar()) return type->text;
  fail(config.at, "this config.json has no `model_type`", kInlineModel);
}

std::string name_of_file(const Source& source, const std::string& type) {
  const std::filesystem::path path(source.name);
  const std::string name =
      (path.stem() == "config" ? path.parent_path().filename() : path.stem()).string();
  return name.empty() || name.starts_with('.') || name.starts_with('<') ? type : name;
}

ModelDetails details_of(const Node& config, std::string_view type) {
  const auto word = [](const Node* map, std::string_view key) -> std::string {
    const Node* value = map != nullptr ? map->find(key) : nullptr;
    return value != nullptr ? value->text : "";
  };
  ModelDetails details;
  // Transformers 5 has gathered both in `rope_parameters`.
  for (const Node* map : {&config, config.find("rope_scaling"), config.find("rope_parameters")}) {
    if (!word(map, "rope_theta").empty())
      details.rope_theta = read_number(*map->find("rope_theta"), 1, 1e15);
    if (word(map, "rope_type") == "llama3" && !word(map, "factor").empty())
      details.rope_scaling = read_number(*map->find("factor"), 1, 1e6);
  }
  std::string activation = word(&config, "activation_function") + word(&config, "hidden_act");
  if (activation.empty())
    activation = type == "opt"                                       ? "relu"
                 : type == "gpt2" || type == "gptj" || type == "phi" ? "gelu_new"
                                                                     : "";
  details.activation = activation == "relu" ? Activation::relu
                       : activation == "gelu_new" || activation == "gelu_fast"
                           ? Activation::gelu_new
                           : Activation::usual;
  details.softcapped_logits = type == "gemma2" || !word(&config, "final_logit_softcapping").empty();
  const auto is_among = [&](const auto& types) { return std::ranges::count(types, type) > 0; };
  details.fused_projections =
      is_among(spelled("bloom", "dbrx", "falcon", "gpt2", "gpt_bigcode", "gpt_neox", "mpt", "phi3",
                       "RefinedWeb", "RefinedWebModel"));
  details.fp32_norm_weights =
      is_among(spelled("gemma", "gemma2", "gemma3_text", "gpt_oss", "olmo2"));
  details.lacks_sdpa = is_among(spelled("bloom", "gpt_oss", "gptj", "mpt"));
  return details;
}

}  // namespace

Model read_hugging_face(const Node& config) {
  Model model;
  const std::string outer_type = type_of(config);
  model.name = name_of_file(*config.at.source, outer_type);
  const Node* text = config.find("text_config");
  const bool nested = text != nullptr && text->is_map() && text->find("model_type") != nullptr;
  const Node& own = nested ? *text : config;
  const std::string type = type_of(own);

  const auto family = std::ranges::find(hugging_face_families(), type, &Family::model_type);
  if (family == hugging_face_families().end()) {
    std::vector<std::string> known;
    for (const Family& each : hugging_face_families()) known.emplace_back(each.model_type);
    throw InputError(Diagnostic{own.locate("model_type"),
                                fmt::format("the architecture `{}` is not modelled", type),
                                kInlineModel, "the modelled ones are " + listed(known)});
  }
  const Node* positions = own.find("position_embedding_type");
  if (positions != nullptr && positions->text.starts_with("relative")) {
    fail(positions->at, fmt::format("`{}` positions are not modelled", positions->text),
         kInlineModel);
  }
  if (ConfigFile(own).flag("add_cross_attention", false))
    fail(own.locate("add_cross_attention"), "cross-attention is not modelled", kInlineModel);
  Transformer shape;
  std::vector<Diagnostic> errors;
  family->read(ConfigFile(own, &errors), shape);
  if (!errors.empty()) throw InputError(std::move(errors));
  if (nested) {
    shape.tied_embeddings =
        ConfigFile(own).flag("tie_word_embeddings",
                             ConfigFile(config).flag("tie_word_embeddings", shape.tied_embeddings));
    model.assumptions.emplace_back("only the language model is counted, not the vision tower");
  }
  if (config.find("quantization_config") != nullptr) {
    model.assumptions.emplace_back(
        "the checkpoint's quantization is ignored: it describes storage, not training");
  }
  if (ConfigFile(own).count({"num_nextn_predict_layers"}, 0) > 0) {
    model.assumptions.emplace_back("the extra multi-token prediction layer is ignored");
  }
  const Node* classes = config.find("architectures");
  if (classes != nullptr && !classes->children.empty() &&
      classes->children.front().text.ends_with("Classification")) {
    if (shape.causal) {
      model.assumptions.emplace_back(
          "the model is counted with its language head; for a classifier, give it `head: "
          "classification`");
    } else {
      shape.head = Head::classification;
    }
  }
  if (shape.sliding_window > 0 && shape.full_attention_every == 1) {
    model.assumptions.emplace_back("most layers have full attention, so that all are taken to");
  }
  if (shape.full_attention_every == 1) shape.sliding_window = 0;
  if (shape.sliding_window == 0) shape.full_attention_every = 0;
  check_transformer(shape, own);
  model.shape = shape;
  model.details = details_of(own, type);
  if (const Count longest = ConfigFile(own).count({"max_position_embeddings"}, 0);
      longest > 0 && longest < 4096)
    model.usual_seq_len = std::bit_floor(static_cast<std::uint64_t>(longest));
  return model;
}

}  // namespace rehearse
