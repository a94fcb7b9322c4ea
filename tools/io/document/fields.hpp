#pragma once

#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "tools/io/document/format.hpp"
#include "tools/io/document/quantities.hpp"

namespace rehearse {

/// Past this many, a file is of another kind, and reading on only takes time.
inline constexpr std::size_t kMostErrors = 100;

/// Reads the keys of one map. It goes on after an error, so that `finish` can report them all,
/// with every key that nothing asked for.
class Fields {
 public:
  /// An empty value counts as an empty map.
  explicit Fields(const Node& map);

  [[nodiscard]] const Node& node() const { return map_; }
  /// Also marks the key as known. A key with an empty value is absent only if `null` is written.
  const Node* find(std::string_view key);

  template <class Read>
  auto optional(std::string_view key, Read read) {
    std::optional<std::remove_cvref_t<std::invoke_result_t<Read, const Node&>>> value;
    if (const Node* child = find(key)) attempt([&] { value = read(*child); });
    return value;
  }

  /// Leaves `target` as it is when the key is absent.
  template <class Target, class Read>
  void read(std::string_view key, Target& target, Read read) {
    if (auto value = optional(key, read)) target = std::move(*value);
  }

  template <class Target, class Read>
  void require(std::string_view key, Target& target, Read read, bool needed = true) {
    if (needed) expect(key);
    this->read(key, target, read);
  }

  template <class Action>
  void attempt(Action action) {
    try {
      action();
    } catch (const InputError& error) {
      errors_.insert(errors_.end(), error.diagnostics().begin(), error.diagnostics().end());
    }
  }

  /// As `find`, and the key is listed after those that are known so far.
  const Node* declare(std::string_view key);
  /// Records an error unless the key is there.
  void expect(std::string_view key);
  /// Records an error at a key.
  void refuse(std::string_view key, std::string message, std::string help);
  /// Refuses all but the first of these keys that are present.
  void at_most_one(std::initializer_list<std::string_view> keys, std::string_view reason);

  /// Throws what was found. Values are to be trusted only once it has returned.
  void finish();

 private:
  const Node& map_;
  std::vector<std::string_view> known_;
  std::vector<std::string> missing_;
  std::vector<Diagnostic> errors_;
};

/// Another word for a name.
using Synonym = std::pair<std::string_view, std::string_view>;

/// The index of a name, in any case and with any separators, or of one of its synonyms: the usual
/// ones, and `own`.
std::size_t read_choice(const Node& node, std::span<const std::string_view> names,
                        std::span<const Synonym> own = {});
Format choice_format(std::span<const std::string_view> names, std::span<const Synonym> own = {});

template <class Enum>
Enum read_enum(const Node& node) {
  return static_cast<Enum>(read_choice(node, names_of(Enum{})));
}

/// A reader of lists, for which one bare item is a list too.
template <class Read>
auto list_of(Read read) {
  return [read](const Node& node) {
    std::vector<std::remove_cvref_t<std::invoke_result_t<Read, const Node&>>> items;
    std::vector<Diagnostic> errors;
    for (const Node& item : node.is_list() ? std::span(node.children) : std::span(&node, 1)) {
      if (errors.size() > kMostErrors) break;
      try {
        items.push_back(read(item));
      } catch (const InputError& error) {
        errors.insert(errors.end(), error.diagnostics().begin(), error.diagnostics().end());
      }
    }
    if (!errors.empty()) throw InputError(std::move(errors));
    return items;
  };
}

template <class Read>
auto nonempty_list_of(Read read) {
  return [read](const Node& node) {
    auto items = list_of(read)(node);
    if (items.empty())
      fail(node.at, "`" + node.key + "` is an empty list", "give at least one item");
    return items;
  };
}

}  // namespace rehearse
