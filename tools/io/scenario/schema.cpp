#include "tools/io/scenario/schema.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "tools/io/scenario/scenario.hpp"

namespace rehearse {
namespace {

using Form = Expected::Form;

/// A word that no reader knows.
constexpr std::string_view kProbe = "qqqq";

/// Any of the words, in any case and with any separators. JSON Schema has no flag for the case.
std::string pattern_for(const Expected& expected) {
  std::vector<std::string> words = expected.names;
  words.insert(words.end(), expected.synonyms.begin(), expected.synonyms.end());
  for (std::string& word : words) {
    std::vector<std::string> letters;
    for (const char letter : normalised(word)) {
      const auto capital = static_cast<char>(std::toupper(letter));
      letters.push_back(capital == letter ? std::string(1, letter)
                                          : std::string{'[', letter, capital, ']'});
    }
    word = fmt::format("{}", fmt::join(letters, "[-_ ]?"));
  }
  return fmt::format("^({})$", fmt::join(words, "|"));
}

Json scalar_schema(const Expected& expected) {
  const Json amount{{"description", expected.description}, {"pattern", "^[ +$]*[0-9.]"}};
  Json schema;
  switch (expected.form) {
    case Form::number:
    case Form::whole_number:
      schema = {{"type", {expected.form == Form::number ? "number" : "integer", "string"}},
                {"minimum", expected.least}};
      schema.update(amount);
      return schema;
    case Form::quantity:
      // Only zero needs no unit.
      schema = {{"type", {"string", "number"}}, {"minimum", 0}, {"maximum", 0}};
      schema.update(amount);
      return schema;
    case Form::flag:
      return {{"type", {"boolean", "string"}}, {"pattern", pattern_for(expected)}};
    case Form::choice:
      schema = expected.names;
      if (std::ranges::count(expected.synonyms, "false") > 0) schema.push_back(false);
      return {{"anyOf",
               {{{"enum", schema}}, {{"type", "string"}, {"pattern", pattern_for(expected)}}}}};
    case Form::name:
      // A user's catalog adds names, so that these are offered but not enforced.
      return {{"type", "string"},
              {"description", "the name of a known " + expected.description},
              {"examples", expected.names}};
    default:
      return {};
  }
}

struct Answer : Expected {
  /// False where the reader objects to the list or the map around the probe.
  bool reached = false;
};

class SchemaWriter {
 public:
  explicit SchemaWriter(const Catalog& catalog) : catalog_(catalog) {}

  Json write() && {
    Node seed;
    for (const char* setting : {"workload.model=gpt-2", "cluster.machine=dgx-h100"})
      apply_setting(seed, setting);
    Json schema{{"$schema", "http://json-schema.org/draft-07/schema#"},
                {"title", "A scenario for rehearse"}};
    schema.update(object_at(seed, "", answer_to(seed, std::string(kProbe), "1").value()));
    schema["properties"]["$schema"] = {{"type", "string"}};
    schema["definitions"] = definitions_;
    return schema;
  }

 private:
  /// What the reader expected in place of the probe; nothing if it has no word against the setting.
  [[nodiscard]] std::optional<Answer> answer_to(Node document, const std::string& path,
                                                const std::string& value) const {
    const std::string setting = path + "=" + value;
    std::optional<Answer> answer;
    try {
      apply_setting(document, setting, "probe");
      read_scenario(std::move(document), catalog_);
    } catch (const InputError& error) {
      for (const Diagnostic& its : error.diagnostics()) {
        if (!its.at.source || its.at.source->text != setting) continue;
        if (its.at.offset == setting.find(kProbe)) return Answer{its.expected, true};
        if (its.at.offset > path.size()) answer = Answer{};
      }
    }
    return answer;
  }

  /// The schema of a map, given the answer to a key that it does not know.
  Json object_at(const Node& seed, const std::string& path, const Expected& keys) {
    Json properties = Json::object();
    for (const std::string& key : keys.names) {
      Json forms =
          forms_at(seed, path.empty() ? key : fmt::format("{}.{}", path, key), key != "base");
      if (!forms.empty()) forms.push_back({{"type", "null"}});
      properties[key] = forms.empty() ? Json::object() : Json{{"anyOf", forms}};
    }
    return {{"type", "object"},
            {"properties", properties},
            {"patternProperties", {{"^x-", Json::object()}}},
            {"additionalProperties", false}};
  }

  /// One map for each `kind`, where the keys depend on it.
  void add_kinds(Node seed, const std::string& path, Json& forms) {
    apply_setting(seed, path + "={}");
    const std::optional<Answer> kinds = answer_to(seed, path + ".kind", std::string(kProbe));
    if (!kinds || kinds->form != Form::choice) return;
    for (const std::string& kind : kinds->names) {
      apply_setting(seed, fmt::format("{}.kind={}", path, kind));
      Json map =
          object_at(seed, path, answer_to(seed, fmt::format("{}.{}", path, kProbe), "1").value());
      map["properties"]["kind"] = scalar_schema({Form::choice, {}, {kind}});
      forms.push_back(shared(kind, std::move(map)));
    }
    forms.push_back({{"type", "object"},
                     {"required", {"model_type"}},
                     {"description", "a Hugging Face config.json, in place"}});
  }

  /// Each form that the value can take; none where it can take any.
  Json forms_at(const Node& seed, const std::string& path, bool descends) {
    const std::string key = path.substr(path.rfind('.') + 1);
    const auto as_word = answer_to(seed, path, std::string(kProbe));
    const auto as_map = answer_to(seed, path, fmt::format("{{{}: 1}}", kProbe));
    const auto as_list = answer_to(seed, path, fmt::format("[{}]", kProbe));
    Json forms = Json::array();
    if (!as_word && !as_map) return forms;
    if (!as_word) forms.push_back({{"type", {"string", "number"}}});
    if (as_word && as_word->form != Form::other)
      forms.push_back(shared(key, scalar_schema(*as_word)));
    const Form map_form = as_map.value_or(Answer{}).form;
    if (!descends) {
      forms.push_back({{"type", "object"}});
    } else if (map_form == Form::key) {
      forms.push_back(shared(key, object_at(seed, path, *as_map)));
    } else if (map_form == Form::name) {
      forms.push_back(
          {{"type", "object"}, {"additionalProperties", {{"type", {"integer", "string"}}}}});
    } else if (as_word && as_word->form == Form::name) {
      add_kinds(seed, path, forms);
    }
    if (as_list ? as_list->reached : !as_word)
      forms.push_back({{"type", "array"}, {"items", {{"anyOf", forms}}}});
    return forms;
  }

  /// A reference to one copy, where the schema is long.
  Json shared(const std::string& key, Json schema) {
    constexpr std::size_t kShort = 200;
    if (schema.dump().size() < kShort) return schema;
    const auto same = std::find(definitions_.begin(), definitions_.end(), schema);
    std::string name = same != definitions_.end() ? same.key() : key;
    if (same == definitions_.end()) {
      while (definitions_.contains(name)) name += '_';
      definitions_[name] = std::move(schema);
    }
    return {{"$ref", "#/definitions/" + name}};
  }

  const Catalog& catalog_;
  Json definitions_ = Json::object();
};

}  // namespace

Json scenario_schema(const Catalog& catalog) { return SchemaWriter(catalog).write(); }

}  // namespace rehearse
