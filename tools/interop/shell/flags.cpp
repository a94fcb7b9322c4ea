#include "tools/interop/shell/flags.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>

#include "models/hardware/cluster.hpp"
#include "tools/io/document/quantities.hpp"

namespace rehearse {

void Flags::add(const ShellCommand& words) {
  Flag* open = nullptr;
  for (const ShellWord& word : words) {
    const bool is_short = word.text == "-N" || word.text == "-n";
    if (word.text.starts_with("--") || is_short) {
      const std::size_t equals = std::min(word.text.find('='), word.text.size());
      std::string name = is_short ? word.text.substr(1) : word.text.substr(2, equals - 2);
      std::ranges::replace(name, '_', '-');
      open = &flags_.emplace_back(
          Flag{name, {Node::Kind::scalar, "", word.at, {}, "--" + name, word.at}, word.known});
      if (equals == word.text.size()) continue;
      open->value.text = word.text.substr(equals + 1);
      open = nullptr;
    } else if (open != nullptr && !word.text.ends_with(".py") &&
               word.text.find('@') == std::string::npos) {
      open->value.text = word.text;
      open->value.at = word.at;
      open->known = word.known;
      open = nullptr;
    } else {
      if (!word.known) unknown_.push_back(word);
      open = nullptr;
    }
  }
}

Flags::Flag* Flags::use(std::string_view name) {
  Flag* last = nullptr;
  for (Flag& flag : flags_) {
    if (flag.name != name) continue;
    flag.used = true;
    last = flag.off ? nullptr : &flag;
  }
  return last;
}

bool Flags::has(std::string_view name) {
  Flag* flag = use(name);
  // A switch takes no value, so that what follows it is a word of its own.
  if (flag != nullptr && !flag->known) {
    unknown_.push_back({flag->value.text, flag->value.at, false});
    flag->known = true;
  }
  return flag != nullptr;
}

const Node* Flags::find(std::string_view name) {
  const Flag* flag = use(name);
  if (flag != nullptr && !flag->known) {
    fail(flag->value.at,
         fmt::format("`--{}` is `{}`, whose value the file does not give", name, flag->value.text),
         "write the value in its place, or set the variable at the top of the file");
  }
  return flag != nullptr ? &flag->value : nullptr;
}

std::optional<Count> Flags::count(std::string_view name, Count least) {
  const Node* value = find(name);
  return value != nullptr ? std::optional(read_count(*value, least, 1'000'000'000'000))
                          : std::nullopt;
}

std::string Flags::text(std::string_view name, const std::string& fallback) {
  const Node* value = find(name);
  return value != nullptr ? value->text : fallback;
}

std::optional<Count> Flags::known_count(std::initializer_list<std::string_view> names) {
  std::optional<Count> first;
  for (const std::string_view name : names) {
    const Flag* flag = use(name);
    if (flag == nullptr || first) continue;
    const std::string digits = flag->value.text.substr(flag->value.text.rfind(':') + 1);
    Count number = 0;
    const char* end = std::from_chars(digits.data(), digits.data() + digits.size(), number).ptr;
    if (*end == '\0' && number > 0 && number <= kMaxDevices) first = number;
  }
  return first;
}

bool Flags::is_off(std::string_view name) const {
  return std::ranges::any_of(flags_, [&](const Flag& its) { return its.off && its.name == name; });
}

void Flags::give_back(std::string_view name) {
  for (Flag& flag : flags_) flag.used = flag.used && flag.name != name;
}

}  // namespace rehearse
