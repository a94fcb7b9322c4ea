#include "tools/io/scenario/hugging_face.hpp"

#include <algorithm>
#include <regex>

#include <fmt/format.h>

#include "tools/io/document/quantities.hpp"
#include "tools/io/scenario/families.hpp"
#include "tools/io/scenario/family_mapping.hpp"
#include "tools/io/scenario/model_keys.hpp"

namespace rehearse {
namespace {

constexpr const char* kInlineModel =
    "describe it in place, as in `model: {kind: transformer, layers: 32, hidden: 4096, heads: 32, "
    "vocab: 32000}`; docs/models.md has the keys for other layers";

const Node* type_in(const Node& config) {
  const Node* type = config.find("model_type");
  return type != nullptr ? type : config.find("_class_name");
}

const Node& type_of(const Node& config) {
  if (!config.is_map())
    fail(config.at, "this config.json holds no JSON object",
         "check that it is not a web page or a Git LFS pointer");
  const Node* type = type_in(config);
  if (type != nullptr && type->is_scalar()) return *type;
  fail(config.at, "this config.json has no `model_type`", kInlineModel);
}

std::string name_of_file(const Source& source, const std::string& type) {
  const std::filesystem::path path(source.name);
  const std::string name =
      (path.stem() == "config" ? path.parent_path().filename() : path.stem()).string();
  return name.empty() || name.starts_with('.') || name.starts_with('<') ? type : name;
}

void add_flags(const Format& format, std::set<std::string>& flags) {
  for (const Format& part : format.parts) add_flags(part, flags);
  for (const auto& key : format.keys) {
    if (key.format.kind == Format::Kind::flag) flags.insert(key.name);
    add_flags(key.format, flags);
  }
}

const std::set<std::string>& flag_keys() {
  static const std::set<std::string> kFlags = [] {
    std::set<std::string> flags;
    add_flags(model_type().format(), flags);
    return flags;
  }();
  return kFlags;
}

Node family_named(const Node& type, const Node& config, const Families& families) {
  Node family = families.find(type.text);
  if (family.is_map()) return family;
  const std::string nearest = families.nearest_to(type.text, config);
  throw InputError(Diagnostic{
      type.at, fmt::format("the architecture `{}` is not modelled", type.text),
      fmt::format(
          "if its layers are the same, give `--catalog` a file with `families: [{{name: {}, "
          "base: {}}}]`. Otherwise {}",
          type.text, nearest, kInlineModel),
      fmt::format("the nearest known family is `{}`; `rehearse catalog families` lists them all",
                  nearest)});
}

[[noreturn]] void refuse_field(const Node& field, const Node& family) {
  fail(field.key_at,
       fmt::format("{}`{}{}` changes the shape, and is not modelled for `{}`",
                   field.is_list() ? "an item of " : "", field.key,
                   field.is_scalar() ? ": " + field.text : "", family.find("name")->text),
       fmt::format("remove it if the model's code ignores it. Otherwise {}", kInlineModel));
}

bool is_set_like(const Node& field, const std::regex& name) {
  constexpr std::size_t kLongestName = 100;
  const bool is_off = field.children.empty() &&
                      std::ranges::count(spelled("", "0", "false", "null"), field.text) > 0;
  return !is_off && field.key.size() <= kLongestName && std::regex_match(field.key, name);
}

bool tells_of_other_layers(const Node& field) {
  static const std::regex kName(
      "(.*_)?(experts|lora_rank|layer_types|block_types?|block_configs|per_layer|"
      "(state|per_layer)_(size|input|config)|kv_shared_layers|cross_attention_layers|k_eq_v|"
      "output_gate|gated_attention|loops)|(mamba|ssm|hybrid|linear|index|recurrence)_.*");
  return is_set_like(field, kName) && !(field.key.ends_with("experts") && field.text == "1");
}

/// Refuses the fields that tell of other layers, and notes those that only look like sizes.
void check_fields(const Node& family, const Node& config, std::vector<std::string>& notes) {
  static const std::regex kSize(
      "(num|n)_.*(layers|heads|blocks|streams)|.*_(dim|rank|intermediate_size|hidden_size)");
  for (const Node& field : config.children) {
    if (declares(family, field.key)) continue;
    if (tells_of_other_layers(field)) refuse_field(field, family);
    if (is_set_like(field, kSize))
      notes.push_back(fmt::format("`{}` is no field of `{}`, and has no effect", field.key,
                                  family.find("name")->text));
  }
}

/// The model's keys that a family makes of a configuration.
Node apply_family(const Node& family, const Node& config, std::vector<std::string>& notes) {
  FamilyMapping mapping(family, config, flag_keys());
  for (const std::string& field : mapping.holding("unmodelled")) {
    const Node* given = mapping.given(field);
    refuse_field(given != nullptr ? *given : Node{.key = field, .key_at = type_of(config).at},
                 family);
  }
  std::ranges::move(mapping.holding("notes"), std::back_inserter(notes));
  return mapping.model();
}

/// The language model's own fields, with those that only the whole model states.
Node text_fields(const Node& config, const Node* text) {
  if (text == nullptr) return config;
  Node own = *text;
  for (const char* key :
       {"model_type", "tie_word_embeddings", "quantization_config", "architectures"}) {
    const Node* outer = config.find(key);
    const Node* inner = own.find(key);
    if (outer == nullptr || (inner != nullptr && inner->kind != Node::Kind::null)) continue;
    std::erase_if(own.children, [&](const Node& its) { return its.key == key; });
    own.children.push_back(*outer);
  }
  return own;
}

}  // namespace

bool is_config_json(const Node& document) { return type_in(document) != nullptr; }

Model read_hugging_face(const Node& config, const Catalog& catalog) {
  const Families families(catalog.families);
  const Node& type = type_of(config);
  const Node whole = families.find(type.text);
  const Node* text_family = whole.find("text_family");
  const Node* text = config.find("text_config");
  if (text != nullptr && (!text->is_map() || (type_in(*text) == nullptr && text_family == nullptr)))
    text = nullptr;
  const Node own = text_fields(config, text);
  const bool has_own_type = text_family == nullptr || type_of(own).text != type.text;
  const Node family = family_named(has_own_type ? type_of(own) : *text_family, own, families);

  std::vector<std::string> notes;
  Node keys = apply_family(family, own, notes);
  check_fields(family, own, notes);
  if (text_family != nullptr) {
    if (const Node* tower = config.find("vision_config")) {
      for (const Node& field : tower->children) {
        if (tells_of_other_layers(field)) refuse_field(field, whole);
      }
    }
    std::ranges::move(apply_family(whole, config, notes).children,
                      std::back_inserter(keys.children));
  }
  if (is_config_json(keys) || keys.find("base") != nullptr)
    fail(keys.at, "a family's `model` cannot have a `base` or a `model_type`",
         "give it a `kind` and its keys");
  Model model = read_model(keys, catalog);
  model.name = name_of_file(*config.at.source, type.text);
  model.details.family = type.text;
  model.config_json = std::make_shared<const std::string>(
      config.key.empty() ? config.at.source->text : json_text(json_of(config), false));
  if (text != nullptr && !model.vision)
    notes.insert(notes.begin(), "only the language model is counted, not the vision tower");
  for (std::string& note : notes) model.notes.assume(NoteKind::model, std::move(note));
  return model;
}

}  // namespace rehearse
