#include "tools/io/scenario/transformer_keys.hpp"

#include <fmt/format.h>

#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

constexpr Count kLeastParameters = 100'000;

const Keys<ExtraParameters>& extra_keys() {
  static const Keys<ExtraParameters> kKeys{
      size_key("embedding", &ExtraParameters::embedding, 0, kMostExtra),
      size_key("layer", &ExtraParameters::layer, 0, kMostExtra),
      size_key("expert_layer", &ExtraParameters::expert_layer, 0, kMostExtra),
      size_key("output", &ExtraParameters::output, 0, kMostExtra)};
  return kKeys;
}

/// They replace those of a base, as a whole.
ExtraParameters read_extras(const Node& node, const ExtraParameters* /*old*/,
                            const Catalog& catalog) {
  return read_map<ExtraParameters>(node, extra_keys(), nullptr, catalog);
}

/// Written only where it differs from `bias`.
Key<Transformer> bias_key(std::string_view name, bool Transformer::*field) {
  return key(name, field, flag_type()).written_if([field](const Transformer& its) {
    return its.*field != its.ffn_bias;
  });
}

void check_transformer(const Transformer& model, const Node& node) {
  const auto require = [&](bool holds, std::string_view key, const std::string& message,
                           const char* help) {
    if (!holds) fail(node.locate(key), message, help);
  };
  require_divisor(model.kv_heads, model.heads, "key-value heads", node, "kv_heads");
  require(model.experts == 0 ||
              (model.experts_per_token > 0 && model.experts_per_token <= model.experts),
          model.experts_per_token > 0 ? "experts_per_token" : "experts",
          fmt::format("`experts_per_token` must be between 1 and the {} experts", model.experts),
          "give the number of experts that each token visits");
  for (const auto& [name, value] : {std::pair{"experts_per_token", model.experts_per_token},
                                    {"expert_ffn", model.expert_ffn},
                                    {"shared_expert_ffn", model.shared_expert_ffn},
                                    {"dense_layers", model.dense_layers},
                                    {"experts_every", model.experts_every}}) {
    require(model.experts > 0 || value == 0, name,
            fmt::format("`{}` has no effect without `experts`", name),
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

}  // namespace

const Keys<Transformer>& transformer_keys() {
  static const Keys<Transformer> kKeys{
      {"parameters", count_type(kLeastParameters, kMaxParameters).format},
      size_key("layers", &Transformer::layers, 1, kMaxLayers).required(),
      size_key("hidden", &Transformer::hidden, 1).required(),
      size_key("heads", &Transformer::heads, 1).required(),
      size_key("vocab", &Transformer::vocab, 1).required(),
      size_key("kv_heads", &Transformer::kv_heads, 1),
      size_key("head_dim", &Transformer::head_dim, 1),
      size_key("ffn", &Transformer::ffn, 1),
      size_key("max_positions", &Transformer::max_positions, 0),
      size_key("embedding_width", &Transformer::embedding_width, 0),
      size_key("sliding_window", &Transformer::sliding_window, 0),
      size_key("full_attention_every", &Transformer::full_attention_every, 0),
      size_key("experts", &Transformer::experts, 0),
      size_key("experts_per_token", &Transformer::experts_per_token, 0),
      size_key("expert_ffn", &Transformer::expert_ffn, 0),
      size_key("shared_expert_ffn", &Transformer::shared_expert_ffn, 0),
      size_key("dense_layers", &Transformer::dense_layers, 0),
      size_key("experts_every", &Transformer::experts_every, 0),
      key("gated_ffn", &Transformer::gated_ffn, flag_type()),
      key("tied_embeddings", &Transformer::tied_embeddings, flag_type()),
      key("dropout", &Transformer::dropout, flag_type()),
      key("causal", &Transformer::causal, flag_type()),
      key("head", &Transformer::head, enum_type<Head>()).written_if([](const Transformer& its) {
        return its.head != Head::language;
      }),
      key("bias", &Transformer::ffn_bias, flag_type())
          .read_by([](const Node& node, Transformer& its, const Catalog&) {
            its.qkv_bias = its.projection_bias = its.ffn_bias = read_flag(node);
          }),
      norm_key<Transformer>(),
      key("positions", &Transformer::positions, enum_type<Positions>()),
      key("mla", &Transformer::mla, map_type(latent_keys)),
      bias_key("qkv_bias", &Transformer::qkv_bias),
      bias_key("projection_bias", &Transformer::projection_bias),
      bias_key("ffn_bias", &Transformer::ffn_bias),
      norm_vectors_key<Transformer>(),
      key("norms_per_layer", &Transformer::norms_per_layer, count_type(0, 8))
          .written_if([](const Transformer& its) { return its.norms_per_layer != 2; }),
      flag_key("final_norm", &Transformer::final_norm),
      qk_norm_key<Transformer>(),
      key("extra_parameters", &Transformer::extra_parameters,
          with_reader(map_type(extra_keys), read_extras))};
  return kKeys;
}

void read_transformer(Fields& fields, Model& model, bool based, const Catalog& catalog) {
  Transformer& shape = std::get<Transformer>(model.shape);
  const bool sized = fields.find("parameters") != nullptr;
  if (const auto size =
          fields.optional("parameters", count_in(kLeastParameters, kMaxParameters / 4))) {
    shape = usual_transformer(*size);
    model.notes.assume(NoteKind::model,
                       fmt::format("a usual shape for {} parameters: {} layers, hidden {}, {} "
                                   "heads, gated ffn {}, vocab {}",
                                   count_text(static_cast<double>(*size)), shape.layers,
                                   shape.hidden, shape.heads, shape.ffn, shape.vocab));
    for (const char* name : {"layers", "hidden", "ffn", "experts"}) {
      fields.at_most_one({"parameters", name}, "both set the size of the model");
    }
  }
  const bool own_kv_heads = shape.kv_heads != shape.heads;
  read_keys(fields, transformer_keys(), shape, catalog, based || sized);
  fields.finish();

  if (!own_kv_heads && fields.find("kv_heads") == nullptr) shape.kv_heads = shape.heads;
  if (shape.ffn == 0) shape.ffn = 4 * shape.hidden;
  if (shape.experts > 0 && shape.expert_ffn == 0) shape.expert_ffn = shape.ffn;
  if (shape.head_dim == 0 && shape.mla) shape.head_dim = ceil_div(shape.hidden, shape.heads);
  settle_head_dim(shape.head_dim, shape.heads, shape.hidden, fields.node());
  check_transformer(shape, fields.node());
}

const Keys<VisionTransformer>& vision_transformer_keys() {
  using Vit = VisionTransformer;
  static const Keys<Vit> kKeys{size_key("layers", &Vit::layers, 1, kMaxLayers).required(),
                               size_key("hidden", &Vit::hidden, 1).required(),
                               size_key("heads", &Vit::heads, 1).required(),
                               size_key("ffn", &Vit::ffn, 1),
                               size_key("image", &Vit::image, 1, kMaxPixels),
                               size_key("patch", &Vit::patch, 1, kMaxPixels),
                               key("classes", &Vit::classes, count_type(0, kMaxWidth)),
                               size_key("channels", &Vit::channels, 1, kMaxPixels),
                               flag_key("qkv_bias", &Vit::qkv_bias),
                               flag_key("dropout", &Vit::dropout),
                               size_key("extra_parameters", &Vit::extra_parameters, 0, kMostExtra)};
  return kKeys;
}

void read_shape(Fields& fields, VisionTransformer& shape, bool based, const Catalog& catalog) {
  read_keys(fields, vision_transformer_keys(), shape, catalog, based);
  fields.finish();
  if (shape.ffn == 0) shape.ffn = 4 * shape.hidden;
  if (shape.hidden % shape.heads != 0)
    fail(fields.node().locate("heads"),
         fmt::format("{} heads do not divide the hidden size of {}", shape.heads, shape.hidden),
         "correct one of the two");
  check_patches(shape.image, shape.patch, fields.node());
}

const Keys<EncoderDecoder>& encoder_decoder_keys() {
  using Both = EncoderDecoder;
  static const Keys<Both> kKeys{
      size_key("encoder_layers", &Both::encoder_layers, 1, kMaxLayers).required(),
      size_key("decoder_layers", &Both::decoder_layers, 1, kMaxLayers).required(),
      size_key("hidden", &Both::hidden, 1).required(),
      size_key("heads", &Both::heads, 1).required(),
      size_key("vocab", &Both::vocab, 1).required(),
      size_key("head_dim", &Both::head_dim, 1),
      size_key("ffn", &Both::ffn, 1),
      key("gated_ffn", &Both::gated_ffn, flag_type()),
      key("tied_embeddings", &Both::tied_embeddings, flag_type()),
      flag_key("dropout", &Both::dropout),
      key("position_buckets", &Both::position_buckets, count_type(0, kMaxWidth))};
  return kKeys;
}

void read_shape(Fields& fields, EncoderDecoder& shape, bool based, const Catalog& catalog) {
  read_keys(fields, encoder_decoder_keys(), shape, catalog, based);
  fields.finish();
  if (shape.ffn == 0) shape.ffn = 4 * shape.hidden;
  settle_head_dim(shape.head_dim, shape.heads, shape.hidden, fields.node());
}

}  // namespace rehearse
