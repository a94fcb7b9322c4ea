#include "tools/io/scenario/model_keys.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "models/workload/workload.hpp"
#include "tools/io/scenario/detail_keys.hpp"
#include "tools/io/scenario/entry_keys.hpp"
#include "tools/io/scenario/hub_names.hpp"
#include "tools/io/scenario/hugging_face.hpp"
#include "tools/io/scenario/stack_keys.hpp"
#include "tools/io/text/text_file.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

const Keys<EmbeddingTables>& table_keys() {
  static const Keys<EmbeddingTables> kKeys{
      key("count", &EmbeddingTables::count, count_type(1, 10'000)),
      key("rows", &EmbeddingTables::rows, count_type(1, 1'000'000'000'000)),
      {"size", memory_type().format},
      key("dim", &EmbeddingTables::dim, count_type(1, 65536)).required(),
      key("lookups", &EmbeddingTables::lookups, number_type(1e-6, 1e6))
          .written_by([](const EmbeddingTables& its) { return number_json(its.lookups); })};
  return kKeys;
}

EmbeddingTables read_tables(const Node& node, const EmbeddingTables* /*old*/,
                            const Catalog& catalog) {
  EmbeddingTables tables;
  Fields fields(node);
  fields.at_most_one({"rows", "size"}, "both give the size of a table");
  if (fields.find("size") == nullptr) fields.expect("rows");
  read_keys(fields, table_keys(), tables, catalog);
  const auto size = fields.optional("size", read_memory);
  fields.finish();
  if (size) {
    const double rows = *size / (width_of(Precision::fp32) * tables.dim);
    tables.rows = std::llround(std::clamp(rows, 1.0, 1e18));
  }
  return tables;
}

const Keys<Recommender>& recommender_keys() {
  static const Keys<Recommender> kKeys{
      key("tables", &Recommender::tables,
          list_type(with_reader(map_type(table_keys), read_tables), Empty::refused))
          .required(),
      key("dense_features", &Recommender::dense_features, count_type(0, 1'000'000)),
      key("bottom_mlp", &Recommender::bottom_mlp, list_type(count_type(1, 1'000'000))),
      key("top_mlp", &Recommender::top_mlp, list_type(count_type(1, 1'000'000), Empty::refused))
          .required(),
      key("interaction", &Recommender::interaction, enum_type<Interaction>()),
      key("embedding_gradients", &Recommender::embedding_gradients,
          enum_type<EmbeddingGradients>())};
  return kKeys;
}

void read_recommender(Fields& fields, Recommender& shape, bool based, const Catalog& catalog) {
  read_keys(fields, recommender_keys(), shape, catalog, based);
  fields.finish();
  if (shape.dense_features == 0 && !shape.bottom_mlp.empty()) {
    fail(fields.node().locate("bottom_mlp"), "`bottom_mlp` has no `dense_features` to work on",
         "add `dense_features`, or remove `bottom_mlp`");
  }
}

/// Written as a bare number.
template <class Amount>
ValueType<Amount> amount_type(Measure measure, Amount (*read)(const Node&)) {
  return plain_type([measure] { return format_of(measure); }, read,
                    [](Amount amount) { return number_json(amount.count()); });
}

const Keys<PlainLayers>& plain_layer_keys() {
  static const Keys<PlainLayers> kKeys{
      key("count", &PlainLayers::count, count_type(1, kMaxLayers)),
      key("parameters", &PlainLayers::parameters, count_type(0, kMaxParameters)).required(),
      key("flops", &PlainLayers::flops, amount_type(Measure::flops, read_flops)),
      key("bytes_moved", &PlainLayers::bytes_moved, amount_type(Measure::size, read_size)),
      key("activation_bytes", &PlainLayers::activation_bytes,
          amount_type(Measure::size, read_size)),
      key("output_bytes", &PlainLayers::output_bytes, amount_type(Measure::size, read_size))};
  return kKeys;
}

PlainLayers read_plain_layers(const Node& node, const PlainLayers* /*old*/,
                              const Catalog& catalog) {
  PlainLayers layers;
  Fields fields(node);
  read_keys(fields, plain_layer_keys(), layers, catalog);
  fields.finish();
  if (fields.find("flops") == nullptr) layers.flops = Flops{2} * layers.parameters;
  // Whichever of the two is given is the best guess at the other.
  if (fields.find("output_bytes") == nullptr) layers.output_bytes = layers.activation_bytes;
  if (fields.find("activation_bytes") == nullptr) layers.activation_bytes = layers.output_bytes;
  return layers;
}

const Keys<LayerList>& layer_list_keys() {
  static const Keys<LayerList> kKeys{
      key("layers", &LayerList::layers,
          list_type(with_reader(map_type(plain_layer_keys), read_plain_layers), Empty::refused))
          .required(),
      key("backward_factor", &LayerList::backward_factor, number_type(0, 100))};
  return kKeys;
}

void read_layer_list(Fields& fields, Model& model, bool based, const Catalog& catalog) {
  LayerList& shape = std::get<LayerList>(model.shape);
  read_keys(fields, layer_list_keys(), shape, catalog, based);
  const auto lacks_flops = [](const Node& its) {
    return its.is_map() && Fields(its).find("flops") == nullptr;
  };
  if (const Node* layers = fields.find("layers");
      layers != nullptr && std::ranges::any_of(layers->children, lacks_flops))
    model.notes.warn(NoteKind::model, std::string(kUnknownFlops));
  fields.finish();
  if (std::ranges::max(shape.layers, {}, &PlainLayers::activation_bytes).activation_bytes ==
      Bytes{}) {
    model.notes.assume(
        NoteKind::model,
        "activations take no memory and no traffic (`activation_bytes` is not given)");
  }
}

const Keys<Convolution>& convolution_keys() {
  static const Keys<Convolution> kKeys{
      key("inputs", &Convolution::inputs, count_type(1, 1'000'000)).required(),
      key("outputs", &Convolution::outputs, count_type(1, 1'000'000)).required(),
      key("taps", &Convolution::taps, count_type(1, 10'000)),
      key("side", &Convolution::side, count_type(1, 100'000)),
      key("stride", &Convolution::stride, count_type(1, 1000)),
      key("norm", &Convolution::norm, flag_type()),
      key("merges", &Convolution::merges, flag_type())};
  return kKeys;
}

const Keys<ConvolutionStage>& convolution_stage_keys() {
  static const Keys<ConvolutionStage> kKeys{
      key("count", &ConvolutionStage::count, count_type(1, kMaxLayers)),
      key("layers", &ConvolutionStage::layers,
          list_type(map_type(convolution_keys), Empty::refused))
          .required()};
  return kKeys;
}

const Keys<Convnet>& convnet_keys() {
  static const Keys<Convnet> kKeys{
      key("stages", &Convnet::stages, list_type(map_type(convolution_stage_keys), Empty::refused))
          .required()};
  return kKeys;
}

Format model_name_format() { return name_format<&Catalog::models>("model"); }

/// Those of every kind of model.
const Keys<Model>& model_keys() {
  static const Keys<Model> kKeys =
      entry_keys<Model>(model_name_format) +
      Keys<Model>{key("usual_seq_len", &Model::usual_seq_len, length_type()),
                  key("usual_batch", &Model::usual_batch, count_type(1, kMaxBatch)),
                  key("vision", &Model::vision, vision_tower_type())} +
      keys_within(&Model::details, detail_keys());
  return kKeys;
}

const Keys<Transformer>& keys_of(const Transformer& /*shape*/) { return transformer_keys(); }
const Keys<Recommender>& keys_of(const Recommender& /*shape*/) { return recommender_keys(); }
const Keys<LayerList>& keys_of(const LayerList& /*shape*/) { return layer_list_keys(); }
const Keys<Convnet>& keys_of(const Convnet& /*shape*/) { return convnet_keys(); }
const Keys<VisionTransformer>& keys_of(const VisionTransformer& /*shape*/) {
  return vision_transformer_keys();
}
const Keys<EncoderDecoder>& keys_of(const EncoderDecoder& /*shape*/) {
  return encoder_decoder_keys();
}
const Keys<LayerStack>& keys_of(const LayerStack& /*shape*/) { return layer_stack_keys(); }

/// One of each kind, in the order of `kModelKinds`.
std::array<decltype(Model::shape), kModelKinds.size()> empty_shapes() {
  return {Transformer{},       Recommender{},    LayerList{}, Convnet{},
          VisionTransformer{}, EncoderDecoder{}, LayerStack{}};
}

Json write_shape(const Model& model) {
  Json map{{"kind", kModelKinds[model.shape.index()]}};
  map.update(
      std::visit([](const auto& shape) { return write_keys(keys_of(shape), shape); }, model.shape));
  return map;
}

Format model_format() {
  std::vector<Format> forms{model_name_format()};
  for (const auto& empty : empty_shapes()) {
    Format map = std::visit(
        [](const auto& shape) { return map_format(model_keys(), keys_of(shape)); }, empty);
    map.description = kModelKinds[empty.index()];
    map.keys.push_back({"kind", choice_format(std::span(kModelKinds).subspan(empty.index(), 1))});
    forms.push_back(std::move(map));
  }
  forms.push_back({.kind = Format::Kind::open_map,
                   .description = "a Hugging Face config.json, in place",
                   .names = {"model_type"}});
  return either(std::move(forms));
}

/// A model that was written out under a catalog's name, without saying what family it is of.
void adopt_known_details(Model& model, const Catalog& catalog) {
  if (!model.details.family.empty() || !model.provenance.sources.empty()) return;
  const Model* known = catalog.models.find(model.name);
  if (known == nullptr || !has_same_shape(*known, model)) return;
  Json details = write_keys(detail_keys(), known->details);
  details.update(write_keys(detail_keys(), model.details));
  const Node merged =
      parse_json(std::make_shared<const Source>(Source{model.name, details.dump()}));
  model.details = read_map<ModelDetails>(merged, detail_keys(), nullptr, catalog);
}

Model read_named_model(const Node& node, const Catalog& catalog) {
  if (const Model* known = catalog.models.find(node.text)) return *known;
  std::filesystem::path path = std::filesystem::path(node.at.source->folder) / node.text;
  const Files& files = *catalog.files;
  if (files.kind_of(path) == Files::Kind::folder) path /= "config.json";
  const bool is_path = path.extension() == ".json" || files.kind_of(path) != Files::Kind::missing;
  if (!node.text.empty() && is_path)
    return read_hugging_face(read_document(files, path, node.at), catalog);
  if (const auto config = cached_config(node.text, files)) {
    Model model = read_hugging_face(read_document(files, *config, node.at), catalog);
    model.name = node.text.substr(node.text.find('/') + 1);
    model.notes.mention(NoteKind::model, "the config.json in your Hugging Face cache");
    return model;
  }
  Node name = node;
  name.text = name_without_release(node.text, catalog);
  return catalog.models.at(
      name, "model",
      "give the path of its config.json, or its size: `{kind: transformer, parameters: 7B}`");
}

}  // namespace

ValueType<Model> model_type() { return entry_type(model_format, read_model, write_model); }

Json write_model(const Model& model) {
  Json map = write_shape(model);
  map.update(write_keys(detail_keys(), model.details));
  if (model.vision) map["vision"] = vision_tower_type().write(*model.vision);
  if (map["kind"] != model.name) map["name"] = model.name;
  return map;
}

bool has_same_shape(const Model& a, const Model& b) {
  if (!a.sizes || !b.sizes) return write_shape(a) == write_shape(b);
  return write_keys(transformer_keys(), *a.sizes) == write_keys(transformer_keys(), *b.sizes);
}

Model read_model(const Node& node, const Catalog& catalog) {
  if (node.is_scalar()) return read_named_model(node, catalog);
  if (is_config_json(node)) return read_hugging_face(node, catalog);
  Model model;
  Fields fields(node);
  const bool has_base = read_base(fields, model, catalog, read_model);
  const Node* kind = fields.find("kind");
  if (!has_base && kind == nullptr) {
    fail(node.locate(""), "the model has no `kind`",
         "add `kind: transformer`, or another that docs/models.md lists");
  }
  const std::size_t index = kind != nullptr ? read_choice(*kind, kModelKinds) : model.shape.index();
  const bool based = has_base && index == model.shape.index();
  if (!based) {
    model.shape = empty_shapes()[index];
    model.name = kModelKinds[index];
  } else if (node.find("name") == nullptr) {
    model.name += " (changed)";
  }
  read_keys(fields, model_keys(), model, catalog);
  if (std::holds_alternative<Transformer>(model.shape)) {
    read_transformer(fields, model, based, catalog);
  } else if (auto* recommender = std::get_if<Recommender>(&model.shape)) {
    read_recommender(fields, *recommender, based, catalog);
  } else if (auto* convnet = std::get_if<Convnet>(&model.shape)) {
    read_keys(fields, convnet_keys(), *convnet, catalog, based);
    fields.finish();
  } else if (std::holds_alternative<LayerList>(model.shape)) {
    read_layer_list(fields, model, based, catalog);
  }
  std::visit(
      [&](auto& shape) {
        if constexpr (requires { read_shape(fields, shape, based, catalog); })
          read_shape(fields, shape, based, catalog);
      },
      model.shape);
  list_layers(model);
  if (!has_base) adopt_known_details(model, catalog);
  if (model.vision && kind_of(model) != ModelKind::decoder)
    fail(node.locate("vision"), "only a decoder takes a vision tower", "remove `vision`");
  if (layer_count(model) > kMaxLayers) {
    fail(node.locate("layers"),
         fmt::format("the model has more than {} layers", exact_text(kMaxLayers)),
         "merge small layers into one");
  }
  return model;
}

}  // namespace rehearse
