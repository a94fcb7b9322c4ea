#include "tools/io/scenario/family_mapping.hpp"

#include <algorithm>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include "tools/io/document/fields.hpp"
#include "tools/io/document/quantities.hpp"
#include "tools/io/scenario/layer_keys.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

constexpr std::string_view kRequired = "required";
constexpr std::size_t kMostValues = 100;

const Node* at_path(const Node& map, std::string_view dotted) {
  const Node* node = &map;
  while (node != nullptr && !dotted.empty()) node = node->find(take_word(dotted));
  return node;
}

bool is_null(const Node* node) { return node == nullptr || node->kind == Node::Kind::null; }
bool is_flag(const Node& declared) { return declared.text == "true" || declared.text == "false"; }
bool is_word(const std::string& text) {
  return boost::all(text, boost::is_alnum() || boost::is_any_of("_."));
}

}  // namespace

FamilyMapping::FamilyMapping(const Node& family, const Node& config,
                             const std::set<std::string>& flags)
    : family_(family), config_(config), flags_(flags) {
  const Node* fields = family.find("fields");
  if (fields == nullptr) return;
  std::vector<Diagnostic> errors;
  for (const Node& declared : fields->children) {
    try {
      if (declared.text == kRequired) read_field(declared);
    } catch (const InputError& error) {
      errors.push_back(error.diagnostics().front());
    }
  }
  if (!errors.empty()) throw InputError(std::move(errors));
}

const Node* FamilyMapping::entry(std::string_view section, std::string_view key) const {
  const Node* map = family_.find(section);
  return map != nullptr ? map->find(key) : nullptr;
}

const Node* FamilyMapping::given(const std::string& field) const {
  const Node* found = at_path(config_, field);
  if (const Node* synonyms = entry("synonyms", field)) {
    for (const std::string& name : list_of(read_text)(*synonyms)) {
      if (is_null(found) && at_path(config_, name) != nullptr) found = at_path(config_, name);
    }
  }
  return found;
}

Location FamilyMapping::place_of(const Node& formula) const {
  // A user's own formula is as likely to be at fault, where the built-in files are of no use.
  if (!formula.at.source->name.starts_with("configs/families/")) return formula.at;
  std::vector<std::string> words;
  boost::split(words, formula.text, !(boost::is_alnum() || boost::is_any_of("_.")));
  for (const std::string& word : words) {
    if (entry("fields", word) != nullptr && !is_null(given(word))) return given(word)->at;
  }
  return config_.locate("model_type");
}

/// The file's value, or the default.
const Node& FamilyMapping::stated(const Node& declared) const {
  const Node* own = given(declared.key);
  const Node* nullable = family_.find("nullable");
  const bool may_be_null =
      nullable != nullptr && std::ranges::count(nullable->children, declared.key, &Node::text) > 0;
  return own != nullptr && (may_be_null || !is_null(own)) ? *own : declared;
}

/// The default shows a field's type.
double FamilyMapping::read_field(const Node& declared) {
  const Node* own = given(declared.key);
  if (declared.text == kRequired) {
    if (is_null(own))
      fail(config_.locate("model_type"), fmt::format("this config.json lacks `{}`", declared.key),
           "add it, or use the config.json that came with the weights");
    return static_cast<double>(read_count(*own, 1, kMaxWidth));
  }
  const Node& value = stated(declared);
  if (is_null(&value)) return 0;
  if (is_flag(declared)) return read_flag(value) ? 1 : 0;
  if (!declared.is_scalar())
    return static_cast<double>(value.is_scalar() ? value.text.size() : value.children.size());
  if (declared.text.empty() || !is_digit(declared.text.front()))
    return formulas_.number_of(value.text);
  return declared.text.find('.') == std::string::npos
             ? static_cast<double>(read_count(value, 0, kMaxWidth))
             : read_number(value, 0, 1e15);
}

