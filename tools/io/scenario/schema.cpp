#include "tools/io/scenario/schema.hpp"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tools/io/scenario/scenario.hpp"

namespace rehearse {
namespace {

/// Any of the words, in any case and with any separators. JSON Schema has no flag for the case.
std::string pattern_for(const Format& format) {
  std::vector<std::string> words = format.names;
  words.insert(words.end(), format.synonyms.begin(), format.synonyms.end());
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

class SchemaWriter {
 public:
  explicit SchemaWriter(const Catalog& catalog) : catalog_(catalog) {}

  Json write() && {
    Json schema{{"$schema", "http://json-schema.org/draft-07/schema#"},
                {"title", "A scenario for rehearse"}};
    schema.update(schema_of("", scenario_format()));
    schema["properties"]["$schema"] = {{"type", "string"}};
    schema["definitions"] = definitions_;
    return schema;
  }

 private:
  Json map_schema(const Format& format) {
    Json properties = Json::object();
    for (const KeyFormat& key : format.keys) {
      Json forms = forms_of(key.name, key.format);
      forms.push_back({{"type", "null"}});
      properties[key.name] =
          key.format.kind == Format::Kind::any ? Json::object() : Json{{"anyOf", forms}};
    }
    return {{"type", "object"},
            {"properties", properties},
            {"patternProperties", {{"^x-", Json::object()}}},
            {"additionalProperties", false}};
  }

  Json open_map_schema(const std::string& key, const Format& format) {
    Json schema{{"type", "object"}};
    if (!format.names.empty()) schema["required"] = format.names;
    if (!format.description.empty()) schema["description"] = format.description;
    if (!format.parts.empty())
      schema["additionalProperties"] = schema_of(key, format.parts.front());
    return schema;
  }

  /// Of a format that has one form.
  Json schema_of(const std::string& key, const Format& format) {
    using Kind = Format::Kind;
    const auto amount = [&](Json schema) {
      schema.update({{"description", format.description}, {"pattern", "^[ +$]*[0-9.]"}});
      return schema;
    };
    Json names = format.names;
    switch (format.kind) {
      case Kind::text:
        return {{"type", {"string", "number"}}};
      case Kind::number:
      case Kind::whole_number:
        return amount({{"type", {format.kind == Kind::number ? "number" : "integer", "string"}},
                       {"minimum", format.least}});
      case Kind::quantity:
        // Only zero needs no unit.
        return amount({{"type", {"string", "number"}}, {"minimum", 0}, {"maximum", 0}});
      case Kind::flag:
        return {{"type", {"boolean", "string"}}, {"pattern", pattern_for(format)}};
      case Kind::choice:
        if (std::ranges::count(format.synonyms, "false") > 0) names.push_back(false);
        return {
            {"anyOf", {{{"enum", names}}, {{"type", "string"}, {"pattern", pattern_for(format)}}}}};
      case Kind::name:
        // A user's catalog adds names, so that these are offered but not enforced.
        return {{"type", "string"},
                {"description", "the name of a known " + format.description},
                {"examples", format.catalog_names(catalog_)}};
      case Kind::map:
        return map_schema(format);
      case Kind::open_map:
        return open_map_schema(key, format);
      default:
        return Json::object();
    }
  }

  /// Each form that a value can take. One bare item is a list too.
  Json forms_of(const std::string& key, const Format& format) {
    if (format.kind != Format::Kind::either && format.kind != Format::Kind::list)
      return Json::array({shared(format.kind == Format::Kind::map && !format.description.empty()
                                     ? format.description
                                     : key,
                                 schema_of(key, format))});
    Json forms = Json::array();
    for (const Format& part : format.parts) {
      for (const Json& form : forms_of(key, part)) forms.push_back(form);
    }
    if (format.kind == Format::Kind::list)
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
