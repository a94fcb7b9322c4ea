#include "tools/interop/transformers/model_config.hpp"

#include <cmath>

#include "models/workload/model_facts.hpp"
#include "tools/io/document/document_writer.hpp"
#include "tools/io/scenario/hugging_face.hpp"

namespace rehearse {
namespace {

/// In the names of Transformers 5.17, which most families share.
Json config_of_sizes(const std::string& family, const Transformer& sizes, Count seq_len) {
  Json config{{"model_type", family},
              {"num_hidden_layers", sizes.layers},
              {"hidden_size", sizes.hidden},
              {"num_attention_heads", sizes.heads},
              {family == "gpt2" ? "n_inner" : "intermediate_size", sizes.ffn},
              {"vocab_size", sizes.vocab},
              {"max_position_embeddings", std::max(seq_len, sizes.max_positions)},
              {"tie_word_embeddings", sizes.tied_embeddings},
              {"bos_token_id", 0},
              {"eos_token_id", 0},
              {"pad_token_id", nullptr}};
  if (sizes.gated_ffn)
    config.update({{"num_key_value_heads", sizes.kv_heads}, {"head_dim", sizes.head_dim}});
  if (sizes.sliding_window > 0 || family == "mistral")
    config["sliding_window"] = sizes.sliding_window > 0 ? Json(sizes.sliding_window) : Json();
  if (sizes.experts == 0) return config;
  config.update(
      {{family == "mixtral" ? "num_local_experts" : "num_experts", sizes.experts},
       {"num_experts_per_tok", sizes.experts_per_token},
       {family == "mixtral" ? "intermediate_size" : "moe_intermediate_size", sizes.expert_ffn}});
  return config;
}

bool reads_back(const std::string& config, const Workload& workload, const Catalog& catalog) try {
  Workload read = workload;
  read.model = read_hugging_face(
      parse_document(std::make_shared<const Source>(Source{"config.json", config})), catalog);
  list_layers(read.model, workload.images > 0);
  const ModelFacts own = facts_of(workload);
  const ModelFacts its = facts_of(read);
  // Families differ in their biases and norms.
  constexpr double kTolerance = 0.05;
  return kind_of(read.model) == kind_of(workload.model) &&
         layer_count(read.model) == layer_count(workload.model) &&
         std::abs(static_cast<double>(its.parameters) / own.parameters - 1) < kTolerance &&
         std::abs(its.flops_per_sample / own.flops_per_sample - 1) < kTolerance;
} catch (const InputError&) {
  return false;
}

}  // namespace

std::string config_json_for(const Workload& workload, const Catalog& catalog) {
  const Model& model = workload.model;
  if (model.config_json && reads_back(*model.config_json, workload, catalog))
    return *model.config_json;
  const Transformer* sizes = model.transformer();
  if (sizes == nullptr || sizes->mla || sizes->full_attention_every > 2) return {};
  std::vector<std::string> families{model.details.family};
  if (model.details.family.empty())
    families = {"llama", "mixtral", sizes->positions == Positions::learned ? "gpt2" : "gpt_neox",
                "bert"};
  for (const std::string& family : families) {
    std::string config = json_text(config_of_sizes(family, *sizes, workload.seq_len), false);
    if (reads_back(config, workload, catalog)) return config;
  }
  return {};
}

}  // namespace rehearse
