#include "tools/io/scenario/model_keys.hpp"

#include <algorithm>
#include <cmath>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>

#include "tools/io/scenario/hardware_keys.hpp"
#include "tools/io/scenario/hugging_face.hpp"
#include "tools/io/scenario/transformer_keys.hpp"
#include "tools/io/text/text_file.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

LatentAttention read_latent(const Node& node, const std::optional<LatentAttention>& base) {
  LatentAttention mla = base.value_or(LatentAttention{});
  Fields fields(node);
  for (const auto& [key, field] : kLatentKeys) {
    const bool may_lack = key == "q_rank" || key == "rope_dim";
    fields.require(key, mla.*field, count_in(may_lack ? 0 : 1, kMaxWidth),
                   !base && key != "q_rank");
  }
  fields.finish();
  return mla;
}

ExtraParameters read_extras(const Node& node) {
  ExtraParameters extras;
  Fields fields(node);
  for (const auto& [key, field] : kExtraKeys)
    fields.read(key, extras.*field, count_in(0, kMaxParameters / kMaxLayers));
  fields.finish();
  return extras;
}

void read_transformer(Fields& fields, Model& model, bool based) {
  Transformer& shape = std::get<Transformer>(model.shape);
  const bool sized = fields.find("parameters") != nullptr;
  if (const auto size = fields.optional("parameters", count_in(100'000, kMaxParameters / 4))) {
    shape = usual_transformer(*size);
    model.assumptions.push_back(fmt::format(
        "a usual shape for {} parameters: {} layers, hidden {}, {} heads, gated ffn {}, vocab {}",
        count_text(static_cast<double>(*size)), shape.layers, shape.hidden, shape.heads, shape.ffn,
        shape.vocab));
    for (const char* key : {"layers", "hidden", "ffn", "experts"}) {
      fields.at_most_one({"parameters", key}, "both set the size of the model");
    }
  }
  const bool own_kv_heads = shape.kv_heads != shape.heads;
  for (const TransformerCount& count : kTransformerCounts) {
    const bool basic = &count - kTransformerCounts.data() < 4;
    fields.require(count.key, shape.*count.field,
                   count_in(count.least, count.key == "layers" ? kMaxLayers : kMaxWidth),
                   basic && !based && !sized);
  }
  for (const auto& [key, field] : kTransformerFlags) fields.read(key, shape.*field, read_flag);
  const auto bias = fields.optional("bias", read_flag);
  for (const auto& [key, field] : kTransformerBiases) {
    shape.*field = fields.optional(key, read_flag).value_or(bias.value_or(shape.*field));
  }
  if (const auto norm = fields.optional("norm", read_enum<Norm>)) {
    shape.norm = *norm;
    shape.norm_vectors = *norm == Norm::layernorm ? 2 : 1;
  }
  fields.read("norm_vectors", shape.norm_vectors, count_in(0, 2));
  fields.read("norms_per_layer", shape.norms_per_layer, count_in(0, 8));
  fields.read("final_norm", shape.final_norm, read_flag);
  fields.read("qk_norm", shape.qk_norm, read_enum<QkNorm>);
  fields.read("positions", shape.positions, read_enum<Positions>);
  fields.read("mla", shape.mla, [&](const Node& mla) { return read_latent(mla, shape.mla); });
  fields.read("extra_parameters", shape.extra_parameters, read_extras);
  fields.finish();

  if (!own_kv_heads && fields.find("kv_heads") == nullptr) shape.kv_heads = shape.heads;
  if (shape.ffn == 0) shape.ffn = 4 * shape.hidden;
  if (shape.experts > 0 && shape.expert_ffn == 0) shape.expert_ffn = shape.ffn;
  if (shape.head_dim == 0 && (shape.hidden % shape.heads == 0 || shape.mla)) {
    shape.head_dim = ceil_div(shape.hidden, shape.heads);
  }
  check_transformer(shape, fields.node());
}

EmbeddingTables read_tables(const Node& node) {
  constexpr Count kMaxRows = 1'000'000'000'000;
  EmbeddingTables tables;
  Fields fields(node);
  fields.at_most_one({"rows", "size"}, "both give the size of a table");
  fields.read("count", tables.count, count_in(1, 10'000));
  fields.require("rows", tables.rows, count_in(1, kMaxRows), fields.find("size") == nullptr);
  fields.require("dim", tables.dim, count_in(1, 65536));
  fields.read("lookups", tables.lookups, number_in(1e-6, 1e6));
  const auto size = fields.optional("size", read_memory);
  fields.finish();
  if (size) {
    const double rows = *size / (width_of(Precision::fp32) * tables.dim);
    tables.rows = std::llround(std::clamp(rows, 1.0, 1e18));
  }
  return tables;
}

void read_recommender(Fields& fields, Recommender& shape, bool based) {
  fields.require("tables", shape.tables, nonempty_list_of(read_tables), !based);
  fields.read("dense_features", shape.dense_features, count_in(0, 1'000'000));
  fields.read("bottom_mlp", shape.bottom_mlp, list_of(count_in(1, 1'000'000)));
  fields.require("top_mlp", shape.top_mlp, nonempty_list_of(count_in(1, 1'000'000)), !based);
  fields.read("interaction", shape.interaction, read_enum<Interaction>);
  fields.read("embedding_gradients", shape.embedding_gradients, read_enum<EmbeddingGradients>);
  fields.finish();
  if (shape.dense_features == 0 && !shape.bottom_mlp.empty()) {
    fail(fields.node().locate("bottom_mlp"), "`bottom_mlp` has no `dense_features` to work on",
         "add `dense_features`, or remove `bottom_mlp`");
  }
}

PlainLayers read_plain_layers(const Node& node) {
  PlainLayers layers;
  Fields fields(node);
  fields.read("count", layers.count, count_in(1, kMaxLayers));
  fields.require("parameters", layers.parameters, count_in(0, kMaxParameters));
  fields.require("flops", layers.flops, read_flops);
  fields.read("bytes_moved", layers.bytes_moved, read_size);
  fields.read("activation_bytes", layers.activation_bytes, read_size);
  fields.read("output_bytes", layers.output_bytes, read_size);
  fields.finish();
  // Whichever of the two is given is the best guess at the other.
  if (fields.find("output_bytes") == nullptr) layers.output_bytes = layers.activation_bytes;
  if (fields.find("activation_bytes") == nullptr) layers.activation_bytes = layers.output_bytes;
  return layers;
}

void read_layer_list(Fields& fields, Model& model, bool based) {
  LayerList& shape = std::get<LayerList>(model.shape);
  fields.require("layers", shape.layers, nonempty_list_of(read_plain_layers), !based);
  fields.read("backward_factor", shape.backward_factor, number_in(0, 100));
  fields.finish();
  if (std::ranges::max(shape.layers, {}, &PlainLayers::activation_bytes).activation_bytes ==
      Bytes{}) {
    model.assumptions.emplace_back(
        "activations take no memory and no traffic (`activation_bytes` is not given)");
  }
}

Convolution read_convolution(const Node& node) {
  Convolution layer;
  Fields fields(node);
  fields.require("inputs", layer.inputs, count_in(1, 1'000'000));
  fields.require("outputs", layer.outputs, count_in(1, 1'000'000));
  fields.read("taps", layer.taps, count_in(1, 10'000));
  fields.read("side", layer.side, count_in(1, 100'000));
  fields.read("stride", layer.stride, count_in(1, 1000));
  fields.read("norm", layer.norm, read_flag);
  fields.read("merges", layer.merges, read_flag);
  fields.finish();
  return layer;
}

ConvolutionStage read_convolution_stage(const Node& node) {
  ConvolutionStage stage;
  Fields fields(node);
  fields.read("count", stage.count, count_in(1, kMaxLayers));
  fields.require("layers", stage.layers, nonempty_list_of(read_convolution));
  fields.finish();
  return stage;
}

Model read_named_model(const Node& node, const Catalog& catalog) {
  if (const Model* known = catalog.models.find(node.text)) return *known;
  std::filesystem::path path = std::filesystem::path(node.at.source->folder) / node.text;
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) path /= "config.json";
  const bool is_path = path.extension() == ".json" || std::filesystem::exists(path, ignored);
  if (!node.text.empty() && is_path) return read_hugging_face(read_document(path, node.at));
  // A name from the Hugging Face Hub starts with its owner, and may end in a tuning of the same
  // shape.
  Node name = node;
  name.text = node.text.substr(node.text.rfind('/') + 1);
  for (const std::string_view tuning : {"-hf", "-instruct", "-chat", "-it"}) {
    if (boost::iends_with(name.text, tuning)) name.text.resize(name.text.size() - tuning.size());
  }
  return catalog.models.at(
      name, "model",
      "give the path of its config.json, or its size: `{kind: transformer, parameters: 7B}`");
}

}  // namespace

void check_transformer(const Transformer& model, const Node& node) {
  const auto require = [&](bool holds, std::string_view key, const std::string& message,
                           const char* help) {
    if (!holds) fail(node.locate(key), message, help);
  };
  require(model.head_dim > 0, "heads",
          fmt::format("{} heads do not divide the hidden size of {}", model.heads, model.hidden),
          "correct one of the two, or give `head_dim`");
  require(model.heads % model.kv_heads == 0, "kv_heads",
          fmt::format("{} key-value heads do not divide the {} heads", model.kv_heads, model.heads),
          "use a divisor of the number of heads");
  require(model.experts == 0 ||
              (model.experts_per_token > 0 && model.experts_per_token <= model.experts),
          model.experts_per_token > 0 ? "experts_per_token" : "experts",
          fmt::format("`experts_per_token` must be between 1 and the {} experts", model.experts),
          "give the number of experts that each token visits");
  for (const TransformerCount& count : std::span(kTransformerCounts).last(4)) {
    require(model.experts > 0 || model.*count.field == 0, count.key,
            fmt::format("`{}` has no effect without `experts`", count.key),
            "add `experts`, or remove it");
  }
  require(
      model.dense_layers <= model.layers, "dense_layers",
      fmt::format("{} dense layers are more than the model's {}", model.dense_layers, model.layers),
      "count only the leading layers without experts");
  require(model.sliding_window > 0 || model.full_attention_every == 0, "full_attention_every",
          "`full_attention_every` has no effect without `sliding_window`",
          "add `sliding_window`, or remove it");
}

Model read_model(const Node& node, const Catalog& catalog) {
  if (node.is_scalar()) return read_named_model(node, catalog);
  if (node.find("model_type") != nullptr) return read_hugging_face(node);
  Model model;
  Fields fields(node);
  const Node* base = fields.find("base");
  const Node* kind = fields.find("kind");
  if (base != nullptr) model = read_model(*base, catalog);
  if (base == nullptr && kind == nullptr) {
    fail(node.locate(""), "the model has no `kind`",
         "add `kind: transformer`, `kind: recommender` or `kind: layers`");
  }
  const std::size_t index = kind != nullptr ? read_choice(*kind, kModelKinds) : model.shape.index();
  const bool based = base != nullptr && index == model.shape.index();
  if (!based) {
    model.shape = std::array<decltype(model.shape), 4>{Transformer{}, Recommender{}, LayerList{},
                                                       Convnet{}}[index];
    model.name = kModelKinds[index];
  } else if (node.find("name") == nullptr) {
    model.name += " (changed)";
  }
  read_identity(fields, model.name, model.provenance);
  fields.read("usual_seq_len", model.usual_seq_len, read_length);
  fields.read("usual_batch", model.usual_batch, count_in(1, 1'000'000'000));
  if (model.transformer() != nullptr) {
    read_transformer(fields, model, based);
  } else if (auto* recommender = std::get_if<Recommender>(&model.shape)) {
    read_recommender(fields, *recommender, based);
  } else if (auto* convnet = std::get_if<Convnet>(&model.shape)) {
    fields.require("stages", convnet->stages, nonempty_list_of(read_convolution_stage), !based);
    fields.finish();
  } else {
    read_layer_list(fields, model, based);
  }
  if (layer_count(model) > kMaxLayers) {
    fail(node.locate("layers"),
         fmt::format("the model has more than {} layers", exact_text(kMaxLayers)),
         "merge small layers into one");
  }
  return model;
}

}  // namespace rehearse
