#pragma once

#include "tools/interop/shell/shell_script.hpp"

namespace rehearse {

/// Follows `if` and `case` through a script, as far as their tests compare known words. A variable
/// that the script does not set counts as empty, as in a run without arguments.
class ShellBranches {
 public:
  /// Takes the first word of a command as soon as it is read, since assignments may follow it.
  /// Returns whether it is a keyword that ends or turns a branch, and so no part of a command.
  bool take_keyword(std::string_view word);
  /// Takes a whole command and the letter that ended it. Returns whether it steers the branches.
  bool take_command(const ShellCommand& command, char end);

  [[nodiscard]] bool runs() const;
  /// Whether it met a loop, or a test that it cannot tell. All branches of such a test are read.
  [[nodiscard]] bool guessed() const { return guessed_; }

 private:
  struct Frame {
    bool runs = false;
    bool taken = false;
    /// Set for `case`.
    std::optional<std::string> subject{};
    bool matches = false;
  };

  void enter(std::optional<bool> holds);

  std::vector<Frame> frames_;
  bool guessed_ = false;
};

}  // namespace rehearse
