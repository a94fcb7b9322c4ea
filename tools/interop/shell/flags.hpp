#pragma once

#include "models/names.hpp"
#include "tools/interop/shell/shell_script.hpp"
#include "tools/io/document/document.hpp"

namespace rehearse {

/// The `--flag value` pairs of a command. Underscores count as hyphens, and the last of two wins.
class Flags {
 public:
  struct Flag {
    std::string name;
    /// The word after it, if any.
    Node value;
    bool known = true;
    bool used = false;
    /// A log prints it as `False` or `None`, so it counts as absent.
    bool off = false;
  };

  void add(const ShellCommand& words);
  void add(Flag flag) { flags_.push_back(std::move(flag)); }

  /// Each marks the flag as used. A value that only running the script would tell is an error.
  bool has(std::string_view name);
  const Node* find(std::string_view name);
  std::optional<Count> count(std::string_view name, Count least = 1);
  std::string text(std::string_view name, const std::string& fallback = "");
  /// The first of these whose value is a known whole number, or ends in one after a colon.
  std::optional<Count> known_count(std::initializer_list<std::string_view> names);
  /// Whether a log says so. A command never does.
  [[nodiscard]] bool is_off(std::string_view name) const;
  /// Lists it as not mapped after all.
  void give_back(std::string_view name);

  [[nodiscard]] const std::vector<Flag>& all() const { return flags_; }
  /// Unknown words that stand alone, and so may hold more flags.
  [[nodiscard]] const ShellCommand& unknown_words() const { return unknown_; }

 private:
  Flag* use(std::string_view name);

  std::vector<Flag> flags_;
  ShellCommand unknown_;
};

}  // namespace rehearse