double FamilyMapping::look_up(const Formulas::Term& term, std::size_t index, const Node& formula) {
  using Form = Formulas::Term::Form;
  if (const Node* named = entry("values", term.name);
      named != nullptr && term.form == Form::value) {
    if (named_values_.size() > kMostValues)
      fail(named->at, fmt::format("the family uses more than {} `values`", kMostValues),
           "merge some of them");
    const auto [known, is_new] = named_values_.try_emplace(term.name);
    if (is_new) known->second = value_of(*named);
    if (!known->second)
      fail(named->at, fmt::format("`{}` depends on itself", term.name), "give it another formula");
    return *known->second;
  }
  const Node* declared = entry("fields", term.name);
  if (declared == nullptr)
    fail(formula.at, fmt::format("`{}` is none of the family's `fields` or `values`", term.name),
         "add it under `fields` with its default, or put a text in single quotes");
  if (term.form == Form::value) return read_field(*declared);
  const Node& value = stated(*declared);
  if (term.form == Form::has_index)
    return std::ranges::count(value.children, std::to_string(index), &Node::text) > 0 ? 1 : 0;
  const std::string& first = (value.children.empty() ? value : value.children.front()).text;
  if (term.form == Form::starts_with) return first.starts_with(term.part) ? 1 : 0;
  if (term.form == Form::ends_with) return first.ends_with(term.part) ? 1 : 0;
  const std::size_t size = value.is_scalar() ? value.text.size() : value.children.size();
  if (size == 0) return 0;
  // A list that is too short starts again.
  const std::string item =
      value.is_scalar() ? value.text.substr(index % size, 1) : value.children[index % size].text;
  return item == "0" || item == "1" ? leading_number(item) : formulas_.number_of(item);
}

std::vector<double> FamilyMapping::values_of(const Node& formula, std::size_t count) {
  Node located = formula;
  located.at = place_of(formula);
  return formulas_.evaluate(located, count, [&](const Formulas::Term& term, std::size_t index) {
    return look_up(term, index, formula);
  });
}

std::vector<double> FamilyMapping::for_each_layer(const Node& map, const Node& formula) {
  const Node usual{Node::Kind::scalar, "num_hidden_layers", formula.at, {}, "of"};
  const Node& layers = map.find("of") != nullptr ? *map.find("of") : usual;
  Node count = scalar(layers, value_of(layers));
  count.key = "layers";
  return values_of(formula, read_count(count, 1, kMaxLayers));
}

double FamilyMapping::value_of(const Node& formula) {
  if (const Node* condition = formula.find("count_layers")) {
    const std::vector<double> each = for_each_layer(formula, *condition);
    return static_cast<double>(std::ssize(each) - std::ranges::count(each, 0));
  }
  return formula.kind == Node::Kind::null ? Formulas::kNull : values_of(formula, 1).front();
}

Node FamilyMapping::scalar(const Node& formula, double value) {
  const Location at = place_of(formula);
  if (value == Formulas::kNull) return {};
  const bool is_flag = flags_.contains(formula.key);
  return {Node::Kind::scalar,
          is_flag ? (value != 0 ? "true" : "false") : formulas_.text_of(value),
          at,
          {},
          formula.key,
          at};
}

/// Null for what is left out.
Node FamilyMapping::expand(const Node& keys) {
  // A word that names no field is a value as it stands.
  if (keys.is_scalar() && is_word(keys.text) && entry("fields", keys.text) == nullptr &&
      entry("values", keys.text) == nullptr)
    return keys;
  if (keys.is_scalar() || keys.find("count_layers") != nullptr) return scalar(keys, value_of(keys));
  if (const Node* condition = keys.find("if"); condition != nullptr && value_of(*condition) == 0)
    return {};
  Node expanded{keys.kind, {}, place_of(keys), {}, keys.key, place_of(keys)};
  if (const Node* formula = keys.find("each_layer")) {
    expanded.kind = Node::Kind::list;
    Node item = *formula;
    item.key = keys.key;
    const Node first = scalar(item, 0);
    for (const double value : for_each_layer(keys, item))
      expanded.children.emplace_back(first).text = formulas_.text_of(value);
    return expanded;
  }
  for (const Node& child : keys.children) {
    if (child.key == "if" && keys.is_map()) continue;
    if (Node value = expand(child); !is_null(&value)) expanded.children.push_back(std::move(value));
  }
  return expanded;
}

Node FamilyMapping::model() {
  const Node* keys = family_.find("model");
  return keys != nullptr ? expand(*keys) : Node{};
}

std::vector<std::string> FamilyMapping::holding(std::string_view section) {
  std::vector<std::string> keys;
  if (const Node* map = family_.find(section)) {
    for (const Node& formula : map->children) {
      if (!is_null(&formula) && value_of(formula) != 0) keys.push_back(formula.key);
    }
  }
  return keys;
}

}  // namespace rehearse
