#include "tools/io/scenario/stack_keys.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace rehearse {
namespace {

constexpr Count kMostFrames = 1'000'000;

const Keys<Patches>& patch_keys() {
  static const Keys<Patches> kKeys{size_key("image", &Patches::image, 1, kMaxPixels).required(),
                                   size_key("patch", &Patches::patch, 1, kMaxPixels).required(),
                                   size_key("channels", &Patches::channels, 1, kMaxPixels),
                                   size_key("frames", &Patches::frames, 1, kMaxPixels),
                                   flag_key("class_token", &Patches::class_token),
                                   flag_key("bias", &Patches::bias),
                                   flag_key("fixed_size", &Patches::fixed_size)};
  return kKeys;
}

const Keys<Audio>& audio_keys() {
  static const Keys<Audio> kKeys{size_key("mel_bins", &Audio::mel_bins, 1).required(),
                                 size_key("frames", &Audio::frames, 1, kMostFrames).required()};
  return kKeys;
}

const Keys<Latents>& latent_input_keys() {
  static const Keys<Latents> kKeys{size_key("channels", &Latents::channels, 1).required(),
                                   size_key("patch", &Latents::patch, 1, kMaxPixels),
                                   size_key("frames", &Latents::frames, 1, kMaxPixels),
                                   size_key("text_width", &Latents::text_width, 0),
                                   flag_key("joint", &Latents::joint)};
  return kKeys;
}

void cut_to_period(std::vector<std::size_t>& pattern) {
  for (std::size_t period = 1; 2 * period <= pattern.size(); ++period) {
    if (pattern.size() % period == 0 &&
        std::equal(pattern.begin() + static_cast<std::ptrdiff_t>(period), pattern.end(),
                   pattern.begin()))
      return pattern.resize(period);
  }
}

Key<Stack> pattern_key() {
  return {"pattern", list_type(text_type()).format,
          [](const Node& node, Stack& stack, const Catalog&) {
            std::vector<std::string_view> names;
            for (const LayerType& type : stack.layer_types) names.push_back(type.name);
            // The layer types have failed already.
            if (names.empty()) return;
            stack.pattern =
                nonempty_list_of([&](const Node& name) { return read_choice(name, names); })(node);
            cut_to_period(stack.pattern);
          },
          [](const Stack& stack) {
            Json names = Json::array();
            for (const std::size_t index : stack.pattern)
              names.push_back(stack.layer_types[index].name);
            return stack.layer_types.size() > 1 ? names : Json();
          }};
}

const Keys<Stack>& stack_keys() {
  static const Keys<Stack> kKeys{
      size_key("layers", &Stack::layers, 1, kMaxLayers).required(),
      size_key("hidden", &Stack::hidden, 1).required(),
      norm_key<Stack>(),
      norm_vectors_key<Stack>(),
      flag_key("final_norm", &Stack::final_norm),
      flag_key("dropout", &Stack::dropout),
      flag_key("learned_positions", &Stack::learned_positions),
      size_key("max_positions", &Stack::max_positions, 0),
      key("patches", &Stack::patches, map_type(patch_keys)),
      key("audio", &Stack::audio, map_type(audio_keys)),
      key("latents", &Stack::latents, map_type(latent_input_keys)),
      key("layer_types", &Stack::layer_types, list_type(map_type(layer_type_keys), Empty::refused))
          .required(),
      pattern_key(),
      size_key("embedding_parameters", &Stack::embedding_parameters, 0, kMostExtra),
      size_key("output_parameters", &Stack::output_parameters, 0, kMostExtra)};
  return kKeys;
}

void settle_stack(Stack& stack, const Node& node) {
  const Node* types = node.find("layer_types");
  if (types != nullptr && node.find("pattern") == nullptr) {
    if (stack.layer_types.size() > 1)
      fail(types->key_at, "there are several layer types, and no `pattern`",
           "list their names in order; the list is repeated over all the layers");
    stack.pattern = {0};
  }
  for (std::size_t index = 0; index < stack.layer_types.size(); ++index) {
    LayerType& type = stack.layer_types[index];
    const Node& own = types == nullptr ? node : types->is_list() ? types->children[index] : *types;
    if (std::ranges::count(stack.layer_types, type.name, &LayerType::name) > 1)
      fail(own.locate("name"), fmt::format("two layer types are named `{}`", type.name),
           "rename one");
    settle_layer_type(type, stack.hidden, own);
  }
  if (std::ranges::count(
          std::array{stack.patches.has_value(), stack.audio.has_value(), stack.latents.has_value()},
          true) > 1)
    fail(node.locate(stack.patches ? "patches" : "audio"), "a stack has one front end",
         "keep one of `patches`, `audio` and `latents`");
  if (stack.patches) check_patches(stack.patches->image, stack.patches->patch, node);
}

template <class Sublayer>
bool has(const Stack& stack) {
  return std::ranges::any_of(stack.layer_types,
                             [](const LayerType& its) { return its.get<Sublayer>().has_value(); });
}

/// An encoder or a vision tower.
void settle_earlier_stack(Stack& stack, const Node& node) {
  settle_stack(stack, node);
  if (has<Experts>(stack) || has<CrossAttention>(stack) || stack.latents)
    fail(node.locate("layer_types"),
         fmt::format("experts, cross attention and latents are not modelled in `{}`", node.key),
         "keep them to the model's own stack");
}

Stack read_encoder(const Node& node, const Stack* old, const Catalog& catalog) {
  Stack stack = read_map(node, stack_keys(), old, catalog);
  settle_earlier_stack(stack, node);
  return stack;
}

const Keys<VisionTower>& tower_keys() {
  static const Keys<VisionTower> kKeys =
      keys_within(&VisionTower::stack, stack_keys()) +
      Keys<VisionTower>{size_key("merge", &VisionTower::merge, 1, 64),
                        key("projector", &VisionTower::projector,
                            list_type(count_type(1, kMaxWidth), Empty::refused))
                            .required(),
                        size_key("projectors", &VisionTower::projectors, 1, 64)};
  return kKeys;
}

VisionTower read_tower(const Node& node, const VisionTower* old, const Catalog& catalog) {
  VisionTower tower = read_map(node, tower_keys(), old, catalog);
  settle_earlier_stack(tower.stack, node);
  if (!tower.stack.patches)
    fail(node.locate(""), "a vision tower needs `patches`",
         "add `patches: {image: 448, patch: 14}`");
  return tower;
}

void check_layer_stack(const LayerStack& model, const Node& node) {
  const Stack& stack = model.stack;
  const auto require = [&](bool holds, const char* key, const char* message, const char* help) {
    if (!holds) fail(node.locate(key), message, help);
  };
  const bool embeds = stack.embeds_tokens() || (model.encoder && model.encoder->embeds_tokens());
  require(embeds == (model.vocab > 0), "vocab",
          embeds ? "a model of tokens needs `vocab`" : "`vocab` has no effect without tokens",
          embeds ? "add it, or give a front end" : "remove it");
  require(!has<CrossAttention>(stack) || model.encoder || stack.latents, "layer_types",
          "cross attention has nothing to read", "add an `encoder`");
  require(!model.encoder || has<CrossAttention>(stack), "encoder", "no layer reads the encoder",
          "add `cross_attention` to a layer type");
  require(!model.encoder || model.encoder->hidden == stack.hidden, "encoder",
          "an encoder of another width is not modelled", "give both the same `hidden`");
  require(model.classes == 0 || (!model.predicts_tokens() && !stack.latents), "classes",
          "`classes` has no effect here", "add `head: classification`, or remove it");
  for (const LayerType& type : stack.layer_types) {
    const auto& own = type.get<Experts>();
    require(!own || (own->count == experts_of(model)->count &&
                     own->per_token == experts_of(model)->per_token),
            "layer_types", "layers with different numbers of experts are not modelled",
            "give all the same `count` and `per_token`");
  }
}

}  // namespace

const Keys<LayerStack>& layer_stack_keys() {
  static const Keys<LayerStack> kKeys =
      keys_within(&LayerStack::stack, stack_keys()) +
      Keys<LayerStack>{
          size_key("vocab", &LayerStack::vocab, 1),
          flag_key("tied_embeddings", &LayerStack::tied_embeddings),
          key("head", &LayerStack::head, enum_type<Head>()).written_if([](const LayerStack& its) {
            return its.head != Head::language;
          }),
          size_key("classes", &LayerStack::classes, 0),
          key("encoder", &LayerStack::encoder, with_reader(map_type(stack_keys), read_encoder))};
  return kKeys;
}

void read_shape(Fields& fields, LayerStack& shape, bool based, const Catalog& catalog) {
  read_keys(fields, layer_stack_keys(), shape, catalog, based);
  fields.finish();
  settle_stack(shape.stack, fields.node());
  check_layer_stack(shape, fields.node());
}

ValueType<VisionTower> vision_tower_type() { return with_reader(map_type(tower_keys), read_tower); }

}  // namespace rehearse
