#include "tools/io/document/document_writer.hpp"

#include <algorithm>

#include <yaml-cpp/yaml.h>

#include "models/names.hpp"
#include "tools/io/text/diagnostic.hpp"

namespace rehearse {
namespace {

/// Readers of YAML 1.1 take `no` for false and `2026-10-15` for a date.
bool reads_as_text(const std::string& text) {
  constexpr auto kWords = spelled("y", "n", "yes", "no", "on", "off", "true", "false", "null");
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("-_./:").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  return !text.empty() && std::isalpha(static_cast<unsigned char>(text.front())) != 0 &&
         std::ranges::all_of(text, is_plain) && std::ranges::count(kWords, normalised(text)) == 0;
}

void emit(YAML::Emitter& out, const Json& value) {
  if (value.is_string()) {
    const auto& text = value.get_ref<const std::string&>();
    if (!reads_as_text(text)) out << YAML::DoubleQuoted;
    out << text;
  } else if (value.is_null()) {
    out << YAML::Null;
  } else if (value.is_primitive()) {
    out << value.dump();
  } else if (value.is_array()) {
    if (std::ranges::all_of(value, &Json::is_primitive)) out << YAML::Flow;
    out << YAML::BeginSeq;
    for (const Json& item : value) emit(out, item);
    out << YAML::EndSeq;
  } else {
    if (value.empty()) out << YAML::Flow;
    out << YAML::BeginMap;
    for (const auto& [key, item] : value.items()) {
      out << key;
      emit(out, item);
    }
    out << YAML::EndMap;
  }
}

}  // namespace

std::string json_text(const Json& document, bool indented) {
  return document.dump(indented ? 2 : -1, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string yaml_text(const Json& document) {
  YAML::Emitter out;
  emit(out, document);
  return std::string(out.c_str()) + "\n";
}

Json json_of(const Node& node) {
  if (node.is_scalar()) {
    const char first = node.at.source ? node.at.source->text[node.at.offset] : ' ';
    const Json value =
        first == '"' || first == '\'' ? Json() : Json::parse(node.text, nullptr, false);
    return value.is_number() || value.is_boolean() ? value : Json(node.text);
  }
  Json json = node.is_map() ? Json::object() : node.is_list() ? Json::array() : Json();
  for (const Node& child : node.children) {
    if (node.is_map()) {
      json[child.key] = json_of(child);
    } else {
      json.push_back(json_of(child));
    }
  }
  return json;
}

std::string flow_text(const Json& value) {
  YAML::Emitter out;
  out << YAML::Flow;
  emit(out, value);
  return out.c_str();
}

std::string ascii_text(std::string_view text) {
  std::string plain(text);
  std::ranges::replace_if(
      plain, [](unsigned char byte) { return byte < ' ' || byte > '~'; }, '?');
  return plain;
}

std::string comment_lines(std::string_view text) {
  constexpr std::size_t kRoom = 96;
  // Some readers end a line at Unicode's separators too.
  const std::string plain = ascii_text(text);
  std::string lines;
  std::string_view rest = plain;
  while (rest.size() > kRoom && plain.front() != ' ') {
    const std::size_t end = std::min(rest.rfind(' ', kRoom), rest.find(' ', kRoom));
    if (end == std::string_view::npos) break;
    lines.append("# ").append(rest.substr(0, end)) += '\n';
    rest.remove_prefix(end + 1);
  }
  return lines.append(rest.empty() ? "#" : "# ").append(rest) + '\n';
}

}  // namespace rehearse
