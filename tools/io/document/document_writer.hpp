#pragma once

#include <nlohmann/json.hpp>

#include "tools/io/document/document.hpp"

namespace rehearse {

using Json = nlohmann::ordered_json;

/// One line, or indented. Bytes that are not UTF-8 are replaced.
std::string json_text(const Json& document, bool indented);

/// In block style, with short lists of plain values on one line. Strings stay strings.
std::string yaml_text(const Json& document);

/// What was not quoted is a number or a flag where it reads as one.
Json json_of(const Node& node);

/// On one line, as `--set` takes it.
std::string flow_text(const Json& value);

/// With `?` for each byte that is no printable ASCII.
std::string ascii_text(std::string_view text);

/// Wrapped `#` lines for YAML, TOML or a shell, which nothing in the text can break out of. A text
/// that starts with a space is a command, and stays on one line.
std::string comment_lines(std::string_view text);

}  // namespace rehearse
